"""The order in which the Data tab lists the rows. The table keeps its own, which a split by time may rest on."""

from dataclasses import dataclass

import numpy as np

from nnbuilder.data.cells import label_order
from nnbuilder.data.dates import is_day_first, moments_of
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Column, Table
from nnbuilder.engine.calls import Array


@dataclass(frozen=True, eq=False)
class RowOrder:
    column: str | None = None
    is_falling: bool = False
    rows: Rows | None = None
    """The row on each line. Lines beyond these show the row of their own number."""

    @classmethod
    def by(cls, column: Column, is_falling: bool) -> "RowOrder":
        """Missing cells come last either way, as in a spreadsheet."""
        keys = _keys(column)
        return cls(column.name, is_falling, np.argsort(-keys if is_falling else keys, kind="stable"))

    def turned(self, column: Column) -> "RowOrder":
        """Rising, then falling, then as in the table."""
        if column.name != self.column:
            return RowOrder.by(column, False)
        return RowOrder() if self.is_falling else RowOrder.by(column, True)

    def following(self, before: Table, table: Table) -> "RowOrder":
        """A corrected or a new row stays where it is, so that it does not jump away under the hand."""
        if self.rows is None or self.column is None or self.column not in table:
            return RowOrder()
        old, new = before[self.column].values, table[self.column].values
        if 0 <= (added := len(new) - len(old)) <= 1:
            changed = np.count_nonzero(~np.isclose(old, new[: len(old)], rtol=0, atol=0, equal_nan=True))
            if changed + added <= 1:
                return self
        return RowOrder.by(table[self.column], self.is_falling)

    def row_on(self, line: int) -> int:
        return int(self.rows[line]) if self.rows is not None and 0 <= line < len(self.rows) else line

    def line_of(self, row: int) -> int:
        return int((self.rows == row).argmax()) if self.rows is not None and row < len(self.rows) else row

    def heading(self, name: str) -> str:
        return f"{'↓' if self.is_falling else '↑'} {name}" if name == self.column else name


def _keys(column: Column) -> Array:
    if column.kind == "number":
        return column.values
    if column.kind == "date":
        return moments_of(column, is_day_first(column))
    ranks = np.argsort(sorted(range(len(column.labels)), key=lambda code: label_order(column.labels[code])))
    keys: Array = np.append(ranks, np.nan)[column.values]
    return keys
