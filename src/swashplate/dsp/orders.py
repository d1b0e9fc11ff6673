"""Spectra in orders of shaft speed, as the height of lines above their surroundings."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_FLOOR_CELLS = 24


def order_edges(*, top: float, step: float, tolerance: float = 0.015) -> NDArray[np.float64]:
    """Cells from a quarter order up: `step` wide, or as wide as a speed error of `tolerance` moves a line."""
    edges = [0.25]
    while edges[-1] < top:
        edges.append(edges[-1] + max(step, tolerance * edges[-1]))
    return np.array(edges)


def order_prominence(
    amplitudes: NDArray[np.floating], edges: NDArray[np.float64], *, bins_per_order: float
) -> NDArray[np.floating]:
    """The natural log of each cell's peak over the local median, or 0 where it lies below that."""
    bins = np.minimum(np.ceil(edges * bins_per_order - 0.25).astype(np.intp), amplitudes.shape[-1] - 1)
    peaks = np.maximum.reduceat(amplitudes[..., : bins[-1] + 1], bins[:-1], axis=-1)
    spread = _interpolation(peaks.shape[-1])
    blocks = np.sort(peaks[..., : len(spread) * _FLOOR_CELLS].reshape(*peaks.shape[:-1], -1, _FLOOR_CELLS))
    floor = blocks[..., _FLOOR_CELLS // 2] @ spread
    return np.log(np.maximum(peaks / (floor + np.finfo(np.float32).tiny), 1))


@lru_cache
def _interpolation(cells: int) -> NDArray[np.float32]:
    """Turns one value for each block into one for each cell."""
    centres = (np.arange(cells // _FLOOR_CELLS) + 0.5) * _FLOOR_CELLS
    return np.array([np.interp(np.arange(cells), centres, row) for row in np.eye(len(centres))], np.float32)
