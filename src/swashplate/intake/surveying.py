"""A first pass over training recordings: what they have in common, and which to leave out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from statistics import median_low, mode
from typing import NamedTuple, Unpack

import numpy as np

from swashplate.dsp.checks import dead_channel
from swashplate.dsp.rates import is_process_rate, same_rate
from swashplate.errors import SwashplateError
from swashplate.intake.examination import AT_REST, Examination, Findings, fatal_reason
from swashplate.intake.layout import Layout, Names, describe_channels, match_channels
from swashplate.intake.options import ReadOptions
from swashplate.intake.stream import stream
from swashplate.io.entry import Entry
from swashplate.parallel import map_work

_MIXED_BAND = 0.8  # above it, the edge of a resampler or an anti-alias filter tells the rates apart
_ABSURDLY_QUIETER = 40  # than the next quietest; a healthy pump can be at 3% of a faulty one


@dataclass(frozen=True)
class Survey:
    """`seconds` (the longest unbroken stretch), `speeds` (rpm) and `fingerprints` follow `kept`."""

    layout: Layout
    kept: list[Entry]
    seconds: list[float]
    speeds: list[float | None]
    fingerprints: list[str]
    left_out: list[tuple[Entry, str]]


class _Seen(NamedTuple):
    entry: Entry
    rate_hz: float
    findings: Findings


@dataclass
class _Pool:
    """The recordings that were read, and why some are left out, both by their place in `entries`."""

    entries: Sequence[Entry]
    keep_going: bool
    seen: dict[int, _Seen] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)

    def refuse(self, index: int, reason: str) -> None:
        if not self.keep_going:
            raise SwashplateError(reason)
        self.reasons[index] = reason

    def usable(self) -> dict[int, _Seen]:
        if len(self.reasons) == len(self.entries):
            raise SwashplateError(f"No recording is usable. {self.entries[0].name}: {self.reasons[0]}")
        return {index: one for index, one in self.seen.items() if index not in self.reasons}


def survey(entries: Sequence[Entry], *, keep_going: bool = False, **reading: Unpack[ReadOptions]) -> Survey:
    """Read and check every recording, in flat memory.

    Bad signals and copies are left out, with reasons. A file that cannot be read, one that does not
    go with the others, and one recording under two labels are errors; `keep_going` leaves these out too.
    """
    if not entries:
        raise SwashplateError("There are no recordings. Give files, a folder or a label table.")
    pool = _Pool(entries, keep_going)
    examine = partial(_examined, reading=reading)
    for index, seen in enumerate(map_work(examine, entries, title="Checking", remote=True)):
        if isinstance(seen, str):
            pool.refuse(index, seen)
        elif reason := AT_REST if seen.findings.rpm == 0 else fatal_reason(seen.findings.problems):
            pool.reasons[index] = reason
        else:
            pool.seen[index] = seen
    _require_one_kind(pool)
    _leave_out_copies(pool)
    common, levels = _common_channels(pool, chosen=bool(reading.get("channels")))
    pool.reasons |= _too_quiet(pool.usable(), levels, common.channels)
    kept = pool.usable()
    rate_hz, band_hz = _common_rate([one.rate_hz for one in kept.values()])
    quietest = np.min([levels[index] for index in kept], axis=0).tolist()
    return Survey(
        Layout(rate_hz, band_hz, common.channels, common.units, quietest, reading.get("sensitivity")),
        [one.entry for one in kept.values()],
        [
            found.longest / (rate_hz if same_rate(own_hz, rate_hz) else own_hz)
            for _, own_hz, found in kept.values()
        ],
        [one.findings.rpm for one in kept.values()],
        [one.findings.fingerprint for one in kept.values()],
        [(entries[index], reason) for index, reason in sorted(pool.reasons.items())],
    )


def _examined(entry: Entry, reading: ReadOptions) -> _Seen | str:
    try:
        blocks = stream(entry, reading)
        first = next(blocks)
        rate_hz, examination = first.known_rate_hz, Examination(first)
        for block in chain([first], blocks):
            examination.add(block)
    except SwashplateError as error:
        return str(error)
    return _Seen(entry, rate_hz, examination.result())


def _require_one_kind(pool: _Pool) -> None:
    seen = pool.usable()
    usual = sorted(seen.values(), key=lambda one: one.rate_hz)[len(seen) // 2]
    for index, (entry, rate_hz, _) in seen.items():
        if is_process_rate(rate_hz) != is_process_rate(usual.rate_hz):
            kind = "process data" if is_process_rate(rate_hz) else "vibration"
            pool.refuse(
                index,
                f"{entry.name} is {kind} at {rate_hz:g} Hz, unlike {usual.entry.name}. "
                "Use one kind, or check the time column and --sample-rate.",
            )


def _leave_out_copies(pool: _Pool) -> None:
    first_with: dict[str, int] = {}
    for index, (entry, _, findings) in pool.usable().items():
        if (first := first_with.setdefault(findings.fingerprint, index)) == index:
            continue
        original = pool.entries[first]
        if original.label == entry.label:
            pool.reasons[index] = describe_copy(original, entry)
        else:
            pool.refuse(index, describe_copy(original, entry))


def describe_copy(original: Entry, copy: Entry) -> str:
    """Why the copy is left out or, if the labels differ, refused."""
    if original.label == copy.label:
        return f"It is a copy of {original.name}."
    both = " and ".join(f"{one.name} ({one.label or 'no label'})" for one in (original, copy))
    return f"{both} are the same recording. Remove the mislabelled one."


def _common_channels(pool: _Pool, chosen: bool) -> tuple[Findings, dict[int, list[float]]]:
    """The channels and units to expect, and each recording's levels in that order and those units."""
    seen, levels = pool.usable(), {}
    count = mode(len(one.findings.channels) for one in seen.values())
    usual = (one for one in seen.values() if len(one.findings.channels) == count)
    example, _, common = max(usual, key=lambda one: sum(map(bool, one.findings.channels)))
    for index, (entry, _, found) in seen.items():
        if len(found.channels) != count:
            pool.refuse(
                index,
                f"{entry.name} has {describe_channels(found.channels)}, but {example.name} has "
                f"{describe_channels(common.channels)}. Choose the ones they share with --channels.",
            )
            continue
        try:
            rows, factors = match_channels(
                f"Unlike {example.name}, {entry.name}", found, common, chosen=chosen
            )
        except SwashplateError as error:
            pool.refuse(index, str(error))
            continue
        units = tuple(unit or found.units[row] for unit, row in zip(common.units, rows, strict=True))
        common = replace(common, units=units)
        levels[index] = [
            found.profiles[row].level * factor for row, factor in zip(rows, factors, strict=True)
        ]
    return common, levels


def _too_quiet(seen: dict[int, _Seen], levels: dict[int, list[float]], names: Names) -> dict[int, str]:
    """The few recordings below a wide gap in level, unless a whole state is that quiet."""
    table = np.array([levels[index] for index in seen])
    ordered = np.sort(table, axis=0)[: (len(table) + 1) // 2]
    floor = np.where(ordered[1:] > _ABSURDLY_QUIETER * ordered[:-1], ordered[1:], 0).max(axis=0, initial=0)
    silent = dict(zip(seen, table < floor, strict=True))
    running = {seen[index].entry.label for index, channels in silent.items() if not channels.any()}
    return {
        index: "It is far quieter than all the others, as if the machine was stopped."
        if channels.all()
        else dead_channel(names, int(channels.argmax())).message
        for index, channels in silent.items()
        if channels.any() and seen[index].entry.label in running
    }


def _common_rate(rates_hz: list[float]) -> tuple[float, float]:
    """The rate at which the recordings meet, and the band that they then share."""
    slowest_hz = min(rates_hz)
    rate_hz = median_low(rate for rate in rates_hz if same_rate(rate, slowest_hz))
    return rate_hz, rate_hz / 2 * (1 if same_rate(max(rates_hz), rate_hz) else _MIXED_BAND)
