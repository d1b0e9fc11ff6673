"""The results of finished tasks, kept so that an interrupted run can go on."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from swashplate.errors import SwashplateError


class Journal:
    """A line of JSON for each task, under a key that stands for everything its result depends on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.results: dict[str, Any] = {}
        self._append("")  # a folder that cannot be written fails now, before any work
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a line that was cut short: its task runs again
                self.results.update(json.loads(line))

    def add(self, key: str, result: Any) -> None:
        line = json.dumps({key: result})
        self._append(f"\n{line}")
        self.results.update(json.loads(line))  # exactly what a resumed run would read

    def _append(self, text: str) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as journal:
                journal.write(text)
        except OSError as error:
            raise SwashplateError(
                f"Could not write {self._path}: {error.strerror}. Free the place, or choose another folder."
            ) from error
