"""Any file into recordings."""

import csv
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from swashplate.errors import SwashplateError
from swashplate.io.options import FileOptions
from swashplate.recording import Recording


def read_blocks(
    path: str | os.PathLike[str], *, force_rate: bool = False, **options: Unpack[FileOptions]
) -> Iterator[Recording]:
    path = Path(path)
    try:
        if path.suffix.lower() in (".wav", ".flac"):
            import soundfile

            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
            block = Recording(np.ascontiguousarray(samples.T), rate, name=path.name)
        else:
            import polars as pl

            table = pl.read_csv(path)
            rate = None
            if table.columns[0].lower().startswith("t"):
                time = table.drop_in_place(table.columns[0]).to_numpy()
                rate = (len(time) - 1) / (time[-1] - time[0])
            block = Recording(table.to_numpy().T, rate, table.columns, name=path.name)
    except Exception as error:
        raise SwashplateError(f"{path.name} cannot be read: {error}") from error
    if force_rate or block.sample_rate_hz is None:
        block = replace(block, sample_rate_hz=options.get("sample_rate_hz"))
    yield block


def read_file(
    path: str | os.PathLike[str], *, force_rate: bool = False, **options: Unpack[FileOptions]
) -> Recording:
    return next(read_blocks(path, force_rate=force_rate, **options))


def looks_like_recording(path: str | os.PathLike[str]) -> bool:
    return not Path(path).name.startswith(".") and Path(path).suffix.lower() in (".wav", ".flac", ".csv")


def read_cells(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[list[str]]:
    return list(csv.reader(Path(path).read_text(encoding or "utf-8-sig").splitlines()))
