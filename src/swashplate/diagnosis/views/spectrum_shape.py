"""The spectrum's shape, whatever the level: the surest view on a known machine."""

import numpy as np

from swashplate.diagnosis.views.view import Clips, Floats, View

_EDGES = 0.001 + 0.999 * np.linspace(0, 1, 65) ** 1.5  # finer at low frequencies


def _measure(clips: Clips) -> Floats:
    bins = (_EDGES * clips.amplitudes.shape[-1]).round().astype(np.intp)
    density = np.add.reduceat(clips.amplitudes**2, bins[:-1], axis=-1) / np.maximum(np.diff(bins), 1)
    levels = np.log(density)
    return levels - levels.mean(-1, keepdims=True)


def _names(clips: Clips) -> list[str]:
    return [f"{edge * clips.amplitudes.shape[-1] * clips.bin_hz:.1f}Hz" for edge in _EDGES[:-1]]


SPECTRUM_SHAPE = View("shape", "spectrum shape", _measure, _names)
