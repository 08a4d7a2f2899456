"""A frame on a plot: the regions, the boundary, the neurons' lines and the data. Any mode can have one."""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QTransform

from nnbuilder.boundary.geometry import closest_on, segments_of
from nnbuilder.engine.calls import Array
from nnbuilder.model.axis import Axis
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name, shortened
from nnbuilder.model.outputs import Values
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import Plot, in_pixels, inverse, pen, polyline
from nnbuilder.ui.plots.dots import DotsLayer
from nnbuilder.ui.plots.points import PROBABILITY, Points, points_on, target_axis
from nnbuilder.ui.plots.tags import Chips
from nnbuilder.ui.render.frames import Curves, Frame
from nnbuilder.ui.render.node_pictures import class_indexes
from nnbuilder.ui.render.shading import neuron_colors

LONGEST_NAME = 18
REACH = 6
"""How near, in pixels, the pointer must be to a line or a dot."""


class Tool(Protocol):
    """Something that the mouse does on the plot. `point` is in the data's units."""

    def press(self, point: QPointF, event: QMouseEvent) -> bool:
        """Return True to take the drag, which then goes to `drag` and `release`."""

    def drag(self, point: QPointF, event: QMouseEvent) -> None: ...

    def release(self, point: QPointF, event: QMouseEvent) -> None: ...


class RegionPlot(Plot):
    line_hovered = Signal(object)
    """The id of the neuron whose line is under the pointer, or None."""
    pointer_moved = Signal(object)
    """A point in the data's units, or None when the pointer leaves."""
    clicked = Signal(QPointF, object)
    """A click that no tool took, and the table row under it, or None."""

    def __init__(self, name: str = "Decision regions") -> None:
        super().__init__(name)
        self.frame: Frame | None = None
        self.points: Points | None = None
        self.tools: list[Tool] = []
        """They are asked in order."""
        self.shows_lines = True
        self._lit: set[object] = set()
        self._dragging: Tool | None = None
        self._points_key: object = None
        self._up_of: tuple[str, str, Axis | None] = "", "", None
        self.field = self.add_layer(self._paint_field)
        self._dots = DotsLayer(self, z=1)
        self.add_layer(self._paint_fit, z=2)
        self.add_layer(self._paint_names, z=3)
        self.name_more: Callable[[Chips, QTransform], object] | None = None
        """Names what others have painted on the plot, before the first layer's lines take the places."""
        self.names = Chips(QRectF())
        self.axes["left"].setStyle(autoExpandTextSpace=True)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        project, size = frame.project, self._dot_size(len(frame.project.split.roles))
        key = (
            project.data,
            project.split,
            frame.cut,
            THEME.colors,
            THEME.shows_held_out,
            size,
            project.model.output if not project.data else None,
        )
        if key != self._points_key:
            self._points_key = key
            self._show_points(frame, size)
        self.field.update()

    def clear_frame(self) -> None:
        self.frame = self.points = self._points_key = None

    def light(self, *nodes: object) -> None:
        self._lit = set(nodes)
        self.field.update()

    def data_point(self, event: QMouseEvent) -> QPointF:
        return inverse(self.to_pixels()).map(event.position())

    def has_line(self, node: int) -> bool:
        return self.frame is not None and self.shows_lines and node in self.frame.lines

    def line_at(self, pixel: QPointF) -> int | None:
        lines = self.frame.lines if self.frame and self.shows_lines else {}
        distances = {
            node: distance_to(self.stretched(curves), pixel, self.to_pixels()) for node, curves in lines.items()
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= REACH else None

    def row_at(self, pixel: QPointF) -> int | None:
        if self.points is None:
            return None
        dot = dot_at(in_pixels(self.points.places, self.to_pixels()), pixel, self.points.is_hidden)
        return None if dot is None else int(self.points.rows[dot])

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.data_point(event)
        if self.frame is None or not self.frame.cut.shown or not self.view_box.viewRect().contains(point):
            return
        self._dragging = next((tool for tool in self.tools if tool.press(point, event)), None)
        if self._dragging is None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(point, self.row_at(event.position()))

    @shielded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.data_point(event)
        is_inside = self.view_box.viewRect().contains(point)
        if self._dragging:
            self._dragging.drag(point, event)
        else:
            self.line_hovered.emit(self.line_at(event.position()) if is_inside else None)
        self.pointer_moved.emit(point if is_inside else None)

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        tool, self._dragging = self._dragging, None
        if tool:
            tool.release(self.data_point(event), event)

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self.line_hovered.emit(None)
        self.pointer_moved.emit(None)

    @shielded
    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        if frame := self.__dict__.get("frame"):  # pyqtgraph resizes the widget before this class has set it up.
            self.show_frame(frame)

    def _dot_size(self, rows: int) -> float:
        size = 6.5 if min(self.width(), self.height()) < 420 else 8.5 * THEME.text_size / 100
        return round(size * (1 if rows <= 800 else 0.75), 1)

    def _show_points(self, frame: Frame, size: float) -> None:
        cut, data = frame.cut, frame.project.data
        self.points = points_on(cut, data, frame.project.split) if data and cut.shown else None
        self._dots.show_points(self.points, data, len(cut.shown) == 2, size)
        for axis in self.axes.values():
            axis.setVisible(bool(cut.shown))
        if cut.shown:
            across, up = cut.axes[0], self.points.up if self.points else _upright_axis(frame)
            if data and data.painted and len(data.table) and self._up_of[:2] == (data.name, up.column):
                up = self._up_of[2] or up  # The sheet must hold still under the brush.
            self._up_of = data.name if data else "", up.column, up
            self.set_ranges((across.low, across.high), (up.low, up.high))
            self.set_axis("bottom", across.column, across.categories)
            self.set_axis("left", up.column, up.categories)

    def _paint_field(self, painter: QPainter, to_pixels: QTransform) -> None:
        frame, colors = self.frame, THEME.colors
        area, bold = to_pixels.mapRect(self.view_box.viewRect()), THEME.text_size / 100
        if frame is None or frame.regions is None:
            painter.fillRect(area, colors.panel)
        else:
            width, height = frame.regions.width(), frame.regions.height()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, frame.regions, QRectF(0.5, 0.5 * (height > 1), width - 1, max(height - 1, 1)))
        if frame is None:
            return
        if not frame.cut.shown:
            painter.setPen(colors.muted)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Choose a sample or open a table\nto see it here.")
        if self.shows_lines and frame.lines:
            tints = neuron_colors(frame.project.network.ids[1], colors)
            alpha = 0.35 if self._lit & frame.lines.keys() else 1 if len(frame.lines) <= 8 else 0.6
            for node, curves in frame.lines.items():
                is_lit = node in self._lit
                stroke, color = (2.5, QColor(tints[node])) if is_lit else (1.3, faded(tints[node], alpha))
                painter.setPen(pen(color, stroke * bold, dashed=not is_lit))
                self.draw(painter, curves, to_pixels)
        is_value = frame.project.network.activations[-1] == "linear"
        painter.setPen(pen(faded(colors.text, 0.3), 1) if is_value else pen(colors.text, 1.8 * bold))
        self.draw(painter, frame.boundary, to_pixels)

    def _paint_names(self, painter: QPainter, to_pixels: QTransform) -> None:
        self.names = Chips(to_pixels.mapRect(self.view_box.viewRect()))
        if self.name_more:
            self.name_more(self.names, to_pixels)
        if self.frame and self.shows_lines and self.frame.lines:
            model = self.frame.project.model
            self.name_lines(model, self.frame.lines, neuron_colors(model.network.ids[1], THEME.colors), to_pixels)
        self.names.paint(painter)

    def name_lines(
        self, model: Model, lines: Mapping[int, Curves], tints: Mapping[int, str], to_pixels: QTransform
    ) -> None:
        """Of too many, only those that are lit."""
        for node in [node for node in lines if node in self._lit or len(lines) <= self.names.most_names]:
            if lines[node] and (place := model.network.find(node)):
                name, curve = (
                    shortened(node_name(model, *place), LONGEST_NAME),
                    max(self.stretched(lines[node]), key=len),
                )
                self.names.place_along(name, tints[node], in_pixels(curve, to_pixels))

    def _paint_fit(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self.frame is None or not self.frame.curves:
            return
        project, curves = self.frame.project, self.frame.curves
        if project.network.activations[-1] == "linear":
            colored = [(THEME.colors.text, curves[0])]
        else:
            classes = class_indexes(project)[len(curves) == 1 :]
            colored = [(THEME.colors.of_class(index), curve) for index, curve in zip(classes, curves, strict=False)]
        for color, curve in colored:
            painter.setPen(pen(color, 2.2))
            painter.drawPolyline(polyline(curve, to_pixels))

    def draw(self, painter: QPainter, curves: Curves, to_pixels: QTransform) -> None:
        """Paint what `zero_curves` gave."""
        for curve in self.stretched(curves):
            painter.drawPolyline(polyline(curve, to_pixels))

    def stretched(self, curves: Curves) -> Curves:
        """With one axis, uprights come in shares of the plot's height, whatever that measures."""
        if self.frame is None or len(self.frame.cut.shown) != 1:
            return curves
        low, high = self.view_box.viewRange()[1]
        return [curve * (1, high - low) + (0, low) for curve in curves]


def dot_at(pixels: Array, point: QPointF, is_hidden: Array | bool = False) -> int | None:
    distances = np.where(is_hidden, np.inf, np.hypot(*(pixels - (point.x(), point.y())).T))
    return int(distances.argmin()) if len(pixels) and distances.min() <= REACH else None


def distance_to(curves: Curves, pixel: QPointF, to_pixels: QTransform) -> float:
    """From a pixel to the nearest of some polylines, in pixels."""
    nearest = np.inf
    for curve in curves:
        corners = in_pixels(curve, to_pixels) - (pixel.x(), pixel.y())
        nearest = min(nearest, np.hypot(*closest_on(segments_of([corners]), np.zeros(2)).T).min())
    return float(nearest)


def _upright_axis(frame: Frame) -> Axis:
    """For a model with no data."""
    output = frame.project.model.output
    if len(frame.cut.shown) == 2:
        return frame.cut.axes[1]
    if isinstance(output, Values) and output.columns:
        return target_axis(output.columns[frame.cut.target_among(len(output.columns))])
    return PROBABILITY
