"""How the peers read a recording."""

import numpy as np
from scipy.io import wavfile


def read(file: str) -> tuple[int, np.ndarray]:
    """The rate, and samples shaped (channels, time)."""
    rate, samples = wavfile.read(file)
    return rate, samples.T


def windows(file: str, length: int) -> np.ndarray:
    """Shaped (windows, channels, length), without overlap."""
    _, samples = read(file)
    count = samples.shape[1] // length
    return samples[:, : count * length].reshape(len(samples), count, length).swapaxes(0, 1)
