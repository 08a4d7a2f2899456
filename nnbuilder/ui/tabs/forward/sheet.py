"""The lines of working for one stage of the forward or backward pass."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from nnbuilder.project.working import Line, Page
from nnbuilder.ui.pointer import Edge, Pointer
from nnbuilder.ui.tabs.rows import LEFT, RowList, draw_elided
from nnbuilder.ui.theme import THEME, font
from nnbuilder.ui.widgets import as_html, describe

MOST_TERMS = 16
TERM_WIDTH = 80
"""No term is narrower, so there is no need to try more of them than would fit at this width."""
BAR_WIDTH = 160


class Sheet(RowList):
    stepped = Signal(int)

    def __init__(self, pointer: Pointer) -> None:
        super().__init__(pointer)
        self.page: Page | None = None
        self._lines: dict[tuple[int, int], Line] = {}
        self._name_width = 0.0
        self.setObjectName("working")
        describe(self, "Working", "Left and Right step through the pass. Up and Down pick a line.")

    def show_page(self, page: Page) -> None:
        self.page, self._lines = page, {}
        self.show_rows(page.length)

    def line(self, row: int, most_terms: int = MOST_TERMS) -> Line:
        assert self.page is not None
        if (row, most_terms) not in self._lines:
            self._lines[row, most_terms] = self.page.line(row, most_terms)
        return self._lines[row, most_terms]

    def target(self, row: int) -> int | Edge | None:
        return self.line(row, 0).target

    def text(self, row: int) -> str:
        name, working, value, note, *_ = self.line(row, 4 * MOST_TERMS)
        return f"{name.strip()}: {working + ' = ' if working else ''}{value}{f' ({note})' if note else ''}"

    def paint_row(self, painter: QPainter, row: int, box: QRectF) -> None:
        colors, plain, bold = THEME.colors, font(12), font(12, bold=True)
        if box.top() == 0:
            names = (self.line(each, 0).name for each in self.boxes())
            self._name_width = min(max(map(QFontMetrics(bold).horizontalAdvance, names)) + 4, box.width() * 0.3)
        rest = box.adjusted(self._name_width + 16, 0, -4, 0)
        line = self._fitted(row, rest.width(), QFontMetrics(plain))
        painter.setFont(plain if line.name.startswith(" ") else bold)
        draw_elided(painter, QRectF(4, box.top(), self._name_width, box.height()), colors.text, line.name)
        if line.share is not None:
            bar = QRectF(rest.left(), rest.center().y() - 4, BAR_WIDTH, 8)
            painter.setPen(Qt.PenStyle.NoPen)
            for color, share in (colors.border, 1), (colors.accent, min(max(line.share, 0), 1)):
                painter.setBrush(QColor(color))
                painter.drawRoundedRect(bar.adjusted(0, 0, (share - 1) * BAR_WIDTH, 0), 4, 4)
            rest.setLeft(bar.right() + 10)
        value_width = QFontMetrics(bold).horizontalAdvance(line.value)
        if line.working:
            painter.setFont(plain)
            room = rest.adjusted(0, 0, -value_width, 0)
            draw_elided(painter, room, colors.text, f"{line.working} = ")
            rest.setLeft(min(rest.left() + painter.fontMetrics().horizontalAdvance(f"{line.working} = "), room.right()))
        painter.setFont(bold)
        painter.setPen(colors.accent)
        painter.drawText(rest, LEFT | Qt.TextFlag.TextDontClip, line.value)
        painter.setFont(plain)
        draw_elided(painter, rest.adjusted(value_width + 12, 0, 0, 0), colors.muted, line.note)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.row_at(event.position())) is not None:
            self.current = row
            self._select(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.length:
            self._select(self.current)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (row := self.row_at(QPointF(event.pos()))) is not None:
            QToolTip.showText(event.globalPos(), as_html(self.text(row)), self)
            return True
        return super().viewportEvent(event)

    def _select(self, row: int) -> None:
        target = self.target(row)
        self.pointer.select(target[1] if isinstance(target, tuple) else target)

    def _fitted(self, row: int, width: float, metrics: QFontMetrics) -> Line:
        terms = min(int(width // TERM_WIDTH), MOST_TERMS)
        while True:
            line = self.line(row, terms)
            excess = metrics.horizontalAdvance(f"{line.working} = {line.value} {line.note}") + 4 - width
            if excess <= 0 or terms == 0:
                return line
            terms = max(terms - 1 - int(excess // (2 * TERM_WIDTH)), 0)
