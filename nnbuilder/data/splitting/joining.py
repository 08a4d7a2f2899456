"""A second table with the same columns, put under the first: more rows, or the rows to hold out."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nnbuilder import limits
from nnbuilder.data.arrays import as_table, typed_column
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import AUTOMATIC, Origin, ReadOptions
from nnbuilder.data.reader.labels import places_among
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Column, Kind, Notations, Table, name_key
from nnbuilder.errors import Progress, Refusal, no_progress


def rows_like(data: Dataset, source: Any, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress) -> Table:
    """More rows, read with the data's column types. They may lack the columns that are left out."""
    table, others = data.table, {name_key(name): data.table[name] for name in data.left_out}
    kinds: dict[str, Kind] = {name: table[name].kind for name in (*data.features, *data.targets)}
    options = replace(options, decimal=options.decimal or (data.origin.options.decimal if data.origin else None))
    rows = read_beside(
        source, kinds, table.missing, table.notations, lambda name: name_key(name) in others, options, progress
    )
    columns = [rows[name] for name in kinds]
    for column in rows.columns[len(kinds) :]:
        with suppress(Refusal):
            own = others[name_key(column.name)]
            columns.append(typed_column(own.name, column, own.kind, table.missing, own.notation))
    return Table(tuple(columns), table.missing)


def read_beside(
    source: Any,
    kinds: Mapping[str, Kind],
    missing: Sequence[str],
    notations: Notations,
    is_wanted: Callable[[str], object],
    options: ReadOptions,
    progress: Progress,
) -> Table:
    """The columns in `kinds` of a file, a data set or a data frame; and then those others that are wanted."""
    from nnbuilder.data.loading import read_new_rows

    taken = set(map(name_key, kinds))

    def is_other(name: object) -> bool:
        return name_key(str(name)) not in taken and bool(is_wanted(str(name)))

    if isinstance(source, str | os.PathLike):
        reading = read_new_rows(source, kinds, missing, notations, options, progress)
        table, echo = reading.table, reading.echo
        places = [place for place, name in enumerate(echo.names) if is_other(name)]
        cells = np.array([[row[place] for place in places] for row in (echo.rows() if places else ())], object)
        others: dict[str, Any] = {echo.names[place]: cells[:, number] for number, place in enumerate(places)}
    else:
        table = as_table(source, kinds, missing, notations)
        named = {each.name: each for each in source.table.columns} if isinstance(source, Dataset) else source
        others = {str(name): named[name] for name in (named if hasattr(named, "keys") else ()) if is_other(name)}
    columns = list(table.columns)
    for name, other in others.items():
        with suppress(Refusal):
            columns.append(other if isinstance(other, Column) else typed_column(name, other, None, missing))
    return replace(table, columns=tuple(columns))


def with_rows(data: Dataset, kept: Rows, added: Table | None = None) -> Dataset:
    """The rows at `kept`, and then those of `added`. The result is no longer what its file holds."""
    count = len(added) if added else 0
    limits.CELLS.check((len(kept) + count) * len(data.table.columns))
    columns = tuple(
        with_cells(column, kept, added[column.name] if added and column.name in added else None, count)
        for column in data.table.columns
    )
    origin = replace(data.origin, path=None, text=None, lines=()) if data.origin else Origin(None, AUTOMATIC, AUTOMATIC)
    data = replace(data, table=replace(data.table, columns=columns), recipe=None, origin=origin)
    limits.CLASSES.check(len(data.classes))
    return data


def with_cells(column: Column, kept: Rows | slice, more: Column | None, count: int) -> Column:
    """The cells at `kept`, then `count` more. A new label comes last, so classes keep their order and colours."""
    labels = list(column.labels)
    if more is None:
        values = np.full(count, np.nan if column.kind == "number" else -1)
    elif column.kind == "number":
        values = more.values
    else:
        codes = places_among(labels, (more := more.as_category).labels)
        for index in (index for index, code in enumerate(codes) if code < 0):
            codes[index] = len(labels)
            labels.append(more.labels[index])
        values = np.array([*codes, -1])[more.values]
    return replace(
        column, values=np.append(column.values[kept], values).astype(column.values.dtype), labels=tuple(labels)
    )
