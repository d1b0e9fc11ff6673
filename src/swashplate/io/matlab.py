"""MATLAB files up to version 7. Version 7.3 is HDF5."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from scipy.io.matlab import MatlabObject, MatlabOpaque, loadmat

from swashplate.io.arrays import array_blocks
from swashplate.io.contents import Contents, Place
from swashplate.io.request import Refusal, Request, check_unpacked
from swashplate.recording import Recording

_HEADER_BYTES = 128
_COMPRESSED = 15

# Silencing them for one call only would not be safe among threads.
warnings.filterwarnings("ignore", module=r"scipy\.io\.matlab")


def read(request: Request) -> Iterator[Recording]:
    with request.path.open("rb") as file:
        _check_size(file, request.path.stat().st_size)
        file.seek(0)
        variables = loadmat(file, simplify_cells=True)
    contents = Contents()
    for name, value in variables.items():
        if not name.startswith("__"):
            _add(contents, (name,), value)
    if not contents.arrays and "__function_workspace__" in variables:
        raise Refusal("holds MATLAB objects, such as a timetable, that only MATLAB opens. Save plain arrays.")
    yield from array_blocks(contents, request)


def _add(contents: Contents, place: Place, value: Any) -> None:
    if isinstance(value, MatlabOpaque | MatlabObject):
        return
    if isinstance(value, dict):
        for name, member in value.items():
            _add(contents, (*place, name), member)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        members = value if isinstance(value, list) else list(value.flat)
        if all(isinstance(member, str) for member in members):
            contents.describe(place[:-1], place[-1], np.array(members, str))
        else:
            for number, member in enumerate(members, 1):
                _add(contents, (*place, str(number)), member)
    elif isinstance(value, np.ndarray | np.generic | str | int | float):
        contents.add(place, np.asarray(value))


def _check_size(file: BinaryIO, size: int) -> None:
    """Each variable's tag gives its length; that of a compressed one is in its first bytes."""
    check_unpacked(size)
    order = {b"IM": "<", b"MI": ">"}.get(file.read(_HEADER_BYTES)[-2:])
    position, unpacked = _HEADER_BYTES, 0
    while order and position + 8 <= size:
        file.seek(position)
        kind, length = struct.unpack(f"{order}II", file.read(8))
        position += 8 + length
        if position > size:
            raise Refusal(
                f"is cut short: it holds {size:,} of at least {position:,} bytes. Copy or save it again."
            )
        if kind == _COMPRESSED:
            _, length = struct.unpack(f"{order}II", zlib.decompressobj().decompress(file.read(1024), 8))
        unpacked += length
    check_unpacked(unpacked)
