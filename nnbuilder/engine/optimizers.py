"""How a gradient changes the weights. Optimizers see only flat arrays.

Running averages are kept without their (1 − decay) factor, which moves into the step size and saves a call each.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nnbuilder.engine.calls import Array, Call, Calls, call

MOMENTUM = 0.9
RMSPROP_DECAY = 0.9
ADAM_DECAY = 0.999
EPSILON = 1e-8
WARM_UP_STEPS = 20
FEW_WEIGHTS = 4_096
"""Up to here a call costs more than its arithmetic, so each call does as much as it can."""

Step = Callable[[Array], Calls]
"""Takes one step's factors. Its calls update the averages, and overwrite the gradient with what to subtract."""


@dataclass(frozen=True)
class Optimizer:
    label: str
    averages: int
    """How many running averages it keeps for each weight."""
    step: Callable[[Array, Array], Step]
    """Takes the gradient, with a spare row under it, and the averages."""
    factors: Callable[[Array, Array], Array]
    """From the rates and numbers of some steps, counted from 1: the two factors that each step needs."""
    learning_rate: float
    """A good rate to start from."""


def _sgd(room: Array, averages: Array) -> Step:
    return lambda factors: iter([call(np.multiply, room[0], factors[0, ...], out=room[0])])


def _accumulate(average: Array, decay: Array | float, latest: Array) -> Calls:
    yield call(np.multiply, average, decay, out=average)
    yield call(np.add, average, latest, out=average)


def _momentum(room: Array, averages: Array) -> Step:
    calls = list(_accumulate(averages[0], MOMENTUM, room[0]))
    return lambda factors: iter([*calls, call(np.multiply, averages[0], factors[0, ...], out=room[0])])


def _over_root(calls: list[Call], top: Array, squares: Array, spare: Array, out: Array) -> Step:
    """top / (a·√squares + b), whose factors hold the rate. For few weights, one product does the multiply and add."""
    is_few = len(top) <= FEW_WEIGHTS
    roots = np.ones((2, len(top)), top.dtype) if is_few else spare[None]
    divisor = np.empty_like(top) if is_few else spare
    before, after = [*calls, call(np.sqrt, squares, out=roots[0])], call(np.divide, top, divisor, out=out)

    def step(factors: Array) -> Calls:
        yield from before
        if is_few:
            yield partial(factors.dot, roots, divisor)
        else:
            yield call(np.multiply, divisor, factors[0, ...], out=divisor)
            yield call(np.add, divisor, factors[1, ...], out=divisor)
        yield after

    return step


def _rmsprop(room: Array, averages: Array) -> Step:
    calls = [call(np.square, room[0], out=room[1]), *_accumulate(averages[0], RMSPROP_DECAY, room[1])]
    return _over_root(calls, room[0], averages[0], room[1], room[0])


def _adam(room: Array, averages: Array) -> Step:
    gradient, (mean, squares) = room[0], averages[:2]
    if len(gradient) <= FEW_WEIGHTS and room.flags.c_contiguous:
        decays = np.repeat(np.array([MOMENTUM, ADAM_DECAY], room.dtype), len(gradient))
        calls = [call(np.square, gradient, out=room[1]), *_accumulate(averages[:2].ravel(), decays, room.ravel())]
    else:
        calls = [*_accumulate(mean, MOMENTUM, gradient), call(np.square, gradient, out=gradient)]
        calls += _accumulate(squares, ADAM_DECAY, gradient)
    return _over_root(calls, mean, squares, gradient, gradient)


def _plain_factors(rates: Array, steps: Array) -> Array:
    return np.column_stack([rates, rates])


def _root_factors(decay: float, rates: Array) -> Array:
    inverses = 1 / np.maximum(rates, 1e-30)
    return np.column_stack([inverses * math.sqrt(1 - decay), inverses * EPSILON])


def _rmsprop_factors(rates: Array, steps: Array) -> Array:
    return _root_factors(RMSPROP_DECAY, rates)


def _adam_factors(rates: Array, steps: Array) -> Array:
    bias_correction = np.sqrt(1 - ADAM_DECAY**steps) / (1 - MOMENTUM**steps)
    return _root_factors(ADAM_DECAY, rates * bias_correction * (1 - MOMENTUM))


def rate_shares(steps: Array, length: int) -> Array:
    """The share of the learning rate at these steps, counted from 0: a short rise, then half a cosine down to zero.

    After `length` steps it starts again.
    """
    steps = steps % length
    rise = np.minimum((steps + 1) / min(WARM_UP_STEPS, length / 10), 1)
    shares: Array = rise * (1 + np.cos(np.pi * steps / length)) / 2
    return shares


OPTIMIZERS = {
    "adam": Optimizer("Adam", 2, _adam, _adam_factors, 0.01),
    "sgd": Optimizer("SGD", 0, _sgd, _plain_factors, 0.1),
    "momentum": Optimizer("Momentum", 1, _momentum, _plain_factors, 0.02),
    "rmsprop": Optimizer("RMSprop", 1, _rmsprop, _rmsprop_factors, 0.005),
}
