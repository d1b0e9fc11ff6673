"""The signal checks, run over the blocks of one recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from xxhash import xxh3_128_hexdigest

from swashplate.dsp.checks import broken_up, missing_values, sensor_faults
from swashplate.dsp.chunks import Samples
from swashplate.dsp.profile import ChannelProfile, Profiler
from swashplate.dsp.rates import is_process_rate
from swashplate.dsp.stretches import Stretches
from swashplate.recording import Problem, Recording

AT_REST = "Its speed is 0 rpm."


@dataclass(frozen=True)
class Findings:
    """What one pass showed of the channels examined. It holds no samples."""

    sample_rate_hz: float | None
    channels: tuple[str | None, ...]
    units: tuple[str | None, ...]
    rpm: float | None
    time: datetime | None
    samples: int
    longest: int  # samples in the longest unbroken stretch
    profiles: Sequence[ChannelProfile]
    capture_problems: Sequence[Problem]
    sensor_problems: Sequence[Problem]

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self.capture_problems, *self.sensor_problems)

    @property
    def fingerprint(self) -> str:
        """The same for the same samples, whatever the format or the order of the channels."""
        return xxh3_128_hexdigest(b"".join(sorted(profile.digest for profile in self.profiles)))


class Examination:
    """Examines the given rows of each block, or all of them. `first` describes the recording."""

    def __init__(self, first: Recording, rows: Sequence[int] | None = None) -> None:
        everything = list(range(len(first.channels)))
        self._first = first
        self._rows = everything if rows is None else list(rows)
        self._takes_all = self._rows == everything
        self._profiler = Profiler(len(self._rows), first.sample_rate_hz)
        self._stretches = Stretches()
        self._reported: list[Problem] = []
        self._gaps = 0

    def add(self, block: Recording) -> list[tuple[int, Samples]]:
        """Return the block's unbroken parts as float32, each after the index where its stretch began."""
        with np.errstate(over="ignore"):  # loggers mark a failed reading with a huge number
            rows = block.samples if self._takes_all else block.samples[self._rows]
            samples = np.ascontiguousarray(rows, np.float32)
        self._reported += block.problems
        self._gaps += len(block.gaps)
        self._profiler.add(samples)
        return self._stretches.add(samples, block.gaps)

    def result(self) -> Findings:
        first, profiles, samples = self._first, self._profiler.result(), self._stretches.samples
        names = tuple(first.channels[row] for row in self._rows)
        is_process = is_process_rate(first.sample_rate_hz)
        capture = [*self._reported, *missing_values(profiles, names, samples)]
        if self._gaps and not any(problem.kind == "gap" for problem in capture):
            capture.append(Problem("gap", f"Holes in time: {self._gaps}.", fatal=False))
        if not any(problem.fatal for problem in capture):
            capture += self._brokenness(is_process)
        return Findings(
            first.sample_rate_hz,
            names,
            tuple(first.units[row] for row in self._rows),
            first.rpm,
            first.time,
            samples,
            self._stretches.longest,
            profiles,
            capture,
            [] if is_process or samples < 2 else list(sensor_faults(profiles, names, rpm=first.rpm)),
        )

    def _brokenness(self, is_process: bool) -> list[Problem]:
        samples, longest = self._stretches.samples, self._stretches.longest
        if not samples:
            return [Problem("empty", "There are no samples. Record it again.")]
        is_trimmed = any(problem.kind == "blank_rows" for problem in self._reported)
        if is_process and (longest < samples or is_trimmed):
            return [
                Problem("broken", "A machine cycle is taken whole, and this one has holes. Record it again.")
            ]
        if longest < min(samples / 4, self._first.sample_rate_hz or samples):
            return [broken_up(longest, samples)]
        return []


def fatal_reason(problems: Sequence[Problem]) -> str:
    """Why a signal cannot be used, once for each kind of problem, or nothing if it can."""
    first_of_kind: dict[str, str] = {}
    for problem in problems:
        if problem.fatal:
            first_of_kind.setdefault(problem.kind, problem.message)
    return " ".join(first_of_kind.values())
