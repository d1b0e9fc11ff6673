"""Sliding sums over a window's envelope spectrum."""

from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from swashplate.dsp.envelope import envelope_spectrum
from swashplate.features.windows import Features, Rows, as_windows, map_channels


def sliding_window_spectrum(windows: ArrayLike, *, width: int = 2, overlap: float = 0.0) -> Features:
    """Return sums of `width` neighbouring bins of each envelope spectrum."""
    stack, step = as_windows(windows), round(width * (1 - overlap))
    bins = stack.shape[-1] // 2

    def fill(rows: Rows, out: Features) -> None:
        spectrum = envelope_spectrum(rows, sample_rate_hz=1)[1][:, :bins]
        out[:] = sliding_window_view(spectrum, width, -1)[:, ::step].sum(-1)

    return map_channels(fill, stack, (bins - width) // step + 1)
