"""The File menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from nnbuilder.project.edits.data import cleared, open_data
from nnbuilder.ui.files import dialogs
from nnbuilder.ui.files.exporting import Exporting
from nnbuilder.ui.files.more_rows import MoreRows
from nnbuilder.ui.files.opening import Opening
from nnbuilder.ui.files.recent import list_recent
from nnbuilder.ui.files.recovery import Recovery
from nnbuilder.ui.files.saving import Saving
from nnbuilder.ui.files.table_notices import TableNotices
from nnbuilder.ui.kit.controls import Button
from nnbuilder.ui.state.context import Context


class FileMenu(QObject):
    def __init__(self, context: Context, canvas: QWidget) -> None:
        """`canvas` can be exported as a picture, and its window is the parent of the dialogs."""
        super().__init__(window := canvas.window())
        self._window, self._session = window, session = window, context.session
        self.saving = Saving(window, session)
        self.recovery = Recovery(session, self.saving)
        self.opening = Opening(context, self.saving)
        self.exporting = Exporting(session, window, canvas)
        TableNotices(context)
        self._more_rows = MoreRows(context, window)
        context.actions.bind(
            new=self.new,
            open=partial(self._ask_to_open, self.open),
            open_to_train=partial(self._ask_to_open, self.opening.open_to_train),
            paste=self.opening.paste,
            recover=self.recovery.offer,
            close_data=self.close_data,
            save=self.saving.save,
            save_as=self.saving.save_as,
            save_report=self.exporting.report,
            export_weights=partial(self.exporting.model, "json"),
        )
        self.recent, self.exports = context.actions.menus["recent"], context.actions.menus["export"]
        self.recent.aboutToShow.connect(partial(list_recent, self.recent, self.open))
        self.exports.aboutToShow.connect(partial(self.exporting.fill_menu, self.exports))
        # The offer itself is a notice, which the next one replaces.
        self.reminder = Button("Recover unsaved work", "Work was left unsaved last time", self.recovery.offer, "quiet")
        for way in context.actions.entries["recover"], self.reminder:
            way.setVisible(False)
            self.recovery.found_changed.connect(way.setVisible)

    def start(self, source: str | None) -> None:
        """Called once the window is up, with the command line's argument."""
        self.recovery.start()
        if source:
            self.open(source)

    def new(self) -> None:
        if self._session.has_large_table:
            self._session.apply_in_task("New", lambda project, job: cleared(project), is_other_work=True)
        else:
            self._session.interrupting.emit()
            self._session.turn_to("New", cleared)

    def close_data(self) -> None:
        if self._session.project.data:
            self._session.interrupting.emit()
            self._session.apply("Close the data", lambda project: open_data(project, None))

    def open(self, source: str) -> None:
        self.opening.open(source)

    def may_close(self) -> bool:
        if not self.saving.may_leave(self._window.close):
            return False
        self.recovery.finish()
        return True

    def _ask_to_open(self, use: Callable[[str], object]) -> None:
        kinds = f"Tables, projects and weights ({dialogs.TABLES} *.nnb *.json)"
        if path := dialogs.ask_to_read(self._window, "Open", kinds):
            use(str(path))
