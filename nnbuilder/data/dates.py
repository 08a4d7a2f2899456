"""A column of dates as moments in time."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nnbuilder.caching import weak_cache
from nnbuilder.data import cells
from nnbuilder.data.ids import name_words
from nnbuilder.data.table import Column

EPOCH = np.datetime64(0, "s")
SERIALS = (15_000, 73_050)
"""A spreadsheet's counts of days from 1941 to 2099."""
_DATE_NAME = re.compile(r"(.* )?(\w*date|datetime|timestamp|\w*datum|fecha|dob|birthday|日期|日付|дата)( .*)?|when")
_DAY_NAME = re.compile(r"(.* )?(day|month|period|time|dt|at|on|y+m+d*)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def is_date_name(name: str) -> bool:
    return _DATE_NAME.fullmatch(name_words(name)) is not None


def with_numbered_dates(column: Column) -> Column:
    """Numbers such as 20240301 or 45352 as dates, if the column's name says that they are."""
    is_named = is_date_name(column.name)
    if not (is_named or _DAY_NAME.fullmatch(name_words(column.name))) or column.is_missing.all():
        return column
    low, high = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    some = [low, high, *column.values[:: len(column.values) // 100 + 1].tolist()]
    is_serial = is_named and SERIALS[0] <= low and high <= SERIALS[1]
    is_compact = low >= 190_001 and len(f"{low:.0f}") == len(f"{high:.0f}") in (6, 8, 12, 14) and f"{high:.0f}" < "21"
    texts = (cells.number_text(value) for value in some if not np.isnan(value))
    if is_serial or (is_compact and not any(np.isnan(cells.read_date(text, False)) for text in texts)):
        return replace(column.as_category, kind="date")
    return column


def seconds_of(column: Column) -> NDArray[np.float64]:
    """Each row's seconds since 1970; NaN for a cell that is missing or names no day."""
    if column.labels and all(":" in label[1:3] for label in column.labels[:20]):
        return np.full(len(column.values), np.nan)  # Times of day alone.
    if column.kind == "number":
        ends = [cells.read_date(cells.number_text(each.reduce(column.values)), False) for each in (np.fmin, np.fmax)]
        for unit in 1, 1000:
            if ends == [np.fmin.reduce(column.values) / unit, np.fmax.reduce(column.values) / unit]:
                return np.asarray(column.values / unit)
        column = column.as_category
    return moments_of(column, is_day_first(column))


@weak_cache(8)
def is_day_first(column: Column) -> bool:
    """Some date may show it. Otherwise it is the order in which the rows jump about less."""
    some = column.labels[:: len(column.labels) // 2_000 + 1]
    if (shown := cells.shows_day_first(some)) is not None:
        return shown
    rows = [column.text(row) for row in range(min(len(column.values), 500))]
    jumps = [np.nansum(np.abs(np.diff([cells.read_date(cell, way) for cell in rows]))) for way in (False, True)]
    has_dots = any(re.match(r"\d\d?\.\d\d?\.", label) for label in some[:5])
    return has_dots or bool(jumps[1] < jumps[0])


@weak_cache(8)
def moments_of(column: Column, day_first: bool) -> NDArray[np.float64]:
    """As `cells.read_date` gives them. `day_first` counts where the column's own dates leave it open."""
    labels, seconds = column.labels, np.full(len(column.labels) + 1, np.nan)
    if len(labels) > 1_000 and all(_ISO.match(label) for label in labels[:: len(labels) // 500]):
        import pandas as pd  # It reads these many times as fast.

        moments = pd.to_datetime(pd.Index(labels, dtype=object), format="ISO8601", errors="coerce", utc=True)
        seconds[:-1] = (moments.tz_localize(None).to_numpy() - EPOCH) / np.timedelta64(1, "s")
    others = np.flatnonzero(np.isnan(seconds[:-1])).tolist()
    shown = cells.shows_day_first(labels[index] for index in others)
    seconds[others] = [cells.read_date(labels[index], day_first if shown is None else shown) for index in others]
    moments_by_row: NDArray[np.float64] = seconds[column.values]
    return moments_by_row


def holds_dates(column: Column) -> bool:
    some = column.labels[:: len(column.labels) // 200 + 1]
    return 2 * sum(not np.isnan(cells.read_date(label, False)) for label in some) > len(some)


def date_text(seconds: float) -> str:
    return str(EPOCH + np.timedelta64(round(seconds), "s")).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
