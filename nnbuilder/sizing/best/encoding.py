"""Every input that the team and its students may use, and the training rows encoded for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal
from nnbuilder.model.examples import FARTHEST, tame
from nnbuilder.model.inputs import CategoryInput, DateInput, Input, NumberInput, PieceInput, ThresholdInput, encode
from nnbuilder.model.pieces import MOST_PIECES, pieces_of
from nnbuilder.sizing.problem import Folds, Problem, Work

FOLDS = 5
REACH = 4.0
"""A number is held within this many deviations of its mean. Beyond them its last piece goes on."""
FEWEST_CELLS = 3
"""A category needs this many rows to get an input, and so do the gaps in a number column."""
MOST_CATEGORY_NODES = 1_000
MOST_PIECE_NODES = 240


@dataclass(frozen=True, eq=False)
class WideRows:
    """The training rows, or a sample of them, with the wide inputs: all that the team and its students may use."""

    table: Table
    rows: Rows
    training: Array
    """For each fold, places among `rows`, as is the next."""
    validation: Array
    nodes: tuple[Input, ...]
    centres: Array
    """Each input's mean. Training works without it, so an input that is dropped leaves no gap."""
    by_node: Array
    """The centred values as inputs × rows, with a last row of ones."""
    targets: Array

    @classmethod
    def of(cls, problem: Problem) -> Work["WideRows"]:
        table, units = problem.data.table, problem.split.units
        count = FOLDS if units is None else min(FOLDS, max(len(np.unique(units[problem.split.training])), 2))
        folds = Folds.cut(problem, count)
        rows = np.union1d(folds.training_rows, folds.validation_rows)
        training, validation = (np.searchsorted(rows, part) for part in (folds.training_rows, folds.validation_rows))
        nodes = yield from _wide_inputs(problem, rows)
        by_node = encode(nodes, table, rows, np.float32).T
        centres = by_node.mean(1, np.float64).astype(np.float32)
        centres[-1] = 0
        by_node -= centres[:, None]
        targets = problem.output.encode(problem.data, rows, problem.model.layers[-1]).clip(-FARTHEST, FARTHEST)
        targets = targets.astype(np.float32)
        if problem.is_regression:
            tame(targets, targets)
        return cls(table, rows, training, validation, nodes, centres, by_node, targets)

    @property
    def is_piece(self) -> Array:
        return np.array([isinstance(node, PieceInput) for node in self.nodes])

    @property
    def column_numbers(self) -> Array:
        """For each input, a number for its column, counted from 0."""
        numbers: Array = np.unique([node.column for node in self.nodes], return_inverse=True)[1]
        return numbers

    @property
    def families(self) -> Array:
        """A number for each input, shared by those that stay or go together: a column's categories or date parts."""
        firsts: dict[object, int] = {}
        keys = (node.column if isinstance(node, CategoryInput | DateInput) else node for node in self.nodes)
        return np.array([firsts.setdefault(key, place) for place, key in enumerate(keys)])

    @property
    def unseen_targets(self) -> Array:
        """Those of one fold's validation rows after another."""
        targets: Array = self.targets[self.validation.ravel()]
        return targets

    def encoded(self, other: Table) -> Array:
        """Other rows, in the form of `by_node`."""
        by_node: Array = encode(self.nodes, other, slice(None), np.float32).T
        by_node -= self.centres[:, None]
        return by_node


def by_row(by_node: Array, inputs: Array) -> Array:
    """Some inputs and the ones, as rows × inputs, which is how training reads them."""
    wanted = np.append(inputs, -1)
    x = np.empty((by_node.shape[1], len(wanted)), np.float32)
    for start in range(0, len(x), 1024):  # A block at a time stays in the cache.
        x[start : start + 1024] = by_node[wanted, start : start + 1024].T
    return x


def _wide_inputs(problem: Problem, rows: Rows) -> Work[tuple[Input, ...]]:
    """The problem's inputs without rare categories, and after each number its pieces."""
    table, usual = problem.data.table, _uncut(problem.model.inputs, problem.data.table, rows)
    numbers = sum(isinstance(node, NumberInput) for node in usual)
    pieces = 0 if problem.data.image_side else min(MOST_PIECES, MOST_PIECE_NODES // max(numbers, 1))
    counts, nodes = {}, list[Input]()
    for done, node in enumerate(usual):
        if isinstance(node, CategoryInput):
            counts[node] = node.raw(table, rows).sum()
        nodes += _widened(node, table, rows, pieces) if isinstance(node, NumberInput) else [node]
        yield done / len(usual)
    commonest = sorted(counts, key=lambda node: -counts[node])
    rare = {*commonest[MOST_CATEGORY_NODES:], *(node for node in counts if counts[node] < FEWEST_CELLS)}
    if len(rare) == len(nodes):
        raise Refusal(f"No category is in {FEWEST_CELLS} training rows, so there is nothing to learn from.")
    return tuple(node for node in nodes if node not in rare)


def _uncut(inputs: Sequence[Input | None], table: Table, rows: Rows) -> list[Input]:
    """Pieces that were cut before, by hand or by an earlier run, stand for their column."""
    numbers = {node.column: node for node in inputs if isinstance(node, NumberInput)}
    nodes: dict[Input, None] = {}
    for node in filter(None, inputs):
        if isinstance(node, PieceInput) or (isinstance(node, ThresholdInput) and node.is_presence):
            if node.column not in numbers:
                numbers[node.column] = NumberInput(node.column).fitted(table, rows)
            node = numbers[node.column]
        nodes[node] = None
    return list(nodes)


def _widened(node: NumberInput, table: Table, rows: Rows, pieces: int) -> list[Input]:
    low, high = max(node.fence[0], node.mean - REACH * node.scale), min(node.fence[1], node.mean + REACH * node.scale)
    nodes: list[Input] = [replace(node, low=low, high=high)]
    if pieces > 1:
        counts = np.unique(table[node.column].values[rows], return_counts=True)[1]
        # Where values repeat and one fills many rows, as with amounts that are mostly 0, each may mean something else.
        has_spikes = len(rows) >= 20 * len(counts) and counts.max() >= len(rows) / 4
        nodes += pieces_of(node, table, rows, 3 * pieces if has_spikes else pieces)
    has_gaps = np.count_nonzero(np.isnan(table[node.column].values[rows])) >= FEWEST_CELLS
    return [*nodes, ThresholdInput.presence(node.column)] if has_gaps else nodes
