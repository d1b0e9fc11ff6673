"""National Instruments TDMS."""

import logging
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager
from numpy.typing import NDArray

from swashplate.io.arrays import array_blocks
from swashplate.io.contents import Array, Contents
from swashplate.io.request import Refusal, Request
from swashplate.recording import Problem, Recording

_LEAD_IN_BYTES = 28
_BIG_ENDIAN = 1 << 6
_NEVER_CLOSED = 2**64 - 1

log_manager.set_level(logging.ERROR)  # what it would log about a damaged file is reported as a problem


def read(request: Request) -> Iterator[Recording]:
    size = request.path.stat().st_size
    with request.path.open("rb") as stream:
        whole = _stated_size(stream, size)
        stream.seek(0)
        with TdmsFile.open(stream) as file:
            contents = _contents(file, is_cut=whole != size)
            if whole != size:
                held = max((array.length for array in contents.arrays), default=0)
                stated = (
                    f"{size:,} of at least {whole:,} bytes" if whole else "a segment that was never closed"
                )
                if not held:
                    raise Refusal(f"is cut short: it holds {stated}, and no samples. Copy or save it again.")
                message = f"The file is cut short: it holds {stated}, with {held:,} samples of each channel."
                contents.problems.append(Problem("cut_short", message))
            yield from array_blocks(contents, request)


def _stated_size(stream: BinaryIO, size: int) -> int | None:
    """Each segment starts by giving its length."""
    position = 0
    while position < size:
        stream.seek(position)
        lead_in = stream.read(_LEAD_IN_BYTES)
        if len(lead_in) < _LEAD_IN_BYTES:
            return position + _LEAD_IN_BYTES
        if lead_in[:4] != b"TDSm":
            raise Refusal(
                f"is damaged at byte {position:,}, where no TDMS segment starts. Copy or save it again."
            )
        (length,) = struct.unpack_from(">Q" if lead_in[4] & _BIG_ENDIAN else "<Q", lead_in, 12)
        if length == _NEVER_CLOSED:
            return None
        position += _LEAD_IN_BYTES + length
    return position


def _contents(file: TdmsFile, *, is_cut: bool) -> Contents:
    contents = Contents()
    _describe(contents, (), file.properties)
    for group in file.groups():
        _describe(contents, (group.name,), group.properties)
        channels = [channel for channel in group.channels() if len(channel) and channel.dtype.kind in "iufcM"]
        for channel in channels:
            properties = dict(channel.properties)
            if properties.get("NI_Scaling_Status") == "unscaled" and channel.dtype.kind in "iu":
                properties["unit_string"] = "counts"  # npTDMS does not know this scale
            _describe(contents, (group.name, channel.name), properties)
            step = properties.get("wf_increment")
            alike = [
                len(other)
                for other in channels
                if other.properties.get("wf_increment") == step and len(other) > 1
            ]
            if len(channel) == 1:
                contents.describe((group.name,), channel.name, channel[0])
            else:
                contents.arrays.append(_array(channel, min(alike) if is_cut else len(channel)))
    return contents


def _describe(contents: Contents, place: tuple[str, ...], properties: dict[str, Any]) -> None:
    for key, value in properties.items():
        contents.describe(place, key, value)


def _array(channel: TdmsChannel, length: int) -> Array:
    def read_part(index: tuple[slice, ...]) -> NDArray[Any]:
        return channel.read_data(index[0].start, index[0].stop - index[0].start)

    return Array((channel.group_name, channel.name), (length,), channel.dtype, read_part)
