"""Each activation beside its slope. `z` is a neuron's sum and `a` its output; neurons run along rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nnbuilder.engine.calls import Array, Calls, call, product, run

LEAK = 0.01
GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715
GELU_FORMULA = f"z / 2 * (1 + tanh({GELU_SCALE} * (z + {GELU_CUBIC} * z * z * z)))"


@dataclass(frozen=True)
class Activation:
    label: str
    formula: str
    """In arithmetic on `z` and a few plain functions. The exports translate it."""
    apply: Callable[[Array, Array], Calls]
    slope: Callable[[Array, Array], Calls] | None = None
    """Fills the slope from the output alone, so that one call can serve many layers."""
    with_slope: Callable[[Array, Array, Array], Calls] | None = None
    """For a slope that needs the sum: fills both the output and the slope, which share work."""
    gain: float = 1.0
    """How much wider than Glorot's range the starting weights are."""
    straight: tuple[float, float] = (0.0, 0.35)
    """The centre and radius of a stretch where the curve is nearly a straight line."""
    for_hidden: bool = True

    @property
    def is_trainable(self) -> bool:
        return bool(self.slope or self.with_slope)

    def __call__(self, z: Array) -> Array:
        z = np.asarray(z, np.float64)
        a = np.empty_like(z)
        run(self.apply(z, a))
        return a


def _tanh(z: Array, a: Array) -> Calls:
    yield call(np.tanh, z, out=a)


def _tanh_slope(a: Array, slope: Array) -> Calls:
    yield call(np.square, a, out=slope)
    yield call(np.subtract, 1, slope, out=slope)


def _half_tanh(z: Array, a: Array) -> Calls:
    """(1 + tanh z) / 2"""
    yield call(np.tanh, z, out=a)
    yield call(np.multiply, a, 0.5, out=a)
    yield call(np.add, a, 0.5, out=a)


def _sigmoid(z: Array, a: Array) -> Calls:
    # By way of tanh, which cannot overflow.
    yield call(np.multiply, z, 0.5, out=a)
    yield from _half_tanh(a, a)


def _sigmoid_slope(a: Array, slope: Array) -> Calls:
    yield call(np.square, a, out=slope)
    yield call(np.subtract, a, slope, out=slope)


def _relu(z: Array, a: Array) -> Calls:
    # NumPy vectorises `maximum` for two arrays, but not for an array and a number.
    yield call(np.maximum, z, np.zeros_like(z), out=a)


def _step(z: Array, a: Array) -> Calls:
    above = np.empty_like(z, np.bool_)
    yield call(np.greater, z, np.zeros((), z.dtype), out=above)
    yield partial(a.__setitem__, ..., above)


def _leaky_relu(z: Array, a: Array) -> Calls:
    yield call(np.multiply, z, LEAK, out=a)
    yield call(np.maximum, z, a, out=a)


def _leaky_relu_slope(a: Array, slope: Array) -> Calls:
    yield from _step(a, slope)
    yield call(np.maximum, slope, np.full_like(slope, LEAK), out=slope)


def _gelu_gate(z: Array, squares: Array, gate: Array) -> Calls:
    """(1 + tanh u) / 2, where u = scale·(z + cubic·z³)."""
    yield call(np.square, z, out=squares)
    yield call(np.multiply, squares, GELU_SCALE * GELU_CUBIC, out=gate)
    yield call(np.add, gate, GELU_SCALE, out=gate)
    yield call(np.multiply, gate, z, out=gate)
    yield from _half_tanh(gate, gate)


def _gelu(z: Array, a: Array) -> Calls:
    yield from _gelu_gate(z, a, a)
    yield call(np.multiply, a, z, out=a)


def _gelu_slope(z: Array, a: Array, slope: Array) -> Calls:
    """gate + (1 − gate)·a·2u′"""
    gate, closed = np.empty_like(z), np.empty_like(z)
    yield from _gelu_gate(z, slope, gate)
    yield call(np.multiply, gate, z, out=a)
    yield call(np.multiply, slope, 6 * GELU_SCALE * GELU_CUBIC, out=slope)
    yield call(np.add, slope, 2 * GELU_SCALE, out=slope)
    yield call(np.multiply, slope, a, out=slope)
    yield call(np.subtract, 1, gate, out=closed)
    yield call(np.multiply, slope, closed, out=slope)
    yield call(np.add, slope, gate, out=slope)


def _sine(z: Array, a: Array) -> Calls:
    yield call(np.sin, z, out=a)


def _sine_slope(z: Array, a: Array, slope: Array) -> Calls:
    yield from _sine(z, a)
    yield call(np.cos, z, out=slope)


def _linear(z: Array, a: Array) -> Calls:
    yield partial(a.__setitem__, ..., z)


def _linear_slope(a: Array, slope: Array) -> Calls:
    yield partial(slope.fill, 1)


def _softmax(z: Array, a: Array) -> Calls:
    per_row = np.empty((*z.shape[:-2], 1, z.shape[-1]), z.dtype)
    yield partial(np.maximum.reduce, z, -2, None, per_row, True)
    yield call(np.subtract, z, per_row, out=a)
    yield call(np.exp, a, out=a)
    yield product(np.ones((1, z.shape[-2]), z.dtype), a, per_row)
    yield call(np.divide, a, per_row, out=a)


ACTIVATIONS = {
    "tanh": Activation("tanh", "tanh(z)", _tanh, _tanh_slope),
    "sigmoid": Activation("sigmoid", "sigmoid(z)", _sigmoid, _sigmoid_slope, gain=2, straight=(0, 0.7)),
    "relu": Activation("ReLU", "relu(z)", _relu, _step, gain=math.sqrt(2), straight=(1.5, 1)),
    "leaky_relu": Activation(
        "leaky ReLU",
        f"{LEAK} * z + {1 - LEAK} * relu(z)",
        _leaky_relu,
        _leaky_relu_slope,
        gain=math.sqrt(2),
        straight=(1.5, 1),
    ),
    "gelu": Activation("GELU", GELU_FORMULA, _gelu, with_slope=_gelu_slope, gain=math.sqrt(2), straight=(2, 1)),
    "sine": Activation("sine", "sin(z)", _sine, with_slope=_sine_slope, gain=1.5),
    "linear": Activation("linear", "z", _linear, _linear_slope, straight=(0, 1)),
    "step": Activation("step", "relu(sign(z))", _step, straight=(0, 1)),
    "softmax": Activation("softmax", "softmax(z)", _softmax, for_hidden=False),
}
HIDDEN_ACTIVATIONS = tuple(name for name, activation in ACTIVATIONS.items() if activation.for_hidden)
