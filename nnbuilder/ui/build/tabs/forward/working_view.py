"""The lines of working for one stage of the forward or backward pass."""

import math

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from nnbuilder.explain.one_row_text import Line, Working
from nnbuilder.ui.build.tabs.row_list import LEFT, ROW_HEIGHT, RowList, draw_elided, wrapped
from nnbuilder.ui.kit.bars import paint_bar
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ENTER
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.state.selection import Edge, Selection

MOST_TERMS = 32
TERM_WIDTH, OTHER_WIDTH = 115, 345
"""About what one term takes, and what the name, the bias and the activation take together."""
LINE_HEIGHT = 15
MOST_LINES = 3
BAR_WIDTH = 160


class WorkingView(RowList):
    stepped = Signal(int)

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.page: Working | None = None
        self._lines: dict[tuple[int, int], Line] = {}
        self._name_width = 0.0
        self._depth = 1
        """How many lines of text a row may take."""
        self.setObjectName("working")
        describe(self, "Working", "Left and Right step through the pass. Up and Down pick a line.")
        Resizer(self, lambda: self.show_page(self.page))

    def show_page(self, page: Working | None) -> None:
        self.page, self._lines = page, {}
        if page is None:
            self.show_rows(0)
            return
        # Judged by the number of terms and not by the text, so that rows hold still while training runs.
        needed = math.ceil((page.terms * scaled(TERM_WIDTH) + scaled(OTHER_WIDTH)) / max(self.width(), 1))
        self._depth = needed if needed <= MOST_LINES else 1
        self.row_height = scaled(ROW_HEIGHT) + scaled(LINE_HEIGHT) * (self._depth - 1)
        self.show_rows(page.length)

    def line(self, row: int, most_terms: int = MOST_TERMS) -> Line:
        assert self.page is not None
        if (row, most_terms) not in self._lines:
            self._lines[row, most_terms] = self.page.line(row, most_terms)
        return self._lines[row, most_terms]

    def target(self, row: int) -> int | Edge | None:
        return self.line(row, 0).target

    def text(self, row: int) -> str:
        name, working, value, note, *_ = self.line(row, 2 * MOST_TERMS)
        return f"{name.strip()}: {working + ' = ' if working else ''}{value}{f' ({note})' if note else ''}"

    def paint_row(self, painter: QPainter, row: int, box: QRectF) -> None:
        colors, plain, bold = THEME.colors, font(12), font(12, bold=True)
        if box.top() == 0:
            names = (self.line(each, 0).name for each in self.boxes())
            self._name_width = min(max(map(QFontMetrics(bold).horizontalAdvance, names)) + 4, box.width() * 0.3)
        rest = box.adjusted(self._name_width + 16, 0, -4, 0)
        line, (*earlier, last) = self._fitted(row, rest.width(), QFontMetrics(plain))
        rest.setTop(box.center().y() - scaled(LINE_HEIGHT) * (len(earlier) + 1) / 2)
        rest.setHeight(scaled(LINE_HEIGHT))
        painter.setFont(plain if line.name.startswith(" ") else bold)
        draw_elided(painter, QRectF(4, rest.top(), self._name_width, scaled(LINE_HEIGHT)), colors.text, line.name)
        painter.setFont(plain)
        for text in earlier:
            draw_elided(painter, rest, colors.text, text)
            rest.translate(0, scaled(LINE_HEIGHT))
        if line.share is not None:
            bar = QRectF(rest.left(), rest.center().y() - 4, BAR_WIDTH, 8)
            paint_bar(painter, bar, line.share, colors.accent)
            rest.setLeft(bar.right() + 10)
        value_width = QFontMetrics(bold).horizontalAdvance(line.value)
        if line.working:
            room = rest.adjusted(0, 0, -value_width, 0)
            draw_elided(painter, room, colors.text, last)
            rest.setLeft(min(rest.left() + painter.fontMetrics().horizontalAdvance(last), room.right()))
        painter.setFont(bold)
        painter.setPen(colors.accent)
        painter.drawText(rest, LEFT | Qt.TextFlag.TextDontClip, line.value)
        painter.setFont(plain)
        draw_elided(painter, rest.adjusted(value_width + 12, 0, 0, 0), colors.muted, line.note)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.page:
            self.show_page(self.page)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.row_at(event.position())) is not None:
            self.current = row
            self._select(row)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() in ENTER and self.length:
            self._select(self.current)
        else:
            super().keyPressEvent(event)

    def _select(self, row: int) -> None:
        target = self.target(row)
        self.selection.select(target[1] if isinstance(target, tuple) else target)

    def _fitted(self, row: int, width: float, metrics: QFontMetrics) -> tuple[Line, list[str]]:
        """The line with as many terms as there is room for, and its working, wrapped."""
        terms = min(int(width * self._depth // scaled(TERM_WIDTH)) - 1, MOST_TERMS)
        while True:
            line = self.line(row, max(terms, 0))
            ending = f"{line.value}  {line.note}"
            *earlier, last = wrapped(f"{line.working} = {ending}", metrics, width - 6)
            if len(earlier) < self._depth:
                return line, [*earlier, last.removesuffix(ending)]
            if terms <= 0:
                return line, [f"{line.working} = "]
            terms -= 1
