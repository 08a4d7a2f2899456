"""Rows that are copies of one another, as opposed to rows that are equal by chance."""

import numpy as np
from numpy.typing import NDArray

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Units
from nnbuilder.data.table import Column

LEAST_PATTERNS = 30
"""A table with fewer different rows, and no measurements, lists the cases that there are. New rows will repeat them."""
SURELY = 0.01
"""Rows are copies if chance would give fewer than this many of them."""
EXCESS, MOST_TIMES = 0.2, 10
"""So are rows that stand a few times each, if this much more of the table is repeated than chance would repeat."""
ROWS_COUNTED = 20_000
MIXER = np.uint64(0x9E3779B97F4A7C15)


@weak_cache(4)
def copies_in(data: Dataset) -> Units | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""
    inputs, targets = ([data.table[name] for name in names] for names in (data.features, data.targets))
    if not inputs or not len(data.table) or data.recipe or data.painted:
        return None
    digests = _digests(inputs)
    rising = np.sort(digests)
    is_new = np.append(True, rising[1:] != rising[:-1])
    patterns = int(np.count_nonzero(is_new))
    if patterns == len(digests) or (patterns < LEAST_PATTERNS and not any(_is_measured(c, patterns) for c in inputs)):
        return None
    order, starts = _order(digests), np.flatnonzero(is_new)
    firsts, times, pattern = order[starts], np.diff(starts, append=len(order)), np.empty_like(order)
    pattern[order] = np.repeat(np.arange(patterns), times)
    answers = _digests(targets)
    agrees = np.bincount(pattern, answers != answers[firsts][pattern]) == 0
    # How many such rows the table would have if its columns were independent.
    some, chance = times > 1, np.zeros(patterns)
    some[even := slice(None, None, patterns // ROWS_COUNTED + 1)] = True
    rows = firsts[some]
    chance[some] = len(digests) * _share(inputs, rows) * _share(targets, rows) ** agrees[some]
    is_copied = (times > 1) & (chance < SURELY)
    alike = (times > 1) & agrees
    excess = times[alike].sum() / len(digests) - np.average(-np.expm1(-chance[even]), weights=times[even])
    if excess > EXCESS and times[alike].mean() <= MOST_TIMES and agrees[times > 1].mean() > 0.95:
        is_copied |= alike
    if not is_copied.any():
        return None
    return np.where(is_copied[pattern], firsts[pattern], np.arange(len(digests))).astype(np.int32)


def _is_measured(column: Column, patterns: int) -> bool:
    """It has fractions, and another value in each different row."""
    values = np.unique(column.values)
    return len(values) == patterns > MOST_TIMES and bool(np.any(np.modf(values)[0] > 0))


def _digests(columns: list[Column]) -> NDArray[np.uint64]:
    """Rows with different cells share a digest too seldom to matter: at worst, they stay on one side."""
    digests = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        digests ^= (column.values + 0.0).view(np.uint64)
        digests ^= digests >> np.uint64(29)
        digests *= MIXER
    return digests


def _order(digests: NDArray[np.uint64]) -> Rows:
    """A stable argsort. Sorting with each row's number in the low bits is several times as fast, and nearly does it."""
    low = np.uint64(2 ** len(digests).bit_length() - 1)
    nearly: Rows = (np.sort(digests & ~low | np.arange(len(digests), dtype=np.uint64)) & low).astype(np.intp)
    return nearly[np.argsort(digests[nearly], kind="stable")]


def _share(columns: list[Column], rows: Rows) -> NDArray[np.float64]:
    """For each of these rows, the product over the columns of how common its cell is."""
    product = np.ones(len(rows))
    for column in columns:
        cells, counts = np.unique(column.values[:: len(column.values) // ROWS_COUNTED + 1], return_counts=True)
        # Only the cells that repeat are looked up, which for a measurement are few. The others count once.
        common, times, own = cells[counts > 1], np.append(counts[counts > 1], 1), column.values[rows]
        places = np.searchsorted(common, own)
        is_common = (np.append(common, np.nan)[places] == own) | np.isnan(own)
        product *= np.where(is_common, times[places], 1) / counts.sum()
        if product.max() * len(column.values) < SURELY / 100:
            break
    return product
