"""The weights file: strict JSON that is enough, on its own, to predict from raw rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from nnbuilder import limits
from nnbuilder.data.table import Notation, Notations
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import check_choice
from nnbuilder.errors import Refusal
from nnbuilder.model.inputs import Input
from nnbuilder.model.outputs import Classes, Output

FORMAT = "nnbuilder-weights"
VERSION = 2
DESCRIPTION_VALUES = limits.Limit(1_000_000, "values that describe a model's inputs and output")
COUNTED_AT_A_TIME = 2**18
_PLURALS = {"number": "numbers", "category": "categories", "date": "dates"}


class Layer(Struct):
    """Gives activation(x·weights + biases); weights[i][j] runs from input i to neuron j."""

    activation: Annotated[str, Meta(extra_json_schema={"enum": list(ACTIVATIONS)})]
    weights: list[list[float]]
    biases: list[float]


class WeightsFile(Struct, kw_only=True):
    """A trained network with its scaling."""

    format: Literal["nnbuilder-weights"]
    version: Literal[1, 2]
    missing: tuple[str, ...] = ("",)
    columns: dict[str, Notation] = msgspec.field(default_factory=dict)
    inputs: tuple[Input, ...]
    layers: list[Layer]
    output: Output


class _Outline(Struct):
    """A file whose large parts are still text, so that their size can be judged before they are built."""

    format: str = ""
    version: int = 0
    missing: Raw = Raw(b'[""]')
    columns: Raw = Raw(b"{}")
    inputs: Raw = Raw()
    layers: Raw = Raw()
    output: Raw = Raw()


class _LayerOutline(Struct):
    activation: Annotated[str, Meta(max_length=100)]
    weights: Raw
    biases: Raw


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(WeightsFile)}


def layers_json(network: Network) -> bytes:
    """The items of "layers"."""
    check_finite(network.matrices)
    layers = (
        msgspec.json.encode(Layer(activation, matrix[:-1].tolist(), matrix[-1].tolist()))
        for matrix, activation in zip(network.live_matrices, network.activations, strict=True)
    )
    return b",\n".join(b"  " + layer.replace(b"[[", b"[\n   [").replace(b"],", b"],\n   ") for layer in layers)


def encode_weights(
    network: Network, inputs: Sequence[Input], output: Output, missing: Sequence[str], notations: Notations
) -> bytes:
    """Laid out to be read: a line for each input, and for each row of weights."""
    encode = msgspec.json.encode
    parts = {
        b"format": encode(FORMAT),
        b"version": encode(VERSION),
        b"missing": encode(missing),
        b"columns": b"{%b}"
        % b",".join(b"\n  %b: %b" % (encode(name), encode(each)) for name, each in notations.items()),
        b"inputs": b"[\n  %b\n ]" % b",\n  ".join(map(encode, inputs)),
        b"layers": b"[\n%b\n ]" % layers_json(network),
        b"output": encode(output),
    }
    return b"{\n%b\n}\n" % b",\n".join(b' "%b": %b' % part for part in parts.items())


def decode_weights(content: bytes) -> tuple[Network, tuple[Input, ...], Output, tuple[str, ...], Notations]:
    # Commas bound the number of values without building any.
    if (values := _count(content, ",")) > limits.PARAMETERS.most + DESCRIPTION_VALUES.most:
        limits.PARAMETERS.check(values)
    with decoding("weights file"):
        outline = msgspec.json.decode(content, type=_Outline)
    check_version("weights file", outline.format, FORMAT, outline.version, VERSION)
    DESCRIPTION_VALUES.check(
        sum(_count(part, ",") for part in (outline.inputs, outline.output, outline.missing, outline.columns))
    )
    limits.HIDDEN_LAYERS.check(_count(outline.layers, "{") - 1)
    inputs: tuple[Input, ...] = _part(outline.inputs, tuple[Input, ...], '"inputs"')
    output: Output = _part(outline.output, Output, '"output"')
    layers: list[_LayerOutline] = _part(outline.layers, list[_LayerOutline], '"layers"')
    sizes = [len(inputs), *(_count(layer.biases, ",") + 1 for layer in layers)]
    limits.check_shape(sizes)
    if not inputs or not layers:
        raise Refusal("A weights file needs at least one input and one layer.")
    check_nodes(inputs, output)
    if not output.fits(sizes[-1]):
        raise Refusal(f'The last layer has {sizes[-1]} neurons, which does not match the file\'s "output".')
    for layer in layers:
        check_choice("activation", layer.activation, ACTIVATIONS)
    matrices = [_matrix(layer, index + 1, *sizes[index : index + 2]) for index, layer in enumerate(layers)]
    missing = _part(outline.missing, tuple[str, ...], '"missing"')
    notations = _part(outline.columns, dict[str, Notation], '"columns"')
    return Network.of(matrices, [layer.activation for layer in layers]), inputs, output, missing, notations


@contextmanager
def decoding(what: str, where: str = "") -> Iterator[None]:
    """Name the faults of the JSON that is decoded inside."""
    try:
        yield
    except RecursionError as error:
        raise Refusal(f"This is not a valid {what}: its JSON is nested too deeply.") from error
    except MemoryError as error:
        raise Refusal(f"There is not enough memory to open this {what}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"This is not a valid {what}{where and f', in {where}'}: {error}.") from error


def check_version(what: str, name: str, expected: str, version: int, newest: int) -> None:
    if name != expected:
        raise Refusal(f'This is not a {what}: its "format" is not "{expected}".')
    if version > newest:
        raise Refusal(f"This {what} is from a newer nnbuilder (format version {version}). Upgrade to open it.")
    if version < 1:
        raise Refusal(f'This is not a valid {what}: it needs a "version" from 1 up.')


def check_finite(matrices: Sequence[Array]) -> None:
    if not all(np.isfinite(matrix).all() for matrix in matrices):
        raise Refusal("Some weights are not finite numbers, so they cannot be saved. Reset and train again.")


def check_nodes(inputs: Sequence[Input | None], output: Output | None) -> None:
    """Refuse inputs or an output, read from a file, that contradict themselves."""
    kinds: dict[str, str] = {}
    for name, kind in (pair for node in inputs if node for pair in node.kinds.items()):
        if kinds.setdefault(name, kind) != kind:
            raise Refusal(f'The inputs read column "{name}" both as {_PLURALS[kinds[name]]} and as {_PLURALS[kind]}.')
    if any(node.fence[0] > node.fence[1] for node in inputs if node):
        raise Refusal('An input\'s "low" is above its "high".')
    if isinstance(output, Classes):
        limits.CLASSES.check(len(output.classes))
        if len(set(output.classes)) < len(output.classes):
            raise Refusal("The output names a class twice.")
        if output.integers and not all(re.fullmatch(r"-?\d{1,99}", name) for name in output.classes):
            raise Refusal("The output says that its classes are whole numbers, and they are not.")


def _part(text: Raw, kind: Any, where: str) -> Any:
    if not len(text):
        raise Refusal(f"This is not a valid weights file: it has no {where}.")
    with decoding("weights file", where):
        return msgspec.json.decode(text, type=kind)


def _matrix(layer: _LayerOutline, number: int, inputs: int, neurons: int) -> Array:
    misfit = Refusal(f"Layer {number} should have {neurons} biases, and {inputs} rows of {neurons} weights.")
    if _count(layer.weights, "[") != inputs + 1 or _count(layer.weights, ",") != inputs * neurons - 1:
        raise misfit
    rows = _part(layer.weights, list[Raw], f"layer {number}")
    if len(rows) != inputs:
        raise misfit
    matrix = np.empty((inputs + 1, neurons))
    # A row at a time, as a whole layer of Python floats would take four times the memory.
    for index, text in enumerate([*rows, layer.biases]):
        if _count(text, ",") + 1 != neurons or not (row := _part(text, list[float], f"layer {number}")):
            raise misfit
        matrix[index] = row
    return matrix


def _count(text: Raw | bytes, character: str) -> int:
    codes = np.frombuffer(memoryview(text), np.uint8)
    starts = range(0, len(codes), COUNTED_AT_A_TIME)
    return sum(int(np.count_nonzero(codes[start : start + COUNTED_AT_A_TIME] == ord(character))) for start in starts)
