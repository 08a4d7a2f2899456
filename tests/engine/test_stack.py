from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnbuilder.engine.evaluation import Examples, with_ones
from nnbuilder.engine.network import Network
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.stack import MOST_PARAMETERS, Race, Stack, room_for, share_stacks
from nnbuilder.engine.training import Training
from nnbuilder.limits import count_parameters

HIDDEN = [(1, 2), (5, 1), (3, 4)]
TRAINABLE = [name for name in HIDDEN_ACTIVATIONS if ACTIVATIONS[name].is_trainable]


def examples(outputs=1, folds=(3,), rows=70, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(*folds, rows, 3)).astype(np.float32)
    y = (x[..., :1] * x[..., 1:2] > 0) if outputs == 1 else np.eye(3)[x.argmax(-1)]
    return Examples(with_ones(x), y.astype(np.float32))


def networks(hidden=HIDDEN, activation="tanh", outputs=1, head="sigmoid"):
    return [
        Network.random((3, *widths, outputs), (*[activation] * len(widths), head), seed)
        for seed, widths in enumerate(hidden)
    ]


def alone(network, rows, settings, epochs):
    training = Training(network, rows, settings)
    for _ in training:
        if training.epochs == epochs:
            break
    return training.network()


def assert_same_weights(network, other):
    for matrix, wanted in zip(network.matrices, other.matrices, strict=True):
        np.testing.assert_allclose(matrix, wanted, atol=2e-4)


def assert_as_alone(starts, rows, settings, epochs=6):
    race = Race(starts, rows, settings, None, epochs)
    list(race)
    for entrant in race.entrants:
        for fold in range(len(rows.x)):
            wanted = alone(entrant.start, Examples(rows.x[fold], rows.y[fold]), settings, epochs)
            assert_same_weights(entrant.network(fold), wanted)
            assert not np.allclose(wanted.matrices[-1], entrant.start.matrices[-1], atol=1e-3)


@pytest.mark.parametrize("activation", TRAINABLE)
def test_padded_networks_end_with_the_weights_they_get_alone(activation):
    assert_as_alone(networks(activation=activation), examples(), Settings(batch_size=16))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(("outputs", "head"), [(3, "softmax"), (3, "sigmoid"), (1, "linear"), (3, "linear")])
def test_every_optimizer_and_head_trains_as_alone(optimizer, outputs, head):
    settings = Settings(optimizer, batch_size=23, l1=0.001, l2=0.01)
    assert_as_alone(networks(outputs=outputs, head=head), examples(outputs), settings)


def test_no_hidden_layer_dropout_and_a_batch_in_pieces_train_as_alone():
    assert_as_alone(networks([(), ()]), examples(), Settings())
    assert_as_alone(networks([(4, 3), (4, 3)]), examples(), Settings(dropout=0.3))
    assert_as_alone(networks([(90,), (100,)]), examples(rows=700), Settings(batch_size=1_000))


def test_a_network_goes_on_unchanged_when_others_leave():
    rows, starts, settings = examples(folds=()), networks(activation="sigmoid"), Settings()
    stack = Stack(starts, rows, settings)
    for epoch in range(8):
        list(stack.epoch())
        if epoch == 3:
            stack.keep([0, 2])
    for index, start in enumerate([starts[0], starts[2]]):
        assert_same_weights(Network.of(stack.matrices(index), start.activations), alone(start, rows, settings, 8))


def test_each_network_stops_where_it_would_alone():
    rows, validation, settings = examples(folds=()), examples(folds=(), seed=1), Settings(learning_rate=0.03)
    race = Race(networks([(1,), (6,), (12,)]), rows, settings, validation)
    list(race)
    for entrant in race.entrants:
        training = Training(entrant.start, rows, settings, validation)
        list(training)
        assert entrant.state == "finished"
        assert entrant.losses[-1] == pytest.approx(training.loss(validation), abs=1e-3)
        assert len(entrant.losses) == training.epochs


def test_one_diverging_network_does_not_spoil_the_others():
    rows, settings = examples(folds=()), Settings("sgd", 0.05)
    starts = networks(activation="linear", head="linear")
    starts[1] = replace(starts[1], matrices=tuple(matrix * 50 for matrix in starts[1].matrices))
    race = Race(starts, rows, settings, None, 10)
    list(race)
    assert [entrant.state for entrant in race.entrants] == ["finished", "diverged", "finished"]
    for entrant in race.entrants[::2]:
        assert_same_weights(entrant.network(), alone(entrant.start, rows, settings, 10))


def test_stacks_hold_one_depth_and_stay_within_their_size():
    shapes = [(300, *[width] * depth, 2) for depth in (0, 1, 2) for width in (2, 3, 4, 500, 501, 502)]
    groups = share_stacks(shapes, 5, Settings())
    assert sorted(index for group in groups for index in group) == list(range(len(shapes)))
    assert [6, 7, 8] in groups
    for group in groups:
        assert len({len(shapes[index]) for index in group}) == 1
        assert len(group) == 1 or 5 * len(group) * count_parameters(shapes[group[-1]]) <= MOST_PARAMETERS
    assert room_for((3_000, 3_000, 10)) == 1
