"""The decaying rate, averaged weights, decoupled decay and the input penalty, against plain loops and hand sums."""

import math
from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.data.loading import from_arrays
from nnbuilder.engine import edits
from nnbuilder.engine.descent import Descent
from nnbuilder.engine.evaluation import Examples, trace_gradients, with_ones
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.stack import Race, Stack
from nnbuilder.engine.training import Training
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.edits.runs import replayed
from nnbuilder.project.run import Run
from tests.engine.test_training import EXAMPLES, START, X, Y, assert_same_weights, one_weight, trained

ALL = {"decay_epochs": 30, "averaging": 0.9, "weight_decay": 0.2, "input_penalty": 0.01}


def test_all_four_agree_with_adamw_written_out():
    weights = [matrix.copy() for matrix in START.matrices]
    averaged = [matrix.copy() for matrix in weights]
    means, squares = ([np.zeros_like(matrix) for matrix in weights] for _ in range(2))
    for step in range(25):
        rate = 0.05 * min((step + 1) / 3, 1) * (1 + math.cos(math.pi * step / 30)) / 2
        gradients = trace_gradients(replace(START, matrices=tuple(weights)), X, Y).gradients
        gradients[0][:-1] += 0.01 * weights[0][:-1] / np.linalg.norm(weights[0][:-1], axis=1, keepdims=True)
        for w, g, m, v, a in zip(weights, gradients, means, squares, averaged, strict=True):
            m[:], v[:] = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            w *= 1 - rate * 0.2
            w -= rate * m / (1 - 0.9 ** (step + 1)) / (np.sqrt(v / (1 - 0.999 ** (step + 1))) + 1e-8)
            a[:] = 0.9 * a + 0.1 * w
    found = trained(25, learning_rate=0.05, batch_size=50, **ALL).network()
    assert_same_weights(found, replace(START, matrices=tuple(averaged)), 2e-5)


def test_decay_and_the_input_penalty_by_hand():
    found = one_weight(3.0, optimizer="sgd", learning_rate=0.1, weight_decay=0.2, input_penalty=0.5)
    assert found == pytest.approx([3 * (1 - 0.1 * 0.2) - 0.1 * (6 + 0.5), -0.6])


def test_the_input_penalty_switches_off_the_idle_input_alone():
    x = np.random.default_rng(1).normal(size=(1_000, 3))
    examples = Examples(with_ones(x), 1.0 * (x[:, :1] * x[:, 1:2] > 0))
    training = trained(30, examples=examples, learning_rate=0.03, decay_epochs=30, input_penalty=0.02)
    lengths = np.linalg.norm(training.network().matrices[0][:-1], axis=1)
    assert lengths[2] < 0.01 and lengths[:2].min() > 0.5


def test_frozen_weights_neither_decay_nor_drift_with_the_average():
    half = trained(3, **ALL)
    frozen = replace(half.network(), frozen=frozenset({(START.ids[0][1], START.ids[1][2])}))
    assert trained(3, frozen, memory=half.memory(), **ALL).network().matrices[0][1, 2] == frozen.matrices[0][1, 2]


def test_the_average_follows_neurons_through_an_edit_and_can_be_switched_off():
    half, order = trained(4, averaging=0.9), [4, 0, 1, 2, 3]
    resumed = trained(4, edits.keep_nodes(half.network(), 1, order), memory=half.memory(), averaging=0.9)
    assert_same_weights(resumed.network(), edits.keep_nodes(trained(8, averaging=0.9).network(), 1, order), 1e-5)
    assert_same_weights(
        Training(half.network(), EXAMPLES, Settings(), memory=half.memory()).network(), half.network(), 1e-6
    )


def test_a_stack_trains_each_network_as_it_would_alone_and_ends_with_the_rate():
    networks = [Network.random((3, width, 1), START.activations) for width in (2, 5)]
    stack = Stack(networks, EXAMPLES, Settings(**ALL))
    for epoch in range(8):
        list(stack.epoch())
        if epoch == 3:
            stack.keep([0])
    found = replace(networks[0], matrices=tuple(stack.matrices(0)))
    assert_same_weights(found, trained(8, networks[0], **ALL).network(), 1e-5)
    list(race := Race(networks, EXAMPLES, Settings(**ALL), EXAMPLES))
    assert race.epochs == 30


def test_networks_that_share_examples_train_as_on_copies_of_their_rows():
    rows, settings = np.array([range(40), range(10, 50)]), Settings(batch_size=16, **ALL)
    matrices = [np.array([matrix, matrix]) for matrix in START.matrices]
    shared = Descent(matrices, START.activations, EXAMPLES, settings, rows=rows)
    copied = Descent(matrices, START.activations, Examples(EXAMPLES.x[rows], EXAMPLES.y[rows]), settings)
    assert list(shared.epoch()) == list(copied.epoch())
    np.testing.assert_array_equal(shared.result, copied.result)
    assert not np.array_equal(*shared.matrices[0])


def noisy_project():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 6))
    data = from_arrays(x, (x[:, 0] + rng.normal(size=200) > 0).astype(int))
    return with_hidden(start_project(data, Settings(learning_rate=0.03, **ALL)), (16,), ("relu",))


def run_until(project, epoch=None):
    run = Run(project)
    while not run.outcome and run.epoch != epoch:
        run.advance()
    return run.snapshot()


def test_a_pause_changes_nothing_even_after_the_best_epoch_and_through_a_file(tmp_path):
    whole = run_until(noisy_project())
    assert whole.history.epoch == 30 and whole.history.best_epoch < 20
    save_project(run_until(noisy_project(), 20), tmp_path / "paused.nnb")
    resumed = run_until(load_project(tmp_path / "paused.nnb"))
    assert (resumed.history.epoch, resumed.history.best_epoch) == (30, whole.history.best_epoch)
    np.testing.assert_allclose(resumed.history.losses, whole.history.losses, rtol=1e-5)
    assert_same_weights(resumed.network, whole.network, 1e-6)


def test_the_rate_follows_the_timeline_and_an_edit_starts_its_fall_again():
    paused = run_until(noisy_project(), 20)
    assert run_until(replayed(paused, 8)).history.epoch == 30
    assert run_until(replace(paused, history=paused.history.marked("Add a neuron"))).history.epoch == 50
    assert run_until(run_until(paused)).history.epoch == 60
