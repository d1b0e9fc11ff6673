"""The methods, each a short recipe: which views, and which learner."""

from swashplate.diagnosis.methods.auto import AUTO
from swashplate.diagnosis.methods.method import Method
from swashplate.diagnosis.methods.mhd_gabor_svm import MHD_GABOR_SVM
from swashplate.diagnosis.methods.swsf_dbn import SWSF_DBN
from swashplate.errors import SwashplateError

METHODS = {method.name: method for method in (AUTO, MHD_GABOR_SVM, SWSF_DBN)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise SwashplateError(f"There is no method {name!r}. Choose one of {', '.join(METHODS)}.")
    return METHODS[name]
