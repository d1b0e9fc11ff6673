"""Unbroken stretches cut into clips."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swashplate.dsp.chunks import Chunker, Samples

_BATCH_VALUES = 1 << 20


class Batch(NamedTuple):
    clips: Samples  # (clips, channels, time)
    starts: NDArray[np.int64]


class ClipCutter:
    """Cuts consecutive clips of `length` samples from the start of each stretch, and drops its tail."""

    def __init__(self, length: int, channels: int) -> None:
        self._length = length
        self._chunks = Chunker(length * max(1, _BATCH_VALUES // (length * channels)))
        self._stretch = self._position = -1
        self.longest_tail: Batch | None = None

    def add(self, stretch: int, part: Samples) -> Iterator[Batch]:
        """Take the next part of the stretch that began at sample `stretch`."""
        if stretch != self._stretch:
            yield from self.finish()
            self._stretch = self._position = stretch
        yield from map(self._cut, self._chunks.add(part))

    def finish(self) -> Iterator[Batch]:
        """End the current stretch."""
        if self._chunks.held >= self._length:
            yield self._cut(self._chunks.rest())
        elif self._chunks.held:
            tail = self._chunks.rest()
            if self.longest_tail is None or tail.shape[1] > self.longest_tail.clips.shape[2]:
                self.longest_tail = Batch(tail[None], np.array([self._position]))

    def _cut(self, samples: Samples) -> Batch:
        count, start = samples.shape[1] // self._length, self._position
        self._position += count * self._length
        clips = samples[:, : count * self._length].reshape(len(samples), count, self._length)
        return Batch(clips.swapaxes(0, 1), np.arange(start, self._position, self._length))
