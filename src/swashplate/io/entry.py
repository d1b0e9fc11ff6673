"""One listed recording, with what its row of the label table says."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from swashplate.recording import Recording


@dataclass(frozen=True)
class Entry:
    """A file, by absolute path so that any worker finds it, or a recording in memory.

    `name` is what results call it. `columns` holds the whole row as text, under lower-case headings.
    """

    source: Path | Recording
    name: str
    label: str | None = None
    rpm: float | None = None
    time: datetime | None = None
    pump: str | None = None
    sample_rate_hz: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


Source = str | os.PathLike[str] | Recording | Entry
Data = Source | Iterable[Source]
"""Files, a folder with a sub-folder for each state, a label table or its folder, or recordings."""
