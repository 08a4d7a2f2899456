"""Two classes: where to draw the line. It is chosen without the held-out rows, and then judged on them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from nnbuilder.model.metrics import ClassMetrics
from nnbuilder.model.names import counted
from nnbuilder.model.outputs import Classes
from nnbuilder.project.edits.runs import with_threshold
from nnbuilder.results.findings import Findings
from nnbuilder.results.graphs import OF_TWO_CLASSES
from nnbuilder.results.threshold import Ranking, nudged, rounded
from nnbuilder.ui.kit.controls import Button, Card, Label, Readout, Segmented, as_menu_text
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import fix_height, fix_width
from nnbuilder.ui.plots.metric_views import ConfusionTable
from nnbuilder.ui.results.graph_view import GraphView
from nnbuilder.ui.state.context import Context

VIEWS = {
    "rows": ("Rows", "How many rows get each probability. Drag the line, or use the arrow keys"),
    "roc": ("ROC", "What each threshold finds, against its false alarms"),
    "precision": ("Precision", "What each threshold finds, against how often it is then right"),
    "calibration": ("Calibration", "On the diagonal, a probability of 70% comes true 70 times in 100"),
}
RECALLS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
SIDE_WIDTH = 264
STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class ThresholdCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__("Where to draw the line", "threshold_card")
        self._session = context.session
        self._found: Findings | None = None
        self.choosing: float | None = None
        self.whose, self.views = Readout("small"), Segmented(VIEWS, compact=True)
        self.views.chosen.connect(self._show)
        self.view = GraphView("Rows by their probability")
        self.view.plot.pointed.connect(self._point)
        self.view.plot.setCursor(Qt.CursorShape.SplitHCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.rule, self.confusion = Readout("title"), ConfusionTable()
        fix_height(self.confusion, 66)
        self.recall, self.precision, self.auc = Readout("title"), Label(role="muted", wrap=True), Readout()
        self.aim = Button(
            "Rows to find ▾", "Set the threshold by the share of the rows that it must find", role="quiet"
        )
        self.aim.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._fill, menu))
        to_metrics = partial(context.places.show, "build.metrics")
        self.mistakes = Button("Mistakes", "See the rows that it gets wrong", to_metrics, "quiet")
        self.keep = Button("Keep this threshold", "Every plot and export will use it", self._keep, "primary")
        self.cancel = Button("Cancel", "Go back to the threshold that is kept", partial(self.choose, None))
        figures = (
            row(self.rule, Label("Actual ↓  Predicted →", "small")),
            self.confusion,
            self.recall,
            self.precision,
            self.auc,
        )
        buttons = row(self.keep, self.cancel, self.aim, self.mistakes, STRETCH, spacing=4)
        (side := QWidget()).setLayout(column(*figures, STRETCH, buttons, spacing=4, margins=(0, 4, 0, 0)))
        fix_width(side, SIDE_WIDTH)
        self.header.addWidget(self.whose, 1)
        self.header.addWidget(self.views)
        self.body.addLayout(row(self.view, side, spacing=12), 1)
        self._session.edited.connect(partial(self.choose, None))

    def show_findings(self, found: Findings | None) -> None:
        self._found = found if found and found.ranking else None
        self._show()

    def choose(self, threshold: float | None) -> None:
        self.choosing = threshold
        self._show()

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._found and (step := STEPS.get(Qt.Key(event.key()))):
            self.choose(nudged(self._threshold(self._found), step))
        elif event.key() == Qt.Key.Key_Escape and self.choosing:
            self.choose(None)
        else:
            super().keyPressEvent(event)

    def _threshold(self, found: Findings) -> float:
        output = found.case.output
        return self.choosing or (output.threshold if isinstance(output, Classes) else 0.5)

    def _show(self) -> None:
        found, is_choosing = self._found, self.choosing is not None
        ranking = found and (found.ranking_to_choose_by if is_choosing else found.ranking)
        if not (found and ranking and isinstance(found.metrics, ClassMetrics)):
            return
        threshold, case = self._threshold(found), found.case.for_choosing if is_choosing else found.case
        self.whose.setText(f"{'choosing on ' * is_choosing}{counted(len(case.rows), f'{case.whose} row')}")
        self.whose.more = "A threshold is chosen without the held-out rows, or their score would flatter it."
        self.view.show_graph(OF_TWO_CLASSES[self.views.current](ranking, threshold))
        self.rule.setText(f"{ranking.classes[1]} above {threshold:g}")
        self.confusion.show_metrics(replace(found.metrics, confusion=ranking.confusion(threshold)))
        self.confusion.fit(SIDE_WIDTH, self.confusion.height())
        for label, sentence in zip((self.recall, self.precision), ranking.sentences(threshold), strict=True):
            label.setText(sentence)
        self.auc.setText("" if is_choosing else "".join(case.score.others))
        for button in self.keep, self.cancel:
            button.setVisible(is_choosing)
        self.mistakes.setVisible(not is_choosing)
        self.aim.setVisible(not is_choosing and self._ranking_to_choose_by is not None)

    @property
    def _ranking_to_choose_by(self) -> Ranking | None:
        ranking = self._found.ranking_to_choose_by if self._found else None
        return ranking if ranking and len(ranking.positives) else None

    def _point(self, point: QPointF) -> None:
        self.setFocus()
        if self.views.current in ("rows", "calibration"):
            self.choose(rounded(min(max(point.x(), 0.01), 0.99)))
        elif ranking := self._ranking_to_choose_by:
            recall = point.y() if self.views.current == "roc" else point.x()
            self.choose(ranking.threshold_for(float(np.clip(recall, 0, 1))))

    def _fill(self, menu: QMenu) -> None:
        menu.clear()
        if ranking := self._ranking_to_choose_by:
            for recall in RECALLS:
                text = f"Find {recall:.0%} of the {as_menu_text(ranking.classes[1][:40])} rows"
                menu.addAction(text, partial(self.choose, ranking.threshold_for(recall)))

    def _keep(self) -> None:
        if threshold := self.choosing:
            self._session.apply(f"Set the threshold to {threshold:g}", partial(with_threshold, threshold=threshold))
