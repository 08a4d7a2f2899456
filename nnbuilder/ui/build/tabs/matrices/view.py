"""The coloured matrices. Small ones show their numbers, and large ones are images."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.explain.matrices import BIASES, INPUTS, OUTPUTS, SUMS, SYMBOLS, WEIGHTS, Cell, Products, shape_text
from nnbuilder.model.names import layer_name
from nnbuilder.model.units import is_scaled
from nnbuilder.ui.build.tabs.matrices.bands import (
    HEADING_HEIGHT,
    LOWEST_CELL,
    NARROWEST_NUMBERED,
    SIGN_WIDTH,
    Band,
    lay_out_bands,
)
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ARROWS, ENTER, paint_focus_ring
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.plots.diagram.painter import first_that_fits
from nnbuilder.ui.render.shading import as_image, signed_pixels
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.selection import Selection

CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
SIGNS = "·", "+", "=", "→"
MOST_IMAGE_SIDE = 256
LEAST_RULED = 7


class MatrixView(QAbstractScrollArea):
    cell_changed = Signal()

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self.products: Products | None = None
        self.bands: list[Band] = []
        self.cell: Cell | None = None
        """The one that is pointed at, here or by its edge on the canvas."""
        self._is_own_cell = False
        self._pictures: dict[int, QPixmap] = {}
        self.setObjectName("matrices")
        describe(self, "Matrices", "Point at a cell, or use the arrow keys, to see how it comes about.")
        self.setToolTip("")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(16)
        self.setMinimumHeight(40)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        Follower(self, self._follow_hover, selection.hover_changed)
        Follower(self, self._arrange, THEME.changed)

    def show_products(self, products: Products) -> None:
        before, self.products = self.products, products
        if before is None or (before.model.network.ids, before.x.shape) != (
            products.model.network.ids,
            products.x.shape,
        ):
            self.point_at(None)
        self._arrange()

    def point_at(self, cell: Cell | None) -> None:
        if cell != self.cell:
            self.cell, was_own, self._is_own_cell = cell, self._is_own_cell, cell is not None
            if cell or was_own:
                self._selection.hover(self.products.target(cell) if self.products and cell else None)
            self.cell_changed.emit()
            self.viewport().update()

    def reveal(self, cell: Cell) -> None:
        """Its whole band if there is room, and the cell itself in any case."""
        band, bar = self.bands[cell.level - 1], self.verticalScrollBar()
        for box in band.box, band.cell_box(cell):
            bar.setValue(round(min(max(bar.value(), box.bottom() - self.viewport().height()), box.top())))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        in_sight = [
            band for band in self.bands if band.box.intersects(QRectF(self.viewport().rect()).translated(0, top))
        ]
        with painting(self.viewport()) as painter:
            painter.fillRect(event.rect(), THEME.colors.surface)
            painter.translate(0, -top)
            self._pictures = {band.level: self._pictures.get(band.level) or self._picture(band) for band in in_sight}
            for band in in_sight:
                painter.drawPixmap(band.box.topLeft(), self._pictures[band.level])
                self._paint_lit(painter, band)
            if self.hasFocus():
                paint_focus_ring(painter, self.viewport().rect().translated(0, top))

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position() + QPointF(0, self.verticalScrollBar().value())
        self.point_at(next((band.cell_at(point) for band in self.bands if band.box.contains(point)), None))

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._select()

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in ARROWS and self.bands:
            cell = self._beside(self.cell, *ARROWS[key]) if self.cell else Cell(1, WEIGHTS, 0, 0)
            self.point_at(cell)
            self.reveal(cell)
        elif key in ENTER:
            self._select()
        else:
            super().keyPressEvent(event)

    @shielded
    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.point_at(None)
        return super().viewportEvent(event)

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.bands and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.point_at(first := Cell(1, WEIGHTS, 0, 0))
            self.reveal(first)
        self.viewport().update()

    @shielded
    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.point_at(None)
        self.viewport().update()

    @shielded
    def hideEvent(self, event: QHideEvent) -> None:
        self.point_at(None)

    def _select(self) -> None:
        if self.products and self.cell:
            target = self.products.target(self.cell)
            self._selection.select(target[1] if isinstance(target, tuple) else target)

    def _beside(self, cell: Cell, right: int, down: int) -> Cell:
        """Past a matrix's edge lies the next matrix, or the next layer's."""
        level, matrix, row, column = cell.level, cell.matrix, cell.row + down, cell.column + right
        rows, columns = self.bands[level - 1].shapes[matrix]
        if not 0 <= column < columns and 0 <= matrix + right < len(SYMBOLS):
            matrix += right
            column = 0 if right > 0 else self.bands[level - 1].shapes[matrix][1]
        if not 0 <= row < rows and 0 < level + down <= len(self.bands):
            level += down
            row = 0 if down > 0 else self.bands[level - 1].shapes[matrix][0]
        rows, columns = self.bands[level - 1].shapes[matrix]
        return Cell(level, matrix, min(max(row, 0), rows - 1), min(max(column, 0), columns - 1))

    def _arrange(self) -> None:
        if self.products is None:
            return
        view, bar = self.viewport(), self.verticalScrollBar()
        # Whether the scroll bar shows must not change the layout, which could then make it come and go for ever.
        width = self.width() - bar.sizeHint().width()
        self.bands = lay_out_bands(self.products.model.layers, self.products.x.shape[1], width, view.height())
        self._pictures = {}
        bar.setRange(0, max(round(self.bands[-1].box.bottom()) - view.height(), 0))
        bar.setPageStep(view.height())
        view.update()

    def _follow_hover(self) -> None:
        hovered, products = self._selection.hovered, self.products
        if products and not (self.cell and products.target(self.cell) == hovered):
            self.cell, self._is_own_cell = products.cell_of(hovered) if isinstance(hovered, tuple) else None, False
            if self.cell:
                self.reveal(self.cell)
            self.cell_changed.emit()
        self.viewport().update()

    def _picture(self, band: Band) -> QPixmap:
        """Kept until the numbers change, so that pointing and scrolling are cheap."""
        assert self.products is not None
        colors, model, ratio = THEME.colors, self.products.model, self.devicePixelRatioF()
        picture = QPixmap((band.box.size() * ratio).toSize())
        picture.setDevicePixelRatio(ratio)
        picture.fill(colors.surface)
        matrices, sign, tall = self.products.matrices(band.level), scaled(SIGN_WIDTH), scaled(HEADING_HEIGHT)
        with QPainter(picture) as painter:
            painter.translate(-band.box.topLeft())
            painter.setFont(font(12, bold=True))
            short = "Out" if band.level == model.network.output_level else f"H{band.level}"
            first_that_fits(painter, band.name, colors.text, layer_name(model, band.level), short, str(band.level))
            for place, (box, values) in enumerate(zip(band.boxes, matrices, strict=True)):
                heading = QRectF(box.left() - sign / 2, box.top() - tall, box.width() + sign, tall)
                painter.setFont(font(11))
                first_that_fits(painter, heading, colors.muted, *self._headings(band.level, place, values))
                if place:
                    painter.setFont(font(13, bold=True))
                    painter.drawText(QRectF(box.left() - sign, box.top(), sign, box.height()), CENTRE, SIGNS[place - 1])
                _paint_matrix(painter, box, values)
        return picture

    def _headings(self, level: int, matrix: int, values: Array) -> list[str]:
        """From the fullest form to the shortest."""
        assert self.products is not None
        symbol, shape = SYMBOLS[matrix], shape_text(values)
        activation = ACTIVATIONS[self.products.model.network.activations[level - 1]].label
        inputs = "X, scaled" if level == 1 and is_scaled(self.products.model) else symbol
        full = {INPUTS: inputs, OUTPUTS: f"A = {activation}(Z)"}.get(matrix, symbol)
        return [f"{full}  {shape}", f"{symbol} {shape}", symbol]

    def _paint_lit(self, painter: QPainter, band: Band) -> None:
        assert self.products is not None
        cell, hovered, level = self.cell, self._selection.hovered, band.level
        used: list[tuple[int, int | None, int | None]] = []
        if cell and cell.level == level and cell.matrix == SUMS:
            used = [(WEIGHTS, cell.row, None), (INPUTS, None, cell.column), (BIASES, cell.row, 0)]
        elif cell and cell.level == level and cell.matrix == OUTPUTS:
            used = [(SUMS, cell.row, cell.column)]
        elif cell is None and isinstance(hovered, int) and (place := self.products.model.network.find(hovered)):
            own = [(matrix, place[1], None) for matrix in (WEIGHTS, BIASES, SUMS, OUTPUTS)]
            feeds = [(WEIGHTS, None, place[1]), (INPUTS, place[1], None)]
            used = [*own] if place[0] == level else [*feeds] if place[0] == level - 1 else []
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(THEME.colors.accent, 2))
        for matrix, row, column in used:
            rows, columns = band.shapes[matrix]
            last = Cell(level, matrix, rows - 1 if row is None else row, columns - 1 if column is None else column)
            painter.drawRect(band.cell_box(Cell(level, matrix, row or 0, column or 0)).united(band.cell_box(last)))
        if cell and cell.level == level:
            box = band.cell_box(cell)
            grow = max(3 - min(box.width(), box.height()) / 2, 0)
            painter.setPen(pen(THEME.colors.text, 2))
            painter.drawRect(box.adjusted(-grow, -grow, grow, grow))


def _cell_text(value: float, letters: int) -> str:
    """With as many decimals, up to two, as fit in this many letters beside a sign. A whole number has none."""
    size = abs(value)
    if not np.isfinite(size):
        return "…"
    texts = [f"{size:.{decimals}f}" for decimals in ((2, 1, 0) if round(size, 6) % 1 else (0,))]
    text = next((text for text in texts if len(text) <= letters), f"{size:.0e}".replace("e+0", "e").replace("+", ""))
    return "−" * (value < 0) + text if float(text) else "0"


def _paint_matrix(painter: QPainter, box: QRectF, values: Array) -> None:
    colors, (rows, columns) = THEME.colors, values.shape
    width, height = box.width() / columns, box.height() / rows
    is_numbered = width >= scaled(NARROWEST_NUMBERED) and round(height) >= scaled(LOWEST_CELL)
    seen = np.nan_to_num(values[:: rows // MOST_IMAGE_SIDE + 1, :: columns // MOST_IMAGE_SIDE + 1])
    # In an image, a few outliers would leave the rest blank.
    full = np.abs(seen).max() if is_numbered else 2.5 * np.abs(seen).mean()
    shades = seen / max(full, 1.0 if is_numbered else 1e-12)
    painter.drawImage(box, as_image(signed_pixels(shades, colors, 0.65 if is_numbered else 1)))
    if min(width, height) >= LEAST_RULED:
        painter.setPen(pen(colors.surface))
        painter.drawLines([QLineF(x, box.top(), x, box.bottom()) for x in box.left() + width * np.arange(1, columns)])
        painter.drawLines([QLineF(box.left(), y, box.right(), y) for y in box.top() + height * np.arange(1, rows)])
    painter.setPen(pen(colors.border))
    painter.drawRect(box)
    if is_numbered:
        is_large = width >= scaled(44) and height >= scaled(18)
        painter.setFont(font(13 if is_large else 11 if width >= scaled(26) else 10))
        letters = 4 if painter.fontMetrics().horizontalAdvance("−0.00") + 2 <= width else 3
        painter.setPen(colors.text)
        for row, numbers in enumerate(values.tolist()):
            for column, value in enumerate(numbers):
                cell = QRectF(box.left() + column * width, box.top() + row * height, width, height)
                painter.drawText(cell, CENTRE, _cell_text(value, letters))
