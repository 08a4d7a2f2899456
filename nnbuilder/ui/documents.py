"""Opening and exporting files."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu

from nnbuilder.data.dataset import Dataset
from nnbuilder.project import binding
from nnbuilder.project.document import Project
from nnbuilder.ui.notices import Notice
from nnbuilder.ui.panels.data_panel import offer_suggested_network
from nnbuilder.ui.runner import Job

if TYPE_CHECKING:
    from nnbuilder.ui.window import MainWindow


class Documents(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction("&New", "Ctrl+N", self.new)
        menu.addAction("&Open…", "Ctrl+O", self.ask_to_open)
        menu.addAction("&Close data", self.close_data)
        menu.addSeparator()
        menu.addAction("&Export weights…", "Ctrl+E", self.ask_to_export_weights)

    def start(self, source: str | None) -> None:
        """Called once the window is up, with the command line's argument."""
        if source:
            self.open(source)

    def new(self) -> None:
        self._session.interrupting.emit()
        self._session.apply_slow("New", binding.cleared)

    def close_data(self) -> None:
        self._session.interrupting.emit()
        self._session.apply("Close the data", lambda project: binding.open_data(project, None))

    def ask_to_open(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open")[0]:
            self.open(path)

    def open(self, source: str) -> None:
        def read(job: Job) -> Project | Dataset:
            from nnbuilder.formats.opening import open_any

            return open_any(source, job)

        self._session.run_task(f"Reading {Path(source).name}", read, self._take)

    def ask_to_export_weights(self) -> None:
        if path := QFileDialog.getSaveFileName(self._window, "Export weights", "weights.json", "Weights (*.json)")[0]:
            model, done = self._session.project.model, Notice(f"Exported {Path(path).name}.", is_problem=False)
            self._session.run_task("Exporting", lambda job: model.save(path), lambda _: self._session.notify(done))

    def may_close(self) -> bool:
        return True

    def _take(self, opened: Project | Dataset) -> None:
        if isinstance(opened, Project):
            self._session.open(opened)
        else:
            self._session.apply_in_task(
                f"Open {opened.name}",
                lambda project, job: binding.open_data(project, opened),
                lambda: offer_suggested_network(self._session),
            )
