"""The loss over two weights, as a map with contours. Its point is the network, and can be dragged."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.explain.loss_surface import LossSurface
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ARROWS, paint_focus_ring
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME, Colors, faded, scaled
from nnbuilder.ui.plots.base import Plot, inverse, pen, polyline
from nnbuilder.ui.render.contours import contours_of
from nnbuilder.ui.render.shading import SHADES, as_image, ramp

NAME = "Loss surface"
TIP = "The stronger the colour, the lower the loss. Drag the point, or use the arrow keys. The other weights stay put."
CONTOURS = 9
FLAT = 0.05
"""A loss that varies by much less than this share of itself is drawn as the plain that it is."""
MOST_DOTTED_STEPS = 40
KEY_STEP = 1 / 30
"""Of the way from the middle to the edge."""


class Relief(NamedTuple):
    """A surface, ready to paint."""

    surface: LossSurface
    image: QImage
    contours: list[Array]

    @classmethod
    def of(cls, surface: LossSurface, colors: Colors) -> "Relief":
        """The root spreads the contours of a bowl evenly, and leaves its floor some."""
        losses = np.nan_to_num(surface.losses, nan=1e30, posinf=1e30)
        heights = np.sqrt((losses - losses.min()) / max(np.ptp(losses), FLAT * losses.max(), 1e-30))
        image = as_image(ramp(colors.zero, colors.accent, 0.62)[((1 - heights) ** 1.5 * (SHADES - 1)).astype(np.intp)])
        contours = contours_of(heights, *((-reach, reach) for reach in surface.reach))
        levels = contours.multi_lines(np.arange(1, CONTOURS) / CONTOURS)
        return cls(surface, image, [np.asarray(line) for lines in levels for line in lines])


class SurfacePlot(Plot):
    pressed = Signal()
    moved = Signal(object)
    """To these two weights."""
    released = Signal()

    def __init__(self) -> None:
        super().__init__(NAME)
        self.setObjectName("loss_surface")
        describe(self, NAME, TIP)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        Resizer(self, lambda: self.axes["left"].setWidth(scaled(30)))
        self.set_axis("bottom")
        self.relief: Relief | None = None
        self.path, self._is_jump = np.empty((0, 2)), np.empty(0, bool)
        self._ground = self.add_layer(self._paint_ground)
        self._ground.setCacheMode(self._ground.CacheMode.DeviceCoordinateCache)
        self._trail = self.add_layer(self._paint_path, z=1)

    def show_relief(self, relief: Relief | None) -> None:
        before, self.relief = self.relief, relief
        if relief and (before is None or before.surface.reach != relief.surface.reach):
            self.set_ranges(*((-reach, reach) for reach in relief.surface.reach))
            for axis, reach in zip(self.axes.values(), relief.surface.reach, strict=True):
                places = np.array([-2, 0, 2]) * reach / 3
                axis.setTicks([[(place, f"{place:.4g}".replace("-", "−")) for place in places.tolist()]])
        self._ground.update()
        self._trail.update()

    def show_path(self, path: Array, is_jump: Array) -> None:
        self.path, self._is_jump = path, is_jump
        self._trail.update()

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        self._trail.update()

    @shielded
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._trail.update()

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit()
            self.mouseMoveEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            point = inverse(self.to_pixels()).map(event.position())
            self._move(np.array([point.x(), point.y()]))

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS or self.relief is None or not len(self.path):
            event.ignore()
            return
        self.pressed.emit()
        self._move(self.path[-1] + np.multiply(ARROWS[event.key()], self.relief.surface.reach) * (KEY_STEP, -KEY_STEP))
        self.released.emit()

    def _move(self, point: Array) -> None:
        if self.relief:
            edge = 0.9 * np.array(self.relief.surface.reach)  # Any further, and the map would zoom out.
            self.moved.emit(point.clip(-edge, edge).tolist())

    def _paint_ground(self, painter: QPainter, to_pixels: QTransform) -> None:
        if (relief := self.relief) is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setWorldTransform(to_pixels, combine=True)
        painter.drawImage(
            self.view_box.viewRect(), relief.image, QRectF(relief.image.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        )
        painter.restore()
        painter.setPen(pen(faded(THEME.colors.accent, 0.45)))
        for contour in relief.contours:
            painter.drawPolyline(polyline(contour, to_pixels))

    def _paint_path(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self.relief is None or not len(self.path):
            return
        colors, points = THEME.colors, polyline(self.path, to_pixels)
        jumps = np.flatnonzero(self._is_jump).tolist()
        painter.setPen(pen(colors.text, 1.3))
        for stretch in np.split(self.path, jumps):
            painter.drawPolyline(polyline(stretch, to_pixels))
        painter.setBrush(QColor(colors.text))
        for place in range(min(len(self.path), MOST_DOTTED_STEPS)):
            painter.drawEllipse(points.at(place), 1.2, 1.2)
        painter.setPen(pen(colors.muted, dashed=True))
        for place in jumps:
            painter.drawLine(QLineF(points.at(place - 1), points.at(place)))
        painter.setPen(pen(colors.surface, 2))
        painter.setBrush(QColor(colors.warning))
        painter.drawEllipse(QPointF(points.last()), 6, 6)
        if self.hasFocus():
            paint_focus_ring(painter, to_pixels.mapRect(self.view_box.viewRect()))
