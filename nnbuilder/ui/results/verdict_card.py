"""The verdict: the score in a sentence, beside guessing and a network with no hidden layer."""

from functools import partial

from PySide6.QtCore import Qt

from nnbuilder.model.names import shape_text
from nnbuilder.project.edits.data import adopt
from nnbuilder.project.sizing import has_same_rows
from nnbuilder.results.findings import Findings
from nnbuilder.results.graphs import scores_graph
from nnbuilder.ui.files.split_button import SplitButton
from nnbuilder.ui.kit.controls import Button, Card, Check, Label, Readout
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import fix_font, fix_height
from nnbuilder.ui.results.graph_view import GraphPlot
from nnbuilder.ui.state.context import Context


class VerdictCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__(name="verdict_card")
        self._context = context
        self._found: Findings | None = None
        self.headline, self.detail, self.comparison = Readout(""), Readout(), Label(wrap=True)
        fix_font(self.headline, 22, bold=True)
        self.comparison.setAlignment(Qt.AlignmentFlag.AlignTop)
        fix_height(self.comparison, 34)
        self.take = Button("Put that on the canvas", "Use the network with no hidden layer", self._take_plain, "quiet")
        self.report = Button(
            "Save a report…",
            "One page to hand over, which also runs the network",
            lambda: context.actions.run("save_report", self.with_rows.isChecked()),
            "primary",
        )
        self.with_rows = Check(
            "With my rows", "Draw the table's own rows as dots. Without this, the report holds none."
        )
        context.session.replaced.connect(partial(self.with_rows.setChecked, False))
        context.session.opened.connect(partial(self.with_rows.setChecked, False))
        self.plot = GraphPlot("Scores and their 95% intervals")
        fix_height(self.plot, 104)
        self.split = SplitButton(context, "Held out · ")
        words = column(self.headline, self.detail, self.comparison, row(self.split, self.take, STRETCH), spacing=2)
        self.header.setSpacing(16)
        self.header.addLayout(words, 7)
        self.header.addWidget(self.plot, 3)
        self.header.addLayout(column(self.report, self.with_rows, STRETCH))

    def show_findings(self, found: Findings | None) -> None:
        self._found = found
        self.take.setVisible(bool(found and found.plain and found.verdict.is_plain_enough))
        if found:
            verdict = found.verdict
            self.headline.setText(verdict.headline)
            self.headline.briefly = [verdict.headline.replace(" of the variation in ", " of ")]
            self.detail.setText(verdict.detail)
            is_trained = found.project is None or found.project.learned
            self.comparison.setText(verdict.comparison if is_trained else "The network has not been trained yet.")
            self.with_rows.setVisible(found.case.data.origin is not None)
            self.plot.show_graph(scores_graph(verdict, bool(found.case.model.classes)))

    def _take_plain(self) -> None:
        found, session = self._found, self._context.session
        if found and found.project and (plain := found.plain) and has_same_rows(found.project, session.project):
            self._context.trainer.pause()
            session.apply(f"Use {shape_text(plain.model)}", lambda project: adopt(project, plain.model))
