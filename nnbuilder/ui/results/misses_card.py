"""Where it goes wrong: the matrix of several classes, or how far off a regression is."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from nnbuilder.model.metrics import ClassMetrics, ValueMetrics
from nnbuilder.model.names import counted
from nnbuilder.results.findings import Findings
from nnbuilder.results.graphs import misses_graph, time_graph
from nnbuilder.ui.kit.controls import Button, Card, Choice, Readout, Segmented
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.plots.base import PICTURE
from nnbuilder.ui.plots.metric_views import AgreementPlot, ConfusionTable
from nnbuilder.ui.results.graph_view import GraphView
from nnbuilder.ui.state.context import Context

VIEWS = {
    "agreement": ("Predicted", "Predicted against actual. Click a dot to see its row"),
    "misses": ("Misses", "How many rows are off by how much"),
    "time": ("Time", "The actual and the predicted values, in the order of time"),
}


class MissesCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__("Where it goes wrong", "misses_card")
        self._context = context
        self._found: Findings | None = None
        self._target = 0
        self.whose, self.summary, self.views = Readout("small"), Readout(), Segmented(VIEWS, compact=True)
        self.views.chosen.connect(self._show)
        self.target = Choice("Target", "Which target to judge", "pill")
        self.target.setMinimumWidth(110)
        self.target.chosen.connect(self._choose_target)
        self.confusion, self.agreement, self.view = ConfusionTable(), AgreementPlot(), GraphView("The misses")
        self.confusion.setProperty(PICTURE, True)
        self.agreement.row_clicked.connect(self._show_row)
        to_metrics = partial(context.places.show, "build.metrics")
        for widget in self.whose, self.target, self.views:
            self.header.addWidget(widget)
        for view in self.confusion, self.agreement, self.view:
            self.body.addWidget(view, 1)
        self.body.addLayout(
            row(self.summary, Button("Mistakes", "See the rows that it gets wrong", to_metrics, "quiet"))
        )

    def show_findings(self, found: Findings | None) -> None:
        before, self._found = self._found, None if found is None or found.ranking else found
        if not (before and found and before.metrics is found.metrics):  # Later findings come with the same misses.
            self._show()

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.confusion.fit(self.width() - 24, self.height() - 66)

    def _show(self) -> None:
        if (found := self._found) is None:
            return
        metrics, has_classes = found.metrics, isinstance(found.metrics, ClassMetrics)
        self.whose.setText(counted(len(found.case.rows), f"{found.case.whose} row"))
        self.confusion.setVisible(has_classes)
        self.views.setVisible(not has_classes)
        self.target.setVisible(isinstance(metrics, tuple) and len(metrics) > 1)
        if isinstance(metrics, ClassMetrics):
            self.agreement.hide()
            self.view.hide()
            self.confusion.show_metrics(metrics)
            self.confusion.fit(self.width() - 24, self.height() - 66)
            self.summary.setText(metrics.commonest_mistake)
        else:
            self._target = min(self._target, len(metrics) - 1)
            self.target.offer({place: each.name for place, each in enumerate(metrics)}, self._target)
            self._show_values(found, metrics[self._target])

    def _show_values(self, found: Findings, metrics: ValueMetrics) -> None:
        in_time = time_graph(found.case, metrics)
        self.views.buttons["time"].setVisible(in_time is not None)
        if in_time is None and self.views.current == "time":
            self.views.buttons["agreement"].setChecked(True)
        view = self.views.current
        self.agreement.setVisible(view == "agreement")
        self.view.setVisible(view != "agreement")
        self.agreement.show_metrics(metrics, self._context.selection.row)
        self.view.show_graph(in_time if view == "time" else misses_graph(metrics))
        self.summary.setText(metrics.typical_miss)

    def _choose_target(self, place: int) -> None:
        self._target = place
        self._show()

    def _show_row(self, place: int) -> None:
        self._context.selection.pick_row(place)
        self._context.places.show("build.data.rows")
