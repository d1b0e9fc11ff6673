"""A stream of blocks cut anew, so that results do not depend on how it arrived."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.floating[Any]]


class Chunker:
    """Takes blocks shaped (channels, time) of any length, and gives chunks of exactly `size` samples."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.held = 0
        self._parts: list[Samples] = []

    def add(self, block: Samples) -> Iterator[Samples]:
        while self.held + block.shape[1] >= self.size:
            needed = self.size - self.held
            self._parts.append(block[:, :needed])
            block = block[:, needed:]
            yield self.rest()
        if block.shape[1]:
            self._parts.append(block)
            self.held += block.shape[1]

    def rest(self) -> Samples:
        """Give up the samples that are held. There must be some."""
        parts, self._parts, self.held = self._parts, [], 0
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
