"""Independent answers for what the tabs show: a plain forward pass, and a reader of written-out formulas."""

import ast
import math
import operator
import re

import numpy as np

from nnbuilder.data.samples.catalog import generate_for_shape, make_sample
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.shape import add_column
from nnbuilder.project.run import Run

FUNCTIONS = {
    "tanh": np.tanh,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "relu": lambda z: np.maximum(z, 0),
    "gelu": lambda z: z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))),
    "linear": lambda z: z,
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(-1, keepdims=True),
    "exp": math.exp,
    "ln": math.log,
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
EXAMPLES = ["parabola", "ring", "placement+1", "placement+4", "digits", "penguins", "plane", "two targets"]


def example(name, epochs=3):
    """A briefly trained sample; "placement+1" has one of its spare columns too."""
    sample, _, spare = name.partition("+")
    data = generate_for_shape(3, 2, "regression") if name == "two targets" else make_sample(sample)
    project = start_project(data)
    for column in data.spare[: int(spare or 0)]:
        project = add_column(project, column, len(project.model.inputs)).project
    return trained(project, epochs) if epochs else project


def trained(project, epochs):
    run = Run(project)
    while run.epoch < project.history.epoch + epochs and not run.outcome:
        run.advance()
    return run.snapshot()


def raw_inputs(project, row):
    return np.array([node.raw(project.data.table, np.array([row]))[0] for node in project.model.inputs])


def forward(model, raw, matrices=None):
    """The sums and the outputs of every level, from unscaled inputs."""
    mean, scale = np.array([node.scaling for node in model.inputs]).T
    sums, outputs = [None], [(raw - mean) / scale]
    for matrix, name in zip(matrices or model.network.live_matrices, model.network.activations, strict=True):
        sums.append(outputs[-1] @ matrix[:-1] + matrix[-1])
        outputs.append(FUNCTIONS[name](sums[-1]))
    return sums, outputs


def work_out(text, **values):
    """The value of a formula as the window writes it."""
    text = (
        re.sub(r" \[[\d,]+ (more )?terms\]", "", text)
        .replace("ReLU", "relu")
        .replace("GELU", "gelu")
        .replace("²", "**2")
        .replace("√", "sqrt")
    )
    for name in sorted(values, key=len, reverse=True):
        text = text.replace(f"·{name}", f"*({float(values[name])!r})")
    return _value(ast.parse(text.translate(str.maketrans("−×", "-*")).strip(), mode="eval").body)


def _value(node):
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), [argument]):
            return (FUNCTIONS | {"sqrt": np.sqrt})[name](_value(argument))
    raise AssertionError(ast.unparse(node))
