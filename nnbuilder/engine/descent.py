"""The fast loop: mini-batch gradient descent on flat float32 buffers, for one network or a stack of them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nnbuilder.engine.calls import Array, Call, Calls, call, product, run
from nnbuilder.engine.evaluation import Examples, rows_at_a_time
from nnbuilder.engine.heads import HEADS
from nnbuilder.engine.lanes import Lanes
from nnbuilder.engine.optimizers import OPTIMIZERS, Step, rate_shares
from nnbuilder.engine.passes import TrainingPass
from nnbuilder.engine.settings import Settings
from nnbuilder.engine.threads import cores

UPDATE_BLOCK = 2**15
"""The optimizer finishes this many weights before it starts on the next, so that they stay in the cache."""
MOST_CHUNK_PIECES = 64
MOST_CHUNK_INPUTS = 2**17
MOST_CHUNK_MULTIPLICATIONS = 30_000_000
LEAST_SHARED_BATCH, LEAST_SHARED_MULTIPLICATIONS = 256, 6_000_000
"""In a smaller step, two threads would spend more on waiting and on trading gradients than they save."""
MOST_SHARED_WEIGHTS = 500_000
"""Beyond this, with more than two cores, BLAS does better by sharing out each product."""
MOST_LANE_MULTIPLICATIONS = 250_000_000
PLANNED_STEPS = 2_048
STEPS_PER_FLUSH = 192
NEGLIGIBLE = 1e-24
"""Values that only decay would reach the slow, subnormal floats; from here they cannot between two flushes."""
SHORTEST_SQUARED = 1e-8
"""Rounds off the input penalty's corner at zero, where it has no slope."""


class Piece(NamedTuple):
    """The rows that go through one pass: a batch, or part of a batch too large for the cache."""

    rows: int
    batch: int
    first: bool
    last: bool


class Chunk(NamedTuple):
    """The calls for a run of pieces, and the buffers to fill before them."""

    lanes: list[list[Call]]
    rows: Array
    rates: Array
    """For each step, the optimizer's two factors and the share by which the weights shrink."""


class Lane:
    """One thread's share of the rows of each piece, and the gradient that they give."""

    def __init__(self, size: int) -> None:
        self.room = np.empty((2, size), np.float32)
        self.gradient, self.earlier_pieces = self.room
        self.passes: dict[int, TrainingPass] = {}
        self.gathered: dict[int, tuple[Array, Array]] = {}


class Descent:
    """Trains copies of `matrices`. Leading axes of the examples are broadcast against those of the matrices.

    With `rows`, the networks of a stack share one set of examples, and each trains on its own rows of them.
    """

    def __init__(
        self,
        matrices: Sequence[Array],
        activations: Sequence[str],
        examples: Examples,
        settings: Settings,
        trainable: Sequence[Array] | None = None,
        rows: Array | None = None,
        has_both_cores: bool = True,
    ) -> None:
        self._shapes = [matrix.shape for matrix in matrices]
        self._activations = activations
        self._settings = settings
        self._optimizer = OPTIMIZERS[settings.optimizer]
        self._x = np.ascontiguousarray(examples.x, np.float32)
        self._y = np.ascontiguousarray(HEADS[activations[-1]].prepare(examples.y), np.float32)
        self._rows = rows
        *self._leading, self._count = self._x.shape[:-1] if rows is None else rows.shape

        kept = 1 + self._optimizer.averages + bool(settings.averaging)
        self._state = np.zeros((kept, sum(matrix.size for matrix in matrices)), np.float32)
        self.weights, self.averages = self._state[0], self._state[1:]
        self.lag = self._state[-1] if settings.averaging else None
        """The averaged weights less the moving ones. It is the last of `averages`."""
        self.weights[:] = flatten(matrices)
        self._moving = self.unflatten(self.weights)
        self.result = self.weights.copy() if settings.averaging else self.weights
        """The weights to use and to judge, as of the last whole epoch."""
        self.matrices = self.unflatten(self.result)
        self.rng = np.random.default_rng([settings.seed, 1])
        self.steps = 0
        self.age = 0
        """The epochs since the rate began to fall."""

        self._trainable = None if trainable is None else flatten(trainable)
        self._batch, size = min(settings.batch_size, self._count), len(self.weights)
        is_worth_two = self._batch >= LEAST_SHARED_BATCH and self._batch * size >= LEAST_SHARED_MULTIPLICATIONS
        is_worth_two &= size <= MOST_SHARED_WEIGHTS or cores() <= 2
        # Dropout's draws come from one generator, in one order.
        is_shared = has_both_cores and is_worth_two and not settings.dropout
        self._lanes, self._threads = [Lane(size) for _ in range(1 + is_shared)], Lanes()
        self._gradient = self._lanes[0].gradient
        self._input_penalty = list(self._penalize_inputs())
        self._block_updates = list(self._prepare_updates())
        self._plans: dict[bool, list[Chunk]] = {}
        self._rates_ahead, self._rates_from = np.empty((0, 3), np.float32), (0, 0)

    def epoch(self, step_by_step: bool = False) -> Iterator[float]:
        """Train on every row once, in a new order. Yield the fraction done every few milliseconds, or every step."""
        if step_by_step not in self._plans:
            self._plans[step_by_step] = self._plan(1 if step_by_step else MOST_CHUNK_PIECES)
        order, every_rate, done = self.rng.permutation(self._count), self._rates(), 0
        for lanes, rows, rates in self._plans[step_by_step]:
            places = order[done : done + rows.shape[-1]]
            rows[:] = places if self._rows is None else self._rows[..., places]
            rates[:], every_rate = every_rate[: len(rates)], every_rate[len(rates) :]
            with np.errstate(all="ignore"):
                run(lanes[0]) if len(lanes) == 1 else self._threads.run(*lanes)
            if self.steps % STEPS_PER_FLUSH + len(rates) >= STEPS_PER_FLUSH:
                self._state[np.abs(self._state) < NEGLIGIBLE] = 0
            self.steps += len(rates)
            done += len(places)
            if done == len(order):
                self._end_epoch()
            yield done / len(order)

    @property
    def has_fallen(self) -> bool:
        """The last epoch took a decaying rate to zero."""
        length = self._settings.decay_epochs
        return bool(length and self.age and self.age % length == 0)

    def put_back(self, result: Array) -> None:
        """Take up weights that `result` held earlier."""
        self.weights[:] = self.result[:] = result
        if self.lag is not None:
            self.lag[:] = 0

    def current(self) -> list[Array]:
        """A copy of the weights to use, even in the middle of an epoch. In float64 the lag adds without rounding."""
        weights = self.weights.astype(np.float64)
        return self.unflatten(weights if self.lag is None else weights + self.lag)

    def resume(self, current: Sequence[Array]) -> None:
        """Go on from weights that `current` gave, once `averages` are filled in."""
        if self.lag is not None:
            self.weights[:] = np.concatenate([matrix.ravel() for matrix in current]) - self.lag

    def unflatten(self, flat: Array) -> list[Array]:
        """Views of a flat buffer, in the shapes of the matrices."""
        views, start = [], 0
        for shape in self._shapes:
            end = start + int(np.prod(shape))
            views.append(flat[start:end].reshape(shape))
            start = end
        return views

    def _end_epoch(self) -> None:
        self.age += 1
        if self.lag is not None:
            with np.errstate(all="ignore"):
                np.add(self.weights, self.lag, out=self.result)

    def _rates(self) -> Array:
        """The coming epoch's rows of `Chunk.rates`. Those of short epochs are worked out many at a time."""
        settings, count = self._settings, math.ceil(self._count / self._batch)
        if self._rates_from != (self.steps, self.age) or not len(self._rates_ahead):
            ahead = np.arange(max(min(PLANNED_STEPS, 4 * self.steps) // count, 1) * count)
            rates = np.full(len(ahead), settings.learning_rate, np.float64)
            if settings.decay_epochs:
                rates *= rate_shares(self.age * count + ahead, settings.decay_epochs * count)
            factors = self._optimizer.factors(rates, self.steps + 1.0 + ahead)
            self._rates_ahead = np.column_stack([factors, np.minimum(rates * settings.weight_decay, 1)])
        coming, self._rates_ahead = self._rates_ahead[:count], self._rates_ahead[count:]
        self._rates_from = self.steps + count, self.age + 1
        return coming

    def _plan(self, most_pieces: int) -> list[Chunk]:
        # Each of two lanes takes twice the usual rows, as fewer calls mean fewer waits for the interpreter.
        batch, most = self._batch, rows_at_a_time(self.matrices) * len(self._lanes) ** 2
        pieces = _pieces(batch, most) * (self._count // batch) + _pieces(self._count % batch, most)
        work = pieces[0].rows * len(self.weights)
        if len(self._lanes) > 1:
            per_chunk = MOST_LANE_MULTIPLICATIONS // work
        else:
            inputs = pieces[0].rows * math.prod(self._leading) * self._x.shape[-1]
            per_chunk = 1 if batch > most else min(MOST_CHUNK_INPUTS // inputs, MOST_CHUNK_MULTIPLICATIONS // work)
        per_chunk = max(min(per_chunk, most_pieces), 1)
        runs = [tuple(pieces[start : start + per_chunk]) for start in range(0, len(pieces), per_chunk)]
        chunks = {pieces: self._chunk(pieces) for pieces in set(runs)}
        return [chunks[pieces] for pieces in runs]

    def _chunk(self, pieces: Sequence[Piece]) -> Chunk:
        """One lane gathers the rows of a whole chunk at once. Two gather each piece, into their own core's cache."""
        shape = () if self._rows is None else self._rows.shape[:-1]
        rows = np.empty((*shape, sum(piece.rows for piece in pieces)), np.intp)
        chunk = Chunk([[] for _ in self._lanes], rows, np.empty((sum(piece.last for piece in pieces), 3), np.float32))
        for number, (lane, calls) in enumerate(zip(self._lanes, chunk.lanes, strict=True)):
            start, rates = 0, iter(chunk.rates)
            whole = self._gather(lane, rows, calls) if len(self._lanes) == 1 else None
            for piece in pieces:
                span = slice(*(start + piece.rows * end // len(self._lanes) for end in (number, number + 1)))
                x, y = (each[..., span, :] for each in whole) if whole else self._gather(lane, rows[..., span], calls)
                calls += self._differentiate(lane, piece, x.mT, y.mT)
                calls += self._update(number, next(rates)) if piece.last else ()
                start += piece.rows
        return chunk

    def _gather(self, lane: Lane, rows: Array, calls: list[Call]) -> tuple[Array, Array]:
        if (count := rows.shape[-1]) not in lane.gathered:
            x, y = (np.empty((*self._leading, count, every.shape[-1]), np.float32) for every in (self._x, self._y))
            lane.gathered[count] = x, y
        for every, some in zip((self._x, self._y), lane.gathered[count], strict=True):
            calls.append(partial(every.take, rows, -2, some, "clip"))
        return lane.gathered[count]

    def _differentiate(self, lane: Lane, piece: Piece, inputs: Array, targets: Array) -> Calls:
        if (rows := inputs.shape[-1]) not in lane.passes:
            gradients, dropout = self.unflatten(lane.gradient), self._settings.dropout
            lane.passes[rows] = TrainingPass(self._moving, self._activations, rows, gradients, dropout, self.rng)
        yield from lane.passes[rows].forward(inputs)
        yield from lane.passes[rows].backward(inputs, targets, 1 / piece.batch)
        if not piece.first:
            yield call(np.add, lane.gradient, lane.earlier_pieces, out=lane.gradient)
        if not piece.last:
            yield partial(np.copyto, lane.earlier_pieces, lane.gradient)

    def _update(self, lane: int, rates: Array) -> Calls:
        """Two lanes meet, update every other block each, and meet again."""
        meeting = self._threads.meeting(lane) if len(self._lanes) > 1 else []
        yield from () if lane else self._input_penalty
        yield from meeting
        for add_to_gradient, find_step, step, weights, scratch, take_step in self._block_updates[
            lane :: len(self._lanes)
        ]:
            yield from add_to_gradient
            yield from find_step(rates[:2])
            if self._settings.weight_decay:
                yield call(np.multiply, weights, rates[2, ...], out=scratch)
                yield call(np.add, step, scratch, out=step)
            yield from take_step
        yield from meeting

    def _prepare_updates(self) -> Iterator[tuple[list[Call], Step, Array, Array, Array, list[Call]]]:
        is_weight = np.ones_like(self.weights)
        for matrix in self.unflatten(is_weight):
            matrix[..., -1, :] = 0
        size, lanes = len(self.weights), len(self._lanes)
        length = math.ceil(size / (math.ceil(size / UPDATE_BLOCK / lanes) * lanes))
        scratches = np.empty((lanes, length), np.float32)
        for number, start in enumerate(range(0, size, length)):
            block, lane = slice(start, start + length), self._lanes[number % lanes]
            gradient, weights = lane.gradient[block], self.weights[block]
            scratch, others = (
                scratches[number % lanes, : len(weights)],
                (each for each in self._lanes if each is not lane),
            )
            calls = [call(np.add, gradient, other.gradient[block], out=gradient) for other in others]
            calls += self._penalize(gradient, weights, is_weight[block], scratch)
            find_step = self._optimizer.step(lane.room[:, block], self.averages[:, block])
            yield calls, find_step, gradient, weights, scratch, list(self._take_step(gradient, block))

    def _take_step(self, step: Array, block: slice) -> Calls:
        weights = self.weights[block]
        if self._trainable is not None:
            yield call(np.multiply, step, self._trainable[block], out=step)
        yield call(np.subtract, weights, step, out=weights)
        if self.lag is not None:
            yield call(np.add, self.lag[block], step, out=self.lag[block])
            yield call(np.multiply, self.lag[block], self._settings.averaging, out=self.lag[block])

    def _penalize_inputs(self) -> Calls:
        """The gradient of the length of an input's weights is those weights over that length."""
        if not self._settings.input_penalty:
            return
        first = self._moving[0]
        weights, gradient = (each.reshape(-1, first.shape[-1]) for each in (first, self.unflatten(self._gradient)[0]))
        strengths = np.full((*first.shape[:-1], 1), self._settings.input_penalty, np.float32)
        strengths[..., -1, :] = 0
        scratch, lengths = np.empty_like(weights), np.empty((len(weights), 1), np.float32)
        yield call(np.square, weights, out=scratch)
        yield product(scratch, np.ones((first.shape[-1], 1), np.float32), lengths)
        yield call(np.add, lengths, SHORTEST_SQUARED, out=lengths)
        yield call(np.sqrt, lengths, out=lengths)
        yield call(np.divide, strengths.reshape(-1, 1), lengths, out=lengths)
        yield call(np.multiply, weights, lengths, out=scratch)
        yield call(np.add, gradient, scratch, out=gradient)

    def _penalize(self, gradient: Array, weights: Array, is_weight: Array, scratch: Array) -> Calls:
        if self._settings.l2:
            yield call(np.multiply, weights, is_weight * np.float32(self._settings.l2), out=scratch)
            yield call(np.add, gradient, scratch, out=gradient)
        if self._settings.l1:
            yield call(np.sign, weights, out=scratch)
            yield call(np.multiply, scratch, is_weight * np.float32(self._settings.l1), out=scratch)
            yield call(np.add, gradient, scratch, out=gradient)


def flatten(matrices: Sequence[Array]) -> Array:
    return np.concatenate([matrix.ravel() for matrix in matrices], dtype=np.float32)


def _pieces(batch: int, most: int) -> list[Piece]:
    return [
        Piece(min(most, batch - start), batch, start == 0, start + most >= batch) for start in range(0, batch, most)
    ]
