"""Gabor kernels, and the separable terms that make them quick to apply."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swashplate.settings import check_number, check_whole

_NEGLIGIBLE = 1e-8  # of a kernel's size: terms below this vanish in float32 anyway
EVEN_TERMS, ODD_TERMS = 4, 2  # in a group, which is filtered in one pass: the paper's bank fills exactly one


class SeparableBank(NamedTuple):
    """A bank as sums of (column taps) x (row taps).

    A kernel is an even part plus an odd part, and the kernel at ``pi - angle`` is the same even part
    minus the odd one. So only angles up to a right angle are kept, and only the first half of the taps.
    """

    across: NDArray[np.float32]  # (groups, taps, slots): even terms' slots first, zero where unused
    down: NDArray[np.float32]  # (terms, taps)
    slots: NDArray[np.intp]  # where each term is in `across`, counting through the groups
    starts: NDArray[np.intp]  # the first term of each angle's even part, then of its odd part; then the end
    size: int
    orientations: int


def gabor_bank(
    *,
    orientations: int = 6,
    sigma: float = 4.0,
    kernel_size: int = 11,
    gamma: float = 1.0,
    wavelength: float | None = None,
) -> NDArray[np.float64]:
    """Return the real Gabor kernels, shaped (orientations, kernel_size, kernel_size).

    With ``u`` along the angle ``pi * k / orientations`` and ``v`` across it, kernel ``k`` is
    ``exp(-(u**2 + gamma**2 * v**2) / (2 * sigma**2)) * cos(2 * pi * u / wavelength) / (2 * pi * sigma**2)``.
    The wavelength defaults to the paper's equation 24, ``2 * (sigma + sqrt(ln 2) / pi) / sigma``.
    """
    check_gabor_settings(orientations, sigma, kernel_size, gamma, wavelength)
    if wavelength is None:
        wavelength = 2 * (sigma + np.sqrt(np.log(2)) / np.pi) / sigma
    y, x = np.indices((kernel_size, kernel_size)) - (kernel_size - 1) / 2
    angles = np.pi * np.arange(orientations)[:, None, None] / orientations
    along, across = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
    bell = np.exp(-(along**2 + (gamma * across) ** 2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    return bell * np.cos(2 * np.pi * along / wavelength)


def check_gabor_settings(
    orientations: int, sigma: float, kernel_size: int, gamma: float, wavelength: float | None
) -> None:
    check_whole("orientations", orientations, 1, 180)
    check_number("sigma", sigma, 0.1, 1000)
    check_whole("kernel_size", kernel_size, 1, 101)
    check_number("gamma", gamma, 0, 100)
    if wavelength is not None:
        check_number("wavelength", wavelength, 0.1, 1000)


@lru_cache(maxsize=64)
def separable_bank(
    orientations: int, sigma: float, kernel_size: int, gamma: float, wavelength: float | None
) -> SeparableBank:
    """Split each kernel by singular values. With gamma = 1 a part is a single term, or none."""
    kernels = gabor_bank(
        orientations=orientations, sigma=sigma, kernel_size=kernel_size, gamma=gamma, wavelength=wavelength
    )
    half = (kernel_size + 1) // 2
    shares = np.where(2 * np.arange(half) + 1 == kernel_size, 0.5, 1)  # a middle tap is its own mirror image
    across, down, starts = [], [], [0]
    for whole in kernels[: orientations // 2 + 1]:
        for part in (whole + whole[::-1], whole - whole[::-1]):
            columns, weights, rows = np.linalg.svd(part[:half, :half] / 2 * np.outer(shares, shares))
            kept = weights > _NEGLIGIBLE * np.linalg.norm(whole)
            across.extend(rows[kept])
            down.extend((columns * weights).T[kept])
            starts.append(len(down))
    is_odd = np.repeat(np.arange(len(starts) - 1) % 2, np.diff(starts))
    group_size = EVEN_TERMS + ODD_TERMS
    slot_is_odd = np.arange(len(down) * group_size) % group_size >= EVEN_TERMS
    slots = np.empty(len(down), np.intp)
    for odd in (False, True):
        slots[is_odd == odd] = np.flatnonzero(slot_is_odd == odd)[: np.sum(is_odd == odd)]
    grouped = np.zeros((slots.max(initial=0) // group_size + 1, half, group_size), np.float32)
    grouped[slots // group_size, :, slots % group_size] = np.reshape(across, (-1, half))
    down_taps = np.array(down, np.float32).reshape(-1, half)
    return SeparableBank(
        grouped, down_taps, slots, np.array(starts, np.intp), int(kernel_size), int(orientations)
    )
