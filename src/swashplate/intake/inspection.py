"""What is in a file, and what is wrong with it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import chain
from math import isfinite
from typing import Any, Unpack

from swashplate import io
from swashplate.dsp.condition import IndicatorMeter
from swashplate.intake.examination import Examination
from swashplate.intake.options import ReadOptions
from swashplate.intake.stream import stream
from swashplate.io.entry import Source
from swashplate.recording import Problem

_HEAD_SAMPLES = 5


@dataclass(frozen=True)
class ChannelSummary:
    """`head` is the first values as read. The rest is as in `dsp.indicators`. None stands for NaN."""

    name: str | None
    unit: str | None
    head: list[float | None]
    rms: float | None
    peak: float | None
    kurtosis: float | None
    velocity_mm_s: float | None


@dataclass(frozen=True)
class Inspection:
    """One recording's facts, channels and problems. Unknown facts are None."""

    file: str
    sample_rate_hz: float | None
    samples: int
    seconds: float | None
    rpm: float | None
    time: datetime | None
    channels: Sequence[ChannelSummary]
    problems: Sequence[Problem]

    def summary(self) -> dict[str, Any]:
        """The same as JSON values."""
        return asdict(self) | {"time": self.time and self.time.isoformat()}


def inspect(source: Source, **reading: Unpack[ReadOptions]) -> Inspection:
    """Measure and check a recording, block by block. It need not state its sample rate."""
    blocks = stream(io.as_entry(source), reading)
    first = next(blocks)
    rate_hz, examination = first.sample_rate_hz, Examination(first)
    meters = [IndicatorMeter(rate_hz, unit) for unit in first.units]
    heads: list[list[float | None]] = [[] for _ in meters]
    for block in chain([first], blocks):
        examination.add(block)
        for row, meter, head in zip(block.samples, meters, heads, strict=True):
            meter.add(row, block.gaps)
            head += map(_number, row[: _HEAD_SAMPLES - len(head)])
    found = examination.result()
    channels = [
        ChannelSummary(name, unit, head, *map(_number, meter.result()))
        for name, unit, head, meter in zip(first.channels, first.units, heads, meters, strict=True)
    ]
    seconds = rate_hz and found.samples / rate_hz
    return Inspection(
        first.name, rate_hz, found.samples, seconds, first.rpm, first.time, channels, found.problems
    )


def _number(value: Any) -> float | None:
    """By way of text, so that a float32 of 0.1 is not shown as 0.10000000149."""
    return float(str(value)) if isfinite(value) else None
