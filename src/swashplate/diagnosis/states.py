"""Which states there are, in which order, and which is healthy."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from swashplate import io
from swashplate.errors import SwashplateError

MOST_STATES = 100


def arrange_states(
    labels: Iterable[str], healthy: str | None, grades: Sequence[str] | None
) -> tuple[list[str], str | None, list[str]]:
    """Return the states (healthy, then grades, then the rest), the healthy one, and the grades."""
    found = sorted(set(labels), key=io.natural_order)
    if len(found) < 2:
        raise SwashplateError(
            f"All usable recordings have the state {found[0]!r}, and a diagnosis needs two or more states. "
            "Add recordings of another, or use `baseline` to learn from healthy recordings alone."
        )
    if len(found) > MOST_STATES:
        raise SwashplateError(
            f"There are {len(found)} states, more than the limit of {MOST_STATES}. "
            "Choose the column that holds the state with --label."
        )
    if healthy is None:
        healthy = next(
            (state for name in io.HEALTHY_NAMES for state in found if io.name_key(state) == name), None
        )
    else:
        healthy = _state_named(healthy, found, "--healthy")
    if isinstance(grades, str):
        grades = grades.split(",")
    ordered = [_state_named(grade, found, "--grades") for grade in grades or ()]
    if len(ordered) == 1 or len(set(ordered)) < len(ordered):
        raise SwashplateError(
            "--grades needs two or more different states. List them from least to most worn."
        )
    first = [healthy] if healthy and healthy not in ordered else []
    return list(dict.fromkeys([*first, *ordered, *found])), healthy, ordered


def matching_state(name: object, states: Sequence[str]) -> str | None:
    """The state that `name` spells, whatever its case or spacing; a spreadsheet makes 0.30 into 0.3."""
    text = str(name)
    for state in states:
        if io.name_key(state) == io.name_key(text):
            return state
    for state in states:
        with suppress(ValueError):
            if float(state.replace(",", ".")) == float(text):
                return state
    return None


def _state_named(name: object, states: Sequence[str], option: str) -> str:
    if (state := matching_state(name, states)) is None:
        raise SwashplateError(
            f"{option} names {name!r}, which no recording has. The states are {', '.join(states)}."
        )
    return state
