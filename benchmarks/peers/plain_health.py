"""Indicators and a healthy baseline in plain NumPy and SciPy, with no checks of the signal."""

import numpy as np
from scipy.signal import hilbert, welch
from scipy.stats import kurtosis

from benchmarks.peers.wav import read

_BANDS = 24


def inspect(file: str) -> list[np.ndarray]:
    return _indicators(*read(file))


def baseline(files: list[str]) -> tuple[np.ndarray, np.ndarray]:
    levels = np.array([_levels(file) for file in files])
    return levels.mean(0), levels.std(0)


def trend(healthy: tuple[np.ndarray, np.ndarray], files: list[str]) -> list[float]:
    mean, spread = healthy
    return [np.abs((_levels(file) - mean) / spread).max() for file in files]


def _indicators(rate: int, samples: np.ndarray) -> list[np.ndarray]:
    """RMS, peak, kurtosis, and velocity from 10 to 1000 Hz."""
    hz, power = welch(samples, rate, nperseg=rate // 2)
    band = (hz >= 10) & (hz <= 1000)
    velocity = np.sqrt((power[:, band] / (2 * np.pi * hz[band]) ** 2).sum(1) * hz[1])
    return [samples.std(1), np.abs(samples).max(1), kurtosis(samples, 1, fisher=False), velocity]


def _levels(file: str) -> np.ndarray:
    """The indicators, and bands of the spectrum and of the envelope's spectrum."""
    rate, samples = read(file)
    powers = np.abs(np.fft.rfft([samples, np.abs(hilbert(samples))])) ** 2
    edges = np.geomspace(10, powers.shape[-1], _BANDS, endpoint=False).astype(int)
    return np.log(np.r_[np.ravel(_indicators(rate, samples)), np.add.reduceat(powers, edges, -1).ravel()])
