"""The table's columns as the user corrects them: role, type, how the file is read, and the remedies of remarks."""

from typing import Literal

import numpy as np

from nnbuilder.data import loading
from nnbuilder.data.loading import read_any_target
from nnbuilder.data.options import AUTOMATIC, ReadOptions
from nnbuilder.data.remarks import Remark
from nnbuilder.data.roles import UnfitTarget, with_kind, with_role
from nnbuilder.data.table import Column, Kind
from nnbuilder.errors import Progress, no_progress
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import open_data, set_target, update_data, with_targets
from nnbuilder.project.edits.shape import add_column

Role = Literal["input", "target", "left out", "not used"]
"""A column that is not used could be an input, but has no node on the canvas."""


def role_of(project: Project, name: str) -> Role:
    data = data_of(project)
    if name in data.targets:
        return "target"
    return "input" if name in project.model.kinds else "left out" if name in data.ignored else "not used"


def set_role(project: Project, name: str, role: Role) -> Project:
    data = data_of(project)
    if role == role_of(project, name):
        return project
    if role == "target":
        return set_target(project, [name])
    if name in data.targets and len(data.targets) > 1:
        project = with_targets(project, [other for other in data.targets if other != name])
    if role == "input":
        return add_column(project, name, len(project.model.inputs)).project
    return update_data(project, with_role(data_of(project), name, use=False))


def set_kind(project: Project, name: str, kind: Kind) -> Project:
    """A column that its new type puts to use becomes an input."""
    before = data_of(project)
    if before.table[name].kind == kind:
        return project
    project = update_data(project, data := with_kind(before, name, kind))
    return set_role(project, name, "input") if name in before.ignored and name in data.features else project


def remedied(project: Project, remark: Remark, progress: Progress = no_progress) -> Project:
    data = data_of(project)
    if options := loading.options_to_reread(data, remark):
        return read_again(project, options, progress)
    kept_rows = None if remark.remedy.keywords else np.flatnonzero(data.has_target)
    return update_data(project, loading.apply_remedy(data, remark, progress), kept_rows)


def read_again(project: Project, options: ReadOptions = AUTOMATIC, progress: Progress = no_progress) -> Project:
    """Read the source in another way. Other cells make it another problem, so the weights start afresh."""
    old = data_of(project)
    try:
        data = loading.reread(old, options, progress)
    except UnfitTarget:
        assert old.origin is not None
        data = read_any_target(old.origin.path, old.origin.text or "", options, progress)
    is_same = old.table.names == data.table.names and all(
        _is_same(column, data.table[column.name]) for column in old.table.columns
    )
    return update_data(project, data) if is_same else open_data(project, data)


def _is_same(one: Column, other: Column) -> bool:
    return one.labels == other.labels and np.array_equal(one.values, other.values, equal_nan=True)
