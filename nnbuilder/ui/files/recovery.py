"""Keeps a spare copy of unsaved work up to date, and offers those that a crash left behind."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework
from nnbuilder.ui.files.saving import Document, Saving
from nnbuilder.ui.files.spare_copies import Index, SpareCopy, left_behind
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Runner
from nnbuilder.ui.state.session import Session

AUTOSAVE_MILLISECONDS = 2_000
REST = 30
"""However large the project, writing copies takes about a thirtieth of the time at most."""


class Recovery(QObject):
    found_changed = Signal(bool)
    """Whether there is work to recover."""

    def __init__(self, session: Session, saving: Saving) -> None:
        super().__init__(saving)
        self._session, self._saving = session, saving
        self._copy: SpareCopy | None = None
        self._is_on = False
        self._has_failed = False
        self._writer = Runner(self, rest=REST)
        self._writer.finished.connect(self._note_written)
        self._writer.refused.connect(self._note_failure)
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MILLISECONDS)
        self._timer.timeout.connect(self._keep)

    def start(self) -> None:
        self.offer()
        self._is_on = True
        self._session.changed.connect(self._follow)
        self._saving.changed.connect(self._keep_now)
        if app := QCoreApplication.instance():
            app.aboutToQuit.connect(self._keep_before_exit)

    def finish(self) -> None:
        """The window closes with the user's consent, so nothing is left to recover."""
        self._writer.close()
        self._is_on = False
        if self._copy:
            self._copy.remove()

    def offer(self) -> None:
        found = left_behind()
        self.found_changed.emit(bool(found))
        if not found:
            return
        moment, index, copy = found[0]
        when = time.strftime("%d %b at %H:%M", time.localtime(moment)).lstrip("0")
        more = f" There {'is' if len(found) == 2 else 'are'} {len(found) - 1} more after this." * (len(found) > 1)
        text = f"nnbuilder closed before your work on {index.name} was saved. A copy from {when} was kept.{more}"
        remedies: dict[str, Callable[[], object]] = {
            "Recover it": partial(self._recover, copy),
            "Discard it": partial(self._discard, copy),
        }
        self._session.notify(Notice(text, remedies))

    def _recover(self, copy: SpareCopy) -> None:
        def read(progress: Progress) -> tuple[Index, Project, Homework | None]:
            return copy.index(), *copy.read(progress)

        def refused(refusal: Refusal) -> None:
            self._session.notify(Notice(str(refusal), {"Discard it": partial(self._discard, copy)}))

        self._session.run_task("Recovering", read, lambda result: self._take(copy, *result), refused)

    def _take(self, copy: SpareCopy, index: Index, project: Project, homework: Homework | None) -> None:
        if not self._saving.may_leave(partial(self._take, copy, index, project, homework)):
            return
        document = Document(Path(index.path) if index.path else None, index.stamp, is_only_copy=True, homework=homework)
        self._session.open(project)
        if copy.claim():  # Taking the copy over leaves no moment without one.
            if self._copy:
                self._writer.cancel()
                self._copy.remove()
            self._copy = copy
        self._saving.begin(document)
        self.found_changed.emit(bool(left_behind()))
        text = f"Recovered your work on {index.name}. It is not saved yet."
        self._session.notify(Notice(text, {"Save": self._saving.save}, is_problem=False))

    def _discard(self, copy: SpareCopy) -> None:
        if copy.claim():
            copy.remove()
        self._session.notify(None)
        self.offer()

    def _follow(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep_now(self) -> None:
        self._writer.cancel()  # It may be resting.
        self._keep()

    def _keep(self) -> None:
        if self._is_on:
            self._writer.refresh(self._plan())

    def _keep_before_exit(self) -> None:
        """The app was told to end, by Ctrl+C for one, and there is nobody to ask."""
        self._writer.close()
        try:
            if self._is_on:
                self._plan()(no_progress)
        except Refusal as refusal:
            print(f"The unsaved work could not be kept. {refusal}", file=sys.stderr)
        if self._copy:
            self._copy.release()

    def _plan(self) -> Callable[[Progress], None]:
        copy = self._copy = self._copy or SpareCopy()
        if not self._saving.is_unsaved:
            return lambda progress: copy.remove()
        document, project = work = self._saving.current
        return partial(copy.write, project, document.homework, work.name, document.path, document.stamp)

    def _note_written(self) -> None:
        self._has_failed = False

    def _note_failure(self, error: Refusal) -> None:
        if not self._has_failed:
            self._has_failed = True
            text = f"No spare copy of your work can be kept, so a crash would lose it. {error}"
            self._session.notify(Notice(text, {"Save now": self._saving.save}))
