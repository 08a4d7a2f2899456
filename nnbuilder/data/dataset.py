"""A table together with what is to be learned from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.table import Table

Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Recipe:
    """How a sample was generated, so that it can be generated again with one thing changed."""

    name: str
    rows: int
    noise: float
    classes: int
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    table: Table
    targets: tuple[str, ...]
    """One column for classification; one or more for regression."""
    task: Task
    ignored: Mapping[str, str] = field(default_factory=dict)
    """The columns that are left out, each with its reason."""
    spare: tuple[str, ...] = ()
    """Usable columns that a suggested network does not start with."""
    recipe: Recipe | None = None
    painted: bool = False
    """The user made these points, so they may add classes to them."""

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that can be inputs, in the table's order."""
        return tuple(name for name in self.table.names if name not in self.targets and name not in self.ignored)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.table[self.targets[0]].as_category.labels if self.task == "classification" else ()

    @property
    def class_codes(self) -> NDArray[np.int32]:
        """Each row's index into `classes`, or -1 if it has no target."""
        return self.table[self.targets[0]].as_category.values

    @cached_property
    def has_target(self) -> NDArray[np.bool_]:
        return ~np.any([self.table[name].is_missing for name in self.targets], axis=0)
