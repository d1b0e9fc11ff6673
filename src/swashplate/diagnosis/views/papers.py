"""Both papers' features, averaged over a few windows of a clip."""

import numpy as np

from swashplate import features
from swashplate.diagnosis.views.view import Clips, Floats, View

_MOST_WINDOWS = 4
_SPECTRUM_SUMS = 64


def _windows(clips: Clips, samples: int) -> Floats:
    """Shaped (clips, windows, channels, time), spread over the clip."""
    length = clips.samples.shape[-1]
    starts = np.linspace(0, length - samples, min(_MOST_WINDOWS, round(length / samples))).astype(int)
    return np.stack([clips.standardised[..., start : start + samples] for start in starts], axis=1)


def _mean_over(windows: Floats, values: Floats) -> Floats:
    return values.reshape(*windows.shape[:3], -1).mean(1)


def gabor_view(least_samples: int) -> View:
    def measure(clips: Clips) -> Floats:
        windows = _windows(clips, min(4095, least_samples))
        return _mean_over(windows, features.mhd_gabor_histogram(windows.reshape(-1, windows.shape[-1])))

    return View("gabor", "image texture", measure, lambda _: features.mhd_gabor_names())


def sliding_view(least_samples: int) -> View:
    width = min(2048, least_samples) // (2 * _SPECTRUM_SUMS)

    def measure(clips: Clips) -> Floats:
        windows = _windows(clips, 2 * _SPECTRUM_SUMS * width)
        sums = features.sliding_window_spectrum(windows.reshape(-1, windows.shape[-1]), width=width)
        levels = np.log(_mean_over(windows, sums) + 1e-12)
        return levels - levels.mean(-1, keepdims=True)

    names = [f"sum{index}" for index in range(_SPECTRUM_SUMS)]
    return View("sliding", "envelope spectrum shape", measure, lambda _: names)
