"""The right pane: the network that the drawing gives, why, and the ways to use it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QStackedWidget, QWidget

from nnbuilder.model.names import counted, shape_text
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.draw.diagram_view import DiagramView
from nnbuilder.ui.draw.pen import Pen
from nnbuilder.ui.draw.reasons_view import ReasonsView
from nnbuilder.ui.kit.controls import Button, Card, Check, Label, Readout
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import scaled

SLOW_MILLISECONDS = 300
RULE = {
    "Each line is a first-layer neuron.": "It fires on one side of its line.",
    "Each join of lines is a neuron of the next layer.": "It fires in one piece that the lines fence in.",
    "The output makes the last join.": "The weights come with it, so it works with no training.",
}


class NetworkCard(Card):
    def __init__(self, deducer: Deducer, pen: Pen, start_from_line: Callable[[], object]) -> None:
        super().__init__("Its network", "draw_network")
        self._deducer, self._pen = deducer, pen
        self.shape = Readout()
        self.smallest = Check("Smallest form", "The output can make the joins alone, which saves their layer")
        self.title.setMinimumHeight(24)
        self.header.addWidget(self.shape, 1)
        self.header.addWidget(self.smallest)
        self.diagram, self.reasons = DiagramView(deducer), ReasonsView(deducer)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(self.reasons)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.reasons.stepped_to.connect(scroll.ensureVisible)
        self.problem = Label(role="warning", wrap=True)
        self.use = Button("Use this network", "Put it on the canvas. It classifies exactly as drawn.", role="primary")
        self.soften = Button("Soften and train", "Smooth its steps, and let training refine your boundary")
        self.restart = Button("Train from random", "See whether gradient descent finds the same answer with this shape")
        self.from_line = Button(
            "Start from the dashed line", "Make the best straight boundary a stroke", start_from_line
        )
        for name, button in {"use": self.use, "soften": self.soften, "restart": self.restart}.items():
            button.setObjectName(f"draw_{name}")

        self._found, self._waiting, self._pages = QWidget(), QWidget(), QStackedWidget()
        self._ways = row(self.use, row(self.soften, self.restart))
        found = column(self.diagram, scroll, row(self._ways, STRETCH), spacing=8)
        found.setStretch(0, 11)
        found.setStretch(1, 9)
        self._found.setLayout(found)
        steps = [
            column(Label(step, wrap=True), Label(why, "small", wrap=True), spacing=1) for step, why in RULE.items()
        ]
        invitation = Label("Draw where the classes meet, and the network appears here.", "large", wrap=True)
        self._waiting.setLayout(
            column(
                STRETCH, invitation, *steps, row(self.from_line, STRETCH), STRETCH, spacing=16, margins=(28, 0, 28, 30)
            )
        )
        self._pages.addWidget(self._waiting)
        self._pages.addWidget(self._found)
        self.body.addWidget(self.problem)
        self.body.addWidget(self._pages, 1)
        Resizer(self, lambda: self.setMinimumWidth(scaled(260) + 60))
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MILLISECONDS)
        self._slow.timeout.connect(self._show_working)
        deducer.answered.connect(self.refresh)
        pen.changed.connect(self.refresh)

    @shielded
    def resizeEvent(self, event: object) -> None:
        """In a narrow pane, the first button stands above the other two."""
        needed = sum(button.sizeHint().width() + 16 for button in (self.use, self.soften, self.restart))
        way = QBoxLayout.Direction
        self._ways.setDirection(way.LeftToRight if needed <= self.width() else way.TopToBottom)

    def refresh(self) -> None:
        answer = self._deducer.answer
        model, deduction = (answer.model, answer.deduction) if answer else (None, None)
        self._pages.setCurrentWidget(self._found if model else self._waiting)
        self.shape.setText(f"{shape_text(model)}  ·  {counted(model.parameters, 'parameter')}" if model else "")
        self.shape.briefly = [shape_text(model)] if model else []
        self.smallest.setVisible(bool(deduction and deduction.smallest))
        # A stroke that is half drawn often separates nothing yet, which is no fault.
        is_settled = answer and answer.drawing == self._pen.drawing and not (self._pen.draft or self._pen.is_tracing)
        self.problem.setText(answer.problem if answer and (is_settled or not deduction) else "")
        self.problem.setVisible(bool(self.problem.text()))
        if self._deducer.is_busy:
            self._slow.start()

    def _show_working(self) -> None:
        answer = self._deducer.answer
        if self._pen.preview.strokes and not (answer and answer.drawing == self._pen.preview):
            self.shape.setText("Working it out…")
