"""Predicting a million rows through the API, beside scikit-learn with the same shape."""

import warnings
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nnbuilder.api import train
from nnbuilder.data.loading import from_arrays
from tests.benchmarks.timing import interleaved, print_table

ROWS = 1_000_000
SHAPES = [
    (2, (8, 8), 2, "tanh"),
    (10, (), 2, "relu"),
    (10, (16,), 3, "relu"),
    (30, (32, 16), 2, "relu"),
    (64, (64, 32), 10, "relu"),
]


def compare(inputs, hidden, classes, activation, dtype):
    x, y = make_classification(
        2_000, inputs, n_informative=min(inputs, 8), n_redundant=0, n_classes=classes, random_state=0
    )
    x = x.astype(dtype)
    ours = train(from_arrays(x, y), hidden, activation=activation, epochs=5)
    with warnings.catch_warnings(action="ignore"):
        peer = make_pipeline(StandardScaler(), MLPClassifier(hidden, activation, max_iter=5)).fit(x, y)
    rows = np.random.default_rng(0).standard_normal((ROWS, inputs), dtype)
    mine, theirs = interleaved(partial(ours.predict, rows), partial(peer.predict, rows), rounds=3)
    name = "-".join(map(str, ours.layers)) + (f", {activation}" if hidden else "")
    return name, dtype, f"{mine:.3f} s", f"{theirs:.3f} s", f"{theirs / mine:.1f}×"


def main():
    header = ["Network", "Rows", "nnbuilder", "scikit-learn, with scaling", "Faster by"]
    print_table(
        f"Predicting {ROWS:,} rows",
        header,
        (compare(*shape, dtype) for shape in SHAPES for dtype in ("float64", "float32")),
    )


if __name__ == "__main__":
    main()
