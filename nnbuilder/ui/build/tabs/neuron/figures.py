"""The painted parts of the Neuron tab: the picture, and the activation with the data on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.explain.activity import Spread
from nnbuilder.explain.equations import number
from nnbuilder.ui.build.tabs.row_list import LEFT, RIGHT
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import pen, polyline

BINS = 36
MOST_DOTS = 60
MOST_STACKED_CLASSES = 10
LEAST_SUM = 3.0


class NeuronFigure(QWidget):
    """As wide as its height calls for, while the weights keep enough room."""

    aspect = 1.0

    def __init__(self, name: str) -> None:
        super().__init__()
        self.color = THEME.colors.accent
        self.setObjectName(name)
        self.setMinimumSize(40, 40)

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(round(110 * self.aspect), 40)


class NeuronPicture(NeuronFigure):
    def __init__(self) -> None:
        super().__init__("neuron_picture")
        self.image: QImage | None = None
        describe(self, "Picture", "What this node gives over the plot. For images, what it looks for.")

    def show_image(self, image: QImage | None) -> None:
        self.image = image
        self.update()

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.width(), self.height()) - 2
        box, outline = QRectF(1, 1, side, side), QPainterPath()
        outline.addRoundedRect(box, 8, 8)
        with painting(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, QColor(THEME.colors.panel))
            if self.image:
                painter.setClipPath(outline)
                painter.drawImage(box, self.image, QRectF(self.image.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
                painter.setClipping(False)
            painter.strokePath(outline, QPen(QColor(self.color), 2))


class Curve(NeuronFigure):
    """The activation, over a histogram of the training rows' sums by class."""

    aspect = 1.4

    def __init__(self) -> None:
        super().__init__("activation_curve")
        self.activation: str | None = None
        """None for an input, which has only the histogram."""
        self.spread: Spread | None = None
        tip = "The activation, from the sum to the output. The bars count the training rows at each sum, by class."
        describe(self, "Activation curve", tip)

    def span(self) -> tuple[float, float]:
        """The sums from edge to edge. It grows in steps, so that it stands still while training runs."""
        sums = self._sums()
        if self.activation in (None, "linear") and len(sums):
            margin = float(np.ptp(sums)) * 0.05 or abs(float(sums[0])) * 0.05 or 1.0
            return float(sums.min()) - margin, float(sums.max()) + margin
        reach = LEAST_SUM * 2 ** np.ceil(np.log2(np.abs(sums).max(initial=LEAST_SUM) / LEAST_SUM))
        return -reach, reach

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, frame = THEME.colors, QRectF(0, 0, self.width(), min(self.height(), self.width() / self.aspect))
        area, (low, high) = frame.adjusted(8, 8, -8, -scaled(16)), self.span()
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.panel))
            painter.drawRoundedRect(frame, 8, 8)
            self._paint_bars(painter, area, low, high)
            painter.setFont(font(10))
            if self.activation:
                self._paint_curve(painter, area, low, high)
            footer = QRectF(area.left(), area.bottom() + 1, area.width(), scaled(14))
            painter.setPen(colors.muted)
            painter.drawText(footer, LEFT, number(low, 3 + (abs(low) >= 1000)))
            painter.drawText(footer, RIGHT, number(high, 3 + (abs(high) >= 1000)))
            painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, "sum" if self.activation else "value")

    def _sums(self) -> Array:
        return self.spread.sums[np.isfinite(self.spread.sums)] if self.spread else np.empty(0)

    def _paint_bars(self, painter: QPainter, area: QRectF, low: float, high: float) -> None:
        if self.spread is None or not len(self._sums()):
            return
        bins = np.nan_to_num((self.spread.sums - low) / (high - low) * BINS).clip(0, BINS - 1).astype(np.intp)
        classes = self.spread.classes
        if classes is None or classes.max() >= MOST_STACKED_CLASSES:
            classes, tints = np.zeros_like(bins), [THEME.colors.faint]
        else:
            tints = [THEME.colors.of_class(index) for index in range(classes.max() + 1)]
        counts = np.bincount(classes * BINS + bins, minlength=len(tints) * BINS).reshape(-1, BINS)
        heights = counts / counts.sum(0).max() * area.height() * (0.55 if self.activation else 1)
        width = area.width() / BINS
        for tint, tops, sizes in zip(
            tints, (area.bottom() - heights.cumsum(0)).tolist(), heights.tolist(), strict=True
        ):
            color = faded(tint, 0.55)
            for place, (top, size) in enumerate(zip(tops, sizes, strict=True)):
                if size:
                    painter.fillRect(QRectF(area.left() + place * width, top, width - 0.6, size), color)

    def _paint_curve(self, painter: QPainter, area: QRectF, low: float, high: float) -> None:
        assert self.activation is not None
        sums, is_shared = np.linspace(low, high, 97), self.activation == "softmax"
        outputs = np.array([0.0, 1.0]) if is_shared else ACTIVATIONS[self.activation](sums)
        bottom, top = float(outputs.min()), float(outputs.max())
        across, up = area.width() / (high - low), -area.height() / (top - bottom or 1)
        to_pixels = QTransform(across, 0, 0, up, area.left() - low * across, area.bottom() - bottom * up)
        origin = to_pixels.map(QPointF(0, 0))
        painter.setPen(pen(THEME.colors.border))
        if low < 0 < high:
            painter.drawLine(QPointF(origin.x(), area.top()), QPointF(origin.x(), area.bottom()))
        if bottom <= 0 <= top:
            painter.drawLine(QPointF(area.left(), origin.y()), QPointF(area.right(), origin.y()))
        painter.setPen(THEME.colors.muted)
        painter.drawText(area.adjusted(0, -3, 0, 0), Qt.AlignmentFlag.AlignTop, ACTIVATIONS[self.activation].label)
        if not is_shared:
            painter.setPen(pen(self.color, 2))
            painter.drawPolyline(polyline(np.column_stack([sums, outputs]), to_pixels))
        elif self.spread:
            # Softmax depends on the other outputs too, so it has no one curve: each row is a dot.
            dots = np.nan_to_num(np.column_stack([self.spread.sums, self.spread.outputs]))
            painter.setPen(QPen(faded(self.color, 0.7), 3.5, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polyline(dots[:: len(dots) // MOST_DOTS + 1], to_pixels))
