"""What the Neuron tab says about a node."""

import math

import numpy as np

from nnbuilder.explain.activity import DEAD, SATURATED, Spread
from nnbuilder.explain.equations import factor, number
from nnbuilder.model.inputs import CYCLES, CategoryInput, DateInput, Input, PieceInput, ThresholdInput
from nnbuilder.model.model import Model
from nnbuilder.model.names import UNBOUND, capitalised
from nnbuilder.model.pieces import curve_of, group_at, input_name
from nnbuilder.model.units import UNSCALED, units_of
from nnbuilder.project.edits.lines import has_lines
from nnbuilder.project.edits.sums import can_be_typed
from nnbuilder.ui.build.canvas.hints import MARKS
from nnbuilder.ui.plots.diagram.painter import MUTED


def input_equation(model: Model, index: int) -> str:
    node = model.inputs[index]
    if node is None:
        return f"{UNBOUND} gives 0"
    if group := group_at(model.inputs, index):
        low, high = curve_of(model.inputs, group, np.zeros(len(group)))[[0, -1], 0]
        return f"{input_name(model, index)} from {number(low)} to {number(high)}, each a ramp from 0 to 1"
    if isinstance(node, CategoryInput | ThresholdInput):
        return f"{node.label} gives 1 where that is so, and 0 elsewhere"
    if isinstance(node, DateInput):
        return f"{node.label} gives {node.wave}(2π · {node.part} / {CYCLES[node.part]}), counting from 0"
    if node.scaling == UNSCALED:
        return f"{node.label} enters as it is" + _held(node)
    (mean, scale), digits = node.scaling, units_of(model, 1).digits
    return f"{node.label} enters as ({node.label} − {factor(mean, digits)}) / {number(scale)}" + _held(node)


def _held(node: Input) -> str:
    low, high = node.fence
    return f", held between {number(low)} and {number(high)}" if math.isfinite(high - low) else ""


def remark(model: Model, level: int, index: int, spread: Spread | None, axes: int) -> str:
    """`axes` is how many the plot has, or 0 while another view stands in its place."""
    network = model.network
    if level == 0:
        return _input_remark(model, index)
    if network.ids[level][index] in network.muted:
        return MARKS[MUTED]
    if spread and spread.condition == DEAD:
        return f"Dead: it gives 0 on all {len(spread.sums):,} rows tried. Raise its bias to wake it."
    if spread and spread.condition == SATURATED:
        return MARKS[SATURATED]
    if level == 1 and has_lines(model):
        advice = "drag its line" if axes else "move a weight"
        return (
            f"Click the equation to type your own, or {advice}."
            if can_be_typed(model, 1)
            else f"{capitalised(advice)}."
        )
    if level < network.output_level:
        return "It combines the layer before. Move a weight and watch its picture."
    return {
        "softmax": "Softmax is exp of this sum, divided by the total of exp over all the outputs.",
        "linear": "The prediction, in the data's own units."
        + " Click it to type your own." * can_be_typed(model, level),
    }.get(network.activations[-1], "Above 0.5 this class wins, so the boundary is where the sum is zero.")


def _input_remark(model: Model, index: int) -> str:
    node = model.inputs[index]
    if node is None:
        return "This input has no column. Right-click it on the canvas to give it one."
    if isinstance(node, ThresholdInput) and node.is_presence:
        return f"From column {node.column}. A missing cell gives 0. These weights leave it:"
    if isinstance(node, PieceInput):
        return f"A missing cell counts as {number(node.fill, 6)}. Each neuron makes its own curve of the pieces:"
    if isinstance(node, CategoryInput | DateInput):
        gap = node.known.get(None, node.unknown) if isinstance(node, CategoryInput) else 0
        return f"From column {node.column}. A missing cell gives {gap:g}. These weights leave it:"
    weights = "These weights leave it:" if node.scaling == UNSCALED else "These weights are for it unscaled:"
    return f"From column {node.column}. A missing cell counts as {number(node.fill, 6)}. {weights}"
