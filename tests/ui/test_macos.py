"""What macOS does differently, sent to the real window as the events that it would send."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMessageBox, QTextBrowser, QWidget

from nnbuilder.ui.files import dialogs
from nnbuilder.ui.kit import key_names
from tests.ui.files import Answer

OPEN_EVENT = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from nnbuilder.ui.shell import application

def open_and_double_click(app, open_window=application.open_window):
    window = open_window(app)
    window.windowTitleChanged.connect(lambda title: "penguins" in title and (print(title, flush=True), os._exit(0)))
    QTimer.singleShot(0, lambda: app.sendEvent(app, QFileOpenEvent(os.path.join(*sys.argv[1:]))))
    return window

application.open_window = open_and_double_click
application.main(None)
"""
BEFORE_NUMPY = """
import os, sys
from nnbuilder.__main__ import main

def watch(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        print(os.environ.get("VECLIB_MAXIMUM_THREADS"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
main([])
"""


def in_new_process(code, folder, *arguments):
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, env=os.environ | homes, text=True, timeout=120)


def test_a_file_that_the_finder_hands_over_opens(tmp_path):
    folder = Path(__file__).parents[2] / "resources/projects"
    assert in_new_process(OPEN_EVENT, tmp_path, folder, "penguins.nnb").startswith("penguins")


def test_accelerate_has_its_limit_before_numpy_loads(tmp_path):
    assert 1 <= int(in_new_process(BEFORE_NUMPY, tmp_path)) <= os.cpu_count()


@pytest.mark.parametrize("typed", ["old.json", "old"])
def test_replacing_is_asked_once_where_the_dialog_asks_too(window, tmp_path, monkeypatch, typed):
    monkeypatch.setattr(dialogs, "DIALOG_CONFIRMS", True)
    (old := tmp_path / "old.json").touch()
    questions = []

    def type_name():
        field = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
        field.setText(str(tmp_path / typed))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def agree():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            questions.append(box.text())
            box.button(Answer.Yes).click()

    timer = QTimer(interval=10, timeout=agree)
    timer.start()
    QTimer.singleShot(0, type_name)
    assert dialogs.ask_to_write(window, "Export", "weights", "Weights", ".json") == old
    timer.stop()
    assert len(questions) == 1


def test_a_slow_pinch_zooms_around_the_fingers(user):
    canvas, device = user.canvas, QPointingDevice.primaryPointingDevice()
    fingers = canvas.mapToGlobal(QPointF(0.75 * canvas.width(), 0.5 * canvas.height()))

    def pinch(step, times):
        for _ in range(times):
            spot, kind = canvas.mapFromGlobal(fingers), Qt.NativeGestureType.ZoomNativeGesture
            QApplication.sendEvent(canvas, QNativeGestureEvent(kind, device, 2, spot, spot, fingers, step, QPointF()))

    pinch(0.005, 100)
    assert canvas.zoom == pytest.approx(1.005**100)
    assert canvas.mapFromGlobal(fingers).x() / canvas.width() == pytest.approx(0.75, abs=0.05)
    pinch(-0.05, 20)
    assert canvas.zoom == 1


def test_no_tip_or_hint_says_ctrl(open_window, monkeypatch, qtbot):
    monkeypatch.setattr(key_names, "SIGNS", key_names.MAC_SIGNS)
    window = open_window()
    window.files.close_data()
    for place in (*window.modes, *window.build.pages):
        window.context.places.show(place)
    data = window.context.places.show("build.data")
    qtbot.waitUntil(lambda: "⌘V" in data.message.text())
    texts = [widget.toolTip() for widget in window.findChildren(QWidget)]
    texts += [label.text() for label in window.findChildren(QLabel)]
    assert not [text for text in texts if "Ctrl" in text] and "(⌘T)" in window.toolbar.step.toolTip()
    window.context.actions.run("shortcuts")
    assert all(keys in window.findChild(QTextBrowser).toPlainText() for keys in ("⌥Up, ⌥Down", "⌘⇧Left"))
    assert key_names.with_native_keys("Ctrl+Drug") == "Ctrl+Drug"
