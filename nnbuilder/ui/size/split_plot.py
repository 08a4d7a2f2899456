"""The plot on which one input is split into ranges."""

import math
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QTransform

from nnbuilder.data.table import number_text
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.plots.tags import paint_tag

GRIP = 7


class SplitPlot(RegionPlot):
    """A click places a split, a drag moves it, and a right-click or a drag off the plot removes it."""

    placed = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._splits: list[float] = []
        self._held: float | None = None
        self._is_dragging = False
        self._marks = self.add_layer(self._paint_splits, z=4)
        self.tools.append(self)
        self.pointer_moved.connect(self._show_cursor)

    def show_splits(self, splits: tuple[float, ...]) -> None:
        if not self._is_dragging:
            self._splits = list(splits)
            self._marks.update()

    def press(self, point: QPointF, event: QMouseEvent) -> bool:
        near = self._split_near(point)
        self._splits = [split for split in self._splits if split != near]
        if event.button() == Qt.MouseButton.LeftButton:
            self._is_dragging, self._held = True, self._rounded(point.x()) if near is None else near
            self._marks.update()
        elif near is not None:
            self.placed.emit(tuple(self._splits))
        return self._is_dragging

    def drag(self, point: QPointF, event: QMouseEvent) -> None:
        self._held = self._rounded(point.x()) if self.view_box.viewRect().contains(point) else None
        self._marks.update()

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        splits = self._shown()
        self._is_dragging, self._held = False, None
        self.placed.emit(tuple(splits))

    def _shown(self) -> list[float]:
        return sorted(self._splits if self._held is None else [*self._splits, self._held])

    def _split_near(self, point: QPointF) -> float | None:
        nearest = min(self._splits, key=lambda split: abs(split - point.x()), default=None)
        return nearest if nearest is not None and abs(nearest - point.x()) * self.to_pixels().m11() <= GRIP else None

    def _rounded(self, x: float) -> float:
        """The roundest number within a few pixels, so that a split at 0 is easy to hit."""
        reach = 3 / self.to_pixels().m11()
        finest = -math.floor(math.log10(reach))
        return (
            next(near for digits in range(finest - 3, finest + 1) if abs((near := round(x, digits)) - x) <= reach) + 0.0
        )

    def _show_cursor(self, point: QPointF | None) -> None:
        is_on_split = self._is_dragging or (point is not None and self._split_near(point) is not None)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor if is_on_split else Qt.CursorShape.CrossCursor)

    def _paint_splits(self, painter: QPainter, to_pixels: QTransform) -> None:
        area, colors = to_pixels.mapRect(self.view_box.viewRect()), THEME.colors
        places = {split: to_pixels.map(QPointF(split, 0)).x() for split in self._shown()}
        for left, right in list(pairwise([*places.values(), area.right()]))[::2]:
            painter.fillRect(QRectF(left, area.top(), right - left, area.height()), faded(colors.accent, 0.05))
        for order, (split, x) in enumerate(places.items()):
            painter.setPen(pen(colors.accent, 1.6, dashed=True))
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            paint_tag(painter, QPointF(x, area.top() + 12 + 18 * (order % 2)), number_text(split), colors.accent, 12)
