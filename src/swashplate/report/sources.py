"""The recordings behind a list of results."""

from collections.abc import Sized

from swashplate import io
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Data, Entry


def entries_behind(results: Sized, data: Data | None, reading: ReadOptions) -> list[Entry]:
    """One for each result, in order, so that no result is drawn with another's recording."""
    if data is None:
        return []
    entries = io.list_entries(data, encoding=reading.get("encoding"))
    if len(entries) != len(results):
        raise SwashplateError(
            f"There are {len(results)} results but {len(entries)} recordings. "
            "Give the data that the results came from."
        )
    return entries
