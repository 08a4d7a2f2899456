"""What the Data tab's two tables share."""

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from nnbuilder.data.table import Table
from nnbuilder.project.edits.gestures import DataColumn
from nnbuilder.ui.build.canvas import mime
from nnbuilder.ui.build.tabs.data.menus import add_kinds, add_merging, add_roles
from nnbuilder.ui.kit.text_table import Cells, TextTable
from nnbuilder.ui.kit.theme import THEME, font
from nnbuilder.ui.state.session import Session


class ColumnSource(TextTable):
    """A table from which a column can be dragged onto the canvas, or have its menu opened."""

    def __init__(self, session: Session, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._session = session
        self._table = Table(())
        self._pressed: tuple[QPoint, str] | None = None
        session.opened.connect(self._forget)

    def open_menu(self, number: int, point: QPoint, roles: bool = True, kinds: bool = True) -> None:
        name, menu = self._table.columns[number].name, QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        if roles:
            add_roles(menu, self._session, name)
        menu.addSeparator()
        if kinds:
            add_kinds(menu, self._session, name)
        if roles and kinds:
            menu.addSeparator()
            add_merging(menu, self._session, name)
        menu.popup(point)

    def _forget(self) -> None:
        self.show_cells(Cells())
        self._table = Table(())

    def _follow_mouse(self, event: QEvent, number: int) -> bool:
        """`number` is the column under the pointer, or -1. True once the event has been used for a drag."""
        if not isinstance(event, QMouseEvent):
            return False
        point, is_held = event.position().toPoint(), bool(event.buttons() & Qt.MouseButton.LeftButton)
        if event.type() != QEvent.Type.MouseMove or not is_held:
            self._pressed = (point, self._table.columns[number].name) if is_held and number >= 0 else None
            return False
        if self._pressed and (point - self._pressed[0]).manhattanLength() >= QApplication.startDragDistance():
            name, self._pressed = self._pressed[1], None
            mime.start_drag(self, DataColumn(name), _chip(name, self))
            return True
        return self._pressed is not None


def _chip(name: str, source: QWidget) -> QPixmap:
    text = source.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 150)
    size, ratio = QSize(source.fontMetrics().horizontalAdvance(text) + 20, 22), source.devicePixelRatioF()
    chip = QPixmap(size * ratio)
    chip.setDevicePixelRatio(ratio)
    chip.fill(QColor(THEME.colors.primary))
    with QPainter(chip) as painter:
        painter.setFont(font(12))
        painter.setPen("white")
        painter.drawText(0, 0, size.width(), size.height(), Qt.AlignmentFlag.AlignCenter, text)
    return chip
