"""The course of training so far: the loss curves, the edits, and weights to replay. It is bounded in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from nnbuilder.data.splits import spread_over
from nnbuilder.engine.calls import Array
from nnbuilder.engine.training import OptimizerState, Training
from nnbuilder.model.examples import SplitExamples
from nnbuilder.model.model import Model

MOST_POINTS = 1_024
MOST_DRAWN = 160
MOST_MOMENTS = 256
MOST_MOMENT_PARAMETERS = 4_000_000
MOST_MARKS = 200


class Moment(NamedTuple):
    epoch: int
    model: Model


class Mark(NamedTuple):
    epoch: int
    label: str
    is_best: bool = False
    """A run that stopped by itself went back to this epoch's weights."""


@dataclass(frozen=True, eq=False)
class History:
    epoch: int = 0
    """The epoch that the project's weights are from. During a replay, the rest of the history lies after it."""
    losses: Array = field(default_factory=lambda: np.empty((0, 3)))
    """Rows of epoch, training loss and held-out loss (NaN if no rows are held out)."""
    moments: tuple[Moment, ...] = ()
    marks: tuple[Mark, ...] = ()
    memory: OptimizerState | None = None
    spares_validation: bool = False
    """The weights are known to have learned from none of the validation rows: each run since Reset kept them back."""

    @property
    def last_epoch(self) -> int:
        return max(self.epoch, self.moments[-1].epoch) if self.moments else self.epoch

    @property
    def best_epoch(self) -> int | None:
        """The earlier epoch whose weights a run went back to when it stopped, while they are still the project's."""
        is_kept = self.marks and self.marks[-1].is_best and self.epoch == self.last_epoch
        return self.marks[-1].epoch if is_kept else None

    @property
    def curve(self) -> Array:
        """The losses to draw. Going back to the best weights is left out, as it would look like a late gain."""
        losses = self.losses[:-1] if self.marks and self.marks[-1].is_best else self.losses
        return losses[spread_over(len(losses), MOST_DRAWN)]

    @property
    def so_far(self) -> "History":
        """Up to where the replay stands."""
        return self if self.epoch == self.last_epoch else self.without_future()

    def settled(self, best_epoch: int) -> "History":
        mark = Mark(best_epoch, "The best weights, which were kept", is_best=True)
        return replace(self, marks=(*self.marks, mark)[-MOST_MARKS:])

    def without_future(self) -> "History":
        """What is left when training or an edit goes on from a replayed epoch."""
        return replace(
            self,
            losses=self.losses[self.losses[:, 0] <= self.epoch],
            moments=tuple(moment for moment in self.moments if moment.epoch <= self.epoch),
            marks=tuple(mark for mark in self.marks if mark.epoch <= self.epoch and not mark.is_best),
        )

    def marked(self, label: str) -> "History":
        """Note an edit at the current epoch."""
        past, mark = self.without_future(), Mark(self.epoch, label)
        if self.epoch == 0:
            return History()
        return past if mark in past.marks else replace(past, marks=(*past.marks, mark)[-MOST_MARKS:])

    def extended(self, epoch: int, losses: Sequence[Sequence[float]], moments: Sequence[Moment]) -> "History":
        """Add what training has recorded since, and thin out the whole evenly if it has grown too long."""
        points = np.concatenate([self.losses, np.reshape(losses, (-1, 3))])
        points = points[(points[:, 0] % loss_stride(epoch) == 0) | (points[:, 0] == epoch)]
        kept = (*self.moments, *moments)
        if moments:
            step = moment_stride(epoch, max(moment.model.parameters for moment in (kept[0], kept[-1])))
            kept = tuple(moment for moment in kept if moment.epoch % step == 0)
        return replace(self, epoch=epoch, losses=points, moments=kept)


class Chronicle:
    """The history of a run that has no project: its loss curves, and the epoch that it went back to."""

    def __init__(self) -> None:
        self.history = History()

    def note(self, training: Training, examples: SplitExamples) -> None:
        epoch = training.epochs
        if training.outcome or epoch % loss_stride(epoch) == 0:
            history = self.history.extended(epoch, [(epoch, *examples.losses(training))], ())
            self.history = replace(history, spares_validation=training.settings.self_stop)
        if training.outcome == "settled" and training.best_epoch < epoch:
            self.history = self.history.settled(training.best_epoch)


def loss_stride(epoch: int) -> int:
    """At this epoch, the curves keep a point for every so many epochs."""
    return stride(epoch, MOST_POINTS)


def moment_stride(epoch: int, parameters: int) -> int:
    return stride(epoch, min(MOST_MOMENTS, max(1, MOST_MOMENT_PARAMETERS // max(parameters, 1))))


def stride(epoch: int, most: int) -> int:
    """A power of two, so that the epochs kept later are among those kept now."""
    return 1 << (epoch // most).bit_length()
