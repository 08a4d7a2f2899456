"""A data set as a model's training sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnbuilder import limits
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Split
from nnbuilder.data.wild import fence_of
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Examples
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.training import OptimizerState, Training
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.inputs import Input, encode
from nnbuilder.model.outputs import Output, Values
from nnbuilder.model.scores import Report, score

LEAST_VALIDATION_ROWS = 8
FARTHEST = 1e15
"""Only a held-out row can lie this many deviations out. Holding it there keeps its loss finite."""
ENCODED_VALUES = limits.Limit(500_000_000, "input values (rows × input nodes)")


def examples_of(inputs: Sequence[Input | None], output: Output, neurons: int, data: Dataset, rows: Rows) -> Examples:
    ENCODED_VALUES.check(len(rows) * len(inputs))
    x = np.empty((len(rows), len(inputs) + 1), np.float32)
    # Column by column is the fast way to read a table, and row by row the fast way to train on it.
    for start in range(0, len(inputs), 32):
        nodes = inputs[start : start + 32]
        block = encode(nodes, data.table, rows, np.float32)
        x[:, start : start + len(nodes) + 1] = block.clip(-FARTHEST, FARTHEST, out=block)
    return Examples(x, output.encode(data, rows, neurons).clip(-FARTHEST, FARTHEST))


def tame(y: Array, like: Array) -> None:
    """Hold the targets inside the fence of those in `like`, so that a wild one cannot outweigh all the others."""
    for values, training in zip(y.T, like.T, strict=True):
        if fence := fence_of(training):
            values.clip(*fence, out=values)


@dataclass(frozen=True, eq=False)
class SplitExamples:
    training: Examples
    """The rows of `Split.fit`, then those of `Split.validation`."""
    held_out: Examples
    split: Split

    @classmethod
    def of(
        cls, data: Dataset, split: Split, inputs: Sequence[Input | None], output: Output, neurons: int
    ) -> "SplitExamples":
        every = examples_of(
            inputs, output, neurons, data, np.concatenate([split.fit, split.validation, split.held_out])
        )
        training = every[: len(split.training)]
        if isinstance(output, Values):
            tame(training.y, training.y)  # The held-out rows stay as they are: new rows will have wild cells too.
        return cls(training, every[len(split.training) :], split)

    @property
    def fit_rows(self) -> int:
        return len(self.split.fit)

    def start(
        self,
        network: Network,
        settings: Settings,
        memory: OptimizerState | None = None,
        progress: Progress = no_progress,
    ) -> Training:
        """A run on the training rows. If it is to stop by itself, it keeps some of them back to judge by."""
        fit, validation = self.fit_and_validation if settings.self_stop else (self.training, None)
        return Training(network, fit, settings, validation, memory, progress)

    @property
    def fit_and_validation(self) -> tuple[Examples, Examples]:
        """A table too small to spare validation rows is judged by its training loss."""
        if len(self.training) - self.fit_rows < LEAST_VALIDATION_ROWS:
            return self.training, self.training
        return self.training[: self.fit_rows], self.training[self.fit_rows :]

    def losses(self, training: Training) -> tuple[float, float]:
        """A run's loss on the training rows, and on the held-out rows or NaN."""
        own, held = (training.loss(part) if len(part) else np.nan for part in (self.training, self.held_out))
        return own, held

    def report(self, network: Network, output: Output, epochs: int, progress: Progress = no_progress) -> Report:
        usual, (trained, held) = self._usual, self._units
        training = score(network, output, self.training, progress, usual, trained)
        return Report(epochs, training, score(network, output, self.held_out, progress, usual, held), self.split)

    @cached_property
    def _usual(self) -> Array | None:
        return self.training.y.mean(0, np.float64) if len(self.training) else None

    @cached_property
    def _units(self) -> tuple[Rows | None, Rows | None]:
        split = self.split
        return split.units_of(np.concatenate([split.fit, split.validation])), split.units_of(split.held_out)
