"""The columns that matter, and how the answer responds to each."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QScrollArea

from nnbuilder.model.names import counted
from nnbuilder.project.edits.runs import without_columns
from nnbuilder.results.columns import Response, response_to
from nnbuilder.results.findings import Findings
from nnbuilder.results.graphs import response_graph
from nnbuilder.ui.kit.bars import LEAST_PITCH, Bar, Bars
from nnbuilder.ui.kit.controls import Button, Card, Choice, Readout
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.plots.base import PICTURE
from nnbuilder.ui.results.graph_view import GraphView
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.runner import Runner

MOST_NAMED = 30


class ImportanceCard(Card):
    column_chosen = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__("Columns that matter", "importance_card")
        self._context = context
        self._found: Findings | None = None
        self._chosen = ""
        self.note = Readout("small", right=True)
        self.note.setText("rise in loss when the column is shuffled")
        self.bars = Bars("Columns that matter", "−0.000")
        self.bars.setProperty(PICTURE, True)
        self.bars.allow_choosing("Click a column, or use the arrow keys, to see how the answer responds to it")
        self.bars.chosen.connect(lambda place: self.column_chosen.emit(self.bars.bars[place].name))
        area = QScrollArea(widgetResizable=True)
        area.setMinimumHeight(2 * scaled(LEAST_PITCH))
        area.setWidget(self.bars)
        self.idle = Readout()
        self.drop = Button("Try without them", "Take them off the canvas, and train on", self._drop, "quiet")
        self.header.addWidget(self.note, 1)
        self.body.addWidget(area, 1)
        self.body.addLayout(row(self.idle, self.drop))

    def show_findings(self, found: Findings | None) -> None:
        self._found = found
        idle = found.idle if found else ()
        self.idle.setText(
            f"{counted(len(idle), 'column')} {'adds' if len(idle) == 1 else 'add'} almost nothing." * bool(idle)
        )
        self.idle.more = ", ".join(idle[:MOST_NAMED])
        self.note.more = f"Measured on the {found.case.for_choosing.whose} rows." if found else ""
        self.drop.setText("Try without it" if len(idle) == 1 else "Try without them")
        self.drop.setVisible(bool(idle))
        self.mark(self._chosen)

    def mark(self, chosen: str) -> None:
        self._chosen, found, colors = chosen, self._found, THEME.colors
        rises, idle = (found.importance or {}, set(found.idle)) if found else ({}, set())
        top = max(max(rises.values(), default=0), 1e-9)
        self.bars.show_bars(
            [
                Bar(name, _rise_text(rise), rise / top, colors.faint if name in idle else "", name == chosen)
                for name, rise in rises.items()
            ]
        )
        self.bars.setMinimumHeight(scaled(LEAST_PITCH) * len(rises))

    def _drop(self) -> None:
        if self._found and (idle := self._found.idle):
            label = f"Try without {counted(len(idle), 'column')}"
            if self._context.session.apply(label, partial(without_columns, names=idle)):
                self._context.trainer.train()


class ResponseCard(Card):
    column_changed = Signal(str)

    def __init__(self) -> None:
        super().__init__("How the answer responds", "response_card")
        self._found: Findings | None = None
        self._wanted: tuple[str, int | None] = "", None
        self.response: Response | None = None
        self.column = Choice("Column", "Every row is given each value of this column in turn", "pill")
        self.answer = Choice("Answer", "Which class or target to follow", "pill")
        self.column.chosen.connect(self.choose)
        self.answer.chosen.connect(self._choose_answer)
        self.view, self.caption = GraphView("How the answer responds"), Readout("small")
        self.caption.more = "It shows what the network does, which is not proof of a cause."
        self.header.addStretch()
        for choice in self.answer, self.column:
            choice.setMinimumWidth(110)
            self.header.addWidget(choice)
        self.body.addWidget(self.caption)
        self.body.addWidget(self.view, 1)
        self._runner = Runner(self)
        self._runner.finished.connect(self._take)

    def show_findings(self, found: Findings | None) -> None:
        before, self._found = self._found, found
        if found is None or not found.importance:
            self._runner.cancel()
            self.response = None
            self.view.show_graph(None)
        elif before is None or before.importance is not found.importance:
            self.choose(self._wanted[0])

    def choose(self, name: str) -> None:
        """With no column of that name, the one that matters most."""
        self._wanted = name, self._wanted[1]
        if (found := self._found) and found.importance:
            name = name if name in found.importance else next(iter(found.importance))
            self.column.offer({each: each for each in found.importance}, name)
            self.column_changed.emit(name)
            self._runner.start(partial(response_to, found.case, name))

    def _choose_answer(self, index: int) -> None:
        self._wanted = self._wanted[0], index
        self._take(self.response)

    def _take(self, response: Response | None) -> None:
        self.response = response
        if self._found is None or response is None:
            return
        case, wanted = self._found.case, self._wanted[1]
        names = case.output.node_names
        index = wanted if wanted is not None and wanted < len(names) else response.liveliest
        self.answer.offer(dict(enumerate(names)), index)
        self.answer.setVisible(len(names) > (2 if case.model.classes else 1))
        self.view.show_graph(graph := response_graph(case, response, index))
        self.caption.setText(graph.title)


def _rise_text(rise: float) -> str:
    return f"{round(rise, 3) + 0.0:.3f}".replace("-", "−") if abs(rise) < 10 else f"{rise:.2g}"
