"""Long runs of the real window. `python -m tests.benchmarks.soak [actions | minutes | exits]` runs one, or else all."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle, islice, product
from pathlib import Path
from random import Random

from tests.benchmarks.timing import print_table
from tests.ui.desktop import virtual_screen

ACTIONS, ACTIONS_PER_WINDOW = 20_000, 1_000
MINUTES = 10
EXITS = 200
SECONDS_TO_EXIT = 30

# The real app, set to work as soon as it is up. It prints its window's id once that work is under way.
BUSY_APP = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from nnbuilder.__main__ import main
from nnbuilder.ui.shell import application

work, way, delay = sys.argv[1:]
open_window = application.open_window

def open_and_work(app):
    window = open_window(app)

    def begin():
        window.toolbar.pace.setValue(window.toolbar.pace.maximum())
        if work == "training":
            window.context.trainer.train()
        elif work == "search":
            window.context.places.show("size.search").run()
        print(int(window.winId()), flush=True)
        if way == "close":
            QTimer.singleShot(int(delay), window.windowHandle().close)

    def discard():
        if isinstance(box := app.activeModalWidget(), QMessageBox):
            box.button(QMessageBox.StandardButton.Discard).click()

    QTimer.singleShot(0, window, begin)
    QTimer(window, interval=50, timeout=discard).start()
    return window

application.open_window = open_and_work
sys.exit(main([]))
"""


def actions(folder):
    """The test of random actions, with many more of them."""
    windows = {"NNBUILDER_WINDOWS": str(ACTIONS // ACTIONS_PER_WINDOW), "NNBUILDER_ACTIONS": str(ACTIONS_PER_WINDOW)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-n2",
        "--timeout=1800",
        "tests/ui/test_endurance.py",
        "-k",
        "random_actions",
    ]
    status = subprocess.run(command, env=os.environ | windows, stdout=sys.stderr).returncode
    yield f"{ACTIONS:,} random actions", "a fault, shown above" if status else "no fault", not status


def minutes(folder):
    """Training at full speed, with each tab and mode in a window of its own so that all are on show."""
    os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(folder), XDG_DATA_HOME=str(folder))
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from nnbuilder.project.edits.settings import with_settings
    from nnbuilder.ui.plots.views import FLAT, SOLID
    from nnbuilder.ui.shell.application import open_window

    app = QApplication.instance() or QApplication([])
    window, errors, marks, views = open_window(app), [], [], cycle((SOLID, FLAT))
    sys.excepthook = lambda *error: (errors.append(error), sys.__excepthook__(*error))
    window.files.start(None)
    for page in [*window.build.pages.values(), *list(window.modes.values())[1:]]:
        page.setParent(window, Qt.WindowType.Window)
        page.resize(1000, 400)
        page.show()
    window.context.session.apply("Go on", lambda project: with_settings(project, self_stop=False))
    window.context.selection.select(window.context.session.project.network.ids[1][0])
    window.context.selection.pick_row(0)
    window.toolbar.pace.setValue(window.toolbar.pace.maximum())
    window.context.trainer.train()

    def mark():
        megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        marks.append(
            (window.context.session.project.history.epoch, time.perf_counter(), time.process_time(), megabytes)
        )
        print(*(round(figure) for figure in marks[-1]), file=sys.stderr)
        if len(marks) > MINUTES:
            app.exit()

    mark()
    QTimer(window, interval=60_000, timerType=Qt.TimerType.PreciseTimer, timeout=mark).start()
    QTimer(window, interval=5_000, timeout=lambda: window.build.regions.show_view(next(views))).start()
    app.exec()
    is_sound = window.context.trainer.is_running and not errors
    window.stop_work()

    def rates(clock):
        return [(end[0] - start[0]) / (end[clock] - start[clock]) for start, end in (marks[1:3], marks[-2:])]

    early, late = marks[2][3], marks[-1][3]
    yield f"{MINUTES} minutes of training", f"{marks[-1][0]:,} epochs, {len(errors)} errors", is_sound
    yield "Memory, minute 2 → last", f"{early:.0f} → {late:.0f} MB", late < 1.05 * early
    yield "Epochs a second, minute 2 → last", "{:,.0f} → {:,.0f}".format(*rates(1)), None
    early, late = rates(2)
    yield "Epochs a CPU second, minute 2 → last", f"{early:,.0f} → {late:,.0f}", late > 0.85 * early


def exits(folder):
    cases = product(("idle", "training", "search"), ("close", "Ctrl+Q", "SIGINT", "SIGTERM"))
    random, clean, runs = Random(0), Counter(), Counter()
    with virtual_screen(folder) as screen:
        for work, way in islice(cycle(cases), EXITS):
            fault = start_and_exit(screen, work, way, random.randrange(400))
            print(f"{work}, {way}: {fault or 'clean'}", file=sys.stderr)
            runs[way] += 1
            clean[way] += not fault
    for way, count in runs.items():
        yield f"Exits by {way}: idle, training, searching", f"{clean[way]} of {count} clean", clean[way] == count


def start_and_exit(screen, work, way, milliseconds):
    """What went wrong, if anything."""
    command = [sys.executable, "-X", "faulthandler", "-c", BUSY_APP, work, way, str(milliseconds)]
    with subprocess.Popen(command, env=screen, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as app:
        window = app.stdout.readline().strip()
        if way == "Ctrl+Q":
            keys = ["windowfocus", "--sync", window, "sleep", str(0.2 + milliseconds / 1000), "key", "ctrl+q"]
            subprocess.run(["xdotool", *keys], env=screen, timeout=SECONDS_TO_EXIT)
        elif way != "close":
            time.sleep(milliseconds / 1000)
            app.send_signal(getattr(signal, way))
        try:
            said = app.communicate(timeout=SECONDS_TO_EXIT)[1]
        except subprocess.TimeoutExpired:
            app.send_signal(signal.SIGABRT)  # It prints where each thread is.
            return f"it hung\n{app.communicate()[1]}"
    is_clean = app.returncode in ((130, 143) if way.startswith("SIG") else (0,)) and not said
    return "" if is_clean else f"status {app.returncode}\n{said}"


SOAKS = {soak.__name__: soak for soak in (actions, exits, minutes)}


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for name in names or SOAKS for row in SOAKS[name](Path(folder))]
    verdicts = {None: "", True: "yes", False: "NO"}
    print_table("Endurance", ["What", "Result", "Holds"], [(*said, verdicts[holds]) for *said, holds in rows])
    return any(holds is False for *_, holds in rows)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
