"""Short texts on chips, and finding each a place where it covers no other."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from nnbuilder.engine.calls import Array
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled

SHARES = (0.97, 0.03, 0.87, 0.13, 0.75, 0.25, 0.62, 0.38, 0.5)
"""How far along a line its name may stand. The ends are tried first, as the data lies in the middle."""
RIM_FOR_A_NAME = 50
ALONG = np.linspace(0, 1, 100)[:, None]


class Chip(NamedTuple):
    box: QRectF
    text: str
    color: str
    pixels: int = 11


class Chips:
    """Those that are placed first get the best places. One that finds none is left out."""

    def __init__(self, within: QRectF) -> None:
        self.placed: list[Chip] = []
        self._within = within.adjusted(2, 2, -2, -2)
        self._taken: list[QRectF] = []

    @property
    def most_names(self) -> int:
        """With more lines than this, their names would be clutter."""
        return int((self._within.width() + self._within.height()) / scaled(RIM_FOR_A_NAME))

    def avoid(self, obstacles: Iterable[QRectF]) -> None:
        self._taken += obstacles

    def place(self, text: str, color: str, centres: Iterable[QPointF], pixels: int = 11) -> None:
        box, area = tag_box(text, pixels), self._within
        for centre in centres:
            box.moveCenter(centre)
            box.moveLeft(max(min(box.left(), area.right() - box.width()), area.left()))
            box.moveTop(max(min(box.top(), area.bottom() - box.height()), area.top()))
            if not any(map(box.intersects, self._taken)):
                self._taken.append(box)
                self.placed.append(Chip(box, text, color, pixels))
                return

    def place_along(self, text: str, color: str, curve: Array) -> None:
        """On the part of a curve, in pixels, that is in view."""
        area = self._within.adjusted(-4, -4, 4, 4)
        if len(curve) == 2:
            curve = curve[0] + ALONG * (curve[-1] - curve[0])
        seen = curve[((curve >= (area.left(), area.top())) & (curve <= (area.right(), area.bottom()))).all(1)]
        self.place(text, color, (QPointF(*seen[int(share * len(seen))]) for share in SHARES if len(seen)))

    def paint(self, painter: QPainter) -> None:
        for chip in self.placed:
            paint_tag(painter, chip.box.center(), chip.text, chip.color, chip.pixels)


def tag_box(text: str, pixels: int = 11) -> QRectF:
    return QRectF(0, 0, _width(text, pixels, THEME.text_size) + 7, scaled(pixels) + 4)


@lru_cache(maxsize=512)
def _width(text: str, pixels: int, text_size: int) -> int:
    """The same names are measured on every frame."""
    return QFontMetrics(font(pixels, bold=True)).horizontalAdvance(text)


def paint_tag(painter: QPainter, centre: QPointF, text: str, color: str, pixels: int = 11) -> None:
    """A few characters on a chip that keeps them readable over anything."""
    painter.setFont(font(pixels, bold=True))
    box = tag_box(text, pixels)
    box.moveCenter(centre)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(THEME.colors.surface, 0.92))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(color)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
