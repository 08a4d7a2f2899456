"""The open project and the ways to change it. Views read from here and redraw on its signals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from nnbuilder.errors import Refusal
from nnbuilder.project.document import Change, Project
from nnbuilder.project.undo import UndoStack
from nnbuilder.project.unsaved import has_same_subject
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job
from nnbuilder.ui.state.task import Action, Kind, Task

INSTANT_CELLS = 300_000
Edit = Callable[[Project], Project]


class Session(QObject):
    changed = Signal()
    """The project is another, for any reason; while training, on every frame."""
    edited = Signal()
    """The project is another, and not because of training."""
    advanced = Signal()
    """The project is another because of training."""
    calmed = Signal()
    """Training is no longer hurried, so views that have held back should catch up."""
    replaced = Signal()
    """An edit has turned to other work, such as another table. Undo can still go back."""
    opened = Signal()
    """The project has nothing to do with the one before."""
    table_read = Signal()
    """The last edit read a table from its source."""
    interrupting = Signal()
    """Undo, redo, opening or a slow edit is about to replace the project, so training must pause."""
    noticed = Signal(object)
    """A `Notice` to show, or None to clear it."""
    tasks_changed = Signal()

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.undo_stack = UndoStack()
        self.notice: Notice | None = None
        self.tasks: list[Task] = []
        self.is_hurried = False
        self.guard: Callable[[Project, Project], None] | None = None
        """Sees the project before and after each edit, and may refuse it."""
        self.may_replace: Callable[[Project, Action], bool] = lambda project, again: True
        """Asked before an edit turns to other work. If it says no in order to save first, it then calls `again`."""
        self._gesture: object = None
        self._marked: object = None

    @property
    def has_large_table(self) -> bool:
        data = self.project.data
        return data is not None and len(data.table) * len(data.table.columns) > INSTANT_CELLS

    def apply(self, label: str, edit: Edit, gesture: object = None) -> bool:
        """Make an edit as one undo step, or show why it is refused. Edits with the same `gesture` share a step."""
        return self.commit(lambda project: Change(label, edit(project)), gesture)

    def commit(self, edit: Callable[[Project], Change], gesture: object = None) -> bool:
        """Like `apply`, for an edit that names itself."""
        return self._make(edit, gesture)

    def turn_to(self, label: str, edit: Edit, then: Action | None = None) -> None:
        """Like `apply`, for an edit that starts other work even if the data has the same name as before."""
        self._make(lambda project: Change(label, edit(project)), None, then, is_other_work=True)

    def apply_slow(self, label: str, edit: Edit, gesture: object = None) -> None:
        """Like `apply`, for an edit that reads the whole table. On a large one it pauses, and runs as a task."""
        if self.has_large_table:
            self.apply_in_task(label, lambda project, job: edit(project))
        else:
            self.apply(label, edit, gesture)

    def apply_in_task(
        self,
        label: str,
        edit: Callable[[Project, Job], Project],
        then: Action | None = None,
        refused: Callable[[Refusal], object] | None = None,
        is_other_work: bool = False,
    ) -> None:
        """Make an edit on a thread. Another edit meanwhile has it made again; other work drops it."""
        self.interrupting.emit()
        start = self.project

        def finish(project: Project) -> None:
            if self.project is not start:
                self.apply_in_task(label, edit, then, refused, is_other_work)
            else:
                self._make(lambda _: Change(label, project), None, then, is_other_work)

        self.run_task(label, lambda job: edit(start, job), finish, refused, "edit", key=label)

    def advance(self, project: Project, new_step: bool) -> None:
        """Take a snapshot from training. A run is one undo step."""
        if new_step:
            self.undo_stack.push("Train", self.project)
            self._gesture = None
        self.project = project
        self.changed.emit()
        self.advanced.emit()

    def set_hurried(self, is_hurried: bool) -> None:
        was_hurried, self.is_hurried = self.is_hurried, is_hurried
        if was_hurried and not is_hurried:
            self.calmed.emit()

    def amend(self, edit: Edit) -> None:
        """Note something in the project that the user did not do to it, and so would not look to undo."""
        self.project = edit(self.project)
        self.edited.emit()
        self.changed.emit()

    def open(self, project: Project, undo_label: str = "") -> None:
        """Start on another project, with nothing unsaved. Only with `undo_label` can Undo bring back the one before."""
        self.interrupting.emit()
        self._end_edits()
        if not undo_label:
            self.undo_stack = UndoStack()
        elif project is not self.project:
            self.undo_stack.push(undo_label, self.project)
        self._gesture = None
        self.project = project
        self.opened.emit()
        self._show(project)

    def undo(self) -> None:
        self._cross(self.undo_stack.undo if self.undo_stack.done else None)

    def redo(self) -> None:
        self._cross(self.undo_stack.redo if self.undo_stack.undone else None)

    def notify(self, notice: Notice | None) -> None:
        if notice is not self.notice:
            self.notice = notice
            self.noticed.emit(notice)

    def refuse(self, refusal: Refusal) -> None:
        self.notify(Notice.of(refusal))

    def run_task(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object],
        refused: Callable[[Refusal], object] | None = None,
        kind: Kind = "other",
        key: object = None,
    ) -> Task:
        """Do `work` on a thread, then call `done` with its result here. It ends any task with the same `key`."""
        self.end_task(key)
        self.tasks.append(task := Task(self, title, kind, key, done, refused or self.refuse))
        task.ended.connect(self._forget)
        task.start(work)
        self.tasks_changed.emit()
        return task

    def end_task(self, key: object) -> None:
        for task in [task for task in self.tasks if key is not None and task.key == key]:
            task.end()

    def waits_for(self, kind: Kind, again: Action) -> bool:
        """Whether a task of this kind is under way. If so, `again` is called once it has succeeded."""
        task = next((task for task in reversed(self.tasks) if task.kind == kind), None)
        if task and again not in task.afterwards:
            task.afterwards.append(again)
        return task is not None

    def _make(
        self,
        edit: Callable[[Project], Change],
        gesture: object,
        then: Action | None = None,
        is_other_work: bool = False,
    ) -> bool:
        before = self.project
        try:
            with np.errstate(all="ignore"):
                label, project = edit(before)
            if project.network is not before.network and not project.network.is_finite:
                raise Refusal("That would make some weights too large to work with. Reset them first.")
            if self.guard:
                self.guard(before, project)
        except Refusal as refusal:
            self.refuse(refusal)
            self.edited.emit()  # Controls go back to showing the project.
            return False
        is_other_work = is_other_work or not has_same_subject(before, project)
        if is_other_work and not self.may_replace(project, partial(self._make, edit, None, then, True)):
            return False
        if project is not before:
            self._take(label, project, gesture, is_other_work)
        if then:
            then()
        return True

    def _take(self, label: str, project: Project, gesture: object, is_other_work: bool) -> None:
        before = self.project
        if gesture is None or gesture is not self._gesture:
            self.undo_stack.push(label, before)
            self._marked = None
        self._gesture = gesture
        one, other = ((each.model, each.settings, each.data) for each in (before, project))
        # A drag while training runs spans many epochs, and is still one edit on the timeline.
        if one != other and project.history is before.history and self._marked not in before.history.marks[-1:]:
            project = replace(project, history=before.history.marked(label))
            self._marked = next(reversed(project.history.marks), None)
        if is_other_work:
            self._end_edits()
            self.project = project
            self.replaced.emit()
        self._show(project)

    def _cross(self, step: Edit | None) -> None:
        self.interrupting.emit()
        self._end_edits()
        self._gesture = None
        if step:
            self._show(step(self.project))

    def _show(self, project: Project) -> None:
        self.project = project
        self.notify(None)
        self.edited.emit()
        self.changed.emit()

    def _end_edits(self) -> None:
        for task in [task for task in self.tasks if task.kind == "edit"]:
            task.end()

    def _forget(self, task: Task) -> None:
        if task in self.tasks:
            self.tasks.remove(task)
            self.tasks_changed.emit()
