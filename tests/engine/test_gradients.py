"""The passes against formulas written out here, and against finite differences."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from nnbuilder.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnbuilder.engine.calls import run
from nnbuilder.engine.edits import with_matrix
from nnbuilder.engine.evaluation import Evaluator, Examples, trace, trace_gradients, with_ones
from nnbuilder.engine.heads import HEADS
from nnbuilder.engine.network import Network
from nnbuilder.engine.passes import TrainingPass
from nnbuilder.errors import Refusal

FORMULAS = {
    "tanh": np.tanh,
    "sigmoid": expit,
    "relu": lambda z: np.where(z > 0, z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "gelu": lambda z: 0.5 * z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))),
    "sine": np.sin,
    "linear": lambda z: z,
    "step": lambda z: np.where(z > 0, 1, 0),
    "softmax": lambda z: softmax(z, axis=0),
}
TRAINABLE = [name for name in HIDDEN_ACTIVATIONS if name != "step"]
OUTPUTS = [("sigmoid", 1), ("sigmoid", 3), ("softmax", 3), ("linear", 1), ("linear", 2)]


def problem(head, neurons, rows=7):
    rng = np.random.default_rng(1)
    classes = np.eye(max(neurons, 2))[np.arange(rows) % max(neurons, 2)][:, -neurons:]
    return rng.normal(size=(rows, 3)), rng.normal(size=(rows, neurons)) if head == "linear" else classes


def loss(network, x, y):
    return float(Evaluator.of(network).loss(Examples(with_ones(x), y)))


def numeric_gradients(network, measure):
    for level, matrix in enumerate(network.matrices, 1):
        nudges = np.eye(matrix.size).reshape(-1, *matrix.shape) * 1e-6
        ends = [[measure(with_matrix(network, level, matrix + sign * nudge)) for sign in (1, -1)] for nudge in nudges]
        yield -np.diff(ends).reshape(matrix.shape) / 2e-6


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_follow_their_formulas(name):
    z = np.array([[-800, -2, -0.3], [0, 0.4, 800.0]])
    np.testing.assert_allclose(ACTIVATIONS[name](z), FORMULAS[name](z), atol=1e-14)


@pytest.mark.parametrize(("head", "neurons"), OUTPUTS)
@pytest.mark.parametrize("hidden", [(), *[(name, name) for name in TRAINABLE], ("relu", "sine")])
def test_gradients_match_finite_differences(hidden, head, neurons):
    network = Network.random((3, *[4, 2][: len(hidden)], neurons), (*hidden, head), seed=3)
    x, y = problem(head, neurons)
    expected = numeric_gradients(network, lambda nudged: loss(nudged, x, y))
    for found, wanted in zip(trace_gradients(network, x, y).gradients, expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-7)


def test_gradients_with_dropout_match_finite_differences():
    network, (x, y) = Network.random((3, 6, 1), ("tanh", "linear")), problem("linear", 1)

    def both_passes(each):
        gradients = [np.empty_like(matrix) for matrix in each.matrices]
        both = TrainingPass(each.matrices, each.activations, 7, gradients, 0.5, np.random.default_rng(0))
        run([*both.forward(with_ones(x).T), *both.backward(with_ones(x).T, y.T, 1 / 7)])
        return both

    expected = numeric_gradients(network, lambda nudged: np.mean((both_passes(nudged).sums[-1] - y.T) ** 2))
    for found, wanted in zip(both_passes(network).gradients, expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-7)
    kept = both_passes(network).outputs[0] / trace(network, x).outputs[0]
    assert set(kept.round(9).ravel()) == {0, 2}


@pytest.mark.parametrize(("head", "neurons"), [("sigmoid", 1), ("softmax", 3)])
def test_cross_entropy_agrees_with_scikit_learn(head, neurons):
    network, (x, y) = Network.random((3, 4, neurons), ("tanh", head)), problem(head, neurons)
    assert loss(network, x, y) == pytest.approx(log_loss(y, trace(network, x).outputs[-1].T))


@pytest.mark.parametrize(
    ("head", "z", "y", "expected"), [("sigmoid", [1e4], [0], 1e4), ("softmax", [1e4, -1e4], [0, 1], 2e4)]
)
def test_a_sure_and_wrong_network_has_a_finite_loss(head, z, y, expected):
    assert HEADS[head].losses(np.float32([z]).T, np.float32([y]).T) == expected


def test_many_rows_go_through_in_blocks():
    network, x = Network.random((3, 300, 2), ("relu", "linear")), np.random.default_rng(0).normal(size=(700, 3))
    first, second = network.matrices
    expected = np.maximum(x @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
    np.testing.assert_allclose(Evaluator.of(network).outputs(with_ones(x)), expected)


def test_step_says_that_it_cannot_be_trained():
    with pytest.raises(Refusal, match="step layer cannot be trained"):
        trace_gradients(Network.random((3, 2, 1), ("step", "sigmoid")), *problem("sigmoid", 1))


@pytest.mark.parametrize(("sizes", "count"), [((4, 5, 3, 2), 51), ((3072, 100), 307_300), ((2, 1), 3)])
def test_parameter_counts(sizes, count):
    assert Network.random(sizes, ["sigmoid"] * (len(sizes) - 1)).parameters == count


@pytest.mark.parametrize(
    ("sizes", "limit"), [((2, 10_001, 1), "10,000"), ((1,) * 67, "64"), ((5000, 5000, 1), "20,000,000")]
)
def test_limits_are_named(sizes, limit):
    with pytest.raises(Refusal, match=limit):
        Network.random(sizes, ["tanh"] * (len(sizes) - 1))


def test_initializers():
    def first(name, activation="tanh"):
        return Network.random((200, 200, 1), (activation, "sigmoid"), 0, name).matrices[0][:-1]

    assert not first("zeros").any()
    assert first("uniform").min() >= 0 and first("uniform").mean() == pytest.approx(0.5, abs=0.01)
    assert first("auto").var() == pytest.approx(1 / 200, rel=0.05)
    assert first("auto", "relu").var() == pytest.approx(2 / 200, rel=0.05)
