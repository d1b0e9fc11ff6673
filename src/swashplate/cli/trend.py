"""`swashplate trend`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swashplate.cli.options import DataArgument, JsonOption, PumpOption, reads_files, uses_workers
from swashplate.cli.output import print_json, print_table, print_text, tell

if TYPE_CHECKING:
    from swashplate.health import PumpTrend, Reading, Trend

_ALL_ROWS = 40


@uses_workers
@reads_files
def trend(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `baseline` wrote.")],
    data: DataArgument,
    reading: dict[str, Any],
    pump: PumpOption = None,
    on_readings: Annotated[int, typer.Option(min=1, help="Readings in a row that raise a level.")] = 3,
    off_readings: Annotated[int, typer.Option(min=1, help="Readings in a row that clear a level.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Follow each pump's departure from its healthy baseline."""
    import swashplate
    from swashplate.health import AlarmRule

    rule = AlarmRule(on_readings, off_readings)
    result = swashplate.trend(swashplate.load_baseline(model), data, rule=rule, pump=pump, **reading)
    if as_json:
        for line in result.summaries():
            print_json(line)
    else:
        _print_readings(result)
        headings = ("Pump", "Level", "Deviation", "Severity", "Last scored", "To alarm limit", "Notes")
        print_table(headings, map(_pump_row, result.pumps), title="\nPumps, worst first")
        print_text("Deviation 1 is the edge of healthy (watch); severity 1 is the alarm limit.")
    if failures := [one for one in result.readings if one.failed]:
        tell(f"{len(failures)} of {len(result.readings)} files could not be read. {failures[0].reason}")
        raise typer.Exit(1)


def _print_readings(result: "Trend") -> None:
    rows, show_all = [], len(result.readings) <= _ALL_ROWS
    for pump in result.pumps:
        before = ("ok", "scored")
        for one, level in zip(pump.readings, pump.levels, strict=True):
            if show_all or one.failed or (level, one.status) != before:
                note = _changes(one) if one.status == "scored" else f"{one.status}: {one.reason}"
                rows.append((one.file, pump.pump, _time(one), level, *_figures(one), note))
            before = (level, one.status)
    title = f"Changes of level or status in {len(result.readings)} readings (--json gives them all)"
    headings = ("File", "Pump", "Time", "Level", "Deviation", "Severity", "Notes")
    print_table(headings, rows, title=None if show_all else title)


def _pump_row(pump: "PumpTrend") -> tuple[object, ...]:
    latest, last = pump.latest, pump.readings[-1]
    if latest is None:
        return pump.pump, "not scored", None, None, None, None, f"{last.status}: {last.reason}"
    notes = [_changes(latest)]
    if pump.level != "alarm" and (latest.severity or 0) > 1:
        notes.insert(0, "Over the alarm limit: take further readings to confirm")
    if last is not latest:
        notes.insert(0, f"Last reading: {last.status}")
    noted = ". ".join(filter(None, notes))
    return pump.pump, pump.level, *_figures(latest), _time(latest), pump.time_to_alarm, noted


def _figures(reading: "Reading") -> list[str | None]:
    return [None if value is None else f"{value:.2f}" for value in (reading.deviation, reading.severity)]


def _time(reading: "Reading") -> str | None:
    return f"{reading.time:%Y-%m-%d %H:%M:%S}" if reading.time else None


def _changes(reading: "Reading") -> str:
    """The largest change of each kind, and why any channel was ignored."""
    by_kind = {
        (change.name == "RMS", change.name.endswith("Hz")): change for change in reversed(reading.changes)
    }
    return "; ".join(filter(None, (*map(str, reversed(by_kind.values())), reading.reason)))
