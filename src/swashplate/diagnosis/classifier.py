"""Fitting a method's experts, and the limits on their answers, to training clips."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swashplate.diagnosis.examples import Examples
from swashplate.diagnosis.familiarity import Familiarity, fit_familiarity
from swashplate.diagnosis.judge import Answers, Assessment, Judges, Opinions, fit_judge, pair_judges
from swashplate.diagnosis.levels import LevelRange, fit_level_range
from swashplate.diagnosis.methods import method_named
from swashplate.diagnosis.methods.method import Expert, Lesson
from swashplate.diagnosis.recipe import Features, Recipe
from swashplate.diagnosis.splits import Split
from swashplate.diagnosis.views.orders import ENVELOPE_ORDERS, WHITENED_ORDERS
from swashplate.learn.state_space import Codes, Floats
from swashplate.parallel import map_work

_ENOUGH_TO_SUSPECT = 12  # recordings


@dataclass(frozen=True, eq=False)
class Classifier:
    experts: Mapping[str, Expert]
    familiarity: Mapping[str, Familiarity]
    judges: Judges
    levels: LevelRange | None

    def excess(self, features: Features) -> Floats:
        clips = len(next(iter(features.values())))
        return (
            self.levels.excess(features)
            if self.levels
            else np.zeros((clips, len(self.judges.usual.thresholds)))
        )

    def opinions(self, features: Features) -> Opinions:
        return Opinions(
            {
                view: expert.scores(features[view])
                for view, expert in self.experts.items()
                if view in features
            },
            {
                view: one.remoteness(features[view])
                for view, one in self.familiarity.items()
                if view in features
            },
        )


class Training(NamedTuple):
    """`held_out` assesses the tested clips, each by experts that were fitted to the other folds."""

    classifier: Classifier
    split: Split
    held_out: Assessment
    suspects: Codes  # recordings whose labels seem wrong


def fit_classifier(recipe: Recipe, examples: Examples, seed: int) -> Training:
    """With nothing to hold out, the classifier ranks the states but never names one."""
    split, codes = examples.split(method_named(recipe.method).folds), examples.codes
    voting, watching = ([view.name for view in views] for views in recipe.views)
    everything = np.arange(len(codes))
    tasks = [(view, *sides) for sides in [(everything, everything[:0]), *split.sides()] for view in voting]

    def lesson(view: str, train: Codes, test: Codes) -> tuple[str, Lesson, Floats]:
        X = examples.features[view]
        return (
            recipe.method,
            Lesson(X[train], codes[train], split.units[train], recipe.settings, seed),
            X[test],
        )

    lessons = (lesson(*task) for task in tasks)
    results = list(map_work(_learn, lessons, title="Training", total=len(tasks), remote=True))
    experts = dict(zip(voting, results, strict=False))
    shapes = {view: expert.scores(examples.features[view][:1]).shape[1:] for view, expert in experts.items()}
    scores = {view: np.zeros((len(codes), *shape), np.float32) for view, shape in shapes.items()}
    for (view, _, test), result in zip(tasks[len(voting) :], results[len(voting) :], strict=True):
        scores[view][test] = result

    watched = map_work(lambda view: fit_familiarity(examples.features[view], codes, split.units), watching)
    familiarity, remoteness = (dict(zip(watching, part, strict=True)) for part in zip(*watched, strict=True))
    opinions, tested = Opinions(scores, remoteness), split.folds >= 0
    judges = _fit_judges(recipe, examples, opinions, tested)
    held_out = judges.usual.assess(opinions.rows(tested))
    suspects = _suspects(held_out.probabilities, codes[tested], examples.owners[tested])
    if len(suspects):
        judges = _fit_judges(recipe, examples, opinions, tested & ~np.isin(examples.owners, suspects))
        held_out = judges.usual.assess(opinions.rows(tested))
    classifier = Classifier(experts, familiarity, judges, fit_level_range(examples.features, codes))
    return Training(classifier, split, held_out, suspects)


def _fit_judges(recipe: Recipe, examples: Examples, opinions: Opinions, chosen: NDArray[np.bool_]) -> Judges:
    held_out, facts = opinions.rows(chosen), (examples.codes[chosen], examples.owners[chosen])
    judge = fit_judge(held_out, *facts)
    if line_views := [view.name for view in recipe.views.voting if view.order_edges]:
        return pair_judges(
            judge, fit_judge(held_out.without(line_views), *facts), lineless=_lineless_faults(examples)
        )
    return Judges(judge)


def _suspects(probabilities: Floats, codes: Codes, owners: Codes) -> Codes:
    """The odd recording that is wrong where nearly all are right. One bad label must not silence a state."""
    recordings = np.unique(owners)
    wrong = (
        np.bincount(owners, probabilities.argmax(1) != codes)[recordings]
        > np.bincount(owners)[recordings] / 2
    )
    allowed = max(1, len(recordings) // 100) if len(recordings) >= _ENOUGH_TO_SUSPECT else 0
    return recordings[wrong] if wrong.sum() <= allowed else recordings[:0]


def assess_unseen(recipe: Recipe, seed: int, examples: Examples, sides: tuple[Codes, Codes]) -> Answers:
    """Train from scratch on one side, weights and limits included, and judge the other."""
    train, test = sides
    classifier = fit_classifier(recipe, examples.rows(train), seed).classifier
    features = examples.rows(test).features
    return classifier.judges.usual.assess(
        classifier.opinions(features), classifier.excess(features)
    ).answers()


def _learn(task: tuple[str, Lesson, Floats]) -> Any:
    """The expert's scores on the test clips or, if there are none, the expert."""
    method, lesson, test = task
    expert = method_named(method).fit(lesson)
    return expert.scores(test) if len(test) else expert


def _lineless_faults(examples: Examples) -> list[int]:
    """Faults with far weaker envelope lines than another state. Healthy is rightly known by having none."""
    envelopes = [examples.features[view.name] for view in (ENVELOPE_ORDERS, WHITENED_ORDERS)]
    heights = np.array(
        [
            sum(np.square(X[examples.codes == code].mean(0)).sum() for X in envelopes)
            for code in range(len(examples.states))
        ]
    )
    is_weak = heights < min(1.5 * heights.min(), heights.max() / 2)
    return [code for code in np.flatnonzero(is_weak).tolist() if examples.states[code] != examples.healthy]
