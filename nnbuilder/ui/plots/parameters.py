"""The Parameters pane: each layer's weights and biases."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from nnbuilder.project.names import layer_name
from nnbuilder.ui.plots.base import Plot
from nnbuilder.ui.session import Session
from nnbuilder.ui.theme import THEME, faded, font
from nnbuilder.ui.widgets import Card, Follower, Readout, describe

NAME_WIDTH = 62
LEAST_LABELLED_HEIGHT = 12


class ParametersCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Parameters", "parameters")
        self._session = session
        self.total = Readout(right=True)
        self.plot = Plot("Parameters in each layer")
        self.bars: list[tuple[str, int, int]] = []
        """Each layer's name, weights and biases."""
        for side in self.plot.axes:
            self.plot.getPlotItem().hideAxis(side)
        self.plot.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self.plot.set_ranges((0, 1), (0, 1))
        self._layer = self.plot.add_layer(self._paint)
        self.header.addWidget(self.total)
        self.body.addWidget(self.plot, 1)
        Follower(self, self._refresh, session.edited, THEME.changed)

    def _refresh(self) -> None:
        model = self._session.project.model
        self.bars = [
            (layer_name(model, level), inputs * neurons, neurons)
            for level, (inputs, neurons) in enumerate(pairwise(model.layers), 1)
        ]
        totals = [f"{weights + biases:,}" for _, weights, biases in self.bars]
        self.total.setText(
            " + ".join(totals) + f" = {model.parameters:,}" if 1 < len(totals) <= 4 else f"{model.parameters:,} in all"
        )
        lines = [f"{name}: {weights:,} weights + {biases:,} biases" for name, weights, biases in self.bars]
        describe(
            self.plot,
            "Parameters in each layer",
            "\n".join(lines if len(lines) <= 24 else [*lines[:22], "…", lines[-1]]),
        )
        self._layer.update()

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        area, colors = to_pixels.mapRect(QRectF(0, 0, 1, 1)), THEME.colors
        painter.setFont(font(12 if area.height() >= 16 * len(self.bars) else 11))
        metrics, pitch = painter.fontMetrics(), min(area.height() / max(len(self.bars), 1), 24)
        counts = [f"{weights:,} + {biases:,}" for _, weights, biases in self.bars]
        if counts and area.width() > 330:
            counts[0] = f"{self.bars[0][1]:,} weights + {self.bars[0][2]:,} biases"
        room = area.width() - NAME_WIDTH - max(map(metrics.horizontalAdvance, counts), default=0) - 8
        unit = max(room, 10) / max([1, *(weights + biases for _, weights, biases in self.bars)])
        every = int(LEAST_LABELLED_HEIGHT // max(pitch, 0.1)) + 1
        for number, ((name, weights, biases), count) in enumerate(zip(self.bars, counts, strict=True)):
            bar = QRectF(
                area.left() + NAME_WIDTH, area.top() + (number + 0.15) * pitch, (weights + biases) * unit, 0.7 * pitch
            )
            painter.setPen(Qt.PenStyle.NoPen)
            for color, width in (faded(colors.accent, 0.4), bar.width()), (QColor(colors.accent), weights * unit):
                painter.setBrush(color)
                painter.drawRoundedRect(QRectF(bar.topLeft(), QPointF(bar.left() + width, bar.bottom())), 2, 2)
            if number % every == 0:
                baseline = max(bar.center().y() + metrics.capHeight() / 2, area.top() + metrics.capHeight() + 1)
                painter.setPen(colors.muted)
                painter.drawText(QPointF(area.left(), baseline), name)
                painter.setPen(colors.text)
                painter.drawText(QPointF(bar.right() + 6, baseline), count)
