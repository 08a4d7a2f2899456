"""A list that paints only the rows in sight, so that its length costs nothing."""

import re

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from nnbuilder.engine.network import BIAS
from nnbuilder.ui.kit.controls import Tips
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import paint_focus_ring
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.selection import Edge, Selection

ROW_HEIGHT, SPARE_HEIGHT = 22, 6
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class RowList(QAbstractScrollArea):
    """A row and the node or edge that it is about light each other."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection = selection
        self.length = 0
        self.current = 0
        self.row_height = ROW_HEIGHT
        self._pinned = 0
        self._lit: int | Edge | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(2 * ROW_HEIGHT)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        Tips(self.viewport(), self._tip_at)
        Follower(self, self.viewport().update, selection.hover_changed)

    def paint_row(self, painter: QPainter, row: int, box: QRectF) -> None:
        raise NotImplementedError

    def target(self, row: int) -> int | Edge | None:
        raise NotImplementedError

    def text(self, row: int) -> str:
        raise NotImplementedError

    def tip(self, row: int, point: QPointF) -> str:
        return self.text(row)

    def show_rows(self, length: int, pin_last: bool = False) -> None:
        """A pinned row stays in sight below the others."""
        self.length, self._pinned = length, int(pin_last)
        self.current = max(min(self.current, length - 1), 0)
        self._fit_scroll_bar()
        self.viewport().update()

    def rewind(self) -> None:
        self.current = 0
        self.verticalScrollBar().setValue(0)

    def boxes(self) -> dict[int, QRectF]:
        """The rows in sight."""
        first, scrolling = self.verticalScrollBar().value(), self.length - self._pinned
        rows = [*range(first, min(first + self._room(), scrolling)), *range(scrolling, self.length)]
        width = self.viewport().width()
        height = min(
            max(self.viewport().height() // max(len(rows), 1), self.row_height), self.row_height + SPARE_HEIGHT
        )
        return {row: QRectF(0, place * height, width, height) for place, row in enumerate(rows)}

    def row_at(self, point: QPointF) -> int | None:
        return next((row for row, box in self.boxes().items() if box.contains(point)), None)

    def go_to(self, row: int) -> None:
        self.current, bar = max(min(row, self.length - 1), 0), self.verticalScrollBar()
        if self.current < self.length - self._pinned:
            bar.setValue(min(max(bar.value(), self.current - self._room() + 1), self.current))
        if self.length:
            self.setAccessibleDescription(self.text(self.current))
            self.light(self.current)
        self.viewport().update()

    def light(self, row: int | None) -> None:
        target = None if row is None else self.target(row)
        if isinstance(target, tuple) and target[0] == BIAS:
            target = target[1]
        if target is not None or self.selection.hovered == self._lit:
            self.selection.hover(target)
        self._lit = target

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, hovered = THEME.colors, self.selection.hovered
        with painting(self.viewport()) as painter:
            painter.fillRect(event.rect(), colors.surface)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, box in self.boxes().items():
                is_current = self.hasFocus() and row == self.current
                if is_current or (hovered is not None and hovered == self.target(row)):
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colors.accent_soft if is_current else colors.backdrop))
                    painter.drawRoundedRect(box, 5, 5)
                self.paint_row(painter, row, box)
                if is_current:
                    paint_focus_ring(painter, box)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, room = Qt.Key, self._room()
        moves = {key.Key_Up: -1, key.Key_Down: 1, key.Key_PageUp: -room, key.Key_PageDown: room}
        moves |= {key.Key_Home: -self.length, key.Key_End: self.length}
        if move := moves.get(Qt.Key(event.key())):
            self.go_to(self.current + move)
        else:
            event.ignore()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.light(self.row_at(event.position()))

    @shielded
    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.light(None)
        return super().viewportEvent(event)

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    @shielded
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.light(None)
        self.viewport().update()

    @shielded
    def hideEvent(self, event: QHideEvent) -> None:
        self.light(None)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def _tip_at(self, point: QPointF) -> str:
        return "" if (row := self.row_at(point)) is None else self.tip(row, point)

    def _room(self) -> int:
        return max(self.viewport().height() // self.row_height - self._pinned, 1)

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setRange(0, max(self.length - self._pinned - self._room(), 0))
        self.verticalScrollBar().setPageStep(self._room())


def wrapped(formula: str, metrics: QFontMetrics, width: float) -> list[str]:
    """Lines that break only between the terms of a sum, or before a division or an arrow."""
    if metrics.horizontalAdvance(formula) <= width:
        return [formula]
    first, *pieces = re.split(r"(?= [+−/] |  →)", formula)
    lines = [first]
    for piece in pieces:
        if metrics.horizontalAdvance(lines[-1] + piece) <= width:
            lines[-1] += piece
        else:
            lines.append(piece.lstrip())
    return lines


def draw_elided(painter: QPainter, box: QRectF, color: str, text: str, flags: int = LEFT) -> None:
    painter.setPen(color)
    painter.drawText(box, flags, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width())))
