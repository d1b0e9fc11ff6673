"""Slow, plain twins of the feature kernels, written from the papers."""

from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import hilbert


def components(window, depth):
    found = layer = [np.asarray(window, float)]
    for lag in 2 ** np.arange(depth):
        layer = [(q[:-lag] + sign * q[lag:]) / 2 for q in layer for sign in (1, -1)]
        found = found + layer
    return found


def gray_levels(values):
    return ((values - values.min()) / (np.ptp(values) or 1) * 255).astype(np.uint8)


def gray_image(component):
    n = len(component)
    shapes = ((n // columns // 2 * 2, columns) for columns in range(isqrt(n) // 2 * 2, 0, -2))
    rows, columns = next(((r, c) for r, c in shapes if n - r * c < r), (2, 2))
    return gray_levels(component[: rows * columns].reshape(rows, columns))


def corners(image, radius=4, threshold=3, count=12, contiguous=False):
    span = range(-radius, radius + 1)
    ring = [
        (y, x)
        for y in span
        for x in span
        if max(abs(x), abs(y)) == round((radius**2 - min(abs(x), abs(y)) ** 2) ** 0.5)
    ]
    ring.sort(key=lambda point: np.arctan2(*point))
    wide = image.astype(int)
    rise = np.stack([np.roll(wide, (-y, -x), (0, 1)) - wide for y, x in ring], -1)
    sides = np.stack([rise >= threshold, -rise >= threshold])
    if contiguous:
        arcs = sliding_window_view(np.concatenate([sides, sides], -1), count + 1, -1)
        found = arcs.all(-1).any((0, -1))
    else:
        found = (sides.sum(-1) > count).any(0)
    return np.pad(found[radius:-radius, radius:-radius], radius)


def gabor_bank(orientations=6, sigma=4.0, kernel_size=11, gamma=1.0, wavelength=None):
    wavelength = wavelength or 2 * (sigma + np.sqrt(np.log(2)) / np.pi) / sigma
    y, x = np.indices((kernel_size, kernel_size)) - (kernel_size - 1) / 2
    angles = np.pi * np.arange(orientations)[:, None, None] / orientations
    along, across = x * np.cos(angles) + y * np.sin(angles), y * np.cos(angles) - x * np.sin(angles)
    bell = np.exp(-(along**2 + (gamma * across) ** 2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    return bell * np.cos(2 * np.pi * along / wavelength)


def gabor_responses(image, **gabor):
    bank = gabor_bank(**gabor)
    size = bank.shape[-1]
    padded = np.pad(image.astype(float), (size // 2, (size - 1) // 2), "reflect")
    return np.tensordot(bank, sliding_window_view(padded, (size, size)), ((1, 2), (2, 3)))


def histogram(responses, points, cell_size=None):
    if cell_size:
        cuts = slice(0, cell_size), slice(cell_size, 2 * cell_size)
        block = np.concatenate([histogram(responses[:, y, x], points[y, x]) for y in cuts for x in cuts])
        return block / (np.linalg.norm(block) or 1)
    votes = responses[:, points]
    return np.bincount(votes.argmax(0), votes.max(0), len(responses))


def mhd_gabor(windows, depth=3, radius=4, threshold=3, count=12, contiguous=False, cell_size=None, **gabor):
    def describe(image):
        points = corners(image, radius, threshold, count, contiguous)
        return histogram(gabor_responses(image, **gabor), points, cell_size)

    return np.array(
        [np.concatenate([describe(gray_image(c)) for c in components(w, depth)]) for w in windows]
    )


def sliding_spectrum(windows, width=2, overlap=0.0):
    n = windows.shape[-1]
    envelope = np.abs(hilbert(windows - windows.mean(-1, keepdims=True)))
    spectrum = 2 * np.abs(np.fft.fft(envelope - envelope.mean(-1, keepdims=True)))[:, : n // 2] / n
    return sliding_window_view(spectrum, width, -1)[:, :: round(width * (1 - overlap))].sum(-1)


def ternary_patterns(window, neighbours=8, beta=4.5):
    levels, half = (window - window.min()) / np.ptp(window) * 255, neighbours // 2
    counts = np.zeros((2, 2**neighbours))
    for n in range(half, len(levels) - half):
        around = [*levels[n - half : n], *levels[n + 1 : n + half + 1]]
        counts[0, int("".join("01"[int(level > levels[n] + beta)] for level in around), 2)] += 1
        counts[1, int("".join("01"[int(level < levels[n] - beta)] for level in around), 2)] += 1
    return counts
