"""Optimizer steps against scikit-learn and hand sums, and the life of a run."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from nnbuilder.engine import edits
from nnbuilder.engine.evaluation import Examples, trace_gradients, with_ones
from nnbuilder.engine.network import BIAS, Network
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.training import Training
from nnbuilder.errors import Refusal

RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 3)).astype(np.float32).astype(float)
Y = (X[:, :1] * X[:, 1:2] > 0).astype(float)
EXAMPLES = Examples(with_ones(X).astype(np.float32), Y)
START = Network.random((3, 5, 1), ("tanh", "sigmoid"))


def trained(epochs, network=START, examples=EXAMPLES, memory=None, **settings):
    training = Training(network, examples, Settings(**settings), memory=memory)
    for _ in training:
        if training.epochs == epochs:
            break
    return training


def assert_same_weights(found, wanted, tolerance=0.0):
    for one, other in zip(found.matrices, wanted.matrices, strict=True):
        np.testing.assert_allclose(one, other, atol=tolerance, rtol=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("optimizer", "theirs"),
    [
        ("adam", {"solver": "adam"}),
        ("sgd", {"solver": "sgd", "momentum": 0}),
        ("momentum", {"solver": "sgd", "momentum": 0.9, "nesterovs_momentum": False}),
    ],
)
@pytest.mark.parametrize("few_weights", [0, 4_096])
def test_twenty_steps_agree_with_scikit_learn(monkeypatch, optimizer, theirs, few_weights):
    monkeypatch.setattr("nnbuilder.engine.optimizers.FEW_WEIGHTS", few_weights)
    peer = MLPClassifier(
        (5,),
        activation="tanh",
        batch_size=50,
        alpha=0.5,
        learning_rate_init=0.05,
        warm_start=True,
        max_iter=1,
        **theirs,
    )
    peer.fit(X, Y.ravel())

    def their_network():
        return Network.of(list(map(np.vstack, zip(peer.coefs_, peer.intercepts_, strict=True))), START.activations)

    start = their_network()
    peer.set_params(max_iter=20, n_iter_no_change=99).fit(X, Y.ravel())
    ours = trained(20, start, optimizer=optimizer, learning_rate=0.05, batch_size=50, l2=0.5 / 50)
    assert_same_weights(ours.network(), their_network(), 2e-5)


def one_weight(weight, **settings):
    """y = w·x + b on the single row x = 1, y = 0, where both gradients are 2(w + b)."""
    network = Network.of([np.array([[weight], [0.0]])], ["linear"])
    return (
        trained(settings.pop("epochs", 1), network, Examples(np.ones((1, 2)), np.zeros((1, 1))), **settings)
        .network()
        .matrices[0]
        .ravel()
    )


def test_adams_first_step_is_the_learning_rate():
    """An inverted bias correction would make it ten times as large."""
    assert one_weight(3.0, learning_rate=0.1) == pytest.approx([2.9, -0.1])


def test_rmsprop_by_hand():
    first = 0.1 * 6 / np.sqrt(0.1 * 6**2)
    gradient = 2 * (3 - 2 * first)
    second = 0.1 * gradient / np.sqrt(0.9 * 0.1 * 6**2 + 0.1 * gradient**2)
    assert one_weight(3.0, epochs=2, optimizer="rmsprop", learning_rate=0.1)[0] == pytest.approx(3 - first - second)


def test_penalties_by_hand_and_not_on_biases():
    found = one_weight(3.0, optimizer="sgd", learning_rate=0.1, l1=0.5, l2=0.2)
    assert found == pytest.approx([3 - 0.1 * (6 + 0.5 + 0.2 * 3), -0.6])


@pytest.mark.parametrize(("width", "batch"), [(5, 7), (5, 1), (5, 10_000), (300, 300), (300, 10_000), (9_000, 200)])
def test_an_epoch_equals_a_plain_loop_over_its_batches(width, batch):
    """Covers a ragged last batch, a batch larger than the data, one cut into pieces, and a blocked update."""
    x = np.random.default_rng(2).normal(size=(700, 3))
    y, expected = x[:, :1] ** 2, Network.random((3, width, 1), ("tanh", "linear"))
    found = trained(1, expected, Examples(with_ones(x), y), optimizer="sgd", learning_rate=0.01, batch_size=batch)
    order = np.random.default_rng([0, 1]).permutation(700)
    for rows in np.split(order, range(batch, 700, batch)):
        gradients = trace_gradients(expected, x[rows], y[rows]).gradients
        expected = replace(
            expected, matrices=tuple(m - 0.01 * g for m, g in zip(expected.matrices, gradients, strict=True))
        )
    assert_same_weights(found.network(), expected, 2e-5)


def test_the_same_seed_gives_the_same_weights_and_another_does_not():
    first, again, other = (trained(3, seed=seed, dropout=0.2, batch_size=8).network() for seed in (1, 1, 2))
    assert_same_weights(first, again)
    assert not np.array_equal(first.matrices[0], other.matrices[0])


def test_going_step_by_step_changes_no_weight():
    training = Training(START, EXAMPLES, Settings(batch_size=8))
    training.step_by_step = True
    assert [round(fraction * 50) for fraction in islice(training, 14)] == [8, 16, 24, 32, 40, 48, 50] * 2
    assert_same_weights(training.network(), trained(2, batch_size=8).network())


def test_a_paused_run_goes_on_exactly_where_it_was():
    half = trained(4, batch_size=8, dropout=0.1)
    resumed = trained(4, half.network(), memory=half.memory(), batch_size=8, dropout=0.1)
    assert_same_weights(resumed.network(), trained(8, batch_size=8, dropout=0.1).network())


def test_the_optimizers_memory_follows_neurons_through_an_edit():
    half, order = trained(4), [4, 0, 1, 2, 3]
    resumed = trained(4, edits.keep_nodes(half.network(), 1, order), memory=half.memory())
    assert_same_weights(resumed.network(), edits.keep_nodes(trained(8).network(), 1, order), 1e-5)


def test_frozen_weights_and_muted_neurons_stay_as_they_are():
    ids = START.ids
    held = replace(START, frozen=frozenset({(ids[0][1], ids[1][2]), (BIAS, ids[2][0])}), muted=frozenset({ids[1][0]}))
    first, second = map(np.equal, trained(5, held, l2=0.1).network().matrices, START.matrices)
    assert np.argwhere(first).tolist() == [[0, 0], [1, 0], [1, 2], [2, 0], [3, 0]]
    assert np.flatnonzero(second).tolist() == [0, 5]


def test_divergence_keeps_the_last_finite_weights():
    network = Network.random((3, 5, 1), ("relu", "linear"))
    training = trained(1000, network, optimizer="sgd", learning_rate=5)
    assert training.outcome == "diverged"
    assert np.isfinite(training.loss(EXAMPLES))


def test_a_run_stops_by_itself_with_its_best_weights():
    noise = Examples(EXAMPLES.x, np.random.default_rng(5).integers(0, 2, (50, 1)).astype(float))
    training, losses = Training(START, noise[:35], Settings(), validation=noise[35:]), []
    for _ in training:
        losses.append(training.loss(noise[35:]))
    assert training.outcome == "settled" and training.best_epoch < training.epochs
    assert losses[-1] == min(losses[:-1])


@pytest.mark.parametrize(
    "bad",
    [
        {"learning_rate": 0},
        {"learning_rate": np.nan},
        {"batch_size": 0},
        {"batch_size": 1.5},
        {"dropout": 1},
        {"l1": -1},
        {"optimizer": "x"},
        {"seed": -1},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(Refusal):
        Settings(**bad)


def test_rmsprop_steps_alike_for_few_weights_and_for_many(monkeypatch):
    few = trained(5, optimizer="rmsprop").network()
    monkeypatch.setattr("nnbuilder.engine.optimizers.FEW_WEIGHTS", 0)
    assert_same_weights(trained(5, optimizer="rmsprop").network(), few, 1e-6)
