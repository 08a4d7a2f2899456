"""Opening a table, a project or weights, from a path or from the clipboard."""

import weakref
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import AUTOMATIC, ReadOptions
from nnbuilder.errors import Refusal
from nnbuilder.files import file_name
from nnbuilder.model.axis import range_of
from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import open_data
from nnbuilder.ui.files.recent import remember
from nnbuilder.ui.files.saving import Document, Saving, stamp_of
from nnbuilder.ui.files.table_notices import refusal_notice, with_remarks
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

Opened = Dataset | tuple[Project, Document]


class Opening(QObject):
    """The file is read before anything is asked or changed, so one that is refused leaves the open work alone."""

    def __init__(self, context: Context, saving: Saving) -> None:
        super().__init__(context.session)
        self._context, self._session, self._saving = context, context.session, saving

    def open(self, source: str) -> None:
        """In Predict, a table holds rows to predict for."""
        if self._is_predicting and _is_table_file(source):
            self._predict("predict_file", source)
        else:
            self.open_to_train(source)

    def open_to_train(self, source: str) -> None:
        self._read(source, "", AUTOMATIC)

    def paste(self) -> None:
        mime = QGuiApplication.clipboard().mimeData()
        if files := [url.toLocalFile() for url in (mime.urls() if mime else ()) if url.isLocalFile()]:
            self.open(files[0])
        elif "\n" in (text := QGuiApplication.clipboard().text()).strip():
            self._predict("predict_text", text) if self._is_predicting else self._read(None, text, AUTOMATIC)
        else:
            advice = "To paste a table, first copy several rows of cells in a spreadsheet, with their headings."
            self._session.notify(Notice(advice, is_problem=False))

    @property
    def _is_predicting(self) -> bool:
        return self._context.places.mode == "predict" and self._session.project.model.is_bound

    def _predict(self, action: str, rows: str) -> None:
        self._context.places.show("predict")
        self._context.actions.run(action, rows)

    def _read(self, path: str | None, text: str, options: ReadOptions) -> None:
        name = "the pasted cells" if path is None else file_name(path)

        def refused(refusal: Refusal) -> None:
            notice = refusal_notice(refusal, partial(self._read, path, text))
            lead = "" if name in notice.text else f"Could not read {name}. "
            self._session.notify(Notice(lead + notice.text, notice.remedies))

        work = partial(_read, path, text, options)
        self._session.run_task(f"Reading {name}", work, partial(self._take, path), refused, key=self)

    def _take(self, path: str | None, opened: Opened) -> None:
        session = self._session
        if isinstance(opened, Dataset) and path and _is_for_predicting(session.project, opened):
            self._predict("predict_file", path)
        elif isinstance(opened, Dataset):
            session.apply_in_task(
                f"Open {opened.name}",
                lambda project, job: with_remarks(open_data(project, opened)),
                session.table_read.emit,
                is_other_work=True,
            )
            path = opened.origin.path if opened.origin else None
        else:
            project, document = opened
            # After a save the file is read again, as the save may have been to this very file.
            if not self._saving.may_leave(partial(self.open, str(path))):
                return
            self._saving.open(project, document)
            if document.path is None:
                text = "These weights have no data. Use them in Predict, or open their table to train them further."
                session.notify(Notice(text, is_problem=False))
        if path:
            remember(Path(path))


def _measured(data: Dataset) -> Dataset:
    """The plot needs each column's range at once, which for a wide table takes too long on the GUI thread."""
    for column in data.table.columns:
        if column.kind == "number":
            range_of(column)
    return data


def _is_table_file(source: str) -> bool:
    from nnbuilder.formats.opening import kind_of

    with suppress(Refusal):
        return Path(source).is_file() and kind_of(source) == "table"
    return False


def _is_for_predicting(project: Project, data: Dataset) -> bool:
    """The open weights have no data, and this table has their inputs but no target to train on."""
    model = project.model
    if project.data or not (project.learned and model.is_bound and model.output):
        return False
    return all(name in data.table for name in model.columns) and model.output.names[0] not in data.table


def _read(path: str | None, text: str, options: ReadOptions, job: Job) -> Opened:
    from nnbuilder.data.loading import read_any_target
    from nnbuilder.formats.opening import kind_of, open_any
    from nnbuilder.formats.project.file import load_with_homework

    if path is None or (kind := kind_of(path)) == "table":
        return _measured(read_any_target(path, text, options, job))
    file = Path(path).absolute()
    stamp = stamp_of(file)
    project, homework = load_with_homework(file, job) if kind == "project" else (open_any(file, job), None)
    assert isinstance(project, Project)
    if project.data:
        _measured(project.data)
    return project, Document(
        file if kind == "project" else None, stamp, weakref.ref(project), False, homework, homework
    )
