"""The Data tab's rows, which can be corrected and added to."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyleOptionViewItem

from nnbuilder.data.splits import HELD_OUT, NO_TARGET
from nnbuilder.data.table import Column
from nnbuilder.project.document import data_of
from nnbuilder.project.edits.cells import delete_row, set_cell
from nnbuilder.ui.build.tabs.data.column_source import ColumnSource
from nnbuilder.ui.build.tabs.data.row_order import RowOrder
from nnbuilder.ui.build.tabs.inline_field import InlineField
from nnbuilder.ui.kit.fields import decimal_mark, localised
from nnbuilder.ui.kit.guard import contained, shielded
from nnbuilder.ui.kit.keyboard import paint_focus_ring
from nnbuilder.ui.kit.text_table import Cells, Index, WholeNumbers, row_number
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.kit.typed import typed_number
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.session import Edit, Session


class RowsTable(ColumnSource):
    """Its first column says what each row is used for, and its last row is there to start a new one."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Rows", "Type to correct a cell. Click a heading to sort, or drag it to the canvas.")
        self.order = RowOrder()
        self.setObjectName("data_rows")
        self.horizontalHeader().viewport().installEventFilter(self)
        self.setItemDelegate(_CurrentCell(self))
        self.field = InlineField("Cell", "Enter or Tab goes on, and Escape leaves it as it was", self.viewport(), self)
        self.field.left.connect(self._go_on)
        self.doubleClicked.connect(self.enter)
        session.edited.connect(self._follow_table)

    def refresh(self) -> None:
        project = self._session.project
        data, roles = data_of(project), project.split.roles
        table, before = data.table, self._table
        order = self.order if table is before else self.order.following(before, table)
        self._table, self.order = table, order

        def text(line: int, place: int) -> str:
            if (row := order.row_on(line)) == len(table):
                return "" if place else "+ New row"
            if place == 0:
                return {HELD_OUT: "held out", NO_TARGET: "no target"}.get(int(roles[row]), "training")
            return table.columns[place - 1].text(row) or "–"

        def ink(line: int, place: int) -> str | None:
            row, colors = order.row_on(line), THEME.colors
            if row == len(table):
                return colors.accent
            if place == 0:
                return colors.held_out if roles[row] == HELD_OUT else colors.muted
            column = table.columns[place - 1]
            if column.name in data.ignored or not column.text(row):
                return colors.faint
            return colors.accent if column.name in data.targets else None

        def is_number(place: int) -> bool:
            return place > 0 and table.columns[place - 1].kind == "number"

        def name(line: int) -> str:
            return row_number(order.row_on(line)) if line < len(table) else ""

        headings = "Used for", *map(order.heading, table.names)
        self.show_cells(Cells(headings, len(table) + 1, text, is_number, ink, row_name=name))

    def sort_by(self, name: str) -> None:
        self.field.put_away()
        across, place = self.horizontalScrollBar().value(), self._table.names.index(name) + 1
        self.order = self.order.turned(self._table[name])
        self.refresh()
        self.setCurrentIndex(self.model().index(0, place))
        self.scrollToTop()
        self.horizontalScrollBar().setValue(across)

    def show_row(self, row: int | None) -> None:
        super().show_row(row if row is None else self.order.line_of(row))

    @property
    def is_in_use(self) -> bool:
        """Someone is typing here, and would lose their place if the selection moved."""
        return self.hasFocus() or self.field.hasFocus()

    def enter(self, index: Index, typed: str = "") -> None:
        """Open the cell for typing."""
        if not index.isValid():
            return
        row, place = self.order.row_on(index.row()), max(index.column(), 1)
        column, index = self._table.columns[place - 1], self.model().index(index.row(), place)
        self.setCurrentIndex(index)
        self.scrollTo(index)
        text = column.text(row) if row < len(self._table) else ""
        box = self.visualRect(index).adjusted(0, -1, 0, 1)
        take = partial(self._take, row, column)
        self.field.open(box, localised(text) if column.kind == "number" else text, take, typed)

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason and not self.currentIndex().column():
            self.setCurrentIndex(self.currentIndex().siblingAtColumn(1))

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, is_plain = self.currentIndex(), not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if event.key() == Qt.Key.Key_F2:
            self.enter(index)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._delete(self.order.row_on(index.row()))
        elif is_plain and event.text().strip() and event.text().isprintable():
            self.enter(index, event.text())
        else:
            super().keyPressEvent(event)

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (index := self.indexAt(event.position().toPoint())).row() == len(self._table):
            self.enter(index)

    @shielded
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        index, menu = self.currentIndex(), QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        if 0 <= (row := self.order.row_on(index.row())) < len(self._table):
            menu.addAction("&Change this cell", partial(self.enter, QPersistentModelIndex(index)))
            menu.addAction(f"&Delete row {row_number(row)}", partial(self._delete, row))
        menu.addAction("&New row", self.start_row)
        if index.column() > 0:
            menu.addAction("&Sort by this column", partial(self.sort_by, self._table.names[index.column() - 1]))
        menu.popup(event.globalPos())

    def start_row(self) -> None:
        self.enter(self.model().index(len(self._table), 1))

    def _forget(self) -> None:
        super()._forget()
        self.order = RowOrder()

    def _follow_table(self) -> None:
        """What is being typed was meant for the table as it was."""
        if (data := self._session.project.data) is None or data.table is not self._table:
            self.field.put_away()

    def _take(self, row: int, column: Column, text: str) -> None:
        is_number = column.kind == "number" and bool(text.strip())
        cell = typed_number(text, decimal_mark()) if is_number else text
        self._apply(f"Type in row {row_number(row)}", partial(set_cell, row=row, name=column.name, cell=cell))

    def _delete(self, row: int) -> None:
        if 0 <= row < len(self._table):
            self._apply(f"Delete row {row_number(row)}", partial(delete_row, row=row))

    def _apply(self, label: str, edit: Edit) -> None:
        session, index = self._session, self.currentIndex()
        scaled, place = session.project.settings.scales, (index.row(), index.column())
        session.apply_slow(label, edit)
        self.setCurrentIndex(self.model().index(*place))
        if session.project.settings.scales and not scaled:
            words = "Scaling is now on, as training would struggle with these numbers. The predictions are the same."
            session.notify(Notice(words, is_problem=False))

    def _go_on(self, key: Qt.Key) -> None:
        """Tab runs along the row and on to the next, as in a spreadsheet."""
        line, place, width = self.currentIndex().row(), self.currentIndex().column(), len(self._table.columns)
        is_tab = key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        by = (1 if is_tab else width) * (-1 if key in (Qt.Key.Key_Backtab, Qt.Key.Key_Up) else 1)
        line, place = divmod(line * width + place - 1 + by, width)
        if (index := self.model().index(line, place + 1)).isValid():
            self.enter(index) if is_tab else self.setCurrentIndex(index)

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent | QContextMenuEvent) and watched is self.horizontalHeader().viewport():
            header: QHeaderView = self.horizontalHeader()
            is_menu = isinstance(event, QContextMenuEvent)
            point = event.pos() if isinstance(event, QContextMenuEvent) else event.position().toPoint()
            number = header.logicalIndexAt(point) - 1
            if is_menu and number >= 0:
                self.open_menu(number, header.mapToGlobal(point))
            if event.type() == QEvent.Type.MouseButtonRelease and self._pressed:  # It was not dragged away.
                self.sort_by(self._pressed[1])
            is_resizing = header.cursor().shape() == Qt.CursorShape.SplitHCursor
            return is_menu or self._follow_mouse(event, -1 if is_resizing else number)
        return super().eventFilter(watched, event)


class _CurrentCell(WholeNumbers):
    """Whole rows are selected, so the cell that typing would change needs a mark of its own."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        with contained():
            if index == self.table.currentIndex() and index.column() and self.table.hasFocus():
                paint_focus_ring(painter, QRectF(self.table.visualRect(index)))
