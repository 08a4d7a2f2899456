"""What every export shares: the activations in each language, and the matrix of raw inputs."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from nnbuilder.data.table import Column, Table
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.model.inputs import Input, PieceInput, kinds_of


class Operator(Protocol):
    """Adds an ONNX node, and gives the name of its output. An operand is such a name, or a constant."""

    def __call__(self, operator: str, *operands: str | float | Array, **attributes: object) -> str: ...


class Function(NamedTuple):
    """One of the functions that an activation's formula may use, in each language."""

    numpy: str
    torch: str
    onnx: str
    javascript: str = ""


FUNCTIONS = {
    "tanh": Function("np.tanh({})", "torch.tanh({})", "Tanh", "Math.tanh({})"),
    "sin": Function("np.sin({})", "torch.sin({})", "Sin", "Math.sin({})"),
    "sign": Function("np.sign({})", "torch.sign({})", "Sign", "Math.sign({})"),
    "relu": Function("np.maximum({}, 0)", "torch.relu({})", "Relu", "Math.max({}, 0)"),
    "sigmoid": Function("(0.5 + 0.5 * np.tanh({} / 2))", "torch.sigmoid({})", "Sigmoid", "(1 / (1 + Math.exp(-{})))"),
    "softmax": Function(
        "(e := np.exp({0} - {0}.max(1, keepdims=True))) / e.sum(1, keepdims=True)", "torch.softmax({}, -1)", "Softmax"
    ),
}
ONNX_ARITHMETIC = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul", ast.Div: "Div"}


def as_code(activation: str, spelling: Callable[[Function], str]) -> str:
    """An activation's formula as an expression in `z`, which Python and JavaScript write alike."""

    def write(node: ast.expr) -> str:
        match node:
            case ast.Call(ast.Name(name), [argument]):
                return spelling(FUNCTIONS[name]).format(write(argument))
            case ast.BinOp(left, operator, right):
                return f"({ast.unparse(ast.BinOp(ast.Name(write(left)), operator, ast.Name(write(right))))})"
        return ast.unparse(node)

    # Reading it back drops the brackets that are not needed.
    return ast.unparse(_tree(write(_tree(ACTIVATIONS[activation].formula))))


def as_onnx(activation: str, op: Operator, z: str) -> str:
    def build(node: ast.expr) -> str | float:
        match node:
            case ast.Call(ast.Name(name), [argument]):
                return op(FUNCTIONS[name].onnx, build(argument))
            case ast.BinOp(left, operator, right):
                return op(ONNX_ARITHMETIC[type(operator)], build(left), build(right))
            case ast.Name():
                return z
        return float(ast.unparse(node))

    return str(build(_tree(ACTIVATIONS[activation].formula)))


def _tree(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


class RawInputs(NamedTuple):
    """How a matrix with a column for each input node, in raw units, is filled, held and scaled."""

    fill: Array
    mean: Array
    scale: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, nodes: Sequence[Input]) -> "RawInputs":
        kinds = kinds_of(nodes).items()
        blank = Table(tuple(Column(name, kind, np.array([np.nan if kind == "number" else -1])) for name, kind in kinds))
        return cls(*np.array([_raw_input(node, blank) for node in nodes], np.float64).T)


def _raw_input(node: Input, blank: Table) -> tuple[float, ...]:
    """A piece takes the cell, since a ramp is a number that is held between its ends."""
    if isinstance(node, PieceInput):
        width = node.high - node.low
        return min(max(node.fill, node.low), node.high), node.low + node.mean * width, node.scale * width, *node.fence
    return node.raw(blank, slice(None))[0], *node.scaling, *node.fence
