"""The output activations that can be trained, each with its loss.

Both the loss and its gradient start from the output layer's sums `z`, which keeps them finite however sure the
network is. Neurons run along rows and data rows along columns.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array, Calls, call


@dataclass(frozen=True)
class Head:
    loss_name: str
    losses: Callable[[Array, Array], Array]
    """From `z` and the targets, each data row's loss."""
    delta: Callable[[Array, Array, float, Array], Calls]
    """From `z`, the prepared targets and each row's share of the batch, the gradient with respect to `z`."""
    prepare: Callable[[Array], Array] = np.asarray
    """Turns targets into the form that saves `delta` a call."""


def _sigmoid_losses(z: Array, y: Array) -> Array:
    losses: Array = (np.maximum(z, 0) - y * z + np.log1p(np.exp(-np.abs(z)))).sum(-2)
    return losses


def _sigmoid_delta(z: Array, signs: Array, share: float, delta: Array) -> Calls:
    # sigmoid(z) − y = (tanh(z / 2) − (2y − 1)) / 2
    yield call(np.multiply, z, 0.5, out=delta)
    yield call(np.tanh, delta, out=delta)
    yield call(np.subtract, delta, signs, out=delta)
    yield call(np.multiply, delta, share / 2, out=delta)


def _softmax_losses(z: Array, y: Array) -> Array:
    shifted = z - z.max(-2, keepdims=True)
    losses: Array = np.log(np.exp(shifted).sum(-2)) - (y * shifted).sum(-2)
    return losses


def _softmax_delta(z: Array, y: Array, share: float, delta: Array) -> Calls:
    yield from ACTIVATIONS["softmax"].apply(z, delta)
    yield call(np.subtract, delta, y, out=delta)
    yield call(np.multiply, delta, share, out=delta)


def _squared_losses(z: Array, y: Array) -> Array:
    losses: Array = np.square(z - y).sum(-2) / z.shape[-2]
    return losses


def _squared_delta(z: Array, y: Array, share: float, delta: Array) -> Calls:
    yield call(np.subtract, z, y, out=delta)
    yield call(np.multiply, delta, 2 * share / z.shape[-2], out=delta)


HEADS = {
    "sigmoid": Head("cross-entropy", _sigmoid_losses, _sigmoid_delta, prepare=lambda y: 2 * y - 1),
    "softmax": Head("cross-entropy", _softmax_losses, _softmax_delta),
    "linear": Head("mean squared error", _squared_losses, _squared_delta),
}


def row_losses(activation: str, z: Array, y: Array) -> Array:
    """Each row's loss. An output that is no head (a weights file may hold one) is judged by its squared error."""
    if activation in HEADS:
        return HEADS[activation].losses(z, y)
    return _squared_losses(ACTIVATIONS[activation](z), y)
