"""The size of each layer's gradient over the epochs, on a scale of powers of ten."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.ui.build.loss import round_up
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.base import Plot, pen, polyline
from nnbuilder.ui.render.shading import SHADES, ramp

NAME = "Gradient by layer"
TIP = (
    "The root mean square of each layer's gradient on a batch of training rows. A layer with a tiny one hardly learns."
)
SMALLEST, LARGEST = 1e-16, 1e16
LABEL_WIDTH, LABEL_HEIGHT = 58, 12
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class GradientPlot(Plot):
    def __init__(self) -> None:
        super().__init__(NAME)
        self.setObjectName("gradient_sizes")
        describe(self, NAME, TIP)
        self.curves: list[Array] = []
        """For each layer, rows of an epoch and a power of ten."""
        self._powers: list[int] = []
        Resizer(self, lambda: self.axes["left"].setWidth(scaled(38)))
        self.set_axis("bottom", "epoch")
        self._layer = self.add_layer(self._paint)

    def show_sizes(self, sizes: Array | None) -> None:
        self.curves = []
        if sizes is not None and len(sizes):
            powers = np.log10(np.nan_to_num(sizes[:, 1:], nan=LARGEST).clip(SMALLEST, LARGEST))
            self.curves = [np.column_stack([sizes[:, 0], layer]) for layer in powers.T]
            high = math.ceil(powers.max())
            low = min(math.floor(powers.min()), high - 3)
            if (ticks := list(range(high, low - 1, -((high - low) // 5 + 1)))) != self._powers:
                self._powers = ticks
                self.axes["left"].setTicks([[(power, _power_text(power)) for power in ticks]])
            end, margin = round_up(max(sizes[-1, 0], 10)), (high - low) / 25
            share = LABEL_WIDTH / max(self.width() / scaled(100) * 100 - 45 - LABEL_WIDTH, LABEL_WIDTH)
            self.set_ranges((-end / 50, end * (1.02 + share)), (low - margin, high + margin))
            self.axes["bottom"].setTicks([[(each, f"{each:,.12g}") for each in (0, end / 2, end) if each % 1 == 0]])
        self._layer.update()

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        if not self.curves:
            return
        colors, area = THEME.colors, to_pixels.mapRect(self.view_box.viewRect())
        painter.setPen(pen(colors.border))
        for power in self._powers:
            height = to_pixels.map(QPointF(0, power)).y()
            painter.drawLine(QPointF(area.left(), height), QPointF(area.right(), height))
        count, shades = len(self.curves), ramp(colors.held_out, colors.accent)
        inks = [QColor(int(shades[int(place)])) for place in np.linspace(SHADES - 1, 0, count)[::-1]]
        ends = [to_pixels.map(QPointF(*curve[-1])) for curve in self.curves]
        for curve, end, ink in zip(self.curves, ends, inks, strict=True):
            painter.setPen(pen(ink, 1.5))
            painter.drawPolyline(polyline(curve, to_pixels))
            painter.setBrush(ink)
            painter.drawEllipse(end, 2, 2)
        painter.setFont(font(11))
        for layer, height in _label_heights([end.y() for end in ends], area).items():
            painter.setPen(inks[layer])
            box = QRectF(ends[layer].x() + 6, height - 20, LABEL_WIDTH, 40)
            name = "Output" if layer + 1 == count else f"Hidden {layer + 1}"
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, name)


def _label_heights(ends: list[float], area: QRectF) -> dict[int, float]:
    """Beside each curve's end, pushed apart. Where not all fit, the first layer and the last still get one."""
    line = scaled(LABEL_HEIGHT)
    room = max(int(area.height() // line), 2)
    named = np.unique(np.linspace(0, len(ends) - 1, min(room, len(ends))).round().astype(int)).tolist()
    named.sort(key=ends.__getitem__)
    steps = line * np.arange(len(named))
    pushed = np.maximum.accumulate(np.take(ends, named) - steps) + steps
    centred = np.maximum(pushed - np.mean(pushed - np.take(ends, named)), area.top() + line / 2 + steps)
    heights = dict(zip(named, centred.tolist(), strict=True))
    ceiling = area.bottom() + line / 2
    for layer in reversed(heights):
        heights[layer] = ceiling = min(heights[layer], ceiling - line)
    return heights


def _power_text(power: int) -> str:
    return f"{10.0**power:g}" if abs(power) < 4 else f"10{str(power).translate(RAISED)}"
