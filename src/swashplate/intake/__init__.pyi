from .layout import Layout as Layout
from .options import ReadOptions as ReadOptions
from .scanning import Scan as Scan
from .scanning import scan as scan
from .stream import read as read
from .surveying import Survey as Survey
from .surveying import survey as survey
