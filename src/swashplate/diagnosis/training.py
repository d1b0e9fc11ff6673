"""From labelled recordings to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from swashplate import io, pump
from swashplate.diagnosis import evidence, gathering, listing, planning
from swashplate.diagnosis.classifier import assess_unseen, fit_classifier
from swashplate.diagnosis.evaluation import Evaluation, answer_folds, collect_evaluation
from swashplate.diagnosis.examples import Examples
from swashplate.diagnosis.model import Model
from swashplate.diagnosis.recipe import Recipe
from swashplate.diagnosis.states import arrange_states, matching_state
from swashplate.diagnosis.views.indicators import INDICATORS, log_rms
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Data, Entry
from swashplate.learn.state_space import evenly_spaced
from swashplate.parallel import map_work, one_blas_thread

_MOST_REFERENCES = 12
_FEW_RECORDINGS = 20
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
    survey, notes = listing.labelled_survey(data, label, group_by, healthy, grades, **reading)
    stated = {pump.elements_in(entry.columns) for entry in survey.kept} - {None}
    recipe = planning.plan_recipe(survey, method, settings)
    notes += planning.notes_on(recipe, survey)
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
    again = {origin.fingerprint for origin in origins}
    references = [one for one in model.references if one.fingerprint not in again]
    references = [*references, *_references(recipe, entries, healthy, reading)][-2 * _MOST_REFERENCES :]
    if not recipe.layout.is_process:
        quietest = np.minimum(recipe.layout.quietest, np.exp(log_rms(features[INDICATORS.name]).min(0)))
        recipe = replace(recipe, layout=replace(recipe.layout, quietest=quietest.tolist()))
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
    training.split.required_sides()
    classifier, answers = training.classifier, training.held_out.answers()
    if len(recipe.views.voting) > 1 and len(examples.codes) <= _FEW_CLIPS:
        answers = answer_folds(partial(assess_unseen, recipe, seed, examples), training.split)
    held_out = collect_evaluation(
        recipe.method, examples, training.split, answers, grades=grades, notes=notes
    )
    if _rests_on_luck(examples, held_out):
        classifier = replace(classifier, judges=classifier.judges.silenced())
    suspects = [examples.origins[owner] for owner in training.suspects]
    warnings = [
        f"{one.name} does not look like {one.state} when held out. Check its label." for one in suspects
    ]
    if silent := np.array(examples.states)[classifier.judges.usual.thresholds > 1].tolist():
        warnings.append(
            f"Held-out recordings were too few or too often wrong to ever name {', '.join(silent)}: "
            "the verdict will be `unsure`. Check the labels, and add recordings of more groups."
        )
    held_out = replace(held_out, notes=[*held_out.notes, *warnings])
    return Model(recipe, examples, classifier, held_out, references, elements, seed)


def _rests_on_luck(examples: Examples, held_out: Evaluation) -> bool:
    """On few recordings some view fits by chance, which only a poor score from scratch reveals.

    Two groups are exempt: trained on one alone, no method can learn which views carry over.
    """
    halfway_from_chance = (1 + 1 / len(examples.states)) / 2
    has_two_groups = len({origin.group for origin in examples.origins} - {None}) == 2
    is_small = len(examples.origins) < _FEW_RECORDINGS and not has_two_groups
    return is_small and held_out.balanced_accuracy < halfway_from_chance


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
        evidence.mean_spectrum(scan)
        for scan in map_work(scanner, chosen, remote=True)
        if scan.status == "scored"
    ]
