"""The Parameters pane: each layer's weights and biases."""

from itertools import pairwise

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from nnbuilder.model.names import counted, layer_name
from nnbuilder.ui.kit.controls import Card, Readout, describe
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import Plot
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.session import Session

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
        self.total.briefly = [f"{model.parameters:,} in all", f"{model.parameters:,}"]
        lines = [f"{name}: {weights:,} weights + {biases:,} biases" for name, weights, biases in self.bars]
        describe(
            self.plot,
            "Parameters in each layer",
            "\n".join(lines if len(lines) <= 24 else [*lines[:22], "…", lines[-1]]),
        )
        self._layer.update()

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        area = to_pixels.mapRect(QRectF(0, 0, 1, 1))
        if self.bars:
            is_roomy = area.height() >= scaled(LEAST_LABELLED_HEIGHT) * len(self.bars)
            (self._paint_rows if is_roomy else self._paint_columns)(painter, area)

    def _paint_rows(self, painter: QPainter, area: QRectF) -> None:
        pitch = min(area.height() / len(self.bars), scaled(24))
        painter.setFont(font(12 if pitch >= scaled(16) else 11))
        advance = painter.fontMetrics().horizontalAdvance
        name_width = max(advance(name) for name, _, _ in self.bars) + 10
        counts = [f"{weights:,} + {biases:,}" for _, weights, biases in self.bars]
        if area.width() > scaled(330):
            counts[0] = f"{counted(self.bars[0][1], 'weight')} + {counted(self.bars[0][2], 'bias', 'biases')}"
        if name_width + max(map(advance, counts)) + 30 > area.width():
            counts = [f"{weights + biases:,}" for _, weights, biases in self.bars]
        room = max(area.width() - name_width - max(map(advance, counts)) - 8, 0)
        for number, ((name, weights, biases), count) in enumerate(zip(self.bars, counts, strict=True)):
            line = QRectF(area.left(), area.top() + number * pitch, area.width(), pitch)
            lengths = [room * part / self._largest for part in (weights + biases, weights)]
            _paint_bar(
                painter,
                *(
                    QRectF(line.left() + name_width, line.top() + 0.15 * pitch, length, 0.7 * pitch)
                    for length in lengths
                ),
            )
            painter.setPen(THEME.colors.muted)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
            painter.setPen(THEME.colors.text)
            painter.drawText(line.adjusted(name_width + lengths[0] + 6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, count)

    def _paint_columns(self, painter: QPainter, area: QRectF) -> None:
        """Too many layers for a line each: they stand side by side, as on the canvas."""
        pitch, floor = area.width() / len(self.bars), area.bottom() - scaled(15)
        for number, (_, weights, biases) in enumerate(self.bars):
            heights = [(floor - area.top()) * part / self._largest for part in (weights + biases, weights)]
            _paint_bar(
                painter,
                *(QRectF(area.left() + number * pitch, floor - height, 0.8 * pitch, height) for height in heights),
            )
        painter.setFont(font(11))
        painter.setPen(THEME.colors.muted)
        side = Qt.AlignmentFlag
        texts = ["Hidden 1", f"up to {self._largest:,} each", "Output"]
        if painter.fontMetrics().horizontalAdvance("    ".join(texts)) > area.width():
            texts[::2] = "", ""
        for align, text in zip((side.AlignLeft, side.AlignHCenter, side.AlignRight), texts, strict=True):
            painter.drawText(area, align | side.AlignBottom, text)

    @property
    def _largest(self) -> int:
        return max([1, *(weights + biases for _, weights, biases in self.bars)])


def _paint_bar(painter: QPainter, whole: QRectF, weights: QRectF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for color, box in (faded(THEME.colors.accent, 0.4), whole), (QColor(THEME.colors.accent), weights):
        painter.setBrush(color)
        painter.drawRoundedRect(box, 2, 2)
