"""The Data tab's list of columns, with each one's role, type and spread."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from nnbuilder.data.table import Column, Table
from nnbuilder.explain.column_profile import BARS, Profile, profile_of
from nnbuilder.project.document import data_of
from nnbuilder.project.edits.columns import role_of
from nnbuilder.ui.build.tabs.data.column_source import ColumnSource
from nnbuilder.ui.kit.guard import contained, shielded
from nnbuilder.ui.kit.text_table import Cells, Index
from nnbuilder.ui.kit.theme import THEME, faded, scaled
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Job, Work
from nnbuilder.ui.state.session import Session

HEADERS = "Column", "Role", "Type", "Missing", "Spread", "Values"
NAME, ROLE, KIND, MISSING, SPREAD, VALUES = range(6)
WIDTHS = {NAME: 140, ROLE: 80, KIND: 84, MISSING: 62, SPREAD: 96}


class ColumnsTable(ColumnSource):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Columns", "Enter sets a column's role and type. It can be dragged to the canvas.")
        self.setObjectName("data_columns")
        self.profiles: Mapping[Column, Profile] = {}
        Feed(self, session, self._plan_profiles, self._take_profiles, key=self._current_table)
        self._bars = _Spread(self)
        self.setItemDelegateForColumn(SPREAD, self._bars)
        self.horizontalHeader().setStretchLastSection(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._open_cell)
        self.doubleClicked.connect(self._open_both)

    def refresh(self) -> None:
        project = self._session.project
        data, is_first = data_of(project), not self.cells.headers
        if data.table is not self._table:
            if data.table.names != self._table.names:
                self.show_row(None)
                self.scrollToTop()
            self._table = data.table

        def text(row: int, place: int) -> str:
            column = data.table.columns[row]
            profile = self.profiles.get(column)
            if place == ROLE:
                return f"{role_of(project, column.name).capitalize()} ▾"
            if place == KIND:
                return f"{'Classes' if data.classes and column.name in data.targets else column.kind.title()} ▾"
            if place == MISSING:
                return f"{profile.missing:,}" if profile else ""
            if place == VALUES:
                reason = data.ignored.get(column.name)
                return reason[:1].upper() + reason[1:] if reason else profile.span if profile else ""
            return column.name if place == NAME else ""

        def ink(row: int, place: int) -> str | None:
            column = data.table.columns[row]
            role, profile = role_of(project, column.name), self.profiles.get(column)
            if place == MISSING and profile and not profile.missing:
                return THEME.colors.faint
            if role == "target" and place in (NAME, ROLE):
                return THEME.colors.accent
            return THEME.colors.muted if role in ("left out", "not used") or place == VALUES else None

        def tip(row: int, place: int) -> str:
            column = data.table.columns[row]
            if place == NAME:
                return f"{column.name}\nDrag it onto the input layer, or onto the output layer to predict it."
            if place in (ROLE, KIND):
                return f"Click to change the {HEADERS[place].lower()} of {column.name}"
            return profile.span if place == SPREAD and (profile := self.profiles.get(column)) else text(row, place)

        self.show_cells(Cells(HEADERS, len(data.table.columns), text, MISSING.__eq__, ink, tip=tip))
        for place, width in WIDTHS.items() if is_first else ():
            self.setColumnWidth(place, scaled(width))

    def profile_at(self, row: int) -> Profile | None:
        return self.profiles.get(self._table.columns[row])

    @shielded
    def viewportEvent(self, event: QEvent) -> bool:
        row = self.rowAt(int(event.position().y())) if isinstance(event, QMouseEvent) else -1
        return (isinstance(event, QMouseEvent) and self._follow_mouse(event, row)) or super().viewportEvent(event)

    @shielded
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._open_both(self.currentIndex())

    def enter(self, index: Index) -> None:
        self._open_both(index)

    def _open_cell(self, index: Index) -> None:
        if index.column() in (ROLE, KIND):
            self.open_menu(index.row(), self._below(index), index.column() == ROLE, index.column() == KIND)

    def _open_both(self, index: Index) -> None:
        if index.isValid():
            self.open_menu(index.row(), self._below(self.model().index(index.row(), ROLE)))

    def _below(self, index: Index) -> QPoint:
        return self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())

    def _current_table(self) -> Table | None:
        return data.table if (data := self._session.project.data) else None

    def _plan_profiles(self) -> Work | None:
        return partial(_profiles, table) if (table := self._current_table()) else None

    def _take_profiles(self, profiles: Mapping[Column, Profile] | None) -> None:
        self.profiles = profiles or {}
        self.viewport().update()


class _Spread(QStyledItemDelegate):
    def __init__(self, table: ColumnsTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        with contained():
            profile = self._table.profile_at(index.row())
            bars = profile.bars if profile else ()
            box = QRectF(self._table.visualRect(index)).adjusted(8, 3, -6, -3)
            width, color = box.width() / max(len(bars), BARS // 3), faded(THEME.colors.positive, 0.8)
            for place, count in enumerate(bars):
                if count:
                    height = max(box.height() * count / max(bars), 1)
                    painter.fillRect(
                        QRectF(box.left() + place * width, box.bottom() - height, width - 1, height), color
                    )


def _profiles(table: Table, job: Job) -> dict[Column, Profile]:
    profiles: dict[Column, Profile] = {}
    for column in table.columns:
        job(len(profiles) / len(table.columns))
        profiles[column] = profile_of(column)
    return profiles
