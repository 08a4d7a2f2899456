"""What all pyqtgraph plots here share: the theme, plain-text labels, and cheap repaints."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QGraphicsItem

from nnbuilder.engine.calls import Array
from nnbuilder.model.names import shortened
from nnbuilder.ui.kit.controls import as_html
from nnbuilder.ui.kit.guard import contained
from nnbuilder.ui.kit.theme import THEME, font, scaled

FARTHEST_PIXEL = 1e5
FARTHEST_MEASURED = 1e15
"""Distances in pixels get squared, which must not overflow."""
LONGEST_TITLE = 28
PICTURE = "picture"
"""A widget that is not a `Plot` sets this property to be offered as a picture too."""


class Plot(pg.PlotWidget):
    """A plot whose range is set by the code, not by the mouse."""

    def __init__(self, name: str) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setMinimumHeight(40)
        self.view_box = self.getPlotItem().getViewBox()
        self.view_box.setMouseEnabled(False, False)
        self.view_box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 5, 7, 0)
        self.axes = {side: self.getPlotItem().getAxis(side) for side in ("bottom", "left")}
        self._titles = dict.fromkeys(self.axes, "")
        for axis in self.axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=0, maxTickLevel=0, maxTextLevel=0, tickTextOffset=4)
            axis.setTickDensity(1.3)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.axes["bottom"].setStyle(hideOverlappingLabels=12)
        self._take_theme()
        THEME.changed.connect(self._take_theme)

    def set_ranges(self, across: Sequence[float], up: Sequence[float]) -> None:
        if [list(across), list(up)] != self.view_box.viewRange():
            self.view_box.setRange(xRange=across, yRange=up, padding=0)
            self.view_box.updateMatrix()  # Or the mouse would be placed by the old ranges until the next paint.

    def set_axis(self, side: str, title: str = "", names: Sequence[str] = ()) -> None:
        """With `names`, those stand at 0, 1, 2, … in place of numbers."""
        title = shortened(title, LONGEST_TITLE)
        axis, self._titles[side] = self.axes[side], title
        short = [shortened(name, 14) for name in names]
        axis.setTicks([list(enumerate(short))[:: len(short) // 12 + 1]] if names else None)
        self._show_title(side)

    def add_layer(self, paint: "Painting", z: float = 0) -> "PaintLayer":
        layer = PaintLayer(self.view_box, paint)
        layer.setZValue(z)
        self.view_box.addItem(layer, ignoreBounds=True)
        return layer

    def to_pixels(self) -> QTransform:
        """From the data's units to this widget's pixels."""
        transform: QTransform = self.view_box.childGroup.sceneTransform() * self.viewportTransform()
        return transform

    def _take_theme(self) -> None:
        self.setBackground(THEME.colors.surface)
        for side, axis in self.axes.items():
            axis.setPen(THEME.colors.surface)
            axis.setTickPen(THEME.colors.border)
            axis.setTextPen(THEME.colors.muted)
            axis.setStyle(tickFont=font(11))
            self._show_title(side)

    def _show_title(self, side: str) -> None:
        axis, title = self.axes[side], self._titles[side]
        axis.setLabel(as_html(title) if title else None, color=THEME.colors.muted, **{"font-size": f"{scaled(12)}px"})
        axis.showLabel(bool(title))
        if side == "bottom":
            axis.setHeight(scaled(33 if title else 19))


Painting = Callable[[QPainter, QTransform], object]
"""Paints in pixels; the transform takes the data's units there."""


class PaintLayer(pg.GraphicsObject):
    """Covers a plot's whole view and paints it through a function. Call `update` to repaint."""

    def __init__(self, view_box: Any, paint: Painting) -> None:
        super().__init__()
        self._view_box = view_box
        self._paint = paint
        self._bounds = QRectF()
        self.viewRangeChanged()

    def viewRangeChanged(self, *_: object) -> None:
        self.prepareGeometryChange()
        self._bounds = self._view_box.viewRect()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        # In the data's units a pen would be stretched out of shape.
        to_pixels = self._view_box.childGroup.transform()
        painter.setWorldTransform(inverse(to_pixels), combine=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        with contained():
            self._paint(painter, to_pixels)


def pen(color: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    result = QPen(QColor(color), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.BevelJoin)
    if dashed:
        result.setDashPattern([5 / width, 3 / width])
    return result


def inverse(to_pixels: QTransform) -> QTransform:
    """Qt's own takes a scale below 1e-12 for zero, which is what a column that spans 1e15 has."""
    across, up = to_pixels.m11() or 1.0, to_pixels.m22() or 1.0
    return QTransform(1 / across, 0, 0, 1 / up, -to_pixels.dx() / across, -to_pixels.dy() / up)


def in_pixels(points: Array, to_pixels: QTransform) -> Array:
    with np.errstate(over="ignore"):  # An outlier, or a frame of the data before, may lie any distance off the plot.
        pixels: Array = points * (to_pixels.m11(), to_pixels.m22()) + (to_pixels.dx(), to_pixels.dy())
    return pixels.clip(-FARTHEST_MEASURED, FARTHEST_MEASURED)


def polyline(points: Array, to_pixels: QTransform) -> QPolygonF:
    """Points × 2 in the data's units, ready for `drawPolyline`."""
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(points))
    if len(points):
        pg.functions.ndarray_from_qpolygonf(polygon)[:] = in_pixels(points, to_pixels).clip(
            -FARTHEST_PIXEL, FARTHEST_PIXEL
        )
    return polygon
