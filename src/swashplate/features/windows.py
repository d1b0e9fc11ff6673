"""Checking windows, and running a feature over every channel of every window."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swashplate.dsp.signal import as_signal
from swashplate.errors import SwashplateError
from swashplate.parallel import map_work

Rows = NDArray[np.floating[Any]]
Features = NDArray[np.float64]


def as_windows(windows: ArrayLike) -> NDArray[Any]:
    """Return an array shaped (windows, channels, samples), without reading its values."""
    try:
        array = np.asarray(windows)
    except ValueError as error:
        raise SwashplateError("The windows differ in length. Cut them to one length.") from error
    if array.ndim not in (2, 3) or 0 in array.shape[1:-1]:
        raise SwashplateError(
            f"The windows have shape {array.shape}. Reshape your data to (windows, samples) "
            "or (windows, channels, samples)."
        )
    return array if array.ndim == 3 else array[:, None]


def map_channels(
    fill: Callable[[Rows, Features], None], windows: NDArray[Any], size: int, *, batch_samples: int
) -> Features:
    """Call `fill(rows, out)` on batches of channels; return `size` features a channel, side by side.

    A batch is the work of one thread, so `batch_samples` should take about a millisecond.
    """
    count, channels, samples = windows.shape
    features = np.empty((count, channels * size))
    step = max(1, batch_samples // (channels * samples))

    def fill_batch(start: int) -> None:
        rows = as_signal(windows[start : start + step]).reshape(-1, samples)
        fill(rows, features[start : start + step].reshape(-1, size))

    list(map_work(fill_batch, range(0, count, step)))
    return features
