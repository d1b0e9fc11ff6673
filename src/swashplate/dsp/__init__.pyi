from .condition import Indicators as Indicators
from .condition import indicators as indicators
from .envelope import envelope_spectrum as envelope_spectrum
from .orders import order_edges as order_edges
from .orders import order_prominence as order_prominence
from .resampling import resample as resample
from .segments import segment_means as segment_means
from .spectrum import power_spectrum as power_spectrum
