"""The installed window, with a real mouse and keyboard."""

import json
import time

import numpy as np
import pytest
from PIL import ImageGrab

from installer.build import ROOT, WORK
from nnbuilder import load_model
from nnbuilder.formats.project.file import load_project
from tests.windows.screen import Shown
from tests.windows.wine import wait_for

pytestmark = pytest.mark.timeout(900, func_only=True)

PLACES = """
import json
from PySide6.QtWidgets import QApplication
from nnbuilder.ui.shell.application import open_window

window = open_window(app := QApplication([]))
while not window.context.live.is_current:
    app.processEvents()
canvas, train, node = window.build.canvas, window.toolbar.train, window.sidebar.nodes["hidden"]
boxes = (train, train.rect()), (node, node.rect()), (canvas, canvas.resting.columns[1].panel.toRect())
print(json.dumps([widget.mapTo(window, box.center()).toTuple() for widget, box in boxes]))
window.stop_work()
"""


@pytest.fixture(autouse=True)
def no_window_left(windows):
    yield
    windows.start("taskkill", "/f", "/im", "nnbuilder-window.exe").wait()


def test_every_mode_and_tab_opens(windows):
    assert "Traceback" not in windows.python(ROOT / ".ci/open_every_part.py")


def test_train_by_mouse_save_and_reopen(windows):
    train, node, layer = json.loads(windows.python("-c", PLACES).splitlines()[-1])
    path, weights = windows.documents / "my ring.nnb", windows.documents / "reopened.json"
    windows.open(windows.shortcut)
    window = Shown(" nnbuilder$")
    window.drag(node, layer)
    window.click(train)
    window.press("ctrl+s")
    Shown("^Save").answer(path.stem)
    wait_for(path.exists)

    def is_saved_and_settled():
        window.press("ctrl+s")
        time.sleep(3)
        return "*" not in window.title

    wait_for(is_saved_and_settled, seconds=20)
    ImageGrab.grab().save(WORK / "trained.png")
    window.close("ctrl+q")
    project = load_project(path)
    truth = np.array(project.data.classes)[project.data.class_codes]
    assert project.model.layers[1] == 5 and np.mean(project.model.predict(project.data) == truth) >= 0.95

    windows.open(path)
    window = Shown("^my ring.* nnbuilder$")
    window.press("ctrl+e")
    Shown("^Export").answer(weights.name)
    wait_for(weights.exists)
    windows.install(status=2)  # It leaves a running app alone.
    window.close("ctrl+q")
    assert np.array_equal(load_model(weights).predict_proba(project.data), project.model.predict_proba(project.data))


def test_a_window_that_cannot_start_says_so_without_a_console(windows):
    library = windows.runtime / "Lib/site-packages/PySide6/Qt6Widgets.dll"
    away = library.rename(library.with_suffix(".away"))
    try:
        said = windows.command("nnbuilder", status=2)
        assert "install nnbuilder again" in said and "apt-get" not in said
        windows.open(windows.shortcut)
        Shown("^nnbuilder$").close("Return")
    finally:
        away.rename(library)
