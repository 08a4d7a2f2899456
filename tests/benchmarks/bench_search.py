"""A search against scikit-learn's grid search, and the default search against default training.

Usage: python -m tests.benchmarks.bench_search [TABLE:TARGET ...]
"""

import os
import sys
import warnings
from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nnbuilder
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.data.splitting.plan import SplitPlan, split_rows
from tests.benchmarks.timing import interleaved, print_table, seconds

GRID = [(width,) * depth for depth in (1, 2, 3) for width in (2, 4, 8, 16)]
EPOCHS = 100
SEEDS = range(3)
TABLES = ("iris", "penguins", "churn", "spirals", "wave", "digits")


def against_grid_search(sample, activation):
    """Both sides search the same 500 rows and refit their pick, which is then scored on 2,000 fresh rows."""
    data, fresh = make_sample(sample, rows=500, seed=11), make_sample(sample, rows=2_000, seed=12)
    (x, y), (fresh_x, fresh_y) = (
        (np.stack([each.table[name].values for name in each.features], 1, dtype=np.float32), each.class_codes)
        for each in (data, fresh)
    )
    rows = split_rows(data, SplitPlan(0, 0)).training
    network = MLPClassifier(
        activation=activation,
        alpha=0,
        batch_size=32,
        learning_rate_init=0.01,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=0,
    )
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), network), {"mlpclassifier__hidden_layer_sizes": GRID}, cv=5, n_jobs=2
    )
    options = {"activation": activation, "learning_rate": 0.01, "batch_size": 32, "l2": 0, "held_out": 0}
    ours = partial(nnbuilder.search, nnbuilder.from_arrays(x, y), GRID, 5, EPOCHS, **options)
    model = ours().model
    peer.fit(x[rows], y[rows])  # This starts its worker processes, which is not timed.
    our_time, peer_time = interleaved(ours, partial(peer.fit, x[rows], y[rows]), rounds=3)
    peer_hidden = peer.best_params_["mlpclassifier__hidden_layer_sizes"]
    return [
        f"{sample}, {activation}",
        f"{our_time:.2f} s; picks {model.layers[1:-1]}, {np.mean(model.predict(fresh_x) == fresh_y):.1%}",
        f"{peer_time:.1f} s; picks {peer_hidden}, {peer.score(fresh_x, fresh_y):.1%}",
        f"{peer_time / our_time:.0f}×",
    ]


def against_default_training(name, data):
    searched, times = [], []
    for seed in SEEDS:
        times.append(seconds(lambda seed=seed: searched.append(nnbuilder.search(data, seed=seed).model)))
    trained = [nnbuilder.train(data, seed=seed) for seed in SEEDS]
    scores = [mean(model.report.held_out.value for model in models) for models in (searched, trained)]
    parameters = [mean(model.parameters for model in models) for models in (searched, trained)]
    return name, max(times), *scores, *parameters


def main():
    os.environ["PYTHONWARNINGS"] = "ignore"  # For the peer's worker processes, which never converge by its rule.
    warnings.simplefilter("ignore")
    print_table(
        f"Search of 12 sizes × 5 folds, 500 rows, {EPOCHS} epochs",
        ["Data", "Ours", "GridSearchCV(MLPClassifier, n_jobs=2)", "Ratio"],
        (against_grid_search(*case) for case in [("moons", "relu"), ("ring", "tanh")]),
    )
    # Without its recipe, a sample gets the defaults of any table, not a network that was chosen for it by hand.
    tables = {name: replace(make_sample(name), recipe=None) for name in TABLES}
    for argument in sys.argv[1:]:
        path, target = argument.rsplit(":", 1)
        data = nnbuilder.load(path, target=target)
        tables[data.name] = data
    rows = [against_default_training(name, data) for name, data in tables.items()]
    rows.append(("All", max(row[1] for row in rows), *np.mean([row[2:] for row in rows], axis=0)))
    print_table(
        f"The default search against default training, over {len(SEEDS)} seeds",
        ["Data", "Slowest search", "Held-out: search", "train", "Parameters: search", "train"],
        ([name, f"{time:.1f} s", f"{a:.3f}", f"{b:.3f}", f"{c:,.0f}", f"{d:,.0f}"] for name, time, a, b, c, d in rows),
    )


if __name__ == "__main__":
    main()
