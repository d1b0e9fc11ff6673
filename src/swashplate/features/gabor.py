"""Filtering images with a Gabor bank, and the histogram of the angles that respond most.

Images are filtered in tiles one vector wide. A tile's rows lie end to end, so both the pass across
and the pass down are sums of whole, aligned vectors that stay in the fastest cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swashplate.compiled import kernel
from swashplate.dsp.lanes import LANES, Lanes, aligned_empty, load, repeat, round_up, store, total, where
from swashplate.errors import SwashplateError
from swashplate.features.bank import SeparableBank, check_gabor_settings, separable_bank
from swashplate.features.images import Images
from swashplate.features.windows import check_whole

Floats = NDArray[np.float32]

_BLOCK_ROWS = 4  # filtered together, to keep the multipliers busy
_BLOCK = _BLOCK_ROWS * LANES
_TILE_ROWS = 64
_PAPER_SIZE = 11
_LANE_NUMBERS = np.arange(LANES, dtype=np.uint8)


class _Scratch(NamedTuple):
    padded: Floats  # a region with the mirrored surroundings that the kernels reach
    filtered: Floats  # (slots, tile and surroundings) after the pass across
    responses: Floats  # (orientations, tile)
    voters: NDArray[np.uint8]  # (tile)


def gabor_responses(
    image: ArrayLike,
    *,
    orientations: int = 6,
    sigma: float = 4.0,
    kernel_size: int = 11,
    gamma: float = 1.0,
    wavelength: float | None = None,
) -> Floats:
    """Correlate the image with `gabor_bank`'s kernels; return (orientations, rows, columns).

    Borders are mirrored without repeating the edge. An even kernel reaches one pixel further up and left.
    """
    check_gabor_settings(orientations, sigma, kernel_size, gamma, wavelength)
    bank, images = separable_bank(orientations, sigma, kernel_size, gamma, wavelength), Images.of(image)
    rows, columns = images.shapes[0]
    scratch = _scratch(images, bank)
    _pad(*images, 0, (0, rows, 0, columns), bank.size, scratch.padded)
    responses = np.empty((orientations, rows, round_up(columns, LANES)), np.float32)
    tile = scratch.responses.reshape(orientations, _TILE_ROWS, LANES)
    for top in range(0, rows, _TILE_ROWS):
        height = min(_TILE_ROWS, rows - top)
        for left in range(0, columns, LANES):
            _filter_tile(scratch, bank, top, left, height)
            responses[:, top : top + height, left : left + LANES] = tile[:, :height]
    return responses[..., :columns]


def orientation_histogram(
    responses: ArrayLike, corners: ArrayLike, *, cell_size: int | None = None
) -> NDArray[np.float64]:
    """Add each corner's largest signed response to the bin of that angle.

    With `cell_size`, each of 2 x 2 square cells from the top left has its own bins, and the four
    histograms together are scaled to unit length.
    """
    values, marks = np.asarray(responses, np.float32), np.asarray(corners, bool)
    if values.ndim != 3 or values.shape[1:] != marks.shape or not len(values):
        raise SwashplateError(
            f"Responses of shape {values.shape} do not go with corners of shape {marks.shape}. "
            "Give gabor_responses and fast_corners of one image."
        )
    regions = cell_regions(cell_size)
    histograms = np.zeros((1, len(regions), len(values)))
    for cell, (top, bottom, left, right) in enumerate(regions):
        votes = values[:, top:bottom, left:right][:, marks[top:bottom, left:right]]
        filled = np.zeros((len(votes), round_up(votes.shape[1], _BLOCK)), np.float32)
        filled[:, : votes.shape[1]] = votes
        _vote(filled, np.ones(filled.shape[1], np.uint8), filled.shape[1], histograms, 0, cell)
    return _joined(histograms)[0]


def cell_regions(cell_size: int | None) -> NDArray[np.intp]:
    """Return the top, bottom, left and right of each cell. Without a size, one cell covers any image."""
    if cell_size is None:
        return np.array([(0, 1 << 30, 0, 1 << 30)], np.intp)
    check_whole("cell_size", cell_size, 1, 10_000)
    return np.array([(0, 1, 0, 1), (0, 1, 1, 2), (1, 2, 0, 1), (1, 2, 1, 2)], np.intp) * int(cell_size)


def corner_histograms(
    images: Images, marks: NDArray[np.uint8], margin: int, bank: SeparableBank, regions: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Filter and vote in one go, leaving out `margin` pixels at each edge; return a row for each image."""
    histograms = np.zeros((len(marks), len(regions), bank.orientations))
    _describe(*images, marks, int(margin), bank, regions, _scratch(images, bank), histograms)
    return _joined(histograms)


def _joined(histograms: NDArray[np.float64]) -> NDArray[np.float64]:
    blocks = histograms.reshape(len(histograms), -1)
    if histograms.shape[1] > 1:
        lengths = np.linalg.norm(blocks, axis=1, keepdims=True)
        blocks /= np.where(lengths > 0, lengths, 1)
    return blocks


def _scratch(images: Images, bank: SeparableBank) -> _Scratch:
    rows, columns = images.shapes.max(axis=0).tolist()
    groups, _, slots = bank.across.shape
    reach = bank.size + 2 * _BLOCK_ROWS
    padded = aligned_empty((rows + reach, round_up(columns + bank.size, LANES) + LANES), np.float32)
    padded.fill(0)  # lanes past a region's edge are computed too, and stray subnormal numbers are slow
    return _Scratch(
        padded,
        aligned_empty((groups * slots, (_TILE_ROWS + reach) * LANES), np.float32),
        aligned_empty((bank.orientations, _TILE_ROWS * LANES), np.float32),
        aligned_empty((_TILE_ROWS * LANES,), np.uint8),
    )


@kernel()
def _mirrored(index: int, count: int) -> int:
    while not 0 <= index < count:
        index = -index if index < 0 else 2 * (count - 1) - index
    return index


@kernel()
def _pad(
    pixels: NDArray[np.uint8],
    shapes: NDArray[np.intp],
    image: int,
    region: tuple[int, int, int, int],
    size: int,
    padded: Floats,
) -> None:
    """Copy a region, and as much around it as a kernel reaches, to the top left of `padded`."""
    rows, columns = shapes[image, 0], shapes[image, 1]
    top, height = region[0] - size // 2, region[1] - region[0] + size - 1
    left, width = region[2] - size // 2, region[3] - region[2] + size - 1
    first, last = max(0, -left), min(width, columns - left)
    for y in range(height):
        source = image * pixels.shape[1] + _mirrored(top + y, rows) * columns + left
        for x in range(first, last, LANES):
            store(padded, y * padded.shape[1] + x, load(pixels, source + x, LANES))
    for x in range(width):
        if not first <= x < last:
            inside = _mirrored(left + x, columns) - left
            for y in range(height):
                padded[y, x] = padded[y, inside]


@kernel(forceinline=True)
def _filter_across(
    padded: Floats, start: int, rows: int, across: Floats, size: int, filtered: Floats
) -> None:
    """Six named sums stay in registers, so that a group's terms share every load."""
    stride = filtered.shape[1]
    for group in range(len(across)):
        for row in range(rows):
            at = start + row * padded.shape[1]
            even0 = even1 = even2 = even3 = odd0 = odd1 = repeat(np.float32(-0.0), LANES)
            for tap in range((size + 1) // 2):
                before, after = load(padded, at + tap, LANES), load(padded, at + size - 1 - tap, LANES)
                both, difference = before + after, before - after
                even0 = even0 + both * across[group, tap, 0]
                even1 = even1 + both * across[group, tap, 1]
                even2 = even2 + both * across[group, tap, 2]
                even3 = even3 + both * across[group, tap, 3]
                odd0 = odd0 + difference * across[group, tap, 4]
                odd1 = odd1 + difference * across[group, tap, 5]
            to = 6 * group * stride + row * LANES
            store(filtered, to, even0)
            store(filtered, to + stride, even1)
            store(filtered, to + 2 * stride, even2)
            store(filtered, to + 3 * stride, even3)
            store(filtered, to + 4 * stride, odd0)
            store(filtered, to + 5 * stride, odd1)


@kernel(forceinline=True)
def _sum_down(filtered: Floats, at: int, bank: SeparableBank, part: int, size: int, sign: int) -> Lanes:
    """Return a block of the sum of a part's terms, which are all even (sign 1) or all odd (sign -1)."""
    block = repeat(np.float32(0), _BLOCK)
    for term in range(bank.starts[part], bank.starts[part + 1]):
        upper = bank.slots[term] * filtered.shape[1] + at
        for tap in range((size + 1) // 2):
            above = load(filtered, upper + tap * LANES, _BLOCK)
            below = load(filtered, upper + (size - 1 - tap) * LANES, _BLOCK)
            block = block + (above + below * sign) * bank.down[term, tap]
    return block


@kernel(forceinline=True)
def _filter_sized(scratch: _Scratch, bank: SeparableBank, start: int, height: int, size: int) -> None:
    padded, filtered, responses, _ = scratch
    _filter_across(
        padded, start, -(-height // _BLOCK_ROWS) * _BLOCK_ROWS + size - 1, bank.across, size, filtered
    )
    for angle in range(len(bank.starts) // 2):
        for at in range(0, height * LANES, _BLOCK):
            even = _sum_down(filtered, at, bank, 2 * angle, size, 1)
            odd = _sum_down(filtered, at, bank, 2 * angle + 1, size, -1)
            store(responses, angle * responses.shape[1] + at, even + odd)
            if 0 < 2 * angle < bank.orientations:
                store(responses, (bank.orientations - angle) * responses.shape[1] + at, even - odd)


@kernel()
def _filter_tile(scratch: _Scratch, bank: SeparableBank, top: int, left: int, height: int) -> None:
    """Fill `scratch.responses` for `height` rows of the padded region, from (top, left)."""
    start = top * scratch.padded.shape[1] + left
    if bank.size == _PAPER_SIZE:  # the same code: the compiler unrolls the taps when it knows their number
        _filter_sized(scratch, bank, start, height, _PAPER_SIZE)
    else:
        _filter_sized(scratch, bank, start, height, bank.size)


@kernel()
def _vote(
    responses: Floats,
    voters: NDArray[np.uint8],
    count: int,
    histograms: NDArray[np.float64],
    image: int,
    cell: int,
) -> None:
    """Add the votes of `count` pixels, a whole number of blocks. `voters` is overwritten."""
    orientations, stride = responses.shape
    for at in range(0, count, _BLOCK):
        best, winner = load(responses, at, _BLOCK), repeat(np.uint8(0), _BLOCK)
        for angle in range(1, orientations):
            response = load(responses, angle * stride + at, _BLOCK)
            winner = where(response > best, repeat(np.uint8(angle), _BLOCK), winner)
            best = where(response > best, response, best)
        store(responses, at, best)
        store(voters, at, where(load(voters, at, _BLOCK) > 0, winner, orientations))
    for angle in range(orientations):
        votes = repeat(np.float32(0), _BLOCK)
        for at in range(0, count, _BLOCK):
            votes = where(load(voters, at, _BLOCK) == angle, votes + load(responses, at, _BLOCK), votes)
        histograms[image, cell, angle] += total(votes)


@kernel()
def _describe(
    pixels: NDArray[np.uint8],
    shapes: NDArray[np.intp],
    marks: NDArray[np.uint8],
    margin: int,
    bank: SeparableBank,
    regions: NDArray[np.intp],
    scratch: _Scratch,
    histograms: NDArray[np.float64],
) -> None:
    for image in range(len(pixels)):
        rows, columns = shapes[image, 0], shapes[image, 1]
        for cell in range(len(regions)):
            top, bottom = max(regions[cell, 0], margin), min(regions[cell, 1], rows - margin)
            left, right = max(regions[cell, 2], margin), min(regions[cell, 3], columns - margin)
            if top >= bottom or left >= right:
                continue
            _pad(pixels, shapes, image, (top, bottom, left, right), bank.size, scratch.padded)
            for y in range(top, bottom, _TILE_ROWS):
                height = min(_TILE_ROWS, bottom - y)
                count = -(-height // _BLOCK_ROWS) * _BLOCK
                for x in range(left, right, LANES):
                    _filter_tile(scratch, bank, y - top, x - left, height)
                    inside = load(_LANE_NUMBERS, 0, LANES) < min(LANES, right - x)
                    store(scratch.voters, count - _BLOCK, repeat(np.uint8(0), _BLOCK))
                    for row in range(height):
                        corners = load(marks, image * marks.shape[1] + (y + row) * columns + x, LANES)
                        store(scratch.voters, row * LANES, where(inside, corners, 0))
                    _vote(scratch.responses, scratch.voters, count, histograms, image, cell)
