"""Any file into recordings."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from itertools import accumulate
from math import inf, isclose
from pathlib import Path
from typing import Unpack

import numpy as np

from swashplate.errors import SwashplateError
from swashplate.io.formats import TEXT, WORKBOOK, Format, format_of
from swashplate.io.options import FileOptions
from swashplate.io.request import MOST_BYTES, MOST_VALUES, MOST_VALUES_AT_ONCE, Refusal, Request
from swashplate.recording import Recording

_MOST_TABLE_BYTES = 100 * 10**6


def read_blocks(
    path: str | os.PathLike[str], *, force_rate: bool = False, **options: Unpack[FileOptions]
) -> Iterator[Recording]:
    """Yield a file's samples in consecutive blocks, so that memory does not grow with its length.

    Every block has the same rate, names, units, speed and start time. Its `gaps` count from its
    own first sample, and any block may bring `problems`. `sample_rate_hz` must agree with a rate
    that the file states, unless `force_rate` lets it override that.
    """
    return _blocks(Path(path), options, force_rate, MOST_VALUES)


def read_file(
    path: str | os.PathLike[str], *, force_rate: bool = False, **options: Unpack[FileOptions]
) -> Recording:
    """Return the blocks of `read_blocks` as one recording."""
    blocks = list(_blocks(Path(path), options, force_rate, MOST_VALUES_AT_ONCE))
    if len(blocks) == 1:
        return blocks[0]
    starts = accumulate((block.samples.shape[1] for block in blocks), initial=0)
    return replace(
        blocks[0],
        samples=np.concatenate([block.samples for block in blocks], axis=1),
        gaps=[start + gap for block, start in zip(blocks, starts, strict=False) for gap in block.gaps],
        problems=[problem for block in blocks for problem in block.problems],
    )


def read_cells(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[list[str]]:
    """Return a small table, in text or in a workbook, as rows of text."""
    path = Path(path)
    with _explained(path, TEXT):
        is_workbook = _identify(path, _MOST_TABLE_BYTES) is WORKBOOK
    with _explained(path, WORKBOOK if is_workbook else TEXT):
        if is_workbook:
            from swashplate.io.excel import workbook_cells

            return workbook_cells(path)
        from swashplate.io.cells import decode, text_cells

        return text_cells(decode(path.read_bytes(), encoding)[0])


def _blocks(path: Path, options: FileOptions, force_rate: bool, most_values: int) -> Iterator[Recording]:
    rate, channels, column = (
        options.get("sample_rate_hz"),
        options.get("channels"),
        options.get("time_column"),
    )
    if rate is not None and not 0 < rate < inf:
        raise SwashplateError(f"--sample-rate is {rate:g}. Give a number of samples per second above 0.")
    names = (channels,) if isinstance(channels, str | int) else tuple(channels or ())
    request = Request(
        path,
        rate,
        tuple(str(name).strip() for name in names),
        None if column is None else str(column),
        options.get("encoding"),
        most_values,
    )
    with _explained(path, TEXT):
        entry = _identify(path, MOST_BYTES)
    blocks = import_module(f"swashplate.io.{entry.module}").read(request)
    while True:
        with _explained(path, entry), np.errstate(all="ignore"):
            if (block := next(blocks, None)) is None:
                return
            block = _with_options(block, rate, force_rate, options.get("unit"))
        yield block


def _identify(path: Path, most_bytes: int) -> Format:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Refusal("is not a file. Give the path of one recording.")
    if not status.st_size:
        raise Refusal("is empty. Check that the export or the copy finished.")
    if status.st_size > most_bytes:
        raise Refusal(
            f"has {status.st_size / 1e6:,.0f} MB, over the limit of {most_bytes / 1e6:,.0f} MB. Split it."
        )
    with path.open("rb", buffering=0) as file:
        return format_of(path, file.read(256))


def _with_options(block: Recording, rate: float | None, force_rate: bool, unit: str | None) -> Recording:
    stated = block.sample_rate_hz
    if rate and (force_rate or stated is None):
        block = replace(block, sample_rate_hz=rate)
    elif rate and stated and not isclose(rate, stated, rel_tol=0.01):
        raise Refusal(
            f"states a sample rate of {stated:g} Hz, but --sample-rate is {rate:g}. Leave that option out or, "
            "if the file is wrong, give the rate in the label table's `sample_rate_hz` column."
        )
    return replace(block, units=[own or unit for own in block.units]) if unit else block


@contextmanager
def _explained(path: Path, entry: Format) -> Iterator[None]:
    """Name the file in a refusal, and turn whatever a library raises on a damaged one into a refusal."""
    try:
        yield
    except Refusal as refusal:
        raise SwashplateError(f"{path.name} {refusal}") from None
    except FileNotFoundError:
        raise SwashplateError(f"{path} does not exist. Check its name and folder.") from None
    except PermissionError:
        raise SwashplateError(
            f"{path} cannot be opened. Check its permissions, and close it elsewhere."
        ) from None
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # Rust's own
            raise
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:120].rstrip(".")
        raise SwashplateError(
            f"{path.name} cannot be read as {entry.title}, so it may be damaged or cut short ({cause}). "
            "Copy or export it again."
        ) from error
