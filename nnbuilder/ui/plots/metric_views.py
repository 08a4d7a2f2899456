"""Metrics as tables and as a plot."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QBrush, QColor, QImage, QMouseEvent, QPainter, QTransform

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.images import images_of
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.explain.prediction import value_text
from nnbuilder.model.axis import Axis
from nnbuilder.model.inputs import LARGEST
from nnbuilder.model.metrics import ClassMetrics, ValueMetrics
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.text_table import MOST_FITTED, ROW_HEIGHT, Cells, TextTable, row_number
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import Plot, in_pixels, pen, polyline
from nnbuilder.ui.plots.dots import DotsLayer, ring
from nnbuilder.ui.plots.drawing_pad import shaded
from nnbuilder.ui.plots.region_plot import dot_at

MOST_DOTS = 1_000
MOST_COLUMNS_SHOWN = 40
THUMBNAIL = 16
LOWEST_ROW = 11


class ConfusionTable(TextTable):
    """Its rows and its type shrink, if that brings every class into view."""

    def __init__(self) -> None:
        super().__init__("Confusion matrix", "Actual classes go down and predicted ones across.")
        self.setSelectionBehavior(TextTable.SelectionBehavior.SelectItems)
        self._metrics: ClassMetrics | None = None
        for header in self.horizontalHeader(), self.verticalHeader():
            header.setMinimumSectionSize(LOWEST_ROW)

    def show_metrics(self, metrics: ClassMetrics) -> None:
        self._metrics = metrics
        self.show_cells(confusion_cells(metrics))

    def fit(self, room: int, height: int) -> int:
        """Gives the width that it wants. Long class names give way, so that precision and recall stay in sight."""
        if self._metrics is None:
            return room
        names, largest = self._metrics.classes[:MOST_FITTED], f"{self._metrics.confusion.sum(1).max():,}"
        row_height = min((height - 2 * self.frameWidth()) // (self.cells.rows + 1), scaled(ROW_HEIGHT))
        row_height = row_height if row_height >= scaled(LOWEST_ROW) else scaled(ROW_HEIGHT)
        self.setFont(font(min((row_height - 2) * 100 // THEME.text_size, 12)))
        style = f"QHeaderView {{ font-size: {self.font().pixelSize()}px; }} QHeaderView::section {{ padding: 0 4px; }}"
        for header in self.horizontalHeader(), self.verticalHeader():
            if header.styleSheet() != style:
                header.setStyleSheet(style)
        self.horizontalHeader().setFixedHeight(row_height)
        self.verticalHeader().setDefaultSectionSize(row_height)
        advance, margin = self.fontMetrics().horizontalAdvance, row_height - 2
        for place in self.cells.rows, self.cells.rows + 1:
            self.setColumnWidth(place, advance(self.cells.headers[place]) + margin + 6)
        others = self.whole_size().width() + 14 - sum(map(self.columnWidth, range(len(names))))
        for place, name in enumerate(names):
            least = max(advance(largest), advance(name[:5])) + min(margin, 10)
            self.setColumnWidth(place, max(least, min(advance(name) + margin, (room - others) // len(names))))
        return min(self.whole_size().width() + 14, room)


def confusion_cells(metrics: ClassMetrics) -> Cells:
    """A row for each actual class and a column for each predicted one, then precision and recall."""
    names, counts, size = metrics.classes, metrics.confusion, len(metrics.classes)
    shares, totals = (metrics.precision, metrics.recall), counts.sum(1)

    def text(row: int, place: int) -> str:
        if place < size:
            return f"{counts[row, place]:,}"
        return "–" if np.isnan(share := shares[place - size][row]) else f"{share:.0%}"

    def ink(row: int, place: int) -> str | None:
        return THEME.colors.faint if place < size and not counts[row, place] else None

    def fill(row: int, place: int) -> QColor | None:
        if place >= size or not counts[row, place]:
            return None
        color = THEME.colors.positive if row == place else THEME.colors.negative
        return faded(color, 0.15 + 0.4 * counts[row, place] / totals[row])

    def tip(row: int, place: int) -> str:
        if place < size:
            return f"{counts[row, place]:,} of the {totals[row]:,} rows of {names[row]} were taken for {names[place]}."
        if place == size:
            return f"Precision: {counts[row, row]:,} of the {counts[:, row].sum():,} taken for {names[row]} are that."
        return f"Recall: {counts[row, row]:,} of the {totals[row]:,} rows of {names[row]} were found."

    return Cells((*names, "Precision", "Recall"), size, text, lambda place: True, ink, fill, tip, names.__getitem__)


def mistake_cells(metrics: ClassMetrics, places: Rows, data: Dataset) -> Cells:
    def text(line: int, place: int) -> str:
        at = int(places[line])
        if place == 2:
            return f"{metrics.confidence[at]:.0%}"
        return metrics.classes[int((metrics.predicted if place else metrics.actual)[at])]

    cells = Cells(("Actual", "Predicted", "Probability"), len(places), text, lambda place: place == 2)
    rows = metrics.rows[places]
    if not data.image_side:
        return _with_rows(cells, rows, data.table)
    return replace(_with_rows(cells, rows, Table(())), image=lambda line: _thumbnail(data, int(rows[line])))


def _thumbnail(data: Dataset, row: int) -> QImage:
    image = images_of(data, np.array([row]))[0]
    return shaded((image - image.min()) / (np.ptp(image) or 1)).scaled(THUMBNAIL, THUMBNAIL)


def miss_cells(metrics: ValueMetrics, table: Table) -> Cells:
    def text(line: int, place: int) -> str:
        actual, predicted = (float(each[metrics.worst[line]]) for each in (metrics.actual, metrics.predicted))
        return value_text((actual, predicted)[place], metrics.scale) if place < 2 else f"{predicted - actual:+.3g}"

    cells = Cells(("Actual", "Predicted", "Off by"), len(metrics.worst), text, lambda place: True)
    return _with_rows(cells, metrics.rows[metrics.worst], table)


def _with_rows(cells: Cells, rows: Rows, table: Table) -> Cells:
    """Each line goes on with the cells of its row."""
    own, columns = len(cells.headers), table.columns[:MOST_COLUMNS_SHOWN]
    return replace(
        cells,
        headers=(*cells.headers, *(column.name for column in columns)),
        text=lambda line, place: cells.text(line, place) if place < own else columns[place - own].text(rows[line]),
        is_number=lambda place: cells.is_number(place) if place < own else columns[place - own].kind == "number",
        ink=lambda line, place: None if place < own else THEME.colors.muted,
        row_name=lambda line: row_number(int(rows[line])),
    )


class AgreementPlot(Plot):
    """Predicted against actual. A perfect model puts every dot on the diagonal."""

    row_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Predicted against actual")
        describe(self, "Predicted against actual", "Dots off the diagonal are misses. Click one to see its row.")
        self.rows: Rows = np.empty(0, np.intp)
        self.places = np.empty((0, 2))
        self._marked: int | None = None
        self._layer, self._dots = self.add_layer(self._paint), DotsLayer(self, z=-1)
        self.add_layer(self._paint_diagonal, z=-2)
        self.set_axis("bottom", "actual")
        self.set_axis("left", "predicted")

    def show_metrics(self, metrics: ValueMetrics, marked: int | None) -> None:
        """Of many rows it shows an even share, and the worst."""
        some = np.union1d(np.arange(0, len(metrics.rows), len(metrics.rows) // MOST_DOTS + 1), metrics.worst[:20])
        self.rows, self._marked = metrics.rows[some], marked
        self.places = np.column_stack([metrics.actual[some], np.nan_to_num(metrics.predicted[some])]).clip(
            -LARGEST, LARGEST
        )
        low, high = _holding(Axis.around("", metrics.actual), self.places[:, 1])
        self.set_ranges((low, high), (low, high))
        style = pen(faded(THEME.colors.positive, 0)), QBrush(faded(THEME.colors.positive, 0.6))
        self._dots.show_dots(self.places, [style] * len(some), 4 if len(some) <= 400 else 3)
        self._layer.update()

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (dot := dot_at(in_pixels(self.places, self.to_pixels()), event.position())) is not None:
            self.row_clicked.emit(int(self.rows[dot]))

    def _paint_diagonal(self, painter: QPainter, to_pixels: QTransform) -> None:
        painter.fillRect(to_pixels.mapRect(self.view_box.viewRect()), THEME.colors.panel)
        painter.setPen(pen(THEME.colors.faint, 1, dashed=True))
        painter.drawPolyline(polyline(np.array(self.view_box.viewRange()).T, to_pixels))

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        ring(painter, in_pixels(self.places[self.rows == self._marked], to_pixels))


def _holding(axis: Axis, predicted: Array) -> tuple[float, float]:
    """The axis grows in steps to take in every prediction, so that it mostly holds still while training runs."""
    step = axis.high / 8 - axis.low / 8
    with np.errstate(over="ignore"):
        below, above = (
            np.ceil(max(beyond / step, 0)) * step
            for beyond in (axis.low - predicted.min(), predicted.max() - axis.high)
        )
    return max(axis.low - below, -2 * LARGEST), min(axis.high + above, 2 * LARGEST)
