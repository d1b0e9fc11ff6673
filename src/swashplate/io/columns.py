"""A table of any format, and which of its columns are time, counters and signals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swashplate.io.dates import epoch_unit
from swashplate.io.facts import Facts
from swashplate.io.headings import Heading, answers_to, listing, pick_channels
from swashplate.io.request import Refusal, Request, spectrum_refusal
from swashplate.recording import Problem

_PROBE_ROWS = 20_000
_FEW_ROWS = 16  # fewer may rise evenly by chance


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. A column holds numbers, datetime64 or timedelta64.

    `rows` gives their numbers in the file, and `breaks` the positions that follow a break in it.
    """

    columns: Sequence[NDArray[Any]]
    rows: range | NDArray[np.integer[Any]]
    breaks: Sequence[int] = ()
    problems: Sequence[Problem] = ()


@dataclass(frozen=True)
class Table:
    """`places` gives each column's position in the file, where columns of text were left out."""

    headings: Sequence[Heading]
    batches: Iterator[Batch]
    facts: Facts = field(default_factory=Facts)
    places: Sequence[int] = ()
    alternating_text: bool = False


class Roles(NamedTuple):
    """A clock is the sum of its columns; with several, each has its unit in seconds."""

    signals: list[int]
    clocks: list[dict[int, float | None]]
    counter: int | None
    problems: list[Problem]


def assign_roles(table: Table, first: Batch, request: Request) -> Roles:
    headings = table.headings
    probe = [column[:_PROBE_ROWS] for column in first.columns]
    free = [index for index, column in enumerate(probe) if column.dtype.kind not in "mM"]
    guessing = request.time_column is None
    clocks = _stamped(probe) + _split_clocks(headings, probe, free)
    if guessing:
        taken = {index for clock in clocks for index in clock}
        clocks += [
            {index: None} for index in free if index not in taken and _is_time(headings[index], probe[index])
        ]
    elif str(request.time_column).lower() == "none":
        clocks = []
    else:
        chosen = _chosen_column(table, str(request.time_column))
        others = [
            {index: None} for index in free if index != chosen and _is_time(headings[index], probe[index])
        ]
        clocks = [next((clock for clock in clocks if chosen in clock), {chosen: None}), *clocks, *others]
    clocks = [_with_fraction(clock, headings, probe) for clock in clocks]
    clocks = [
        clock for at, clock in enumerate(clocks) if not any(clock.keys() <= c.keys() for c in clocks[:at])
    ]
    free = [index for index in free if not any(index in clock for clock in clocks)]
    counters = [
        index for index in free if len(probe) > 1 and _is_counter(headings[index], probe[index], index)
    ]
    free = [index for index in free if index not in counters]
    if guessing and not clocks and len(free) > 1:
        clocks = _unnamed_clock(table, probe, free)
        free = [index for index in free if {index: None} not in clocks]
    if not guessing and not clocks:
        free = [index for index in free if not headings[index].says_only_time]
    spectra = _spectra(table, probe, free, clocks) if guessing else []
    signals = [index for index in free if index not in spectra and not headings[index].says_remark]
    while signals and not headings[signals[-1]].name and np.isnan(first.columns[signals[-1]]).all():
        signals.pop()
    numbered = [
        Heading() if column.dtype.kind in "mM" else h for h, column in zip(headings, probe, strict=True)
    ]
    picked = pick_channels(numbered, signals, request.channels)
    if not picked:
        raise Refusal(
            "holds no signal beside its time or index. Check the export, or give --time-column none."
        )
    problems = []
    if spectra and not request.channels:
        names = listing([headings[index] for index in spectra])
        problems.append(
            Problem("left_out", f"The spectrum beside the waveform was left out: {names}.", False)
        )
    steady = [index for index in counters if (np.diff(probe[index].astype(float)) > 0).all()]
    return Roles(picked, clocks if guessing else clocks[:1], next(iter(steady), None), problems)


def _chosen_column(table: Table, choice: str) -> int:
    places = table.places or range(len(table.headings))
    named = [index for index, heading in enumerate(table.headings) if answers_to(heading, choice)]
    if named:
        return named[0]
    if choice.isdecimal() and int(choice) - 1 in places:
        return places.index(int(choice) - 1)
    raise Refusal(
        f"has no column '{choice}' of numbers or times. Give --time-column 'none', a position, or a name "
        f"from: {listing(table.headings)}."
    )


def _steps(column: NDArray[Any]) -> NDArray[np.float64]:
    values = column.astype(np.float64)
    return np.diff(values[np.isfinite(values)])


def _rises(column: NDArray[Any]) -> bool:
    steps = _steps(column)
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return up > 0 and down <= max(up / 20, up > 8)


def _rises_evenly(column: NDArray[Any]) -> bool:
    steps = _steps(column)
    if len(steps) < 3 or not _rises(column):
        return False
    usual = np.median(steps)
    if len(steps) < _FEW_ROWS:
        return bool(np.ptp(steps) < 0.05 * usual)
    if np.mean(np.abs(steps - usual) < 0.1 * usual) > 0.8:
        return True
    straying = np.ptp(np.cumsum(steps - steps.mean()))  # rounded stamps stay near a straight line
    return bool(steps.min() >= 0 and np.count_nonzero(steps) >= _FEW_ROWS and straying < 0.02 * steps.sum())


def _is_whole(column: NDArray[Any]) -> bool:
    return column.dtype.kind not in "mM" and bool((column[:200] % 1 == 0).all())


def _is_time(heading: Heading, column: NDArray[Any]) -> bool:
    if heading.says_only_time:
        return bool(np.isfinite(column).any())
    if heading.words == "t" or (heading.seconds and heading.name and len(heading.name) == 1):
        return heading.says_time and (_rises_evenly(column) or (len(column) < _FEW_ROWS and _rises(column)))
    in_epoch = bool(epoch_unit(float(column[0]))) and not heading.unit
    return (heading.says_time or in_epoch) and _rises(column)


def _is_counter(heading: Heading, column: NDArray[Any], position: int) -> bool:
    if heading.says_frequency or not _is_whole(column):
        return False
    steps = _steps(column)
    if heading.says_counter:
        return not len(steps) or np.mean(steps == 1) > 0.8 or _rises_evenly(column)
    unnamed = heading.says_nothing and len(steps) >= 2
    return (unnamed or (position == 0 and len(steps) >= _FEW_ROWS)) and np.mean(steps == 1) > 0.95


def _stamped(probe: Sequence[NDArray[Any]]) -> list[dict[int, float | None]]:
    """Columns of dates and clock readings. A column of days goes with the clock beside it."""
    clocks: list[dict[int, float | None]] = []
    for index, column in enumerate(probe):
        if column.dtype.kind in "mM":
            if clocks and list(clocks[-1]) == [index - 1] and _is_day(probe[index - 1]) != _is_day(column):
                kinds = {probe[index - 1].dtype.kind, column.dtype.kind}
                if kinds == {"m", "M"} or kinds == {"m"}:
                    clocks[-1][index] = 1.0
                    continue
            clocks.append({index: 1.0})
    return clocks


def _is_day(column: NDArray[Any]) -> bool:
    known = column[~np.isnat(column)].astype(np.int64)
    return not (known % (86_400 * 10**9)).any()


def _split_clocks(
    headings: Sequence[Heading], probe: Sequence[NDArray[Any]], free: Sequence[int]
) -> list[dict[int, float | None]]:
    """Hour, minute, second and perhaps a fraction in columns of their own, after any of the date."""

    def within(index: int, least: float, most: float) -> bool:
        return index in free and bool(least <= probe[index].min() and probe[index].max() < most)

    for hour in free[:5]:
        if not (within(hour, 0, 24) and within(hour + 1, 0, 60) and within(hour + 2, 0, 61)):
            continue
        named = headings[hour].seconds == 3600 and headings[hour + 1].words in (
            "m",
            "min",
            "minute",
            "minutes",
        )
        if not (_is_whole(probe[hour]) and _is_whole(probe[hour + 1]) and (named or not headings[hour].name)):
            continue
        whole: dict[int, float | None] = {hour: 3600.0, hour + 1: 60.0, hour + 2: 1.0}
        fractions = [
            whole | {hour + 3: unit} for unit in (1e-3, 1e-6, 1e-9) if within(hour + 3, 0, 1.001 / unit)
        ]
        for clock in [*fractions, whole]:
            seconds = sum(probe[index] * np.float64(unit) for index, unit in clock.items())
            if _rises_evenly(np.unwrap(seconds, period=86_400)) or (named and clock is whole):
                dated = hour >= 3 and (within(hour - 3, 1980, 2100) or within(hour - 1, 1980, 2100))
                return [clock | dict.fromkeys(range(hour - 3, hour) if dated else (), 0.0)]
    return []


def _with_fraction(
    clock: dict[int, float | None], headings: Sequence[Heading], probe: Sequence[NDArray[Any]]
) -> dict[int, float | None]:
    """Whole seconds, followed by a column of their milliseconds or finer parts."""
    last = max(clock)
    if last + 1 == len(probe) or probe[last + 1].dtype.kind in "mM":
        return clock
    unit, whole = headings[last + 1].seconds, probe[last]
    in_seconds = not (whole.astype(np.int64) % 10**9).any() if whole.dtype.kind in "mM" else _is_whole(whole)
    if unit and unit < 1 and in_seconds and np.nanmax(probe[last + 1], initial=0) * unit < 1:
        return {index: 1.0 if part is None else part for index, part in clock.items()} | {last + 1: unit}
    return clock


def _unnamed_clock(
    table: Table, probe: Sequence[NDArray[Any]], free: list[int]
) -> list[dict[int, float | None]]:
    """A column that rises evenly is an axis, whatever it is called."""
    clocks: list[dict[int, float | None]] = []
    for index in free:
        heading, column = table.headings[index], probe[index]
        leads = index == free[0] and len(column) >= _FEW_ROWS
        if heading.says_frequency or not (heading.says_nothing or leads):
            continue
        if _rises_evenly(column):
            if heading.unit and not heading.says_nothing and not table.facts.rate_hz:
                raise spectrum_refusal(
                    f"it steps through {heading.name} in {heading.unit} (if that is a signal, give --time-column none)"
                )
            if heading.says_nothing or not heading.unit:
                clocks.append({index: None})
        elif leads and heading.says_nothing and len(column) >= 100 and (_steps(column) > 0).mean() > 0.98:
            raise Refusal(
                "has a first column that rises in uneven steps, as in a sweep. "
                "Give --time-column 1 if it is time, or --time-column none if it is a signal."
            )
    return clocks if len(clocks) < len(free) else clocks[:1]


def _spectra(
    table: Table, probe: Sequence[NDArray[Any]], free: list[int], clocks: list[dict[int, float | None]]
) -> list[int]:
    """Refuse a spectrum, or return the columns of one that stands beside a waveform."""
    headings, axis_unit = table.headings, table.facts.axis_unit
    if axis_unit and Heading(axis_unit).says_frequency:
        raise spectrum_refusal(f"its horizontal axis is '{axis_unit}'")
    timed = any(headings[index].says_time or unit for clock in clocks for index, unit in clock.items())
    for index in free:
        if headings[index].says_frequency and (_rises(probe[index]) or _rises(probe[index][::-1])):
            if not timed and not (table.facts.rate_hz and index != free[0] and probe[index][0] > 0):
                raise spectrum_refusal(f"it runs along '{headings[index].name or headings[index].unit}'")
            if index != free[0] and index != free[-1] and _rises_evenly(probe[index]):
                return [other for other in free if other >= index]
    spectra = [index for index in free if headings[index].says_spectrum]
    if spectra and spectra == free:
        raise spectrum_refusal(f"it holds {listing([headings[index] for index in spectra])}")
    return spectra
