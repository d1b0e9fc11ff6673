"""Averaged power spectra."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from swashplate.dsp.signal import as_signal

_VALUES_AT_ONCE = 1 << 20


def power_spectrum(
    signal: ArrayLike, *, sample_rate_hz: float, segment: int | None = None
) -> tuple[NDArray[np.float64], NDArray[np.floating[Any]]]:
    """Return frequencies (Hz) and the one-sided power density (unit²/Hz) along the last axis.

    Welch's method: Hann windows of `segment` samples (at most, and by default, the whole signal)
    that overlap by half, each with its mean removed. The density sums, times the bin width, to the
    variance. float32 samples give float32.
    """
    samples = as_signal(signal)
    length = min(segment or samples.shape[-1], samples.shape[-1])
    segments = sliding_window_view(samples, length, axis=-1)[..., :: length - length // 2, :]
    window = (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(length) / length)).astype(samples.dtype)
    count = segments.shape[-2]
    step = max(1, _VALUES_AT_ONCE * count // max(1, segments.size))
    power = np.zeros((*samples.shape[:-1], length // 2 + 1), samples.dtype)
    for start in range(0, count, step):
        some = segments[..., start : start + step, :]
        centred = some - some.mean(axis=-1, keepdims=True)
        centred *= window
        spectra = fft.rfft(centred, overwrite_x=True)
        power += (spectra.real**2 + spectra.imag**2).sum(axis=-2)
    power /= count * sample_rate_hz * float(np.square(window).sum())
    power[..., 1 : (length + 1) // 2] *= 2
    return fft.rfftfreq(length, 1 / sample_rate_hz), power
