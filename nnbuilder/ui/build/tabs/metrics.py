"""The Metrics tab: how good the predictions are beside a baseline, and where they go wrong."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.data.splits import Rows
from nnbuilder.errors import Refusal
from nnbuilder.explain.prediction import value_text
from nnbuilder.model.metrics import ClassMetrics, Metrics, ValueMetrics
from nnbuilder.model.names import capitalised, counted
from nnbuilder.model.scores import Score
from nnbuilder.project.document import Project, data_of
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Choice, Readout, Segmented, steady_width
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column, row, splitter
from nnbuilder.ui.kit.text_table import Cells, TextTable
from nnbuilder.ui.plots.base import PICTURE
from nnbuilder.ui.plots.metric_views import AgreementPlot, ConfusionTable, miss_cells, mistake_cells
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Job, Work

PARTS = {
    "held_out": ("Held out", "Rows that training never saw: the honest score"),
    "training": ("Training", "The rows that it learned from"),
}
WAITING = "Measuring…"
REFRESH_MILLISECONDS = 200
Measured = tuple[Project, bool, Metrics | Refusal, Score | None]


class MetricsTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("metrics_tab")
        self._places, self._session, self._selection = context.places, context.session, context.selection
        self.measured: Measured | None = None
        self._cell: tuple[int, int] | None = None
        self._target = 0
        self._listed: Rows = np.empty(0, np.intp)
        self.parts = Segmented(PARTS, compact=True)
        self.parts.chosen.connect(self._choose_part)
        self._wants_held_out = True
        self.target = Choice("Target", "Which target to judge", "pill")
        self.target.setMinimumWidth(110)
        self.target.chosen.connect(self._choose_target)
        self.score, self.baseline = Readout("title"), Readout("muted")
        self.confusion = ConfusionTable()
        self.confusion.setProperty(PICTURE, True)
        self.confusion.reached.connect(self._choose_cell)
        self.plot = AgreementPlot()
        self.plot.row_clicked.connect(self._show_row)
        self.mistakes = TextTable("Mistakes", "Click one, or press Enter, to see its row in the Data tab.")
        self.mistakes.reached.connect(self._reach_mistake)
        self.mistakes.chosen.connect(self._choose_mistake)
        self.key, self.caption = Readout("small"), Readout("small")
        left, right = QWidget(), QWidget()
        left.setLayout(column(self.key, self.confusion, self.plot, spacing=1))
        right.setLayout(column(self.caption, self.mistakes, spacing=1))
        self._panes = splitter(Qt.Orientation.Horizontal, "metrics", {left: 56, right: 44})
        top = row(self.parts, self.target, self.score, self.baseline, spacing=10)
        top.setStretch(3, 1)
        self.content.setLayout(page := column(top, self._panes, spacing=3, margins=(8, 3, 6, 0)))
        page.setStretch(1, 1)
        self.say(WAITING)
        self._session.edited.connect(self._drop_other_data)
        self.feed = Feed(self, self._session, self._plan, self._take, milliseconds=REFRESH_MILLISECONDS, rest=4)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_confusion()

    @property
    def is_current(self) -> bool:
        return self.measured is not None and self.measured[:2] == (self._session.project, self._is_held_out)

    @property
    def _is_held_out(self) -> bool:
        return self._wants_held_out and bool(len(self._session.project.split.held_out))

    def _choose_part(self, part: str) -> None:
        self._wants_held_out = part == "held_out"
        self.feed.restart()

    def _drop_other_data(self) -> None:
        if self.measured and self.measured[0].data is not self._session.project.data:
            self._take(None)  # Its row numbers are those of another table.

    def _plan(self) -> Work:
        return partial(_measure, self._session.project, self._is_held_out)

    def _take(self, measured: Measured | None) -> None:
        self.measured = measured
        if measured is None:
            self._cell, self._target = None, 0
            self.mistakes.show_cells(Cells())
            self.say(WAITING)
        self._show()

    def _show(self) -> None:
        if self.measured is None:
            return
        project, is_held_out, metrics, score = self.measured
        if isinstance(metrics, Refusal):
            self.say(str(metrics))
            return
        self.parts.buttons["held_out"].setEnabled(bool(len(project.split.held_out)))
        self.parts.buttons["held_out" if is_held_out else "training"].setChecked(True)
        has_classes = isinstance(metrics, ClassMetrics)
        for widget, is_shown in (self.confusion, has_classes), (self.plot, not has_classes):
            widget.setVisible(is_shown)
        self.target.setVisible(isinstance(metrics, tuple) and len(metrics) > 1)
        self._show_score(project, score)
        if isinstance(metrics, ClassMetrics):
            self._show_classes(project, metrics)
        else:
            self._target = min(self._target, len(metrics) - 1)
            self.target.offer({place: each.name for place, each in enumerate(metrics)}, self._target)
            self._show_values(project, metrics[self._target])
        self.say("")

    def _show_classes(self, project: Project, metrics: ClassMetrics) -> None:
        headers = self.confusion.cells.headers
        self.confusion.show_metrics(metrics)
        if headers != self.confusion.cells.headers:
            self._fit_confusion()
        places, kind = np.arange(len(metrics.rows)), ""
        if self._cell and max(self._cell) < len(metrics.classes):
            actual, predicted = self._cell
            places = np.flatnonzero((metrics.actual == actual) & (metrics.predicted == predicted))
            kind = f": {metrics.classes[actual]} taken for {metrics.classes[predicted]}"
        advice = ". Click one to see its row." if len(places) else "."
        self.caption.setText((counted(len(places), "mistake") if len(places) else "No mistakes") + (kind or advice))
        self._listed = metrics.rows[places]
        self.mistakes.show_cells(mistake_cells(metrics, places, data_of(project)))

    def _fit_confusion(self) -> None:
        if self.measured and isinstance(self.measured[2], ClassMetrics):
            # Worked out from the tab's own size, as the panes may not have been laid out yet.
            height = self.height() - self.parts.sizeHint().height() - self.key.sizeHint().height() - 7
            wanted = self.confusion.fit(int(0.6 * self.width()), height)
            self._panes.setSizes([wanted, self.width() - wanted - 22])

    def _show_values(self, project: Project, metrics: ValueMetrics) -> None:
        rmse, mae = (value_text(value, value) for value in (metrics.rmse, metrics.mae))
        self.key.setText(
            f"RMSE {rmse}  ·  MAE {mae}" + f"  ·  R² {metrics.r2:.2g}" * (len(data_of(project).targets) > 1)
        )
        self.plot.show_metrics(metrics, self._selection.row)
        self.caption.setText("The largest misses. Click one to see its row.")
        self._listed = metrics.rows[metrics.worst]
        self.mistakes.show_cells(miss_cells(metrics, data_of(project).table))

    def _show_score(self, project: Project, score: Score | None) -> None:
        if score is None:
            return
        text = score.with_interval
        self.score.setText(capitalised(text))
        self.score.setFixedWidth(steady_width(text, self.score.fontMetrics()) + 10)
        self.baseline.setText(f"{score.against_guessing}  ·  {counted(score.rows, 'row')}")
        self.baseline.more = f"95% interval. {project.split.sentence}"
        self.key.setText("  ·  ".join(["Actual ↓   Predicted →", *score.others]))

    def _choose_target(self, place: int) -> None:
        self._target = place
        self._show()

    def _choose_cell(self, actual: int, predicted: int) -> None:
        """A cell off the diagonal narrows the list to its mistakes. Any other shows them all again."""
        self._cell = (actual, predicted) if actual != predicted else None
        self._show()

    def _reach_mistake(self, line: int) -> None:
        self._selection.pick_row(int(self._listed[line]))
        self._show()

    def _choose_mistake(self, line: int) -> None:
        self._show_row(int(self._listed[line]))

    def _show_row(self, row: int) -> None:
        self._selection.pick_row(row)
        self._places.show("build.data.rows")


def _measure(project: Project, held_out: bool, job: Job) -> Measured:
    try:
        if project.data is None:
            raise Refusal("Choose a sample or open a table, and the predictions for it are judged here.")
        if not project.fits_data:
            raise Refusal("Give every input and output node a column of the data, and the network is judged here.")
        report = project.report(job)
        return project, held_out, project.metrics(held_out, job), report.held_out if held_out else report.training
    except Refusal as refusal:
        return project, held_out, refusal, None
