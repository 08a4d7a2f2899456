"""A read-only table that asks for a cell only when it is on screen, so a million rows cost no more than ten."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from nnbuilder.ui.kit.controls import as_html
from nnbuilder.ui.kit.guard import contained, shielded
from nnbuilder.ui.kit.keyboard import ENTER
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME, font, scaled

ROW_HEIGHT = 20
MOST_CHARACTERS = 300
MOST_FITTED = 60
WIDEST = 190
CELL_MARGINS = 8

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Qt asks for seven roles of every cell, and plain numbers compare much faster than its enums.
_TEXT, _TIP, _SIDE, _INK, _FILL, _IMAGE = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "ToolTip", "TextAlignment", "Foreground", "Background", "Decoration")
)
_ROLES = frozenset((_TEXT, _TIP, _SIDE, _INK, _FILL, _IMAGE))
_LEFT, _RIGHT = (
    (side | Qt.AlignmentFlag.AlignVCenter).value for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


@dataclass(frozen=True)
class Cells:
    """What a table shows. The functions take a row and a column."""

    headers: Sequence[str] = ()
    rows: int = 0
    text: Callable[[int, int], str] = lambda row, column: ""
    is_number: Callable[[int], bool] = lambda column: False
    ink: Callable[[int, int], str | None] = lambda row, column: None
    fill: Callable[[int, int], QColor | None] = lambda row, column: None
    tip: Callable[[int, int], str] | None = None
    row_name: Callable[[int], str] | None = None
    image: Callable[[int], QImage] | None = None
    """Takes a row. It stands before the text of the first column."""


def row_number(row: int) -> str:
    return f"{row + 1:,}"


class _CellsModel(QAbstractTableModel):
    cells = Cells()

    @shielded
    def rowCount(self, parent: Index = ROOT) -> int:
        return self.cells.rows

    @shielded
    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.cells.headers)

    @shielded
    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role not in _ROLES:
            return None
        cells, row, column = self.cells, index.row(), index.column()
        with contained():
            if role == _TEXT:
                return _one_line(cells.text(row, column))
            if role == _SIDE:
                return _RIGHT if cells.is_number(column) else _LEFT
            if role == _INK:
                return QColor(ink) if (ink := cells.ink(row, column)) else None
            if role == _FILL:
                return cells.fill(row, column)
            if role == _IMAGE:
                return cells.image(row) if cells.image and column == 0 else None
            tip = (cells.tip or cells.text)(row, column)
            return as_html(tip[:MOST_CHARACTERS]) if tip else None

    @shielded
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _TIP, _SIDE):
            return None
        cells, is_column = self.cells, orientation == Qt.Orientation.Horizontal
        if not 0 <= section < (len(cells.headers) if is_column else cells.rows):
            return None
        if role == _SIDE:
            return _RIGHT if not is_column or cells.is_number(section) else _LEFT
        name = _one_line(cells.headers[section] if is_column else cells.row_name(section) if cells.row_name else "")
        return as_html(name) if role == _TIP else name


class TextTable(QTableView):
    """Both signals carry a row and a column, and fire only for what the user does."""

    reached = Signal(int, int)
    """By a click or by the arrow keys."""
    chosen = Signal(int, int)
    """By a click or by Enter."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription(tip)
        self._model = _CellsModel(self)
        self.setModel(self._model)
        self.setItemDelegate(WholeNumbers(self))
        self.horizontalScrollBar().valueChanged.connect(lambda _: self.viewport().update())
        self.setStyleSheet("QAbstractScrollArea::corner { background: transparent; border: none; }")
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setMinimumSize(60, 2 * ROW_HEIGHT)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in self.horizontalHeader(), self.verticalHeader():
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            header.setMinimumSectionSize(ROW_HEIGHT)
        Resizer(self, self._take_text_size)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().hide()
        self.pressed.connect(self._reach)
        self.clicked.connect(self._choose)
        THEME.changed.connect(self.viewport().update)

    def _take_text_size(self) -> None:
        for part in self, self.horizontalHeader(), self.verticalHeader():
            part.setFont(font(12))
        self.horizontalHeader().setFixedHeight(scaled(ROW_HEIGHT) + 1)
        self.verticalHeader().setDefaultSectionSize(scaled(ROW_HEIGHT))
        self.verticalHeader().setMaximumWidth(scaled(120))
        self._fit_columns()

    @property
    def cells(self) -> Cells:
        return self._model.cells

    def show_cells(self, cells: Cells) -> None:
        """With the same headers as before, the widths and the scrolling stay as they are."""
        model, old = self._model, self._model.cells
        if list(old.headers) != list(cells.headers):
            model.beginResetModel()
            model.cells = cells
            model.endResetModel()
            self._fit_columns()
        elif cells.rows > old.rows:
            model.beginInsertRows(ROOT, old.rows, cells.rows - 1)
            model.cells = cells
            model.endInsertRows()
        elif cells.rows < old.rows:
            model.beginRemoveRows(ROOT, cells.rows, old.rows - 1)
            model.cells = cells
            model.endRemoveRows()
        model.cells = cells
        self.verticalHeader().setVisible(cells.row_name is not None)
        self.verticalHeader().viewport().update()
        self.viewport().update()

    def show_row(self, row: int | None) -> None:
        """Select a row and bring it into view."""
        if row is None or row >= self.cells.rows:
            self.selectionModel().clear()
        elif row != self.currentIndex().row() or not self.selectionModel().hasSelection():
            index = self._model.index(row, max(self.columnAt(0), 0))
            self.setCurrentIndex(index)
            self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def whole_size(self) -> QSize:
        """The room that it needs to show its cells without scrolling, up to `MOST_FITTED` each way."""
        return QSize(sum(self._widths()), scaled(ROW_HEIGHT) * (min(self.cells.rows, MOST_FITTED) + 1))

    def paint_whole(self, painter: QPainter) -> None:
        """For a picture to keep. Row and column −1 are the headings."""
        cells, colors, left = self.cells, THEME.colors, 0
        painter.setFont(self.font())
        for column, width in enumerate(self._widths(), -1):
            for row in range(-1, min(cells.rows, MOST_FITTED)):
                box = QRect(left, (row + 1) * scaled(ROW_HEIGHT), width, scaled(ROW_HEIGHT))
                if min(row, column) >= 0:
                    text, ink, fill = cells.text(row, column), cells.ink(row, column), cells.fill(row, column)
                else:
                    names = cells.row_name(row) if row >= 0 and cells.row_name else ""
                    text, ink, fill = cells.headers[column] if column >= 0 else names, colors.muted, None
                if fill:
                    painter.fillRect(box, fill)
                painter.setPen(ink or colors.text)
                shown = self.fontMetrics().elidedText(_one_line(text), Qt.TextElideMode.ElideRight, width - 10)
                painter.drawText(box.adjusted(4, 0, -6, 0), _RIGHT if cells.is_number(column) else _LEFT, shown)
            left += width

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Escape):
            event.ignore()
        elif event.key() in ENTER:
            self.enter(before)
        else:
            super().keyPressEvent(event)
            if self.currentIndex() != before:
                self._reach(self.currentIndex())

    def enter(self, index: Index) -> None:
        """What the Enter key does."""
        self._choose(index)

    @shielded
    def keyboardSearch(self, search: str) -> None:
        if self.cells.rows <= 5_000:  # Qt would read every row.
            super().keyboardSearch(search)

    def _reach(self, index: QModelIndex) -> None:
        if index.isValid():
            self.reached.emit(index.row(), index.column())

    def _choose(self, index: Index) -> None:
        if index.isValid():
            self.chosen.emit(index.row(), index.column())

    def _widths(self) -> list[int]:
        names = min(self.verticalHeader().sizeHint().width(), self.verticalHeader().maximumWidth())
        return [names, *map(self.columnWidth, range(min(len(self.cells.headers), MOST_FITTED + 2)))]

    def _fit_columns(self) -> None:
        cells, metrics = self.cells, self.fontMetrics()
        some = range(0, cells.rows, cells.rows // 12 + 1)
        for column, header in enumerate(cells.headers[:MOST_FITTED]):
            texts = [header, *(cells.text(row, column) for row in some)]
            widths = [metrics.horizontalAdvance(text[:40]) for text in texts]
            beside = ROW_HEIGHT if cells.image and column == 0 else 0
            self.setColumnWidth(
                column, min(max([widths[0], *(width + beside for width in widths[1:])]) + 18, scaled(WIDEST))
            )


class WholeNumbers(QStyledItemDelegate):
    """A number that the table's edge would cut, and so make another, moves into view or is left out."""

    def __init__(self, table: TextTable) -> None:
        super().__init__(table)
        self.table = table

    @shielded
    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        box, width = option.rect, self.table.viewport().width()
        if (box.left() < 0 or box.right() >= width) and self.table.cells.is_number(index.column()):
            option.rect = seen = box.intersected(QRect(0, box.top(), width, box.height()))
            if option.fontMetrics.horizontalAdvance(option.text) + CELL_MARGINS > seen.width():
                option.text = "…"


def _one_line(text: str) -> str:
    return " ".join(text[:MOST_CHARACTERS].split())
