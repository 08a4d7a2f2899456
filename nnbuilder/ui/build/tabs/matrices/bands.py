"""Where each layer's five matrices stand."""

from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF

from nnbuilder.explain.matrices import SUMS, WEIGHTS, Cell
from nnbuilder.ui.kit.theme import scaled

SIGN_WIDTH = 15
NAME_WIDTH, SHORT_NAME_WIDTH, LEAST_WIDTH_FOR_NAMES = 66, 27, 960
HEADING_HEIGHT, BAND_GAP = 17, 9
WIDEST_CELL, ROOMY_CELL, NARROWEST_NUMBERED = 54, 44, 24
TALLEST_CELL, LOWEST_CELL = 30, 14
MOST_SPREAD = 16
"""A matrix with more rows or columns than this gets no more room for them, and so becomes an image."""


@dataclass(frozen=True)
class Band:
    level: int
    box: QRectF
    name: QRectF
    boxes: tuple[QRectF, ...]
    shapes: tuple[tuple[int, int], ...]

    def cell_box(self, cell: Cell) -> QRectF:
        box, (rows, columns) = self.boxes[cell.matrix], self.shapes[cell.matrix]
        width, height = box.width() / columns, box.height() / rows
        return QRectF(box.left() + cell.column * width, box.top() + cell.row * height, width, height)

    def cell_at(self, point: QPointF) -> Cell | None:
        for matrix, (box, (rows, columns)) in enumerate(zip(self.boxes, self.shapes, strict=True)):
            if box.contains(point):
                row = min(int((point.y() - box.top()) / box.height() * rows), rows - 1)
                column = min(int((point.x() - box.left()) / box.width() * columns), columns - 1)
                return Cell(self.level, matrix, row, column)
        return None


def lay_out_bands(sizes: tuple[int, ...], rows: int, width: float, height: float) -> list[Band]:
    """One band for each layer, top to bottom. A band takes two lines where that gives its numbers room."""
    name_width = scaled(NAME_WIDTH if width >= scaled(LEAST_WIDTH_FOR_NAMES) else SHORT_NAME_WIDTH)
    sign, heading, gap = map(scaled, (SIGN_WIDTH, HEADING_HEIGHT, BAND_GAP))
    weight_columns, data_columns = min(max(sizes[:-1]), MOST_SPREAD), min(rows, MOST_SPREAD)
    slots = weight_columns, data_columns, 1, data_columns, data_columns
    counts = [(min(sources, MOST_SPREAD), min(neurons, MOST_SPREAD)) for sources, neurons in pairwise(sizes)]
    tall_in_two = sum((max(count) + count[1]) * scaled(LOWEST_CELL + 4) + 2 * heading + gap for count in counts)
    lines, cell = _lines(
        slots, width - name_width - 4, rows, ROOMY_CELL if tall_in_two <= height else NARROWEST_NUMBERED
    )
    all_rows = sum(max(count) + count[1] * (len(lines) - 1) for count in counts)
    filling = (height - len(counts) * (heading * len(lines) + gap)) / all_rows
    row_height = max(min(filling, cell * 0.7, scaled(TALLEST_CELL)), scaled(LOWEST_CELL))
    bands, top = [], 0.0
    for level, (sources, neurons) in enumerate(pairwise(sizes), 1):
        shapes = (neurons, sources), (sources, rows), (neurons, 1), (neurons, rows), (neurons, rows)
        heights = [min(count, MOST_SPREAD) * row_height for count, _ in shapes]
        if cell < scaled(NARROWEST_NUMBERED) or max(sources, neurons) > MOST_SPREAD:
            heights = [min(tall, max(height - heading - gap, 40)) for tall in heights]
        boxes, bottom = [], top
        for line in lines:
            tallest, left = max(heights[matrix] for matrix in line), float(name_width)
            for matrix in line:
                left += slots[matrix] * cell + sign * (matrix != WEIGHTS)
                wide, tall = min(shapes[matrix][1], MOST_SPREAD) * cell, heights[matrix]
                boxes.append(QRectF(left - wide, bottom + heading + (tallest - tall) / 2, wide, tall))
            bottom += heading + tallest
        name = QRectF(0, boxes[WEIGHTS].center().y() - heading / 2, name_width - 2, heading)
        bands.append(Band(level, QRectF(0, top, width, bottom + gap - top), name, tuple(boxes), shapes))
        top = bottom + gap
    return bands


def _lines(slots: tuple[int, ...], room: float, rows: int, wanted: int) -> tuple[list[range], float]:
    """Which matrices share a line, and the width of a cell. `slots` are the matrices' widths in cells."""
    sign, least = scaled(SIGN_WIDTH), scaled(NARROWEST_NUMBERED)
    one, two = (room - 4 * sign) / sum(slots), (room - 2 * sign) / max(sum(slots[:SUMS]), sum(slots[SUMS:]))
    if one < scaled(wanted) and two >= least and rows <= MOST_SPREAD:
        return [range(SUMS), range(SUMS, len(slots))], min(two, scaled(WIDEST_CELL))
    return [range(len(slots))], min(max(one, 1), scaled(WIDEST_CELL))
