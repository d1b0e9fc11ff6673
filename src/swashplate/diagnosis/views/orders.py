"""Lines in orders of shaft speed: the views that carry over to another speed or machine."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from swashplate.diagnosis.views.view import Clips, Floats, View
from swashplate.dsp.orders import order_edges, order_prominence


def _order_view(name: str, title: str, spectrum: Callable[[Clips], Floats], top: float, step: float) -> View:
    edges = order_edges(top=top, step=step)

    def measure(clips: Clips) -> Floats:
        return order_prominence(spectrum(clips), edges, bins_per_order=clips.bins_per_order)

    names = [f"{edge:.2f}x" for edge in edges[:-1]]
    return View(name, title, measure, lambda _: names, order_edges=edges.tolist())


def _modulation(envelopes: Floats) -> Floats:
    return np.abs(fft.rfft(envelopes - 1, overwrite_x=True))


def _band_modulation(clips: Clips) -> Floats:
    return np.sqrt(np.square(_modulation(clips.band_envelopes)).mean(-2))


ORDERS = _order_view("orders", "spectrum lines", lambda clips: clips.amplitudes, 64, 0.125)
ENVELOPE_ORDERS = _order_view("envelope", "envelope lines", _band_modulation, 24, 0.1)
WHITENED_ORDERS = _order_view(
    "whitened", "whitened envelope lines", lambda clips: _modulation(clips.whitened_envelope), 24, 0.1
)
