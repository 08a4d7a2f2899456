import subprocess
import sys

import numpy as np
import pytest

from nnbuilder.api import search, train
from nnbuilder.data.loading import from_arrays, load
from nnbuilder.errors import Refusal
from nnbuilder.model.model import load_model

X = np.random.default_rng(0).normal(size=(300, 4))
SIDES = np.where(X[:, 0] + X[:, 1] > 0, "up", "down")
DATA = from_arrays(X, SIDES)


def weights(model):
    return np.concatenate([matrix.ravel() for matrix in model.network.matrices])


def test_train_predict_save_and_load(tmp_path):
    model = train(DATA, hidden=(8, 8), activation="tanh", learning_rate=0.01, batch_size=32, epochs=40)
    assert (model.layers, model.report.epochs, model.report.held_out.rows) == ((4, 8, 8, 1), 40, 60)
    assert (model.predict(X) == SIDES).mean() > 0.97
    model.save(tmp_path / "weights.json")
    assert np.array_equal(load_model(tmp_path / "weights.json").predict_proba(X), model.predict_proba(X))


def test_integers_are_classes_and_floats_are_values():
    labels = np.where(X[:, 0] > 0, 7, -2)
    assert (train(from_arrays(X, labels)).predict(X) == labels).mean() > 0.97
    line = train(from_arrays(X, 3 * X[:, 0] + 100), hidden=())
    assert line.predict([[1, 0, 0, 0], [-1, 0, 0, 0]]) == pytest.approx([103, 97], abs=0.1)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5), (np.int64, 1e-9)])
def test_a_matrix_predicts_what_its_columns_do(dtype, tolerance):
    x = (np.tile(X, (150, 1)) * [100, 1_000, 5, 5] + [0, 1.7e9, 0, 0]).astype(dtype)
    model = train(from_arrays(x[:300], SIDES), epochs=5)
    by_name = dict(zip(model.columns, x.T, strict=True))
    np.testing.assert_allclose(model.predict_proba(x), model.predict_proba(by_name), atol=tolerance)


def test_gaps_in_a_matrix_are_filled_and_infinities_refused():
    model = train(DATA, epochs=1)
    filled = model.predict_proba(np.array([[model.inputs[0].fill, 1, 2, 3]]))
    assert model.predict_proba(np.array([[np.nan, 1, 2, 3]])) == pytest.approx(filled)
    assert model.predict(X[:0]).shape == (0,)
    with pytest.raises(Refusal, match="Row 1"):
        model.predict(np.array([[np.inf, 1, 2, 3]]))


def test_the_seed_decides_the_result():
    first, again, other = (weights(train(DATA, seed=seed, epochs=3)) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_run_of_a_chosen_size_and_length_gets_no_penalty_unasked():
    unasked, none, some = (weights(train(DATA, (4,), epochs=3, l2=l2)) for l2 in (None, 0, 0.01))
    assert np.array_equal(unasked, none) and not np.array_equal(unasked, some)
    unasked, none = (weights(search(DATA, [(4,)], 2, 3, l2=l2).model) for l2 in (None, 0))
    assert np.array_equal(unasked, none)


def test_near_misses_work():
    assert train("sample:xor", 8, epochs=1).layers == (2, 8, 1)
    assert train(DATA, np.array([3, 2]), activation=["relu"], epochs=np.int64(1)).layers == (4, 3, 2, 1)
    assert train(DATA, [3, 2], activation=("relu", "sine"), epochs=0).network.activations == ("relu", "sine", "sigmoid")
    assert search("sample:xor", [2, (3, 2)], folds=2, epochs=1).candidates[0].hidden == (2,)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"data": X}, "from_arrays"),
        ({"data": "absent.csv"}, "Cannot read"),
        ({"hidden": "8,8"}, "widths"),
        ({"hidden": 2.5}, "widths"),
        ({"hidden": (8, 0)}, "whole number from 1"),
        ({"hidden": (10_001,)}, "10,000 neurons"),
        ({"hidden": (4, 4), "activation": ["tanh"] * 3}, "3 activations for 2 hidden layers"),
        ({"activation": "swish"}, "no activation"),
        ({"activation": "step"}, "cannot be trained"),
        ({"optimizer": ["adam"]}, "must be a name"),
        ({"learning_rate": "0.1"}, "must be a number"),
        ({"batch_size": 0}, "batch size"),
        ({"epochs": 1.5}, "epochs"),
        ({"held_out": 20}, "held-out"),
        ({"data": load("sample:line"), "optimizer": "sgd", "learning_rate": 1e3}, "lower learning rate"),
    ],
)
def test_misuse_of_train_is_refused(keywords, message):
    with pytest.raises(Refusal, match=message):
        train(**{"data": DATA, **keywords})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"hidden": (4,)}, "candidates"), ({"candidates": 4}, "list"), ({"rate": 1}, "no setting")],
)
def test_misuse_of_search_is_refused(keywords, message):
    with pytest.raises(Refusal, match=message):
        search(DATA, **keywords)


def test_training_on_a_sample_loads_nothing_heavy():
    script = "import sys; from nnbuilder.__main__ import main; main(['train', 'sample:line']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert b"numpy" in loaded
    assert not {b"PySide6", b"pandas", b"scipy", b"onnx", b"shapely", b"chardet", b"tqdm"} & set(loaded)
