"""How a column's cells are spread, in a few bars and words."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from nnbuilder.data.table import Column

BARS = 16
ROWS_COUNTED = 50_000


@dataclass(frozen=True)
class Profile:
    missing: int
    bars: tuple[int, ...]
    """Counts of evenly spaced stretches of a number, or of the commonest labels. A long table is sampled."""
    span: str
    """The range, or the commonest labels."""
    codes: tuple[int, ...] = ()
    """For labels: which one each bar counts."""


_profiles: WeakKeyDictionary[Column, Profile] = WeakKeyDictionary()


def profile_of(column: Column) -> Profile:
    if column not in _profiles:
        _profiles[column] = _profile(column)
    return _profiles[column]


def _profile(column: Column) -> Profile:
    missing = int(np.count_nonzero(column.is_missing))
    if missing == len(column.values):
        return Profile(missing, (), "")
    if column.kind != "number":
        counts = np.bincount(column.values + 1, minlength=len(column.labels) + 1)[1:]
        order = np.argsort(-counts, kind="stable")[:BARS]
        named = ", ".join(column.labels[index][:40] for index in order[:4])
        more = f" and {len(counts) - 4:,} more" if len(counts) > 4 else ""
        return Profile(missing, tuple(counts[order].tolist()), named + more, tuple(order.tolist()))
    low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    some = column.values[:: len(column.values) // ROWS_COUNTED + 1]
    some = some[~np.isnan(some)]
    if low / 2 == high / 2:
        return Profile(missing, (len(some),), f"{low:.6g}")
    # A few whole numbers get a bar each. Halving keeps the range of huge numbers finite.
    bars = int(high - low) + 1 if high - low < BARS and np.all(some == np.round(some)) else BARS
    places = ((some / 2 - low / 2) / (high / 2 - low / 2) * bars).astype(np.intp).clip(0, bars - 1)
    return Profile(missing, tuple(np.bincount(places, minlength=bars).tolist()), f"{low:.6g} to {high:.6g}")
