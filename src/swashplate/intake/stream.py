"""A file or a recording in memory as blocks, with the user's options and its table row applied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any, Unpack

import numpy as np

from swashplate import io
from swashplate.dsp.speed import SpeedMeter
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Entry, Source
from swashplate.io.label_values import with_zone
from swashplate.io.options import FileOptions
from swashplate.recording import Problem, Recording
from swashplate.units import conversion, parse_sensitivity, parse_unit

_FILE_OPTIONS, _READ_OPTIONS = FileOptions.__optional_keys__, ReadOptions.__optional_keys__


def read(source: Source, **reading: Unpack[ReadOptions]) -> Recording:
    """Open a recording whole. What an entry says of rate, speed and time wins over file and options."""
    blocks = list(stream(io.as_entry(source), reading))
    if len(blocks) == 1:
        return blocks[0]
    starts = np.cumsum([0, *(block.samples.shape[1] for block in blocks)]).tolist()
    return replace(
        blocks[0],
        samples=np.concatenate([block.samples for block in blocks], axis=1),
        gaps=[start + gap for start, block in zip(starts, blocks, strict=False) for gap in block.gaps],
        problems=[problem for block in blocks for problem in block.problems],
    )


def stream(entry: Entry, reading: ReadOptions) -> Iterator[Recording]:
    """Yield at least one block. All have the same rate, names, units, speed and time."""
    if unknown := reading.keys() - _READ_OPTIONS:
        raise TypeError(f"'{min(unknown)}' is not a reading option: {', '.join(sorted(_READ_OPTIONS))}")
    if not 0 < reading.get("rpm", 1) < inf:
        raise SwashplateError(f"--rpm is {reading['rpm']:g}. Give the shaft's speed, above 0.")
    options: dict[str, Any] = {key: value for key, value in reading.items() if key in _FILE_OPTIONS}
    if entry.sample_rate_hz:
        options |= {"sample_rate_hz": entry.sample_rate_hz, "force_rate": True}
    tachometer = reading.get("tachometer")
    blocks = _with_measured_speed(entry, options, str(tachometer)) if tachometer else _blocks(entry, options)
    for block in blocks:
        if "sensitivity" in reading:
            block = _from_volts(block, reading["sensitivity"])
        time = entry.time or block.time
        rpm = entry.rpm or block.rpm or reading.get("rpm")
        yield replace(block, name=entry.name, rpm=rpm, time=time and with_zone(time))


def _blocks(entry: Entry, options: dict[str, Any]) -> Iterator[Recording]:
    if not isinstance(entry.source, Recording):
        return io.read_blocks(entry.source, **options)
    recording = entry.source
    if options.get("force_rate") or recording.sample_rate_hz is None:
        recording = replace(recording, sample_rate_hz=options.get("sample_rate_hz"))
    if "channels" in options:
        recording = _only(recording, [_position(recording, str(name)) for name in options["channels"]])
    if "unit" in options:
        recording = replace(recording, units=[unit or options["unit"] for unit in recording.units])
    return iter([recording])


def _position(recording: Recording, name: str) -> int:
    keys = [io.name_key(channel or "") for channel in recording.channels]
    if io.name_key(name) in keys:
        return keys.index(io.name_key(name))
    if name.isdecimal() and 1 <= int(name) <= len(keys):
        return int(name) - 1
    raise SwashplateError(f"{recording.name} has no channel '{name}'.")


def _only(block: Recording, rows: Sequence[int]) -> Recording:
    return replace(
        block,
        samples=block.samples[list(rows)],
        channels=[block.channels[row] for row in rows],
        units=[block.units[row] for row in rows],
    )


def _with_measured_speed(entry: Entry, options: dict[str, Any], tachometer: str) -> Iterator[Recording]:
    """The speed must be known before the first block is used, so a long file is read twice."""
    name, _, pulses = tachometer.rpartition(":")
    if not (name and pulses.isdecimal() and int(pulses)):
        name, pulses = tachometer, "1"
    if chosen := options.get("channels"):
        others = [channel for channel in chosen if io.name_key(str(channel)) != io.name_key(name)]
        options, name = options | {"channels": [*others, name]}, ""
    blocks = _blocks(entry, options)
    first = next(blocks)
    row = _position(first, name) if name else len(first.channels) - 1
    if len(first.channels) == 1:
        raise SwashplateError(f"{entry.name} has no channel besides the tachometer. Leave out --tachometer.")
    unit = parse_unit(first.units[row])
    rpm_per_unit = unit.size if unit and unit.quantity == "speed" else None
    meter, is_whole = SpeedMeter(first.known_rate_hz, int(pulses), rpm_per_unit), True
    meter.add(first.samples[row])
    for block in blocks:
        meter.add(block.samples[row])
        is_whole = False
    rpm = meter.result()
    message = f"The tachometer '{tachometer}' shows neither steady pulses nor a speed."
    notes = [] if rpm else [Problem("tachometer", message, fatal=False)]
    scored = [index for index in range(len(first.channels)) if index != row]
    for block in [first] if is_whole else _blocks(entry, options):
        yield replace(_only(block, scored), rpm=rpm or block.rpm, problems=[*block.problems, *notes])
        notes = []


def _from_volts(block: Recording, sensitivity: str) -> Recording:
    """Channels in volts, or with no unit, are converted; those in another unit stay as they are."""
    volts_per_unit, measured = parse_sensitivity(sensitivity)
    to_volts = [conversion(unit, "V") if parse_unit(unit) or not unit else None for unit in block.units]
    factors = np.array([factor / volts_per_unit if factor else 1 for factor in to_volts], block.samples.dtype)
    units = [measured if factor else unit for factor, unit in zip(to_volts, block.units, strict=True)]
    return replace(block, samples=block.samples * factors[:, None], units=units)
