"""LabVIEW measurement files: delimited text in segments, each of which may have a header."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from swashplate.io.columns import Batch
from swashplate.io.dates import CLOCK_WITHIN, clock_seconds
from swashplate.io.delimited import text_table
from swashplate.io.request import Refusal, Request
from swashplate.io.table import table_blocks
from swashplate.recording import Recording

_CHUNK_BYTES = 2**23


class _Segment(NamedTuple):
    samples: float
    clock_s: float
    offset_s: float
    step_s: float


def read(request: Request) -> Iterator[Recording]:
    with request.path.open("rb") as file:
        separator = "," if re.search(rb"\nSeparator.Comma", file.read(500)) else "\t"
        table = text_table(file, request, separator=separator)
        segments = list(_segments(request, separator))
        if len(segments) > 1:
            table = replace(table, batches=_with_breaks(table.batches, segments))
        # X_Value is in seconds unless the header names another unit.
        facts = (
            replace(table.facts, axis_unit="s") if table.facts.axis_unit in (None, "Time") else table.facts
        )
        headings = [replace(h, unit=facts.axis_unit) if h.name == "X_Value" else h for h in table.headings]
        yield from table_blocks(replace(table, headings=headings, facts=facts), request)


def _segments(request: Request, separator: str) -> Iterator[_Segment]:
    entry = re.compile(rf"\n(Samples|Time|X0|Delta_X){separator}([^\r\n]*)".encode())
    header: dict[bytes, list[str]] = {}
    with request.path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            for key, values in entry.findall(b"\n" + chunk + file.readline(_CHUNK_BYTES)):
                header[key] = [
                    cell.replace(",", ".") for cell in values.decode("latin-1").split(separator) if cell
                ]
                if key == b"Delta_X" and (segment := _segment(header, request)):
                    yield segment


def _segment(header: dict[bytes, list[str]], request: Request) -> _Segment | None:
    try:
        steps = set(map(float, header[b"Delta_X"]))
        clock = CLOCK_WITHIN.match(header[b"Time"][0])
        segment = _Segment(
            float(header[b"Samples"][0]),
            clock_seconds(clock) if clock else 0,
            float(header[b"X0"][0]),
            min(steps),
        )
    except (KeyError, IndexError, ValueError):
        return None
    if max(steps) > 1.01 * min(steps) and not (request.channels and request.sample_rate_hz):
        raise Refusal("holds channels with different sample rates. Give --channels and their --sample-rate.")
    return segment


def _with_breaks(batches: Iterator[Batch], segments: list[_Segment]) -> Iterator[Batch]:
    """A header is a break only if its segment does not begin where the one before ended."""
    joined, position = set(), 0.0
    for before, after in pairwise(segments):
        position += before.samples
        length_s = before.samples * before.step_s
        delays = (after.clock_s - before.clock_s, after.offset_s - before.offset_s)
        rounding_s = before.step_s / 2 + length_s * 1e-3
        if any(abs(delay - length_s) < rounding_s for delay in delays):
            joined.add(position)
    start = 0
    for batch in batches:
        yield replace(batch, breaks=[at for at in batch.breaks if start + at not in joined])
        start += len(batch.rows)
