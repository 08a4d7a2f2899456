"""The form that all of the engine's arithmetic takes.

A small network spends its time starting NumPy calls, not computing. So each formula is written as a generator of
calls that are already bound to preallocated arrays. They are collected once, and then replayed from C.
"""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], object]
Calls = Iterator[Call]


def call(function: Callable[..., object], *operands: Array | float, out: Array) -> Call:
    """Bind `function(*operands, out=out)`. Numbers become 0-d arrays, which NumPy need not convert each time."""
    arrays = [operand if isinstance(operand, np.ndarray) else np.array(operand, out.dtype) for operand in operands]
    if out.ndim > 2:
        *arrays, out = _in_a_line([*arrays, out])
    if function in (np.maximum, np.minimum):
        return partial(function, *arrays, out=out)  # These two take `out` by name only.
    return partial(function, *arrays, out)


def product(left: Array, right: Array, out: Array) -> Call:
    """Bind a matrix product. `dot` starts twice as fast as `matmul`, which only stacks of networks need."""
    if out.ndim == 2:
        return partial(left.dot, right, out)
    if left.shape[-1] == 1:
        return partial(np.einsum, "...ij,...jk->...ik", left, right, out=out)  # `matmul` has no fast way for these.
    return partial(np.matmul, left, right, out)


def run(calls: Iterable[Call]) -> None:
    deque(map(operator.call, calls), maxlen=0)


def _in_a_line(arrays: list[Array]) -> list[Array]:
    """A stack's buffers as flat views, on which a call starts twice as fast, if they all lie alike in memory."""
    shape = arrays[-1].shape
    if any(array.ndim and array.shape != shape for array in arrays):
        return arrays
    neurons_first = (-2, *range(len(shape) - 2), -1)
    views = [array.transpose(neurons_first) if array.ndim else array for array in arrays]
    if not all(view.flags.c_contiguous for view in views):
        return arrays
    return [view.reshape(-1) if view.ndim else view for view in views]
