"""The spectrum's shape, whatever the level: the surest view on a known machine."""

import numpy as np

from swashplate.diagnosis.views.view import Clips, Floats, View


def _shape_view(name: str, title: str, edges: Floats) -> View:
    """`edges` are those of the bands, as shares of the whole band."""

    def measure(clips: Clips) -> Floats:
        bins = np.minimum(
            (edges * clips.amplitudes.shape[-1]).round().astype(np.intp), clips.amplitudes.shape[-1] - 1
        )
        density = np.add.reduceat(clips.amplitudes**2, bins[:-1], axis=-1) / np.maximum(np.diff(bins), 1)
        levels = np.log(density)
        return levels - levels.mean(-1, keepdims=True)

    def names(clips: Clips) -> list[str]:
        return [f"{edge * clips.amplitudes.shape[-1] * clips.bin_hz:.2f}Hz" for edge in edges[:-1]]

    return View(name, title, measure, names)


# Broad bands tolerate a change of speed; narrow ones see single resonances and lines.
SPECTRUM_SHAPE = _shape_view("shape", "spectrum shape", 0.001 + 0.999 * np.linspace(0, 1, 65) ** 1.5)
SPECTRUM_DETAIL = _shape_view("detail", "spectrum detail", (np.geomspace(1, 60, 257) - 1) / 59)
