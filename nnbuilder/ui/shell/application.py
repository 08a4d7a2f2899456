"""The Qt application around the window."""

import gc
import signal
import sys
import traceback
from collections.abc import Callable
from functools import partial
from types import TracebackType

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QLayout

from nnbuilder.engine.threads import BESIDE_WINDOW
from nnbuilder.errors import Refusal
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.theme import ICONS, THEME
from nnbuilder.ui.shell.first_run import FirstRunHints
from nnbuilder.ui.shell.window import MainWindow
from nnbuilder.ui.state.notices import Notice

COLLECT_MILLISECONDS = 500


class App(QApplication):
    file_opened = Signal(str)
    """macOS hands over a double-clicked file this way, and not on the command line."""

    @shielded
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            if event.file() not in sys.orig_argv:  # It also hands over Python's own arguments, such as the script.
                self.file_opened.emit(event.file())
            return True
        return super().event(event)


def main(source: str | None, give_up: Callable[..., object] = print) -> int:
    """If Qt cannot start, `give_up` is called with what it said."""
    gc.disable()
    app = _start_qt(give_up)
    window = open_window(app)
    sys.excepthook = partial(_report, window)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: app.exit(130))
    QTimer.singleShot(0, window, partial(window.files.start, source))
    app.file_opened.connect(window.files.open, Qt.ConnectionType.QueuedConnection)
    if source is None:
        FirstRunHints(window.context)
    try:
        return app.exec()
    finally:
        window.stop_work()


def open_window(app: QApplication) -> MainWindow:
    app.setOrganizationName("nnbuilder")
    app.setApplicationName("nnbuilder")
    app.setDesktopFileName("nnbuilder")
    app.setWindowIcon(QIcon(str(ICONS / "nnbuilder.svg")))
    THEME.install(app, str(QSettings().value("appearance", "System")))
    # Under a style sheet, a widget is styled again each time it gets a new parent.
    sheet = app.styleSheet()
    app.setStyleSheet("")
    window = MainWindow()
    app.setStyleSheet(sheet)
    for layout in window.findChildren(QLayout):
        layout.invalidate()  # Unstyled buttons are wider, and would push the window off a small screen.
    window.saved_layout.restore()
    window.show()
    collect_on_gui_thread(app)
    QTimer.singleShot(100, window, _leave_a_core_free)
    return window


def collect_on_gui_thread(app: QApplication) -> None:
    """A collection that happened to run on a worker could free a widget there, and crash."""
    gc.disable()
    gc.freeze()
    timer = QTimer(app, interval=COLLECT_MILLISECONDS)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    _, young_runs, middle_runs = gc.get_count()
    gc.collect(2 if middle_runs >= 20 else 1 if young_runs >= 5 else 0)


def _leave_a_core_free() -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(BESIDE_WINDOW, "blas")


def _start_qt(give_up: Callable[..., object]) -> App:
    said: list[str] = []

    def listen(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            give_up(*said[:2])
        said.append(message)

    qInstallMessageHandler(listen)
    app = App(sys.argv[:1])
    qInstallMessageHandler(None)
    return app


def _report(window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """The project is immutable, so whatever failed has not harmed it."""
    traceback.print_exception(kind, error, trace)
    cause = "There is not enough memory for that" if issubclass(kind, MemoryError) else "Something went wrong"
    text = f"{cause} ({kind.__name__}: {str(error)[:160]}). Your work is unchanged."
    text = error.cause if isinstance(error, Refusal) else text
    if window.context.session.notice is None or window.context.session.notice.text != text:
        window.context.session.notify(Notice(text))
