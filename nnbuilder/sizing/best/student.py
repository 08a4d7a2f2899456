"""One network that learns to answer as the team does, and sheds the inputs that it can do without."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.engine.descent import Descent
from nnbuilder.engine.evaluation import Evaluator, Examples, trace_gradients
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.sizing.best.drill import RIDGE, Drill
from nnbuilder.sizing.best.encoding import by_row
from nnbuilder.sizing.best.team import Squad, Team, mean_loss
from nnbuilder.sizing.problem import Work

BATCH = 256
WEIGHT_DECAY = 0.02
PROBE_ROWS = 512


@dataclass(frozen=True, eq=False)
class Student:
    network: Network
    inputs: Array
    """Its inputs' indexes among the wide ones."""
    epochs: int = 0

    @classmethod
    def like(cls, squad: Squad, inputs: Array) -> "Student":
        """A head start: one of the team's own networks, with no weight yet on the inputs that it lacks."""
        own, *later = (matrix[0] for matrix in squad.matrices)
        first = np.zeros((len(inputs) + 1, own.shape[1]))
        first[np.append(np.searchsorted(inputs, squad.inputs), -1)] = own
        return cls(Network.of([first, *later], squad.activations), inputs)

    @classmethod
    def straight(cls, team: Team, drill: Drill, inputs: Array) -> "Student":
        """With no hidden layer, least squares on the team's sums gives nearly the best weights at once."""
        own, some = np.append(inputs, -1), drill.some_rows
        wanted = some[own].astype(np.float64) @ team.sums(some) / some.shape[1]
        return cls(Network.of([np.linalg.solve(drill.gram[np.ix_(own, own)], wanted)], [team.head]), inputs)

    def sibling(self, hidden: Sequence[int], seed: int) -> "Student":
        """An untrained student of another size, with the same inputs. At its high rate, ReLUs would die."""
        inputs, *_, outputs = self.network.sizes
        activations = (*["gelu"] * len(hidden), self.network.activations[-1])
        first, *later = Network.random((inputs, *hidden, outputs), activations, seed).matrices
        return Student(Network.of([first / 2, *later], activations), self.inputs)

    def gap(self, drill: Drill) -> float:
        """The loss that it adds to the team's, if the team's answers are right."""
        first, *later = self.network.matrices
        wide = np.zeros((len(drill.by_node), first.shape[1]))
        wide[np.append(self.inputs, -1)] = first
        evaluator = Evaluator([each.astype(np.float32) for each in (wide, *later)], self.network.activations)
        sums = evaluator.sums(drill.exam.x)
        return max(mean_loss(self.network.activations[-1], sums, drill.exam.y) - drill.floor, 0.0)

    def trained(self, drill: Drill, steps: float, rate: float, seed: int, penalty: float = 0.0) -> Work["Student"]:
        epochs = max(round(steps / math.ceil(len(drill.answers) / BATCH)), 1)
        settings = Settings(
            learning_rate=rate,
            batch_size=BATCH,
            seed=seed,
            decay_epochs=epochs,
            weight_decay=WEIGHT_DECAY,
            input_penalty=penalty,
        )
        examples = Examples(by_row(drill.by_node, self.inputs), drill.answers)
        descent = Descent(self.network.matrices, self.network.activations, examples, settings, has_both_cores=False)
        for epoch in range(epochs):
            yield from ((epoch + fraction) / epochs for fraction in descent.epoch())
        return Student(replace(self.network, matrices=tuple(descent.current())), self.inputs, self.epochs + epochs)

    def trimmed(self, drill: Drill, families: Array, allowance: float) -> Work["Student"]:
        """With as few inputs as widen its gap by no more than `allowance`. Those that stay make up for the others."""
        first, *later = self.network.matrices
        own = np.append(self.inputs, -1)
        gram, most = drill.gram[np.ix_(own, own)], self.gap(drill) + allowance
        wanted, families, order = gram @ first, families[self.inputs], []
        for place in _most_telling(gram, wanted * self._influence(drill)):
            order.append(place)
            if len(order) % 32 == 0:
                yield 0.0
        best, low, high = self, 0, len(order) + 1
        while high - low > 1 + low // 16:
            count = (low + high) // 2
            kept = np.append(np.flatnonzero(np.isin(families, families[order[:count]])), -1)
            refitted = np.linalg.solve(gram[np.ix_(kept, kept)], wanted[kept])
            smaller = Student(Network.of([refitted, *later], self.network.activations), own[kept[:-1]], self.epochs)
            if smaller.gap(drill) <= most:
                best, high = smaller, count
            else:
                low = count
            yield 0.0
        return best

    def _influence(self, drill: Drill) -> Array:
        """How much each first-layer neuron's sum bears on the loss."""
        probe = drill.exam[:PROBE_ROWS]
        with np.errstate(all="ignore"):
            deltas = trace_gradients(self.network, probe.x[:, self.inputs], probe.y).deltas[0]
        influence: Array = np.linalg.norm(deltas, axis=1)
        return influence


def _most_telling(gram: Array, wanted: Array) -> Iterator[int]:
    """The inputs, each the one that explains most of what those before it leave. It is a pivoted Cholesky factoring.

    `wanted` holds each input's mean product with the sums to explain. The last input is the ones, which always stay.
    """
    factors, left, wanted = np.zeros_like(gram), gram.diagonal().copy(), wanted.copy()
    is_free, place = np.ones(len(gram), np.bool_), len(gram) - 1
    for taken in range(len(gram) - 1):
        root = math.sqrt(max(left[place], RIDGE))
        factors[taken] = factor = (gram[place] - factors[:taken, place] @ factors[:taken]) / root
        wanted -= factor[:, None] * (wanted[place] / root)
        left -= factor**2
        is_free[place] = False
        gains = np.einsum("ij,ij->i", wanted, wanted) / np.maximum(left, RIDGE)
        yield (place := int(np.where(is_free, gains, -1).argmax()))
