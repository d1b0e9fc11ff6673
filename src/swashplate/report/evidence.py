"""Figures by which an engineer can check a verdict or a health reading."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from plotly.graph_objects import Figure

from swashplate import io
from swashplate.diagnosis.evidence import RisenLine, Spectrum, true_rpm
from swashplate.diagnosis.model import Model
from swashplate.diagnosis.verdict import Verdict
from swashplate.health.baselines import Baseline
from swashplate.health.reading import Reading
from swashplate.intake.layout import Layout
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Source
from swashplate.recording import channel_title
from swashplate.report.signals import channel_axis, curve_trace, frequency_figure, log_scale, low_range_hz
from swashplate.report.sketching import MOST_CHANNELS
from swashplate.report.style import INK, as_label, axis, new_figure, series_style
from swashplate.report.thinning import Curve

_BANDS = 250
_HEALTHY, _HEALTHY_FILL = "#98a2ad", "#dde1e6"
_SEEN_PROBABILITY = 0.02


def comparison_figure(
    measured: Spectrum,
    healthy: Spectrum | None,
    layout: Layout,
    *,
    elements: int | None = None,
    risen: Sequence[RisenLine] = (),
    whole: bool = False,
) -> Figure:
    """A spectrum over the healthy one: where the pump's lines lie, or the `whole` band in even steps."""
    rpm = None if whole else true_rpm(measured, elements)
    low_hz = max([low_range_hz(rpm, elements), *(1.05 * line.frequency_hz for line in risen)])
    top_hz = min(layout.band_hz, np.inf if whole else low_hz)
    panels, notes = [], []
    for row, unit in enumerate(layout.units[:MOST_CHANNELS]):
        title, own = channel_title(layout.channels, row), _amplitudes(measured, row, top_hz, whole)
        curves, traces = [own], [curve_trace(own, "this recording", listed=not row)]
        if healthy:
            curves.append(_amplitudes(healthy, row, top_hz, whole))
            filled = {"fill": "tozeroy", "fillcolor": _HEALTHY_FILL}
            traces.insert(0, curve_trace(curves[-1], "healthy", _HEALTHY, listed=not row) | filled)
        panels.append((channel_axis(title, f"{unit or '1'}/√Hz", **log_scale(curves)), traces))
        for line in () if whole else (line for line in risen if line.channel == title):
            nearest = np.argsort(np.abs(own.x - line.frequency_hz))[:3]
            place = {"x": line.frequency_hz, "y": np.log10(own.y[nearest].max()), "yref": f"y{row + 1}"}
            look = {"showarrow": False, "yshift": 9, "font": {"size": 10, "color": INK}, "bgcolor": "white"}
            notes.append(place | look | {"text": f"+{line.rise_db:.0f}", "borderpad": 0})
    return frequency_figure(panels, top_hz, rpm, elements, notes)


def verdict_figure(model: Model, verdict: Verdict, *, whole: bool = False) -> Figure | None:
    """The recording over the model's healthy reference. None if the verdict has no spectrum."""
    if verdict.spectrum is None:
        return None
    elements = round(60 * verdict.pumping_hz / verdict.rpm) if verdict.pumping_hz and verdict.rpm else None
    risen = [line for line in verdict.lines if not line.name.startswith("envelope")]
    healthy = model.reference(verdict.rpm)
    return comparison_figure(
        verdict.spectrum, healthy, model.layout, elements=elements, risen=risen, whole=whole
    )


def reading_figure(
    baseline: Baseline,
    reading: Reading,
    source: Source,
    *,
    whole: bool = False,
    **options: Unpack[ReadOptions],
) -> Figure | None:
    """The recording behind a reading, over its baseline. None if it was not scored, or is process data."""
    known, dated = baseline.reference(reading), baseline.in_force(reading.pump, reading.time)
    if not (known and dated and len(known.frequencies_hz)):
        return None
    entry, gauge = io.as_entry(source), dated.gauge
    measured = Spectrum(
        *gauge.spectrum(entry, **options), entry.rpm or options.get("rpm") or known.regime.rpm
    )
    healthy = Spectrum(known.frequencies_hz, known.density)
    return comparison_figure(measured, healthy, gauge.layout, elements=gauge.elements, whole=whole)


def timeline_figure(verdict: Verdict) -> Figure | None:
    """Each state's probability, clip by clip. None unless several clips were scored."""
    if not (verdict.timeline and verdict.probabilities and len(verdict.timeline.start_s) > 1):
        return None
    start_s, probabilities = verdict.timeline
    traces = []
    for index, (state, column) in enumerate(zip(verdict.probabilities, probabilities.T, strict=True)):
        if column.max() >= _SEEN_PROBABILITY:
            x, y = Curve(start_s, column).thinned()
            mode = "lines+markers" if len(x) <= 60 else "lines"
            traces.append({"x": x, "y": y, "name": as_label(state), "mode": mode, **series_style(index)})
    y_axis = axis("Probability", range=[-0.04, 1.06], tickformat=".0%")
    return new_figure(traces, height=220, xaxis=axis("Start of clip (s)"), yaxis=y_axis, showlegend=True)


def _amplitudes(spectrum: Spectrum, row: int, top_hz: float, in_bands: bool) -> Curve:
    frequencies_hz, density = Curve(spectrum.frequencies_hz, spectrum.density[row]).up_to(top_hz)
    if in_bands:  # the scatter of single bins would hide a broad rise
        starts = np.unique(
            np.searchsorted(frequencies_hz, np.linspace(0, frequencies_hz[-1], _BANDS, endpoint=False))
        )
        counts = np.diff(starts, append=len(density))
        frequencies_hz, density = (
            np.add.reduceat(values, starts) / counts for values in (frequencies_hz, density)
        )
    return Curve(frequencies_hz, np.sqrt(density))
