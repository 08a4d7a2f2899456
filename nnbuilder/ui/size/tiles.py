"""A grid of results, each a tile with a colour, a picture and a figure. Point at one to see it, click to take it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
)
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.controls import Tips, describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ARROWS, ENTER
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.plots.diagram.painter import first_that_fits
from nnbuilder.ui.render.shading import SHADES, ramp

GAP = 8
INSET = 4
LINE = 16
ROW_LABELS, COLUMN_LABELS = 66, 28


@dataclass(frozen=True)
class Tile:
    row: int
    column: int
    figure: str = ""
    details: Sequence[str] = ()
    """From the fullest form to the shortest."""
    heat: float | None = None
    """From 0 for the worst to 1 for the best. None for a tile with no result."""
    picture: QImage | None = None
    badge: str = ""
    tip: str = ""
    can_take: bool = False


class TileGrid(QWidget):
    pointed = Signal(object)
    """The index of the tile under the pointer or the keyboard, or None."""
    taken = Signal(int)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self.current: int | None = None
        self._row_labels: Sequence[str] = ()
        self._column_labels: Sequence[str] = ()
        self._pressed: int | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(300, 160)
        describe(self, name, tip)
        Tips(self, lambda point: "" if (index := self._tile_at(point)) is None else self.tiles[index].tip)

    def show_tiles(self, tiles: Sequence[Tile], rows: Sequence[str] = (), columns: Sequence[str] = ()) -> None:
        self.tiles, self._row_labels, self._column_labels = tiles, rows, columns
        self.update()

    def point_at(self, index: int | None) -> None:
        """Outline a tile, without emitting `pointed`."""
        self.current = index if index is not None and index < len(self.tiles) else None
        if self.current is not None:
            self.setAccessibleDescription(self.tiles[self.current].tip)
        self.update()

    def boxes(self) -> list[QRectF]:
        rows = max((tile.row for tile in self.tiles), default=0) + 1
        columns = max((tile.column for tile in self.tiles), default=0) + 1
        left, top = scaled(ROW_LABELS) * bool(self._row_labels), COLUMN_LABELS * bool(self._column_labels)
        width, height = (self.width() - left) / columns, (self.height() - top - 1) / rows
        width, height = min(width, 2.2 * height), min(height, 1.45 * width)
        cell = QRectF(left + GAP / 2, GAP / 2 + 1, width - GAP, height - GAP)
        # The first row, with no hidden layer, has no width. So the columns' labels stand below it.
        return [cell.translated(tile.column * width, tile.row * height + top * (tile.row > 0)) for tile in self.tiles]

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            boxes = self.boxes()
            self._paint_labels(painter, boxes)
            for index, (tile, box) in enumerate(zip(self.tiles, boxes, strict=True)):
                _paint_tile(painter, tile, box)
                if index == self.current:
                    painter.setPen(pen(THEME.colors.text, 2 if self.hasFocus() else 1.5))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(box.adjusted(-2, -2, 2, 2), 9, 9)
            for tile, box in zip(self.tiles, boxes, strict=True):
                if tile.badge:
                    _paint_badge(painter, tile.badge, box)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._tile_at(event.position())
        can_take = index is not None and self.tiles[index].can_take
        self.setCursor(Qt.CursorShape.PointingHandCursor if can_take else Qt.CursorShape.ArrowCursor)
        if index is not None and index != self.current:
            self.pointed.emit(index)

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._tile_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None

    @shielded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = None

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed == self._tile_at(event.position()):
            self._take(self._pressed)

    @shielded
    def focusInEvent(self, event: QEvent) -> None:
        self.pointed.emit(self.current or 0)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ENTER:
            self._take(self.current)
        elif key in ARROWS and self.tiles:
            here, (right, down) = self.tiles[self.current or 0], ARROWS[key]
            distances = {
                index: abs(tile.column - here.column - right)
                for index, tile in enumerate(self.tiles)
                if tile.row == here.row + down
            }
            self.pointed.emit(min(distances, key=distances.__getitem__, default=self.current))
        else:
            super().keyPressEvent(event)

    def _take(self, index: int | None) -> None:
        if index is not None and index < len(self.tiles) and self.tiles[index].can_take:
            self.taken.emit(index)

    def _tile_at(self, point: QPointF) -> int | None:
        return next((index for index, box in enumerate(self.boxes()) if box.contains(point)), None)

    def _paint_labels(self, painter: QPainter, boxes: Sequence[QRectF]) -> None:
        painter.setFont(font(12))
        rows = {tile.row: box for tile, box in zip(self.tiles, boxes, strict=True)}
        columns = {tile.column: box for tile, box in zip(self.tiles, boxes, strict=True)}
        painter.setPen(THEME.colors.muted)
        for place, text in enumerate(self._row_labels):
            area = QRectF(0, rows[place].top(), scaled(ROW_LABELS) - 2, rows[place].height())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, text)
        rule = rows[0].bottom() + GAP if rows else 0
        for place, text in enumerate(self._column_labels):
            area = QRectF(columns[place].left(), rule + 3, columns[place].width(), scaled(LINE) + 2)
            first_that_fits(painter, area, THEME.colors.muted, text, text.split()[0])
        if self._column_labels:
            painter.fillRect(QRectF(0, round(rule), self.width(), 1), THEME.colors.border)
        if len(self._column_labels) > 2 and any(tile.heat is not None for tile in self.tiles):
            _paint_key(painter, QRectF(self.width() - 200, rows[0].top(), 196, scaled(LINE)))


def _paint_tile(painter: QPainter, tile: Tile, box: QRectF) -> None:
    colors, figure_color, detail_color = THEME.colors, THEME.colors.text, THEME.colors.muted
    fill = QColor(colors.panel)
    if tile.heat is not None:
        fill = _heat_color(tile.heat)
        figure_color = detail_color = "white" if fill.lightnessF() < 0.71 else colors.text
    painter.setPen(pen(colors.border) if tile.heat is None else Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(box, 7, 7)
    inner = box.adjusted(INSET, INSET, -INSET, -INSET)
    lines = 2 if tile.figure and tile.details and inner.height() >= (84 if tile.picture else 2 * scaled(LINE)) else 1
    words = QRectF(inner.left(), inner.center().y() - lines * scaled(LINE) / 2, inner.width(), lines * scaled(LINE))
    if tile.picture and inner.height() >= 48:
        words.moveBottom(inner.bottom() + 1)
        _paint_picture(painter, tile.picture, inner.adjusted(0, 0, 0, -words.height() - 2))
    first, second = (
        words.adjusted(0, 0, 0, scaled(LINE) - words.height()),
        words.adjusted(-2, words.height() - scaled(LINE), 2, 0),
    )
    painter.setFont(font(13 if tile.picture or box.width() < 80 else 15, bold=True))
    first_that_fits(painter, first.adjusted(-3, -1, 3, 1), figure_color, tile.figure)
    if lines == 2 or not tile.figure:
        painter.setFont(font(11))
        first_that_fits(painter, second, detail_color, *tile.details)


def _paint_key(painter: QPainter, box: QRectF) -> None:
    bar, scale = box.adjusted(44, 4, -44, -4), QLinearGradient(box.left() + 44, 0, box.right() - 44, 0)
    scale.setStops([(heat, _heat_color(heat)) for heat in (0.0, 1.0)])
    painter.fillRect(bar, scale)
    for text, side in ("worse", Qt.AlignmentFlag.AlignLeft), ("better", Qt.AlignmentFlag.AlignRight):
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)


def _heat_color(heat: float) -> QColor:
    return QColor(int(ramp(THEME.colors.panel, THEME.colors.primary)[round((0.08 + 0.92 * heat) * (SHADES - 1))]))


def _paint_picture(painter: QPainter, picture: QImage, box: QRectF) -> None:
    """As a square in the middle of the box, so that a circle stays one."""
    side, centre = min(box.width(), box.height()), box.center()
    box, outline = QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side), QPainterPath()
    outline.addRoundedRect(box, 4, 4)
    painter.save()
    painter.setClipPath(outline)
    # The painter's own scaling would drop pixels, and with them the dots.
    size = (box.size() * painter.device().devicePixelRatioF()).toSize()
    painter.drawImage(box, picture.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
    painter.restore()


def _paint_badge(painter: QPainter, text: str, box: QRectF) -> None:
    painter.setFont(font(10, bold=True))
    tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 12, 15)
    tag.moveCenter(QPointF(box.center().x(), box.top() + 3))
    painter.setPen(pen(THEME.colors.surface))
    painter.setBrush(QColor(THEME.colors.text))
    painter.drawRoundedRect(tag, 7.5, 7.5)
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
