"""Changes to a network that keep what it has learned.

A `probe` is a few hundred encoded rows, on which an edit measures what the nodes do.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from nnbuilder import limits
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import trace, with_ones
from nnbuilder.engine.initializers import INITIALIZERS
from nnbuilder.engine.network import BIAS, Network

T = TypeVar("T")
Scalings = Sequence[tuple[float, float]]

RIDGE = 1e-3
"""Keeps refitted weights small where the inputs nearly repeat one another."""


def add_nodes(network: Network, level: int, index: int, count: int = 1, seed: int = 0) -> Network:
    """New nodes, with random weights in and zero weights out, so that predictions do not jump."""
    sizes = network.sizes
    limits.check_shape(spliced(sizes, level, 1, sizes[level] + count))
    matrices = list(network.matrices)
    if level > 0:
        rng = np.random.default_rng([seed, network.next_id])
        drawn = INITIALIZERS["auto"].draw(rng, sizes[level - 1], sizes[level] + count, network.activations[level - 1])
        matrices[level - 1] = np.insert(matrices[level - 1], [index] * count, drawn[:, :count], axis=1)
    if level < network.output_level:
        matrices[level] = np.insert(matrices[level], [index] * count, 0.0, axis=0)
    ids = spliced(network.ids[level], index, 0, *range(network.next_id, network.next_id + count))
    return _numbered(
        replace(
            network, matrices=tuple(matrices), ids=spliced(network.ids, level, 1, ids), next_id=network.next_id + count
        )
    )


def keep_nodes(network: Network, level: int, order: Sequence[int]) -> Network:
    """Keep the nodes at these indexes, in this order."""
    matrices = list(network.matrices)
    if level > 0:
        matrices[level - 1] = matrices[level - 1].take(np.array(order, np.intp), axis=1)
    if level < network.output_level:
        matrices[level] = matrices[level][[*order, BIAS]]
    ids = tuple(network.ids[level][index] for index in order)
    return _numbered(replace(network, matrices=tuple(matrices), ids=spliced(network.ids, level, 1, ids)))


def remove_nodes(network: Network, level: int, indexes: Collection[int], probe: Array) -> Network:
    """Remove nodes and fold their mean output into the next biases. An emptied hidden layer goes too."""
    gone = sorted(indexes)
    kept = sorted(set(range(network.sizes[level])) - set(gone))
    if not kept and 0 < level < network.output_level:
        return remove_layer(network, level, probe)
    if level < network.output_level:
        matrix = network.matrices[level].copy()
        matrix[BIAS] += _outputs(network, level, probe)[:, gone].mean(0) @ network.live_matrices[level][gone]
        network = with_matrix(network, level + 1, matrix)
    return keep_nodes(network, level, kept)


def move_neuron(network: Network, level: int, index: int, to_level: int, to_index: int, probe: Array) -> Network:
    """Move a hidden neuron to just before `to_index` in its own or another hidden layer."""
    if level == to_level:
        return keep_nodes(network, level, moved(range(network.sizes[level]), [index], to_index))
    node = network.ids[level][index]
    grown = add_nodes(network, to_level, to_index)
    shrunk = remove_nodes(grown, level, [index], probe)
    stand_in = grown.ids[to_level][to_index]
    ids = tuple(tuple(node if old == stand_in else old for old in ids) for ids in shrunk.ids)
    return replace(shrunk, ids=ids, numbers=network.numbers)


def insert_layer(network: Network, level: int, activation: str, probe: Array) -> Network:
    """A layer at `level` that passes on the one before it almost unchanged."""
    incoming = _outputs(network, level - 1, probe)
    network = insert_blank_layer(network, level, incoming.shape[1], activation)
    centre, radius = ACTIVATIONS[activation].straight
    low, high = incoming.min(0), incoming.max(0)
    squeeze = radius / np.maximum((high - low) / 2, 0.1)
    matrix = np.vstack([np.diag(squeeze), centre - squeeze * (high + low) / 2])
    return _undo_bend(with_matrix(network, level, matrix), level, incoming)


def insert_blank_layer(network: Network, level: int, width: int, activation: str) -> Network:
    """A layer with zero weights. If it is as wide as the one before it, the next layer keeps its weights."""
    sizes = network.sizes
    limits.check_shape(spliced(sizes, level, 0, width))
    following = network.live_matrices[level - 1] if width == sizes[level - 1] else np.zeros((width + 1, sizes[level]))
    grown = replace(
        network,
        matrices=spliced(network.matrices, level - 1, 1, np.zeros((sizes[level - 1] + 1, width)), following),
        activations=spliced(network.activations, level - 1, 0, activation),
        ids=spliced(network.ids, level, 0, tuple(range(network.next_id, network.next_id + width))),
        next_id=network.next_id + width,
    )
    return _numbered(grown)


def remove_layer(network: Network, level: int, probe: Array) -> Network:
    return _keep_layers(network, [other for other in range(network.output_level + 1) if other != level], probe)


def move_layer(network: Network, level: int, to_level: int, probe: Array) -> Network:
    """Move a hidden layer to just before the one now at `to_level`."""
    return _keep_layers(network, moved(range(network.output_level + 1), [level], to_level), probe)


def with_activation(network: Network, level: int, activation: str) -> Network:
    return replace(network, activations=spliced(network.activations, level - 1, 1, activation))


def with_matrix(network: Network, level: int, matrix: Array) -> Network:
    """Replace the weights and biases that lead into `level`."""
    return replace(network, matrices=spliced(network.matrices, level - 1, 1, matrix))


def rescale_inputs(network: Network, old: Scalings, new: Scalings) -> Network:
    """Keep the predictions when the inputs come with another mean and scale."""
    (old_mean, old_scale), (mean, scale) = (np.reshape(each, (-1, 2)).T for each in (old, new))
    weights, biases = network.matrices[0][:BIAS], network.matrices[0][BIAS]
    shifted = biases + ((mean - old_mean) / old_scale) @ weights
    return with_matrix(network, 1, np.vstack([weights * (scale / old_scale)[:, None], shifted]))


def rescale_outputs(network: Network, old: Scalings, new: Scalings) -> Network:
    """Keep the predictions when linear outputs are read with another mean and scale."""
    (old_mean, old_scale), (mean, scale) = (np.reshape(each, (-1, 2)).T for each in (old, new))
    matrix = network.matrices[-1] * (old_scale / scale)
    matrix[BIAS] += (old_mean - mean) / scale
    return with_matrix(network, network.output_level, matrix)


def split_output(network: Network) -> Network:
    """One sigmoid neuron becomes two softmax neurons that give the same probabilities."""
    level = network.output_level
    half = network.matrices[-1] / 2
    network = with_matrix(add_nodes(network, level, 0), level, np.hstack([-half, half]))
    return with_activation(network, level, "softmax")


def merge_outputs(network: Network) -> Network:
    """Two output neurons become one sigmoid neuron that picks the same winner."""
    level = network.output_level
    difference = np.diff(network.matrices[-1], axis=1)
    return with_activation(with_matrix(keep_nodes(network, level, [1]), level, difference), level, "sigmoid")


def spliced(items: tuple[T, ...], start: int, removed: int, *inserted: T) -> tuple[T, ...]:
    return (*items[:start], *inserted, *items[start + removed :])


def moved(items: Sequence[int], movers: Sequence[int], before: int) -> list[int]:
    """The indexes `items`, with `movers` taken to just before the index `before`."""
    others = [item for item in items if item not in movers]
    return [*(item for item in others if item < before), *movers, *(item for item in others if item >= before)]


def _numbered(network: Network) -> Network:
    """Hidden neurons keep their numbers, and new ones take the lowest that are free."""
    hidden = network.hidden_ids
    kept = {node: network.numbers[node] for node in hidden if node in network.numbers}
    free = sorted(set(range(1, len(hidden) + 1)) - set(kept.values()))
    return replace(network, numbers=kept | dict(zip((node for node in hidden if node not in kept), free, strict=False)))


def _outputs(network: Network, level: int, probe: Array) -> Array:
    """What a level gives for each probe row, as rows × nodes."""
    return probe if level == 0 else trace(network, probe).outputs[level - 1].T


def _undo_bend(network: Network, level: int, incoming: Array) -> Network:
    """Let the layer after `level` recover each incoming value from its one neuron, by a straight-line fit."""
    bent = ACTIVATIONS[network.activations[level - 1]](with_ones(incoming) @ network.matrices[level - 1])
    covariance = ((bent - bent.mean(0)) * (incoming - incoming.mean(0))).mean(0)
    slope = covariance / (bent.var(0) + 1e-12)
    following = network.matrices[level]
    biases = following[BIAS] + (incoming.mean(0) - slope * bent.mean(0)) @ following[:BIAS]
    return with_matrix(network, level + 1, np.vstack([following[:BIAS] * slope[:, None], biases]))


@np.errstate(all="ignore")
def _keep_layers(network: Network, order: Sequence[int], probe: Array) -> Network:
    """Keep these levels in this order. A layer that is fed anew is refitted to the sums it had."""
    limits.check_shape([network.sizes[level] for level in order])
    old_sums = trace(network, probe).sums
    matrices, incoming, is_changed = [], probe, False
    for place, level in enumerate(order[1:], 1):
        is_changed = is_changed or place != level
        matrix = _least_squares(incoming, old_sums[level - 1].T) if is_changed else network.matrices[level - 1]
        matrices.append(matrix)
        outputs = ACTIVATIONS[network.activations[level - 1]]((with_ones(incoming) @ matrix).T).T
        incoming = outputs * [node not in network.muted for node in network.ids[level]]
    activations = tuple(network.activations[level - 1] for level in order[1:])
    ids = tuple(network.ids[level] for level in order)
    return _numbered(replace(network, matrices=tuple(matrices), activations=activations, ids=ids))


def _least_squares(x: Array, y: Array) -> Array:
    x, y = (np.nan_to_num(each).clip(-1e100, 1e100) for each in (x, y))  # Huge weights can overflow on the probe.
    left, singular, right = np.linalg.svd(x - x.mean(0), full_matrices=False)
    weights = (right.T * (singular / (singular**2 + RIDGE * len(x)))) @ (left.T @ (y - y.mean(0)))
    return np.vstack([weights, y.mean(0) - x.mean(0) @ weights])
