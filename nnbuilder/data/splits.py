"""Which rows train, which decide when to stop, and which are held out. `splitting/` makes these."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.cells import quoted
from nnbuilder.data.ids import name_words

Rows = NDArray[np.intp]
Roles = NDArray[np.int8]
Units = NDArray[np.int32]
FIT, VALIDATION, HELD_OUT, NO_TARGET = range(4)
Rule = Literal["random", "groups", "latest", "file"]
WhyNone = Literal["", "few", "unknown", "used"]
LEAST_ROWS = 20
STRETCHES = 8
WHY_NONE = {
    "": "No rows are held out, so this is a training score.",
    "few": f"A table of under {LEAST_ROWS} rows has none to hold out, so this is a training score.",
    "unknown": "These weights may have been trained on any of these rows, so none is held out until Reset.",
    "used": "The final model was trained on every row, so none is held out.",
}


@dataclass(frozen=True, eq=False)
class Split:
    """One role for each row. Validation rows are training rows that a self-stopping run keeps back."""

    roles: Roles = field(repr=False)
    kind: Rule = "random"
    column: str | None = None
    """The groups, or the time."""
    units: Units | None = field(default=None, repr=False)
    """Rows with the same number stay on one side: copies, a group, or one moment, whose numbers rise with time."""
    notes: tuple[str, ...] = ()
    """Why a rule that the table calls for was passed over."""
    why_none: WhyNone = ""
    dormant: Roles | None = field(default=None, repr=False)
    """`roles`, but a row that has lost its target keeps the role that it had, in case it gets one again."""
    is_second: NDArray[np.bool_] | None = field(default=None, repr=False)
    """The rows that came from a second table, to be held out."""

    @property
    def lasting_roles(self) -> Roles:
        return self.roles if self.dormant is None else self.dormant

    @cached_property
    def training(self) -> Rows:
        return np.flatnonzero(self.roles <= VALIDATION)

    @cached_property
    def fit(self) -> Rows:
        return np.flatnonzero(self.roles == FIT)

    @cached_property
    def validation(self) -> Rows:
        return np.flatnonzero(self.roles == VALIDATION)

    @cached_property
    def held_out(self) -> Rows:
        return np.flatnonzero(self.roles == HELD_OUT)

    @cached_property
    def sentence(self) -> str:
        """How the rows were held out, in plain words."""
        count, column = len(self.held_out), quoted(self.column or "")
        if not count:
            return WHY_NONE[self.why_none]
        rows, are = ("1 row", "is") if count == 1 else (f"{count:,} rows", "are")
        if self.kind == "groups" and self.units is not None:
            groups = len(np.unique(self.units[self.held_out]))
            how = f"{rows} {are} held out, as {groups:,} whole group{'s' * (groups > 1)} by {column}"
        elif self.kind == "latest":
            # A year stands for the month and the day beside it too.
            column = "date" if name_words(self.column or "").split(" ")[-1] in ("year", "yr") else column
            how = f"The latest {rows} by {column} {are} held out" if self.column else f"The last {rows} {are} held out"
        elif self.kind == "file":
            how = f"The {rows} of a second table {are} held out"
        else:
            how = f"{rows} {are} held out at random" + ", with copies of a row kept together" * (self.units is not None)
        return " ".join([f"{how}.", *self.notes])

    def units_of(self, rows: Rows) -> Rows | None:
        """Which of these rows vary together, numbered from 0: copies, a group, or a stretch of time."""
        if self.units is None or not len(rows):
            return None
        _, units, sizes = np.unique(self.units[rows], return_inverse=True, return_counts=True)
        if self.kind != "latest":
            return units
        stretches: Rows = np.unique((sizes.cumsum() - sizes) * STRETCHES // len(rows), return_inverse=True)[1][units]
        return stretches


def spread_over(count: int, most: int) -> Rows:
    """Up to `most` of `count` places, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)
