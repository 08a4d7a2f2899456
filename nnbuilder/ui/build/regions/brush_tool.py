"""What the mouse does on the plot while the brush is on."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QTransform

from nnbuilder.model.axis import Axis
from nnbuilder.project.edits.paint import can_paint, dab, erase, sketch
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import in_pixels, inverse, pen
from nnbuilder.ui.plots.points import points_on
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.state.live import Live
from nnbuilder.ui.state.session import Session

ERASER = -1
RADIUS = 16
"""In pixels."""
POINTS_PER_DAB = 3


class BrushTool:
    def __init__(self, session: Session, live: Live, plot: RegionPlot) -> None:
        self._session, self._live, self._plot = session, live, plot
        self.is_on = False
        self.choice = 0
        """A class's index, or `ERASER`."""
        self.tip: QPointF | None = None
        """Where the brush is, in the data's units."""
        self._last = QPointF()
        self._axes: tuple[Axis, ...] = ()
        self._gesture: object = None
        self._is_erasing = False
        self._rng = np.random.default_rng(0)
        self._layer = plot.add_layer(self._paint, z=9)
        plot.pointer_moved.connect(self.move_tip)

    def move_tip(self, point: QPointF | None) -> None:
        self.tip = point
        if self.is_on:
            self._layer.update()

    def press(self, point: QPointF, event: QMouseEvent) -> bool:
        if self.is_on:
            self.begin(point, erase=event.button() == Qt.MouseButton.RightButton)
        return self.is_on

    def drag(self, point: QPointF, event: QMouseEvent) -> None:
        self.go_on(point)

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        self._gesture = None

    def begin(self, point: QPointF, erase: bool = False) -> None:
        self._gesture, self._last, self._is_erasing = object(), point, erase or self.choice == ERASER
        self._axes = self._plot.frame.cut.axes if self._plot.frame else ()
        self._touch(point)

    def go_on(self, point: QPointF) -> None:
        to_pixels = self._plot.to_pixels()
        moved = to_pixels.map(point) - to_pixels.map(self._last)
        is_far = abs(moved.x()) >= 2 if self._is_sketching else moved.manhattanLength() >= RADIUS * 0.7
        if is_far and self._plot.view_box.viewRect().contains(point):
            self._touch(point)

    @property
    def _is_sketching(self) -> bool:
        data = self._session.project.data
        return not self._is_erasing and data is not None and data.task == "regression"

    def _touch(self, point: QPointF) -> None:
        project, cut, to_pixels = self._session.project, self._live.cut, self._plot.to_pixels()
        # A stroke belongs to the axes that were on show when it began.
        if project.data is None or cut.axes != self._axes or not can_paint(project, cut):
            return
        start, centre = np.array([(self._last.x(), self._last.y()), (point.x(), point.y())])
        self._last = point
        if self._is_erasing:
            # The dots on show may be a frame behind the rows, so they are worked out again.
            points = points_on(cut, project.data, project.split)
            distances = np.hypot(*(in_pixels(points.places, to_pixels) - in_pixels(centre, to_pixels)).T)
            rows = points.rows[(distances <= RADIUS) & ~points.is_hidden]
            self._session.apply("Erase", partial(erase, rows=rows), self._gesture)
        elif self._is_sketching:
            self._session.apply("Sketch", partial(sketch, cut=cut, start=start, end=centre), self._gesture)
        else:
            spray = self._rng.normal(0, RADIUS / 2.5, (POINTS_PER_DAB, 2)).clip(-RADIUS, RADIUS)
            bounds = np.array([(axis.low, axis.high) for axis in cut.axes]).T
            to_data = inverse(to_pixels)
            places = (centre + spray * (to_data.m11(), to_data.m22()))[:, : len(cut.shown)].clip(*bounds)
            self._session.apply("Paint", partial(dab, cut=cut, places=places, code=self.choice), self._gesture)

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        data, colors = self._session.project.data, THEME.colors
        if not self.is_on or self.tip is None or data is None:
            return
        is_erasing = self.choice == ERASER
        radius = RADIUS if is_erasing or data.classes else 4
        color = colors.text if is_erasing else colors.of_class(self.choice) if data.classes else colors.positive
        painter.setPen(pen(color, 1.5, dashed=is_erasing))
        painter.setBrush(faded(color, 0.15))
        painter.drawEllipse(to_pixels.map(self.tip), radius, radius)
