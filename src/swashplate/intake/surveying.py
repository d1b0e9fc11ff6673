"""A first pass over training recordings: what they have in common, and which to leave out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from statistics import median_low
from typing import NamedTuple, Unpack

import numpy as np

from swashplate.dsp.checks import dead_channel
from swashplate.dsp.rates import is_process_rate, same_rate
from swashplate.errors import SwashplateError
from swashplate.intake.examination import Examination, Findings, fatal_reason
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


def survey(entries: Sequence[Entry], **reading: Unpack[ReadOptions]) -> Survey:
    """Read and check every recording, in flat memory.

    Bad signals and copies are left out, with reasons. A file that cannot be read, recordings that
    do not go together, and one recording under two labels are errors.
    """
    if not entries:
        raise SwashplateError("There are no recordings. Give files, a folder or a label table.")
    seen = list(map_work(partial(_examined, reading=reading), entries, title="Checking", remote=True))
    reasons = {
        index: reason for index, one in enumerate(seen) if (reason := fatal_reason(one.findings.problems))
    }

    def usable() -> dict[int, _Seen]:
        if len(reasons) == len(seen):
            raise SwashplateError(f"No recording is usable. {seen[0].entry.name}: {reasons[0]}")
        return {index: one for index, one in enumerate(seen) if index not in reasons}

    _refuse_mixed_kinds(seen)
    reasons |= _copies(usable())
    common, levels = _common_channels(usable(), chosen=bool(reading.get("channels")))
    reasons |= _too_quiet(usable(), levels, common.channels)
    kept = usable()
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
        [(entries[index], reason) for index, reason in sorted(reasons.items())],
    )


def _examined(entry: Entry, reading: ReadOptions) -> _Seen:
    blocks = stream(entry, reading)
    first = next(blocks)
    rate_hz, examination = first.known_rate_hz, Examination(first)
    for block in chain([first], blocks):
        examination.add(block)
    return _Seen(entry, rate_hz, examination.result())


def _refuse_mixed_kinds(seen: list[_Seen]) -> None:
    slowest, fastest = (pick(seen, key=lambda one: one.rate_hz) for pick in (min, max))
    if is_process_rate(slowest.rate_hz) != is_process_rate(fastest.rate_hz):
        raise SwashplateError(
            f"{slowest.entry.name} is process data at {slowest.rate_hz:g} Hz, but {fastest.entry.name} is "
            f"vibration at {fastest.rate_hz:g} Hz. Use one kind, or check the time column and --sample-rate."
        )


def _copies(seen: dict[int, _Seen]) -> Iterator[tuple[int, str]]:
    first_with: dict[str, int] = {}
    for index, (entry, _, findings) in seen.items():
        if (first := first_with.setdefault(findings.fingerprint, index)) != index:
            original = seen[first].entry
            if original.label != entry.label:
                raise SwashplateError(
                    f"{original.name} ({original.label or 'no label'}) and {entry.name} "
                    f"({entry.label or 'no label'}) are the same recording. Remove the mislabelled one."
                )
            yield index, f"It is a copy of {original.name}."


def _common_channels(seen: dict[int, _Seen], chosen: bool) -> tuple[Findings, dict[int, list[float]]]:
    """The channels and units to expect, and each recording's levels in that order and those units."""
    example, _, common = max(seen.values(), key=lambda one: sum(map(bool, one.findings.channels)))
    levels = {}
    for index, (entry, _, found) in seen.items():
        if len(found.channels) != len(common.channels):
            raise SwashplateError(
                f"{entry.name} has {describe_channels(found.channels)}, but {example.name} has "
                f"{describe_channels(common.channels)}. Choose the ones they share with --channels."
            )
        subject = f"Unlike {example.name}, {entry.name}"
        rows, factors = match_channels(subject, found, common, chosen=chosen)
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
