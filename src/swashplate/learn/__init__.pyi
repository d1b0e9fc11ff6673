from .dbn import DBNClassifier as DBNClassifier
from .network import Network as Network
from .selection import NSGA2Selector as NSGA2Selector
from .support_vectors import SupportVectors as SupportVectors
from .svm import SVMClassifier as SVMClassifier
