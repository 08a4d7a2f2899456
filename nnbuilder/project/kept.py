"""What a project keeps beside its canvas: finished runs, within a memory budget, and the last search."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import HELD_OUT, Rows, Split
from nnbuilder.data.table import Kind
from nnbuilder.engine.calls import Array
from nnbuilder.engine.settings import Settings
from nnbuilder.model.model import Model
from nnbuilder.sizing.candidates import Candidate

MOST_RUNS = 24
BUDGET_BYTES = 100_000_000
LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class KeptRun:
    """It holds no score, as that would go stale when the table is corrected or grows."""

    model: Model
    settings: Settings
    epochs: int
    losses: Array
    """As `History.losses`, but thinned."""
    trained: NDArray[np.bool_]
    """The rows that it has learned from. Those beyond its end were added later."""
    held_out_key: int
    name: str = ""
    pin: str = ""
    """Its caption on the Loss plot, if it is pinned there."""
    spares_validation: bool = False

    @property
    def size(self) -> int:
        return 8 * self.model.parameters + self.trained.nbytes

    def has_weights_of(self, model: Model) -> bool:
        own, other = self.model.network, model.network
        is_alike = (self.model.inputs, own.sizes, own.activations) == (model.inputs, other.sizes, other.activations)
        return own is other or (is_alike and all(map(np.array_equal, own.live_matrices, other.live_matrices)))

    def trained_among(self, count: int) -> NDArray[np.bool_]:
        return np.append(self.trained[:count], np.zeros(max(count - len(self.trained), 0), bool))

    def is_fair_on(self, split: Split) -> bool:
        """It has learned from none of the rows that the split holds out."""
        roles = split.lasting_roles
        return not np.any(self.trained_among(len(roles)) & (roles == HELD_OUT))

    def among(self, kept: Rows, count: int) -> "KeptRun":
        """For a table of which only these of its `count` rows are left."""
        return replace(self, trained=self.trained_among(count)[kept])


@dataclass(frozen=True, eq=False)
class KeptSearch:
    model: Model
    """It gives the inputs and the outputs."""
    settings: Settings
    activation: str
    folds: int
    epochs: int | None
    rows: int
    candidates: tuple[Candidate, ...]
    split_key: int


def is_for(model: Model, data: Dataset) -> bool:
    """It predicts the data's target from columns that the data has."""
    return is_aimed_at(model, data) and has_kinds(data, model.kinds)


def is_aimed_at(model: Model, data: Dataset) -> bool:
    """Every input has a column, and the outputs are the data's classes or targets."""
    if model.output is None or not model.is_bound:
        return False
    return model.output.names == data.targets and set(model.classes) == set(data.classes)


def has_kinds(data: Dataset, kinds: Mapping[str, Kind]) -> bool:
    table = data.table
    return all(name in table and (table[name].kind == "number") == (kind == "number") for name, kind in kinds.items())


def key_of(rows: Array) -> int:
    return zlib.crc32(rows.astype("<i8").tobytes())


def within_budget(runs: Sequence[KeptRun]) -> tuple[KeptRun, ...]:
    """The oldest go first, and those that are pinned or named last. The newest always stays."""
    kept = list(runs)
    for run in sorted(kept[:-1], key=lambda run: bool(run.pin or run.name)):
        if len(kept) > MOST_RUNS or sum(each.size for each in kept) > BUDGET_BYTES:
            kept.remove(run)
    return tuple(kept)
