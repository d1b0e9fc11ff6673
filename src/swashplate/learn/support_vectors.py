"""A fitted RBF support vector machine as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BLOCK_VALUES = 1 << 20  # kernel values held at once


@dataclass(frozen=True)
class SupportVectors:
    """One machine for each pair of classes, in libsvm's layout, with the standardising of its input."""

    mean: NDArray[np.float64]
    scale: NDArray[np.float64]
    gamma: float
    vectors: NDArray[np.float64]  # (vectors, features): standardised, grouped by class
    counts: NDArray[np.int64]  # vectors of each class
    coefficients: NDArray[np.float64]  # (classes - 1, vectors): against each other class in turn
    intercepts: NDArray[np.float64]  # pairs (0, 1), (0, 2), ...; positive favours the first

    def scores(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each class's margin over its closest rival, shaped (rows, classes).

        The margin is continuous in the input. Only a class that wins all its pairs has a positive one,
        so the largest agrees with libsvm's vote wherever there is such a class.
        """
        rows = np.asarray(X)
        scores = np.empty((len(rows), len(self.counts)))
        step = max(1, _BLOCK_VALUES // max(*self.vectors.shape, len(self.counts) ** 2))
        for start in range(0, len(rows), step):
            scores[start : start + step] = self._margins(rows[start : start + step])
        return scores

    def _margins(self, rows: NDArray) -> NDArray[np.float64]:
        scaled = (rows - self.mean) / self.scale
        distances = (scaled**2).sum(1)[:, None] + (self.vectors**2).sum(1) - 2 * scaled @ self.vectors.T
        similarity = np.exp(-self.gamma * np.maximum(distances, 0))
        spans = [
            slice(end - count, end) for end, count in zip(self.counts.cumsum(), self.counts, strict=True)
        ]
        pull = np.stack([similarity[:, span] @ self.coefficients[:, span].T for span in spans], axis=1)
        first, second = np.triu_indices(len(spans), 1)
        decisions = pull[:, first, second - 1] + pull[:, second, first] + self.intercepts
        margins = np.full((len(rows), len(spans), len(spans)), np.inf)
        margins[:, first, second], margins[:, second, first] = decisions, -decisions
        return margins.min(2)
