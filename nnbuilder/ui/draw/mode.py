"""The Draw boundary mode: the drawing on the left, and its network on the right."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from nnbuilder.boundary.drawing import Drawing, Stroke
from nnbuilder.boundary.plane import check_classes, usual_columns
from nnbuilder.errors import Refusal
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.drawing import as_drawn, from_random, softened
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.draw.drawing_card import DrawingCard
from nnbuilder.ui.draw.network_card import NetworkCard
from nnbuilder.ui.files.samples import choose_sample
from nnbuilder.ui.kit.controls import Button, Card, Label
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, row, splitter
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.notices import Notice

USE, SOFTEN, USE_SHAPE = "Use the drawn network", "Soften the drawn network", "Use the drawn shape"
INSET = 0.08
"""A stroke made from the best line has its corners this far in from the edge, where they can be grasped."""


class DrawMode(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("draw")
        self._context, self._session = context, context.session
        self._blank = Drawing(("", ""))
        self._can_draw = False
        self.deducer = Deducer(self)
        self.drawing = DrawingCard(self._session, self.deducer, self._current)
        self.plot, self.pen = self.drawing.plot, self.drawing.pen
        self.network = NetworkCard(self.deducer, self.pen, self._start_from_line)
        self._panes = splitter(Qt.Orientation.Horizontal, "draw_panes", {self.drawing: 54, self.network: 46})
        self.obstacle, self._blocked = Label(role="muted", wrap=True), Card()
        self.obstacle.setAlignment(Qt.AlignmentFlag.AlignCenter)
        sample = partial(choose_sample, self._session, "zigzag")
        self.try_sample = Button("Try the zigzag sample", "Two classes that four lines can part", sample, "primary")
        self._blocked.body.addStretch(1)
        self._blocked.body.addWidget(self.obstacle)
        self._blocked.body.addLayout(row(STRETCH, self.try_sample, STRETCH, margins=(0, 8, 0, 0)))
        self._blocked.body.addStretch(1)
        self.addWidget(self._panes)
        self.addWidget(self._blocked)

        left, right = self.drawing, self.network
        controls: list[QWidget] = [*left.columns, left.clear, left.plot, left.lines, right.from_line, right.smallest]
        controls += [right.reasons, right.use, right.soften, right.restart]
        for one, following in pairwise(controls):
            self.setTabOrder(one, following)
        self.network.use.clicked.connect(self.use)
        self.network.soften.clicked.connect(self.soften)
        self.network.restart.clicked.connect(self.train_from_random)
        self.network.smallest.toggled.connect(self._ask)
        self.pen.changed.connect(self._ask)
        self.deducer.judged.connect(self._offer_line)
        for signal in self.deducer.judged, self.deducer.answered, self.deducer.board_changed:
            signal.connect(self._report)
        self._session.opened.connect(self.deducer.forget)
        context.places.offer("draw.by_rule", partial(self.network.smallest.setChecked, False))
        context.actions.divert(
            self._stands_for_the_network,
            train=self.soften,
            step=partial(self._put, SOFTEN, softened, context.trainer.step),
            reset=partial(self._put, USE_SHAPE, from_random, context.trainer.pause),
            export_weights=partial(self._put, USE, as_drawn, partial(context.actions.run, "export_weights")),
        )
        Follower(self, self._refresh, self._session.edited, THEME.changed)

    def use(self) -> None:
        self._put(USE, as_drawn, self._offer_training)

    def soften(self) -> None:
        self._put(SOFTEN, softened, self._context.trainer.train)

    def train_from_random(self) -> None:
        self._put(USE_SHAPE, from_random, self._context.trainer.train)

    @shielded
    def showEvent(self, event: QEvent) -> None:
        self.plot.setFocus()

    @shielded
    def hideEvent(self, event: QEvent) -> None:
        self.pen.lift()

    def _stands_for_the_network(self) -> bool:
        """The toolbar acts on the network that is on show, but Pause must still pause."""
        return self._context.places.drawn is not None and not self._context.trainer.is_running

    def _current(self) -> Drawing:
        drawing = self._session.project.drawing
        return drawing if drawing and self._can_draw else self._blank

    def _refresh(self) -> None:
        project = self._session.project
        try:
            data = data_of(project)
            check_classes(data)
            self._blank = Drawing(usual_columns(data, self._context.live.cut.shown))
        except Refusal as refusal:
            self._can_draw = False
            self.obstacle.setText(str(refusal))
            self.setCurrentWidget(self._blocked)
            self._report()
            return
        self._can_draw = True
        self.setCurrentWidget(self._panes)
        self._ask()
        self._offer_line()
        self.drawing.refresh()
        self.network.refresh()

    def _ask(self) -> None:
        if self._can_draw and self.isVisible():
            self.deducer.ask(self._session.project, self.pen.preview, self.network.smallest.isChecked())
        self._report()

    def _report(self) -> None:
        project, answer, facts = self._session.project, self.deducer.answer, {}
        if answer and answer.model and answer.deduction and answer.drawing == project.drawing:
            accuracy = 1 - int(answer.deduction.regions.mistakes) / max(len(project.split.training), 1)
            facts = {"drawn_layers": answer.model.layers, "drawn_accuracy": accuracy}
        self._context.facts.report(self, {} if self.deducer.is_busy else facts)
        self._context.places.set_drawn(answer.model if answer and self._can_draw else None)

    def _offer_line(self) -> None:
        lines = 0 if self.pen.drawing.strokes else len(self.plot.best_lines())
        self.network.from_line.setText("Start from the dashed line" + "s" * (lines > 1))
        self.network.from_line.setVisible(lines > 0)

    def _start_from_line(self) -> None:
        strokes = tuple(
            Stroke(tuple((x1 + share * (x2 - x1), y1 + share * (y2 - y1)) for share in (INSET, 1 - INSET)))
            for (x1, y1), (x2, y2) in self.plot.best_lines()
        )
        self.pen.lift()
        self.pen.edit("Draw the best line", Drawing(self.pen.drawing.columns, strokes))

    def _put(self, label: str, edit: Callable[..., Project], then: Callable[[], object]) -> None:
        def show() -> None:
            self._context.places.show("build.canvas")
            then()

        self._session.apply_in_task(label, partial(edit, smallest=self.network.smallest.isChecked()), show)

    def _offer_training(self) -> None:
        remedies = {"Soften and train": self.soften, "Train from random weights": self.train_from_random}
        text = "This network classifies exactly as you drew, with no training."
        self._session.notify(Notice(text, remedies, is_problem=False))
