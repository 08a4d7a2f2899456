"""The fast loop: mini-batch gradient descent on flat float32 buffers, for one network or a stack of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nnbuilder.engine.calls import Array, Call, Calls, call, run
from nnbuilder.engine.evaluation import Examples, rows_at_a_time
from nnbuilder.engine.heads import HEADS
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.passes import TrainingPass
from nnbuilder.engine.settings import Settings

UPDATE_BLOCK = 2**15
"""The optimizer finishes this many weights before it starts on the next, so that they stay in the cache."""
MOST_CHUNK_PIECES = 64
MOST_CHUNK_INPUTS = 2**17
MOST_CHUNK_MULTIPLICATIONS = 30_000_000
STEPS_PER_FLUSH = 192
NEGLIGIBLE = 1e-24
"""Values that only decay would reach the slow, subnormal floats; from here they cannot between two flushes."""


class Piece(NamedTuple):
    """The rows that go through one pass: a batch, or part of a batch too large for the cache."""

    rows: int
    batch: int
    first: bool
    last: bool


class Chunk(NamedTuple):
    """The calls for a run of pieces, and the buffers to fill before them."""

    calls: list[Call]
    x: Array
    y: Array
    rates: Array


class Descent:
    """Trains copies of `matrices`. Leading axes of the examples are broadcast against those of the matrices."""

    def __init__(
        self,
        matrices: Sequence[Array],
        activations: Sequence[str],
        examples: Examples,
        settings: Settings,
        trainable: Sequence[Array] | None = None,
    ) -> None:
        self._shapes = [matrix.shape for matrix in matrices]
        self._activations = activations
        self._settings = settings
        self._optimizer = OPTIMIZERS[settings.optimizer]
        self._x = np.ascontiguousarray(examples.x, np.float32)
        self._y = np.ascontiguousarray(HEADS[activations[-1]].prepare(examples.y), np.float32)

        self._state = np.zeros((1 + self._optimizer.averages, sum(matrix.size for matrix in matrices)), np.float32)
        self.weights, self.averages = self._state[0], self._state[1:]
        self.weights[:] = flatten(matrices)
        self.matrices = self.unflatten(self.weights)
        self.rng = np.random.default_rng([settings.seed, 1])
        self.steps = 0

        self._gradient = np.empty_like(self.weights)
        self._trainable = None if trainable is None else flatten(trainable)
        self._passes: dict[int, TrainingPass] = {}
        self._block_updates = list(self._prepare_updates())
        self._plans: dict[bool, list[Chunk]] = {}

    def epoch(self, step_by_step: bool = False) -> Iterator[float]:
        """Train on every row once, in a new order. Yield the fraction done every few milliseconds, or every step."""
        if step_by_step not in self._plans:
            self._plans[step_by_step] = self._plan(self._x.shape[-2], 1 if step_by_step else MOST_CHUNK_PIECES)
        order = self.rng.permutation(self._x.shape[-2])
        done = 0
        for calls, x, y, rates in self._plans[step_by_step]:
            rows = order[done : done + x.shape[-2]]
            self._x.take(rows, -2, x, "clip")
            self._y.take(rows, -2, y, "clip")
            steps = np.arange(self.steps + 1.0, self.steps + 1 + len(rates))
            rates[:] = self._settings.learning_rate * self._optimizer.step_size(steps)
            with np.errstate(all="ignore"):
                run(calls)
            if self.steps % STEPS_PER_FLUSH + len(rates) >= STEPS_PER_FLUSH:
                self._state[np.abs(self._state) < NEGLIGIBLE] = 0
            self.steps += len(rates)
            done += len(rows)
            yield done / len(order)

    def unflatten(self, flat: Array) -> list[Array]:
        """Views of a flat buffer, in the shapes of the matrices."""
        views, start = [], 0
        for shape in self._shapes:
            end = start + int(np.prod(shape))
            views.append(flat[start:end].reshape(shape))
            start = end
        return views

    def _plan(self, rows: int, most_pieces: int) -> list[Chunk]:
        batch = min(self._settings.batch_size, rows)
        most = rows_at_a_time(self.matrices)
        pieces = _pieces(batch, most) * (rows // batch) + _pieces(rows % batch, most)
        per_chunk = min(
            most_pieces,
            MOST_CHUNK_INPUTS // (batch * self._x[..., 0, :].size),
            MOST_CHUNK_MULTIPLICATIONS // (batch * len(self.weights)),
        )
        per_chunk = 1 if batch > most else max(per_chunk, 1)
        self._earlier_pieces = np.empty_like(self.weights) if batch > most else self._gradient
        runs = [tuple(pieces[start : start + per_chunk]) for start in range(0, len(pieces), per_chunk)]
        chunks = {pieces: self._chunk(pieces) for pieces in set(runs)}
        return [chunks[pieces] for pieces in runs]

    def _chunk(self, pieces: Sequence[Piece]) -> Chunk:
        rows = sum(piece.rows for piece in pieces)
        x, y = (np.empty((*every.shape[:-2], rows, every.shape[-1]), np.float32) for every in (self._x, self._y))
        chunk = Chunk([], x, y, np.empty(sum(piece.last for piece in pieces), np.float32))
        start = step = 0
        for piece in pieces:
            span = slice(start, start + piece.rows)
            chunk.calls.extend(self._differentiate(piece, x[..., span, :].mT, y[..., span, :].mT))
            if piece.last:
                chunk.calls.extend(self._update(chunk.rates[step, ...]))
                step += 1
            start = span.stop
        return chunk

    def _differentiate(self, piece: Piece, inputs: Array, targets: Array) -> Calls:
        if piece.rows not in self._passes:
            self._passes[piece.rows] = TrainingPass(
                self.matrices,
                self._activations,
                piece.rows,
                self.unflatten(self._gradient),
                self._settings.dropout,
                self.rng,
            )
        yield from self._passes[piece.rows].forward(inputs)
        yield from self._passes[piece.rows].backward(inputs, targets, 1 / piece.batch)
        if not piece.first:
            yield call(np.add, self._gradient, self._earlier_pieces, out=self._gradient)
        if not piece.last:
            yield partial(np.copyto, self._earlier_pieces, self._gradient)

    def _update(self, rate: Array) -> Calls:
        for find_direction, direction, weights in self._block_updates:
            yield from find_direction
            yield call(np.multiply, direction, rate, out=direction)
            yield call(np.subtract, weights, direction, out=weights)

    def _prepare_updates(self) -> Iterator[tuple[list[Call], Array, Array]]:
        is_weight = np.ones_like(self.weights)
        for matrix in self.unflatten(is_weight):
            matrix[..., -1, :] = 0
        scratch = np.empty(min(UPDATE_BLOCK, len(self.weights)), np.float32)
        for start in range(0, len(self.weights), UPDATE_BLOCK):
            block = slice(start, start + UPDATE_BLOCK)
            gradient, weights = self._gradient[block], self.weights[block]
            calls = list(self._penalize(gradient, weights, is_weight[block], scratch[: len(weights)]))
            calls += self._optimizer.direction(gradient, self.averages[:, block])
            if self._trainable is not None:
                calls.append(call(np.multiply, gradient, self._trainable[block], out=gradient))
            yield calls, gradient, weights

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
