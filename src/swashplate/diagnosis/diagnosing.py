"""One recording and one model into a verdict."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from swashplate import io, pump
from swashplate.diagnosis import evidence
from swashplate.diagnosis.conclusion import conclude
from swashplate.diagnosis.verdict import Timeline, Verdict, fitting_grades
from swashplate.diagnosis.views.orders import ENVELOPE_ORDERS
from swashplate.diagnosis.views.view import Floats
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.intake.scanning import Scan
from swashplate.io.entry import Source
from swashplate.parallel import one_blas_thread

if TYPE_CHECKING:
    from swashplate.diagnosis.model import Model

_ENVELOPE = ENVELOPE_ORDERS.name


def diagnose(model: "Model", source: Source, elements: int | None, **reading: Unpack[ReadOptions]) -> Verdict:
    entry = io.as_entry(source)
    try:
        elements = pump.elements_in(entry.columns) or elements or model.elements
    except SwashplateError as error:
        return Verdict(entry.name, "unreadable", str(error), failed=True)
    with one_blas_thread:
        scan = model.recipe.scan(entry, partial(_assess, model), cover_tail=True, **reading)
    notes = [problem.message for problem in scan.problems if problem.message not in scan.reason]
    if scan.status != "scored":
        return Verdict(
            scan.name, scan.status, scan.reason, rpm=scan.rpm, time=scan.time, notes=notes, failed=scan.failed
        )

    means = {key: values.mean(0) for key, values in scan.measures.items()}
    probabilities = dict(zip(model.states, means["probabilities"].tolist(), strict=True))
    spectrum, rpm, lines = None, scan.rpm, []
    if not model.layout.is_process:
        spectrum = evidence.mean_spectrum(scan)
        rpm = evidence.true_rpm(spectrum, elements)
        lines = _risen_lines(model, scan, spectrum, rpm, elements, means.get(_ENVELOPE))
    status, reason, views = conclude(model, scan, means, lines)
    best = int(means["probabilities"].argmax())
    return Verdict(
        scan.name,
        status,
        reason,
        state=model.states[best] if status == "diagnosed" else None,
        probabilities=probabilities,
        novelty=float(means["novelty"][best]),
        grades=fitting_grades(probabilities, model.grades) if status != "unfamiliar" else (),
        views=views,
        lines=lines,
        rpm=rpm,
        pumping_hz=rpm / 60 * elements if rpm and elements else None,
        time=scan.time,
        notes=notes,
        timeline=Timeline(scan.start_s, scan.measures["probabilities"]),
        spectrum=spectrum,
    )


def _assess(model: "Model", samples: NDArray[np.float32], rpm: float | None) -> dict[str, Floats]:
    """Scoring each batch at once means that a long recording's features are never held."""
    features, judges = model.recipe.measure(samples, rpm), model.classifier.judges
    opinions, lacks_speed = model.classifier.opinions(features), model.recipe.lacks_speed(rpm)
    judge = judges.for_recording(lacks_speed)
    excess = model.classifier.excess(features)
    measures = judge.assess(opinions, excess)._asdict() | {"excess": excess}
    measures["logits"] = judge.logits_by_view(opinions)
    measures["remoteness"] = np.stack([opinions.remoteness[view] for view in judge.watchers], axis=1)
    if _ENVELOPE in features:
        measures[_ENVELOPE] = features[_ENVELOPE]
    return measures if model.layout.is_process else measures | evidence.spectrum_sums(samples, model.layout)


def _risen_lines(
    model: "Model",
    scan: Scan,
    spectrum: evidence.Spectrum,
    rpm: float | None,
    elements: int | None,
    envelope: Floats | None,
) -> list[evidence.RisenLine]:
    lines = []
    if rpm:
        humming = [problem.channel for problem in scan.problems if problem.kind == "hum"]
        lines = evidence.risen_pump_lines(spectrum, rpm, model.references, elements, model.layout, humming)
    if envelope is not None and model.healthy:
        shaft_hz = model.recipe.shaft_hz(spectrum.rpm)
        rises = envelope - model.healthy_envelope
        lines += evidence.risen_envelope_lines(rises, shaft_hz, rpm, elements, model.layout)
    return sorted(lines, key=lambda line: -line.rise_db)
