"""A model as JSON values and plain arrays.

The names of these classes and of their fields are the file format: changing one needs a new format
number and a migration.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from swashplate.diagnosis.classifier import Classifier
from swashplate.diagnosis.evaluation import Evaluation
from swashplate.diagnosis.evidence import Spectrum
from swashplate.diagnosis.examples import Examples, Origin
from swashplate.diagnosis.familiarity import Familiarity
from swashplate.diagnosis.judge import Judge, Judges
from swashplate.diagnosis.levels import LevelRange
from swashplate.diagnosis.methods.mhd_gabor_svm import SelectedMachine
from swashplate.diagnosis.methods.swsf_dbn import BeliefNetwork
from swashplate.diagnosis.model import Model
from swashplate.diagnosis.recipe import Recipe
from swashplate.intake.layout import Layout
from swashplate.learn.calibration import Calibration
from swashplate.learn.network import Network
from swashplate.learn.panel import Panel
from swashplate.learn.state_space import StateSpace
from swashplate.learn.support_vectors import SupportVectors
from swashplate.storage import PathLike, save_state, saved_state

_KIND = "diagnosis"
_PART_KEY = "$part"
_PARTS = {
    part.__name__: part
    for part in (
        Model, Recipe, Layout, Examples, Origin, Evaluation, Spectrum,
        Classifier, Familiarity, LevelRange, StateSpace, Judges, Judge, Calibration,
        Panel, SelectedMachine, SupportVectors, BeliefNetwork, Network,
    )
}  # fmt: skip


def save(model: Model, path: PathLike) -> None:
    heading = {"method": model.method, "states": model.states, "held_out": model.held_out.summary()}
    save_state(path, _KIND, heading | {"model": _plain(model)})


def load(path: PathLike) -> Model:
    """Open a model that `train` made. Loading runs no code from the file."""
    with saved_state(path, _KIND) as state:
        model: Model = _built(state["model"])
        model.recipe.views  # noqa: B018 - an unknown method is refused now, not at the first recording
        return model


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        parts = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        return {_PART_KEY: type(value).__name__, **parts}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _built(value: Any) -> Any:
    if isinstance(value, dict):
        items = {key: _built(item) for key, item in value.items() if key != _PART_KEY}
        return _PARTS[value[_PART_KEY]](**items) if _PART_KEY in value else items
    return [_built(item) for item in value] if isinstance(value, list) else value
