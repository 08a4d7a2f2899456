"""How long it takes to deduce a network from a drawing, and to tell whether one line would do."""

from functools import partial

import numpy as np

from nnbuilder.boundary.deduce import deduce
from nnbuilder.boundary.separability import verdict
from nnbuilder.model.inputs import inputs_for
from tests.benchmarks.timing import interleaved, print_table
from tests.boundary.boundaries import closed, dataset, parity, square, star

LINES = 12, 60, 200


def drawings(lines, rng):
    yield "jagged outline", [closed(star(rng.uniform(0.3, 0.95, lines)))]
    yield "zigzag", [list(zip(np.linspace(-1, 1, lines + 1), rng.uniform(-0.8, 0.8, lines + 1), strict=True))]
    triangles = rng.uniform(-0.7, 0.7, (lines // 3, 1, 2)) + rng.uniform(-0.3, 0.3, (lines // 3, 3, 2))
    yield "crossing triangles", [closed(list(corners)) for corners in triangles]


def main():
    rng, x, rows = np.random.default_rng(2), square(1000), []
    for lines in LINES:
        for name, boundaries in drawings(lines, rng):
            work = partial(deduce, dataset(x, parity(x, *boundaries)), boundaries, smallest=True)
            shape = "-".join(map(str, work().layers))
            [took] = interleaved(work, rounds=5 if lines < 200 else 1)
            rows.append([f"{lines} lines, {name}", shape, f"{took * 1000:,.0f} ms"])
    print_table("Deducing both forms, 1,000 rows", ["Drawing", "Smallest form", "Time"], rows)

    rows = []
    for count, width, noise in (1_000_000, 10, 0), (1_000_000, 10, 0.5), (20_000, 784, 5):
        x = rng.standard_normal((count, width))
        data, every = dataset(x, x.sum(1) + rng.normal(0, noise, count) > 0), np.arange(count)
        work = partial(verdict, data, inputs_for(data, data.features, every), every)
        answer = {True: "yes", False: "no", None: "left open"}[work().separable]
        rows.append([f"{count:,} × {width}", answer, f"{interleaved(work, rounds=1)[0]:.2f} s"])
    print_table("Testing linear separability", ["Table", "Separable", "Time"], rows)


if __name__ == "__main__":
    main()
