"""What a user should know about new rows before trusting their predictions."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.cells import is_dashes, quoted
from nnbuilder.data.dates import moments_of
from nnbuilder.data.options import line_of
from nnbuilder.data.reader.bad_rows import BadRow, Examined
from nnbuilder.data.table import PLAIN, Column, Notations, Table
from nnbuilder.model.inputs import CategoryInput, DateInput, Input, NumberInput, readers_of, seen_range

FAR_DEVIATIONS = 10
"""For a model that does not know the range of its training rows."""
MOST_NAMED = 5
MOST_COLUMNS = 8

Mask = NDArray[np.bool_]
Lines = Sequence[Sequence[int]]


class PredictionWarning(UserWarning):
    """Some of the rows are unlike those that the model was trained on."""


def usual_ranges(inputs: Sequence[Input | None]) -> dict[str, tuple[float, float]]:
    """For each number column, where its cells are not yet far out: the training range, and as much on each side."""
    ranges = {}
    for node in inputs:
        if node and (seen := seen_range(node)):
            room = seen[1] - seen[0] or abs(seen[0]) or 1.0
            ranges[node.column] = seen[0] - room, seen[1] + room
        elif isinstance(node, NumberInput) and node.scaling != (0, 1):
            room = FAR_DEVIATIONS * node.scale
            ranges.setdefault(node.column, (node.mean - room, node.mean + room))
    return ranges


def find_doubts(
    inputs: Sequence[Input | None], notations: Notations, table: Table, lines: Lines, odd_rows: Sequence[BadRow] | None
) -> list[str]:
    """A sentence for each. A file has `lines`, and its reader has found the `odd_rows` in all of its columns."""
    nodes = readers_of(inputs)
    columns, count = [table[name] for name in nodes], len(table)
    if not count or not columns:
        return []
    places = _Places(lines, count)
    if odd_rows is None:
        odd_rows = list(Examined.of(columns).totals()) if count > 4 else []
    odd = places.rows(odd_rows)
    blank = _blank_rows(columns)
    blank = blank[~np.isin(blank, odd)] if odd else blank
    doubts = [f"{places.word} {row.line} {row.description}." for row in odd_rows[:MOST_NAMED]]
    if len(odd_rows) > MOST_NAMED:
        doubts.append(f"So do {len(odd_rows) - MOST_NAMED:,} more.")
    if len(blank):
        doubts.append(f"{places.of(blank)}: there are only blanks or dashes in the columns that the model reads.")
    ordinary = np.ones(count, bool)
    ordinary[blank] = ordinary[odd] = False
    ranges = usual_ranges(inputs)
    about_columns = [
        doubt
        for column in columns
        for doubt in _about_column(column, list(nodes[column.name].values()), ordinary, places, ranges, notations)
    ]
    if (more := len(about_columns) - MOST_COLUMNS) > 1:
        about_columns[MOST_COLUMNS:] = [f"There are {more:,} more such remarks."]
    return doubts + about_columns


class _Places:
    """Names rows by their lines in the file, or else by counting them."""

    def __init__(self, lines: Lines, count: int) -> None:
        self.word, self._lines, self.is_lone = "Line" if lines else "Row", lines or [range(1, count + 1)], count == 1

    def line(self, row: int) -> int:
        return line_of(row, self._lines)

    def rows(self, odd_rows: Sequence[BadRow]) -> list[int]:
        if not odd_rows:
            return []
        lines = np.concatenate([np.asarray(block, np.intp) for block in self._lines])
        return list(np.searchsorted(lines, [row.line for row in odd_rows]))

    def of(self, rows: Sequence[int] | NDArray[np.intp]) -> str:
        shown = ", ".join(str(self.line(row)) for row in rows[:MOST_NAMED])
        more = f" and {len(rows) - MOST_NAMED:,} more" * (len(rows) > MOST_NAMED)
        return f"{self.word}{'s' * (len(rows) > 1)} {shown}{more}"


def _blank_rows(columns: Sequence[Column]) -> NDArray[np.intp]:
    """One missing cell is ordinary, even if the model reads no other."""
    if min(len(columns), len(columns[0].values)) < 2:
        return np.empty(0, np.intp)
    gaps = np.ones(len(columns[0].values), bool)
    for column in columns:
        is_number = column.kind == "number"
        gaps &= np.isnan(column.values) if is_number else _where(column, list(map(is_dashes, column.labels)), True)
        if not gaps.any():
            break
    return np.flatnonzero(gaps)


def _where(column: Column, by_label: Sequence[bool], if_missing: bool = False) -> Mask:
    rows: Mask = np.array([*by_label, if_missing], bool)[column.values]
    return rows


def _about_column(
    column: Column,
    nodes: Sequence[Input],
    ordinary: Mask,
    places: _Places,
    ranges: Mapping[str, tuple[float, float]],
    notations: Notations,
) -> Iterator[str]:
    name, first = quoted(column.name), nodes[0]
    if column.is_missing[:1].all() and column.is_missing.all():
        # A tick box that was mostly blank in training may well be blank throughout a few rows.
        is_usual = any(isinstance(node, CategoryInput) and node.value is None for node in nodes) and len(ordinary) < 20
        if not (places.is_lone and places.word == "Row") and not is_usual:
            yield f"Column {name} has no values at all, so the predictions do without it."
    elif isinstance(first, DateInput):
        if len(rows := np.flatnonzero(np.isnan(moments_of(column, first.day_first)) & ~column.is_missing & ordinary)):
            yield f"{places.of(rows)}: {quoted(column.text(rows[0]))} in {name} is no date, and counts as missing."
    elif column.kind == "number":
        low, high = ranges.get(column.name, (-inf, inf))
        trained = notations.get(column.name, PLAIN).unit
        seen = next(filter(None, (seen_range(node) for node in nodes if node.column == column.name)), None)
        if np.fmin.reduce(column.values) < low or np.fmax.reduce(column.values) > high:
            rows = np.flatnonzero(((column.values < low) | (column.values > high)) & ordinary)
            if len(rows):
                yield _far(column, rows, places, seen, trained)
        elif column.notation.unit == "%" != trained and seen and seen[1] > 2:
            yield f"Column {name} has percent signs, which the training rows had not. 12% is read as 0.12, not as 12."
    else:
        yield from _unknown(column, [node for node in nodes if isinstance(node, CategoryInput)], ordinary)


def _far(column: Column, rows: NDArray[np.intp], places: _Places, seen: tuple[float, float] | None, unit: str) -> str:
    where = "" if places.is_lone and places.word == "Row" else f"{places.of(rows)}: "
    span = f" ({seen[0]:.6g} to {seen[1]:.6g})" if seen else ""
    hint = " Those had percent signs, and 12% is 0.12." * (unit == "%")
    cell = f"{column.values[rows[0]]:.10g}"
    return f"{where}{cell} in {quoted(column.name)} lies far from the training rows{span}, so trust this less.{hint}"


def _unknown(column: Column, nodes: Sequence[CategoryInput], ordinary: Mask) -> Iterator[str]:
    known = {(node.match, key) for node in nodes for key in node.known}
    is_known = np.zeros(len(column.labels), bool)
    for match in {node.match for node in nodes}:
        is_known |= np.array([(match, key) in known for key in column.label_keys(match)], bool)
    if is_known.all():
        return
    codes = np.unique(column.values[_where(column, list(~is_known)) & ordinary])
    if unknown := [quoted(column.labels[code]) for code in codes[:MOST_NAMED]]:
        more = f" and {len(codes) - MOST_NAMED:,} more" * (len(codes) > MOST_NAMED)
        effect = "count as halfway between its two values" if nodes[0].unknown else "count as none of its known values"
        listed = ", ".join(unknown) + more
        yield f"Column {quoted(column.name)} has values that the model does not know: {listed}. They {effect}."
