"""A model judged on rows that have the target: its score, and the columns that it leans on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from nnbuilder.data.cells import quoted
from nnbuilder.data.dataset import Dataset, Task
from nnbuilder.data.ids import name_words
from nnbuilder.data.left_out import Reason
from nnbuilder.data.splits import VALIDATION, Rows, Rule, Split
from nnbuilder.data.splitting.plan import rules_for, units_for
from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.network import Network
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.examples import FARTHEST, examples_of, tame
from nnbuilder.model.inputs import Input, encode_with, readers_of
from nnbuilder.model.outputs import Classes, Output, Values
from nnbuilder.model.scores import Score, rare_class, score

SHUFFLED_ROWS = 5_000
"""A larger table is sampled, and a smaller one is shuffled several times, to come to about this many rows."""
_TIES_ROWS = re.compile(r"id\b|\bid|date|time|day|month|year|patient|subj|particip|cust|client|user|person|respond")


def may_tie_rows(name: str) -> bool:
    """Whether a column that the model does not read is worth reading, as it may name groups or times."""
    return _TIES_ROWS.search(name_words(name)) is not None


class Predictor(Protocol):
    """The parts of a `Model`, whose file imports this one."""

    @property
    def network(self) -> Network: ...
    @property
    def inputs(self) -> Sequence[Input | None]: ...
    @property
    def output(self) -> Output | None: ...


@dataclass(frozen=True, eq=False)
class Labelled:
    model: Predictor
    data: Dataset
    split: Split
    rows: Rows
    """Those to judge it on: all for training, or none."""

    @classmethod
    def of_table(cls, model: Predictor, table: Table, name: str = "") -> Self:
        """On every row that has the target. The split gives no row a role, but says which rows vary together."""
        output = model.output
        assert output is not None
        read = {*readers_of(model.inputs), *output.names}
        task: Task = "classification" if isinstance(output, Classes) else "regression"
        unread: dict[str, Reason] = {each: "chosen" for each in table.names if each not in read}
        data = Dataset(name, table, output.names, task, unread)
        if not len(rows := np.flatnonzero(data.has_target)):
            raise Refusal(f"No row has a value for {quoted(output.names[0])}, so there is nothing to score.")
        if isinstance(output, Classes) and output.codes(data, rows).max() < 0:
            known = ", ".join(output.classes[:10])
            raise Refusal(f"{quoted(output.column)} holds none of the model's classes, which are: {known}.")
        by_chance: tuple[Rule, str | None] = ("random", None)
        kind, column = next(rules_for(data), by_chance)
        return cls(model, data, Split(np.empty(0, np.int8), kind, column, units_for(data, kind, column)), rows)

    @property
    def output(self) -> Output:
        assert self.model.output is not None
        return self.model.output

    @cached_property
    def score(self) -> Score:
        return self.scored()

    def scored(self, progress: Progress = no_progress) -> Score:
        """A row of a class that the model does not know counts as wrong."""
        codes = self.codes if isinstance(self.output, Classes) else None
        found = score(self.model.network, self.output, self.examples, progress, self.usual, self.units, codes)
        assert found is not None
        return found

    @np.errstate(all="ignore")
    def importance(self, progress: Progress = no_progress) -> dict[str, float]:
        """For each column, how much the loss rises when its cells are shuffled among the rows; the largest first."""
        rng, rows, table = np.random.default_rng(0), self.rows[self.known], self.data.table
        rows = np.sort(rng.choice(rows, min(len(rows), SHUFFLED_ROWS), replace=False))
        turns = min(SHUFFLED_ROWS // len(rows), 20)
        rows, others = np.tile(rows, turns), np.concatenate([rng.permutation(rows) for _ in range(turns)])
        examples, evaluator = self._encoded(rows), Evaluator.of(self.model.network)
        before, readers = evaluator.loss(examples), readers_of(self.model.inputs)
        rises: dict[str, float] = {}
        for name, nodes in readers.items():
            progress(len(rises) / len(readers))
            kept = examples.x[:, indexes := list(nodes)]
            shuffled = replace(table[name], values=table[name].values[others])
            examples.x[:, indexes] = encode_with(list(nodes.values()), table, rows, shuffled).clip(-FARTHEST, FARTHEST)
            rises[name] = float(evaluator.loss(examples) - before)
            examples.x[:, indexes] = kept
        return dict(sorted(rises.items(), key=lambda pair: -pair[1]))

    @cached_property
    def units(self) -> Rows | None:
        return self.split.units_of(self.rows)

    @cached_property
    def codes(self) -> Array:
        """Each row's class; -1 for one that the model does not know."""
        assert isinstance(self.output, Classes)
        return self.output.codes(self.data, self.rows)

    @property
    def known(self) -> Array | slice:
        """It picks the rows whose target the model can say."""
        return self.codes >= 0 if isinstance(self.output, Classes) else slice(None)

    @cached_property
    def examples(self) -> Examples:
        return self._encoded(self.rows)

    @cached_property
    def usual(self) -> Array:
        """The mean of the training rows' targets; with no training rows, of these rows'."""
        y = self._targets
        if isinstance(self.output, Values) and len(self.split.training):
            tame(y := y.copy(), self._targets)
        usual: Array = y.mean(0, np.float64)
        return usual

    @property
    def has_rare_class(self) -> bool:
        return isinstance(self.output, Classes) and rare_class(self.output.decode(self.usual)) is not None

    @cached_property
    def _targets(self) -> Array:
        rows = self.split.training if len(self.split.training) else self.rows[self.known]
        return self.output.encode(self.data, rows, self.model.network.sizes[-1]).clip(-FARTHEST, FARTHEST)

    def _encoded(self, rows: Rows) -> Examples:
        examples = examples_of(self.model.inputs, self.output, self.model.network.sizes[-1], self.data, rows)
        if isinstance(self.output, Values) and len(self.split.training) and self.split.roles[rows[0]] <= VALIDATION:
            tame(examples.y, self._targets)
        return examples
