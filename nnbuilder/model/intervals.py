"""95% intervals for a score. `units` numbers the rows that vary together, such as a patient's visits, from 0.

Both leave out one unit at a time and see how far the score moves. With the few groups or stretches of time that a
held-out set has, this covers the truth more nearly 95 times in 100 than a bootstrap does.
"""

import numpy as np

from nnbuilder.engine.calls import Array

Interval = tuple[float, float]
NORMAL = 1.959964
FEW = (12.706, 4.303, 3.182)


def accuracy_interval(is_right: Array, units: Array | None) -> Interval | None:
    """Wilson's interval, for as many independent rows as would be just as uncertain."""
    rows, share, reach = float(len(is_right)), float(is_right.mean()), NORMAL
    if units is not None:
        sizes, hits = np.bincount(units), np.bincount(units, is_right)
        if len(sizes) < 2:
            return None
        variance = _variance((hits.sum() - hits) / (rows - sizes))
        # Units that happen to agree show nothing of how others vary, so then each counts as one row.
        rows = min(share * (1 - share) / variance, rows) if variance > 1e-12 else len(sizes)
        rows, reach = max(rows, len(sizes)), students_t(len(sizes) - 1)
    pull = reach**2 / rows
    half = reach * (share * (1 - share) / rows + pull / (4 * rows)) ** 0.5
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return min(max(low, 0), share), max(min(high, 1), share)


@np.errstate(all="ignore")
def r2_interval(misses: Array, targets: Array, units: Array | None) -> Interval | None:
    """Both are rows × targets. It is worked out on the logarithm of 1 − R², which is nearly normal."""
    centred = targets - targets.mean(0, np.float64)
    parts = np.stack([np.ones(centred.shape), np.square(misses), centred, np.square(centred)])
    if units is not None:
        parts = np.stack([[np.bincount(units, each) for each in part.T] for part in parts]).swapaxes(1, 2)
    total, count = parts.sum(1, keepdims=True), parts.shape[1]
    rows, error, first, second = np.concatenate([total, total - parts], axis=1)
    logs = np.log(np.maximum(error / (second - first**2 / rows), 1e-300).mean(1))
    half = students_t(count - 1) * _variance(logs[1:]) ** 0.5 if count > 1 else np.nan
    low, high = 1 - np.exp([logs[0] + half, logs[0] - half])
    return (float(low), float(high)) if np.isfinite(low) and np.isfinite(high) else None


def is_above_zero(values: Array, units: Array | None) -> bool:
    """Whether the whole 95% interval of their mean lies above zero."""
    units = np.arange(len(values)) if units is None else units
    sizes, sums = np.bincount(units), np.bincount(units, values)
    if len(sizes) < 2:
        return False
    with np.errstate(all="ignore"):
        error = _variance((sums.sum() - sums) / (len(values) - sizes)) ** 0.5
    return bool(values.mean() > students_t(len(sizes) - 1) * error)


def students_t(freedom: int) -> float:
    """The 97.5th percentile, to three digits. Importing SciPy for it would take longer than training a small table."""
    if freedom <= len(FEW):
        return FEW[freedom - 1]
    return NORMAL + 2.37227 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4


def _variance(left_out: Array) -> float:
    return float(left_out.var() * (len(left_out) - 1))
