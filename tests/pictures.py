"""Redraw the manual's pictures and the example projects from the real app: `make pictures`."""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageGrab

from tests.ui.desktop import Desktop, virtual_screen

RESOURCES = Path(__file__).parents[1] / "resources"
PICTURES = RESOURCES / "pictures"
FRAME_SECONDS = 0.1
ARROW = [(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)]
ZIGZAG = ((-1, 0.8), (-0.5, -0.6), (0, 0.5), (0.5, -0.6), (1, 0.8))


def record(screen):
    """A real mouse builds a network on an empty canvas and trains it."""
    frames, done = [], threading.Event()

    def film():
        while not done.wait(FRAME_SECONDS - time.monotonic() % FRAME_SECONDS):
            place = subprocess.check_output(["xdotool", "getmouselocation"], env=screen, text=True).split()
            x, y = (int(word[2:]) for word in place[:2])
            frames.append(frame := ImageGrab.grab(xdisplay=screen["DISPLAY"]))
            # A screen grab leaves the pointer out.
            ImageDraw.Draw(frame).polygon([(x + across, y + down) for across, down in ARROW], "black", "white")

    with Desktop(screen) as desktop:
        desktop.xdotool("key", "ctrl+n", "mousemove", 300, 300)
        state = desktop.wait(lambda state: state["shape"] == [0, 0] and state["is_current"])
        (camera := threading.Thread(target=film)).start()
        try:
            drops = [("input", "layers", 0)] * 2 + [("output", "layers", 1), ("hidden", "gaps", 0)]
            for node, places, index in drops + [("hidden", "layers", 1)] * 2:
                x, y = state[places][index]
                state = desktop.drag(state[node], (x, y + 90 * (places == "layers")), steps=10)
            desktop.click(state["train"])
            time.sleep(5)
        finally:
            done.set()
            camera.join()
    sheet = Image.new("RGB", (1280, 720 * 3))
    for number, frame in enumerate((frames[len(frames) // 3], frames[-35], frames[-1])):
        sheet.paste(frame, (0, 720 * number))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [FRAME_SECONDS * 1000] * len(rest) + [2000]
    first.save(PICTURES / "building.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def customers():
    """A synthetic table, in which three of six columns tell who leaves."""
    from nnbuilder.data.loading import load_text

    rng, count = np.random.default_rng(1), 4_000
    table = pd.DataFrame(
        {
            "months": rng.integers(1, 73, count),
            "contract": rng.choice(["monthly", "one year", "two years"], count, p=(0.55, 0.25, 0.2)),
            "bill": rng.uniform(20, 120, count).round(2),
            "calls": rng.poisson(1.5, count),
            "age": rng.integers(18, 85, count),
            "region": rng.choice(["north", "east", "south", "west"], count),
        }
    )
    odds = 3 * np.exp(-table.months / 12) + 1.6 * (table.contract == "monthly") + ((table.bill - 55) / 40) ** 2 - 3.8
    table["leaves"] = np.where(odds + rng.logistic(size=count) > 0, "yes", "no")
    return load_text(table.to_csv(index=False))


def stills():
    import nnbuilder
    from nnbuilder.boundary.drawing import Drawing, Stroke
    from nnbuilder.data.samples.catalog import make_sample
    from nnbuilder.formats.project.file import save_project
    from nnbuilder.project.edits.data import start_project, with_hidden
    from nnbuilder.project.edits.drawing import as_drawn, with_drawing
    from nnbuilder.project.edits.shape import add_input
    from nnbuilder.ui.kit.theme import THEME
    from nnbuilder.ui.state.pacing import FULL_SPEED
    from tests.benchmarks.bench_window import Bench

    bench = Bench()
    window, session = bench.window, bench.session
    window.context.trainer.pace.epochs_per_second = FULL_SPEED

    def train(project):
        session.open(project)
        window.context.trainer.train()
        bench.spin(60, lambda: not window.context.trainer.is_running)

    def shoot(name):
        bench.spin(2)
        session.notify(None)
        window.grab().save(str(PICTURES / f"{name}.png"))

    train(start_project(make_sample("ring")))
    window.context.selection.select(session.project.network.ids[1][1])
    shoot("build")

    train(add_input(start_project(make_sample("placement")), 2).project)
    window.context.places.show("build.layers")
    THEME.choose("Dark")
    shoot("planes")
    THEME.choose("Light")

    train(with_hidden(start_project(nnbuilder.load(RESOURCES / "tables/penguins.csv")), [6], ["tanh"]))
    save_project(session.project, RESOURCES / "projects/penguins.nnb")
    window.context.places.show("build.data")
    shoot("table")

    train(with_hidden(start_project(customers()), [8], ["tanh"]))
    train(with_hidden(session.project, [16, 16], ["relu", "relu"]))
    window.context.places.show("results")
    shoot("results")

    zigzag = start_project(make_sample("zigzag"))
    session.open(as_drawn(with_drawing(zigzag, Drawing(("x1", "x2"), (Stroke(ZIGZAG),)))))
    save_project(session.project, RESOURCES / "projects/drawn-zigzag.nnb")
    window.context.places.show("draw")
    shoot("draw")

    session.open(start_project(make_sample("spirals")))
    page = window.context.places.show("size.search")
    page.run_button.click()
    bench.spin(60, lambda: not page.is_running)
    shoot("size")
    window.stop_work()


def main():
    with tempfile.TemporaryDirectory() as folder, virtual_screen(folder) as screen:
        subprocess.run([sys.executable, "-m", __spec__.name, "stills"], env=screen, check=True)
        record(screen)


if __name__ == "__main__":
    stills() if sys.argv[1:] else main()
