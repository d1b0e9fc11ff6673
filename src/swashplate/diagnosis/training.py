"""From labelled recordings to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from swashplate import io, pump
from swashplate.diagnosis import evidence, gathering
from swashplate.diagnosis.classifier import assess_unseen, fit_classifier
from swashplate.diagnosis.evaluation import answer_folds, collect_evaluation
from swashplate.diagnosis.examples import Examples
from swashplate.diagnosis.model import Model
from swashplate.diagnosis.recipe import Recipe
from swashplate.diagnosis.states import arrange_states, matching_state
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Data, Entry
from swashplate.learn.state_space import evenly_spaced
from swashplate.parallel import map_work, one_blas_thread

_MOST_REFERENCES = 12
_FEW_CLIPS = 2000  # on so few, weights chosen among many views would flatter the score that chose them


def train(
    data: Data,
    *,
    method: str = "auto",
    label: str = "label",
    group_by: str | None = None,
    healthy: str | None = None,
    grades: Sequence[str] | None = None,
    elements: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    **reading: Unpack[ReadOptions],
) -> Model:
    """Learn the states in `data`, and from held-out groups how far to trust the answers.

    `group_by` is the column whose values stand for what will be new in use: the pump, the load, the
    day. `grades` lists states from least to most worn. `elements` is the number of pistons, vanes or
    teeth. `settings` sets a paper's parameters by name. The model's `notes` say what was left out.
    """
    survey, notes = gathering.labelled_survey(data, label, group_by, **reading)
    arrange_states((str(entry.label) for entry in survey.kept), healthy, grades)  # fail before the long part
    stated = {pump.elements_in(entry.columns) for entry in survey.kept} - {None}
    recipe = gathering.plan_recipe(survey, method, settings, gathering.seconds_by_state(survey))
    if any(survey.speeds) and not recipe.uses_speed:
        notes.append("Some recordings have no speed, so no speed is used. Give the others theirs with --rpm.")
    scanner = gathering.feature_scanner(recipe, reading)
    examples, grades, left_out = gathering.gather(
        survey.kept, scanner, group_by=group_by, healthy=healthy, grades=grades
    )
    references = _references(recipe, survey.kept, examples.healthy, reading)
    elements = elements or (stated.pop() if len(stated) == 1 else None)
    return _fit(recipe, examples, references, grades, elements, seed, [*notes, *left_out])


def retrain(model: Model, data: Data, label: str, **reading: Unpack[ReadOptions]) -> Model:
    old, recipe = model.examples, model.recipe
    entries = io.list_entries(data, label=label, encoding=reading.get("encoding"))
    if unlabelled := [entry.name for entry in entries if not entry.label]:
        raise SwashplateError(f"{unlabelled[0]} has no state. Give each added recording a label.")
    entries = [
        replace(entry, label=matching_state(entry.label, old.states) or entry.label) for entry in entries
    ]
    scanner = gathering.feature_scanner(recipe, reading)
    origins, scans, notes = gathering.measure_recordings(entries, scanner, old.group_by)
    if no_speed := [scan.name for scan in scans if scan.measures.keys() != old.features.keys()]:
        raise SwashplateError(f"{no_speed[0]} has no speed, which this model needs. Give its rpm.")
    owners, start_s, features = gathering.stack_clips(scans)
    joined = replace(
        old,
        origins=[*old.origins, *origins],
        owners=np.r_[old.owners, owners + len(old.origins)],
        start_s=np.r_[old.start_s, start_s],
        features={view: np.concatenate([old.features[view], features[view]]) for view in features},
    ).without_repeats()
    labels = [origin.state for origin in joined.origins]
    kept_healthy = old.healthy if old.healthy in labels else None
    states, healthy, grades = arrange_states(
        labels, kept_healthy, [one for one in model.grades if one in labels]
    )
    examples = replace(joined, states=states, healthy=healthy)
    references = [*model.references, *_references(recipe, entries, healthy, reading)][-2 * _MOST_REFERENCES :]
    return _fit(recipe, examples, references, grades, model.elements, model.seed, notes)


def _fit(
    recipe: Recipe,
    examples: Examples,
    references: Sequence[evidence.Spectrum],
    grades: Sequence[str],
    elements: int | None,
    seed: int,
    notes: Sequence[str],
) -> Model:
    with one_blas_thread:
        training = fit_classifier(recipe, examples, seed)
    answers = training.held_out.answers()
    if not len(answers.probabilities) or (len(recipe.views.voting) > 1 and len(examples.codes) <= _FEW_CLIPS):
        answers = answer_folds(partial(assess_unseen, recipe, seed, examples), training.split)
    thresholds = training.classifier.bench.judge.thresholds
    if silent := [
        state for state, threshold in zip(examples.states, thresholds, strict=True) if threshold > 1
    ]:
        notes = [
            *notes,
            f"Held-out recordings were too few or too often wrong to ever name {', '.join(silent)}: "
            "the verdict will be `unsure`. Add recordings of more groups.",
        ]
    held_out = collect_evaluation(
        recipe.method, examples, training.split, answers, grades=grades, notes=notes
    )
    return Model(recipe, examples, training.classifier, held_out, references, elements, seed)


def _references(
    recipe: Recipe, entries: Sequence[Entry], healthy: str | None, reading: ReadOptions
) -> list[evidence.Spectrum]:
    """Spectra of a few healthy recordings, spread over the speeds."""
    if recipe.layout.is_process:
        return []
    candidates = sorted(
        (entry for entry in entries if entry.label == healthy), key=lambda entry: entry.rpm or 0
    )
    chosen = [candidates[index] for index in evenly_spaced(len(candidates), _MOST_REFERENCES)]
    scanner = partial(
        recipe.scan, measure=lambda clips, _: evidence.spectrum_sums(clips, recipe.layout), **reading
    )
    return [
        evidence.mean_spectrum(scan.measures, len(scan.start_s), scan.rpm)
        for scan in map_work(scanner, chosen, remote=True)
        if scan.status == "scored"
    ]
