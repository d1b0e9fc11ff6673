"""The one path from a file to numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from swashplate import dsp, io
from swashplate.dsp.checks import broken_up, dead_channel
from swashplate.dsp.profile import ChannelProfile
from swashplate.dsp.rates import is_process_rate, same_rate
from swashplate.errors import SwashplateError
from swashplate.intake.clips import Batch, ClipCutter
from swashplate.intake.examination import AT_REST, Examination, Findings, fatal_reason
from swashplate.intake.layout import Layout, MisfitError, match_channels
from swashplate.intake.options import ReadOptions
from swashplate.intake.stream import stream
from swashplate.io.entry import Source
from swashplate.parallel import map_work
from swashplate.recording import Problem, Recording

Measures = dict[str, NDArray[Any]]
Measure = Callable[[NDArray[np.float32], float | None], Measures]
Status = Literal["scored", "stopped", "bad_signal", "unreadable"]

_STOPPED = 1 / 10  # of the quietest training recording, on every channel
_DEAD = 1 / 30  # of the same, on one channel while others vibrate
_FAINT = 1 / 2  # of the same; a line this weak is not the running machine's own
_LONGEST_CYCLE = 1 << 40


@dataclass(frozen=True, eq=False)
class Scan:
    """One recording's numbers, with clips on the first axis, or the reason why it has none.

    `failed` means that the file itself could not be read, rather than that it does not fit.
    """

    name: str
    status: Status
    reason: str = ""
    failed: bool = False
    measures: Measures = field(default_factory=dict, repr=False)
    start_s: NDArray[np.float64] = field(default_factory=lambda: np.empty(0), repr=False)
    rpm: float | None = None
    time: datetime | None = None
    fingerprint: str = ""
    problems: tuple[Problem, ...] = ()


def scan(
    source: Source,
    layout: Layout,
    measure: Measure,
    *,
    clip_samples: int,
    least_samples: int | None = None,
    cover_tail: bool = False,
    **reading: Unpack[ReadOptions],
) -> Scan:
    """Check a recording, cut it into clips that fit `layout`, and call `measure(clips, rpm)` on batches.

    Clips are shaped (clips, channels, time), keep their means, and never span a gap or hold NaN.
    Without a whole clip, a stretch of `least_samples` is one shorter clip. Process data is one
    clip, whole. With `cover_tail`, a stretch that leaves a fifth of a clip or more gets a last clip,
    aligned to its end. Memory does not grow with the recording, and a bad file never raises.
    """
    entry = io.as_entry(source)
    if layout.sensitivity:
        reading.setdefault("sensitivity", layout.sensitivity)
    blocks = stream(entry, reading)
    rpm, time = entry.rpm, entry.time
    try:
        first = next(blocks)
        rpm, time, rate_hz = first.rpm, first.time, first.known_rate_hz
        if rpm == 0:
            return Scan(entry.name, "stopped", AT_REST, rpm=rpm, time=time)
        run = _Run(first, layout, clip_samples, least_samples or clip_samples, bool(reading.get("channels")))
        batches = run.batches(chain([first], blocks), cover_tail)
        results = list(map_work(lambda batch: (batch.starts, measure(run.fitted(batch), rpm)), batches))
    except SwashplateError as error:
        return Scan(
            entry.name, "unreadable", str(error), not isinstance(error, MisfitError), rpm=rpm, time=time
        )
    starts, measures = results[0] if results and run.status == "scored" else (np.empty(0), {})
    if len(starts) and len(results) > 1:
        starts = np.concatenate([starts for starts, _ in results])
        measures = {key: np.concatenate([batch[key] for _, batch in results]) for key in measures}
    return Scan(
        entry.name,
        run.status,
        run.reason,
        False,
        measures,
        starts / rate_hz,
        rpm,
        time,
        run.fingerprint,
        run.problems,
    )


class _Run:
    """One recording on its way to a layout. It is judged once `batches` has taken the last block."""

    status: Status
    reason: str
    fingerprint: str
    problems: tuple[Problem, ...]

    def __init__(self, first: Recording, layout: Layout, clip: int, least: int, chosen: bool) -> None:
        self._layout, self._name = layout, first.name
        self._ratio = _rate_ratio(first, layout)
        self._clip, self._least = clip, 2 if layout.is_process else min(least, clip)
        rows, self._factors = match_channels(first.name, first, layout, chosen=chosen)
        self._examination = Examination(first, rows)
        self._length = _LONGEST_CYCLE if layout.is_process else round(clip * self._ratio)

    def batches(self, blocks: Iterator[Recording], cover_tail: bool) -> Iterator[Batch]:
        """The last batch waits for the checks, so a short bad recording is never measured."""
        cutter, any_clip = ClipCutter(self._length, len(self._factors), cover_tail=cover_tail), False
        for block in blocks:
            for stretch, part in self._examination.add(block):
                for batch in cutter.add(stretch, part):
                    any_clip = True
                    yield batch
        found = self._examination.result()
        self.fingerprint, self.problems = found.fingerprint, found.problems
        self.status, self.reason = self._judged(found)
        if self.status == "scored":
            last = list(cutter.finish())
            if not (any_clip or last) and cutter.longest_tail:
                last = [cutter.longest_tail]
            yield from last

    def fitted(self, batch: Batch) -> NDArray[np.float32]:
        """A batch at the layout's rate, band and units, in memory of its own."""
        clips, band = batch.clips, 2 * self._layout.band_hz / self._layout.sample_rate_hz
        if self._ratio != 1 or band < 1:
            length = clips.shape[-1]
            samples = self._clip if length == self._length else round(length / self._ratio)
            clips = dsp.resample(clips, samples, band=band)
        return np.multiply(clips, np.array(self._factors, np.float32)[:, None], order="C")

    def _judged(self, found: Findings) -> tuple[Status, str]:
        if reason := fatal_reason(found.capture_problems):
            return "bad_signal", reason
        if round(found.samples / self._ratio) < self._least:
            least_s = self._least / self._layout.sample_rate_hz
            return (
                "unreadable",
                f"{self._name} has only {found.samples} sample{'s' * (found.samples != 1)}. "
                f"Record at least {least_s:.3g} s.",
            )
        if round(found.longest / self._ratio) < self._least:
            self.problems += (broken_up(found.longest, found.samples),)
            return "bad_signal", self.problems[-1].message
        if any(profile.level for profile in found.profiles):  # all flat is a logger's fault, or process data
            shares = list(map(_loudness, found.profiles, self._factors, self._layout.quietest))
            if max(shares) < _STOPPED:
                return "stopped", f"It vibrates at {max(shares):.1%} of the quietest training recording."
            limit = _DEAD * min(1, max(shares))
            dead = [index for index, share in enumerate(shares) if 0 < share < limit]
            self.problems += tuple(dead_channel(found.channels, index) for index in dead)
        reason = fatal_reason(self.problems)
        return "bad_signal" if reason else "scored", reason


def _loudness(profile: ChannelProfile, factor: float, quietest: float) -> float:
    """A channel's level as a share of the quietest in training. Faint hum is there at rest too."""
    share = profile.level * factor / quietest if quietest else 1.0
    return share * max(0.0, 1 - profile.hum_share) ** 0.5 if share < _FAINT else share


def _rate_ratio(first: Recording, layout: Layout) -> float:
    """How many of the recording's samples make one of the layout's."""
    rate, wanted = first.known_rate_hz, layout.sample_rate_hz
    if same_rate(rate, wanted):
        return 1.0
    if rate < wanted:
        raise MisfitError(
            f"{first.name} is sampled at {rate:g} Hz, too slowly to hold the frequencies that the model "
            f"learnt. Record at {wanted:g} Hz or more."
        )
    if layout.is_process and not is_process_rate(rate):
        raise MisfitError(
            f"{first.name} is vibration at {rate:g} Hz, but the model is for process data at {wanted:g} Hz. "
            "Use a model made from such recordings."
        )
    return rate / wanted
