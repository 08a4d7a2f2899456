"""A number column cut into ramps at its quantiles. A weighted sum of them is any curve that bends at the cuts."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
from msgspec import UNSET

from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Table
from nnbuilder.data.wild import tamed
from nnbuilder.engine.calls import Array
from nnbuilder.model.inputs import Input, NumberInput, PieceInput, seen_range
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, node_name

MOST_PIECES = 16


def pieces_of(number: NumberInput, table: Table, rows: Rows, most: int = MOST_PIECES) -> tuple[PieceInput, ...]:
    """The pieces of a fitted number input, each centred on `rows`. A column of two values has nothing to bend."""
    cells = table[number.column].values[rows]
    present = cells[~np.isnan(cells)]
    cuts = _cuts(tamed(present), most).tolist() if len(present) else []
    if len(cuts) < 3:
        return ()
    filled = np.where(np.isnan(cells), number.fill, cells)
    means = [float(((filled.clip(low, high) - low) / (high - low)).mean()) for low, high in pairwise(cuts)]
    return tuple(
        PieceInput(number.column, number.fill, low=low, high=high, mean=mean, seen=seen_range(number) or UNSET)
        for (low, high), mean in zip(pairwise(cuts), means, strict=True)
    )


def column_runs(inputs: Sequence[Input | None], *kinds: type[Input]) -> list[tuple[str, range]]:
    """Each run of inputs of these kinds that read one column, with that column."""
    runs, start = [], 0
    for column, nodes in groupby(inputs, lambda node: node.column if isinstance(node, kinds) else None):
        stop = start + len(list(nodes))
        if column is not None:
            runs.append((column, range(start, stop)))
        start = stop
    return runs


def piece_groups(inputs: Sequence[Input | None]) -> list[range]:
    """Each run of inputs that are pieces of one column."""
    return [run for _, run in column_runs(inputs, PieceInput)] if PieceInput in map(type, inputs) else []


def standing_inputs(inputs: Sequence[Input | None]) -> Sequence[int]:
    """The indexes of the inputs, with the first of each run of pieces standing for the others."""
    folded = {index for group in piece_groups(inputs) for index in group[1:]}
    return [index for index in range(len(inputs)) if index not in folded] if folded else range(len(inputs))


def group_at(inputs: Sequence[Input | None], index: int) -> range | None:
    """The run of pieces that this input is one of, if it is a piece."""
    if not isinstance(inputs[index], PieceInput):
        return None
    return next(group for group in piece_groups(inputs) if index in group)


def input_name(model: Model, index: int) -> str:
    """What an input is called where pieces stand as one."""
    node, group = model.inputs[index], group_at(model.inputs, index)
    return f"{node.column}: {counted(len(group), 'piece')}" if node and group else node_name(model, 0, index)


def curve_of(inputs: Sequence[Input | None], group: range, rises: Array) -> Array:
    """The sum of a group's pieces with these weights, as points × 2: both ends of one piece after another."""
    ends = [end for node in inputs[group.start : group.stop] if node for end in node.fence]
    return np.column_stack([ends, np.append(0, np.cumsum(rises)).repeat(2)[1:-1]])


def _cuts(values: Array, most: int) -> Array:
    """Quantiles, in which a value that fills many rows, such as 0, takes one piece and leaves the rest their share."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= most + 1:
        return distinct
    weights = counts.astype(np.float64)
    for _ in range(8):
        weights = np.minimum(weights, weights.sum() / most)
    middles = np.cumsum(weights) - weights / 2
    inner = np.searchsorted(middles, np.linspace(0, weights.sum(), most + 1)[1:-1])
    cuts: Array = distinct[np.unique([0, *np.minimum(inner, len(distinct) - 1), len(distinct) - 1])]
    return cuts


def term_name(model: Model, level: int, index: int) -> str:
    """A node's name in a sum. Pieces are curve(x); a test such as `x > 3` stands in brackets, and is 1 or 0."""
    node, name = None if level else model.inputs[index], node_name(model, level, index)
    if isinstance(node, PieceInput):
        return f"curve({node.column})"
    return f"[{name}]" if node and not isinstance(node, NumberInput) and " " in name else name
