"""Which file the work belongs to, saving it there, and asking before unsaved work is left."""

import hashlib
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtWidgets import QWidget

from nnbuilder.errors import Refusal
from nnbuilder.files import file_name
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework
from nnbuilder.project.unsaved import has_own_data, holds_work, is_own_work
from nnbuilder.ui.files import dialogs
from nnbuilder.ui.files.recent import remember
from nnbuilder.ui.files.spare_copies import new_lock, own_folder
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job
from nnbuilder.ui.state.session import Session
from nnbuilder.ui.state.task import Action


@dataclass(eq=False)
class Document:
    """One line of work. Other data or an empty canvas starts another, so Save never puts it over the one before."""

    path: Path | None = None
    stamp: str = ""
    """The file as this window last read or wrote it."""
    saved: weakref.ref[Project] | None = None
    """The project that needs no saving: the one in the file, or the one that the work started from."""
    is_only_copy: bool = False
    """It was recovered, or its file has vanished, so it needs saving even if it holds little."""
    homework: Homework | None = None
    saved_homework: Homework | None = None

    @property
    def is_in_lesson(self) -> bool:
        return self.homework is not None and self.homework.is_open

    @property
    def is_to_hand_in(self) -> bool:
        """It holds progress in a teacher's own lesson. The lessons that come with nnbuilder are practice."""
        return self.homework is not None and self.homework.has_progress and not self.homework.course_name

    def is_unsaved(self, project: Project) -> bool:
        if self.homework and self.homework is not self.saved_homework and (self.path or self.homework.has_progress):
            return True
        if self.saved and self.saved() is project:
            return False
        return self.path is not None or self.is_only_copy or holds_work(project)


class Work(NamedTuple):
    document: Document
    project: Project

    @property
    def name(self) -> str:
        path, data = self.document.path, self.project.data
        return file_name(path) if path else data.name if data else "Untitled"


class ChangedElsewhere(Refusal):
    """Saving would replace something that this window has never seen."""


class Saving(QObject):
    changed = Signal()
    """What is unsaved may be different, though the project is the same."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.current = Work(Document(saved=weakref.ref(session.project)), session.project)
        self._documents = weakref.WeakKeyDictionary({session.project: self.current.document})
        self._coming: Document | None = None
        self.lesson_takes_tables = False
        """The open lesson's step asks for other data, or leaves the learner free."""
        session.opened.connect(self._follow_opening)
        session.replaced.connect(self._follow_replacing)
        session.changed.connect(self._follow)
        session.may_replace = self._may_replace
        self.changed.connect(self._show_title)
        self._show_title()

    @property
    def is_unsaved(self) -> bool:
        return self.current.document.is_unsaved(self.current.project)

    def begin(self, document: Document) -> None:
        """The project as it is now starts this line of work."""
        self.current = Work(document, self._session.project)
        self._documents[self._session.project] = document
        self.changed.emit()

    def open(self, project: Project, document: Document, undo_label: str = "") -> None:
        """As `Session.open`, with the line of work that the project belongs to."""
        self._coming = document
        self._session.open(project, undo_label)

    def may_leave(self, again: Action) -> bool:
        """Whether the open work can be left now. If it has to be saved first, `again` is called once it is."""
        if self._session.waits_for("write", again):
            return False
        if (document := self.current.document).path and not stamp_of(document.path):
            document.saved, document.is_only_copy = None, True
            self.changed.emit()
        if not self.is_unsaved:
            return True
        self._session.interrupting.emit()
        what = "changes to" if document.path else "work on"
        answer = dialogs.ask_about_unsaved(self._window, f"Save your {what} {self.current.name}?")
        if answer == dialogs.Answer.Save:
            self._save(document.path, again)
        return answer == dialogs.Answer.Discard

    def save(self) -> None:
        if not self._session.waits_for("write", self.save):
            self._save(self.current.document.path)

    def save_as(self) -> None:
        if not self._session.waits_for("write", self.save_as):
            self._save(None)

    def _may_replace(self, project: Project, again: Action) -> bool:
        """Playing with the samples is never interrupted, nor is giving weights the table that they lack."""
        document, before = self.current
        is_valued = document.path or document.is_only_copy or document.is_to_hand_in
        is_at_stake = (
            (is_valued and not self._is_of_lesson(project)) or is_own_work(before) or not any(project.model.layers)
        )
        is_kept = before.data is None and project.network is before.network
        return is_kept or not is_at_stake or self.may_leave(again)

    def _is_of_lesson(self, project: Project) -> bool:
        """A sample is part of the open lesson's line of work. An empty canvas or a table of one's own is other work."""
        is_supplied = project.data is not None and (self.lesson_takes_tables or not has_own_data(project))
        return self.current.document.is_in_lesson and is_supplied and any(project.model.layers)

    def _save(self, path: Path | None, then: Action | None = None, replaces: bool = False) -> None:
        from nnbuilder.formats.project.file import SUFFIX, save_project

        if path is None:
            path = dialogs.ask_to_write(
                self._window, "Save the project", Path(self.current.name).stem, "Project", SUFFIX
            )
            replaces = True
        if path is None:
            return
        document, project = self.current  # Only now, as training goes on behind a dialog.
        homework = document.homework

        def write(job: Job) -> None:
            with _alone_with(path):
                if not replaces and stamp_of(path) not in ("", document.stamp):
                    raise ChangedElsewhere(
                        f"{path.name} was changed by another window or program, so nothing was saved over it."
                    )
                save_project(project, path, job, homework)
                # Here, so that a Cancel that comes too late still leaves the truth on record.
                document.path, document.stamp, document.saved = path, stamp_of(path), weakref.ref(project)
                document.saved_homework = homework

        def refused(refusal: Refusal) -> None:
            remedies: dict[str, Action] = {"Save as…": partial(self._save, None, then)}
            if isinstance(refusal, ChangedElsewhere):
                remedies["Replace it"] = partial(self._save, path, then, True)
            self._session.notify(Notice(f"{refusal} Your work is still here.", remedies))

        task = self._session.run_task(f"Saving {path.name}", write, lambda _: self._finish(path), refused, "write")
        task.afterwards += [then] if then else []

    def _finish(self, path: Path) -> None:
        remember(path)
        self._session.notify(Notice(f"Saved {path.name}.", is_problem=False))
        self.changed.emit()

    def _follow_replacing(self) -> None:
        self.begin(self.current.document if self._is_of_lesson(self._session.project) else Document())

    def _follow_opening(self) -> None:
        document, self._coming = self._coming, None
        self.begin(document or Document(saved=weakref.ref(self._session.project)))

    def _follow(self) -> None:
        # Undo and redo bring back a project together with its file.
        project = self._session.project
        self.current = Work(self._documents.setdefault(project, self.current.document), project)
        self._show_title()

    def _show_title(self) -> None:
        title = self.current.name.replace("[*]", "[*][*]") + "[*] – nnbuilder"
        if title != self._window.windowTitle():
            self._window.setWindowTitle(title)
        if (is_unsaved := self.is_unsaved) != self._window.isWindowModified():  # Each call retitles the window.
            self._window.setWindowModified(is_unsaved)


def stamp_of(path: Path) -> str:
    """Text that changes whenever the file does; empty if there is none."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


@contextmanager
def _alone_with(path: Path) -> Iterator[None]:
    """Keeps another window from writing between this one's look at the file and its own writing."""
    lock = new_lock(own_folder("saving") / hashlib.sha256(bytes(path.resolve())).hexdigest())
    if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
        raise Refusal(f"Another window is saving {path.name} just now.")
    try:
        yield
    finally:
        lock.unlock()
