"""Scores of several networks side by side, with their spread. Point at one to see it, click to take it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QTransform

from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ARROWS, ENTER
from nnbuilder.ui.kit.theme import THEME, faded, font
from nnbuilder.ui.plots.base import Plot, pen, polyline

Ticks = Sequence[tuple[float, str]]
REACH = 60


class Dot(NamedTuple):
    index_of_result: int
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    line: int | None = 0
    """Dots of one series that share this are joined."""
    is_hollow: bool = False


@dataclass(frozen=True)
class Figure:
    across: tuple[float, float] = (0, 1)
    up: tuple[float, float] = (0, 1)
    bottom_ticks: Ticks = ()
    left_ticks: Ticks = ()
    series: Mapping[str, Sequence[Dot]] = field(default_factory=dict)
    """By colour. The last is the one that the pointer picks from."""
    band: tuple[float, float] | None = None
    """The stretch of the upright axis that is good enough."""
    ringed: int | None = None
    ring_label: str = ""
    levels: Mapping[str, float] = field(default_factory=dict)
    """Dashed lines across the chart, by colour."""


class Chart(Plot):
    pointed = Signal(object)
    taken = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.figure = Figure()
        self.current: int | None = None
        self._layer = self.add_layer(self._paint)
        self.axes["left"].setWidth(42)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(90)

    def show_figure(self, figure: Figure) -> None:
        old, self.figure = self.figure, figure
        for side, ticks, before in (
            ("bottom", figure.bottom_ticks, old.bottom_ticks),
            ("left", figure.left_ticks, old.left_ticks),
        ):
            if ticks != before or not ticks:
                self.axes[side].setTicks([list(ticks)])
        self.set_ranges(figure.across, figure.up)
        self._layer.update()

    def point_at(self, index: int | None) -> None:
        """Mark a result, without emitting `pointed`."""
        self.current = index
        self._layer.update()

    @property
    def dots(self) -> Sequence[Dot]:
        return next(reversed(list(self.figure.series.values())), ())

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._nearest(event.position())
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor)
        if index is not None and index != self.current:
            self.pointed.emit(index)

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (index := self._nearest(event.position())) is not None:
            self.taken.emit(index)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        order, key = [dot.index_of_result for dot in sorted(self.dots, key=lambda dot: dot.x)], Qt.Key(event.key())
        if key in ENTER and self.current in order:
            self.taken.emit(self.current)
        elif key in ARROWS and order:
            place = order.index(self.current) + sum(ARROWS[key]) if self.current in order else 0
            self.pointed.emit(order[min(max(place, 0), len(order) - 1)])
        else:
            event.ignore()

    def _nearest(self, pixel: QPointF) -> int | None:
        """Height counts for little, so that pointing anywhere above or below a dot finds it."""
        offsets = {dot.index_of_result: self.to_pixels().map(QPointF(dot.x, dot.y)) - pixel for dot in self.dots}
        near = {index: abs(way.x()) + abs(way.y()) / 4 for index, way in offsets.items() if abs(way.x()) <= REACH}
        return min(near, key=near.__getitem__, default=None)

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        figure, colors, (left, right) = self.figure, THEME.colors, self.figure.across
        area = to_pixels.mapRect(self.view_box.viewRect())
        if figure.band:
            band = QRectF(QPointF(left, figure.band[0]), QPointF(right, figure.band[1]))
            painter.fillRect(to_pixels.mapRect(band), faded(colors.held_out, 0.14))
        painter.setPen(pen(colors.border))
        for level, _ in figure.left_ticks:
            painter.drawPolyline(polyline(np.array([(left, level), (right, level)]), to_pixels))
        for color, level in figure.levels.items():
            painter.setPen(pen(color, 1.4, dashed=True))
            painter.drawPolyline(polyline(np.array([(left, level), (right, level)]), to_pixels))
        centres = {dot.index_of_result: to_pixels.map(QPointF(dot.x, dot.y)) for dot in self.dots}
        if self.current in centres:
            x = centres[self.current].x()
            painter.fillRect(QRectF(x - 6, area.top(), 12, area.height()), faded(colors.text, 0.08))
        for color, dots in figure.series.items():
            _paint_series(painter, to_pixels, color, dots)
        if figure.ringed in centres:
            _paint_ring(painter, centres[figure.ringed], figure.ring_label, area)


def _paint_series(painter: QPainter, to_pixels: QTransform, color: str, dots: Sequence[Dot]) -> None:
    for order, line in enumerate(sorted({dot.line for dot in dots if dot.line is not None})):
        painter.setPen(pen(faded(color, 0.75), 1.4, dashed=order > 0))
        painter.drawPolyline(polyline(np.array([(dot.x, dot.y) for dot in dots if dot.line == line]), to_pixels))
    painter.setPen(pen(color, 1.3))
    for dot in dots:
        if dot.low is not None and dot.high is not None:
            ends = [to_pixels.map(QPointF(dot.x, y)) for y in (dot.low, dot.high)]
            painter.drawLine(*ends)
            for end in ends:
                painter.drawLine(end - QPointF(3, 0), end + QPointF(3, 0))
        painter.setBrush(QColor(THEME.colors.surface if dot.is_hollow else color))
        painter.drawEllipse(to_pixels.map(QPointF(dot.x, dot.y)), 2.8, 2.8)


def _paint_ring(painter: QPainter, centre: QPointF, label: str, area: QRectF) -> None:
    painter.setPen(pen(THEME.colors.text, 1.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, 7, 7)
    # The label stands at the far edge, where it hides no dots.
    painter.setFont(font(11, bold=True))
    way = 1 if centre.y() < area.center().y() else -1
    box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(label) + 8, 15)
    box.moveCenter(QPointF(centre.x(), area.center().y() + way * (area.height() - box.height()) / 2))
    painter.setPen(pen(THEME.colors.muted, dashed=True))
    painter.drawLine(centre + QPointF(0, 8 * way), box.center() - QPointF(0, 8 * way))
    box.moveLeft(min(max(box.left(), area.left()), area.right() - box.width()))
    painter.fillRect(box, faded(THEME.colors.surface, 0.8))
    painter.setPen(THEME.colors.text)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, label)


def score_axis(values: Sequence[float], is_share: bool) -> tuple[tuple[float, float], Ticks]:
    """The range and ticks for accuracies or R², in round steps that hold still while results come in."""
    low, high = max(min(values, default=0.5), -1.0), min(max(values, default=1.0), 1.0)
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if high - low <= 5 * step)
    last = int(np.ceil(max(high, low) / step - 1e-9))
    levels = [count * step for count in range(min(int(np.floor(low / step)), last - 2), last + 1)]
    margin = 0.07 * (levels[-1] - levels[0])
    return (levels[0] - margin, levels[-1] + margin), [(level, score_text(level, is_share, 0)) for level in levels]


def score_text(value: float, is_share: bool, decimals: int = 1) -> str:
    return f"{value:.{decimals}%}" if is_share else f"{value:.{decimals + 2}f}" if value > -10 else "< −10"
