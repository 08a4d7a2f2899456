"""Correcting the table: a cell, a label, a new row, a deleted one. Weights and the other rows' roles stay."""

from dataclasses import replace
from itertools import compress

import numpy as np

from nnbuilder import limits
from nnbuilder.data.arrays import typed_column
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows
from nnbuilder.data.splitting.joining import with_cells, with_rows
from nnbuilder.data.table import Column, Table
from nnbuilder.model.inputs import CategoryInput
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import update_data
from nnbuilder.project.edits.inputs_outputs import keep_inputs
from nnbuilder.project.edits.scaling import for_hand_work
from nnbuilder.project.edits.shape import input_group


def set_cell(project: Project, row: int, name: str, cell: str | float) -> Project:
    """The cell is read as one in the table's file would be. The row after the last is a new one."""
    data = data_of(project)
    count, old = len(data.table), data.table[name]
    typed = typed_column(name, [cell], old.kind, data.table.missing, old.notation, is_settled=True)
    if typed.text(0) == (old.text(row) if row < count else ""):
        return project
    if row == count:
        project = project if count else for_hand_work(project)
        return _edited(project, with_rows(data, np.arange(count), Table((typed,))), np.arange(count))
    longer = with_cells(old, slice(None), typed, 1)
    values = longer.values[:count]
    values[row] = longer.values[count]
    return _edited(project, _with_column(data, replace(longer, values=values)), np.arange(count))


def merge_label(project: Project, name: str, label: str, into: str) -> Project:
    """Every cell of a category column that has one label gets another."""
    data = data_of(project)
    column = data.table[name]
    values = np.where(column.values == column.labels.index(label), column.labels.index(into), column.values)
    merged = _with_column(data, replace(column, values=values.astype(column.values.dtype)))
    return _edited(project, merged, np.arange(len(values)))


def delete_row(project: Project, row: int) -> Project:
    data = data_of(project)
    kept = np.delete(np.arange(len(data.table)), row)
    return _edited(project, with_rows(data, kept), kept)


def _edited(project: Project, data: Dataset, kept: Rows) -> Project:
    old = data_of(project)
    origin = None if old.painted else with_rows(old, kept[:0]).origin
    data = replace(data, recipe=None, origin=origin, edited=True)
    for column in data.table.columns:
        data = _with_column(data, tidy) if (tidy := _tidied(column, old)) is not column else data
    limits.CLASSES.check(len(data.classes))
    return update_data(_without_inputs_of_lost_labels(project, data), data, kept)


def _without_inputs_of_lost_labels(project: Project, data: Dataset) -> Project:
    """Such an input would be 0 in every row. A column's only input stays, as it also stands for the other label."""
    old, inputs = data_of(project).table, project.model.inputs
    lost = [
        index
        for index, node in enumerate(inputs)
        if isinstance(node, CategoryInput) and len(input_group(project.model, index)) > 1
        if node.value in old[node.column].labels and node.value not in data.table[node.column].labels
    ]
    return keep_inputs(project, [index for index in range(len(inputs)) if index not in lost]) if lost else project


def _tidied(column: Column, old: Dataset) -> Column:
    """A label goes with its last cell, so that a corrected slip leaves no class behind. Two classes always stay."""
    before, is_classes = old.table[column.name], bool(old.classes) and column.name in old.targets
    if column is before or (column.kind == "number" and not is_classes):
        return column
    if column.kind == "number":
        is_enough = len(column.as_category.labels) >= 2
        return column if is_enough else with_cells(before.as_category, slice(0), column, len(column.values))
    count = len(column.labels)
    now, then = (np.bincount(each.values + 1, minlength=count + 1)[1:] > 0 for each in (column, before))
    stays = now | ~then
    if stays.all() or (is_classes and stays.sum() < 2):
        return column
    codes = np.append(np.cumsum(stays) - 1, -1).astype(np.int32)
    return replace(column, values=codes[column.values], labels=tuple(compress(column.labels, stays)))


def _with_column(data: Dataset, column: Column) -> Dataset:
    return replace(data, table=data.table.with_columns([column]))
