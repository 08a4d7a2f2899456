"""The training loss over two weights, with all others as they are; and the run's path across it.

The weights are those that the network stores and training moves, so with scaling on they act on scaled inputs.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import Evaluator, Examples, trace, with_ones
from nnbuilder.engine.network import BIAS, Network
from nnbuilder.errors import Progress, no_progress
from nnbuilder.explain.gradient_sizes import MOST_ROWS, moments_so_far, typical_rows
from nnbuilder.project.document import Project
from nnbuilder.project.edits.weights import Weight, with_column

Pair = tuple[Weight, Weight]
MOST_STEPS, FEWEST_STEPS, FEWEST_ROWS = 33, 9, 32
MULTIPLICATIONS = 400_000_000
"""What one surface may cost. A large network gets fewer rows, and then a coarser grid."""
STACKED_VALUES = 2**18
LEAST_REACH = 3.0


@dataclass(frozen=True, eq=False)
class LossSurface:
    pair: Pair
    reach: tuple[float, float]
    """Each weight runs from minus this to this."""
    losses: Array
    """Up × across."""
    rows: int
    span: tuple[float, float]
    """The lowest and the highest loss, the network's own included, which may lie between the points of the grid."""

    @classmethod
    @np.errstate(all="ignore")
    def of(
        cls, project: Project, pair: Pair, reach: tuple[float, float], progress: Progress = no_progress
    ) -> "LossSurface":
        network, places = project.network, places_of(project.network, pair)
        assert places is not None
        first = min(layer for layer, _, _ in places)
        size = sum(matrix.size for matrix in network.matrices[first:]) + 20 * sum(network.sizes[first + 1 :])
        count = int(np.clip(MULTIPLICATIONS // (size * MOST_STEPS**2), FEWEST_ROWS, MOST_ROWS))
        steps = int(np.clip(math.sqrt(MULTIPLICATIONS / (size * count)), FEWEST_STEPS, MOST_STEPS)) | 1
        rows = typical_rows(project, project.model, count)
        if first:  # The layers before the two weights give the same everywhere.
            rows = Examples(with_ones(trace(network, rows.x[:, :-1]).outputs[first - 1].T.astype(np.float32)), rows.y)
        grid = np.reshape(np.meshgrid(*(np.linspace(-each, each, steps) for each in reach)), (2, -1))
        grid = np.column_stack([grid, point_of(network, pair) or ()])
        at_once, losses = max(STACKED_VALUES // max(size, len(rows) * sum(network.sizes[first + 1 :])), 1), []
        for start in range(0, grid.shape[1], at_once):
            progress(start / steps**2)
            stack = _stack(network, first, places, grid[:, start : start + at_once])
            losses.append(Evaluator(stack, network.activations[first:]).loss(rows))
        every = np.concatenate(losses)
        return cls(pair, reach, every[:-1].reshape(steps, steps), len(rows), (every.min(), every.max()))


def places_of(network: Network, pair: Sequence[Weight]) -> list[tuple[int, int, int]] | None:
    """Each weight's matrix, row and column; None if one is not in this network."""
    places = []
    for source, neuron in pair:
        level, column = network.find(neuron) or (0, 0)
        if not level or (source != BIAS and source not in network.ids[level - 1]):
            return None
        places.append((level - 1, BIAS if source == BIAS else network.ids[level - 1].index(source), column))
    return places


def point_of(network: Network, pair: Pair) -> list[float] | None:
    places = places_of(network, pair)
    return None if places is None else [float(network.matrices[layer][row, column]) for layer, row, column in places]


def path_of(project: Project, pair: Pair) -> tuple[Array, Array]:
    """The two weights over time; and for each point, whether an edit and not training led there."""
    edited = np.array([mark.epoch for mark in project.history.marks if not mark.is_best], np.int64)
    points = [(epoch, *at) for epoch, model in moments_so_far(project) if (at := point_of(model.network, pair))]
    path = np.reshape(points, (-1, 3))
    edits_before = np.searchsorted(np.sort(edited), path[:, 0])
    is_jump = (np.diff(edits_before, prepend=edits_before[:1]) > 0) | (np.diff(path[:, 0], prepend=-1) == 0)
    return path[:, 1:], is_jump


def reach_for(path: Array) -> tuple[float, float]:
    """It grows in steps, so that the picture holds still while training runs."""
    needed = np.maximum(np.abs(path).max(0, initial=0) * 1.1 / LEAST_REACH, 1)
    across, up = LEAST_REACH * 2 ** np.ceil(np.log2(needed))
    return float(across), float(up)


def moved_to(project: Project, pair: Pair, point: Sequence[float]) -> Project:
    for (layer, row, index), value in zip(places_of(project.network, pair) or (), point, strict=False):
        column = project.network.matrices[layer][:, index].copy()
        column[row] = value
        project = with_column(project, layer + 1, index, column)
    return project


def some_weights(network: Network, most: int, first: int | None = None) -> list[Weight]:
    """Neuron by neuron. If not all fit, those of the neuron `first` do."""

    def into(level: int, neuron: int) -> Iterator[Weight]:
        return ((source, neuron) for source in (*network.ids[level - 1][: most - 1], BIAS))

    every = (each for level, ids in enumerate(network.ids) if level for neuron in ids for each in into(level, neuron))
    place = None if first is None or network.parameters <= most else network.find(first)
    return list(into(place[0], network.ids[place[0]][place[1]]) if place and place[0] else islice(every, most))


def usual_pair(project: Project, node: int | None = None) -> Pair:
    """The two weights that sway a neuron most, or its one weight and its bias. An input stands for the first neuron."""
    network = project.network
    level, index = (None if node is None else network.find(node)) or (0, 0)
    level, index = (level, index) if level else (1, 0)
    with np.errstate(all="ignore"):
        values = trace(network, project.probe()).outputs[level - 2].T if level > 1 else project.probe()
        sway = values.std(0) * np.abs(network.matrices[level - 1][:BIAS, index])
    first, second, *_ = (*(network.ids[level - 1][source] for source in sorted(np.argsort(-sway)[:2])), BIAS)
    return (first, network.ids[level][index]), (second, network.ids[level][index])


def _stack(network: Network, first: int, places: Sequence[tuple[int, int, int]], points: Array) -> list[Array]:
    """The layers from `first` on, once for each point. Only those that differ are copied."""
    stack = [
        np.broadcast_to(matrix.astype(np.float32), (points.shape[1], *matrix.shape))
        for matrix in network.live_matrices[first:]
    ]
    for (layer, row, column), values in zip(places, points, strict=True):
        if row == BIAS or network.ids[layer][row] not in network.muted:
            stack[layer - first] = stack[layer - first].copy()
            stack[layer - first][:, row, column] = values
    return stack
