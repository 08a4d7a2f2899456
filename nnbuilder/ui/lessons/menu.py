"""The Lessons menu. The rest is loaded when it is first needed."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtGui import QAction

from nnbuilder.lessons.catalog import course
from nnbuilder.ui.files import dialogs
from nnbuilder.ui.files.saving import Document, Saving
from nnbuilder.ui.kit.controls import as_html, as_menu_text
from nnbuilder.ui.lessons.dock import Dock
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice

if TYPE_CHECKING:
    from nnbuilder.ui.lessons.player import Player

MNEMONICS = 9
MOVES = ("next_step", "back_a_step", "restart_step", "close_lesson")


class Lessons(QObject):
    def __init__(self, context: Context, saving: Saving, dock: Dock) -> None:
        super().__init__(dock)
        self._context, self._saving, self._dock = context, saving, dock
        self._entries: dict[Path, tuple[QAction, str]] = {}
        self.menu = context.actions.menus["lessons"]
        self.menu.aboutToShow.connect(self._list_course)
        self._end_of_course = self.menu.insertSeparator(context.actions.entries["open_lesson"])
        context.actions.bind(open_lesson=self.ask_to_open)
        self._offer_moves(False)
        self._met = WeakSet[Document]()
        saving.changed.connect(self._follow_document)

    @cached_property
    def player(self) -> "Player":
        from nnbuilder.ui.lessons.player import Player

        player = Player(self._context, self._saving, self._dock)
        player.open_changed.connect(self._offer_moves)
        moves = player.next, player.back, player.restart, player.close
        self._context.actions.bind(**dict(zip(MOVES, moves, strict=True)))
        return player

    def open(self, path: Path, *_: object) -> None:
        self.player.open(path)

    def ask_to_open(self) -> None:
        if path := dialogs.ask_to_read(self._dock.window(), "Open a lesson", "Lessons (*.toml)"):
            self.open(path)

    def _follow_document(self) -> None:
        if (document := self._saving.current.document).homework and document not in self._met:
            self._met.add(document)
            QTimer.singleShot(0, self, partial(self._take_up, document))  # Once every view has the project.

    def _take_up(self, document: Document) -> None:
        """A project that was saved in a lesson goes on there. If the lesson had been closed, it is offered."""
        homework, sitting = document.homework, self.player.sitting
        if homework is None or document is not self._saving.current.document or sitting:
            return
        if homework.is_open:
            self.player.resume(document)
        elif document.path:
            go_on = {"Go back to the lesson": partial(self.player.resume, document)}
            self._context.session.notify(Notice("This project holds your work on a lesson.", go_on, is_problem=False))

    def _offer_moves(self, is_open: bool) -> None:
        for move in MOVES:
            self._context.actions.entries[move].setEnabled(is_open)

    def _list_course(self) -> None:
        from nnbuilder.lessons.file import load_lesson
        from nnbuilder.ui.lessons.sitting import finished_key

        for number, path in enumerate([] if self._entries else course(), 1):
            lesson, action = load_lesson(path), QAction(self)
            action.setToolTip(as_html(lesson.summary))
            action.triggered.connect(partial(self.open, path))
            self.menu.insertAction(self._end_of_course, action)
            self._entries[path] = action, f"{'&' * (number <= MNEMONICS)}{number}. {as_menu_text(lesson.title)}"
        settings = QSettings()
        for path, (action, text) in self._entries.items():
            action.setText(text + "  ✓" * settings.contains(finished_key(path.stem)))
