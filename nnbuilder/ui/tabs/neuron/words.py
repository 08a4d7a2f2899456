"""What the Neuron tab says about a node."""

from nnbuilder.model.inputs import CategoryInput, ThresholdInput
from nnbuilder.model.model import Model
from nnbuilder.project.activity import DEAD, SATURATED, Spread
from nnbuilder.project.equations import factor, number, units_of
from nnbuilder.project.names import UNBOUND
from nnbuilder.project.neuron_lines import has_lines


def input_equation(model: Model, index: int) -> str:
    node = model.inputs[index]
    if node is None:
        return f"{UNBOUND} gives 0"
    if isinstance(node, CategoryInput | ThresholdInput):
        return f"{node.label} gives 1 where that is so, and 0 elsewhere"
    (mean, scale), digits = node.scaling, units_of(model, 1).digits
    return f"{node.label} enters as ({node.label} − {factor(mean, digits)}) / {number(scale)}"


def remark(model: Model, level: int, index: int, spread: Spread | None, axes: int) -> str:
    """`axes` is how many the plot has."""
    network = model.network
    if level == 0:
        return _input_remark(model, index)
    if network.ids[level][index] in network.muted:
        return "Muted: the next layer ignores it, and training leaves it alone."
    if spread and spread.condition == DEAD:
        return f"Dead: it gives 0 on all {len(spread.sums):,} rows tried. Raise its bias to wake it."
    if spread and spread.condition == SATURATED:
        return "Saturated: nearly every row is where its curve is flat, so it learns slowly."
    if level == 1 and has_lines(model) and axes == 1:
        return "Its line stands where the sum is zero. Select it, and drag the line along the plot."
    if level == 1 and has_lines(model) and axes:
        return "Its line is where the sum is zero. Move a weight, or drag the line on the plot."
    if level < network.output_level:
        return "It combines the layer before. Move a weight and watch its picture."
    return {
        "softmax": "Softmax is exp of this sum, divided by the total of exp over all the outputs.",
        "linear": "This is the prediction, in the data's own units.",
    }.get(network.activations[-1], "Above 0.5 this class wins, so the boundary is where the sum is zero.")


def _input_remark(model: Model, index: int) -> str:
    node = model.inputs[index]
    if node is None:
        return "This input has no column. Right-click it on the canvas to give it one."
    if isinstance(node, CategoryInput):
        return f"From column {node.column}. A missing cell gives {int(node.value is None)}. These weights leave it:"
    return f"From column {node.column}. A missing cell counts as {number(node.fill, 6)}. These weights leave it:"
