"""Which rows train, which decide when to stop, and which are held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.dataset import Dataset
from nnbuilder.errors import Refusal

Rows = NDArray[np.intp]

FIT, VALIDATION, HELD_OUT, NO_TARGET = range(4)
VALIDATION_SHARE = 0.15
MOST_VALIDATION_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Split:
    """One role for each row. Validation rows are training rows that a self-stopping run keeps back."""

    roles: NDArray[np.int8]

    @cached_property
    def training(self) -> Rows:
        return np.flatnonzero(self.roles <= VALIDATION)

    @cached_property
    def fit(self) -> Rows:
        return np.flatnonzero(self.roles == FIT)

    @cached_property
    def validation(self) -> Rows:
        return np.flatnonzero(self.roles == VALIDATION)

    @cached_property
    def held_out(self) -> Rows:
        return np.flatnonzero(self.roles == HELD_OUT)


def split_rows(data: Dataset, held_out: float, seed: int) -> Split:
    """A stratified split that leaves every class at least one row to fit.

    With one seed, a smaller held-out share is always part of a larger one.
    """
    if not 0 <= held_out < 1:
        raise Refusal(f"The held-out share must be at least 0 and below 1, not {held_out}.")
    order, spare = _dealing_order(data, np.flatnonzero(data.has_target), seed)
    held = min(round(held_out * len(order)), spare)
    validation = min(int(VALIDATION_SHARE * (len(order) - held)), MOST_VALIDATION_ROWS, spare - held)
    roles = np.full(len(data.table), NO_TARGET, np.int8)
    roles[order] = FIT
    roles[order[:held]] = HELD_OUT
    roles[order[held : held + validation]] = VALIDATION
    return Split(roles)


def fold_rows(data: Dataset, rows: Rows, folds: int, seed: int) -> list[Rows]:
    """Cut `rows` into stratified folds whose sizes differ by at most one."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    by_stratum = shuffled[np.argsort(_strata(data, shuffled), kind="stable")]
    return [np.sort(by_stratum[fold::folds]) for fold in range(folds)]


def _strata(data: Dataset, rows: Rows) -> NDArray[np.int16]:
    # NumPy sorts 16-bit integers in linear time.
    return data.class_codes[rows].astype(np.int16) if data.classes else np.zeros(len(rows), np.int16)


def _dealing_order(data: Dataset, rows: Rows, seed: int) -> tuple[Rows, int]:
    """Order rows so that any run of them has the classes in proportion, and count those that can be spared."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    strata = _strata(data, shuffled)
    counts = np.bincount(strata)
    counts = counts[counts > 0]
    # Each class is spread evenly over 0 to 1, but for its last row, which goes to the very end.
    places = [np.append((np.arange(count - 1) + 0.5) / count, 2) for count in counts]
    by_stratum = shuffled[np.argsort(strata, kind="stable")]
    return by_stratum[np.argsort(np.concatenate([[], *places]), kind="stable")], len(rows) - len(counts)
