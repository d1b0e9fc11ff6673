"""The second paper's classifier."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from swashplate.errors import SwashplateError
from swashplate.learn.checks import (
    encode_labels,
    own_generator,
    require_fraction,
    require_positive,
    require_whole,
)
from swashplate.learn.descent import Indices, activate, contrastive_divergence, fine_tune, width
from swashplate.learn.network import Network
from swashplate.learn.simd import LANES, Floats, padded
from swashplate.parallel import track

_LEAST_BATCHES = 16  # in an epoch, or a small set would get too few steps to learn


class DBNClassifier(ClassifierMixin, BaseEstimator):
    """A deep belief network."""

    def __init__(
        self,
        hidden: int | Sequence[int] = 100,
        epochs: int = 40,
        *,
        pretrain_epochs: int | None = None,
        pretrain_rate: float = 0.01,
        pretrain_decay: float = 2e-4,
        momentum: tuple[float, float] = (0.5, 0.9),
        learning_rate: float = 0.003,
        weight_decay: float = 0.01,
        batch_size: int = 32,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.pretrain_epochs = pretrain_epochs
        self.pretrain_rate = pretrain_rate
        self.pretrain_decay = pretrain_decay
        self.momentum = momentum
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, X_val: ArrayLike | None = None, y_val: ArrayLike | None = None
    ) -> Self:
        """Train. `X_val` and `y_val` are only scored after each epoch: they do not steer the fit."""
        hidden = self._checked_hidden()
        features, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        self.classes_, codes = encode_labels(labels)
        rng = own_generator(self.random_state)
        units = np.array([features.shape[1], *hidden, len(self.classes_)])
        minimum, span, data = _scaled(features)
        weights = [_random_weights(below, above, rng) for below, above in pairwise(units)]
        self._pretrain(weights, units, data, rng)
        self.loss_curve_, self.validation_scores_ = [], []
        for loss in self._fine_tune(weights, units, data, codes, rng):
            self.loss_curve_.append(loss)
            if X_val is not None:
                self.network_ = _network(minimum, span, weights, units)
                self.validation_scores_.append(self.score(X_val, y_val))
        self.network_ = _network(minimum, span, weights, units)
        return self

    def scores(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return logits shaped (rows, classes). The largest is the prediction."""
        check_is_fitted(self)
        return self.network_.scores(validate_data(self, X, reset=False))

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        return softmax(self.scores(X), axis=1)

    def predict(self, X: ArrayLike) -> NDArray:
        best = self.scores(X).argmax(1)
        return self.classes_[best]

    def activations(self, X: ArrayLike) -> list[NDArray[np.float64]]:
        """Return the scaled input, then each hidden layer's activations, each shaped (rows, units)."""
        check_is_fitted(self)
        return self.network_.layers(validate_data(self, X, reset=False))[:-1]

    def _checked_hidden(self) -> list[int]:
        hidden: Any = list(self.hidden) if np.ndim(self.hidden) else [self.hidden] * 2
        return hidden

    def _batches(self, rows: int, rng: np.random.Generator) -> Indices:
        count = max(_LEAST_BATCHES, -(-rows // self.batch_size))
        return np.resize(rng.permutation(rows), (count, self.batch_size))

    def _pretrain(
        self, weights: list[Floats], units: Indices, data: Floats, rng: np.random.Generator
    ) -> None:
        epochs = self.epochs if self.pretrain_epochs is None else self.pretrain_epochs
        if not epochs:
            return
        rows = len(data)
        for layer, visible, hidden in zip(weights[:-1], units, units[1:], strict=False):
            velocity = np.zeros_like(layer)
            layer[:visible, hidden] = logit(data[:rows, :visible].mean(0).clip(0.01, 0.99))
            for epoch in track(range(epochs), title="Pretraining a layer"):
                batches = self._batches(rows, rng)
                chance = rng.random((len(batches), hidden + 1, self.batch_size), np.float32)
                momentum = np.interp(epoch, [0, 5], self.momentum)
                contrastive_divergence(
                    layer, velocity, data, batches, chance, visible, hidden,
                    float(self.pretrain_rate), momentum, float(self.pretrain_decay),
                )  # fmt: skip
            layer[:, hidden] = 0
            below = np.pad(data, ((0, padded(len(data)) - len(data)), (0, 0)))
            data = np.zeros((len(below), width(hidden)), np.float32)
            activate(data, below, layer, hidden)

    def _fine_tune(
        self, weights: list[Floats], units: Indices, data: Floats, codes: Indices, rng: np.random.Generator
    ) -> Iterator[float]:
        slopes = tuple(np.zeros_like(layer) for layer in weights)
        moments = tuple(np.zeros((2, layer.size), np.float32) for layer in weights)
        layers = tuple(np.zeros((self.batch_size, width(count)), np.float32) for count in units)
        for epoch in track(range(self.epochs), title="Tuning the network"):
            batches = self._batches(len(codes), rng)
            yield fine_tune(
                tuple(weights), slopes, moments, layers, units, data, batches, codes[batches],
                epoch * len(batches), float(self.learning_rate), float(self.weight_decay),
            )  # fmt: skip


def _scaled(features: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64], Floats]:
    minimum = features.min(0).astype(np.float64)
    span = features.max(0) - minimum
    span[span == 0] = 1
    rows, count = features.shape
    data = np.zeros((rows, width(count)), np.float32)
    data[:, :count], data[:, count] = (features - minimum) / span, 1
    return minimum, span, data


def _random_weights(below: int, above: int, rng: np.random.Generator) -> Floats:
    weights = np.zeros((width(below), width(above)), np.float32)
    weights[:below, :above] = rng.normal(0, np.sqrt(2 / (below + above)), (below, above))
    return weights


def _network(minimum: NDArray, span: NDArray, weights: list[Floats], units: Indices) -> Network:
    layers = list(zip(weights, units, units[1:], strict=False))
    return Network(
        minimum=minimum,
        span=span,
        weights=[layer[:below, :above].copy() for layer, below, above in layers],
        biases=[layer[below, :above].copy() for layer, below, above in layers],
    )
