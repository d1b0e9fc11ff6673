"""Names, numbers and dates as people type them into a label table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import inf

from swashplate.errors import SwashplateError

_NO_VALUE = {"", "-", "–", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"}
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)")


def name_key(name: str) -> str:
    """The same for names that differ only in case or spacing. Numbers stay apart: 1_12 is not 11_2."""
    spaced = re.sub(r"[\s_\u200b\ufeff]+", " ", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", spaced)


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each name to the commonest of the spellings that share its key."""
    usual: dict[str, str] = {}
    return {name: usual.setdefault(name_key(name), name) for name, _ in Counter(names).most_common()}


def typed_number(text: str, where: str, *, within: tuple[float, float] = (-inf, inf)) -> float | None:
    """Read a number with either decimal mark. `within` settles whether 1,480 has a thousands mark.

    >>> typed_number("1 480,5", "rpm"), typed_number("1,480", "rpm", within=(10, 1e5))
    (1480.5, 1480.0)
    """
    digits = re.sub(r"[\s'’]", "", text).replace("−", "-")
    if digits.lower() in _NO_VALUE:
        return None
    readings = set()
    for decimal, thousands in (".,", ",."):
        whole = rf"\d*|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+"
        if re.fullmatch(rf"[+-]?(?=.?\d)({whole})([{decimal}]\d*)?([eE][+-]?\d\d?)?", digits):
            readings.add(float(digits.replace(thousands, "").replace(decimal, ".")))
    if not readings:
        raise SwashplateError(f"{where} is '{text}', which is not a number. Correct it or leave it empty.")
    likely = sorted({value for value in readings if within[0] <= value <= within[1]} or readings)
    if len(likely) > 1:
        raise SwashplateError(
            f"{where} is '{text}', which could be {likely[0]:g} or {likely[1]:g}. Write one of those."
        )
    return likely[0]


def typed_times(texts: Sequence[str], places: Sequence[str]) -> list[datetime | None]:
    """Read a column of dates. One that shows the order of day and month settles it for the others."""
    dates = [found for text in texts if (found := _DAY_OR_MONTH_FIRST.fullmatch(text))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    order = None if day_first == month_first else day_first
    return [_time(text, where, order) for text, where in zip(texts, places, strict=True)]


def date_with_clock(date: str, time: str) -> str:
    """Join separate date and time cells. Excel gives each the other's part as midnight or as its day zero."""
    clock = re.sub(r"^1899-12-3[01][T ]", "", time)
    return f"{re.sub('[T ]00:00:00$', '', date)} {clock}" if re.match(r"\d\d?:", clock) else time or date


def with_zone(time: datetime) -> datetime:
    """A time without a zone counts as UTC, so that all times can be compared."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _time(text: str, where: str, day_first: bool | None) -> datetime | None:
    if text.lower() in _NO_VALUE:
        return None
    advice = "Write it as 2026-03-31 14:05:00."
    spelled = text
    if date := _DAY_OR_MONTH_FIRST.fullmatch(text):
        if day_first is None and int(date[1]) != int(date[3]):
            raise SwashplateError(f"{where} is '{text}', where day and month could be either way. {advice}")
        day, month = (date[1], date[3]) if day_first else (date[3], date[1])
        year = date[4] if len(date[4]) == 4 else f"20{date[4]}"
        spelled = f"{year}-{month:0>2}-{day:0>2}{date[5]}"
    try:
        return with_zone(_parsed(spelled))
    except (ValueError, OverflowError) as error:
        raise SwashplateError(f"{where} is '{text}', which is not a whole date. {advice}") from error


def _parsed(text: str) -> datetime:
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e12 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import parse

        # Two defaults show whether the parser made up a part of the date.
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
        first, second = (parse(text, default=default, tzinfos=_zone) for default in defaults)
        if first != second:
            raise
        return first


def _zone(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError(f"{name} names several time zones")
    return offset_s
