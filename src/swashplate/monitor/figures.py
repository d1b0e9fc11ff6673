"""The dashboard's figures."""

from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

_SPARK_WIDTH, _SPARK_HEIGHT = 100, 30


class Sparkline(NamedTuple):
    """An SVG path, and the height of the edge of healthy."""

    path: str
    limit: float


def sparkline(values: Sequence[float | None]) -> Sparkline | None:
    """Too small, and too many on one page, for Plotly. Unscored readings leave gaps."""
    if not (known := [value for value in values if value is not None]):
        return None
    scale = _SPARK_HEIGHT / log1p(max(2, *known))
    step, path, command = _SPARK_WIDTH / max(1, len(values) - 1), "", "M"
    for index, value in enumerate(values):
        if value is not None:
            path += f"{command}{index * step:.0f} {_SPARK_HEIGHT - scale * log1p(value):.1f}h0"
        command = "M" if value is None else "L"
    return Sparkline(path, round(_SPARK_HEIGHT - scale * log1p(1), 1))
