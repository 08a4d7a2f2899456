"""The sidebar's picture buttons: nodes to drag, and samples to choose."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QApplication

from nnbuilder.data.samples.catalog import SAMPLES, make_sample
from nnbuilder.project.edits.gestures import NewNode, NodeKind
from nnbuilder.ui.build.canvas.mime import start_drag
from nnbuilder.ui.kit.controls import Button
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.base import polyline

CAPTION_HEIGHT = 17


class TileButton(Button):
    def __init__(self, text: str, tip: str, action: Callable[[], object]) -> None:
        super().__init__(text, tip, action)
        fix_height(self, 60)
        self.is_current = False

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(56, 60)

    @shielded
    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paint_picture(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, box = THEME.colors, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            border = (
                colors.accent
                if self.is_current or self.hasFocus()
                else colors.faint
                if self.underMouse()
                else colors.border
            )
            painter.setPen(
                QPen(
                    QColor(border),
                    2 if self.is_current or self.hasFocus() else 1,
                    Qt.PenStyle.DotLine if self.hasFocus() else Qt.PenStyle.SolidLine,
                )
            )
            painter.setBrush(QColor(colors.accent_soft if self.hasFocus() else colors.panel))
            painter.drawRoundedRect(box, 7, 7)
            self.paint_picture(painter, box.adjusted(6, 5, -6, -scaled(CAPTION_HEIGHT) - 1))
            painter.setFont(font(11))
            painter.setPen(colors.text if self.is_current or self.underMouse() else colors.muted)
            painter.drawText(
                box.adjusted(0, box.height() - scaled(CAPTION_HEIGHT) - 2, 0, -1),
                Qt.AlignmentFlag.AlignCenter,
                self.text(),
            )


class NodeTile(TileButton):
    def __init__(self, kind: NodeKind, tip: str, add: Callable[[], object]) -> None:
        super().__init__(kind.capitalize(), tip, add)
        self.kind: NodeKind = kind
        self._pressed = QPoint()
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def paint_picture(self, painter: QPainter, box: QRectF) -> None:
        colors, side = THEME.colors, min(box.width(), box.height()) - 6
        square = QRectF(0, 0, side, side)
        square.moveCenter(box.center())
        painter.setPen(
            QPen(QColor({"input": colors.muted, "hidden": colors.accent, "output": colors.text}[self.kind]), 2)
        )
        painter.setBrush(QColor(colors.surface))
        painter.drawRoundedRect(square, side / 4, side / 4)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self.isDown()
            and (event.position().toPoint() - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        ):
            self.setDown(False)
            picture = QPixmap(QSize(44, 44) * self.devicePixelRatioF())
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            picture.fill(THEME.colors.surface)
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint_picture(painter, QRectF(-2, -2, 48, 48))
            start_drag(self, NewNode(self.kind), picture)


class SampleTile(TileButton):
    def __init__(self, name: str, choose: Callable[[], object]) -> None:
        super().__init__(
            SAMPLES[name].title if " " not in SAMPLES[name].title else name.capitalize(),
            SAMPLES[name].description,
            choose,
        )
        data = make_sample(name, rows=130)
        places = np.column_stack([column.values for column in data.table.columns[:2]])
        places = (places - places.min(0)) / np.ptp(places, axis=0)
        self._places = {code: places[data.class_codes == code] for code in (0, 1)} if data.classes else {1: places}

    def show_current(self, is_current: bool) -> None:
        if is_current != self.is_current:
            self.is_current = is_current
            self.update()

    def paint_picture(self, painter: QPainter, box: QRectF) -> None:
        width = min(box.width(), box.height() * 1.15)
        to_pixels = QTransform(width, 0, 0, -box.height(), box.center().x() - width / 2, box.bottom())
        for code, places in self._places.items():
            painter.setPen(QPen(QColor(THEME.colors.of_class(code)), 2.4, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polyline(places, to_pixels))
