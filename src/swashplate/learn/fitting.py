"""What each estimator makes of its labels and its seed before a fit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets

from swashplate.errors import SwashplateError


def encode_labels(labels: NDArray) -> tuple[NDArray, NDArray[np.intp]]:
    """Return the sorted classes, and each label's place among them."""
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise SwashplateError(f"The labels hold one class, {classes[0]}. Give examples of two or more.")
    return classes, codes


def own_generator(random_state: Any) -> np.random.Generator:
    """Return a generator for one fit. Unlike in scikit-learn, None leaves NumPy's global one alone."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
