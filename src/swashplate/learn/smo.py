"""Test errors of many small RBF support vector machines, one for each subset of features.

The solver is sequential minimal optimisation with libsvm's second-order choice of pairs, its tolerance
and its vote. Rows of the kernel matrix are worked out only when the solver first asks for them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swashplate.compiled import kernel
from swashplate.learn.simd import Floats, exp, padded

_TOLERANCE = np.float32(1e-3)
_LEAST_CURVATURE = np.float32(1e-12)
_MOST_STEPS = 1_000_000
_FARTHEST = 1e6  # standard deviations: beyond any kernel's reach, and its square fits a float32
_ZERO, _TWO = np.float32(0), np.float32(2)


class Fold(NamedTuple):
    """One split, laid out for the solver: training rows class by class, then test rows, each padded."""

    points: Floats  # (features + 1, padded rows); the last feature is all zeros
    starts: NDArray[np.int64]  # of each class, then of the test rows
    counts: NDArray[np.int64]  # training rows of each class
    truth: NDArray[np.int64]  # each test row's class, or -1 for one that training lacks


def lay_out(train: NDArray, train_labels: NDArray, test: NDArray, test_labels: NDArray) -> Fold:
    """Arrange standardised rows for `count_errors`."""
    classes, counts = np.unique(train_labels, return_counts=True)
    blocks = [*(train[train_labels == label] for label in classes), test.clip(-_FARTHEST, _FARTHEST)]
    starts = np.cumsum([0, *(padded(len(block)) for block in blocks)])
    points = np.zeros((train.shape[1] + 1, starts[-1]), np.float32)
    for start, block in zip(starts, blocks, strict=False):
        points[:-1, start : start + len(block)] = block.T
    truth = np.where(np.isin(test_labels, classes), np.searchsorted(classes, test_labels), -1)
    return Fold(points, starts[:-1], counts, truth)


class _Room(NamedTuple):
    """Working memory, shared by the subsets of one call."""

    chosen: NDArray[np.int64]  # the subset's features
    rows: Floats  # kernel of each training point with every point
    has_row: NDArray[np.bool_]
    members: NDArray[np.int64]  # the points of the two classes being solved
    pair_rows: Floats  # their kernel with each other
    has_pair_row: NDArray[np.bool_]
    dual: Floats  # weights (label times alpha), their bounds, and the objective's slope along each
    decisions: Floats
    votes: NDArray[np.int32]


def count_errors(fold: Fold, masks: NDArray[np.bool_], C: float, gamma: float | None) -> NDArray[np.int64]:
    """Return the test errors of the machine on each row of `masks`. A gamma of None is 1 / features."""
    (features, points), training = fold.points.shape, fold.starts[-1]
    pair = np.sort(np.diff(fold.starts))[-2:].sum()
    room = _Room(
        chosen=np.empty(features + 3, np.int64),
        rows=np.empty((training, points), np.float32),
        has_row=np.empty(training, bool),
        members=np.empty(pair, np.int64),
        pair_rows=np.empty((pair, pair), np.float32),
        has_pair_row=np.empty(pair, bool),
        dual=np.empty((4, pair), np.float32),
        decisions=np.empty(points - training, np.float32),
        votes=np.empty((len(fold.counts), points - training), np.int32),
    )
    errors = np.empty(len(masks), np.int64)
    _count_errors(errors, masks, fold, room, np.float32(C), np.float32(gamma or 0))
    return errors


@kernel(_nrt=False)  # nothing below allocates, and counting references would cost as much as the sums
def _count_errors(
    errors: NDArray[np.int64], masks: NDArray[np.bool_], fold: Fold, room: _Room, C: float, gamma: float
) -> None:
    votes, classes = room.votes, len(fold.counts)
    for subset in range(len(masks)):
        size = 0
        for feature in range(masks.shape[1]):
            room.chosen[size] = feature
            size += masks[subset, feature]
        room.chosen[size : size + 3] = masks.shape[1]  # the zero feature fills the last group of four
        room.has_row[:] = False
        votes[:] = 0
        for first in range(classes):
            for second in range(first + 1, classes):
                _vote(fold, room, first, second, size, C, gamma if gamma else np.float32(1 / size))
        errors[subset] = 0
        for row in range(len(fold.truth)):
            winner = 0
            for rival in range(1, classes):
                winner = rival if votes[rival, row] > votes[winner, row] else winner
            errors[subset] += winner != fold.truth[row]


@kernel(_nrt=False, fastmath={"contract"})
def _vote(fold: Fold, room: _Room, first: int, second: int, size: int, C: float, gamma: float) -> None:
    """Train the machine for two classes, and add its vote on each test row."""
    starts, decisions = fold.starts, room.decisions
    middle = starts[first + 1] - starts[first]
    count = middle + starts[second + 1] - starts[second]
    weight, least, most, slope = room.dual[0], room.dual[1], room.dual[2], room.dual[3]
    for t in range(count):
        weight[t] = 0
        least[t] = -C if middle <= t < middle + fold.counts[second] else _ZERO
        most[t] = C if t < fold.counts[first] else _ZERO
        slope[t] = 1 if t < middle else -1
        room.has_pair_row[t] = False
        room.members[t] = starts[first] + t if t < middle else starts[second] + t - middle

    # A positive float's bits sort as it does. With a row's number in the lowest of them, finding the best
    # row is an integer maximum, which vectorises. Slopes are kept near zero so that little precision is lost.
    number = 1
    while number < count:
        number = 2 * number + 1
    bias, i = 0.0, 0
    for _ in range(_MOST_STEPS):
        if not room.has_pair_row[i]:
            _fetch_row(fold, room, i, first, second, size, gamma)
        row_i, top = room.pair_rows[i], slope[i]
        best, gap = np.int32(0), np.int32(0)
        for t in range(count):
            rise = top - slope[t]
            rise = rise if (weight[t] > least[t]) & (rise > _ZERO) else _ZERO
            gain = rise * rise / max(_TWO - _TWO * row_i[t], _LEAST_CURVATURE)
            best = max(best, np.int32(np.float32(gain).view(np.int32) & ~number | t))
            gap = max(gap, np.float32(rise).view(np.int32))
        if np.int32(gap).view(np.float32) < _TOLERANCE:
            break
        j = best & number
        if not room.has_pair_row[j]:
            _fetch_row(fold, room, j, first, second, size, gamma)
        row_j = room.pair_rows[j]
        curvature = max(_TWO - _TWO * row_i[j], _LEAST_CURVATURE)
        room_i, room_j = most[i] - weight[i], weight[j] - least[j]
        step = min((top - slope[j]) / curvature, room_i, room_j)
        weight[i] = most[i] if step == room_i else weight[i] + step
        weight[j] = least[j] if step == room_j else weight[j] - step
        shift = slope[j] - step * (row_i[j] - row_j[j])
        bias += shift
        best = np.int32(j)
        for t in range(count):
            slope[t] -= step * (row_i[t] - row_j[t]) + shift
            value = slope[t] if weight[t] < most[t] else np.float32(-1)
            best = max(best, np.int32(np.float32(value).view(np.int32) & ~number | t))
        i = best & number

    decisions[:] = bias + _free_slope(room.dual, count)
    for t in range(count):
        pull = weight[t]
        if pull != 0:
            row = room.rows[room.members[t]][starts[-1] :]
            for test in range(len(decisions)):
                decisions[test] += pull * row[test]
    for test in range(len(decisions)):
        room.votes[first, test] += decisions[test] > 0
        room.votes[second, test] += decisions[test] <= 0


@kernel(_nrt=False)
def _free_slope(dual: Floats, count: int) -> float:
    """The mean slope of the weights between their bounds, or without any, the middle of what fits."""
    total, free, floor, ceiling = 0.0, 0, -np.inf, np.inf
    for t in range(count):
        can_fall, can_rise, slope = dual[0, t] > dual[1, t], dual[0, t] < dual[2, t], dual[3, t]
        total += slope if can_fall & can_rise else 0.0
        free += can_fall & can_rise
        floor = max(floor, slope if can_rise else -np.inf)
        ceiling = min(ceiling, slope if can_fall else np.inf)
    return total / free if free else (floor + ceiling) / 2


@kernel(_nrt=False, fastmath={"contract"})
def _fetch_row(
    fold: Fold, room: _Room, member: int, first: int, second: int, size: int, gamma: float
) -> None:
    """Copy the kernel of one point with two classes, working out its whole row if that is new."""
    point, out = room.members[member], room.pair_rows[member]
    room.has_pair_row[member] = True
    row, points, chosen = room.rows[point], fold.points, room.chosen
    if not room.has_row[point]:
        room.has_row[point] = True
        row[:] = 0
        for k in range(0, size, 4):  # four features a pass, to store the sums less often
            a, b, c, d = (
                points[chosen[k]],
                points[chosen[k + 1]],
                points[chosen[k + 2]],
                points[chosen[k + 3]],
            )
            a0, b0, c0, d0 = a[point], b[point], c[point], d[point]
            for t in range(len(row)):
                da, db, dc, dd = a[t] - a0, b[t] - b0, c[t] - c0, d[t] - d0
                row[t] = row[t] + da * da + db * db + dc * dc + dd * dd
        for t in range(len(row)):
            row[t] = exp(-gamma * row[t])
    for label in (first, second):
        part = row[fold.starts[label] : fold.starts[label + 1]]
        for t in range(len(part)):
            out[t] = part[t]
        out = out[len(part) :]
