"""Predicting for a whole table: open it, look at the first rows, and save it with its predictions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from nnbuilder.data.loading import sheet_names
from nnbuilder.data.options import AUTOMATIC, ReadOptions
from nnbuilder.data.table import Table, name_key, unique_names
from nnbuilder.data.writing import CsvStyle
from nnbuilder.errors import Refusal
from nnbuilder.explain.prediction import value_text
from nnbuilder.files import writing
from nnbuilder.formats.export.predictions import predict_table
from nnbuilder.model.labelled import Labelled
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted
from nnbuilder.model.outputs import Values
from nnbuilder.ui.files import dialogs
from nnbuilder.ui.files.table_notices import refusal_notice
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Button, Card, Choice, Label, Readout, as_menu_text
from nnbuilder.ui.kit.layouts import column
from nnbuilder.ui.kit.text_table import Cells, TextTable, row_number
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.predict.answer_view import share_text
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job, Work
from nnbuilder.ui.state.session import Session

MOST_ROWS_SHOWN = 1_000
MOST_CELLS_SHOWN = 100_000
MOST_COLUMNS_OFFERED = 60
FORMATS = {"Table": ".csv", "Excel workbook": ".xlsx"}
REFRESH_MILLISECONDS = 200
INVITATION = (
    "Open, drop or paste a table that has the same input columns, in any order, to get a prediction for every row."
)


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    options: ReadOptions
    sheets: tuple[str, ...]
    needs: object
    """The columns that it was read for, and how."""
    count: int
    names: Sequence[str]
    first_rows: list[list[str]]
    """As they are written in the file."""
    inputs: Table
    """The same rows as the model reads them. Each column still has the labels of the whole file."""
    labelled: Table | None
    """Every row, if the table has the target too."""
    doubts: list[str]


class TableCard(Card):
    row_chosen = Signal(object)
    """The cells of a row that the user picked."""

    def __init__(self, session: Session) -> None:
        super().__init__("A whole table", "predict_table")
        self._session = session
        self.source: Source | None = None
        self._pasted: TemporaryDirectory[str] | None = None
        self.previewed: Model | None = None
        self.status, self.warning = Readout("small"), Label("", "warning", wrap=True)
        self.score = Readout("")
        self.sheet = Choice("Sheet", "The sheet to predict for")
        self.sheet.setMinimumWidth(110)
        self.sheet.chosen.connect(self._choose_sheet)
        self.open_button = Button("Open table…", "Open a table of new rows", self.ask_to_open)
        self.save_button = Button(
            "Save with predictions…",
            "Write every row with its prediction, as CSV or .xlsx",
            self.ask_to_save,
            "primary",
        )
        self.kept: list[str] | None = None
        """The table's own columns to save; None for all."""
        self.columns_button = Button("Columns ▾", "Choose which of the table's own columns are saved", role="quiet")
        self.columns_button.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._fill_columns)
        self.preview = TextTable("Predictions", "The first rows with their predictions. Pick one to see it above.")
        self.preview.reached.connect(self._choose_row)
        self._room = Blankable("preview")
        self._room.content.setLayout(column(self.preview))
        for widget in self.status, self.sheet, self.open_button, self.columns_button, self.save_button:
            self.header.addWidget(widget)
        self.body.addWidget(self.score)
        self.body.addWidget(self.warning)
        self.body.addWidget(self._room, 1)
        self.feed = Feed(self, session, self._plan, self._show_preview, milliseconds=REFRESH_MILLISECONDS, rest=4)
        self._show_source(None)

    def ask_to_open(self) -> None:
        if path := dialogs.ask_to_read(self.window(), "Open a table to predict for", f"Tables ({dialogs.TABLES})"):
            self.open(str(path))

    def open(self, path: str, options: ReadOptions = AUTOMATIC) -> None:
        def refused(refusal: Refusal) -> None:
            notice = refusal_notice(refusal, partial(self.open, path))
            self._session.notify(replace(notice, text=f"Cannot predict for {Path(path).name}. {notice.text}"))

        self._session.notify(None)
        read = partial(_read, self._session.project.model, path, options)
        self._session.run_task(f"Reading {Path(path).name}", read, self._show_source, refused, key=self)

    def paste(self, text: str) -> None:
        """Pasted cells are kept in a temporary file, since saving reads the table again."""
        self._pasted = self._pasted or TemporaryDirectory(prefix="nnbuilder-")
        path = Path(self._pasted.name, "Pasted cells")

        def write(job: Job) -> None:
            with writing(path) as file:
                file.write(text.encode("utf-8-sig", errors="replace"))

        if self.source and self.source.path == str(path):
            self._show_source(None)
        self._session.run_task("Pasting", write, lambda _: self.open(str(path)), key=self)

    def ask_to_save(self) -> None:
        if (source := self.source) is None:
            return
        stem = f"{Path(source.path).stem}-predictions"
        if (chosen := dialogs.ask_to_write_as(self.window(), "Save with predictions", stem, FORMATS)) is None:
            return
        path, model = chosen[0], self._session.project.model

        def done(warnings: list[str]) -> None:
            self._session.notify(Notice("\n".join([f"Saved {path.name}.", *warnings]), is_problem=bool(warnings)))

        is_pasted = self._pasted is not None and source.path.startswith(self._pasted.name)
        style = partial(CsvStyle.like, is_pasted=is_pasted)
        write = partial(predict_table, model, source.path, path, source.options, keep=self.kept, style_for=style)
        self._session.run_task(f"Writing {path.name}", write, done, kind="write")

    def _fill_columns(self) -> None:
        (menu := self.columns_button.menu()).clear()
        menu.addAction("&All columns", partial(self._keep, None))
        menu.addAction("&Only the prediction", partial(self._keep, []))
        menu.addSeparator()
        names = list(self.source.names) if self.source else []
        kept = names if self.kept is None else self.kept
        for name in names[:MOST_COLUMNS_OFFERED]:
            toggled = [each for each in names if (each in kept) != (each == name)]
            action = menu.addAction(as_menu_text(name), partial(self._keep, toggled))
            action.setCheckable(True)
            action.setChecked(name in kept)

    def _keep(self, names: list[str] | None) -> None:
        self.kept = names
        self.feed.restart()

    def _show_source(self, source: Source | None) -> None:
        self.source, self.previewed, self.kept = source, None, None
        self.columns_button.setVisible(source is not None)
        self.save_button.setVisible(source is not None)
        self.sheet.setVisible(source is not None and len(source.sheets) > 1)
        self.warning.hide()
        self.score.hide()
        self._room.say(INVITATION)
        self.status.setText("")
        if source:
            part = f", the first {len(source.first_rows):,} shown" * (len(source.first_rows) < source.count)
            self.status.setText(f"{Path(source.path).name}: {counted(source.count, 'row')}{part}")
            self.sheet.offer({name: name for name in source.sheets}, source.options.sheet)
        self.feed.restart()

    def _plan(self) -> Work | None:
        model, source = self._session.project.model, self.source
        if source and (not model.is_bound or source.needs != _needs(model)):
            self._show_source(None)  # It was read for other columns.
        return partial(_preview, model, self.source, self.kept) if self.source else None

    def _show_preview(self, result: tuple[Model, Cells | None, list[str], str] | None) -> None:
        if result is None:
            return
        self.previewed, cells, warnings, score = result
        self.score.setText(score)
        self.score.setVisible(bool(score))
        self.warning.setText("\n".join(warnings[:3] + [f"And so in {len(warnings) - 3} more."] * (len(warnings) > 3)))
        self.warning.setVisible(bool(warnings))
        self.preview.show_cells(cells or Cells())
        self._room.say("")

    def _choose_sheet(self, name: str) -> None:
        if self.source:
            self.sheet.offer({each: each for each in self.source.sheets}, self.source.options.sheet)
            self.open(self.source.path, ReadOptions(sheet=name))

    def _choose_row(self, row: int) -> None:
        if self.source:
            self.row_chosen.emit({column.name: column.text(row) for column in self.source.inputs.columns})


def _needs(model: Model) -> object:
    return model.kinds, model.missing, model.own_notations


def _read(model: Model, path: str, options: ReadOptions, job: Job) -> Source:
    reading = model.read(path, options, job)
    table, echo = reading.table, reading.echo
    rows = list(islice(echo.rows(), max(min(MOST_ROWS_SHOWN, MOST_CELLS_SHOWN // len(echo.names)), 20)))
    head = Table(tuple(replace(each, values=each.values[: len(rows)].copy()) for each in table.columns), table.missing)
    labelled = None
    if model.output and set(map(name_key, model.output.names)) <= set(map(name_key, echo.names)):
        # A target column may be empty, or hold anything, in a table that is only to be predicted.
        with suppress(Refusal):
            labelled = model.read_labelled(path, options, job)
    sheets, names, doubts = sheet_names(path), unique_names(echo.names), model.doubts(reading)
    sheet = reading.origin.detected.sheet
    return Source(
        path, replace(options, sheet=sheet), sheets, _needs(model), len(table), names, rows, head, labelled, doubts
    )


def _preview(
    model: Model, source: Source, kept: list[str] | None, job: Job
) -> tuple[Model, Cells | None, list[str], str]:
    try:
        outputs = model.outputs(source.inputs, job)
    except Refusal as refusal:
        return model, None, [refusal.cause], ""
    values, best, output = model.decode(outputs), model.decide(outputs), model.output
    targets = output.columns if isinstance(output, Values) else ()
    added = [f"Predicted {target.column}" for target in targets] or ["Prediction", "Probability of that class"]
    shown = [place for place, name in enumerate(source.names) if kept is None or name in kept]

    def text(row: int, place: int) -> str:
        if place >= len(added):
            return source.first_rows[row][shown[place - len(added)]]
        if targets:
            return value_text(float(values[row, place]), targets[place].scale)
        return share_text(float(values[row, best[row]])) if place else model.classes[best[row]]

    def ink(row: int, place: int) -> str | None:
        return THEME.colors.accent if place < len(added) else None

    cells = Cells(
        (*added, *(source.names[place] for place in shown)), len(source.first_rows), text, ink=ink, row_name=row_number
    )
    return model, cells, source.doubts, _score(model, source, job)


def _score(model: Model, source: Source, job: Job) -> str:
    """Nothing is known of whether the model was trained on these rows, so they are not called held out."""
    with suppress(Refusal):
        if source.labelled and model.output and all(name in source.labelled for name in model.output.names):
            score = Labelled.of_table(model, source.labelled).scored(job)
            return f"On its {counted(score.rows, 'labelled row')}: {score.with_interval}; {score.against_guessing}."
    return ""
