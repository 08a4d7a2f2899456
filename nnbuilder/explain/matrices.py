"""Each layer as the matrix product Z = Wᵀ·X + b, with a few data rows as the columns of X."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import trace
from nnbuilder.engine.network import BIAS
from nnbuilder.engine.passes import Pass
from nnbuilder.explain.activity import encoded_rows
from nnbuilder.explain.equations import number, products_text
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name
from nnbuilder.model.units import is_scaled, units_of
from nnbuilder.project.document import Project
from nnbuilder.project.edits.weights import Weight

WEIGHTS, INPUTS, BIASES, SUMS, OUTPUTS = range(5)
SYMBOLS = ("Wᵀ", "X", "b", "Z", "A")
MOST_ROWS = 64


class Cell(NamedTuple):
    level: int
    matrix: int
    row: int
    column: int


@dataclass(frozen=True, eq=False)
class Products:
    model: Model
    rows: tuple[int, ...]
    """The table's rows; none if the inputs are random numbers."""
    x: Array
    passed: Pass

    @classmethod
    def of(cls, project: Project, count: int, first: int | None = None) -> "Products":
        """Training rows from all over the table, led by the row `first`."""
        rows: tuple[int, ...] = ()
        if project.data and len(project.split.training) and project.model.kinds:
            rows = tuple(dict.fromkeys(([] if first is None else [first]) + project.some_rows(count).tolist()))[:count]
            x = encoded_rows(project.data.table, project.model.inputs, rows)
        else:
            x = np.random.default_rng(0).standard_normal((count, len(project.model.inputs)))
        with np.errstate(all="ignore"):
            return cls(project.model, rows, x.T, trace(project.network, x))

    def matrices(self, level: int) -> tuple[Array, ...]:
        """In the order of `SYMBOLS`."""
        layer, passed = self.model.network.live_matrices[level - 1], self.passed
        inputs = passed.outputs[level - 2] if level > 1 else self.x
        return layer[:BIAS].T, inputs, layer[BIAS:].T, passed.sums[level - 1], passed.outputs[level - 1]

    def shapes(self, level: int) -> str:
        weights, inputs, _, sums, _ = map(shape_text, self.matrices(level))
        return f"({weights})({inputs}) → {sums}"

    def target(self, cell: Cell) -> int | Weight:
        """The edge or the node that a cell belongs to."""
        sources, neurons = self.model.network.ids[cell.level - 1 : cell.level + 1]
        if cell.matrix == WEIGHTS:
            return sources[cell.column], neurons[cell.row]
        return (sources if cell.matrix == INPUTS else neurons)[cell.row]

    def cell_of(self, edge: Weight) -> Cell | None:
        source, neuron = map(self.model.network.find, edge)
        return Cell(neuron[0], WEIGHTS, neuron[1], source[1]) if source and neuron else None

    def explain(self, cell: Cell, most_terms: int = 4) -> str:
        level, matrix, row, column = cell
        model, values = self.model, self.matrices(level)
        name, value = node_name(model, level - (matrix == INPUTS), row), number(values[matrix][row, column])
        if matrix == WEIGHTS:
            return (
                f"Weight {node_name(model, level - 1, column)} → {name}{self._unscaled(level, row, column)} = {value}"
            )
        if matrix == BIASES:
            return f"Bias of {name}{self._unscaled(level, row, BIAS)} = {value}"
        where = f"{name} on row {self.rows[column] + 1 if self.rows else column + 1:,}"
        if matrix == INPUTS:
            return f"{where}{', scaled' * (level == 1 and is_scaled(model))} = {value}"
        if matrix == SUMS:
            working = products_text(values[WEIGHTS][row], values[INPUTS][:, column], values[BIASES][row, 0], most_terms)
            return f"{where}: {working} = {value}"
        activation = ACTIVATIONS[model.network.activations[level - 1]].label
        return f"{where}: {activation}({number(values[SUMS][row, column])}) = {value}"

    def _unscaled(self, level: int, neuron: int, source: int) -> str:
        """What the Neuron tab shows for this weight, if that is another number."""
        stored = self.model.network.live_matrices[level - 1][:, neuron]
        raw = units_of(self.model, level).raw(stored, neuron)[source]
        return f" ({number(raw)} in the data's units)" if raw != stored[source] else ""


def shape_text(matrix: Array) -> str:
    return "×".join(f"{size:,}" for size in matrix.shape)
