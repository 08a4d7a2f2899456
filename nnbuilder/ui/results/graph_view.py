"""A `Graph` on the screen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QWidget

from nnbuilder.results.graph import Graph, Ink, Series
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import FARTHEST_PIXEL, Plot, in_pixels, inverse, pen, polyline
from nnbuilder.ui.plots.legend import Entry, Legend


class GraphPlot(Plot):
    pointed = Signal(QPointF)
    """Where the mouse is pressed or dragged, in the graph's units."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.graph: Graph | None = None
        self._layer = self.add_layer(self._paint)

    def show_graph(self, graph: Graph | None) -> None:
        self.graph = graph
        if graph:
            describe(self, graph.title)
            self.set_ranges(graph.across[1:3], graph.up[1:3])
            for side, ruler in ("bottom", graph.across), ("left", graph.up):
                self.set_axis(side, ruler.title)
                self.axes[side].setTicks([list(ruler.ticks)])
            widest = max((self.fontMetrics().horizontalAdvance(text) for _, text in graph.up.ticks), default=0)
            self.axes["left"].setWidth(0.9 * widest + 8 + 18 * bool(graph.up.title))
        self._layer.update()

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.pointed.emit(inverse(self.to_pixels()).map(event.position()))

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        if (graph := self.graph) is None:
            return
        painter.setPen(pen(THEME.colors.border))
        for place, _ in graph.across.ticks * graph.across.has_grid:
            painter.drawPolyline(polyline(np.array([(place, graph.up.low), (place, graph.up.high)]), to_pixels))
        for place, _ in graph.up.ticks * graph.up.has_grid:
            painter.drawPolyline(polyline(np.array([(graph.across.low, place), (graph.across.high, place)]), to_pixels))
        for marks in graph.marks:
            _paint_marks(painter, marks, to_pixels)


class GraphView(QWidget):
    """The plot, with its key beneath."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.plot, self._legend = GraphPlot(name), Legend()
        self.setLayout(column(self.plot, self._legend, spacing=0))
        THEME.changed.connect(self._show_key)

    def show_graph(self, graph: Graph | None) -> None:
        self.plot.show_graph(graph)
        self._show_key()

    def _show_key(self) -> None:
        key = self.plot.graph.key if self.plot.graph else ()
        self._legend.show_entries([Entry(text, _color(ink)) for text, ink in key])
        self._legend.setVisible(bool(key))


def _paint_marks(painter: QPainter, marks: Series, to_pixels: QTransform) -> None:
    color, points = faded(_color(marks.ink), marks.opacity), marks.finite
    if marks.kind in ("line", "dashes"):
        painter.setPen(pen(color, marks.size, dashed=marks.kind == "dashes"))
        painter.drawPolyline(polyline(points, to_pixels))
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    pixels = in_pixels(points.reshape(-1, 2), to_pixels).clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
    for x, y, *corner in pixels.reshape(points.shape).tolist():
        if corner:
            painter.drawRoundedRect(QRectF(QPointF(x, y), QPointF(*corner)).normalized(), 2, 2)
        else:
            painter.drawEllipse(QPointF(x, y), marks.size, marks.size)


def _color(ink: Ink) -> str:
    colors = THEME.colors
    return colors.neurons[(ink - 1) % len(colors.neurons)] if isinstance(ink, int) else str(getattr(colors, ink))
