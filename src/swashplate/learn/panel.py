"""The light classifiers that `auto` gives each view."""

from dataclasses import dataclass

import numpy as np

from swashplate.learn.state_space import Codes, Floats, StateSpace, fit_state_space

_RIDGES = (1e-3, 0.03, 1.0)  # from cancelling shared drift exactly to trusting each feature alone


@dataclass(frozen=True, eq=False)
class Panel:
    """Three linear discriminants, and the nearest neighbour for classes with several modes."""

    space: StateSpace
    weights: Floats  # (features, discriminants x classes)
    offsets: Floats

    def scores(self, X: Floats) -> Floats:
        """Logit-like scores shaped (rows, classifiers, classes)."""
        placed = self.space.place(X.reshape(len(X), -1))
        linear = placed @ self.weights + self.offsets
        nearest = -np.log(self.space.nearest(self.space.squared_distances(placed, relevant=True)))
        return np.hstack([linear, nearest]).reshape(len(X), -1, nearest.shape[1])


def fit_panel(X: Floats, codes: Codes) -> Panel:
    """Ridge discriminants that shrink a feature the more, the less it separates the classes alone.

    Scores are in units of the gap between neighbouring classes, so a calibration made on part of
    the data still holds for a panel fitted to all of it.
    """
    rows = X.reshape(len(X), -1)
    space, means, trust, _ = fit_state_space(rows, codes)
    residuals = (space.place(rows) - means[codes]) * space.relevance * np.sqrt(trust / trust.sum())[:, None]
    means = (means * space.relevance).astype(float)
    weights, offsets = [], []
    for directions in _ridge_solutions(residuals.astype(float), means.T):
        products = means @ directions
        own = np.diag(products)
        gaps = own[:, None] + own - 2 * products + np.diag(np.full(len(own), np.inf))
        unit = max(float(np.median(gaps.min(1))), 1e-9)
        weights.append(2 * directions * space.relevance[:, None] / unit)
        offsets.append(-own / unit)
    return Panel(space, np.hstack(weights).astype(np.float32), np.hstack(offsets).astype(np.float32))


def _ridge_solutions(residuals: Floats, targets: Floats) -> list[Floats]:
    """Solve (R'R + ridge) x = targets for each ridge, through the smaller of R'R and RR'."""
    if residuals.shape[1] <= len(residuals):
        scatter = residuals.T @ residuals
        return [np.linalg.solve(scatter + ridge * np.eye(len(scatter)), targets) for ridge in _RIDGES]
    gram, projected = residuals @ residuals.T, residuals @ targets
    return [
        (targets - residuals.T @ np.linalg.solve(gram + ridge * np.eye(len(gram)), projected)) / ridge
        for ridge in _RIDGES
    ]
