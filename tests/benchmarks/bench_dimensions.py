"""What the views of layers and dimensions cost while training, against the same run with a plain flat plot."""

import subprocess
import sys
import tempfile
from statistics import median

from tests.benchmarks.bench_window import Bench
from tests.benchmarks.timing import print_table
from tests.ui.desktop import virtual_screen

ROUNDS = 3


def rows(bench):
    from nnbuilder.data.samples.catalog import generate_for_shape, make_sample

    window, views = bench.window, bench.window.build.dimensions

    def plain():
        window.build.regions.show_view("build.flat")
        views.selector.chosen.emit(1)
        window.context.selection.select(None)
        window.build.tabs.hide()

    def draw():
        window.build.regions.show_view("build.pad")
        views.pad.example_button.click()

    def open_layers():
        window.build.tabs.show()
        window.context.places.show("build.layers")

    cases = [
        (
            "A deeper neuron's side",
            make_sample("ring"),
            None,
            lambda: window.context.selection.select(bench.session.project.network.ids[2][0]),
        ),
        ("Pieces of a curve", make_sample("wave"), None, lambda: views.selector.chosen.emit(0)),
        ("3-D view", generate_for_shape(3, 1), (4, 2), lambda: window.build.regions.show_view("build.solid")),
        ("Drawing pad", make_sample("digits"), None, draw),
        ("Layers tab", make_sample("ring"), None, open_layers),
    ]
    for name, data, hidden, show in cases:
        bench.open(data, hidden)
        runs = []
        for _ in range(ROUNDS):
            plain()
            without = bench.rates(duration=1)[0]
            show()
            runs.append((*bench.rates(duration=1), bench.training_wait(1), without))
        epochs, frames, wait, without = map(median, zip(*runs, strict=True))
        yield name, f"{epochs:,.0f}", f"{without:,.0f}", f"{epochs / without:.0%}", f"{frames:.0f}", f"{wait:.0f}"


def measure_live():
    bench = Bench()
    header = ["Open view", "Epochs/s", "Without it", "Ratio", "Frames/s", "Wait, ms"]
    print_table("Layers and dimensions at full speed", header, rows(bench))
    bench.window.stop_work()


def main():
    with tempfile.TemporaryDirectory() as folder, virtual_screen(folder) as screen:
        subprocess.run([sys.executable, "-m", __spec__.name, "live"], env=screen, check=True)


if __name__ == "__main__":
    measure_live() if sys.argv[1:] == ["live"] else main()
