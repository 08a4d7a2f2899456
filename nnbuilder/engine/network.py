"""A dense network as an immutable value.

Nodes stand in levels: level 0 is the inputs and the last level the outputs. `matrices[k]` leads from level k to level
k + 1. It has a row for each node of level k and a last row of biases, so a layer gives `activation([x, 1]·matrix)`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from nnbuilder import limits
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.heads import HEADS
from nnbuilder.engine.initializers import INITIALIZERS
from nnbuilder.engine.settings import check_choice

BIAS = -1
"""Stands for a neuron's bias wherever the id or index of a source node is expected."""


@dataclass(frozen=True, eq=False)
class Network:
    matrices: tuple[Array, ...]
    activations: tuple[str, ...]
    ids: tuple[tuple[int, ...], ...]
    """For each level, an id for each node that stays with it through edits."""
    next_id: int
    numbers: Mapping[int, int]
    """By id, the number in each hidden neuron's name."""
    frozen: frozenset[tuple[int, int]] = frozenset()
    """The weights that training leaves alone, as (source id, neuron id)."""
    muted: frozenset[int] = frozenset()
    """The neurons whose output the next layer ignores."""

    @classmethod
    def of(cls, matrices: Sequence[Array], activations: Sequence[str]) -> "Network":
        sizes = [len(matrices[0]) - 1, *(matrix.shape[1] for matrix in matrices)]
        ids = tuple(tuple(range(*span)) for span in pairwise(accumulate(sizes, initial=0)))
        weights = tuple(np.asarray(matrix, np.float64) for matrix in matrices)
        return cls(weights, tuple(activations), ids, sum(sizes), numbered_in_order(ids))

    @classmethod
    def random(
        cls, sizes: Sequence[int], activations: Sequence[str], seed: int = 0, initializer: str = "auto"
    ) -> "Network":
        limits.check_shape(sizes)
        for activation in activations:
            check_choice("activation", activation, ACTIVATIONS)
        rng = np.random.default_rng(seed)
        draw = INITIALIZERS[initializer].draw
        layers = zip(pairwise(sizes), activations, strict=True)
        return cls.of([draw(rng, *shape, activation) for shape, activation in layers], activations)

    def restarted(self, seed: int, initializer: str = "auto") -> "Network":
        """The same nodes, with the weights that this seed gives this shape."""
        fresh = Network.random(self.sizes, self.activations, seed, initializer)
        return replace(fresh, ids=self.ids, next_id=self.next_id, numbers=self.numbers)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.ids))

    @property
    def parameters(self) -> int:
        return limits.count_parameters(self.sizes)

    @property
    def output_level(self) -> int:
        return len(self.matrices)

    @property
    def hidden_ids(self) -> tuple[int, ...]:
        return tuple(chain(*self.ids[1:-1]))

    def find(self, node: int) -> tuple[int, int] | None:
        """The level and index of the node with this id."""
        return next(((level, ids.index(node)) for level, ids in enumerate(self.ids) if node in ids), None)

    @cached_property
    def live_matrices(self) -> tuple[Array, ...]:
        """The weights that take effect: those that leave a muted neuron are zero."""
        if not self.muted:
            return self.matrices
        return tuple(np.where(self._is_muted(level)[:, None], 0.0, m) for level, m in enumerate(self.matrices))

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(matrix).all() for matrix in self.matrices)

    def trainable(self) -> list[Array] | None:
        """For each matrix, which weights training may change; None if it may change them all."""
        if not self.frozen and not self.muted:
            return None
        masks = [~(self._is_muted(k)[:, None] | self._is_muted(k + 1)[:-1]) for k in range(self.output_level)]
        places = {node: (level, index) for level, ids in enumerate(self.ids) for index, node in enumerate(ids)}
        for source, neuron in self.frozen:
            level, column = places.get(neuron, (0, 0))
            source_level, row = (level - 1, BIAS) if source == BIAS else places.get(source, (level, 0))
            if level > 0 and source_level == level - 1:
                masks[level - 1][row, column] = False
        return masks

    def untrainable_level(self) -> int | None:
        """The first level whose activation lets no gradient through."""
        passes = [ACTIVATIONS[name].is_trainable for name in self.activations[:-1]]
        passes.append(self.activations[-1] in HEADS)
        return None if all(passes) else passes.index(False) + 1

    def _is_muted(self, level: int) -> Array:
        return np.array([*(node in self.muted for node in self.ids[level]), False])


def numbered_in_order(ids: Sequence[Sequence[int]]) -> dict[int, int]:
    return {node: number for number, node in enumerate(chain(*ids[1:-1]), 1)}
