"""The equation at the top of the Neuron tab, which can be typed over."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnbuilder.project.edits.sums import MOST_TYPED_TERMS
from nnbuilder.ui.build.tabs.inline_field import InlineField
from nnbuilder.ui.build.tabs.row_list import draw_elided, wrapped
from nnbuilder.ui.kit.controls import as_html
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ENTER, paint_focus_ring
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.kit.theme import THEME, font

MOST_TERMS = 12
INSET = 5
"""Room for the focus ring."""
SIZES = (16, 1), (14, 1), (12, 2)
"""The font sizes to try, each with the lines that it has room for."""
SHORTENED_SIZE, MOST_SHORTENED_TERMS = 14, 6


class EquationView(QWidget):
    """It writes as many terms as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self._write: Callable[[int], str] = lambda terms: ""
        self._name = self._color = self._text = ""
        self._pixels, self._lines = 16, [""]
        self._take: Callable[[str], object] | None = None
        self.field = InlineField("The neuron's sum", "Type a sum such as 2x + y + 1, and press Enter", self, self)
        self.setObjectName("equation")
        fix_height(self, 30)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def show_equation(
        self, name: str, color: str, write: Callable[[int], str], take: Callable[[str], object] | None
    ) -> None:
        """`write` takes the most terms, and gives a text that starts with `name`. `take` gets what is typed, if any."""
        self._name, self._color, self._write, self._take = name, color, write, take
        self.setCursor(Qt.CursorShape.IBeamCursor if take else Qt.CursorShape.ArrowCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if take else Qt.FocusPolicy.NoFocus)
        self._fit()

    def retype(self) -> None:
        if self._take:
            left = QFontMetrics(font(self._pixels, bold=True)).horizontalAdvance(self._name) + 2 * INSET
            text = self._write(MOST_TYPED_TERMS).removeprefix(f"{self._name} = ")
            self.field.open(self.rect().adjusted(min(left, self.width() // 3), 2, 0, -2), text, self._take)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.retype()

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.retype() if event.key() in (*ENTER, Qt.Key.Key_F2) else event.ignore()

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    @shielded
    def enterEvent(self, event: object) -> None:
        self.setToolTip(as_html(self._write(64)))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            box = QRectF(INSET, 0, self.width() - INSET, self.height() / len(self._lines))
            painter.setFont(font(self._pixels, bold=True))
            draw_elided(painter, box, self._color, self._name)
            box.setLeft(INSET + painter.fontMetrics().horizontalAdvance(self._name))
            painter.setFont(font(self._pixels))
            for place, line in enumerate(() if self.field.isVisible() else self._lines):
                draw_elided(painter, box.translated(12 * place, place * box.height()), THEME.colors.text, line)
            if self.hasFocus():
                paint_focus_ring(painter, QRectF(self.rect()))

    def _fit(self) -> None:
        self._text = self._write(MOST_TERMS)
        is_whole = self._text == self._write(MOST_TERMS + 1)
        for pixels, most_lines in SIZES if is_whole else ():
            self._pixels, self._lines = pixels, self._wrap(pixels)
            if len(self._lines) <= most_lines:
                break
        else:
            self._pixels = SHORTENED_SIZE
            for terms in reversed(range(MOST_SHORTENED_TERMS + 1)):
                self._text = self._write(terms)
                if len(self._wrap(self._pixels)) == 1:
                    break
            self._lines = [self._text.removeprefix(self._name)]
        self.setAccessibleName(self._text)
        self.update()

    def _wrap(self, pixels: int) -> list[str]:
        metrics = QFontMetrics(font(pixels))
        room = self.width() - metrics.horizontalAdvance(self._name) - 12 - INSET
        return wrapped(self._text.removeprefix(self._name), metrics, room)
