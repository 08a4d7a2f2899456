"""What the output nodes stand for. These are also the `output` of the weights file."""

from math import inf
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.reader.labels import places_among
from nnbuilder.data.splits import Rows
from nnbuilder.data.wild import tamed
from nnbuilder.engine.calls import Array
from nnbuilder.model.inputs import Scale, mean_and_scale


class Classes(Struct, frozen=True, omit_defaults=True, tag_field="task", tag="classification"):
    """One output neuron is the probability of `classes[1]`. With one for each class, the highest wins."""

    column: str
    classes: tuple[str, ...]
    integers: bool = False
    """The classes were whole numbers, and the Python API predicts them as such."""
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    """Of two classes, `classes[1]` is said above this probability."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def node_names(self) -> tuple[str, ...]:
        """What the neurons stand for, when there is one for each."""
        return self.classes

    def fits(self, neurons: int) -> bool:
        return len(self.classes) == max(neurons, 2) and neurons > 0

    def labels(self, neurons: int) -> tuple[str, ...]:
        """The name of each bound output neuron."""
        classes = self.classes[1:] if neurons == 1 and len(self.classes) == 2 else self.classes
        # A number alone would not say what it is a number of.
        return tuple(f"P({self.column}: {name})" if self.integers else f"P({name})" for name in classes[:neurons])

    def codes(self, data: Dataset, rows: Rows) -> Array:
        """Each row's index into `classes`."""
        codes: Array = np.array(places_among(self.classes, data.classes))[data.class_codes[rows]]
        return codes

    def encode(self, data: Dataset, rows: Rows, neurons: int) -> Array:
        wanted = np.arange(neurons) if neurons > 1 else np.array([1])
        targets: Array = (self.codes(data, rows)[:, None] == wanted).astype(np.float32)
        return targets

    def decode(self, outputs: Array) -> Array:
        """Each class's probability, as rows × classes."""
        return np.concatenate([1 - outputs, outputs], axis=-1) if outputs.shape[-1] == 1 else outputs

    @property
    def has_threshold(self) -> bool:
        return self.threshold != 0.5 and len(self.classes) == 2

    def decide(self, outputs: Array) -> Array:
        """From the output layer's values, each row's index into the classes."""
        return (outputs[..., -1] > self.threshold).astype(np.intp) if self.has_threshold else winners(outputs)


class Target(Struct, frozen=True, forbid_unknown_fields=True):
    """The prediction is output × scale + mean, and at least `low`."""

    column: str
    mean: float = 0.0
    scale: Scale = 1.0
    low: float | UnsetType = UNSET

    @property
    def floor(self) -> float:
        return -inf if self.low is UNSET else self.low


class Values(Struct, frozen=True, tag_field="task", tag="regression"):
    """One output neuron for each column."""

    columns: tuple[Target, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(target.column for target in self.columns)

    @property
    def node_names(self) -> tuple[str, ...]:
        return self.names

    def fits(self, neurons: int) -> bool:
        return len(self.columns) == neurons > 0

    def labels(self, neurons: int) -> tuple[str, ...]:
        return self.names[:neurons]

    def encode(self, data: Dataset, rows: Rows, neurons: int) -> Array:
        """In float64. Beside one huge training target, float32 would make the others equal, and their R² zero."""
        with np.errstate(over="ignore"):
            scaled = [(data.table[target.column].values[rows] - target.mean) / target.scale for target in self.columns]
            return np.stack(scaled, axis=1)

    def decode(self, outputs: Array) -> Array:
        """The values in their own units, as rows × targets."""
        values: Array = outputs * [target.scale for target in self.columns] + [target.mean for target in self.columns]
        return values.clip([target.floor for target in self.columns], out=values)


Output = Classes | Values


def output_for(data: Dataset, rows: Rows) -> Output:
    """The output that predicts the data's target, fitted on `rows`."""
    if data.task == "regression":
        return Values(tuple(fitted_target(data, name, rows) for name in data.targets))
    is_number = data.table[data.targets[0]].kind == "number"
    integers = is_number and all(name.removeprefix("-").isdecimal() for name in data.classes)
    return Classes(data.targets[0], data.classes, integers)


def fitted_target(data: Dataset, name: str, rows: Rows) -> Target:
    """Wild cells take no part in its scale. A sample's curve may go below zero; a table's counts and prices may not."""
    values = data.table[name].values[rows]
    is_floored = data.recipe is None and not data.painted and len(values) and values.min() >= 0
    return Target(name, *mean_and_scale(tamed(values), name), 0.0 if is_floored else UNSET)


def usual_head(output: Output | None) -> tuple[int, str]:
    """The size and activation of the output layer that suits `output`."""
    if isinstance(output, Values):
        return len(output.columns), "linear"
    return (len(output.classes), "softmax") if output and len(output.classes) > 2 else (1, "sigmoid")


def winners(outputs: Array) -> Array:
    """From the output layer's values, each row's index into the classes."""
    codes: Array = (outputs[..., 0] > 0.5).astype(np.intp) if outputs.shape[-1] == 1 else outputs.argmax(-1)
    return codes
