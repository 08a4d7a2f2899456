"""Weights to and from the data's own units."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import structs

from nnbuilder.engine.calls import Array
from nnbuilder.engine.edits import rescale_inputs, rescale_outputs
from nnbuilder.engine.network import Network
from nnbuilder.model.inputs import Input
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Values

UNSCALED = (0.0, 1.0)
ROUNDING = 1e-14


class Units(NamedTuple):
    """How one layer's stored weights relate to those in the data's units. A column is its weights, then the bias."""

    source_means: Array
    source_scales: Array
    neuron_means: Array
    neuron_scales: Array

    def raw(self, column: Array, index: int) -> Array:
        weights = column[:-1] / self.source_scales
        raw: Array = np.append(weights, column[-1] - weights @ self.source_means) * self.neuron_scales[index]
        raw[-1] += self.neuron_means[index]
        # What is left of terms that cancel is rounding, and would show as a bias of 5e-16.
        terms = np.abs(raw[:-1]) @ np.abs(self.source_means) + abs(self.neuron_means[index])
        raw[-1] = 0 if abs(raw[-1]) < ROUNDING * terms < np.inf else raw[-1]
        return raw

    def stored(self, raw: Array, index: int) -> Array:
        bias = raw[-1] - self.neuron_means[index] + raw[:-1] @ self.source_means
        column: Array = np.append(raw[:-1] * self.source_scales, bias) / self.neuron_scales[index]
        return column

    @property
    def digits(self) -> int:
        """A column far from zero, such as a year, nearly cancels against the bias, so its terms need more digits."""
        offset = np.abs(self.source_means / self.source_scales).max(initial=1.0)
        return min(4 + int(np.log10(offset) + 0.5), 17)


def units_of(model: Model, level: int) -> Units:
    sources, neurons = model.layers[level - 1 : level + 1]
    targets = _output_scalings(model) if level == model.network.output_level else []
    before = _input_scalings(model.inputs) if level == 1 else (np.zeros(sources), np.ones(sources))
    after = np.transpose(targets) if targets else (np.zeros(neurons), np.ones(neurons))
    return Units(before[0], before[1], after[0], after[1])


def is_scaled(model: Model) -> bool:
    """Some node's value differs from the number that it stands for."""
    return bool((_input_scalings(model.inputs).T != UNSCALED).any()) or has_scaled_targets(model)


def has_scaled_targets(model: Model) -> bool:
    return any(scaling != UNSCALED for scaling in _output_scalings(model))


def without_scaling(model: Model) -> Model:
    """The same columns, entering and leaving as they are. The weights are not changed to suit."""
    inputs = tuple(
        structs.replace(node, mean=0.0, scale=1.0) if node and node.scaling != UNSCALED else node
        for node in model.inputs
    )
    if isinstance(output := model.output, Values):
        output = Values(tuple(structs.replace(target, mean=0.0, scale=1.0) for target in output.columns))
    return replace(model, inputs=inputs, output=output)


def carried_into(encoded: Model, model: Model) -> Model:
    """The scaling of `encoded`, with weights that predict as those of `model` do."""
    return encoded.with_network(converted(model.network, model, encoded))


def in_raw_units(model: Model) -> Network:
    """The network that takes unscaled inputs and gives unscaled values."""
    return converted(model.network, model, None)


def converted(network: Network, before: Model | None, after: Model | None) -> Network:
    """Weights for one model's scaling, changed so that they predict the same with another's. None is no scaling."""
    inputs, *_, neurons = network.sizes
    ends = [_input_scalings(each.inputs).T.tolist() if each else [UNSCALED] * inputs for each in (before, after)]
    network = rescale_inputs(network, *ends)
    old, new = (_output_scalings(each) if each else [] for each in (before, after))
    return rescale_outputs(network, old or [UNSCALED] * neurons, new or [UNSCALED] * neurons) if old or new else network


@lru_cache(maxsize=2)
def _input_scalings(inputs: tuple[Input | None, ...]) -> Array:
    return np.reshape([node.scaling if node else UNSCALED for node in inputs], (-1, 2)).T


def _output_scalings(model: Model) -> list[tuple[float, float]]:
    if not isinstance(model.output, Values) or model.network.activations[-1] != "linear":
        return []
    outputs = [(target.mean, target.scale) for target in model.output.columns]
    return outputs + [UNSCALED] * (model.layers[-1] - len(outputs))
