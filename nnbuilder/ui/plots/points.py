"""The data's rows as dots on a slice: filled for training, hollow for held out, and faint if far from the slice."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QBrush, QColor, QPen

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import HELD_OUT, NO_TARGET, Rows, Split
from nnbuilder.engine.calls import Array
from nnbuilder.explain.equations import number
from nnbuilder.model.axis import MARGIN, Axis, axis_of
from nnbuilder.model.outputs import Target
from nnbuilder.project.slices import Slice
from nnbuilder.ui.kit.theme import THEME, Colors, faded
from nnbuilder.ui.render.frames import VALUE_SPAN
from nnbuilder.ui.render.shading import signed_pixels

MOST_POINTS = 2_000
SHOWN_SEED = 2**40
"""With the seed that split the rows, a random part of them would be just the held-out ones."""
OPACITIES = (1.0, 0.62, 0.4, 0.24)
VALUE_SHADES = 8
MOST_STRIPES, LEAST_IN_A_STRIPE = 12, 10
UNSEEN = QPen(QColor("transparent")), QBrush()
PROBABILITY = Axis("probability", -0.08, 1.08, 0.5)


@dataclass(frozen=True, eq=False)
class Points:
    rows: Rows
    places: Array
    """Rows × axes, in the data's units."""
    is_held_out: Array
    fade: Array
    """An index into `OPACITIES`."""
    up: Axis
    """The plot's upright axis: a column of the slice, or with one input, what is predicted."""
    target: int = 0

    @property
    def is_hidden(self) -> Array:
        hidden: Array = self.is_held_out & (not THEME.shows_held_out)
        return hidden


def shown_rows(split: Split) -> Rows:
    """All rows with a target, or a fixed random part of a large table."""
    if len(split.roles) <= MOST_POINTS:
        return np.flatnonzero(split.roles != NO_TARGET)
    rows: Rows = np.random.default_rng(SHOWN_SEED).choice(len(split.roles), MOST_POINTS, replace=False)
    return np.compress(split.roles[rows] != NO_TARGET, rows)


def target_axis(target: Target) -> Axis:
    """For a model with no data to measure it by."""
    return Axis(target.column, target.mean - 3 * target.scale, target.mean + 3 * target.scale, target.mean)


def points_on(cut: Slice, data: Dataset, split: Split) -> Points:
    rows = shown_rows(split)
    along = [_spread(axis, axis.places(data.table, rows), bool(data.painted)) for axis in cut.axes]
    target = cut.target_among(len(data.targets))
    if len(along) >= 2:
        up = cut.axes[1]
    elif data.task == "regression":
        up = axis_of(data, data.targets[target], rows)
        along.append(up.places(data.table, rows))
    else:
        up = PROBABILITY
        # Each row stands where its class's curve should be. Two classes share one curve.
        along.append(data.class_codes[rows] if len(data.classes) <= 2 else np.ones(len(rows)))
    places = np.column_stack(along)
    seen = np.flatnonzero(~np.isnan(places).any(1))
    fade = _fade(cut, data, rows[seen])
    seen = seen[order := np.argsort(-fade, kind="stable")]
    return Points(rows[seen], places[seen], split.roles[rows[seen]] == HELD_OUT, fade[order], up, target)


def point_colors(data: Dataset, rows: Rows, colors: Colors, by_value: bool = True, target: int = 0) -> list[str]:
    if data.classes:
        return [colors.of_class(code) for code in data.class_codes[rows].tolist()]
    if not by_value or not len(rows):
        return [colors.positive] * len(rows)
    values = data.table[data.targets[target]].values[rows]
    values = values / (np.abs(values).max() or 1)
    return _value_colors((values - values.mean()) / (values.std() or 1), colors)


@weak_cache(2)
def value_key(data: Dataset, split: Split, target: int, colors: Colors) -> list[tuple[str, str]]:
    """Values of a regression's target with their dots' colours: the ends of the scale, and the mean between."""
    values = data.table[data.targets[target]].values[shown_rows(split)]
    if not len(values):
        return []
    values = values / (unit := np.abs(values).max() or 1)
    mean, deviation = values.mean(), values.std() or 1
    marks = np.unique((mean + np.array([-1, 0, 1]) * VALUE_SPAN * deviation).clip(values.min(), values.max()))
    digits = 2 + int(np.log10(np.abs(marks).max() / deviation + 1))
    texts = [number(float(f"{mark * unit:.{digits}g}"), max(digits, 6)) for mark in marks]
    return list(zip(texts, _value_colors((marks - mean) / deviation, colors), strict=True))


def _value_colors(deviations: Array, colors: Colors) -> list[str]:
    """The middle of the scale is pale in the dark too, or the dots would sink into the plot."""
    pale = max(colors.zero, colors.text, key=_lightness)
    shades = np.rint(deviations / VALUE_SPAN * VALUE_SHADES) / VALUE_SHADES
    return [f"#{pixel & 0xFFFFFF:06x}" for pixel in signed_pixels(shades, replace(colors, zero=pale)).tolist()]


def _lightness(color: str) -> int:
    return QColor(color).lightness()


def point_styles(points: Points, data: Dataset, by_value: bool = True) -> list[tuple[QPen, QBrush]]:
    """Dots that look alike share one pair."""
    colors = THEME.colors
    rim = min(colors.muted, colors.surface, key=_lightness) if by_value and not data.classes else colors.surface
    tints = point_colors(data, points.rows, colors, by_value, points.target)
    return [
        UNSEEN if is_held_out and not THEME.shows_held_out else _style(color, is_held_out, fade, colors.surface, rim)
        for color, is_held_out, fade in zip(tints, points.is_held_out.tolist(), points.fade.tolist(), strict=True)
    ]


@lru_cache(maxsize=4096)
def _style(color: str, is_held_out: bool, fade: int, surface: str, rim: str) -> tuple[QPen, QBrush]:
    # Dots that share a pen and a brush are painted once, and then stamped.
    outline, fill = (color, surface) if is_held_out else (rim, color)
    pen = QPen(faded(outline, OPACITIES[fade]), 1.4 if is_held_out else 0.7)
    return pen, QBrush(QColor(faded(fill, OPACITIES[fade])))


def _spread(axis: Axis, places: Array, is_painted: bool) -> Array:
    """Rows that share a category, or one of a few numbers, are scattered a little, or they would hide one another."""
    reach = 0.3
    if not axis.categories:
        stripes = np.unique(places[~np.isnan(places)].clip(axis.low, axis.high))
        if is_painted or not 2 <= len(stripes) <= min(MOST_STRIPES, len(places) // LEAST_IN_A_STRIPE):
            return places
        reach = min(reach * np.diff(stripes).min(), 0.8 * MARGIN * (stripes[-1] - stripes[0]))
    return places + np.random.default_rng(list(axis.column.encode())).uniform(-reach, reach, len(places))


def _fade(cut: Slice, data: Dataset, rows: Rows) -> Array:
    """By the root mean square distance from the slice, over the held columns, as a share of their ranges."""
    squares = np.zeros(len(rows))
    held = list(cut.held.items())[:: len(cut.held) // 32 + 1]
    for name, place in held:
        axis = cut.columns[name]
        offsets = np.nan_to_num(axis.places(data.table, rows) - place)
        span = axis.high - axis.low
        squares += 0.2 * (offsets != 0) if axis.categories else np.square(offsets.clip(-9 * span, 9 * span) / span)
    distances = np.sqrt(squares / max(len(held), 1))
    # With many columns every row is far from any slice, so distance counts from the nearer ones.
    nearest = np.percentile(distances, 15) if len(held) > 1 and len(rows) else 0
    return np.searchsorted((0.08, 0.16, 0.26), distances - nearest)
