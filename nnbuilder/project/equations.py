"""A neuron as a formula that can be worked by hand. The first layer's numbers are in the data's own units."""

from collections.abc import Sequence

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.edits import rescale_inputs, rescale_outputs
from nnbuilder.engine.network import Network
from nnbuilder.model.inputs import NumberInput
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values
from nnbuilder.project.names import node_name

UNSCALED = (0.0, 1.0)


def in_raw_units(model: Model) -> Network:
    """The network that takes unscaled inputs and gives unscaled values."""
    inputs, outputs = _scalings(model)
    network = rescale_inputs(model.network, inputs, [UNSCALED] * len(inputs))
    return rescale_outputs(network, outputs, [UNSCALED] * len(outputs)) if outputs else network


def from_raw_units(model: Model, raw: Network) -> Network:
    """The reverse of `in_raw_units`."""
    inputs, outputs = _scalings(model)
    network = rescale_inputs(raw, [UNSCALED] * len(inputs), inputs)
    return rescale_outputs(network, [UNSCALED] * len(outputs), outputs) if outputs else network


def equation(model: Model, level: int, index: int, most_terms: int = 12) -> str:
    """Such as "N2 = tanh(0.5·x1 + 1.81·x2 + 1.21)". The bias is always there."""
    column = in_raw_units(model).live_matrices[level - 1][:, index]
    names = [term_name(model, level - 1, source) for source in range(min(most_terms, len(column) - 1))]
    total = sum_text(column, names, _digits(model) if level == 1 else 4)
    activation = model.network.activations[level - 1]
    right = total if activation == "linear" else f"{ACTIVATIONS[activation].label}({total})"
    return f"{node_name(model, level, index)} = {right}"


def term_name(model: Model, level: int, index: int) -> str:
    """A node's name as a factor: a test such as `x > 3` stands in brackets, and is 1 or 0."""
    name = node_name(model, level, index)
    is_test = level == 0 and not isinstance(model.inputs[index], NumberInput) and " " in name
    return f"[{name}]" if is_test else name


def sum_text(column: Array, names: Sequence[str], digits: int = 4) -> str:
    """`column` holds the weights and then the bias. Weights beyond `names` are counted, not written."""
    terms = [f"{_signed(weight, digits)}·{name}" for weight, name in zip(column[:-1], names, strict=False)]
    if unwritten := len(column) - 1 - len(names):
        terms.append(f"+ … {unwritten:,} more")
    text = " ".join([*terms, _signed(column[-1], digits)])
    return text.removeprefix("+ ") if text.startswith("+") else "−" + text.removeprefix("− ")


def _signed(value: float, digits: int) -> str:
    return f"{'−' if value < 0 else '+'} {abs(value):.{digits}g}"


def _digits(model: Model) -> int:
    """A column far from zero, such as a year, nearly cancels against the bias, so its terms need more digits."""
    offsets = [abs(mean) / scale for mean, scale in _scalings(model)[0]]
    return min(4 + int(np.log10(max([1.0, *offsets])) + 0.5), 17)


def _scalings(model: Model) -> tuple[list[tuple[float, float]], list[tuple[float, float]]]:
    inputs = [node.scaling if node else UNSCALED for node in model.inputs]
    if not isinstance(model.output, Values) or model.network.activations[-1] != "linear":
        return inputs, []
    outputs = [(target.mean, target.scale) for target in model.output.columns]
    return inputs, outputs + [UNSCALED] * (model.layers[-1] - len(outputs))
