"""Atomic writes, and the container of model files: a ZIP of one JSON description and plain arrays."""

import json
import os
import re
import secrets
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np

from swashplate.errors import SwashplateError

FORMAT = 1
_DESCRIPTION = "model.json"
_ARRAY_KEY = "$array"

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a draft path that replaces `path` only once the block has finished."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise SwashplateError(f"{path} is a folder or a device. Give the name of a file.")
    draft = target.with_name(f".{target.name[:80]}.{secrets.token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SwashplateError(
            f"Could not write {path}: {error.strerror or error}. "
            "Any earlier file is unchanged. Check the folder, its permissions and its free space."
        ) from error


def save_state(path: PathLike, kind: str, state: Mapping[str, Any]) -> None:
    """Write nested dicts and lists of JSON values and arrays. Equal states give equal bytes."""
    arrays: list[np.ndarray] = []

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A model file cannot hold a {type(value).__name__}.")
        arrays.append(value)
        return {_ARRAY_KEY: f"arrays/{len(arrays)}.npy"}

    description = json.dumps({"format": FORMAT, "kind": kind, **state}, default=set_aside, indent=1)
    with atomic_write(path) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(ZipInfo(_DESCRIPTION), description)
        for number, array in enumerate(arrays, 1):
            with archive.open(ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@contextmanager
def saved_state(path: PathLike, kind: str) -> Iterator[dict[str, Any]]:
    """Yield what `save_state` wrote. A part that the block finds missing is reported as damage."""
    try:
        with ZipFile(path) as archive:

            def restore(node: dict[str, Any]) -> Any:
                if node.keys() != {_ARRAY_KEY}:
                    return node
                with archive.open(node[_ARRAY_KEY]) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    if member.read():  # reading to the end also checks the CRC
                        raise BadZipFile
                    return array

            description = archive.read(_DESCRIPTION)
            _check_heading(path, kind, json.loads(description))
            state = json.loads(description, object_hook=restore)
        del state["format"], state["kind"]
        yield state
    except SwashplateError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SwashplateError(
            f"Could not open the model {path}: {error.strerror}. Check the path."
        ) from error
    except (
        BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise SwashplateError(
            f"{path} is damaged or is not a swashplate model. Restore it from a copy, or train it again."
        ) from error


def _check_heading(path: PathLike, kind: str, heading: Mapping[str, Any]) -> None:
    if heading["format"] > FORMAT:
        raise SwashplateError(
            f"{path} has format {heading['format']}, from a later swashplate; this one reads up to "
            f"format {FORMAT}. Upgrade swashplate to use it."
        )
    if heading["kind"] != kind:
        raise SwashplateError(
            f"{path} is a {heading['kind']} model, not a {kind} model. `train` makes models for "
            "`diagnose`; `baseline` makes them for `trend`."
        )


def spreadsheet_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text rather than runs as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-][\d.]+", text)
    return f"'{text}" if is_formula else text
