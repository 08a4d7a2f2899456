"""What every way of finding a size works on, and how its rows are cut into folds."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Split
from nnbuilder.data.splitting.dealing import fold_rows
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings, check_count
from nnbuilder.errors import Progress, Refusal, Remedy, no_progress
from nnbuilder.model.examples import SplitExamples, examples_of, tame
from nnbuilder.model.fitting import encoded_for, hold_out, new_model, train_for
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Classes, Output, Values
from nnbuilder.model.scores import accuracy, rare_class

T = TypeVar("T")
Work = Generator[float, None, T]
"""Yields the fraction done every few milliseconds, and returns its result. To cancel it, stop iterating."""

ERROR_MEANINGS = {
    "wrong": "share of rows wrong",
    "rare": "loss as a share of guessing's",
    "values": "share of variance unexplained",
}
MOST_FOLD_ROWS = 50_000
MOST_FOLD_VALUES = 40_000_000
"""Each fold has its own scaled copy of the rows. Past these, the folds are cut from a random sample."""


@dataclass(frozen=True, eq=False)
class Problem:
    """`model` gives the inputs and outputs. Only the held-out score ever reads the split's held-out rows."""

    model: Model
    data: Dataset
    split: Split
    settings: Settings

    def __post_init__(self) -> None:
        if not self.model.inputs:
            raise Refusal("No column is left to use as an input.")

    @classmethod
    def of(cls, data: Dataset, settings: Settings, test: Any = None, threshold: float | None = None) -> "Problem":
        """With the rows held out by the settings' plan, and the usual inputs and outputs."""
        data, split = hold_out(data, settings, test)
        model = new_model(data, split.training, (), (), settings)
        return cls(model if threshold is None else model.with_threshold(threshold), data, split, settings)

    @property
    def output(self) -> Output:
        if self.model.output is None:
            raise Refusal("The network has no output. Fit it to the data first.")
        return self.model.output

    @property
    def is_regression(self) -> bool:
        return isinstance(self.output, Values)

    @cached_property
    def examples(self) -> SplitExamples:
        return SplitExamples.of(self.data, self.split, self.model.inputs, self.output, self.model.layers[-1])

    @cached_property
    def rare_class(self) -> str | None:
        """Accuracy hardly feels such a class, so sizes are then judged by their loss."""
        if self.is_regression:
            return None
        rare = rare_class(np.bincount(self.data.class_codes[self.split.training]))
        return None if rare is None else self.data.classes[rare]

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of giving every row the classes' shares of the training rows."""
        shares = np.bincount(self.data.class_codes[self.split.training]) / len(self.split.training)
        shares = shares[shares > 0]
        if self.model.layers[-1] > 1 and self.model.network.activations[-1] == "sigmoid":
            shares = np.append(shares, 1 - shares[shares < 1])
        return float(-shares @ np.log(shares))

    @property
    def error_meaning(self) -> str:
        return ERROR_MEANINGS["values" if self.is_regression else "wrong" if self.rare_class is None else "rare"]

    def sizes(self, hidden: Sequence[int]) -> tuple[int, ...]:
        return (self.model.layers[0], *hidden, self.model.layers[-1])

    def reported(self, network: Network, epochs: int) -> Model:
        """The model with these weights, and its scores."""
        return replace(self.model, network=network, report=self.examples.report(network, self.output, epochs))

    def settle(self, network: Network) -> Work[Model]:
        """Train one network until it stops improving."""
        training = self.examples.start(network, replace(self.settings, self_stop=True))
        yield from (done / (done + 100) for done in train_for(training))
        return self.reported(training.network(), training.epochs)

    def rescaled(self, rows: Rows) -> Model:
        """The model with its filling and scaling taken from these rows."""
        return encoded_for(self.model, self.data, rows, self.settings)

    def with_scaling(self) -> "Problem":
        """For a method that cannot do without it."""
        if self.settings.scales:
            return self
        scaling = replace(self, settings=replace(self.settings, scaling="on"))
        return replace(scaling, model=scaling.rescaled(self.split.training))

    def errors(self, matrices: Sequence[Array], activations: Sequence[str], examples: Examples) -> Array:
        """As `error_meaning` says. Stack axes are kept."""
        evaluator = Evaluator(matrices, activations)
        with np.errstate(all="ignore"):
            if not isinstance(self.output, Classes):
                return evaluator.loss(examples)
            if self.rare_class is not None:
                return evaluator.loss(examples) / self.guessing_loss
            return 1 - accuracy(self.output, evaluator.outputs(examples.x), examples.y)


@dataclass(frozen=True, eq=False)
class Folds:
    """Rows and examples with a leading axis of folds. Each fold is filled and scaled by its own training rows."""

    training_rows: Rows
    validation_rows: Rows
    models: list[Model]
    """For each fold, the problem's model with that fold's scaling."""
    training: Examples
    validation: Examples

    @classmethod
    def cut(cls, problem: Problem, count: int) -> "Folds":
        """The folds, which are yet to be filled. A stack needs equal ones, so larger folds leave a few rows unused."""
        data, rows, seed = problem.data, problem.split.training, problem.settings.split_seed
        check_folds(problem, count)
        inputs, *_, neurons = problem.model.layers
        most = max(count, min(MOST_FOLD_ROWS, MOST_FOLD_VALUES // (count * (inputs + 1 + neurons))))
        if len(rows) > most:
            rows = np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
        folds, rng = fold_rows(data, problem.split, rows, count, seed), np.random.default_rng(seed)
        rests = [np.setdiff1d(rows, fold, assume_unique=True) for fold in folds]
        training, validation = (
            np.array([np.sort(rng.permutation(part)[: min(map(len, parts))]) for part in parts])
            for parts in (rests, folds)
        )
        blank = (
            Examples(*(np.empty((*part.shape, width), np.float32) for width in (inputs + 1, neurons)))
            for part in (training, validation)
        )
        return cls(training, validation, [], *blank)

    def fill(self, problem: Problem) -> Iterator[None]:
        """Encode one fold after another."""
        for fold, rows in enumerate(self.training_rows):
            self.models.append(model := problem.rescaled(rows))
            output = model.output or problem.output
            for examples, part in (self.training, rows), (self.validation, self.validation_rows[fold]):
                encoded = examples_of(model.inputs, output, model.layers[-1], problem.data, part)
                examples.x[fold], examples.y[fold] = encoded.x, encoded.y
                yield
            if problem.is_regression:
                # A wild target would decide every comparison alone, whichever side of the fold it is on.
                for y in self.training.y[fold], self.validation.y[fold]:
                    tame(y, np.concatenate([self.training.y[fold], self.validation.y[fold]]))

    def part(self, folds: slice) -> tuple[Examples, Examples]:
        """The training and validation examples of some folds."""
        training, validation = (Examples(each.x[folds], each.y[folds]) for each in (self.training, self.validation))
        return training, validation


def check_folds(problem: Problem, count: int) -> None:
    check_count("number of folds", count, least=2)
    if count > (rows := len(problem.split.training)):
        raise Refusal(
            f"{count:,} folds need at least {count:,} training rows, and there are {rows:,}. Use fewer folds."
        )
    if (units := problem.split.units) is not None and count > (most := len(np.unique(units[problem.split.training]))):
        what = "different times" if problem.split.kind == "latest" else "groups"
        raise Refusal(
            f"{count:,} folds need at least {count:,} {what} among the training rows, and there are {most:,}.",
            Remedy("Use fewer folds", {"folds": max(most, 2)}),
        )


def as_part(work: Work[T], start: float, end: float) -> Work[T]:
    """The same work, as the stretch from `start` to `end` of some larger work."""
    while True:
        try:
            yield start + next(work) * (end - start)
        except StopIteration as stop:
            result: T = stop.value
            return result


def finish(work: Work[T], progress: Progress = no_progress) -> T:
    """Do all of the work, and return its result."""
    while True:
        try:
            progress(next(work))
        except StopIteration as stop:
            result: T = stop.value
            return result
