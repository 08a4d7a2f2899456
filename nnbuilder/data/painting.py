"""Data whose points the user makes."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from nnbuilder import limits
from nnbuilder.data.dataset import Dataset, Task
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Column, Table
from nnbuilder.errors import Refusal

PAINTED_ROWS = limits.Limit(20_000, "rows in data that is painted on")


def blank_sheet(task: Task) -> Dataset:
    """No points yet: two classes on a plane, or a curve."""
    columns: tuple[Column, ...]
    if task == "regression":
        columns = (Column("x", "number", np.empty(0)), Column("y", "number", np.empty(0)))
    else:
        target = Column("class", "category", np.empty(0, np.int32), ("class 1", "class 2"))
        columns = (Column("x1", "number", np.empty(0)), Column("x2", "number", np.empty(0)), target)
    return Dataset("painted", Table(columns), (columns[-1].name,), task, painted=True)


def repainted(data: Dataset, kept: Rows, added: Mapping[str, ArrayLike]) -> Dataset:
    """The rows at `kept`, then new ones. `added` has numbers, or indexes into labels; other columns are missing."""
    rows = max((np.size(values) for values in added.values()), default=0)
    PAINTED_ROWS.check(len(kept) + rows)
    columns = []
    for column in data.table.columns:
        # Classes that were numbers become labels, so that a class outlasts its last point.
        column = column.as_category if data.classes and column.name in data.targets else column
        new = np.full(rows, added.get(column.name, np.nan if column.kind == "number" else -1), column.values.dtype)
        columns.append(replace(column, values=np.concatenate([column.values[kept], new])))
    return replace(data, table=replace(data.table, columns=tuple(columns)), painted=True, recipe=None, origin=None)


def with_class_count(data: Dataset, classes: int) -> Dataset:
    """Add classes that have no points yet, or drop last classes that have none."""
    limits.CLASSES.check(classes)
    if np.any(data.class_codes >= classes):
        raise Refusal(f"Erase the points of {data.classes[-1]} first.")
    labels = list(data.classes[:classes])
    names = (name for number in count(len(labels) + 1) if (name := f"class {number}") not in data.classes)
    labels += [next(names) for _ in range(classes - len(labels))]
    target = Column(data.targets[0], "category", data.class_codes, tuple(labels))
    columns = tuple(target if column.name == target.name else column for column in data.table.columns)
    return replace(data, table=replace(data.table, columns=columns), painted=True, recipe=None, origin=None)
