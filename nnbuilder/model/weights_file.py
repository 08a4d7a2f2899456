"""The weights file: strict JSON that is enough, on its own, to predict from raw rows."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from nnbuilder import limits
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import check_choice
from nnbuilder.errors import Refusal
from nnbuilder.model.inputs import Input
from nnbuilder.model.outputs import Classes, Output

FORMAT = "nnbuilder-weights"
VERSION = 1


class Layer(Struct):
    """Gives activation(x·weights + biases); weights[i][j] runs from input i to neuron j."""

    activation: str
    weights: list[list[float]]
    biases: list[float]


class WeightsFile(Struct, kw_only=True):
    """A trained network with its scaling."""

    format: Literal["nnbuilder-weights"]
    version: Literal[1]
    missing: tuple[str, ...] = ("",)
    inputs: tuple[Input, ...]
    layers: list[Layer]
    output: Output


class _Outline(Struct):
    """The little of a file that is needed to judge it before its numbers are read."""

    format: str = ""
    version: int = 0
    inputs: msgspec.Raw = msgspec.Raw()
    layers: msgspec.Raw = msgspec.Raw()
    output: msgspec.Raw = msgspec.Raw()
    missing: msgspec.Raw = msgspec.Raw()


def encode_weights(network: Network, inputs: Sequence[Input], output: Output, missing: Sequence[str]) -> bytes:
    if not all(np.isfinite(matrix).all() for matrix in network.matrices):
        raise Refusal("Some weights are not finite numbers, so they cannot be saved. Reset and train again.")
    layers = [
        Layer(activation, matrix[:-1].tolist(), matrix[-1].tolist())
        for matrix, activation in zip(network.live_matrices, network.activations, strict=True)
    ]
    file = WeightsFile(
        format="nnbuilder-weights",
        version=1,
        missing=tuple(missing),
        inputs=tuple(inputs),
        layers=layers,
        output=output,
    )
    return msgspec.json.format(msgspec.json.encode(file), indent=1 if network.parameters <= 10_000 else 0) + b"\n"


def decode_weights(content: bytes) -> tuple[Network, tuple[Input, ...], Output, tuple[str, ...]]:
    try:
        _check_outline(msgspec.json.decode(content, type=_Outline))
        file = msgspec.json.decode(content, type=WeightsFile)
    except RecursionError as error:
        raise Refusal("This is not a weights file: its JSON is nested too deeply.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"This is not a valid weights file: {error}.") from error
    sizes = [len(file.inputs), *(len(layer.biases) for layer in file.layers)]
    limits.check_shape(sizes)
    if len(sizes) < 2 or min(sizes) < 1:
        raise Refusal("A weights file needs at least one input, one layer, and a neuron in every layer.")
    for number, layer in enumerate(file.layers, 1):
        check_choice("activation", layer.activation, ACTIVATIONS)
        inputs, neurons = sizes[number - 1 : number + 1]
        if len(layer.weights) != inputs or any(len(row) != neurons for row in layer.weights):
            raise Refusal(f"The weights of layer {number} should be {inputs} rows of {neurons} numbers.")
    if isinstance(file.output, Classes):
        limits.CLASSES.check(len(file.output.classes))
    if not file.output.fits(sizes[-1]):
        raise Refusal(f"The last layer has {sizes[-1]} neurons, which does not match the file's output.")
    matrices = [np.array([*layer.weights, layer.biases]) for layer in file.layers]
    return Network.of(matrices, [layer.activation for layer in file.layers]), file.inputs, file.output, file.missing


def _check_outline(outline: _Outline) -> None:
    if outline.format != FORMAT:
        raise Refusal(f'This is not a weights file: its "format" is not "{FORMAT}".')
    if outline.version > VERSION:
        raise Refusal(f"This weights file is version {outline.version}. Upgrade nnbuilder to open it.")
    # Commas bound the number of values without building any. Each layer has a few that part no numbers.
    layers = limits.HIDDEN_LAYERS.most + 1
    limits.PARAMETERS.check(_commas(outline.layers) - 3 * layers)
    limits.NEURONS.check(sum(map(_commas, (outline.inputs, outline.output, outline.missing))) // 100)


def _commas(text: msgspec.Raw) -> int:
    return int(np.count_nonzero(np.frombuffer(memoryview(text), np.uint8) == ord(",")))
