from .envelope import envelope_spectrum as envelope_spectrum
from .resampling import resample as resample
from .spectrum import power_spectrum as power_spectrum
