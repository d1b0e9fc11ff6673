"""Slow process data, such as pressure and flow, where a clip is one machine cycle."""

import numpy as np

from swashplate.diagnosis.views.view import Clips, Floats, View
from swashplate.dsp.segments import segment_means

_SEGMENTS = 12
_STEPS = 60
_PERCENTILES = (10, 25, 50, 75, 90)


def _percentiles(clips: Clips) -> Floats:
    ordered = np.sort(clips.samples)
    return ordered[..., [round((ordered.shape[-1] - 1) * percent / 100) for percent in _PERCENTILES]]


PROCESS_VIEWS = (
    View(
        "profile",
        "levels through the cycle",
        lambda clips: segment_means(clips.samples, _SEGMENTS),
        lambda _: [f"segment{index + 1}" for index in range(_SEGMENTS)],
    ),
    View(
        "changes",
        "changes through the cycle",
        lambda clips: np.diff(segment_means(clips.samples, _STEPS)),
        lambda _: [f"step{index}" for index in range(1, _STEPS)],
    ),
    View("levels", "typical levels", _percentiles, lambda _: [f"p{percent}" for percent in _PERCENTILES]),
)
