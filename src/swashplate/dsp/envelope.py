"""The spectrum of a signal's Hilbert envelope, in which repeated impacts show as lines."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from swashplate.dsp.signal import as_signal
from swashplate.errors import SwashplateError


def envelope_spectrum(
    signal: ArrayLike, *, sample_rate_hz: float, band_hz: tuple[float, float] | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return frequencies (Hz) and envelope amplitudes (signal units) of the last axis."""
    samples = as_signal(signal)
    length = fft.next_fast_len(samples.shape[-1])
    frequencies_hz = fft.rfftfreq(length, 1 / sample_rate_hz)
    b = samples - samples.mean(-1, keepdims=True, dtype=float)
    s = fft.rfft(b, length)
    if band_hz is not None:
        if not 0 <= band_hz[0] < band_hz[1] <= sample_rate_hz / 2:
            raise SwashplateError(f"band_hz={band_hz} is not a rising pair below half the sample rate.")
        s *= (frequencies_hz >= band_hz[0]) & (frequencies_hz <= band_hz[1])
    e = np.hypot(fft.irfft(s, length), fft.irfft(-1j * s, length))[..., : samples.shape[-1]]
    amplitudes: Any = 2 * np.abs(fft.rfft(e - e.mean(-1, keepdims=True), length)) / samples.shape[-1]
    return frequencies_hz[: length // 2], amplitudes[..., : length // 2]
