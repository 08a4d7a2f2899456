"""The one forward pass and the one backward pass.

Neurons run along rows and data rows along columns. A layer's input ends in a row of ones, which meets the biases in
the matrix. Any leading axes hold a stack of networks of one shape.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, groupby, pairwise

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array, Call, Calls, call, product
from nnbuilder.engine.heads import HEADS
from nnbuilder.errors import Refusal


class Pass:
    """The buffers and calls for batches of one size. It reads `matrices` in place, and so follows their changes."""

    def __init__(self, matrices: Sequence[Array], activations: Sequence[str], rows: int) -> None:
        self.matrices = matrices
        self.activations = activations
        self.rows = rows
        self.sums = [self._buffer(matrix.shape[-1]) for matrix in matrices]
        self._starts = list(accumulate((matrix.shape[-1] + 1 for matrix in matrices), initial=0))
        self._every_output = self._buffer(self._starts[-1])
        self._passed_on = self._by_layer(self._every_output)
        self.outputs = [buffer[..., :-1, :] for buffer in self._passed_on]

    def forward(self, inputs: Array) -> Calls:
        """Fill `sums`, and the `outputs` of the hidden layers."""
        yield product(self.matrices[0].mT, inputs, self.sums[0])
        yield from self._later_layers

    @cached_property
    def finish(self) -> list[Call]:
        """Fill the last of `outputs`, which training has no use for."""
        return list(ACTIVATIONS[self.activations[-1]].apply(self.sums[-1], self.outputs[-1]))

    @cached_property
    def _later_layers(self) -> list[Call]:
        calls: list[Call] = []
        for layer, matrix in enumerate(self.matrices[1:]):
            calls += self._activate(layer)
            calls.append(product(matrix.mT, self._passed_on[layer], self.sums[layer + 1]))
        return calls

    def _activate(self, layer: int) -> Calls:
        return ACTIVATIONS[self.activations[layer]].apply(self.sums[layer], self.outputs[layer])

    def _by_layer(self, buffer: Array) -> list[Array]:
        return [buffer[..., start:stop, :] for start, stop in pairwise(self._starts)]

    def _buffer(self, neurons: int) -> Array:
        # Neurons come first in memory, so that a stack's outputs are contiguous without the row of ones.
        ones = np.ones((neurons, *self.matrices[0].shape[:-2], self.rows), self.matrices[0].dtype)
        return ones if ones.ndim == 2 else np.moveaxis(ones, 0, -2)


class TrainingPass(Pass):
    """A pass that also fills `gradients`, one for each matrix, and `deltas`, the gradients of the sums."""

    def __init__(
        self,
        matrices: Sequence[Array],
        activations: Sequence[str],
        rows: int,
        gradients: Sequence[Array],
        dropout: float = 0.0,
        rng: np.random.Generator | None = None,
    ) -> None:
        super().__init__(matrices, activations, rows)
        self.gradients = gradients
        self.deltas = [np.empty_like(sums) for sums in self.sums]
        self._every_slope = np.empty_like(self._every_output)
        self._slopes = [buffer[..., :-1, :] for buffer in self._by_layer(self._every_slope)]
        self._dropout = dropout
        self._rng = rng

    def backward(self, inputs: Array, targets: Array, share: float) -> Calls:
        """`targets` are in the head's prepared form, and `share` is one row's part of its batch."""
        yield from HEADS[self.activations[-1]].delta(self.sums[-1], targets, share, self.deltas[-1])
        yield from self._earlier_layers
        yield product(inputs, self.deltas[0].mT, self.gradients[0])

    @cached_property
    def _earlier_layers(self) -> list[Call]:
        calls = list(self._late_slopes())
        for layer in range(len(self.matrices) - 1, 0, -1):
            delta, earlier = self.deltas[layer], self.deltas[layer - 1]
            calls.append(product(self._passed_on[layer - 1], delta.mT, self.gradients[layer]))
            calls.append(product(self.matrices[layer][..., :-1, :], delta, earlier))
            calls.append(call(np.multiply, earlier, self._slopes[layer - 1], out=earlier))
        return calls

    def _late_slopes(self) -> Calls:
        """Each run of layers with one activation at once. Dropout changes the outputs, so with it none can wait."""
        layer = 0
        for name, alike in groupby(() if self._dropout else self.activations[:-1]):
            span = slice(self._starts[layer], self._starts[layer := layer + len(list(alike))])
            if slope := ACTIVATIONS[name].slope:
                yield from slope(self._every_output[..., span, :], self._every_slope[..., span, :])

    def _activate(self, layer: int) -> Calls:
        name, sums, outputs, slopes = (
            self.activations[layer],
            self.sums[layer],
            self.outputs[layer],
            self._slopes[layer],
        )
        is_late = ACTIVATIONS[name].slope and not self._dropout
        yield from super()._activate(layer) if is_late else output_and_slope(name, sums, outputs, slopes)
        if self._dropout and self._rng:
            # A uniform draw plus the share kept has a floor of 1 with exactly that probability.
            kept = np.empty(sums.shape[-2:], sums.dtype)
            yield partial(self._rng.random, None, kept.dtype, kept)
            yield call(np.add, kept, (1 - self._dropout) * (1 - 1e-6), out=kept)
            yield call(np.floor, kept, out=kept)
            yield call(np.multiply, kept, 1 / (1 - self._dropout), out=kept)
            yield call(np.multiply, outputs, kept, out=outputs)
            yield call(np.multiply, slopes, kept, out=slopes)


def output_and_slope(name: str, sums: Array, outputs: Array, slopes: Array) -> Calls:
    activation = ACTIVATIONS[name]
    if activation.with_slope:
        yield from activation.with_slope(sums, outputs, slopes)
    elif activation.slope:
        yield from activation.apply(sums, outputs)
        yield from activation.slope(outputs, slopes)
    else:
        raise Refusal(f"A {name} layer cannot be trained: no gradient passes through it. Choose tanh or sigmoid.")
