"""What every export shares: the activations in each language, and the matrix of raw inputs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from nnbuilder.data.table import Column, Table
from nnbuilder.engine.activations import GELU_CUBIC, GELU_SCALE, LEAK
from nnbuilder.engine.calls import Array
from nnbuilder.model.inputs import Input, NumberInput


class Operator(Protocol):
    """Adds an ONNX node, and gives the name of its output. An operand is such a name, or a constant."""

    def __call__(self, operator: str, *operands: str | float | Array, **attributes: float) -> str: ...


class Formula(NamedTuple):
    numpy: str
    torch: str
    onnx: Callable[[Operator, str], str]


def _onnx_gelu(op: Operator, z: str) -> str:
    inner = op("Mul", z, op("Add", op("Mul", op("Mul", z, z), GELU_SCALE * GELU_CUBIC), GELU_SCALE))
    return op("Mul", op("Mul", z, 0.5), op("Add", op("Tanh", inner), 1.0))


FORMULAS = {
    "tanh": Formula("np.tanh(z)", "torch.tanh(z)", lambda op, z: op("Tanh", z)),
    "sigmoid": Formula("0.5 + 0.5 * np.tanh(z / 2)", "torch.sigmoid(z)", lambda op, z: op("Sigmoid", z)),
    "relu": Formula("np.maximum(z, 0)", "torch.relu(z)", lambda op, z: op("Relu", z)),
    "leaky_relu": Formula(
        f"np.maximum(z, {LEAK} * z)",
        f"nn.functional.leaky_relu(z, {LEAK})",
        lambda op, z: op("LeakyRelu", z, alpha=LEAK),
    ),
    "gelu": Formula(
        f"z / 2 * (1 + np.tanh({GELU_SCALE} * (z + {GELU_CUBIC} * z**3)))",
        'nn.functional.gelu(z, approximate="tanh")',
        _onnx_gelu,
    ),
    "sine": Formula("np.sin(z)", "torch.sin(z)", lambda op, z: op("Sin", z)),
    "linear": Formula("z", "z", lambda op, z: z),
    "step": Formula("(z > 0) * 1.0", "(z > 0).to(z.dtype)", lambda op, z: op("Relu", op("Sign", z))),
    "softmax": Formula(
        "(e := np.exp(z - z.max(1, keepdims=True))) / e.sum(1, keepdims=True)",
        "torch.softmax(z, -1)",
        lambda op, z: op("Softmax", z, axis=-1),
    ),
}


class RawInputs(NamedTuple):
    """How a matrix with a column for each input node, in raw units, is filled and scaled."""

    fill: Array
    mean: Array
    scale: Array
    is_cell: Array
    """The column holds a table's own numbers, so it may hold a missing-value code."""

    @classmethod
    def of(cls, nodes: Sequence[Input]) -> "RawInputs":
        kinds = {name: kind for node in nodes for name, kind in node.kinds.items()}
        blank = Table(
            tuple(Column(name, kind, np.array([np.nan if kind == "number" else -1])) for name, kind in kinds.items())
        )
        mean, scale = np.array([node.scaling for node in nodes], np.float64).T
        fill = np.concatenate([node.raw(blank, slice(None)) for node in nodes])
        return cls(fill, mean, scale, np.array([isinstance(node, NumberInput) for node in nodes]))
