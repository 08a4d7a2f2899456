"""The weights that make step neurons act as a drawing's lines and joins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnbuilder.boundary.geometry import SAME_PLACE
from nnbuilder.boundary.linear import leads, separate
from nnbuilder.boundary.plane import Bounds, Plane
from nnbuilder.boundary.regions import Regions
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import with_ones
from nnbuilder.engine.network import Network
from nnbuilder.errors import Progress

MOST_TYING_CLASSES = 16
SURENESS = 5.0
"""How far the winning class's sum is ahead, which makes its probability about 99%."""


@dataclass(frozen=True)
class Join:
    """One convex piece of a class: where some lines' neurons fire and some others do not."""

    code: int
    on: tuple[int, ...]
    off: tuple[int, ...]
    depth: int = 0
    """Where joins overlap, the deepest counts."""

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted(self.on + self.off))

    def holds(self, patterns: Array) -> Array:
        """For each cell, whether it fires there."""
        return np.asarray(patterns[:, self.on].all(1) & ~patterns[:, self.off].any(1))


def line_layer(plane: Plane, bounds: Bounds, lines: Array) -> Array:
    """From the encoded inputs to a neuron for each line, whose sum is its distance from the line."""
    layer = _from_inputs(plane, bounds, lines)
    layer /= np.linalg.norm(layer[:-1], axis=0)
    return layer


def _from_inputs(plane: Plane, bounds: Bounds, sums: Array) -> Array:
    """The weights that give, from the encoded inputs, these sums a·x + b·y + c over the bounds's unit square."""
    slopes = sums[:, :2] / bounds.size
    weights = [np.outer(each.weights, slope) for each, slope in zip(plane.directions, slopes.T, strict=True)]
    layer: Array = np.vstack(
        [*weights, sums[:, 2] + slopes @ ([each.offset for each in plane.directions] - bounds.low)]
    )
    return layer + 0.0  # No weight is shown as −0.


def by_rule(first: Array, joins: Sequence[Join], rest: int, classes: int, patterns: Array) -> Network:
    """A neuron for each line and for each join. A class that is a single join leaves it to its output neuron."""
    ands = np.zeros((first.shape[1] + 1, len(joins)))
    for column, join in zip(ands.T, joins, strict=True):
        column[list(join.on)], column[list(join.off)], column[-1] = 1, -1, 0.5 - len(join.on)
    codes = [join.code for join in joins]
    present = [*dict.fromkeys(code for code in codes if code != rest), rest]
    if first.shape[1] == 1:
        return _with_head([], _or_nothing(first * ands[0] * 4), present, classes)
    if codes == present[:-1]:
        ranks = np.unique([join.depth for join in joins], return_inverse=True)[1]
        return _with_head([first], _or_nothing(2 * ands * (1 + ranks)), present, classes)
    return _with_head([first, ands], _last_join(joins, present, patterns), present, classes)


def without_joins(first: Array, patterns: Array, codes: Array, classes: int, progress: Progress) -> Network | None:
    """The network in which the output neurons weigh the lines directly, if any weights can do that."""
    present, renumbered = np.unique(codes, return_inverse=True)
    x = with_ones(patterns.astype(float))
    guess = np.linalg.lstsq(x.T @ x, x.T @ np.eye(len(present))[renumbered])[0]
    sums = separate(lambda: [(x, renumbered)], guess, progress, smallest=True).weights
    if sums is None:
        return None
    return _with_head([first], (sums / leads(x, renumbered, sums)[0].min()).round(6), present.tolist(), classes)


def without_lines(regions: Regions) -> Network | None:
    """The network with no hidden layer, if the borders are where the classes' own straight sums could tie.

    A class wins all over a region if it is not behind at any corner, and is ahead somewhere inside.
    """
    from scipy.optimize import linprog

    present, codes = np.unique(regions.codes, return_inverse=True)
    if len(present) > MOST_TYING_CLASSES:
        return None
    identity, behind, limits = np.eye(len(present)), [], []
    for code, rings, middle in zip(codes, regions.outlines, regions.middles, strict=True):
        rivals = np.delete(identity, code, 0) - identity[code]
        behind.append(np.kron(with_ones(np.vstack([middle, rings[0]])), rivals))
        limits += [-1.0] * len(rivals) + [SAME_PLACE] * len(rivals) * len(rings[0])
    rows = np.vstack(behind)
    result = linprog(np.ones(2 * rows.shape[1]), np.hstack([rows, -rows]), limits)
    if result.status != 0 or result.x is None:
        return None
    plus, minus = np.reshape(result.x, (2, 3, len(present)))
    sums = _from_inputs(regions.plane, regions.bounds, (plus - minus).T)
    return _with_head([], sums, present.tolist(), len(regions.plane.data.classes))


def _last_join(joins: Sequence[Join], present: list[int], patterns: Array) -> Array:
    """Each join votes for its class, just enough to outweigh those before it. With no votes, the last class wins."""
    votes = np.zeros((len(joins) + 1, len(present)))
    votes[-1, :-1] = -1
    sums = np.tile(votes[-1], (len(patterns), 1))
    for row, join in enumerate(joins):
        held, own = join.holds(patterns), present.index(join.code)
        behind = (np.delete(sums[held], own, 1).max(1) - sums[held, own]).max()
        votes[row, own] = max(behind + 1, 2)
        sums[held, own] += votes[row, own]
    return votes


def _or_nothing(sums: Array) -> Array:
    """Add a class whose sum is zero, so that it wins where all the others are negative."""
    return np.column_stack([sums, np.zeros(len(sums))])


def _with_head(hidden: list[Array], sums: Array, present: Sequence[int], classes: int) -> Network:
    """`sums` has a column for each class in `present`."""
    # A class with no region trails the others' mean, so it never wins.
    head = np.tile(sums.mean(1, keepdims=True), classes)
    head[-1] -= 1
    head[:, present] = sums
    head, name = (head, "softmax") if classes > 2 else (head[:, 1:] - head[:, :1], "sigmoid")
    return Network.of([*hidden, SURENESS * head + 0.0], ["step"] * len(hidden) + [name])
