"""The Export menu: the model in each format, the data, and pictures."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from nnbuilder.errors import Refusal
from nnbuilder.files import writing
from nnbuilder.project.document import data_of
from nnbuilder.ui.files import dialogs
from nnbuilder.ui.kit.controls import as_menu_text
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job
from nnbuilder.ui.state.session import Session


class Exporting(QObject):
    def __init__(self, session: Session, window: QWidget, canvas: QWidget) -> None:
        super().__init__(window)
        self._session, self._window, self._canvas = session, window, canvas

    def fill_menu(self, menu: QMenu) -> None:
        """With what there is to export just now."""
        from nnbuilder.formats.export.catalog import EXPORTS
        from nnbuilder.ui.files.plot_export import plots_on_show

        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for name, export in EXPORTS.items():
            menu.addAction(f"{export.label} ({export.suffix})…", partial(self.model, name))
        menu.addAction("Data (.csv)…", self.data).setEnabled(self._session.project.data is not None)
        menu.addSeparator()
        for title, widget in {"Network diagram": self._canvas, **plots_on_show(self._window)}.items():
            kinds = menu.addMenu(as_menu_text(title))
            for suffix in ".png", ".svg":
                kinds.addAction(f"{suffix[1:].upper()}…", partial(self.picture, title, widget, suffix))

    def model(self, name: str) -> None:
        from nnbuilder.formats.export.catalog import EXPORTS

        export = EXPORTS[name]
        try:
            self._session.project.model.completed()
        except Refusal as refusal:
            self._session.refuse(refusal)
            return
        data, formats = self._session.project.data, {each.label: each for each in (export, *EXPORTS.values())}
        what = "weights" if name == "json" else "model" if name == export.suffix[1:] else f"{name}_model"
        # With underscores, so that Python can import a script of this name.
        stem = re.sub(r"\W+", "_", f"{Path(data.name).stem} {what}") if data else what
        suffixes = {label: each.suffix for label, each in formats.items()}
        if chosen := dialogs.ask_to_write_as(self._window, f"Export: {export.label}", stem, suffixes):
            (path, label), project = chosen, self._session.project
            remark = "" if project.learned else " The network has not been trained yet."
            self._write(path, lambda job: formats[label].write(project.model, path), remark)

    def data(self) -> None:
        from nnbuilder.data.writing import CsvStyle
        from nnbuilder.formats.export.predictions import write_with_roles

        data, split = data_of(self._session.project), self._session.project.split
        if path := self._ask(Path(data.name).stem + "-data", "Data", ".csv"):
            self._write(path, partial(write_with_roles, path, data, split, None, style=CsvStyle.like(data.origin)))

    def report(self, with_rows: bool = False) -> None:
        from nnbuilder.formats.report.page import write_report

        project = self._session.project
        if not (project.data and project.fits_data and project.learned):
            self._session.refuse(Refusal("A report is about a trained network and its data. Train the network first."))
        elif path := self._ask(f"{Path(project.data.name).stem}-report", "Report", ".html"):
            self._write(path, partial(write_report, path, self._session.project, None, with_rows))

    def picture(self, title: str, widget: QWidget, suffix: str) -> None:
        from nnbuilder.ui.files.plot_export import picture_of, png_bytes

        if (path := self._ask("-".join(title.lower().split()), title, suffix)) is None:
            return
        with picture_of(widget) as picture:
            drawn = picture.svg(title) if suffix == ".svg" else picture.image()

        def write(job: Job) -> None:
            with writing(path) as file:
                file.write(drawn if isinstance(drawn, bytes) else png_bytes(drawn))

        self._write(path, write)

    def _ask(self, stem: str, kind: str, suffix: str) -> Path | None:
        return dialogs.ask_to_write(self._window, f"Export: {kind}", stem, kind, suffix)

    def _write(self, path: Path, write: Callable[[Job], object], remark: str = "") -> None:
        done = Notice(f"Exported {path.name}.{remark}", is_problem=False)
        self._session.run_task(f"Writing {path.name}", write, lambda _: self._session.notify(done), kind="write")
