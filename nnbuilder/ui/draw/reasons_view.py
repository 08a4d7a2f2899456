"""The reasoning, layer by layer, with each neuron in the colour that it has on the plot and in the diagram."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from nnbuilder.model.names import node_name
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.kit.controls import as_html
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ARROWS
from nnbuilder.ui.kit.theme import THEME, faded, font
from nnbuilder.ui.plots.base import pen

MOST_SPELLED_OUT = 10
"""A wider layer shows only its neurons' names, and the rest on pointing."""
MOST_LETTERS = 300
PAD, GAP = 7, 4
WRAPPED = Qt.TextFlag.TextWordWrap


class Words(NamedTuple):
    box: QRect
    text: str
    font: QFont
    color: str


class Tag(NamedTuple):
    box: QRect
    node: int
    color: str
    tip: str


class ReasonsView(QWidget):
    stepped_to = Signal(int, int)
    """The keys moved to the tag at this point, which should be scrolled into view."""

    def __init__(self, deducer: Deducer) -> None:
        super().__init__()
        self.setObjectName("draw_reasons")
        self.setAccessibleName("Reasoning")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tags: list[Tag] = []
        self._words: list[Words] = []
        self._deducer = deducer
        deducer.answered.connect(self._lay_out)
        THEME.resized.connect(self._lay_out)
        deducer.lit_changed.connect(self.update)

    @shielded
    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        tag = next((tag for tag in self.tags if tag.box.contains(event.position().toPoint())), None)
        self._deducer.light(tag.node if tag else None)
        self.setToolTip(as_html(tag.tip) if tag and tag.tip else "")

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self._deducer.light(None)

    @shielded
    def focusInEvent(self, event: QEvent) -> None:
        self._deducer.light(self.tags[0].node if self.tags else None)

    @shielded
    def focusOutEvent(self, event: QEvent) -> None:
        self._deducer.light(None)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, nodes = sum(ARROWS.get(event.key(), ())), [tag.node for tag in self.tags]
        if not (step and nodes):
            event.ignore()
            return
        tag = self.tags[(nodes.index(self._deducer.lit) + step) % len(nodes) if self._deducer.lit in nodes else 0]
        self._deducer.light(tag.node)
        self.stepped_to.emit(tag.box.x(), tag.box.center().y())
        QToolTip.showText(self.mapToGlobal(tag.box.bottomLeft()), as_html(tag.tip) if tag.tip else "", self)

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setRenderHint(painter.RenderHint.Antialiasing)
            for tag in self.tags:
                if tag.box.intersects(event.rect()):
                    is_lit = tag.node == self._deducer.lit
                    painter.setPen(pen(tag.color, 1.5) if is_lit else pen(QColor(0, 0, 0, 0)))
                    painter.setBrush(faded(tag.color, 0.2 if is_lit else 0.1))
                    painter.drawRoundedRect(tag.box, 5, 5)
            for words in self._words:
                if words.box.intersects(event.rect()):
                    painter.setFont(words.font)
                    painter.setPen(words.color)
                    painter.drawText(words.box, WRAPPED, words.text)

    def _lay_out(self) -> None:
        answer, colors, width = self._deducer.answer, THEME.colors, self.width() - 2
        self.tags, self._words = [], []
        if answer is None or answer.model is None:
            return
        heading, plain, bold, tints = font(13, bold=True), font(12), font(12, bold=True), answer.tints
        y, spoken = 0, []
        for reason in answer.reasons:
            y = self._write(reason.heading, heading, colors.text, 1, y, width).bottom() + 2
            y = self._write(reason.text, plain, colors.muted, 1, y, width).bottom() + GAP + 1
            spoken += [f"{reason.heading}.", reason.text]
            x, bottom, is_spelled_out = 1, y, len(reason.neurons) <= MOST_SPELLED_OUT
            for (level, index), meaning in reason.neurons.items():
                node, name = answer.model.network.ids[level][index], node_name(answer.model, level, index)
                name = QFontMetrics(bold).elidedText(name, Qt.TextElideMode.ElideRight, width // 3)
                shown = meaning[:MOST_LETTERS] + "…" * (len(meaning) > MOST_LETTERS) if is_spelled_out else ""
                indent = QFontMetrics(bold).horizontalAdvance(name) + 2 * PAD
                needed = indent + (QFontMetrics(plain).horizontalAdvance(shown) + PAD + 1 if shown else 0)
                if x > 1 and x + needed > width:
                    x, y = 1, bottom + GAP
                color = tints.get(node, colors.muted)
                box = self._write(name, bold, color, x + PAD, y + 2, indent)
                if shown:
                    box = self._write(shown, plain, colors.text, x + indent, y + 2, width - indent - PAD)
                box = QRect(x, y, min(needed, width), box.height() + 4)
                self.tags.append(Tag(box, node, color, "" if shown == meaning else meaning))
                spoken.append(f"{name}: {meaning}.")
                x, bottom = box.right() + GAP + 1, max(bottom, box.bottom() + 1)
            y = bottom + 10
        self.setMinimumHeight(y - 8)
        self.setAccessibleDescription(" ".join(spoken))
        self.update()

    def _write(self, text: str, style: QFont, color: str, x: int, y: int, width: int) -> QRect:
        box = QRect(x, y, width, QFontMetrics(style).boundingRect(0, 0, width, 0, WRAPPED, text).height())
        self._words.append(Words(box, text, style, color))
        return box
