"""One machine cycle of any length as a fixed number of values."""

import numpy as np
from numpy.typing import NDArray


def segment_means(signal: NDArray[np.floating], segments: int) -> NDArray[np.float64]:
    """Means of equal stretches of the last axis. With fewer samples than segments, samples repeat.

    >>> segment_means(np.arange(6.0), 3)
    array([0.5, 2.5, 4.5])
    """
    bounds = np.arange(segments + 1) * signal.shape[-1] // segments
    return np.add.reduceat(signal, bounds[:-1], axis=-1, dtype=float) / np.maximum(np.diff(bounds), 1)
