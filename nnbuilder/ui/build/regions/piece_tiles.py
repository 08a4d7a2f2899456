"""Many pieces of a fitted curve would be a tangle on the plot, so each has a small plot of its own under it."""

from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from nnbuilder.explain.neuron_boundaries import Pieces
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import pen, polyline
from nnbuilder.ui.render.shading import neuron_colors
from nnbuilder.ui.state.selection import Selection

MOST_OVERLAID = 6
TILE_WIDTH, NAME_HEIGHT, TILE_HEIGHT = 30, 12, 40
TIP = "What each neuron adds to the bias, all on one scale. Point at one, or select its neuron, to see it on the plot."


class PieceTiles(QWidget):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._shown: tuple[Model, Pieces] | None = None
        self.boxes: dict[int, QRectF] = {}
        describe(self, "Pieces", TIP)
        self.setMouseTracking(True)
        self.hide()

    def show_pieces(self, model: Model, pieces: Pieces) -> None:
        self._shown = model, pieces
        self._arrange()

    @shielded
    def resizeEvent(self, event: object) -> None:
        self._arrange()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._selection.hover(self._node_at(event.position()))

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._selection.select(self._node_at(event.position()))

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self._selection.hover(None)

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            if self._shown:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(font(10, bold=True))
                self._paint(painter, *self._shown)

    def _paint(self, painter: QPainter, model: Model, pieces: Pieces) -> None:
        colors, lit = THEME.colors, (self._selection.selected, self._selection.hovered)
        tints, curves = neuron_colors(model.network.ids[-2], colors), np.array(list(pieces.curves.values()))[:, ::4]
        (left, low), (right, high) = curves.min((0, 1)), curves.max((0, 1))
        low, high = min(low, pieces.base), max(high, pieces.base)
        for (node, box), curve in zip(self.boxes.items(), curves, strict=True):
            area = box.adjusted(3, scaled(NAME_HEIGHT) + 1, -3, -3)
            across, up = area.width() / (right - left or 1), area.height() / (high - low or 1)
            to_pixels = QTransform(across, 0, 0, -up, area.left() - left * across, area.bottom() + low * up)
            painter.setPen(pen(tints[node], 1.5) if node in lit else Qt.PenStyle.NoPen)
            painter.setBrush(faded(colors.faint, 0.12))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(tints[node], 0.25))
            painter.drawPolygon(polyline(np.vstack([curve, [(right, pieces.base), (left, pieces.base)]]), to_pixels))
            painter.setPen(pen(tints[node]))
            painter.drawPolyline(polyline(curve, to_pixels))
            name = node_name(model, model.network.output_level - 1, model.network.ids[-2].index(node))
            painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextDontClip, name)

    def _arrange(self) -> None:
        if self._shown:
            nodes = self._shown[1].curves
            rows = ceil(len(nodes) / max(self.width() // scaled(TILE_WIDTH), 1))
            columns = ceil(len(nodes) / rows)
            wide = self.width() / columns
            tall = scaled(TILE_HEIGHT * (0.7 if rows > 2 else 1.5 if wide > scaled(2 * TILE_WIDTH) else 1))
            self.setFixedHeight(rows * tall)
            self.boxes = {
                node: QRectF(place % columns * wide + 1, place // columns * tall + 1, wide - 2, tall - 2)
                for place, node in enumerate(nodes)
            }
            self.update()

    def _node_at(self, point: QPointF) -> int | None:
        return next((node for node, box in self.boxes.items() if box.contains(point)), None)
