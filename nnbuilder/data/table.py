"""A table in memory: named columns of numbers or of labels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nnbuilder.data.cells import KEYS
from nnbuilder.data.cells import name_key as name_key
from nnbuilder.data.cells import number_text as number_text
from nnbuilder.errors import Refusal

Kind = Literal["number", "category", "text", "date"]


class Notation(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How one column's cells are written, so that new rows can be read in the same way."""

    missing: tuple[str, ...] = ()
    """Spellings and codes for a missing cell in this column alone."""
    labels: tuple[str, ...] = ()
    """Spellings that are missing elsewhere, but labels here."""
    decimal: Literal[".", ","] | None = None
    unit: str = ""

    def absent(self, missing: Iterable[str]) -> tuple[str, ...]:
        """All that means a missing cell here, given what does in the whole table."""
        return tuple(dict.fromkeys(["", *(each for each in missing if each not in self.labels), *self.missing]))


PLAIN = Notation()
Notations = Mapping[str, Notation]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers are float64, with NaN for a missing cell. Other kinds are int32 indexes into `labels`, with -1."""

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    notation: Notation = PLAIN
    blanked: tuple[str, ...] = ()
    """Spellings in the file that were read as missing cells."""
    respelled: tuple[str, ...] = ()
    """Spellings in the file that are shown in another way: "male" beside "Male", or 3.10 among a few numbers."""

    @property
    def is_missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.values) if self.kind == "number" else self.values < 0

    def text(self, row: int) -> str:
        """One cell as it is shown; empty if it is missing."""
        value = self.values[row]
        if self.kind == "number":
            return "" if np.isnan(value) else number_text(value)
        return "" if value < 0 else self.labels[value]

    def label_keys(self, match: str) -> list[str]:
        """Each label's key, in one of the ways of `cells.KEYS`."""
        if match not in self._keys:
            self._keys[match] = list(map(KEYS[match], self.labels))
        return self._keys[match]

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def as_category(self) -> "Column":
        """The same cells as labels; numbers are labelled in rising order."""
        if self.kind != "number":
            return replace(self, kind="category")
        present = ~self.is_missing
        distinct = np.unique(values := self.values[present])
        codes = np.full(len(self.values), -1, np.int32)
        # Looking a few classes up is quicker than sorting the rows.
        codes[present] = (
            distinct.searchsorted(values) if len(distinct) < 50 else np.unique(values, return_inverse=True)[1]
        )
        labels = tuple(map(number_text, distinct))
        return replace(self, kind="category", values=codes, labels=labels, respelled=())

    def as_written(self) -> "Column":
        """The same as a category, whose labels keep the spelling that they had in the file."""
        if self.kind != "number" or not self.respelled:
            return self.as_category
        spellings = {number_text(float(text.replace(",", "."))): text for text in reversed(self.respelled)}
        labels = tuple(spellings.get(each, each) for each in self.as_category.labels)
        merged = tuple(text for text in self.respelled if text not in spellings.values())
        return replace(self.as_category, labels=labels, respelled=merged)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    missing: tuple[str, ...] = ("",)
    """The spellings and codes for a missing cell in any column. A column may have more of its own."""

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def notations(self) -> Notations:
        return {column.name: column.notation for column in self.columns if column.notation != PLAIN}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        raise _no_such_columns([name], self.names)

    def with_columns(self, changed: Sequence[Column]) -> "Table":
        """Each takes the place of the column with its name."""
        if all(column is self[column.name] for column in changed):
            return self
        by_name = {column.name: column for column in changed}
        return replace(self, columns=tuple(by_name.get(column.name, column) for column in self.columns))


def find_names(wanted: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """Match each wanted name to a column's: exactly, or else loosely if only one fits."""
    exact = dict.fromkeys(names)
    loose: dict[str, list[str]] = {}
    for name in exact:
        loose.setdefault(name_key(name), []).append(name)
    fits = {name: [name.strip()] if name.strip() in exact else loose.get(name_key(name), []) for name in wanted}
    if absent := [name for name, found in fits.items() if len(found) != 1]:
        raise _no_such_columns(absent, tuple(exact))
    return {name: found[0] for name, found in fits.items()}


def find_name(wanted: str, names: Iterable[str]) -> str:
    return find_names([wanted], names)[wanted]


def _no_such_columns(absent: Sequence[str], names: Sequence[str]) -> Refusal:
    from difflib import get_close_matches

    close = get_close_matches(absent[0], names[:2000], n=1) if len(absent) == 1 else []
    hint = f'Did you mean "{close[0]}"?' if close else f"The columns are: {', '.join(names[:30])}."
    listed = ", ".join(f'"{name}"' for name in absent[:30])
    return Refusal(f"The table has no column{'s' * (len(absent) > 1)} {listed}. {hint}")


def unique_names(header: Sequence[str]) -> list[str]:
    """Call a nameless third column column3, and a second "size" size_2."""
    taken, repeats = set(header), Counter[str]()
    names = []
    for place, written in enumerate(header, 1):
        name = stem = written or f"column{place}"
        if not written or repeats[stem]:
            while name in taken:
                repeats[stem] = max(repeats[stem], 1) + 1
                name = f"{stem}_{repeats[stem]}"
        repeats[stem] = max(repeats[stem], 1)
        taken.add(name)
        names.append(name)
    return names
