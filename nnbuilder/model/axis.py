"""The stretch of one column that a plot shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.dates import date_text, is_day_first, moments_of
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Column, Table
from nnbuilder.data.wild import tame_range
from nnbuilder.engine.calls import Array
from nnbuilder.model.inputs import LARGEST

MARGIN = 0.06
YEAR = 365.2425 * 86_400
BLANK = -1.0
_ranges: WeakKeyDictionary[Column, tuple[float, float]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Axis:
    """The stretch of a column that is drawn. Categories stand at 0, 1, 2, …"""

    column: str
    low: float
    high: float
    usual: float
    """The median, or the commonest category, which is `BLANK` if most cells are missing."""
    categories: tuple[str, ...] = ()
    is_date: bool = False
    """Dates stand at their years, such as 2024.5."""

    @classmethod
    def around(cls, column: str, values: Array) -> "Axis":
        """For numbers, with a margin beyond the least and the greatest."""
        values = np.sort(values[~np.isnan(values)]).clip(-LARGEST, LARGEST)
        if not len(values):
            return cls(column, -1, 1, 0)
        low, high, median = float(values[0]), float(values[-1]), float(values[len(values) // 2])
        margin = (high * MARGIN - low * MARGIN) or abs(low) * MARGIN or 1.0
        return cls(column, low - margin, high + margin, median)

    @classmethod
    def of_categories(cls, column: str, categories: Sequence[str], usual: float = 0) -> "Axis":
        return cls(column, -0.5, max(len(categories), 1) - 0.5, usual, tuple(categories))

    @property
    def span(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def is_number(self) -> bool:
        return not (self.categories or self.is_date)

    def measures_like(self, other: "Axis | None") -> bool:
        """A place along one means the same cell along the other."""
        return other is not None and (self.categories, self.is_date) == (other.categories, other.is_date)

    def cells(self, places: Array) -> Column:
        if self.is_date:
            years, indexes = np.unique(places.clip(1000, 9000), return_inverse=True)
            dates = tuple(date_text((year - 1970) * YEAR) for year in years.tolist())
            return Column(self.column, "date", indexes.astype(np.int32), dates)
        if not self.categories:
            return Column(self.column, "number", places)
        codes = np.where(places == BLANK, -1, np.rint(places).clip(0, len(self.categories) - 1)).astype(np.int32)
        return Column(self.column, "category", codes, self.categories)

    def places(self, table: Table, rows: Rows) -> Array:
        """Where these rows lie along the axis; NaN for a missing cell."""
        values: Array = _years(table[self.column], rows) if self.is_date else table[self.column].values[rows]
        return np.where(values < 0, np.nan, values) if self.categories else values

    def rounded(self, place: float) -> float:
        """To the digits that a click can tell apart."""
        span = self.high / 2 - self.low / 2
        return round(place, 3 - math.ceil(math.log10(span))) if 0 < span < math.inf else place

    def text(self, place: float) -> str:
        return f"{place:.4g}" if self.is_number else self.cells(np.array([place])).text(0)


def _years(column: Column, rows: Rows) -> Array:
    return 1970 + moments_of(column, is_day_first(column))[rows] / YEAR


def axis_of(data: Dataset, name: str, rows: Rows) -> Axis:
    """It spans the whole column. `rows` give its usual value."""
    column = data.table[name]
    values = column.values[rows]
    if column.kind == "date":
        return replace(Axis.around(name, _years(column, rows)), is_date=True)
    if column.kind != "number":
        return Axis.of_categories(name, column.labels, float(np.bincount(values + 1, minlength=1).argmax() - 1))
    return replace(Axis.around(name, np.array(range_of(column))), usual=Axis.around(name, values).usual)


def range_of(column: Column) -> tuple[float, float]:
    """Wild cells lie outside it, or the others would be one line on the plot. NaN if the column has no numbers."""
    if column not in _ranges:
        ends = (float(end.reduce(column.values, initial=np.nan)) for end in (np.fmin, np.fmax))
        _ranges[column] = tame_range(column.values) or (next(ends), next(ends))
    return _ranges[column]
