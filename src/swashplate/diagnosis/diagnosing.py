"""One recording and one model into a verdict."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from swashplate import io, pump
from swashplate.diagnosis import evidence, reasons
from swashplate.diagnosis.judge import Assessment, Judge
from swashplate.diagnosis.verdict import Status, Timeline, Verdict, fitting_grades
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
_CHANGED_SHARE = 0.05  # of the clips: more than stray errors would be


def diagnose(model: "Model", source: Source, elements: int | None, **reading: Unpack[ReadOptions]) -> Verdict:
    entry = io.as_entry(source)
    try:
        elements = pump.elements_in(entry.columns) or elements or model.elements
    except SwashplateError as error:
        return Verdict(entry.name, "unreadable", str(error), failed=True)
    with one_blas_thread:
        scan = model.recipe.scan(entry, partial(_assess, model), **reading)
    notes = [problem.message for problem in scan.problems if problem.message not in scan.reason]
    if scan.status != "scored":
        return Verdict(
            scan.name, scan.status, scan.reason, rpm=scan.rpm, time=scan.time, notes=notes, failed=scan.failed
        )

    means = {key: values.mean(0) for key, values in scan.measures.items()}
    probabilities = dict(zip(model.states, means["probabilities"].tolist(), strict=True))
    spectrum, rpm, lines = None, scan.rpm, []
    if not model.layout.is_process:
        spectrum = evidence.mean_spectrum(scan.measures, len(scan.start_s), scan.rpm)
        rpm = evidence.true_rpm(spectrum, elements)
        lines = _risen_lines(model, scan, spectrum, rpm, elements, means.get(_ENVELOPE))
    status, reason, views = _conclude(model, scan, means, lines)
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


def _conclude(
    model: "Model", scan: Scan, means: Mapping[str, Floats], lines: Sequence[evidence.RisenLine]
) -> tuple[Status, str, dict[str, float]]:
    """The status, its reason, and each view's share in it."""
    states, bench = model.states, model.classifier.bench
    best, second = np.argsort(-means["probabilities"], kind="stable")[:2].tolist()
    rival = states.index(model.healthy) if model.healthy and model.healthy != states[best] else second
    lacks_speed = model.recipe.uses_speed and not scan.rpm
    judge = bench.judge_for(lacks_speed)
    views = _view_shares(model, judge, means["logits"][:, best] - means["logits"][:, rival])

    status = Assessment(*(means[part][None] for part in Assessment._fields)).statuses()[0]
    if status == "unfamiliar" and abs(excess := means["excess"][best]) > 1:
        return "unfamiliar", reasons.odd_level(states[best], louder=excess > 0), views
    if status == "unfamiliar":
        farthest = np.argsort(-means["remoteness"][:, best], kind="stable")[:2]
        titles = [model.view_title(judge.watchers[view]) for view in farthest]
        return "unfamiliar", reasons.unfamiliar(titles), views
    clips = Assessment(*(scan.measures[part] for part in Assessment._fields))
    named = clips.probabilities.argmax(1)
    others = np.flatnonzero((clips.statuses() == "diagnosed") & (named != best))
    if len(others) >= max(2, _CHANGED_SHARE * len(named)):
        other, start_s = states[named[others[0]]], scan.start_s[others[0]]
        return "unsure", reasons.changing(states[best], other, start_s, len(others) / len(named)), views
    if status == "unsure":
        ranked = [(states[code], means["probabilities"][code]) for code in (best, second)]
        lineless = best in bench.lineless
        reason = reasons.unsure(ranked, judge.thresholds[best], lacks_speed=lacks_speed, lineless=lineless)
        return "unsure", reason, views
    shown = () if states[best] == model.healthy else lines
    return "diagnosed", reasons.diagnosed(states[best], states[rival], views, shown), views


def _assess(model: "Model", samples: NDArray[np.float32], rpm: float | None) -> dict[str, Floats]:
    """Scoring each batch at once means that a long recording's features are never held."""
    features, bench = model.recipe.measure(samples, rpm), model.classifier.bench
    opinions, lacks_speed = model.classifier.opinions(features), model.recipe.uses_speed and not rpm
    judge = bench.judge_for(lacks_speed)
    excess = model.classifier.excess(features)
    measures = judge.assess(opinions, excess)._asdict() | {"excess": excess}
    measures["logits"] = judge.logits_by_view(opinions)
    measures["remoteness"] = np.stack([opinions.remoteness[view] for view in judge.watchers], axis=1)
    if _ENVELOPE in features:
        measures[_ENVELOPE] = features[_ENVELOPE]
    return measures if model.layout.is_process else measures | evidence.spectrum_sums(samples, model.layout)


def _view_shares(model: "Model", judge: Judge, pushes: Floats) -> dict[str, float]:
    """Largest first; a view that speaks for the rival has a negative share."""
    shares = (pushes / (np.abs(pushes).sum() or 1)).tolist()
    pairs = sorted(zip(judge.shares, shares, strict=True), key=lambda pair: -pair[1])
    return {model.view_title(view): share for view, share in pairs}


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
