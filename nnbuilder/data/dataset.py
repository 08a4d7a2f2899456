"""A table together with what is to be learned from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.left_out import Reason, reason_text
from nnbuilder.data.options import Origin
from nnbuilder.data.remarks import Remark, find_remarks
from nnbuilder.data.table import Column, Table

Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Recipe:
    """How a sample was generated, so that it can be generated again with one thing changed."""

    name: str
    rows: int
    noise: float
    classes: int
    seed: int = 0
    inputs: int = 0
    """How many columns to make, for data generated to fit a network's shape."""
    targets: int = 1


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    table: Table
    targets: tuple[str, ...]
    """One column for classification; one or more for regression."""
    task: Task
    left_out: Mapping[str, Reason] = field(default_factory=dict)
    spare: tuple[str, ...] = ()
    """Usable columns that a suggested network does not start with."""
    recipe: Recipe | None = None
    painted: bool = False
    """The user made these points, so they may add classes to them."""
    origin: Origin | None = None
    """The file or pasted text, and how it was read."""
    edited: bool = False
    """Rows were typed, corrected, added or deleted, so reading the source again would not give this table."""

    @cached_property
    def features(self) -> tuple[str, ...]:
        """The columns that can be inputs, in the table's order."""
        return tuple(name for name in self.table.names if name not in self.targets and name not in self.left_out)

    @cached_property
    def ignored(self) -> dict[str, str]:
        """The columns that are left out, each with its reason in words."""
        return {name: reason_text(reason, self.table[name]) for name, reason in self.left_out.items()}

    @cached_property
    def image_side(self) -> int | None:
        """The side of the square image that the features form, if they form one."""
        return image_side([self.table[name] for name in self.features])

    @property
    def classes(self) -> tuple[str, ...]:
        return self.table[self.targets[0]].as_category.labels if self.task == "classification" else ()

    @property
    def class_codes(self) -> NDArray[np.int32]:
        """Each row's index into `classes`, or -1 if it has no target."""
        return self.table[self.targets[0]].as_category.values

    @cached_property
    def has_target(self) -> NDArray[np.bool_]:
        return np.asarray(~np.any([self.table[name].is_missing for name in self.targets], axis=0))

    @cached_property
    def remarks(self) -> tuple[Remark, ...]:
        """What the user should know about their own table, each with a remedy."""
        if self.recipe or self.painted:
            return ()
        features = [] if self.image_side else [self.table[name] for name in self.features]
        targets = [self.table[name] for name in self.targets]
        return tuple(find_remarks(features, targets, self.task == "classification", self.has_target, self.origin))


def image_side(columns: Sequence[Column]) -> int | None:
    """Pixels are a square number of columns, named alike but for their numbers, that resemble the pixel below."""
    side = isqrt(len(columns))
    if side < 5 or side * side != len(columns) or any(column.kind != "number" for column in columns):
        return None
    if len({re.sub(r"\d+", "", column.name) for column in columns}) > 1:
        return None
    step = max(1, len(columns[0].values) // 200)
    pixels = np.array([column.values[::step] for column in columns])
    pixels = np.clip(np.nan_to_num(pixels), -1e30, 1e30).reshape(side, side, -1)
    pixels -= pixels.mean(axis=2, keepdims=True)
    return side if np.sum(pixels[1:] * pixels[:-1]) > 0.25 * np.sum(pixels**2) else None
