"""Many networks trained at once, along leading axes, by the same passes as one.

Networks of one depth share a stack. The narrower ones are padded with neurons whose weights are zero and stay so.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from nnbuilder import limits
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.descent import Descent
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.stopping import Patience
from nnbuilder.engine.training import RUNAWAY_WEIGHT

Sizes = Sequence[int]
State = Literal["waiting", "training", "finished", "dropped", "diverged"]

MOST_PARAMETERS = 1_000_000
MOST_NEURONS = 8_000
"""A stack holds no more than these, unless it is one network."""
LAYER_OVERHEAD = 20.0
"""Roughly the microseconds that a step spends on starting NumPy's calls for a layer, whatever the stack holds."""


class Stack:
    """Each network trains as it would alone. If the examples have a leading axis of folds, it does so once per fold."""

    def __init__(self, networks: Sequence[Network], examples: Examples, settings: Settings) -> None:
        self.activations = networks[0].activations
        self._examples = examples
        self._settings = settings
        self._load([network.matrices for network in networks])

    def epoch(self) -> Iterator[float]:
        return self._descent.epoch()

    @property
    def has_fallen(self) -> bool:
        return self._descent.has_fallen

    def losses(self, examples: Examples) -> Array:
        """Each network's mean loss, over all its folds."""
        with np.errstate(all="ignore"):
            losses: Array = self._evaluator.loss(examples).reshape(len(self._shapes), -1).mean(1)
        return losses

    def are_sound(self) -> Array:
        """Which networks have not diverged in any fold."""
        if np.abs(self._descent.weights).max() < RUNAWAY_WEIGHT:
            return np.ones(len(self._shapes), np.bool_)
        largest = [np.abs(matrix).reshape(len(matrix), -1).max(1) for matrix in self._descent.matrices]
        sound: Array = np.max(largest, axis=0) < RUNAWAY_WEIGHT
        return sound

    def matrices(self, index: int) -> list[Array]:
        """A copy of one network's weights, without padding."""
        return self._unpadded(self._descent.matrices, index)

    def keep(self, indexes: Sequence[int]) -> None:
        """Go on with these networks alone, exactly where they are."""
        old = self._descent
        averages = [[self._unpadded(old.unflatten(flat), index) for index in indexes] for flat in old.averages]
        current = old.current()
        self._load(members := [self._unpadded(current, index) for index in indexes])
        new = self._descent
        new.steps, new.age, new.rng.bit_generator.state = old.steps, old.age, old.rng.bit_generator.state
        for flat, kept in zip(new.averages, averages, strict=True):
            for average, padded in zip(new.unflatten(flat), self._padded(kept), strict=True):
                average[:] = padded
        new.resume(self._padded(members, np.float64))

    def _load(self, members: Sequence[Sequence[Array]]) -> None:
        self._shapes = [[matrix.shape[-2:] for matrix in matrices] for matrices in members]
        # A padded neuron that outputs zero gets no gradient. Any other must be masked.
        is_padded = any(shapes != self._shapes[0] for shapes in self._shapes)
        needs_mask = is_padded and any(ACTIVATIONS[name](np.zeros(1)).any() for name in self.activations[:-1])
        mask = self._padded([list(map(np.ones, shapes)) for shapes in self._shapes]) if needs_mask else None
        self._descent = Descent(self._padded(members), self.activations, self._examples, self._settings, mask)
        self._evaluator = Evaluator(self._descent.matrices, self.activations)

    def _padded(self, members: Sequence[Sequence[Array]], dtype: type = np.float32) -> list[Array]:
        stacked: list[Array] = []
        for layer in zip(*members, strict=True):
            shape = np.max([matrix.shape[-2:] for matrix in layer], axis=0)
            stacked.append(np.zeros((len(layer), *self._examples.x.shape[:-2], *shape), dtype))
            for padded, matrix in zip(stacked[-1], layer, strict=True):
                _corner(padded, matrix.shape)[:] = matrix
        return stacked

    def _unpadded(self, stacked: Sequence[Array], index: int) -> list[Array]:
        return [_corner(layer[index], shape).copy() for layer, shape in zip(stacked, self._shapes[index], strict=True)]


@dataclass(eq=False)
class Entrant:
    """One network's course through a `Race`."""

    start: Network
    matrices: Sequence[Array]
    """The weights that it keeps, which are those of `best_epoch`."""
    patience: Patience
    state: State = "training"
    best_epoch: int = 0
    losses: list[float] = field(default_factory=list)
    """After each epoch, the lowest validation loss so far."""

    def network(self, *fold: int) -> Network:
        return replace(self.start, matrices=tuple(matrix[fold].astype(np.float64) for matrix in self.matrices))


class Race:
    """Iterate to train a stack, from which each network leaves when it is done. Items are as for `Training`.

    With `validation` rows each network keeps its best weights, and otherwise its last. With `epochs` all run for
    exactly that long, and otherwise each until it stops improving or a decaying rate has reached zero.
    """

    def __init__(
        self,
        networks: Sequence[Network],
        examples: Examples,
        settings: Settings,
        validation: Examples | None,
        epochs: int | None = None,
    ) -> None:
        self.epochs = 0
        self.steps_per_epoch = math.ceil(len(examples) / settings.batch_size)
        self._stack = Stack(networks, examples, settings)
        self._validation = validation
        self._last_epoch = epochs
        self.entrants = [
            Entrant(network, self._stack.matrices(index), Patience(self.steps_per_epoch))
            for index, network in enumerate(networks)
        ]
        self.running = list(self.entrants)
        if epochs == 0:
            self.retire(self.entrants, "finished")

    def __iter__(self) -> Iterator[float]:
        while self.running:
            yield from (fraction for fraction in self._stack.epoch() if fraction < 1)
            self.epochs += 1
            sound = self._stack.are_sound()
            self.retire([entrant for entrant, ok in zip(self.running, sound, strict=True) if not ok], "diverged")
            if self.running:
                self._judge()
            yield 1.0

    @property
    def fraction(self) -> float:
        """How much is done. Where the networks stop by themselves, it is a guess that never falls."""
        if not self.running:
            return 1.0
        if self._last_epoch:
            return self.epochs / self._last_epoch
        steps = self.epochs * self.steps_per_epoch
        return 1 - len(self.running) / len(self.entrants) * 3_000 / (3_000 + steps)

    def retire(self, entrants: Collection[Entrant], state: State) -> None:
        """Take networks out of the stack, between two epochs."""
        if not entrants:
            return
        for entrant in entrants:
            entrant.state = state
        staying = [index for index, entrant in enumerate(self.running) if entrant not in entrants]
        self.running = [self.running[index] for index in staying]
        if staying:
            self._stack.keep(staying)

    def _judge(self) -> None:
        losses = None if self._validation is None else self._stack.losses(self._validation).tolist()
        for index, entrant in enumerate(self.running):
            is_best = losses is None or entrant.patience.is_best(losses[index])
            if is_best:
                entrant.matrices, entrant.best_epoch = self._stack.matrices(index), self.epochs
            if losses is not None:
                entrant.losses.append(losses[index] if is_best else entrant.losses[-1])
        if self._stack.has_fallen if self._last_epoch is None else self.epochs == self._last_epoch:
            self.retire(self.running, "finished")
        elif self._last_epoch is None:
            self.retire([entrant for entrant in self.running if entrant.patience.has_run_out], "finished")


def room_for(sizes: Sizes) -> int:
    """How many networks of these sizes one stack may hold."""
    return max(1, min(MOST_PARAMETERS // limits.count_parameters(sizes), MOST_NEURONS // sum(sizes[1:])))


def step_cost(sizes: Sizes, copies: int, batch: int) -> float:
    """Roughly the microseconds that one step of a stack takes. Only the proportions matter."""
    layers, neurons, parameters = len(sizes) - 1, sum(sizes[1:]), limits.count_parameters(sizes)
    return LAYER_OVERHEAD * layers + copies * (
        0.4 * layers + 0.004 * neurons * batch + 1e-4 * parameters * (batch + 25)
    )


def share_stacks(shapes: Sequence[Sizes], copies: int, settings: Settings) -> list[list[int]]:
    """Which shapes to train together, by index, smallest first: those whose padding costs less than a stack more."""
    groups: list[list[int]] = []

    def padded(group: Sequence[int]) -> list[int]:
        return [max(level) for level in zip(*(shapes[index] for index in group), strict=True)]

    def cost(group: Sequence[int]) -> float:
        return step_cost(padded(group), len(group) * copies, settings.batch_size)

    def takes(group: list[int], index: int) -> bool:
        # Dropout draws a mask for each neuron, so padding would change what the others get.
        if settings.dropout or len(shapes[group[0]]) != len(shapes[index]):
            return False
        joined = [*group, index]
        return len(joined) * copies <= room_for(padded(joined)) and cost(joined) <= cost(group) + cost([index])

    for index in sorted(range(len(shapes)), key=lambda index: limits.count_parameters(shapes[index])):
        if group := next((group for group in reversed(groups) if takes(group, index)), None):
            group.append(index)
        else:
            groups.append([index])
    return groups


def _corner(padded: Array, shape: Sequence[int]) -> Array:
    """Real neurons come last in each layer, so that they adjoin the row of biases."""
    return padded[..., -shape[-2] :, -shape[-1] :]
