"""From labelled recordings to a recipe and its training clips."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from swashplate import intake, io
from swashplate.diagnosis.examples import Examples, Origin
from swashplate.diagnosis.methods import method_named
from swashplate.diagnosis.recipe import Recipe, clip_lengths
from swashplate.diagnosis.states import arrange_states
from swashplate.errors import SwashplateError
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Data, Entry
from swashplate.learn.state_space import evenly_spaced
from swashplate.parallel import map_work

_MOST_CLIPS = 20_000  # more clips of the same recordings add time and size, but little knowledge

Scanner = Callable[[Entry], intake.Scan]


class Gathered(NamedTuple):
    """`notes` say what was left out, and why."""

    examples: Examples
    grades: list[str]
    notes: list[str]


def labelled_survey(
    data: Data, label: str, group_by: str | None, **reading: Unpack[ReadOptions]
) -> tuple[intake.Survey, list[str]]:
    """Check what can be checked before any features are computed."""
    entries = io.list_entries(data, label=label, encoding=reading.get("encoding"))
    labelled = [entry for entry in entries if entry.label]
    if not labelled:
        raise SwashplateError(
            "No recording has a state. Put each state's recordings in a sub-folder of that name, "
            "or list them in a labels.csv with the columns file and label."
        )
    arrange_states((str(entry.label) for entry in labelled), None, None)
    if group_by and not any(group_of(entry, group_by) for entry in labelled):
        columns = ", ".join(dict.fromkeys(name for entry in labelled for name in entry.columns))
        raise SwashplateError(
            f"--group-by {group_by} names no column with values. The columns are: {columns}."
        )
    survey = intake.survey(labelled, **reading)
    left_out = [*survey.left_out, *((entry, "It has no state.") for entry in entries if not entry.label)]
    return survey, [f"Left out {entry.name}: {reason}" for entry, reason in left_out]


def group_of(entry: Entry, group_by: str | None) -> str | None:
    if not group_by:
        return None
    key = io.name_key(group_by)
    value = next((text for name, text in entry.columns.items() if io.name_key(name) == key), None)
    return io.name_key(str(value or {"pump": entry.pump, "rpm": entry.rpm}.get(key) or "")) or None


def seconds_by_state(survey: intake.Survey) -> dict[str | None, list[float]]:
    lengths = defaultdict(list)
    for entry, seconds in zip(survey.kept, survey.seconds, strict=True):
        lengths[entry.label].append(seconds)
    return lengths


def plan_recipe(
    survey: intake.Survey,
    method: str,
    settings: Mapping[str, Any] | None,
    lengths: Mapping[Any, Sequence[float]],
    *,
    learns: bool = True,
) -> Recipe:
    chosen = method_named(method).settings(settings, learns=learns)
    clip, least = clip_lengths(survey.layout, lengths, chosen.get("cut", {}).get("window"))
    recipe = Recipe(method, chosen, survey.layout, clip, least, all(survey.speeds))
    recipe.measure(np.ones((1, 1, least), np.float32), None)  # a bad setting fails here, once
    return recipe


def feature_scanner(recipe: Recipe, reading: ReadOptions) -> Scanner:
    return partial(recipe.scan, measure=recipe.measure, whole_clips=True, **reading)


def gather(
    entries: Sequence[Entry],
    scanner: Scanner,
    *,
    group_by: str | None,
    healthy: str | None,
    grades: Sequence[str] | None,
) -> Gathered:
    origins, scans, notes = measure_recordings(entries, scanner, group_by)
    states, healthy, ordered = arrange_states((origin.state for origin in origins), healthy, grades)
    return Gathered(Examples(states, healthy, group_by, origins, *stack_clips(scans)), ordered, notes)


def measure_recordings(
    entries: Sequence[Entry], scanner: Scanner, group_by: str | None
) -> tuple[list[Origin], list[intake.Scan], list[str]]:
    """The recordings that could be scored, and a note on each of the others."""
    origins, scans, notes = [], [], []
    for entry, scan in zip(entries, map_work(scanner, entries, title="Measuring", remote=True), strict=True):
        if scan.failed:
            raise SwashplateError(scan.reason)
        if scan.status == "scored":
            origins.append(Origin(entry.name, str(entry.label), group_of(entry, group_by), scan.fingerprint))
            scans.append(scan)
        else:
            notes.append(f"Left out {entry.name}: {scan.reason}")
    if not scans:
        raise SwashplateError(f"No recording is usable. {notes[0]}")
    return origins, scans, notes


def stack_clips(scans: Sequence[intake.Scan]) -> tuple[Any, Any, dict[str, Any]]:
    """Each clip's recording, start and features. The longest recordings are thinned to fit the limit."""
    counts = np.array([len(scan.start_s) for scan in scans])
    most = int(counts.max())
    while most > 2 and np.minimum(counts, most).sum() > _MOST_CLIPS:
        most = most * 9 // 10
    kept = [evenly_spaced(count, most) if count > most else slice(None) for count in counts]
    pairs = list(zip(scans, kept, strict=True))
    views = [view for view in scans[0].measures if all(view in scan.measures for scan in scans)]
    return (
        np.repeat(np.arange(len(scans)), np.minimum(counts, most)),
        np.concatenate([scan.start_s[rows] for scan, rows in pairs]),
        {view: np.concatenate([scan.measures[view][rows] for scan, rows in pairs]) for view in views},
    )
