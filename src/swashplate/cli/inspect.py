"""`swashplate inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swashplate.cli.options import ElementsOption, JsonOption, ReportOption, reads_files, uses_workers
from swashplate.cli.output import print_json, print_table, print_text, tell
from swashplate.cli.results import save_report
from swashplate.errors import SwashplateError

if TYPE_CHECKING:
    from swashplate.intake import Inspection
    from swashplate.io.entry import Entry


@uses_workers
@reads_files
def inspect(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or label tables.")],
    reading: dict[str, Any],
    elements: ElementsOption = None,
    report: ReportOption = None,
    json: JsonOption = False,
) -> None:
    """Show what is in a file, and what is wrong with it."""
    from functools import partial

    from swashplate.io import list_entries
    from swashplate.parallel import map_work

    entries = list_entries(files, encoding=reading.get("encoding"))
    results = map_work(
        partial(_inspected, elements=elements, **reading), entries, title="Inspecting", remote=True
    )
    failed, inspections = False, []
    for entry, result in zip(entries, results, strict=True):
        inspections.append(result)
        if isinstance(result, str):
            failed = True
            tell(f"Error: {result}")
            if json:
                problem = {"kind": "unreadable", "message": result, "fatal": True, "channel": None}
                unknown = dict.fromkeys(
                    ("sample_rate_hz", "samples", "seconds", "rpm", "refined_rpm", "time")
                )
                print_json(
                    {"file": entry.name, **unknown, "channels": [], "lines": [], "problems": [problem]}
                )
        elif json:
            print_json(result.summary())
        else:
            _show(result)
    if report:
        from swashplate.report import recording_page

        save_report(recording_page(inspections, entries, elements=elements, **reading), report)
    if failed:
        raise typer.Exit(1)


def _inspected(entry: "Entry", **options: Any) -> "Inspection | str":
    from swashplate import intake

    try:
        return intake.inspect(entry, **options)
    except SwashplateError as error:
        return str(error)


def _show(found: "Inspection") -> None:
    facts = [f"{found.samples} samples"]
    if found.sample_rate_hz:
        facts += [f"{found.sample_rate_hz:.7g} Hz", f"{found.seconds:.6g} s"]
    else:
        facts.append("sample rate unknown (give --sample-rate)")
    if found.rpm:
        facts.append(f"{found.rpm:.5g} rpm")
    if found.time:
        facts.append(f"from {found.time.isoformat(' ', 'seconds')}")
    rows = []
    for position, channel in enumerate(found.channels, 1):
        values = (channel.rms, channel.peak, channel.kurtosis, channel.velocity_mm_s)
        rows.append([position, channel.name, channel.unit, *(value and f"{value:.5g}" for value in values)])
    headings = ["#", "Channel", "Unit", "RMS", "Peak", "Kurtosis", "Velocity (mm/s RMS)"]
    print_table(headings, rows, title=f"{found.file}: {', '.join(facts)}")
    if found.lines:
        _show_lines(found)
    lines = [f"{'Bad signal' if problem.fatal else 'Note'}: {problem.message}" for problem in found.problems]
    if not found.sample_rate_hz:
        lines.append("Note: It cannot be scored until its sample rate is given.")
    print_text("\n".join(lines or ["No problems found."]) + "\n")


def _show_lines(found: "Inspection") -> None:
    from swashplate.recording import channel_title

    names = [channel.name for channel in found.channels]
    rows = [
        (
            line.name,
            f"{line.frequency_hz:.1f}",
            channel_title(names, line.channel),
            f"{line.rms:.3g}",
            f"{line.above_floor_db:.0f}",
        )
        for line in found.lines
    ]
    title = f"\nLines that stand out, at {found.refined_rpm:.1f} rpm:"
    print_table(["Line", "Hz", "Highest on", "RMS", "Above floor (dB)"], rows, title=title)
