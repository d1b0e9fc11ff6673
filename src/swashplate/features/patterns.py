"""Histograms of local patterns: the two descriptors that the Gabor histograms are compared with."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from swashplate.features.mhd_gabor import gray_image
from swashplate.features.windows import Features, Rows, as_windows, map_channels


def local_binary_patterns(windows: ArrayLike) -> Features:
    from skimage.feature import local_binary_pattern

    def fill(rows: Rows, out: Features) -> None:
        for row, bins in zip(rows, out, strict=True):
            codes = local_binary_pattern(gray_image(row), 8, 1, "nri_uniform")[1:-1, 1:-1]
            bins[:] = np.bincount(codes.astype(int).ravel(), minlength=59)

    return map_channels(fill, as_windows(windows), 59)


def ternary_patterns(
    windows: ArrayLike,
    *,
    neighbours: int = 8,
    beta: float = 4.5,
    codes: Literal["upper", "lower", "both"] = "both",
) -> Features:
    signs = {"upper": [1], "lower": [-1], "both": [1, -1]}[codes]

    def fill(rows: Rows, out: Features) -> None:
        for row, bins in zip(rows, out, strict=True):
            near = np.lib.stride_tricks.sliding_window_view(
                (row - row.min()) / (np.ptp(row) or 1) * 255, neighbours + 1
            )
            rise = np.delete(near - near[:, [neighbours // 2]], neighbours // 2, 1)
            bins[:] = np.concatenate(
                [
                    np.bincount(
                        (s * rise > beta) @ (1 << np.arange(neighbours)[::-1]), minlength=2**neighbours
                    )
                    for s in signs
                ]
            )

    return map_channels(fill, as_windows(windows), len(signs) * 2**neighbours)
