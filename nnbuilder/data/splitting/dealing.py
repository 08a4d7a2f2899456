"""Dealing rows into held-out, validation and fitting rows, or into folds. Each unit goes to one of them whole."""

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import FIT, HELD_OUT, NO_TARGET, VALIDATION, Roles, Rows, Split, Units

VALIDATION_SHARE = 0.15
MOST_VALIDATION_ROWS = 5_000


def deal(data: Dataset, rows: Rows, units: Units | None, share: float, seed: int | None, least_units: int = 0) -> Roles:
    """The latest units are held out if there is no seed. Otherwise they are drawn with the classes in proportion.

    With one seed, a smaller held-out share is always part of a larger one.
    """
    firsts, unit = _units(data, rows, units)
    if seed is None:
        order, spare = np.arange(len(firsts))[::-1], len(firsts) - 1
    else:
        order, spare = _dealing_order(_strata(data, firsts), seed)
    taken = np.append(0, np.bincount(unit, minlength=len(firsts))[order].cumsum())[: max(spare, 0) + 1]
    held = max(_nearest(taken, round(share * len(rows))), min(least_units, len(taken) - 1) if share else 0)
    wanted = min(int(VALIDATION_SHARE * (len(rows) - taken[held])), MOST_VALIDATION_ROWS)
    by_unit = np.full(len(firsts), FIT, np.int8)
    by_unit[order[: _nearest(taken, taken[held] + wanted)]] = VALIDATION
    by_unit[order[:held]] = HELD_OUT
    roles = np.full(len(data.table), NO_TARGET, np.int8)
    roles[rows] = by_unit[unit]
    if data.classes:
        # A class that only validation rows have would never be learned.
        is_fitted = np.bincount(data.class_codes[roles == FIT], minlength=len(data.classes)) > 0
        if not is_fitted.all():
            by_unit[unit[(roles[rows] == VALIDATION) & ~is_fitted[data.class_codes[rows]]]] = FIT
            roles[rows] = by_unit[unit]
    return roles


def fold_rows(data: Dataset, split: Split, rows: Rows, folds: int, seed: int) -> list[Rows]:
    """Cut `rows` into folds by the split's rule: stretches of time, whole groups, or at random with classes in step."""
    rng = np.random.default_rng(seed)
    if split.units is None:
        shuffled = rng.permutation(rows)
        by_stratum = shuffled[np.argsort(_strata(data, shuffled), kind="stable")]
        return [np.sort(by_stratum[fold::folds]) for fold in range(folds)]
    firsts, unit = _units(data, rows, split.units)
    order = np.arange(len(firsts)) if split.kind == "latest" else _dealing_order(_strata(data, firsts), seed)[0]
    taken = np.append(0, np.bincount(unit)[order].cumsum())
    # Each fold ends where it comes nearest to its share, but leaves a unit for each fold to come.
    ends = [0]
    for fold in range(1, folds + 1):
        ends.append(min(max(_nearest(taken, len(rows) * fold / folds), ends[-1] + 1), len(order) - folds + fold))
    fold_of = np.empty(len(order), np.intp)
    fold_of[order] = np.searchsorted(ends[1:], np.arange(len(order)), side="right")
    return [rows[fold_of[unit] == fold] for fold in range(folds)]


def kept_whole(roles: Roles, units: Units | None) -> Roles:
    """A row whose unit has a trained row is not held out."""
    if units is None:
        return roles
    is_spoiled = (roles == HELD_OUT) & np.isin(units, units[roles <= VALIDATION])
    return np.where(is_spoiled, FIT, roles).astype(np.int8)


def _units(data: Dataset, rows: Rows, units: Units | None) -> tuple[Rows, Rows]:
    """A row that stands for each unit, of its rarest class; and each row's index into those."""
    if units is None:
        return rows, np.arange(len(rows))
    strata = _strata(data, rows)
    is_used = np.zeros(units.max(initial=0) + 1, bool)
    is_used[own := units[rows]] = True
    unit = (is_used.cumsum() - 1)[own]
    # The least of these numbers in a unit is its first row of its rarest class.
    ranks = (np.bincount(strata).argsort().argsort() << 32)[strata] | np.arange(len(rows))
    least = np.full(np.count_nonzero(is_used), np.iinfo(np.int64).max)
    np.minimum.at(least, unit, ranks)
    return rows[least & 0xFFFFFFFF], unit


def _strata(data: Dataset, rows: Rows) -> NDArray[np.int16]:
    # NumPy sorts 16-bit integers in linear time.
    return data.class_codes[rows].astype(np.int16) if data.classes else np.zeros(len(rows), np.int16)


def _dealing_order(strata: NDArray[np.int16], seed: int) -> tuple[Rows, int]:
    """An order in which any run has the classes in proportion, and how many can be spared with one of each left."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    counts = np.bincount(strata)
    counts = counts[counts > 0]
    # Each class is spread evenly over 0 to 1, but for its last member, which goes to the very end.
    places = [np.append((np.arange(count - 1) + 0.5) / count, 2) for count in counts]
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return by_stratum[np.argsort(np.concatenate([[], *places]), kind="stable")], len(strata) - len(counts)


def _nearest(rising: Rows, wanted: float) -> int:
    return int(np.abs(rising - wanted).argmin())
