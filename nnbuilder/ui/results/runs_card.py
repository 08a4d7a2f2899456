"""The runs that the project keeps: compare them, take one back, rename it, copy the table."""

from functools import partial

from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from nnbuilder.project.edits.runs import rename_run, take_run
from nnbuilder.project.kept import LONGEST_NAME
from nnbuilder.results.findings import Findings
from nnbuilder.results.graphs import curves_graph
from nnbuilder.results.runs import RunLine, as_text, conclusion_of, headers_of
from nnbuilder.ui.kit.controls import Button, Card, Readout, Segmented, describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.text_table import Cells, TextTable
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.results.graph_view import GraphView
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice

VIEWS = {"table": ("Table", "Each run's score on the same rows"), "curves": ("Curves", "Each run's loss curve")}
NUMBERS = (2, 3, 4)
DIFFERENCES, LAST = 1, 5


class RunsCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__("Runs", "runs_card")
        self._context, self._session = context, context.session
        self.lines: tuple[RunLine, ...] = ()
        self._place = 0
        self.views = Segmented(VIEWS, compact=True)
        self.views.chosen.connect(self._show)
        self.table = TextTable("Runs", "Choose a run to take it back or to rename it.")
        self.table.reached.connect(self._reach)
        self.table.doubleClicked.connect(self._take)
        self.curves, self.conclusion = GraphView("Loss against epoch"), Readout()
        self.conclusion.more = "The best of many runs owes a little of its score to luck."
        self.name = QLineEdit(placeholderText="A name for this run", maxLength=LONGEST_NAME)
        describe(self.name, "Name of the run")
        self.name.editingFinished.connect(self._rename)
        self.name.hide()
        self.take = Button("Take it back", "Put the chosen run on the canvas, with its settings", self._take, "quiet")
        self.rename = Button("Rename", "Give the chosen run a name", self._ask_for_name, "quiet")
        self.copy = Button("Copy", "Copy the table, to paste into a spreadsheet", self._copy, "quiet")
        self.header.addStretch()
        self.header.addWidget(self.views)
        for widget in self.table, self.curves:
            self.body.addWidget(widget, 1)
        self.body.addLayout(row(self.conclusion, self.name, self.take, self.rename, self.copy, spacing=2))

    def show_findings(self, found: Findings | None) -> None:
        lines = (found.runs or ()) if found else ()
        if [line.run for line in lines] != [line.run for line in self.lines]:
            self._place = 0
        self.lines = lines
        self._show()

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _show(self) -> None:
        lines, texts = self.lines, [line.cells for line in self.lines]
        graph = curves_graph(lines)
        self.views.setVisible(graph is not None)
        is_table = graph is None or self.views.current == "table"
        self.table.setVisible(is_table)
        self.curves.setVisible(not is_table)
        self.curves.show_graph(graph)

        def ink(line: int, place: int) -> str | None:
            is_better = place == LAST and (lines[line].lead or 0) > 0
            return THEME.colors.held_out if is_better else THEME.colors.muted if place in (DIFFERENCES, LAST) else None

        headers = headers_of(lines) if lines else ()
        self.table.show_cells(
            Cells(headers, len(lines), lambda line, place: texts[line][place], NUMBERS.__contains__, ink)
        )
        self._fit()
        self.conclusion.setText(conclusion_of(lines) if lines else "")
        self.table.show_row(self._place if len(lines) > 1 else None)
        self._reach(self._place)

    def _fit(self) -> None:
        """What differs takes the room that the other columns leave."""
        cells, advance, room = self.table.cells, self.table.fontMetrics().horizontalAdvance, self.width() - 44
        for place in (each for each in range(len(cells.headers)) if each != DIFFERENCES):
            texts = cells.headers[place], *(cells.text(line, place) for line in range(cells.rows))
            self.table.setColumnWidth(place, width := min(max(map(advance, texts)) + 16, 190))
            room -= width
        self.table.setColumnWidth(DIFFERENCES, max(room, 90))

    def _reach(self, line: int, place: int = 0) -> None:
        self._place = line
        self.take.setVisible(line > 0)

    def _take(self) -> None:
        if self.lines and (line := self.lines[self._place]).run:
            self._context.trainer.pause()
            self._session.apply_slow(f"Take back {line.name}", partial(take_run, run=line.run))

    def _ask_for_name(self) -> None:
        if self.lines:
            self._context.trainer.pause()
            self.conclusion.hide()
            self.rename.hide()
            self.name.setText(self.lines[self._place].name)
            self.name.selectAll()
            self.name.show()
            self.name.setFocus()

    def _rename(self) -> None:
        is_new = self.name.isModified()
        self.name.setModified(False)
        self.name.hide()
        self.conclusion.show()
        self.rename.show()
        if is_new and self.lines:
            run, name = self.lines[self._place].run, self.name.text()
            self._session.apply("Rename the run", partial(rename_run, run=run, name=name))

    def _copy(self) -> None:
        if self.lines:
            QGuiApplication.clipboard().setText(as_text(self.lines))
            self._session.notify(Notice("Copied the table of runs.", is_problem=False))
