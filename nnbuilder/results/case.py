"""A model on some labelled rows, and whether it does clearly better on them than another."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Split, spread_over
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.examples import LEAST_VALIDATION_ROWS
from nnbuilder.model.intervals import is_above_zero
from nnbuilder.model.labelled import Labelled
from nnbuilder.model.metrics import Metrics, measure
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values, winners
from nnbuilder.project.document import Project, data_of

Whose = Literal["held-out", "validation", "training", "labelled"]
MOST_CHOOSING_ROWS = 50_000
LEAST_GAIN = 0.03
"""Two near twins differ surely, and by nothing that matters. A loss must differ by this share to be remarked on."""
WORST_ERROR = 1e100
"""An answer that overflowed counts as this, so that errors can still be subtracted and squared."""


@dataclass(frozen=True, eq=False)
class Case(Labelled):
    model: Model
    whose: Whose = "labelled"
    spares_validation: bool = False
    """The model has learned from none of the validation rows."""

    @classmethod
    def of(cls, project: Project) -> "Case":
        """On the held-out rows, if there are any."""
        data, split = data_of(project), project.split
        if not (project.fits_data and len(split.training)):
            raise Refusal("Give every input and output node a column of the data, and its results appear here.")
        spares = project.history.spares_validation and len(split.validation) >= LEAST_VALIDATION_ROWS
        case = cls(project.model, data, split, split.training, "training", spares)
        return replace(case, rows=split.held_out, whose="held-out") if len(split.held_out) else case

    @cached_property
    def for_choosing(self) -> "Case":
        """Whatever is chosen must be chosen without the held-out rows, or their score would flatter it."""
        if self.spares_validation:
            return replace(self, rows=self.split.validation, whose="validation")
        if self.whose != "held-out":
            return self
        rows = self.split.training
        return replace(self, rows=rows[spread_over(len(rows), MOST_CHOOSING_ROWS)], whose="training")

    def some_rows(self, most: int) -> Rows:
        """From all over the table, and not every so many, which would fall in step with the hours of a series."""
        rows = np.flatnonzero(self.data.has_target)
        return np.sort(np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False))

    @cached_property
    def answers(self) -> Array:
        """Each class's probability, or each target's value."""
        with np.errstate(all="ignore"):
            return self.output.decode(Evaluator.of(self.model.network).outputs(self.examples.x).astype(np.float64))

    @cached_property
    def guesses(self) -> Array:
        """Like `answers`, for a model that knows only the training rows' targets."""
        return np.broadcast_to(self.output.decode(self.usual[None]), self.answers.shape)

    @cached_property
    def actual(self) -> Array:
        """Rows × targets, for a regression."""
        return np.column_stack([self.data.table[name].values[self.rows] for name in self.output.names])

    def errors(self, by_loss: bool = False, is_guessing: bool = False) -> Array:
        """For each row: whether it is wrong, or its squared miss. Where a class is rare, its loss."""
        answers = self.guesses if is_guessing else self.answers
        with np.errstate(all="ignore"):
            if isinstance(self.output, Values):
                errors: Array = np.square((answers - self.actual) / np.ptp(self.actual, 0).clip(1e-300)).mean(1)
            elif by_loss or self.has_rare_class:
                errors = -np.log((answers[np.arange(len(answers)), self.codes] * self.known).clip(1e-7))
            else:
                errors = (winners(answers) if is_guessing else self.output.decide(answers)) != self.codes
        return np.fmin(errors, WORST_ERROR, dtype=np.float64)

    def lead_over(self, other: "Case | None", by_loss: bool = False) -> int:
        """1 if it is clearly better on the same rows, -1 if clearly worse, and 0 within the noise. None is guessing."""
        gains = (other.errors(by_loss) if other else self.errors(by_loss, is_guessing=True)) - self.errors(by_loss)
        if by_loss and abs(gains.mean()) < LEAST_GAIN * self.errors(by_loss).mean():
            return 0
        return is_above_zero(gains, self.units) - is_above_zero(-gains, self.units)

    def metrics(self, progress: Progress = no_progress) -> Metrics:
        return measure(self.model, self.data, self.rows[self.known], self.examples.x[self.known], progress)

    def importance(self, progress: Progress = no_progress) -> dict[str, float]:
        if not (rises := _shared_rises(self.data, self.model, self.split, self.whose)):
            rises.update(super().importance(progress))
        return dict(rises)


@weak_cache(2)
def _shared_rises(data: Dataset, model: Model, split: Split, whose: Whose) -> dict[str, float]:
    """Several views want them after a run. The first to have worked them out leaves them here."""
    return {}
