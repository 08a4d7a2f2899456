"""The Data tab's menus: a column's role and type, and how the file is read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from nnbuilder.data.options import AUTOMATIC, DECIMAL_MARKS, KINDS, SEPARATORS, Origin, ReadOptions
from nnbuilder.data.reader.encodings import ENCODINGS
from nnbuilder.model.names import counted, shortened
from nnbuilder.project.document import data_of
from nnbuilder.project.edits.cells import merge_label
from nnbuilder.project.edits.columns import Role, role_of, set_kind, set_role
from nnbuilder.project.edits.data import set_target, with_targets
from nnbuilder.ui.kit.controls import as_menu_text
from nnbuilder.ui.state.session import Session

MOST_MERGED_LABELS = 60
ROLES: dict[Role, tuple[str, str]] = {
    "input": ("&Input", "Add {}"),
    "target": ("&Target", "Predict {}"),
    "left out": ("&Left out", "Leave out {}"),
}
"""Each role's entry in the menu, and the name of the step that gives it."""


def add_roles(menu: QMenu, session: Session, name: str) -> None:
    def choose(role: Role) -> None:
        session.apply_slow(ROLES[role][1].format(name), partial(set_role, name=name, role=role))

    data, role = data_of(session.project), role_of(session.project, name)
    _add_choices(menu, {role: entry for role, (entry, _) in ROLES.items()}, role, choose)
    if data.task == "regression" and role != "target" and data.table[name].kind == "number":
        both = partial(with_targets, names=[*data.targets, name])
        menu.addAction("&Another target", partial(session.apply_slow, f"Predict {name} too", both, None))


def add_kinds(menu: QMenu, session: Session, name: str) -> None:
    def choose(kind: Any) -> None:
        session.apply_slow(f"Read {name} as {kind}", partial(set_kind, name=name, kind=kind))

    data = data_of(session.project)
    if name not in data.targets:
        _add_choices(menu, {kind: f"&{kind.title()}" for kind in KINDS}, data.table[name].kind, choose)
        return

    def choose_task(task: Any) -> None:
        session.apply_slow(f"Use {task}", partial(set_target, names=[name], task=task))

    tasks = {"classification": "&Classes (classification)", "regression": "&Number (regression)"}
    _add_choices(menu, tasks, data.task, choose_task)


def add_merging(menu: QMenu, session: Session, name: str) -> None:
    """For a slip such as Premuim beside Premium. The rarest labels come first, and for each the likeliest twin."""
    data = data_of(session.project)
    column = data.table[name]
    if column.kind != "category" or not 2 < len(column.labels) <= MOST_MERGED_LABELS:
        return
    counts = dict(zip(column.labels, np.bincount(column.values + 1, minlength=len(column.labels) + 1)[1:], strict=True))

    def fill(submenu: QMenu, label: str) -> None:
        submenu.clear()
        for into in get_close_matches(label, set(counts) - {label}, len(counts), cutoff=0):
            edit = partial(merge_label, name=name, label=label, into=into)
            merge = partial(session.apply_slow, f"Merge {shortened(label, 30)}", edit, None)
            submenu.addAction(as_menu_text(f"into {shortened(into, 40)}"), merge)

    merging = menu.addMenu("&Merge a value")
    for label in sorted(counts, key=counts.__getitem__):
        submenu = merging.addMenu(as_menu_text(f"{shortened(label, 40)}  ({counted(int(counts[label]), 'row')})"))
        submenu.aboutToShow.connect(partial(fill, submenu, label))


def add_reading(menu: QMenu, origin: Origin, read: Callable[[ReadOptions], object]) -> None:
    def offer(title: str, option: str, choices: Mapping[Any, str]) -> None:
        def choose(value: Any) -> None:
            # Lines and types that were chosen on one sheet mean nothing on another.
            read(replace(AUTOMATIC if option == "sheet" else origin.options, **{option: value}))

        current = getattr(origin.detected, option)
        if current is not None:
            entries = {current: as_menu_text(str(current)), **choices} if current not in choices else choices
            _add_choices(menu.addMenu(title), entries, current, choose)

    offer("&Sheet", "sheet", {name: as_menu_text(name) for name in origin.sheets})
    offer("&Header", "header", {True: "The first row names the columns", False: "There is no header"})
    offer("Se&parator", "separator", {sign: name.title() for name, sign in SEPARATORS.items()})
    offer("&Decimal mark", "decimal", {mark: f"{name.title()} (1{mark}5)" for name, mark in DECIMAL_MARKS.items()})
    if origin.path:
        offer(
            "&Encoding",
            "encoding",
            {name: text if "UTF" in text else f"{text} ({name})" for name, text in ENCODINGS.items()},
        )
    menu.addSeparator()
    if origin.path:
        menu.addAction("&Read the file again", partial(read, origin.options))
    if origin.options != AUTOMATIC:
        menu.addAction("&Forget these corrections", partial(read, AUTOMATIC))


def _add_choices(menu: QMenu, entries: Mapping[Any, str], current: object, choose: Callable[[Any], object]) -> None:
    group = QActionGroup(menu)
    for key, entry in entries.items():
        action = group.addAction(menu.addAction(entry))
        action.setCheckable(True)
        action.setChecked(key == current)
        if key != current:
            action.triggered.connect(lambda checked=False, key=key: choose(key))
