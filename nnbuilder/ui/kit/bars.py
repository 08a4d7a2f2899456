"""Named bars, one to a line: probabilities, costs, or anything else that is a share of something."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled

PITCH, LEAST_PITCH = 24, 19
MOST_DESCRIBED = 10
MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class Bar(NamedTuple):
    name: str
    text: str = ""
    share: float | None = None
    """None for a line of text alone."""
    color: str = ""
    is_bold: bool = False
    start: float = 0.0
    """The bar runs from here to `share`."""


class Bars(QWidget):
    """Its lines close up to fit its height. `widest` is a text for which they always leave room."""

    chosen = Signal(int)

    def __init__(self, name: str, widest: str = "100.0%") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.bars: Sequence[Bar] = ()
        self._widest = widest

    def show_bars(self, bars: Sequence[Bar]) -> None:
        if bars != self.bars:
            self.bars = bars
            self.setAccessibleDescription(", ".join(f"{bar.name}: {bar.text}" for bar in bars[:MOST_DESCRIBED]))
            self.update()

    def allow_choosing(self, tip: str) -> None:
        """By a click or by the arrow keys, which go on from the bar that is bold."""
        describe(self, self.accessibleName(), tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(int(event.position().y() // self._pitch))

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key())):
            self._choose(next((place for place, bar in enumerate(self.bars) if bar.is_bold), -1) + step)
        else:
            super().keyPressEvent(event)

    def _choose(self, place: int) -> None:
        if 0 <= place < len(self.bars):
            self.chosen.emit(place)

    @property
    def _pitch(self) -> int:
        return max(min(self.height() // max(len(self.bars), 1), scaled(PITCH)), 1)

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(160, scaled(PITCH) * len(self.bars))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, pitch = THEME.colors, self._pitch
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pixels = 13 if pitch == scaled(PITCH) else max(min(12, pitch * 80 // THEME.text_size), 6)
            painter.setFont(font(pixels, bold=True))
            metrics = painter.fontMetrics()
            names = (bar.name[:40] for bar in self.bars[:40] if bar.share is not None)
            left = min(max(map(metrics.horizontalAdvance, names), default=0) + 4, int(self.width() * 0.42))
            right = metrics.horizontalAdvance(self._widest) + 6
            for place in range(event.rect().top() // pitch, min(event.rect().bottom() // pitch + 1, len(self.bars))):
                bar, box = self.bars[place], QRectF(0, place * pitch, self.width() - 4, pitch)
                room = left if bar.share is not None else int(box.width()) - metrics.horizontalAdvance(bar.text) - 6
                painter.setFont(font(pixels, bold=bar.is_bold))
                painter.setPen(colors.text if bar.is_bold or (bar.text and bar.share is None) else colors.muted)
                painter.drawText(box, MIDDLE, metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, room))
                painter.drawText(box, MIDDLE | Qt.AlignmentFlag.AlignRight, bar.text)
                if bar.share is not None:
                    track = box.adjusted(left + 6, pitch / 4, -right, -pitch / 4)
                    paint_bar(painter, track, bar.share, bar.color or colors.accent, bar.start)


def paint_bar(painter: QPainter, track: QRectF, share: float, color: str, start: float = 0.0) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for fill, ends in (faded(THEME.colors.faint, 0.2), (0, 1)), (QColor(color), (start, share)):
        low, high = sorted(min(max(end, 0), 1) for end in ends)
        painter.setBrush(fill)
        painter.drawRoundedRect(track.adjusted(low * track.width(), 0, (high - 1) * track.width(), 0), 3, 3)
