"""The sizes past which nnbuilder refuses at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nnbuilder.errors import Refusal


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise Refusal(f"The limit is {self.most:,} {self.unit}, and this needs {count:,}.")


FILE_BYTES = Limit(10**9, "bytes (1 GB) in a file")
CELLS = Limit(100_000_000, "cells in a table")
NEURONS = Limit(10_000, "neurons in a layer")
HIDDEN_LAYERS = Limit(64, "hidden layers")
PARAMETERS = Limit(20_000_000, "parameters")
CLASSES = Limit(1_000, "classes")


def count_parameters(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * neurons for inputs, neurons in pairwise(sizes))


def check_shape(sizes: Sequence[int]) -> None:
    """Refuse a network of these layer sizes, inputs first, before anything is allocated for it."""
    HIDDEN_LAYERS.check(len(sizes) - 2)
    NEURONS.check(max(sizes))
    PARAMETERS.check(count_parameters(sizes))
