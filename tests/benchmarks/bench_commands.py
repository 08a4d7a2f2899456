"""Whole commands from start to exit, and saving and opening a project, each beside the plainest way to do the like."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from nnbuilder.data.loading import from_arrays
from nnbuilder.files import writing
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.project.edits.data import start_project
from tests.benchmarks.timing import interleaved, print_table

FIT = """
import pandas as pd
from sklearn.neural_network import MLPClassifier
table = pd.read_csv("small.csv")
MLPClassifier((32, 32), batch_size=32, max_iter=50, n_iter_no_change=50).fit(table.iloc[:, :-1], table.y)
"""
COPY = "import pandas as pd; pd.read_csv('large.csv').to_csv('copy.csv', index=False)"
TO_EXCEL = "import pandas as pd; pd.read_csv('small.csv').to_excel('copy.xlsx', index=False)"
BOOST = """
import pandas as pd
from catboost import CatBoostClassifier
table = pd.read_csv("{}").sample(frac=0.8, random_state=0)
CatBoostClassifier(verbose=0, allow_writing_files=False).fit(table.iloc[:, :-1], table.y)
"""
COMMANDS = [
    ("--help", "import numpy", "import numpy"),
    ("train small.csv --hidden 32,32 --epochs 50 --out w.json", "pandas and scikit-learn", FIT),
    ("predict w.json large.csv --out out.csv", "pandas, read and write", COPY),
    ("predict w.json small.csv --out out.xlsx", "pandas, read and write", TO_EXCEL),
    ("score w.json large.csv --report report.html", "pandas, read", "import pandas as pd; pd.read_csv('large.csv')"),
    ("train large.csv --report report.html", "CatBoost", BOOST.format("large.csv")),
    ("best small.csv", "CatBoost", BOOST.format("small.csv")),
    ("best large.csv", "CatBoost", BOOST.format("large.csv")),
    ("export w.json model.py", "import numpy", "import numpy"),
    ("export w.json model.onnx", "import onnx", "import onnx"),
]


def rows_of(count):
    x = np.random.default_rng(0).normal(size=(count, 10)).round(5)
    return x, (x[:, 0] * x[:, 1] > 0).astype(int)


def compared(what, peer, ours, theirs):
    mine, other = interleaved(ours, theirs, rounds=3)
    return what, f"{mine:.2f} s", f"{other:.2f} s ({peer})", f"{mine / other:.1f}×"


def commands(folder):
    for name, count in ("small.csv", 2_000), ("large.csv", 200_000):
        x, y = rows_of(count)
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(folder / name, index=False)
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    for line, peer, script in COMMANDS:
        ours = partial(run, [sys.executable, "-m", "nnbuilder", *line.split()])
        yield compared(f"`{line}`", peer, ours, partial(run, [sys.executable, "-c", script]))


def projects(folder):
    x, y = rows_of(1_000_000)
    project, path, plain = start_project(from_arrays(x, y)), folder / "large.nnb", folder / "large.npz"

    def save_plainly():
        with writing(plain) as file:
            np.savez(file, x=x, y=y)

    yield compared("Save 1,000,000 × 11", "numpy.savez", partial(save_project, project, path), save_plainly)
    yield compared("Open 1,000,000 × 11", "numpy.load", partial(load_project, path), lambda: dict(np.load(plain)))


def main():
    with TemporaryDirectory() as folder:
        rows = [*commands(Path(folder)), *projects(Path(folder))]
    title = "Commands (small.csv has 2,000 rows and large.csv 200,000) and project files"
    print_table(title, ["What", "nnbuilder", "Peer", "Time as a multiple of the peer's"], rows)


if __name__ == "__main__":
    main()
