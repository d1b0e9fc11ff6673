"""Where the samples start in rows of text, and which rows above them give names, units and facts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from swashplate.io.cells import SPACES, kind_of, split_line
from swashplate.io.facts import Note, notes_in
from swashplate.io.headings import Heading, is_unit, seconds_in, split_heading, words
from swashplate.io.request import Refusal

Row = list[str]

_SURE_ROWS = 8  # as many rows of samples in a run are no part of a preamble
_COMMENT = re.compile(r"^\s*(?:[#%;!]+|//)(?![,;\t]|\s*$) *(?:(?i:headers?|columns?|fields?) *[:,=] *)?")
_NAMES_KEY = re.compile(r"((trace|channel|signal|ch) ?)?(names?|titles?|labels?)|channels?|source|ch")
_UNITS_KEY = re.compile(r"((?!x|h|time)\w+ ?)?units?( label)?|einheit")


@dataclass(frozen=True)
class Grid:
    """`top` lines stand above the samples. `kinds` has a letter of `kind_of` for each column.

    `headings` holds the columns to read, by position. Words in `label_column` mark a row of remarks.
    """

    top: int
    kinds: str
    headings: dict[int, Heading]
    notes: list[Note]
    decimal_comma: bool
    label_column: int | None
    alternating_text: bool


def find_grid(lines: Sequence[str], separator: str) -> Grid:
    rows, shapes, kinds = _rows_of_samples(lines, separator)
    filled = [index for index, kind in enumerate(kinds) if kind in "nd"]
    label_column = filled[0] if filled[0] == 0 or kinds[0] == "t" else 0 if filled[0] == 1 else None
    top = _first_sample(rows, shapes, kinds, label_column)
    body = [row for row in rows[top:] if any(row)]
    decimal_comma = _has_decimal_commas(
        [row[i] for row in body for i in filled if i < len(row) and kinds[i] == "n"]
    )
    above = [_header_cells(line, separator, len(kinds)) for line in lines[:top]]
    names_at, units_at = _heading_rows(above, filled, body[0])
    names, units = (above[at] if at is not None else [] for at in (names_at, units_at))
    if names and len(names) == filled[-1] and names[-1] and _counts_up(body, 0):
        names = ["", *names]  # R leaves out the heading of its row names
    elif separator == "," and names_at is None and top and _has_split_numbers(above[-1], body):
        raise Refusal("uses commas both between cells and within numbers. Export it with semicolons or tabs.")
    width = max(Counter(map(len, body)).most_common(1)[0][0], filled[-1] + 1)
    kinds = _with_sparse_columns(kinds.ljust(width)[:width], shapes[top:], names, units)
    headings = _headings(names, units, kinds)
    notes = list(_notes(above, names_at, units_at, body, kinds, decimal_comma))
    texts = [[row[i] for row in body if i < len(row)] for i, kind in enumerate(kinds) if kind == "t"]
    alternating = any(
        len(set(cells)) < len(cells) / 2 < sum(a != b for a, b in pairwise(cells)) for cells in texts
    )
    return Grid(top, kinds, headings, notes, decimal_comma, label_column, alternating)


def _shape(row: Row) -> str:
    return "".join(map(kind_of, row)).rstrip()


def _rows_of_samples(lines: Sequence[str], separator: str) -> tuple[list[Row], list[str], str]:
    """Split lines until the commonest shape of row is also that of the last lines."""
    last = {_shape(split_line(line, separator)) for line in lines[-6:]}
    rows: list[Row] = []
    shapes: list[str] = []
    while True:
        more = [split_line(line, separator) for line in lines[len(rows) : 64 + 4 * len(rows)]]
        rows += more
        shapes += map(_shape, more)
        counts = Counter(shape for shape in reversed(shapes) if "n" in shape)
        weights = {
            s: n * (len(s) - s.count("t") - s.count(" ")) / (4 if s[0] == "t" else 1)
            for s, n in counts.items()
        }
        kinds = max(weights, key=weights.__getitem__, default="")
        if len(rows) == len(lines) or (
            kinds in last and counts[kinds] >= 32 and shapes[-8:].count(kinds) > 3
        ):
            break
    if not kinds:
        raise Refusal(
            "holds no rows of numbers. Check that it is a recording whose cells hold nothing but numbers, "
            "and that the export finished."
        )
    return rows, shapes, kinds


def _first_sample(rows: Sequence[Row], shapes: Sequence[str], kinds: str, label_column: int | None) -> int:
    filled = [index for index, kind in enumerate(kinds) if kind in "nd"]

    def fits(at: int) -> bool:
        row, shape = rows[at], shapes[at].ljust(len(kinds))
        texts = [row[index] for index in filled if shape[index] == "t"]
        right = sum(shape[index] == kinds[index] for index in filled)
        labelled = label_column is not None and shape[label_column] == "t" and kinds[label_column] != "t"
        if labelled and not re.match(r"[-+(]?\d", row[label_column or 0]):
            return False
        return right >= max(1, len(texts)) and all(re.search(r"(?<![^\W\d])\d", text) for text in texts)

    marked = [(at, fits(at)) for at, shape in enumerate(shapes) if shape]
    runs = "".join("x" if fit else " " for _, fit in marked)
    start = runs.find("x" * min(_SURE_ROWS, max(map(len, runs.split()), default=1)))
    if start < 0:
        raise Refusal("holds no rows of numbers. Check that its cells hold nothing but numbers.")
    # One damaged row does not make those above it a preamble.
    while (
        start >= 2
        and shapes[marked[start - 2][0]] == kinds
        and _is_damaged(shapes[marked[start - 1][0]], kinds)
    ):
        start = runs.rfind(" ", 0, start - 1) + 1
    run = [at for at, _ in marked[start:]]
    while (
        len(run) > 1
        and len(rows[run[0]]) <= filled[-1]
        and len(rows[run[0]]) < len(rows[run[1]])
        and not run[0]
    ):
        run.pop(0)  # a lone number above the table
    if len(run) > 2 and _numbers_the_columns(rows[run[0]], rows[run[1] : run[1] + 20]):
        run.pop(0)
    return run[0]


def _is_damaged(shape: str, kinds: str) -> bool:
    return len(shape) == len(kinds) > 1 and shape.count("t") == kinds.count("t") + 1


def _numbers_the_columns(row: Row, below: Sequence[Row]) -> bool:
    """The heading `0,1,2` that pandas gives columns without names."""
    cells = row[1:] if not row[0] else row
    counting = any(
        cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1)[: len(cells)]
    )
    whole_below = any(all(re.fullmatch(r"-?\d*", cell) for cell in other) for other in below)
    return counting and (not row[0] or not whole_below)


def _counts_up(body: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in body[:8]]
    return all(cell.isdecimal() and len(cell) < 12 for cell in cells) and all(
        int(a) < int(b) for a, b in pairwise(cells)
    )


def _has_split_numbers(names: Row, body: Sequence[Row]) -> bool:
    whole = all(re.fullmatch(r"-?\d+", cell) for row in body[:8] for cell in row[1:])
    return whole and 1 < len(names) < len(body[0]) <= 2 * len(names) and set(_shape(names)) == {"t"}


def _has_decimal_commas(cells: Sequence[str]) -> bool:
    marked = [cell for cell in cells if "," in cell]
    if not marked:
        return False
    if any(cell.rfind(".") > cell.rfind(",") or cell.count(",") > 1 for cell in marked):
        return False
    if not all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in marked):
        return True
    if any("." in cell for cell in cells):
        return False
    if any(re.fullmatch(r"[-+]?\d{3}", cell) for cell in cells):
        raise Refusal(
            f"holds numbers such as {marked[0]}, whose comma may mark decimals or thousands. "
            "Export it without thousands marks."
        )
    return True


def _header_cells(line: str, separator: str, width: int) -> Row:
    line = _COMMENT.sub("", line) if line.lstrip()[:1] != separator else line
    cells = split_line(line, separator)
    if separator == SPACES and len(cells) != width:
        wide = re.split(r"\s{2,}|\t|, ?", line.strip())
        glued = re.findall(r"\S+(?: +[(\[][^)\]]*[)\]])?", line)
        return glued if len(wide) != width == len(glued) else wide
    return cells


def _heading_rows(above: Sequence[Row], filled: Sequence[int], sample: Row) -> tuple[int | None, int | None]:
    """The positions of the row of names and the row of units."""
    names, units, adjacent = [], [], True
    for at in reversed(range(len(above))):
        row = above[at]
        cells = [row[index] for index in filled if index < len(row) and row[index]]
        if not any(row) or all(re.fullmatch(r"[-=_*]*", cell) for cell in row):
            continue
        key, kinds = words(row[0]), "".join(map(kind_of, cells))
        covers = len(row) >= filled[-1] + (len(filled) == 1 or not sample[0].isdecimal()) and 2 * len(
            cells
        ) >= len(filled)
        headings = list(map(split_heading, cells))
        leads = any(h.says_only_time or h.says_counter or h.says_frequency for h in headings[:2])
        as_units = sum(is_unit(_bare_unit(cell)) or cell[0] in "([" for cell in cells)
        numbered = all(kind == "t" or cell.isdecimal() for kind, cell in zip(kinds, cells, strict=True))
        if covers and (2 * as_units > len(cells) or (_UNITS_KEY.fullmatch(key) and len(filled) > 1)):
            units.append(at)
            continue
        if covers and (
            set(kinds) == {"t"} or (numbered and adjacent and ("n" not in kinds[:1] or not units))
        ):
            keyed = bool(_NAMES_KEY.fullmatch(key)) and len(row) > 1
            if adjacent or keyed or len(filled) > 2 or (leads and len(filled) > 1):
                distinct = len(set(cells)) == len(cells)
                names.append(
                    (leads and distinct, adjacent and distinct, keyed, at + 1 in units, adjacent, at)
                )
        adjacent = False
    if not names and units:
        row = above[units[0]]
        if len(units) > 1 or (
            len(set(row)) == len(row) and not any(seconds_in(_bare_unit(c)) for c in row[:1])
        ):
            return (units[1], units[0]) if len(units) > 1 else (units[0], None)  # V, H and A are directions
    names_at = max(names)[-1] if names else None
    below = [at for at in units if at > (names_at or 0)]
    return names_at, min(below) if below else next(iter(units), None)


def _bare_unit(cell: str) -> str:
    return re.sub(r"^[(\[](.*)[)\]]$|^CH\w+:(.*)$", r"\1\2", cell).strip()


def _with_sparse_columns(kinds: str, shapes: Sequence[str], names: Row, units: Row) -> str:
    """Take a column that is mostly blank for a channel if it has a name or stands between channels."""
    first, last = min(index for index, kind in enumerate(kinds) if kind in "nd"), len(kinds.rstrip())
    result = list(kinds)
    for index in (index for index, kind in enumerate(kinds) if kind == " "):
        seen = {
            shape[index] for shape in shapes if index < len(shape) and shape[first : first + 1] != "t"
        } - {" "}
        name = names[index] if index < len(names) else ""
        beside = index > first and result[index - 1] != " "
        if (
            "t" in seen
            or split_heading(name).says_remark
            or "=" in name
            or _shape(units[index : index + 1]) == "n"
        ):
            result[index] = "t" if seen else " "
        elif seen and ((name and (beside or index < first)) or (not names and index > first)):
            result[index] = min(seen)
        elif beside and (name or (not names and index < last)):
            result[index] = "n"
    return "".join(result)


def _headings(names: Row, units: Row, kinds: str) -> dict[int, Heading]:
    headings = {}
    for index, (kind, name, unit) in enumerate(zip_longest(kinds, names, units, fillvalue="")):
        if kind and kind in "nd":
            is_key = index == 0 and (_UNITS_KEY.fullmatch(words(unit)) or unit == "-")
            headings[index] = split_heading(name, None if is_key else _bare_unit(unit) or None)
    named = [heading.name for heading in headings.values() if heading.name]
    if named == [str(number) for number in range(len(named))]:
        return {index: Heading(None, heading.unit) for index, heading in headings.items()}
    return headings


def _notes(
    above: Sequence[Row],
    names_at: int | None,
    units_at: int | None,
    body: Sequence[Row],
    kinds: str,
    decimal_comma: bool,
) -> Iterator[Note]:
    """Facts stand above the table, beside its headings, or beside its first rows."""

    def aside(row: Row) -> Row:
        return [
            cell for cell, kind in zip_longest(row, kinds, fillvalue=" ") if kind not in "nd" and cell.strip()
        ]

    rows = [aside(row) if at in (names_at, units_at) else row for at, row in enumerate(above)]
    if decimal_comma:  # there, 25.600 may be either number
        rows = [
            [re.sub(r"(?<![\d.])([1-9]\d{0,2})\.(\d{3})(?![\d.eE])", r"\1?\2", cell) for cell in row]
            for row in rows
        ]
        rows = [[re.sub(r"(?<=\d),(?=\d)", ".", cell) for cell in row] for row in rows]
    for keys, values in pairwise(rows):
        if (
            len(keys) == len(values)
            and re.fullmatch("tt+", _shape(keys))
            and re.search("^[nd]|..[nd]", _shape(values))
        ):
            yield from zip(keys, values, strict=True)
    for row in [*rows, *map(aside, body[:24])]:
        if any(row):
            yield from notes_in(row)
