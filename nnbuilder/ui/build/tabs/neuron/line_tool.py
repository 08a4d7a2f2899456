"""Dragging and turning a first-layer neuron's line on the plot."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.project.edits.lines import Pivot, can_turn, has_lines, move_line, pivot_for, turn_line
from nnbuilder.project.edits.weights import weights_of
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.grip import Grip
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.plots.region_plot import REACH, distance_to
from nnbuilder.ui.render.frames import Curves
from nnbuilder.ui.render.shading import neuron_colors
from nnbuilder.ui.state.context import Context

HANDLE = 5.5
HANDLE_SHARE = 0.27
"""How far the turning handles are from the middle, as a share of the line's length."""
LEAST_LENGTH = 50
LEAST_DRAG = 3
SNAP_DEGREES = 15


@dataclass
class LineDrag:
    neuron: int
    start: QPointF
    pivot: Pivot | None
    """None while the line is moved rather than turned."""
    pointer: QPointF | None = None
    """None until the press has become a drag."""


class LineTool(QObject):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__(regions)
        self._session, self._selection, self._live = context.session, context.selection, context.live
        self._plot = regions.plot
        self._grip = Grip(self, context.session, context.trainer)
        self._drag: LineDrag | None = None
        self._layer = self._plot.add_layer(self._paint, z=10)
        regions.add_tool(self)

    def handles(self, neuron: object) -> list[QPointF]:
        """In the data's units: the middle of a neuron's line, and then, if it can be turned, a point on either side."""
        frame, curves = self._plot.frame, self._lines().get(neuron)
        if frame is None or not curves:
            return []
        curve = max(curves, key=len)
        if len(frame.cut.shown) == 1:
            return [QPointF(curve[0, 0], self._plot.view_box.viewRect().center().y())]
        if not can_turn(frame.project.model, frame.cut):
            return [QPointF(*curve[len(curve) // 2])]
        line = QLineF(*curve[0], *curve[-1])
        is_long = self._plot.to_pixels().map(line).length() >= LEAST_LENGTH
        return [line.pointAt(0.5 + side * HANDLE_SHARE) for side in (0, -1, 1)[: 3 if is_long else 1]]

    def press(self, point: QPointF, event: QMouseEvent) -> bool:
        project, frame = self._session.project, self._plot.frame
        if event.button() != Qt.MouseButton.LeftButton or frame is None or frame.cut is not self._live.cut:
            return False
        neuron, pivot = self._selection.selected, None
        if not self._handle_at(neuron, event.position()):
            neuron = self._line_at(event.position())
        if neuron is None or neuron not in project.network.ids[1]:
            return False
        if (handle := self._handle_at(neuron, event.position())) and can_turn(project.model, frame.cut):
            pivot = pivot_for(project, frame.cut, neuron, _array(self.handles(neuron)[0]), _array(handle))
        self._drag = LineDrag(neuron, event.position(), pivot)
        self._grip.take("Turn a line" if pivot else "Move a line", weights_of(project.network, neuron))
        return True

    def drag(self, point: QPointF, event: QMouseEvent) -> None:
        drag, cut = self._drag, self._live.cut
        if drag is None or (drag.pointer is None and (event.position() - drag.start).manhattanLength() < LEAST_DRAG):
            return
        self._selection.select(drag.neuron)
        if drag.pivot is None:
            # A line that left the plot could not be grabbed again.
            view = self._plot.view_box.viewRect()
            inner = view.adjusted(*(0.005 * np.array([view.width(), view.height(), -view.width(), -view.height()])))
            drag.pointer = QPointF(*_array(point).clip(_array(inner.topLeft()), _array(inner.bottomRight())))
            self._grip.change(partial(move_line, cut=cut, neuron=drag.neuron, point=_array(drag.pointer)))
        else:
            snaps = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            drag.pointer = self._snapped(drag.pivot, point) if snaps else point
            self._grip.change(
                partial(turn_line, cut=cut, neuron=drag.neuron, pivot=drag.pivot, handle=_array(drag.pointer))
            )

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self._grip.release()
        self._layer.update()
        if drag and drag.pointer is None:
            self._plot.clicked.emit(point, self._plot.row_at(event.position()))

    def _lines(self) -> dict[object, Curves]:
        frame = self._plot.frame
        if frame is None or not has_lines(frame.project.model):
            return {}
        if frame.project.network.output_level == 1:
            return {frame.project.network.ids[1][0]: frame.boundary}
        # Where the plot shows something else, the selected neuron's line can still be dragged.
        return {
            node: each
            for node, each in frame.lines.items()
            if self._plot.shows_lines or node == self._selection.selected
        }

    def _line_at(self, pixel: QPointF) -> int | None:
        """The selected line, if it is within reach, even where another crosses it."""
        lines = self._lines()
        own = next(iter(lines)) if len(lines) == 1 else self._selection.selected
        is_near = distance_to(self._plot.stretched(lines.get(own, ())), pixel, self._plot.to_pixels()) <= REACH
        return own if is_near and isinstance(own, int) else self._plot.line_at(pixel)

    def _handle_at(self, neuron: object, pixel: QPointF) -> QPointF | None:
        """The turning handle under the pointer."""
        to_pixels = self._plot.to_pixels()
        near = (each for each in self.handles(neuron)[1:] if QLineF(to_pixels.map(each), pixel).length() <= HANDLE + 4)
        return next(near, None)

    def _snapped(self, pivot: Pivot, point: QPointF) -> QPointF:
        to_pixels, centre = self._plot.to_pixels(), QPointF(*pivot.point)
        arm = QLineF(to_pixels.map(centre), to_pixels.map(point))
        angle = math.radians(round(arm.angle() / SNAP_DEGREES) * SNAP_DEGREES)
        across, down = (round(arm.length() * each, 9) for each in (math.cos(angle), -math.sin(angle)))
        return centre + QPointF(across / to_pixels.m11(), down / to_pixels.m22())

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        frame, drag, colors = self._plot.frame, self._drag, THEME.colors
        if frame is None:
            return
        ids = frame.project.network.ids
        if drag and drag.pointer is not None:
            shown = {drag.neuron: [QPointF(*drag.pivot.point), drag.pointer] if drag.pivot else [drag.pointer]}
        else:
            lit = ids[1][:1] if len(ids) == 2 else {self._selection.selected, self._selection.hovered}
            shown = {neuron: self.handles(neuron) for neuron in lit if isinstance(neuron, int)}
        for neuron, points in shown.items():
            if not points:
                continue
            tint = QColor(neuron_colors(ids[1], colors).get(neuron, colors.text) if len(ids) > 2 else colors.text)
            if len(ids) > 2 and not self._plot.shows_lines:
                painter.setPen(pen(tint, 1.5, dashed=True))
                self._plot.draw(painter, frame.lines.get(neuron, ()), to_pixels)
            for place, point in enumerate(points):
                painter.setPen(QPen(tint if place else QColor(colors.surface), 2))
                painter.setBrush(QColor(colors.surface) if place else tint)
                painter.drawEllipse(to_pixels.map(point), HANDLE + 1, HANDLE + 1)
                if place:
                    painter.drawEllipse(to_pixels.map(point), 1, 1)


def _array(point: QPointF) -> Array:
    return np.array([point.x(), point.y()])
