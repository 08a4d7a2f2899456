"""The real window on a virtual 1280×720 screen: frame and epoch rates, waits of the event loop, and start-up."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from tests.benchmarks.timing import interleaved, print_table, seconds
from tests.ui.desktop import virtual_screen

FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
{}
window.installEventFilter(watch := Watch())
app.exec()
"""
OUR_WINDOW = """
from nnbuilder.ui.app import load_window
load_window()
from nnbuilder.ui.shell.application import open_window
app = QApplication([])
window = open_window(app)
"""
BARE_WINDOW = """
import pyqtgraph
from PySide6.QtWidgets import QMainWindow
app, frame = QApplication([]), QMainWindow()
frame.setCentralWidget(plot := pyqtgraph.plot([1, 3, 2]))
frame.resize(1280, 720)
frame.show()
window = plot.viewport()
"""


class Bench:
    def __init__(self):
        from PySide6.QtWidgets import QApplication

        from nnbuilder.ui.shell.application import open_window

        self.app = QApplication([])
        self.window = open_window(self.app)
        self.window.setGeometry(0, 0, 1280, 720)
        self.session, self.frames = self.window.context.session, 0
        self.window.context.live.framed.connect(self._count_frame)
        self.spin(2)

    def _count_frame(self):
        self.frames += 1

    def spin(self, duration, until=lambda: False):
        """Run the event loop, and return how long each tick of a 4 ms timer was kept waiting."""
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, timer, ticks = QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer), [perf_counter()]

        def tick():
            ticks.append(perf_counter())
            if ticks[-1] - ticks[0] > duration or until():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return np.diff(ticks) - 0.004

    def rest(self, duration):
        """Run the event loop with no timer of ours, which would itself take the interpreter from the worker."""
        from PySide6.QtCore import QEventLoop, QTimer

        loop = QEventLoop()
        QTimer.singleShot(round(duration * 1000), loop.quit)
        loop.exec()

    def open(self, data, hidden=None, activation="tanh", **settings):
        from nnbuilder.project.edits.data import start_project, with_hidden
        from nnbuilder.project.edits.settings import with_settings

        project = with_settings(start_project(data), self_stop=False, **settings)
        self.session.open(with_hidden(project, hidden, [activation] * len(hidden)) if hidden else project)
        self.spin(10, lambda: self.window.context.live.is_current)
        self.rest(1)  # The status bar's verdict follows.

    def train(self, full_speed=True):
        """Start, and let it get under way."""
        from nnbuilder.ui.state.pacing import FULL_SPEED, WATCH

        self.window.context.trainer.pace.epochs_per_second = FULL_SPEED if full_speed else WATCH
        self.window.context.trainer.train()
        self.rest(0.5)

    def rates(self, full_speed=True, duration=3):
        """Epochs and frames a second."""
        self.train(full_speed)
        epoch, frames, start = self.session.project.history.epoch, self.frames, perf_counter()
        self.rest(duration)
        elapsed = perf_counter() - start
        self.window.context.trainer.pause()
        return (self.session.project.history.epoch - epoch) / elapsed, (self.frames - frames) / elapsed

    def training_wait(self, duration=2):
        self.train()
        waits = self.spin(duration)
        self.window.context.trainer.pause()
        return percentile(waits)

    def redraw(self, action):
        """Milliseconds from an action until the window has been painted."""

        def act_and_paint():
            action()
            self.app.processEvents()

        taken = seconds(act_and_paint)
        self.spin(5, lambda: self.window.context.live.is_current)
        return taken * 1000


def percentile(waits):
    return np.percentile(waits, 99) * 1000


def rate_rows(bench):
    import nnbuilder
    from nnbuilder.data.samples.catalog import make_sample

    ring = make_sample("ring", rows=312)
    headless = partial(nnbuilder.train, ring, (4, 2), activation="tanh", batch_size=10, epochs=2000)
    for tab in bench.window.build.pages:
        bench.window.context.places.show(tab)
        bench.open(ring, (4, 2), batch_size=10)
        alone = 2000 / seconds(headless)
        (epochs, frames), wait = bench.rates(), bench.training_wait()
        bench.open(make_sample("ring"))
        yield (
            tab,
            f"{epochs:,.0f}",
            f"{frames:.0f}",
            f"{epochs / alone:.0%}",
            f"{wait:.0f}",
            f"{bench.rates(False)[1]:.0f}",
        )


def page_wait(bench, place, data):
    bench.open(data)
    page = bench.window.context.places.show(place)
    page.run()
    waits = bench.spin(120, lambda: not page.is_running)
    bench.window.context.places.show("build")
    return f"{percentile(waits):.0f}"


def results_wait(bench):
    mode = bench.window.context.places.show("results")
    waits = bench.spin(60, lambda: mode.is_current)
    bench.window.context.places.show("build")
    return f"{percentile(waits):.0f}"


def wait_rows(bench):
    import nnbuilder
    from nnbuilder.data.samples.catalog import make_sample

    rng = np.random.default_rng(0)
    wide = rng.standard_normal((10_000, 784), np.float32)
    cases = {
        "784-128-64-10, 10,000 rows": (nnbuilder.from_arrays(wide, wide[:, :10].argmax(1)), (128, 64), "relu"),
        "Ring, 50,000 points": (make_sample("ring", rows=50_000), (8, 8), "tanh"),
        "Digits": (make_sample("digits"), None),
    }
    for name, case in cases.items():
        bench.open(*case)
        waits = {}
        for tab in bench.window.build.pages:
            bench.window.context.places.show(tab)
            waits[tab] = bench.training_wait()
        worst = max(waits, key=waits.get)
        yield f"Training {name} (worst tab: {worst})", f"{waits[worst]:.0f}"
        yield f"Training {name} (Learning tab)", f"{waits['build.learning']:.0f}"
        yield f"Results of {name}", results_wait(bench)
    bench.window.build.tabs.setCurrentIndex(0)
    yield "Searching for the size of the spirals", page_wait(bench, "size.search", make_sample("spirals"))
    for name in "churn", "digits":
        yield f"Finding the best model of {name}", page_wait(bench, "size.best", make_sample(name))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "large.csv")
        block = "".join(",".join(f"{value:.5f}" for value in row) + "\n" for row in rng.normal(size=(20_000, 10)))
        table.write_text(",".join("abcdefghij") + "\n" + block * 50)
        bench.window.files.open(str(table))
        waits = bench.spin(60, lambda: not bench.session.tasks and bench.window.context.live.is_current)
    yield "Reading 1,000,000 × 10", f"{percentile(waits):.0f}"


def redraw_rows(bench):
    from nnbuilder.data.samples.catalog import generate_for_shape, make_sample
    from nnbuilder.project.edits.gestures import NewNode, Slot, drop

    add = partial(bench.session.commit, partial(drop, dragged=NewNode("hidden"), place=Slot(1, 0)))
    for name, data, hidden in (
        ("2-4-2-1", make_sample("ring"), (4, 2)),
        ("3072-100-10", generate_for_shape(3072, 10), (100,)),
    ):
        bench.open(data, hidden)
        drops, undos = zip(*((bench.redraw(add), bench.redraw(bench.session.undo)) for _ in range(7)), strict=True)
        yield f"A drop on {name}, until redrawn", f"{median(drops):.0f}"
        yield f"Undo on {name}, until redrawn", f"{median(undos):.0f}"


def first_show_rows(bench):
    window = bench.window
    show = window.context.places.show
    for titles in window.build.pages, window.modes:
        for title in list(titles)[1:]:
            first = bench.redraw(partial(show, title))
            bench.redraw(partial(show, next(iter(titles))))
            yield title, f"{first:.0f}", f"{bench.redraw(partial(show, title)):.0f}"
        show(next(iter(titles)))


def measure_live():
    bench = Bench()
    print_table("Window: opening a tab or mode", ["Which", "First time, ms", "Again, ms"], first_show_rows(bench))
    header = ["Open tab", "Epochs/s", "Frames/s", "Of headless", "Wait, ms", "Watch frames/s"]
    print_table("Window: ring, 2-4-2-1, 250 training rows, batch 10", header, rate_rows(bench))
    print_table("Window: 99th percentile of the event loop's wait", ["While", "ms"], wait_rows(bench))
    print_table("Window: edits", ["What", "ms"], redraw_rows(bench))
    bench.window.stop_work()


def main():
    with tempfile.TemporaryDirectory() as folder, virtual_screen(folder) as screen:
        python = partial(subprocess.run, env=screen, check=True)
        python([sys.executable, "-m", "compileall", "-q", "nnbuilder"])  # As pip does for it and for the peer.
        python([sys.executable, "-m", __spec__.name, "live"])
        starts = (
            partial(python, [sys.executable, "-c", FIRST_PAINT.format(code)]) for code in (OUR_WINDOW, BARE_WINDOW)
        )
        ours, bare = interleaved(*starts, rounds=9)
        row = [f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.2f}×"]
        print_table("Start until first paint", ["nnbuilder", "Bare window with a plot", "Ratio"], [row])


if __name__ == "__main__":
    measure_live() if sys.argv[1:] else main()
