"""A real window, offscreen, that must leave no thread behind."""

import gc
import os
import threading

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from PySide6.QtCore import QEvent, QSettings, QStandardPaths, QTimer

from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.shell.window import MainWindow
from tests.ui.driving import Driver


@pytest.fixture(scope="session")
def themed_app(qapp):
    qapp.setOrganizationName("nnbuilder-tests")
    qapp.setApplicationName(f"nnbuilder-{os.getpid()}")
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    THEME.install(qapp, "Light")
    return qapp


@pytest.fixture
def no_stray_dialogs(themed_app):
    """A dialog that no test answers fails the test, and does not hang it."""
    seen, stray = [], []

    def look():
        seen.append(dialog := themed_app.activeModalWidget())
        if dialog and seen[-30:] == [dialog] * 30:
            stray.append(dialog.windowTitle())
            dialog.reject()

    timer = QTimer(interval=100, timeout=look)
    timer.start()
    yield
    timer.stop()
    assert not stray


@pytest.fixture
def open_window(themed_app, no_stray_dialogs, qtbot, tmp_path, monkeypatch):
    """Opens windows at 1280×720, with settings and recovery files in this test's own folder."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.disable()  # As in the app: a collection on a worker thread could free a widget.
    windows = []

    def open_one(project=None):
        windows.append(window := MainWindow(project))
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        qtbot.waitActive(window)
        return window

    yield open_one
    for window in windows:
        window.stop_work()
        window.hide()
        window.deleteLater()
    themed_app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    THEME.set_text_size(100)
    THEME.show_held_out(True)
    gc.collect(1)
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name == "nnbuilder worker"]


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def user(window, qtbot):
    driver = Driver(window, qtbot)
    driver.settle()
    return driver
