"""A fitted network of sigmoid layers as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Network:
    """Sigmoid layers under a linear output, with the min-max scaling of its input."""

    minimum: NDArray[np.float64]
    span: NDArray[np.float64]
    weights: Sequence[NDArray[np.float32]]  # (inputs, outputs) of each layer
    biases: Sequence[NDArray[np.float32]]

    def layers(self, X: ArrayLike) -> list[NDArray[np.float64]]:
        """Return the scaled input, each hidden layer's activations and the scores, each (rows, units)."""
        layers = [(np.asarray(X) - self.minimum) / self.span]
        for depth, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            drive = layers[-1] @ weights + biases
            layers.append(drive if depth == len(self.weights) else (1 + np.tanh(drive / 2)) / 2)
        return layers

    def scores(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return logits shaped (rows, classes). Their softmax is the probabilities."""
        rows = np.asarray(X)
        blocks = np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        return np.concatenate([self.layers(block)[-1] for block in blocks])
