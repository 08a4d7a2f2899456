"""The app as a process: the main job with a real mouse, and starting where it cannot."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import nnbuilder
from tests.ui.desktop import Desktop, virtual_screen

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
needs_x = pytest.mark.skipif(not (os.environ.get("CI") or shutil.which("Xvfb")), reason="needs Xvfb and xdotool")


@needs_x
def test_drag_a_network_together_train_it_and_export_it(tmp_path):
    weights = tmp_path / "ring.json"
    with virtual_screen(tmp_path) as screen, Desktop(screen) as desktop:
        desktop.xdotool("key", "ctrl+n")
        state = desktop.wait(lambda state: state["shape"] == [0, 0])
        drops = (
            [("input", "layers", 0)] * 2
            + [("output", "layers", 1), ("hidden", "gaps", 0)]
            + [("hidden", "layers", 1)] * 4
        )
        for node, places, index in drops:
            state = desktop.drag(state[node], state[places][index])
        assert state["shape"] == [2, 5, 1]
        desktop.click(state["train"])
        assert desktop.wait(lambda state: state["state"] == "settled" and state["is_current"])["accuracy"] >= 0.95
        desktop.click(state["export"])
        desktop.wait(lambda state: state["has_dialog"])
        time.sleep(0.5)
        desktop.xdotool("mousemove", 640, 360, "key", "ctrl+a", "type", weights)
        desktop.xdotool("key", "Return")
        desktop.wait(lambda _: weights.exists())
    ring = nnbuilder.load("sample:ring")
    assert np.mean(nnbuilder.load_model(weights).predict(ring) == np.array(ring.classes)[ring.class_codes]) >= 0.95


@linux_only
@pytest.mark.parametrize(
    ("environment", "prelude", "advice"),
    [
        ({}, "", "no display"),
        ({"QT_QPA_PLATFORM": "absent"}, "", "apt-get install"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "sys.modules['PySide6.QtGui'] = None;", "apt-get install"),
    ],
)
def test_a_window_that_cannot_open_says_what_to_do(environment, prelude, advice):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    code = f"import sys; {prelude} from nnbuilder.__main__ import main; sys.exit(main([]))"
    done = subprocess.run([sys.executable, "-c", code], env=bare | environment, capture_output=True, text=True)
    assert done.returncode == 2 and advice in done.stderr and "Traceback" not in done.stderr
