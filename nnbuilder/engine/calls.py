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
    if function in (np.maximum, np.minimum):
        return partial(function, *arrays, out=out)  # These two take `out` by name only.
    return partial(function, *arrays, out)


def product(left: Array, right: Array, out: Array) -> Call:
    """Bind a matrix product. `dot` starts twice as fast as `matmul`, which only stacks of networks need."""
    return partial(left.dot, right, out) if out.ndim == 2 else partial(np.matmul, left, right, out)


def run(calls: Iterable[Call]) -> None:
    deque(map(operator.call, calls), maxlen=0)
