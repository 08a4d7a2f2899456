"""A neuron as a formula that can be worked by hand. The first layer's numbers are in the data's own units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import BIAS, Network
from nnbuilder.model.inputs import PieceInput
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name
from nnbuilder.model.pieces import standing_inputs, term_name
from nnbuilder.model.units import units_of


def equation(model: Model, level: int, index: int, most_terms: int = 12, fewer_digits: int = 0) -> str:
    """Such as "N2 = tanh(0.5·x1 + 1.81·x2 + 1.21)". The bias is always there. Pieces are one term, curve(x)."""
    units = units_of(model, level)
    column = units.raw(model.network.live_matrices[level - 1][:, index], index)
    sources = standing_inputs(model.inputs) if level == 1 else range(len(column) - 1)
    digits = units.digits - fewer_digits
    terms = [_term(model, level - 1, source, column[source], digits) for source in sources[:most_terms]]
    more = [f"+ … {len(sources) - len(terms):,} more"] * (len(sources) > len(terms))
    total = _joined([*terms, *more, _signed(column[-1], digits)])
    activation = model.network.activations[level - 1]
    right = total if activation == "linear" else f"{ACTIVATIONS[activation].label}({total})"
    return f"{node_name(model, level, index)} = {right}"


def _term(model: Model, level: int, index: int, weight: float, digits: int) -> str:
    is_curve = level == 0 and isinstance(model.inputs[index], PieceInput)
    return ("+ " if is_curve else f"{_signed(weight, digits)}·") + term_name(model, level, index)


def weight_name(model: Model, level: int, source: int, index: int) -> str:
    """`source` is an index in the level before, or `BIAS`."""
    name = node_name(model, level, index)
    return f"bias of {name}" if source == BIAS else f"{node_name(model, level - 1, source)} → {name}"


def number(value: float, digits: int = 4) -> str:
    return f"{'−' * bool(value < 0)}{abs(value):.{digits}g}"


def factor(value: float, digits: int = 4) -> str:
    """A number that follows an operator."""
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def products_text(weights: Array, values: Array, bias: float | None = None, most_terms: int = 12) -> str:
    """Such as "0.5×2 − 1.8×(−3) + 1". Terms past `most_terms` are added up into one, so the line still works out."""
    shown = len(weights) if len(weights) <= most_terms + 1 else most_terms
    terms = [f"{_signed(weight)}×{factor(value)}" for weight, value in zip(weights[:shown], values, strict=False)]
    if rest := len(weights) - shown:
        terms.append(f"{_signed(float(weights[shown:] @ values[shown:]))} [{rest:,} {'more ' * bool(shown)}terms]")
    return _joined(terms if bias is None else [*terms, _signed(bias)])


def _joined(terms: Sequence[str]) -> str:
    text = " ".join(terms) or "+ 0"
    return text.removeprefix("+ ") if text.startswith("+") else "−" + text.removeprefix("− ")


def _signed(value: float, digits: int = 4) -> str:
    return f"{'−' if value < 0 else '+'} {abs(value):.{digits}g}"


def is_linear(model: Model) -> bool:
    """Nothing bends before the output."""
    return model.is_bound and all(name == "linear" for name in model.network.activations[:-1])


def collapsed(model: Model) -> Model:
    """The model with no hidden layer that predicts the same."""
    *earlier, whole = model.network.live_matrices
    for matrix in reversed(earlier):
        biases, whole = whole[-1], matrix @ whole[:-1]
        whole[-1] += biases
    return replace(model, network=Network.of([whole], model.network.activations[-1:]))


@np.errstate(all="ignore")
def collapsed_equations(model: Model, output: int = 0) -> list[str]:
    """In the data's own units, such as "y = 2·x + 1"; and then ever shorter."""
    flat, forms = collapsed(model), ((12, 0), (12, 1), (12, 2), (3, 2), (2, 2), (1, 2))
    return [equation(flat, 1, output, *form) for form in forms]
