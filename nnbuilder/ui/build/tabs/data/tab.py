"""The Data tab: the table's columns and rows, how it was read, and what is worth remarking about it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from nnbuilder.data.remarks import Remark
from nnbuilder.model.names import counted
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.data.columns import ColumnsTable
from nnbuilder.ui.build.tabs.data.menus import add_reading
from nnbuilder.ui.build.tabs.data.rows import RowsTable
from nnbuilder.ui.files.table_notices import apply_remedy, read_again
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Button, Readout, Segmented, as_html, as_menu_text
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed, Follower
from nnbuilder.ui.state.runner import Work

VIEWS = {
    "columns": ("Columns", "Each column's role, type and spread"),
    "rows": ("Rows", "The table itself, to read, correct or add to"),
}
WIDEST_REMEDY = 280


class DataTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("data_tab")
        self._session, self._selection = context.session, context.selection
        self._remarks: tuple[Remark, ...] = ()
        self._row = context.selection.row
        self.views = Segmented(VIEWS, compact=True)
        self.views.chosen.connect(self.show_view)
        self.summary = Readout("small")
        self.reading = Button("Read as ▾", "Correct the sheet, header, separator or encoding", role="quiet")
        self.reading.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._fill_reading)
        self.columns, self.rows = ColumnsTable(self._session), RowsTable(self._session)
        self.rows.reached.connect(lambda line, place: self._selection.pick_row(self.rows.order.row_on(line)))
        self._stack = QStackedWidget()
        for page in self.columns, self.rows:
            self._stack.addWidget(page)
        self.remark = Readout("warning")
        self.remedy = Button("Remedy", "", self._remedy, "quiet")
        self.next_remark = Button("More ›", "Show the next remark", self._turn_remarks, "quiet")
        self._foot = QWidget()
        top = row(self.views, self.summary, self.reading, spacing=10, margins=(8, 3, 6, 3))
        self._foot.setLayout(row(self.remark, self.remedy, self.next_remark, margins=(8, 2, 6, 0)))
        self._foot.hide()
        self.content.setLayout(layout := column(top, self._stack, self._foot, spacing=0))
        layout.setStretch(1, 1)
        Feed(self, self._session, self._plan_remarks, self._show_remarks, key=lambda: self._session.project.data)
        for view in VIEWS:
            context.places.offer(f"build.data.{view}", partial(self.show_view, view))
        Follower(self, self._refresh, self._session.edited)
        Follower(self, self._follow_row, self._selection.row_changed)

    def show_view(self, view: str) -> None:
        self.views.buttons[view].setChecked(True)
        self._refresh()

    def _refresh(self) -> None:
        data = self._session.project.data
        self.say("" if data else "There is no data. Choose a sample, open a table, or paste cells with Ctrl+V.")
        if data is None:
            return
        table = self.columns if self.views.current == "columns" else self.rows
        table.refresh()
        self._stack.setCurrentWidget(table)
        if table is self.rows and not self.rows.is_in_use:
            self.rows.show_row(self._selection.row)
        parts = [counted(len(data.table), "row"), counted(len(data.table.columns), "column")]
        parts += [f"{len(data.ignored):,} left out"] * bool(data.ignored)
        self.summary.setText("  ·  ".join([data.name, *parts]))
        self.reading.setVisible(bool(data.origin and (data.origin.path or data.origin.text)))

    def _follow_row(self) -> None:
        before, self._row = self._row, self._selection.row
        if self._row is not None and self._row != before:
            self.show_view("rows")
        elif self.views.current == "rows" and not self.rows.is_in_use:
            self.rows.show_row(self._row)

    def _fill_reading(self) -> None:
        menu = self.reading.menu()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        if (data := self._session.project.data) and data.origin:
            add_reading(menu, data.origin, partial(read_again, self._session))

    def _plan_remarks(self) -> Work | None:
        data = self._session.project.data
        self._show_remarks(())
        return (lambda job: data.remarks) if data else None

    def _show_remarks(self, remarks: tuple[Remark, ...] | None) -> None:
        self._remarks = remarks = remarks or ()
        self._foot.setVisible(bool(remarks))
        self.next_remark.setVisible(len(remarks) > 1)
        if remarks:
            self.remark.setText(remarks[0].message)
            self.remedy.setVisible(bool(remarks[0].remedy.label))
            shown = self.remedy.fontMetrics().elidedText(
                remarks[0].remedy.label, Qt.TextElideMode.ElideRight, WIDEST_REMEDY
            )
            self.remedy.setText(as_menu_text(shown))
            self.remedy.setAccessibleName(remarks[0].remedy.label)
            self.remedy.setToolTip(as_html(f"{remarks[0].message}\n{remarks[0].remedy.label}"))
            self.next_remark.setText(f"{len(remarks) - 1} more ›")

    def _turn_remarks(self) -> None:
        self._show_remarks(self._remarks[1:] + self._remarks[:1])

    def _remedy(self) -> None:
        apply_remedy(self._session, self._remarks[0])
