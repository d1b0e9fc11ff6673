"""A trained model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Unpack

from swashplate import io
from swashplate.diagnosis import diagnosing
from swashplate.diagnosis.classifier import Classifier
from swashplate.diagnosis.evaluation import Evaluation
from swashplate.diagnosis.evidence import Spectrum, references_for
from swashplate.diagnosis.examples import Examples
from swashplate.diagnosis.recipe import Recipe
from swashplate.diagnosis.verdict import Verdict
from swashplate.diagnosis.views.orders import ENVELOPE_ORDERS
from swashplate.diagnosis.views.view import Floats
from swashplate.intake.layout import Layout
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Data, Source
from swashplate.parallel import map_work
from swashplate.storage import PathLike


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `train`, `load` or `retrain`, and never changed, so threads may share it.

    `held_out` scores the training clips, each by what the other folds taught.
    """

    recipe: Recipe
    examples: Examples
    classifier: Classifier
    held_out: Evaluation
    references: Sequence[Spectrum]
    elements: int | None
    seed: int

    def diagnose(
        self, source: Source, *, elements: int | None = None, **reading: Unpack[ReadOptions]
    ) -> Verdict:
        """Judge one file or recording. A bad one gets a status and a reason, not an exception."""
        return diagnosing.diagnose(self, source, elements, **reading)

    def diagnose_all(
        self, data: Data, *, elements: int | None = None, **reading: Unpack[ReadOptions]
    ) -> Iterator[Verdict]:
        """Judge every recording in `data`, in order, on all cores."""
        entries = io.list_entries(data, encoding=reading.get("encoding"))
        return map_work(
            partial(self.diagnose, elements=elements, **reading), entries, title="Diagnosing", remote=True
        )

    def retrain(self, data: Data, *, label: str = "label", **reading: Unpack[ReadOptions]) -> "Model":
        """A new model from this one's training features and more labelled recordings.

        A recording that was already in training takes its new label.
        """
        from swashplate.diagnosis.training import retrain

        return retrain(self, data, label, **reading)

    def save(self, path: PathLike) -> None:
        from swashplate.diagnosis.model_file import save

        save(self, path)

    @property
    def method(self) -> str:
        return self.recipe.method

    @property
    def layout(self) -> Layout:
        return self.recipe.layout

    @property
    def states(self) -> Sequence[str]:
        return self.examples.states

    @property
    def healthy(self) -> str | None:
        return self.examples.healthy

    @property
    def grades(self) -> Sequence[str]:
        return self.held_out.grades

    @property
    def notes(self) -> Sequence[str]:
        """What training left out, and what the model cannot do."""
        return self.held_out.notes

    @property
    def view_weights(self) -> dict[str, float]:
        """Each view's share of the vote, by title."""
        return {self.view_title(view): share for view, share in self.classifier.judges.usual.shares.items()}

    def view_title(self, name: str) -> str:
        return self.recipe.all_views[name].title

    def reference(self, rpm: float | None = None) -> Spectrum | None:
        """The healthy spectrum nearest to this speed, if one is within a tenth of it."""
        return next(iter(references_for(self.references, rpm)), None)

    @cached_property
    def healthy_envelope(self) -> Floats:
        is_healthy = self.examples.codes == self.states.index(str(self.healthy))
        return self.examples.features[ENVELOPE_ORDERS.name].mean(0, where=is_healthy[:, None, None])

    def __repr__(self) -> str:
        return (
            f"<Model {self.method}: {', '.join(self.states)}; held out {self.held_out.balanced_accuracy:.1%}>"
        )
