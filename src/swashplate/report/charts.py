"""Figures of plain numbers."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from plotly.graph_objects import Figure

from swashplate.report.style import (
    BLUE,
    BLUES,
    GRAY,
    SKY,
    Trace,
    as_label,
    as_text,
    axis,
    named_axis,
    new_figure,
    series_style,
)

_MOST_WRITTEN_CELLS = 400
_TURN, _TILT = np.radians(32), np.radians(22)
_PROJECTION = np.array(
    [
        [np.cos(_TURN), -np.sin(_TURN) * np.sin(_TILT)],
        [np.sin(_TURN), np.cos(_TURN) * np.sin(_TILT)],
        [0, np.cos(_TILT)],
    ]
)


def line_figure(
    x: Sequence[Any] | NDArray[Any],
    series: Mapping[str, ArrayLike],
    *,
    x_title: str,
    y_title: str,
    errors: Mapping[str, ArrayLike] | None = None,
) -> Figure:
    """A line for each of `series`, with `errors` as bars either way. Text in `x` is spaced evenly."""
    is_named = any(isinstance(value, str) for value in x)
    traces = [
        {
            "x": np.arange(len(x)) if is_named else np.asarray(x),
            "y": np.asarray(values, float),
            "name": as_label(name),
            "mode": "lines+markers" if len(x) <= 40 else "lines",
            **series_style(index),
        }
        for index, (name, values) in enumerate(series.items())
    ]
    for trace, name in zip(traces, series, strict=True):
        if errors and name in errors:
            trace["error_y"] = {"array": np.asarray(errors[name], float), "thickness": 1, "width": 3}
    x_axis = named_axis(x_title, list(x)) if is_named else axis(x_title)
    return new_figure(traces, xaxis=x_axis, yaxis=axis(y_title), showlegend=len(traces) > 1)


def share_figure(
    shares: Mapping[str, float], *, title: str, intervals: Mapping[str, Sequence[float]] | None = None
) -> Figure:
    """A bar of up to 100% for each name, first on top, with its interval if there is one."""
    values = np.array(list(shares.values()), float)
    trace: Trace = {"type": "bar", "orientation": "h", "x": values, "marker": {"color": BLUE}, "width": 0.6}
    ends = np.maximum(values, 0)
    if intervals:
        trace["marker"] = {"color": SKY}  # light enough for the intervals to show on it
        lows, ends = np.array([intervals[name] for name in shares]).T
        trace["error_x"] = {"array": ends - values, "arrayminus": values - lows, "thickness": 1.2}
    written = [
        {"x": end, "y": row, "text": f"{value:z.0%}", "xanchor": "left", "xshift": 4, "showarrow": False}
        for row, (value, end) in enumerate(zip(values, ends, strict=True))
    ]
    return new_figure(
        [trace | {"hoverinfo": "skip"}],
        height=60 + 26 * max(2, len(shares)),
        xaxis=axis(
            title,
            range=[min(0, 1.1 * values.min()), 1.18],
            tickvals=np.arange(-1, 1.1, 0.25),
            tickformat=".0%",
        ),
        yaxis=named_axis("", list(shares), autorange="reversed", ticklabelstandoff=6),
        annotations=written,
        margin={"t": 6},
    )


def heatmap_figure(
    values: ArrayLike,
    *,
    rows: Sequence[object],
    columns: Sequence[object],
    x_title: str,
    y_title: str,
    value_title: str = "",
    text: Sequence[Sequence[str]] | None = None,
    limits: tuple[float, float] | None = None,
) -> Figure:
    """`values` shaped (rows, columns), first row on top. Cells show `text`, or else their value."""
    grid = np.asarray(values, float)
    written = text or [["" if np.isnan(value) else f"{value:.3g}" for value in row] for row in grid]
    trace: Trace = {
        "type": "heatmap",
        "z": grid,
        "text": [[as_text(cell) for cell in row] for row in written],
        "texttemplate": "%{text}" if grid.size <= _MOST_WRITTEN_CELLS else "",
        "textfont": {"size": 12 if len(columns) <= 12 else 9},
        "hovertemplate": "%{y}, %{x}: %{text}<extra></extra>",
        "colorscale": BLUES,
        "showscale": bool(value_title),
        "colorbar": {"title": {"text": as_text(value_title), "side": "right"}, "thickness": 12},
        "xgap": 2,
        "ygap": 2,
    }
    if limits:
        trace["zmin"], trace["zmax"] = limits
    return new_figure(
        [trace],
        height=min(900, max(320, 150 + 32 * len(rows))),
        xaxis=named_axis(x_title, columns, showline=False),
        yaxis=named_axis(y_title, rows, autorange="reversed"),
        margin={"t": 6},
    )


def scatter3d_figure(
    points: ArrayLike, labels: Sequence[str], *, titles: Sequence[str] = ("PC 1", "PC 2", "PC 3")
) -> Figure:
    """Points shaped (count, 3) in a box that just holds them, coloured by label.

    The view is a fixed projection: Plotly's own 3-D scenes need WebGL, and come out blank in print.
    """
    cloud, names = np.asarray(points, float), np.asarray(labels)
    lows, highs = cloud.min(axis=0), cloud.max(axis=0)
    flat = ((cloud - lows) / np.where(highs > lows, highs - lows, 1)) @ _PROJECTION
    traces = [_box()]
    for index, name in enumerate(dict.fromkeys(labels)):
        x, y = flat[names == name].T
        marker = series_style(index)["marker"] | {"size": 5, "opacity": 0.75}
        traces.append(
            {"x": x, "y": y, "mode": "markers", "marker": marker, "name": as_label(name), "hoverinfo": "name"}
        )
    places = np.array([[0.5, -0.2, 0], [1.16, 0.5, 0], [-0.08, 0, 0.5]]) @ _PROJECTION
    angles = [*(-np.degrees(np.arctan2(y, x)) for x, y in _PROJECTION)]
    annotations = [
        {"x": x, "y": y, "textangle": angle, "showarrow": False}
        | {"text": f"{as_text(title)} ({low:.2g} to {high:.2g})"}
        for (x, y), angle, title, low, high in zip(places, angles, titles, lows, highs, strict=True)
    ]
    return new_figure(
        traces,
        height=400,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        annotations=annotations,
        showlegend=True,
    )


def _box() -> Trace:
    """The floor and the two far walls."""
    corners = [corner for corner in product((0, 1), repeat=3) if corner != (1, 0, 1)]
    edges = [pair for pair in combinations(corners, 2) if np.abs(np.subtract(*pair)).sum() == 1]
    x, y = (np.array([corner for edge in edges for corner in (*edge, [np.nan] * 3)]) @ _PROJECTION).T
    line = {"color": GRAY, "width": 1}
    return {"x": x, "y": y, "mode": "lines", "line": line, "showlegend": False, "hoverinfo": "skip"}
