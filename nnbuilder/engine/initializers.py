"""Starting weights. Each function returns a layer's matrix: a row for each input, then the biases."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array


@dataclass(frozen=True)
class Initializer:
    label: str
    draw: Callable[[np.random.Generator, int, int, str], Array]


def _suited(rng: np.random.Generator, inputs: int, neurons: int, activation: str) -> Array:
    bound = ACTIVATIONS[activation].gain * math.sqrt(6 / max(inputs + neurons, 1))
    matrix = rng.uniform(-bound, bound, (inputs + 1, neurons))
    # With zero biases, every first-layer line would start through the middle of the data.
    matrix[-1] /= math.sqrt(max(inputs, 1))
    return matrix


INITIALIZERS = {
    "auto": Initializer("Suited", _suited),
    "uniform": Initializer("Uniform 0 to 1", lambda rng, inputs, neurons, _: rng.random((inputs + 1, neurons))),
    "zeros": Initializer("Zeros", lambda rng, inputs, neurons, _: np.zeros((inputs + 1, neurons))),
}
