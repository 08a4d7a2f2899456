"""Models and the history of their training, as a project file holds them."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from nnbuilder import limits
from nnbuilder.data.table import Notation
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import Network, numbered_in_order
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.settings import check_choice
from nnbuilder.engine.training import OptimizerState
from nnbuilder.formats.project.archive import ArchiveReader, ArchiveWriter, Count, Stored, damaged
from nnbuilder.model.inputs import Input
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import Output
from nnbuilder.model.weights_file import check_finite, check_nodes
from nnbuilder.project.history import MOST_MARKS, MOST_MOMENTS, MOST_POINTS, History, Mark, Moment

HISTORY_PARAMETERS = limits.Limit(4 * limits.PARAMETERS.most, "parameters in a project's history")

Sizes = Annotated[tuple[Count, ...], Meta(min_length=2)]


class Encoding(Struct, frozen=True):
    """What a model's nodes stand for. The models of a history mostly share one."""

    inputs: tuple[Input | None, ...]
    output: Output | None
    missing: tuple[str, ...]
    notations: tuple[tuple[str, Notation], ...] = ()


Encodings = dict[Encoding, int]
"""The distinct encodings, numbered as they are met."""


class StoredModel(Struct):
    encoding: Count
    sizes: Sizes
    activations: tuple[str, ...]
    next_id: Count
    ids: Stored
    matrices: list[Stored]
    frozen: Stored
    muted: Stored
    numbers: Stored | None = None
    """Those in the hidden neurons' names, unless they count up from 1."""

    @classmethod
    def of(cls, model: Model, encodings: Encodings, archive: ArchiveWriter) -> "StoredModel":
        network, notations = model.network, tuple(model.own_notations.items())
        numbers = [network.numbers[node] for node in network.hidden_ids]
        return cls(
            encodings.setdefault(Encoding(model.inputs, model.output, model.missing, notations), len(encodings)),
            network.sizes,
            network.activations,
            network.next_id,
            archive.add(list(chain(*network.ids))),
            _add_matrices(network.matrices, archive),
            archive.add(sorted(network.frozen)),
            archive.add(sorted(network.muted)),
            None if numbers == list(range(1, len(numbers) + 1)) else archive.add(numbers),
        )

    def check_size(self) -> None:
        limits.check_shape(self.sizes)
        limits.PARAMETERS.check(self.frozen.count // 2 + self.muted.count)

    def restore(self, encodings: Sequence[Encoding], archive: ArchiveReader) -> Model:
        if self.encoding >= len(encodings) or len(self.activations) != len(self.sizes) - 1 or self.frozen.count % 2:
            raise damaged("the parts of a network do not fit together")
        encoding = encodings[self.encoding]
        if len(encoding.inputs) != self.sizes[0] or 0 in self.sizes[1:-1]:
            raise damaged("a network's layers do not have the nodes that they should")
        check_nodes(encoding.inputs, encoding.output)
        for activation in self.activations:
            check_choice("activation", activation, ACTIVATIONS)
        ids = _take_ids(self.ids, self.sizes, archive)
        if max(chain(*ids), default=-1) >= self.next_id:
            raise damaged("a node's id is out of range")
        network = Network(
            tuple(_take_matrices(self.matrices, self.sizes, np.float64, archive)),
            self.activations,
            ids,
            self.next_id,
            frozen=frozenset(map(tuple, archive.take(self.frozen, np.int32).reshape(-1, 2).tolist())),
            muted=frozenset(archive.take(self.muted, np.int32).tolist()),
            numbers=_take_numbers(self.numbers, ids, archive),
        )
        return Model(network, encoding.inputs, encoding.output, encoding.missing, dict(encoding.notations))


class StoredMemory(Struct):
    optimizer: str
    steps: Count
    sizes: Sizes
    ids: Stored
    averages: list[list[Stored]]
    shuffle: tuple[str, str, Annotated[int, Meta(ge=0, le=1)], Annotated[int, Meta(ge=0, lt=2**32)]]
    """The state of a PCG64 generator. Its two 128-bit numbers are in hexadecimal, being too long for JSON readers."""

    @classmethod
    def of(cls, memory: OptimizerState, archive: ArchiveWriter) -> "StoredMemory":
        shuffle = memory.shuffle
        return cls(
            memory.optimizer,
            memory.steps,
            tuple(map(len, memory.ids)),
            archive.add(list(chain(*memory.ids))),
            [_add_matrices(matrices, archive) for matrices in memory.averages],
            (hex(shuffle["state"]["state"]), hex(shuffle["state"]["inc"]), shuffle["has_uint32"], shuffle["uinteger"]),
        )

    def restore(self, archive: ArchiveReader) -> OptimizerState:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        if len(self.averages) - OPTIMIZERS[self.optimizer].averages not in (0, 1):
            raise damaged("the optimizer's averages do not fit the optimizer")
        state, increment, has_uint32, uinteger = self.shuffle
        generator = np.random.PCG64()
        generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": int(state, 16), "inc": int(increment, 16) | 1},
            "has_uint32": has_uint32,
            "uinteger": uinteger,
        }
        ids = _take_ids(self.ids, self.sizes, archive)
        averages = [_take_matrices(matrices, self.sizes, np.float32, archive) for matrices in self.averages]
        return OptimizerState(self.optimizer, ids, averages, self.steps, generator.state)


class StoredHistory(Struct):
    epoch: Count
    marks: Annotated[list[tuple[Count, str, bool]], Meta(max_length=MOST_MARKS)]
    losses: Stored
    moments: Annotated[list[tuple[Count, StoredModel]], Meta(max_length=4 * MOST_MOMENTS)]
    memory: StoredMemory | None
    spares_validation: bool = False

    @classmethod
    def of(cls, history: History, encodings: Encodings, archive: ArchiveWriter) -> "StoredHistory":
        memory = history.memory
        # Averages can overflow while the weights are still sound. Training goes on better without those.
        is_usable = memory and all(np.isfinite(matrix).all() for matrix in chain(*memory.averages))
        return cls(
            history.epoch,
            list(history.marks),
            archive.add(history.losses),
            [(epoch, StoredModel.of(model, encodings, archive)) for epoch, model in history.moments],
            StoredMemory.of(memory, archive) if memory and is_usable else None,
            history.spares_validation,
        )

    def check_size(self) -> None:
        for _, model in self.moments:
            model.check_size()
        HISTORY_PARAMETERS.check(sum(limits.count_parameters(model.sizes) for _, model in self.moments))
        if self.memory:
            limits.check_shape(self.memory.sizes)
        if self.losses.count % 3 or self.losses.count > 1_000 * MOST_POINTS:
            raise damaged("its loss curves have the wrong length")

    def restore(self, encodings: Sequence[Encoding], archive: ArchiveReader) -> History:
        losses = archive.take(self.losses, np.float64).reshape(-1, 3)
        check_epochs(losses[:, 0])
        check_epochs(np.array([epoch for epoch, _ in self.moments]))
        return History(
            self.epoch,
            losses,
            tuple(Moment(epoch, model.restore(encodings, archive)) for epoch, model in self.moments),
            tuple(Mark(*mark) for mark in self.marks),
            self.memory.restore(archive) if self.memory else None,
            self.spares_validation,
        )


def check_epochs(epochs: Array) -> None:
    if not (np.isfinite(epochs).all() and (np.diff(epochs, prepend=0) >= 0).all()):
        raise damaged("the epochs of a run are out of order")


def _add_matrices(matrices: Sequence[Array], archive: ArchiveWriter) -> list[Stored]:
    check_finite(matrices)
    return [archive.add(matrix) for matrix in matrices]


def _take_matrices(stored: Sequence[Stored], sizes: Sizes, dtype: type, archive: ArchiveReader) -> list[Array]:
    if len(stored) != len(sizes) - 1:
        raise damaged("a layer has no weights")
    matrices = [
        archive.take(each, dtype, (inputs + 1) * neurons).reshape(inputs + 1, neurons)
        for each, (inputs, neurons) in zip(stored, pairwise(sizes), strict=True)
    ]
    if not all(np.isfinite(matrix).all() for matrix in matrices):
        raise damaged("some weights are not finite numbers")
    return matrices


def _take_ids(stored: Stored, sizes: Sizes, archive: ArchiveReader) -> tuple[tuple[int, ...], ...]:
    ids = archive.take(stored, np.int32, sum(sizes)).tolist()
    if len(set(ids)) < len(ids) or min(ids, default=0) < 0:
        raise damaged("its nodes do not each have an id of their own")
    return tuple(tuple(ids[start:end]) for start, end in pairwise(accumulate(sizes, initial=0)))


def _take_numbers(stored: Stored | None, ids: Sequence[Sequence[int]], archive: ArchiveReader) -> dict[int, int]:
    in_order = numbered_in_order(ids)
    if stored is None:
        return in_order
    numbers = archive.take(stored, np.int32, len(in_order)).tolist()
    if len(set(numbers)) < len(numbers) or min(numbers, default=1) < 1:
        raise damaged("its neurons do not each have a name of their own")
    return dict(zip(in_order, numbers, strict=True))
