"""The main window. It only assembles the parts."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import start_project
from nnbuilder.ui.build.mode import BuildMode
from nnbuilder.ui.files.file_menu import FileMenu
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import nearest_stop, tab_stops
from nnbuilder.ui.kit.layouts import GUTTER, column, row
from nnbuilder.ui.kit.lazy_page import LazyPage
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import TEXT_SIZES, THEME
from nnbuilder.ui.lessons.dock import Dock
from nnbuilder.ui.lessons.menu import Lessons
from nnbuilder.ui.shell.actions import MODES
from nnbuilder.ui.shell.help import Help
from nnbuilder.ui.shell.lecture_hall import LectureHall
from nnbuilder.ui.shell.menus import Menus
from nnbuilder.ui.shell.notice_bar import NoticeBar
from nnbuilder.ui.shell.saved_layout import SavedLayout
from nnbuilder.ui.shell.sidebar.sidebar import Sidebar
from nnbuilder.ui.shell.status_bar import StatusBar
from nnbuilder.ui.shell.toolbar import Toolbar
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.runner import Runner

USUAL_SIZE = QSize(1440, 900)
LEAST_WORKSPACE = QSize(640, 440)
"""No mode may ask for more, and so push the window off a small screen."""
FRAME = QSize(16, 48)
"""Room for the title bar and the borders, whose size is not known until the window shows."""


class MainWindow(QMainWindow):
    def __init__(self, project: Project | None = None) -> None:
        super().__init__()
        self.setWindowTitle("nnbuilder")
        self.setAcceptDrops(True)
        self.context = context = Context(project or start_project(make_sample("ring")), self)
        Menus(context, self.menuBar())
        self.toolbar, self.sidebar = Toolbar(context), Sidebar(context)
        self.status = StatusBar(context)
        self.setStatusBar(self.status)
        self.modes = {mode.id: context.places.page(mode, self._show_mode, context) for mode in MODES}
        self._stack = QStackedWidget()
        for mode, page in self.modes.items():
            self._stack.addWidget(page)
            context.hiding.add(partial(self._offer_mode, mode), mode)
        workspace, centre = QWidget(), QWidget()
        workspace.setObjectName("workspace")
        workspace.setLayout(column(self._stack, margins=[GUTTER] * 4))
        workspace.setMinimumSize(LEAST_WORKSPACE)
        body = row(self.sidebar, workspace, spacing=0)
        body.setStretch(1, 1)
        centre.setLayout(column(self.toolbar, body, spacing=0))
        self.setCentralWidget(centre)
        self.build: BuildMode = context.places.show("build")
        self.notice_bar = NoticeBar(context.session, self)
        self.files = FileMenu(context, self.build.canvas)
        self.status.addPermanentWidget(self.files.reminder)
        self.lessons = Lessons(context, self.files.saving, Dock(self.sidebar, body, self._focus_work))
        self.help, self.saved_layout = Help(context, self), SavedLayout(context, self.build)
        LectureHall(context, self.build, self._make_room)
        context.actions.bind(quit=self.close)
        context.hiding.add(self.setAcceptDrops, "files")
        context.trainer.state_changed.connect(self._show_training)
        THEME.changed.connect(self._show_sidebar)
        self.resize(self._on_screen(USUAL_SIZE))
        Resizer(self, self._grow_with_text)
        self._focus_work()

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that the focused control had no use for."""
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.context.actions.run("train")
        elif event.key() == Qt.Key.Key_Escape and self.context.session.notice is None:
            self.context.actions.run("all_panes")
        elif event.key() == Qt.Key.Key_Escape:
            self.context.session.notify(None)
        elif event.key() == Qt.Key.Key_F6 and self.notice_bar.buttons:
            next(iter(self.notice_bar.buttons.values())).setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    @shielded
    def focusNextPrevChild(self, forward: bool) -> bool:
        stops, focused = list(tab_stops(self)), self.focusWidget()
        if focused is not None and not (focused.isVisible() and focused.isEnabled()):
            # The control has gone. That is no press of Tab, on which the next one might select something.
            if heir := nearest_stop(focused, stops):
                heir.setFocus()
            return heir is not None
        if focused is None or focused not in stops:
            return super().focusNextPrevChild(forward)
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)].setFocus(reason)
        return True

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_sidebar()

    @shielded
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    @shielded
    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        # After the drop has ended, so that a question about unsaved work does not hold up the other program.
        QTimer.singleShot(0, self, partial(self.files.open, path))

    @shielded
    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.context.actions.typing.settle() and self.files.may_close()):
            event.ignore()
            return
        self.stop_work()
        event.accept()

    def stop_work(self) -> None:
        """End every thread. Exiting while one runs would abort."""
        runners = self.findChildren(Runner)
        for runner in runners:
            runner.cancel()
        for runner in runners:
            runner.close()

    def _on_screen(self, size: QSize) -> QSize:
        return (self.screen().availableSize() - FRAME).boundedTo(size)

    def _grow_with_text(self) -> None:
        wanted = self._on_screen(QSize(*TEXT_SIZES[THEME.text_size])).expandedTo(self.size())
        if wanted != self.size() and self.windowState() == Qt.WindowState.WindowNoState:
            self.resize(wanted)
            if not (screen := self.screen().availableGeometry()).contains(self.frameGeometry()):
                self.move(screen.topLeft())

    def _show_mode(self, page: LazyPage) -> None:
        mode = page.part.id
        self.toolbar.modes.buttons[mode].setChecked(True)
        self.sidebar.palette_panel.setEnabled(mode == "build")
        self.status.show_verdict(mode == "build")
        self._stack.setCurrentWidget(page)
        self._show_sidebar()

    def _show_sidebar(self) -> None:
        """Build needs it. Draw boundary and Find the size keep it while there is room."""
        if self.isVisible() and self.sidebar.parent() is self.centralWidget():  # In a lesson, the dock decides.
            mode, room = self.context.places.mode, self.width() - self.sidebar.maximumWidth() - 2 * GUTTER
            fits = mode in ("draw", "size") and self.modes[mode].content.minimumSizeHint().width() <= room
            self.sidebar.setVisible(fits or (mode == "build" and not self.build.alone))

    def _make_room(self) -> None:
        self.toolbar.show_alone(self.build.alone is not None)
        self._show_sidebar()
        self.build.setFocus()

    def _offer_mode(self, mode: str, is_offered: bool) -> None:
        if not is_offered and self.context.places.mode == mode:
            self.context.places.show("build")

    def _focus_work(self) -> None:
        self.modes[self.context.places.mode].content.setFocus()

    def _show_training(self) -> None:
        """Draw boundary and Find the size show other networks, so Train would seem to do nothing there."""
        if self.context.trainer.is_running and self.context.places.shows_other_networks:
            self.context.places.show("build")
