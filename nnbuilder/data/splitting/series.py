"""Whether a table is a series in time, and when each of its rows is from."""

import re

import numpy as np
from numpy.typing import NDArray

from nnbuilder.caching import weak_cache
from nnbuilder.data.cells import MONTHS
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.dates import seconds_of
from nnbuilder.data.ids import name_words
from nnbuilder.data.table import Column

Times = NDArray[np.float64]
LEAST_MOMENTS = 5
IN_ORDER = 0.85
"""The share of the steps that must go one way. A table of several series goes back once for each."""
ALIKE = 0.3
"""A shuffled table is a series too if the targets of rows that are next in time correlate this much."""
_PARTS = [re.compile(rf"(.* )?({words})") for words in ("year|yr", "month|mnth|mon", "day|day of month", "hour|hr")]
_BIRTH = re.compile(r"birth|born|\bdob\b|\bbday\b")


@weak_cache(4)
def series_column(data: Dataset) -> str | None:
    """The date column, or the year beside a month, by which the rows are a series."""
    for name in date_columns(data):
        times = times_of(data, name)
        known = np.flatnonzero(~np.isnan(times) & data.has_target)
        steps = np.sign(np.diff(times[known]))
        moves = np.count_nonzero(steps)
        if 2 * len(known) < np.count_nonzero(data.has_target) or moves < LEAST_MOMENTS - 1:
            continue
        if abs(steps.sum()) >= (2 * IN_ORDER - 1) * moves or _drifts(data, known, times[known]):
            return name
    return None


def date_columns(data: Dataset) -> list[str]:
    """Those that could say when a row is from. A birth date says something else."""
    names = [name for name in data.table.names if name not in data.targets and not _BIRTH.search(name_words(name))]
    dates = [name for name in names if data.table[name].kind == "date" or data.left_out.get(name) == "dates"]
    years = [name for name in names if len(_parts(data, name)) > 1]
    return [*dates, *years]


def times_of(data: Dataset, name: str) -> Times:
    """Numbers that rise with time; NaN where it is not known. A year is refined by the month and day beside it."""
    parts = _parts(data, name) or [data.table[name]]
    times = _as_numbers(parts[0])
    for part in parts[1:]:
        times = 100 * times + _as_numbers(part)
    return times


def _parts(data: Dataset, year: str) -> list[Column]:
    if not (match := _PARTS[0].fullmatch(name_words(year))):
        return []
    parts = [data.table[year]]
    for pattern in _PARTS[1:]:
        named = ((pattern.fullmatch(name_words(column.name)), column) for column in data.table.columns)
        found = next((column for fit, column in named if fit and fit[1] == match[1]), None)
        if found is None or found.name in data.targets or not (np.abs(_as_numbers(found)) < 100).any():
            break
        parts.append(found)
    return parts


def _as_numbers(column: Column) -> Times:
    if column.kind == "number":
        return column.values
    if column.labels and all(label[:3].lower() in MONTHS and label.isalpha() for label in column.labels):
        places = [MONTHS.index(label[:3].lower()) + 1.0 for label in column.labels]
    elif column.kind != "date" and all(label.isdecimal() for label in column.labels):
        places = [float(label) for label in column.labels]
    else:
        return seconds_of(column)
    numbers: Times = np.append(places, np.nan)[column.values]
    return numbers


def _drifts(data: Dataset, rows: NDArray[np.intp], times: Times) -> bool:
    # Rows of one moment come in a random order, or a table that is sorted by its target would seem to drift.
    in_time = rows[np.lexsort((np.random.default_rng(0).random(len(rows)), times))]
    if data.classes:
        codes = data.class_codes[in_time]
        chance = np.square(np.bincount(codes) / len(codes)).sum()
        alike = (np.mean(codes[1:] == codes[:-1]) - chance) / max(1 - chance, 1e-9)
    else:
        ranks = np.unique(data.table[data.targets[0]].values[in_time], return_inverse=True)[1]
        centred = ranks - ranks.mean()
        alike = centred[1:] @ centred[:-1] / max(centred @ centred, 1e-9)
    return bool(alike > max(ALIKE, 4 / len(rows) ** 0.5))
