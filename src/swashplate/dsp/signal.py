"""The shared check that samples are real, finite and numerous enough."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swashplate.errors import SwashplateError
from swashplate.recording import as_floats


def as_signal(signal: ArrayLike, *, least: int = 2) -> NDArray[np.floating[Any]]:
    """Return the samples as float32 or float64, whichever holds them exactly."""
    samples = np.atleast_1d(signal)
    if samples.dtype.kind not in "biuf":
        raise SwashplateError(f"The samples are of type {samples.dtype}. Give real numbers.")
    if samples.shape[-1] < least:
        raise SwashplateError(f"The signal has {samples.shape[-1]} samples. Give at least {least}.")
    if not np.isfinite(samples).all():
        raise SwashplateError("The signal holds NaN or infinite values. Leave out the stretches that do.")
    return as_floats(samples)
