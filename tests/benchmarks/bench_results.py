"""How soon the results and the Learning tab's pictures are there, and how long the report takes."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

import nnbuilder
from nnbuilder.engine.threads import threads_for
from nnbuilder.explain.gradient_sizes import GradientSizes
from nnbuilder.explain.loss_surface import LossSurface, usual_pair
from nnbuilder.formats.report.page import write_report
from nnbuilder.project.edits.data import start_project
from nnbuilder.results.case import Case
from nnbuilder.results.findings import findings_of
from tests.benchmarks.timing import print_table, seconds
from tests.formats.fixtures.make import trained


def stages(project):
    start = perf_counter()
    with threads_for(project.model.parameters):
        return [perf_counter() - start for _ in findings_of(Case.of(project), project)]


def main():
    rng, lines = np.random.default_rng(5), []
    for rows, columns in (500, 5), (10_000, 30), (200_000, 30):
        x = rng.normal(size=(rows, columns))
        y = (x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=rows) > 0).astype(int)
        project = trained(start_project(nnbuilder.from_arrays(x, y)), 3)
        times = [median(each) for each in zip(*(stages(project) for _ in range(3)), strict=True)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.html")
            times.append(seconds(lambda path=path, project=project: write_report(path, project)))
        times.append(seconds(partial(GradientSizes().of, project)))
        times.append(seconds(partial(LossSurface.of, project, usual_pair(project), (3, 3))))
        lines.append([f"{rows:,} × {columns}", *(f"{each:.2f} s" for each in times)])
    header = ["Table", "Verdict", "Columns and runs", "No hidden layer", "Whole report", "Gradients", "Loss surface"]
    print_table("Results and Learning", header, lines)


if __name__ == "__main__":
    main()
