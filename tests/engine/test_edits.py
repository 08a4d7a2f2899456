"""Edits keep what was learned."""

import numpy as np
import pytest

from nnbuilder.engine import edits
from nnbuilder.engine.evaluation import trace
from nnbuilder.engine.network import Network

PROBE = np.random.default_rng(0).normal(size=(200, 3))
NETWORK = Network.random((3, 5, 4, 1), ("tanh", "tanh", "sigmoid"))


def outputs(network, x=PROBE):
    return trace(network, x).outputs[-1]


@pytest.mark.parametrize("level", [1, 2])
def test_new_neurons_change_no_prediction_but_can_learn(level):
    grown = edits.add_nodes(NETWORK, level, 1, 2)
    np.testing.assert_allclose(outputs(grown), outputs(NETWORK))
    assert grown.matrices[level - 1][:, 1:3].all() and len({*grown.ids[level]}) == NETWORK.sizes[level] + 2


def test_a_new_input_changes_no_prediction():
    np.testing.assert_allclose(
        outputs(edits.add_nodes(NETWORK, 0, 1), np.insert(PROBE, 1, 9, axis=1)), outputs(NETWORK)
    )


def test_a_removed_neuron_leaves_its_mean_in_the_next_biases():
    smaller = edits.remove_nodes(NETWORK, 1, [0, 3], PROBE)
    assert smaller.sizes == (3, 3, 4, 1)
    np.testing.assert_allclose(trace(smaller, PROBE).sums[1].mean(1), trace(NETWORK, PROBE).sums[1].mean(1))


def test_reordering_changes_nothing():
    moved = edits.move_neuron(NETWORK, 1, 0, 1, 3, PROBE)
    assert moved.ids[1].index(NETWORK.ids[1][0]) == 2
    np.testing.assert_allclose(outputs(moved), outputs(NETWORK))


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu", "leaky_relu", "gelu", "sine", "linear"])
def test_an_inserted_layer_is_near_the_identity(activation, level):
    deeper = edits.insert_layer(NETWORK, level, activation, PROBE)
    assert deeper.sizes[level] == NETWORK.sizes[level - 1]
    np.testing.assert_allclose(outputs(deeper), outputs(NETWORK), atol=0.02)
    np.testing.assert_allclose(outputs(edits.remove_layer(deeper, level, PROBE)), outputs(NETWORK), atol=0.02)


def test_a_moved_layer_keeps_its_neurons_and_most_of_the_function():
    linear = Network.random((3, 5, 4, 1), ("linear",) * 3)
    swapped = edits.move_layer(linear, 2, 1, PROBE)
    assert swapped.ids[1:3] == linear.ids[2:0:-1]
    np.testing.assert_allclose(outputs(swapped), outputs(linear), atol=0.1)


def test_splitting_and_merging_the_output_keeps_the_probability():
    split = edits.split_output(NETWORK)
    np.testing.assert_allclose(outputs(split)[1:], outputs(NETWORK))
    np.testing.assert_allclose(outputs(edits.merge_outputs(split)), outputs(NETWORK))


def test_rescaling_keeps_the_predictions():
    rescaled = edits.rescale_inputs(NETWORK, [(1, 2)] * 3, [(5, 0.5)] * 3)
    np.testing.assert_allclose(outputs(rescaled, (PROBE * 2 + 1 - 5) / 0.5), outputs(NETWORK))
