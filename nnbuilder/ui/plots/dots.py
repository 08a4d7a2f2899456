"""Painting rows as dots. Each kind of dot is painted once, and then stamped."""

from collections.abc import Iterable, Sequence

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QPainter, QPen, QPixmap, QTransform

from nnbuilder.data.dataset import Dataset
from nnbuilder.engine.calls import Array
from nnbuilder.ui.kit.guard import is_svg
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.base import FARTHEST_PIXEL, Plot, in_pixels, pen
from nnbuilder.ui.plots.points import Points, point_styles

STAMPS_IN_A_ROW = 64


Style = tuple[QPen, QBrush]


def paint_dots(painter: QPainter, pixels: Array, styles: Iterable[Style], size: float) -> None:
    """One by one, as shapes. That is slower than `Dots`, but sharp at any scale and safe on any thread."""
    for (x, y), (outline, fill) in zip(pixels.tolist(), styles, strict=True):
        painter.setPen(pen(outline.color(), outline.widthF() * min(size / 6.5, 1)))
        painter.setBrush(fill)
        painter.drawEllipse(QPointF(x, y), size / 2, size / 2)


class Dots:
    def __init__(self, styles: Sequence[Style], size: float, pixel_ratio: float) -> None:
        kinds = {id(style): style for style in styles}
        numbers = {key: number for number, key in enumerate(kinds)}
        cell = int((size + 3) * pixel_ratio)
        self._sheet = QPixmap(cell * STAMPS_IN_A_ROW, cell * (len(kinds) // STAMPS_IN_A_ROW + 1))
        self._sheet.fill(Qt.GlobalColor.transparent)
        down, across = np.divmod(np.arange(len(kinds)), STAMPS_IN_A_ROW)
        corners = np.column_stack([across, down]) * cell
        with QPainter(self._sheet) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(pixel_ratio, pixel_ratio)
            paint_dots(painter, (corners + cell / 2) / pixel_ratio, kinds.values(), size)
        self._sources = corners[[numbers[id(style)] for style in styles]].reshape(-1, 2)
        self._shape = (cell, cell, 1 / pixel_ratio, 1 / pixel_ratio, 0, 1)
        self._styles, self._size, self._pixel_ratio = styles, size, pixel_ratio
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)

    def paint(self, painter: QPainter, pixels: Array, order: Array | slice = slice(None)) -> None:
        """`pixels` has a place for every dot, and `order` picks those to paint."""
        places = pixels[order].clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
        # In an exported picture, stamps would be blurred, or embed their whole sheet each.
        if is_svg(painter) or painter.device().devicePixelRatioF() != self._pixel_ratio:
            paint_dots(painter, places, (self._styles[dot] for dot in np.arange(len(pixels))[order]), self._size)
        elif len(places):
            self._fragments.resize(len(places))
            fields = self._fragments.ndarray()
            fields[:, :2], fields[:, 2:4], fields[:, 4:] = places, self._sources[order], self._shape
            painter.drawPixmapFragments(*self._fragments.drawargs(), self._sheet)  # type: ignore[call-arg]


class DotsLayer:
    """Dots on a plot, at places in the data's units."""

    def __init__(self, plot: Plot, z: float) -> None:
        self._plot, self._layer = plot, plot.add_layer(self._paint, z)
        self.show_dots(np.empty((0, 2)), [], 0)

    def show_dots(self, places: Array, styles: Sequence[Style], size: float) -> None:
        self._places, self._dots = places, Dots(styles, size, self._plot.devicePixelRatioF())
        self._layer.update()

    def show_points(self, points: Points | None, data: Dataset | None, by_value: bool, size: float) -> None:
        styles = point_styles(points, data, by_value) if points and data else []
        self.show_dots(points.places if points and data else np.empty((0, 2)), styles, size)

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        self._dots.paint(painter, in_pixels(self._places, to_pixels))


class DotsCache:
    """Keeps a view's dots until their rows, their size or the theme changes."""

    def __init__(self) -> None:
        self._kept: tuple[object, Dots] | None = None

    def get(self, points: Points | None, data: Dataset | None, size: float, pixel_ratio: float) -> Dots:
        key = points, THEME.colors, THEME.shows_held_out, size, pixel_ratio
        if self._kept is None or self._kept[0] != key:
            self._kept = key, Dots(point_styles(points, data) if points and data else [], size, pixel_ratio)
        return self._kept[1]


def ring(painter: QPainter, pixels: Array) -> None:
    """Mark the dots at these pixels as picked."""
    for x, y in pixels:
        paint_ring(painter, QPointF(x, y), THEME.colors.text, 6)


def paint_ring(painter: QPainter, centre: QPointF, color: str, radius: float) -> None:
    """With a halo, so that it shows among dots of any colour."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for tint, width in (THEME.colors.surface, radius * 2 / 3), (color, radius / 3):
        painter.setPen(pen(tint, width))
        painter.drawEllipse(centre, radius, radius)
