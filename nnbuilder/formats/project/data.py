"""A data set and its split, as a project file holds them."""

from itertools import accumulate, pairwise

import numpy as np
from msgspec import Struct

from nnbuilder import limits
from nnbuilder.data.dataset import Dataset, Recipe, Task
from nnbuilder.data.left_out import Reason
from nnbuilder.data.options import Origin, ReadOptions
from nnbuilder.data.splits import Split
from nnbuilder.data.table import PLAIN, Column, Kind, Notation, Table
from nnbuilder.formats.project.archive import ArchiveReader, ArchiveWriter, Count, Stored, damaged
from nnbuilder.formats.project.split import StoredSplit

CODE_POINTS = "utf-8", "surrogatepass"


class StoredColumn(Struct, omit_defaults=True):
    name: str
    kind: Kind
    values: Stored
    label_lengths: Stored | None = None
    label_text: Stored | None = None
    """The labels end to end. A column of ids has one for each row, which is too many for the JSON."""
    notation: Notation = PLAIN
    blanked: tuple[str, ...] = ()
    respelled: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: Column, archive: ArchiveWriter) -> "StoredColumn":
        values, written = archive.add(column.values), (column.notation, column.blanked, column.respelled)
        if column.kind == "number":
            return cls(column.name, column.kind, values, None, None, *written)
        lengths = archive.add(np.fromiter(map(len, column.labels), np.int32, len(column.labels)))
        text = archive.add(np.frombuffer("".join(column.labels).encode(*CODE_POINTS), np.uint8))
        return cls(column.name, column.kind, values, lengths, text, *written)

    def restore(self, archive: ArchiveReader, rows: int) -> Column:
        values = archive.take(self.values, np.float64 if self.kind == "number" else np.int32, rows)
        if self.kind == "number":
            if np.isinf(values).any():
                raise damaged(f'column "{self.name}" holds an infinite number')
            return Column(self.name, self.kind, values, (), self.notation, self.blanked, self.respelled)
        if self.label_lengths is None or self.label_text is None:
            raise damaged(f'column "{self.name}" has no labels')
        lengths = archive.take(self.label_lengths, np.int32)
        text = archive.take(self.label_text, np.uint8).tobytes().decode(*CODE_POINTS)
        if lengths.min(initial=0) < 0 or lengths.sum() != len(text):
            raise damaged(f'the labels of column "{self.name}" do not add up')
        if values.min(initial=0) < -1 or values.max(initial=-1) >= len(lengths):
            raise damaged(f'column "{self.name}" refers to a label that it does not have')
        labels = tuple(text[start:end] for start, end in pairwise(accumulate(lengths.tolist(), initial=0)))
        return Column(self.name, self.kind, values, labels, self.notation, self.blanked, self.respelled)


class StoredData(Struct):
    name: str
    rows: Count
    columns: list[StoredColumn]
    split: StoredSplit
    missing: tuple[str, ...]
    targets: tuple[str, ...]
    task: Task
    ignored: dict[str, Reason]
    spare: tuple[str, ...]
    recipe: Recipe | None
    painted: bool
    reading: tuple[ReadOptions, ReadOptions] | None
    """The options that were asked for, and those that were used. The file's path stays on its machine."""
    edited: bool = False
    table: Count | None = None
    """In place of `columns`, the number of a table that was stored earlier."""

    @classmethod
    def of(cls, data: Dataset, split: Split, tables: list[Table], archive: ArchiveWriter) -> "StoredData":
        earlier = tables.index(data.table) if data.table in tables else None
        tables += [data.table] * (earlier is None)
        return cls(
            name=data.name,
            rows=len(data.table),
            columns=[StoredColumn.of(column, archive) for column in data.table.columns if earlier is None],
            split=StoredSplit.of(split, archive),
            missing=data.table.missing,
            targets=data.targets,
            task=data.task,
            ignored=dict(data.left_out),
            spare=data.spare,
            recipe=data.recipe,
            painted=data.painted,
            reading=(data.origin.options, data.origin.detected) if data.origin else None,
            edited=data.edited,
            table=earlier,
        )

    def check_size(self) -> None:
        limits.CELLS.check(self.rows * len(self.columns))
        limits.CELLS.check(sum(column.label_lengths.count for column in self.columns if column.label_lengths))

    def restore(self, tables: list[Table], archive: ArchiveReader) -> tuple[Dataset, Split]:
        if self.table is None:
            tables.append(Table(tuple(column.restore(archive, self.rows) for column in self.columns), self.missing))
        elif self.table >= len(tables):
            raise damaged("it refers to a table that it does not have")
        table = tables[-1 if self.table is None else self.table]
        data = Dataset(
            name=self.name,
            table=table,
            targets=self.targets,
            task=self.task,
            left_out=self.ignored,
            spare=self.spare,
            recipe=self.recipe,
            painted=self.painted,
            origin=Origin(None, *self.reading) if self.reading else None,
            edited=self.edited,
        )
        _check_roles(data)
        return data, self.split.restore(archive, data)


def _check_roles(data: Dataset) -> None:
    table = data.table
    if len(table.names) < len(table.columns):
        raise damaged("two columns have the same name")
    if not data.targets or not all(name in table for name in data.targets):
        raise damaged("its target is not in its table")
    if not all(name in table for name in data.left_out):
        raise damaged("a column that it leaves out is not in its table")
    if data.task == "regression":
        is_suited = all(table[name].kind == "number" for name in data.targets)
    else:
        limits.CLASSES.check(len(data.classes))
        is_suited = len(data.targets) == 1 and len(set(data.classes)) == len(data.classes)
    if not is_suited:
        raise damaged(f"its target does not suit {data.task}")
