"""Data whose points the user makes."""

from dataclasses import replace
from itertools import count

import numpy as np

from nnbuilder import limits
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.table import Column
from nnbuilder.errors import Refusal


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
    return replace(data, table=replace(data.table, columns=columns))
