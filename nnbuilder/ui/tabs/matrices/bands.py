"""Where each layer's five matrices stand."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from nnbuilder.project.products import SUMS, WEIGHTS, Cell

SIGN_WIDTH, ARROW_WIDTH = 13, 19
NAME_WIDTH, SHORT_NAME_WIDTH, LEAST_WIDTH_FOR_NAMES = 66, 26, 860
HEADING_HEIGHT, BAND_GAP = 17, 7
WIDEST_CELL, TALLEST_CELL = 46, 22
MOST_SPREAD = 16
"""A matrix with more columns than this gets no more width for them, and so becomes an image."""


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
    """One band for each layer, top to bottom. None is taller than the view, and their matrices line up."""
    weight_columns, data_columns = min(max(sizes[:-1]), MOST_SPREAD), min(rows, MOST_SPREAD)
    name_width = NAME_WIDTH if width >= LEAST_WIDTH_FOR_NAMES else SHORT_NAME_WIDTH
    room = width - name_width - 3 * SIGN_WIDTH - ARROW_WIDTH - 4
    cell = min(max(room / (weight_columns + 3 * data_columns + 1), 1), WIDEST_CELL)
    tallest = max(height - HEADING_HEIGHT - BAND_GAP, 40)
    bands, top = [], 0.0
    for level in range(1, len(sizes)):
        sources, neurons = sizes[level - 1 : level + 1]
        shapes = (neurons, sources), (sources, rows), (neurons, 1), (neurons, rows), (neurons, rows)
        heights = [min(count * min(max(cell * 0.8, 13), TALLEST_CELL), tallest) for count, _ in shapes]
        middle, left, boxes = top + HEADING_HEIGHT + max(heights) / 2, float(name_width), []
        for matrix, ((_, columns), tall) in enumerate(zip(shapes, heights, strict=True)):
            wide = min(columns, MOST_SPREAD) * cell
            left += weight_columns * cell - wide if matrix == WEIGHTS else 0
            boxes.append(QRectF(left, middle - tall / 2, wide, tall))
            left += wide + (ARROW_WIDTH if matrix == SUMS else SIGN_WIDTH)
        box = QRectF(0, top, width, HEADING_HEIGHT + max(heights) + BAND_GAP)
        bands.append(Band(level, box, QRectF(0, middle - 8, name_width - 2, 16), tuple(boxes), shapes))
        top = box.bottom()
    return bands
