"""The first paper: Gabor histograms of decomposed windows, NSGA-II selection, an RBF SVM."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from swashplate import features, learn
from swashplate.diagnosis.methods.method import (
    Lesson,
    Method,
    Settings,
    Views,
    mean_over_windows,
    parameters_of,
    window_views,
)
from swashplate.diagnosis.splits import split_clips
from swashplate.diagnosis.views.view import Floats
from swashplate.intake.layout import Layout
from swashplate.learn.state_space import Codes
from swashplate.learn.support_vectors import SupportVectors

_SELECTION_FOLDS = 3


@dataclass(frozen=True, eq=False)
class SelectedMachine:
    """The front gives the accuracy that the search reached with each number of features."""

    columns: Codes
    machine: SupportVectors
    front_counts: Codes
    front_accuracy: Floats

    def scores(self, X: Floats) -> Floats:
        return mean_over_windows(self.machine.scores, X[..., self.columns])


def _defaults() -> Settings:
    return {
        "cut": {"window": 4095},
        "features": parameters_of(features.MHDGaborHistogram()),
        "search": parameters_of(learn.NSGA2Selector(), "C", "gamma", "cv", "random_state"),
        "machine": {"C": 1.0, "svm_gamma": None},
    }


def _views(_layout: Layout, settings: Settings, _least_samples: int) -> Views:
    window, chosen = settings["cut"]["window"], settings["features"]

    def names() -> list[str]:
        return list(features.MHDGaborHistogram(**chosen).fit(np.zeros((1, window))).get_feature_names_out())

    return window_views(
        "gabor", "image texture", window, partial(features.mhd_gabor_histogram, **chosen), names
    )


def _fit(lesson: Lesson) -> SelectedMachine:
    X = lesson.features.reshape(-1, lesson.features.shape[-1])
    codes, units = (np.repeat(each, lesson.features.shape[1]) for each in (lesson.codes, lesson.units))
    machine = {"C": lesson.settings["machine"]["C"], "gamma": lesson.settings["machine"]["svm_gamma"]}
    everything = np.arange(len(X))
    splits = split_clips(codes, units, units, most_folds=_SELECTION_FOLDS).sides() or [
        (everything, everything)
    ]
    search = learn.NSGA2Selector(**lesson.settings["search"], **machine, cv=splits, random_state=lesson.seed)
    columns = search.fit(X, codes).get_support(indices=True)
    fitted = learn.SVMClassifier(**machine).fit(X[:, columns], codes)
    return SelectedMachine(columns, fitted.machine_, search.front_counts_, search.front_accuracy_)


MHD_GABOR_SVM = Method("mhd-gabor-svm", _defaults, _views, _fit, folds=3)
