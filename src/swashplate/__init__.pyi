from . import features as features
from . import learn as learn
from .errors import SwashplateError as SwashplateError
from .experiments.simulate import simulate as simulate
from .intake.stream import read as read
from .parallel import workers as workers
from .recording import Recording as Recording
