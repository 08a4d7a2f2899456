"""What feeds an input node. These are also the `inputs` of the weights file."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from nnbuilder.data.cells import DAY, KEYS
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.dates import is_day_first, moments_of
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Column, Kind, Table, number_text
from nnbuilder.data.wild import fence_of
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal

Scale = Annotated[float, Meta(gt=0)]
Selection = Rows | slice
Match = Literal["exact", "any_case", "loose"]
DatePart = Literal["weekday", "month", "hour"]

LARGEST = 1e304
"""Beyond this, or its reciprocal, a weight or a pixel in a column's own units would overflow."""
MISSING_AS_CATEGORY = 0.05
"""A category column with this share of missing cells gets a node for them."""
MOST_FENCED = 0.1
CYCLES: dict[DatePart, int] = {"weekday": 7, "month": 12, "hour": 24}


class _Input(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    column: str

    @property
    def label(self) -> str:
        return self.column

    @property
    def is_plain(self) -> bool:
        """It stands for its column as it is, not for something derived from it."""
        return isinstance(self, NumberInput | CategoryInput | DateInput)

    @property
    def kinds(self) -> dict[str, Kind]:
        """The columns that it reads."""
        return {self.column: "number"}

    def raw(self, table: Table, rows: Selection) -> Array:
        """Its value for each row, in the data's own units."""
        raise NotImplementedError

    @property
    def scaling(self) -> tuple[float, float]:
        """The node's value is (raw − mean) / scale."""
        return 0.0, 1.0

    @property
    def fence(self) -> tuple[float, float]:
        """Beyond these, its value no longer changes."""
        return -inf, inf

    def fitted(self, table: Table, rows: Rows) -> Self:
        """The same input, with its filling and scaling taken from these rows."""
        return self


class _SeenInput(_Input, frozen=True, kw_only=True):
    seen: tuple[float, float] | UnsetType = UNSET
    """The least and the greatest cell of the training rows. It changes no prediction."""


class _FilledInput(_SeenInput, frozen=True):
    fill: float = 0.0

    def raw(self, table: Table, rows: Selection) -> Array:
        return _filled(table[self.column].values[rows], self.fill)

    def fitted(self, table: Table, rows: Rows) -> Self:
        cells = table[self.column].values[rows]
        low, high = float(np.fmin.reduce(cells, initial=inf)), float(np.fmax.reduce(cells, initial=-inf))
        # The median of 0s and 1s would take a blank for one of the two.
        is_two_valued = low < high and not any(((some > low) & (some < high)).any() for some in (cells[:500], cells))
        fill = low / 2 + high / 2 if is_two_valued else _median(cells)
        return replace(self, fill=fill, seen=(low, high) if low <= high else UNSET)


class _ScaledInput(_FilledInput, frozen=True):
    mean: float = 0.0
    scale: Scale = 1.0
    low: float | UnsetType = UNSET
    high: float | UnsetType = UNSET
    """The fence, against wild cells or from the best model. The value is held inside it before it is scaled."""

    @property
    def scaling(self) -> tuple[float, float]:
        return self.mean, self.scale

    @property
    def fence(self) -> tuple[float, float]:
        return -inf if self.low is UNSET else self.low, inf if self.high is UNSET else self.high

    def raw(self, table: Table, rows: Selection) -> Array:
        values = self._unfenced(table, rows)
        return values if self.low is self.high is UNSET else values.clip(*self.fence)

    def fitted(self, table: Table, rows: Rows) -> Self:
        filled = super().fitted(table, rows)
        with np.errstate(over="ignore"):
            values = filled._unfenced(table, rows)
            fence = fence_of(values)
            mean, scale = mean_and_scale(values.clip(*fence) if fence else values, self.label)
        low, high = fence or (UNSET, UNSET)
        return replace(filled, mean=mean, scale=scale, low=low, high=high)

    def _unfenced(self, table: Table, rows: Selection) -> Array:
        return super().raw(table, rows)


class NumberInput(_ScaledInput, frozen=True, tag="number"):
    """(cell − mean) / scale, with `fill` in place of a missing cell."""


class SquareInput(_ScaledInput, frozen=True, tag="square"):
    """(cell² − mean) / scale."""

    @property
    def label(self) -> str:
        return f"{self.column}²"

    def _unfenced(self, table: Table, rows: Selection) -> Array:
        return super()._unfenced(table, rows) ** 2


class SineInput(_ScaledInput, frozen=True, tag="sine"):
    """(sin(cell) − mean) / scale, with the cell in radians."""

    @property
    def label(self) -> str:
        return f"sin {self.column}"

    def _unfenced(self, table: Table, rows: Selection) -> Array:
        sines: Array = np.sin(super()._unfenced(table, rows))
        return sines


class ProductInput(_ScaledInput, frozen=True, kw_only=True, tag="product"):
    """(cell × other cell − mean) / scale."""

    other: str
    other_fill: float = 0.0

    @property
    def label(self) -> str:
        return f"{self.column}·{self.other}"

    @property
    def kinds(self) -> dict[str, Kind]:
        return {self.column: "number", self.other: "number"}

    def _unfenced(self, table: Table, rows: Selection) -> Array:
        products: Array = super()._unfenced(table, rows) * _filled(table[self.other].values[rows], self.other_fill)
        return products

    def fitted(self, table: Table, rows: Rows) -> Self:
        return _ScaledInput.fitted(
            replace(self, other_fill=_FilledInput(self.other).fitted(table, rows).fill), table, rows
        )


class PieceInput(_FilledInput, frozen=True, kw_only=True, tag="piece"):
    """(p − mean) / scale, where p is a ramp that rises from 0 at `low` to 1 at `high`."""

    low: float
    high: float
    mean: float = 0.0
    scale: Scale = 1.0

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise ValueError("a piece's low must be below its high")

    @property
    def label(self) -> str:
        return f"{self.column} {self.low:.4g} to {self.high:.4g}"

    @property
    def scaling(self) -> tuple[float, float]:
        return self.mean, self.scale

    @property
    def fence(self) -> tuple[float, float]:
        return self.low, self.high

    def raw(self, table: Table, rows: Selection) -> Array:
        ramp: Array = (super().raw(table, rows).clip(self.low, self.high) - self.low) / (self.high - self.low)
        return ramp


class ThresholdInput(_FilledInput, frozen=True, kw_only=True, tag="threshold"):
    """1 where the cell is greater than `above`, else 0."""

    above: float

    @classmethod
    def presence(cls, column: str) -> "ThresholdInput":
        """A test that only a missing cell fails."""
        return cls(column, -LARGEST, above=-LARGEST)

    @property
    def is_presence(self) -> bool:
        return self.fill == self.above == -LARGEST

    @property
    def label(self) -> str:
        return f"{self.column} present" if self.is_presence else f"{self.column} > {number_text(self.above)}"

    def fitted(self, table: Table, rows: Rows) -> Self:
        return self if self.is_presence else super().fitted(table, rows)

    def raw(self, table: Table, rows: Selection) -> Array:
        return (super().raw(table, rows) > self.above).astype(np.float64)


class CategoryInput(_Input, frozen=True, omit_defaults=True, tag="category"):
    """1 where the trimmed cell matches `value`, 0 where it matches `otherwise`, and else `unknown`.

    A null value matches a missing cell.
    """

    value: str | None
    otherwise: str | None = None
    """For a two-valued column, the value that gives 0."""
    unknown: float = 0.0
    match: Match = "any_case"

    @property
    def label(self) -> str:
        return f"{self.column} missing" if self.value is None else f"{self.column} = {self.value}"

    @property
    def kinds(self) -> dict[str, Kind]:
        return {self.column: "category"}

    def raw(self, table: Table, rows: Selection) -> Array:
        column, known = table[self.column].as_category, self.known
        by_label = [known.get(key, self.unknown) for key in (*column.label_keys(self.match), None)]
        hits: Array = np.array(by_label, np.float64)[column.values[rows]]
        return hits

    @property
    def known(self) -> dict[str | None, float]:
        """What the labels with these keys give. None is a missing cell."""
        key = KEYS[self.match]
        zero: dict[str | None, float] = {} if self.otherwise is None else {key(self.otherwise): 0.0}
        return zero | {None if self.value is None else key(self.value): 1.0}


class DateInput(_Input, frozen=True, omit_defaults=True, tag="date"):
    """The sine or cosine of how far round its week, year or day a date is, counted from Monday, January or midnight.

    A missing date gives 0. `day_first` says that 01/02/2024 is in February.
    """

    part: DatePart
    wave: Literal["sin", "cos"]
    day_first: bool = False

    @property
    def label(self) -> str:
        return f"{self.column} {self.part} ({self.wave})"

    @property
    def kinds(self) -> dict[str, Kind]:
        return {self.column: "date"}

    def raw(self, table: Table, rows: Selection) -> Array:
        seconds = moments_of(table[self.column], self.day_first)[rows]
        return np.where(np.isnan(seconds), 0.0, self.at(_date_part(np.nan_to_num(seconds), self.part)))

    def at(self, steps: Array) -> Array:
        waves: Array = (np.sin if self.wave == "sin" else np.cos)(2 * np.pi * steps / CYCLES[self.part])
        return waves


Input = NumberInput | CategoryInput | SquareInput | SineInput | ProductInput | PieceInput | ThresholdInput | DateInput


def seen_range(node: Input) -> tuple[float, float] | None:
    """Of its column in training, without the wild cells."""
    if not isinstance(node, _SeenInput) or node.seen is UNSET:
        return None
    low, high = node.fence if isinstance(node, NumberInput) else (-inf, inf)
    return max(node.seen[0], low), min(node.seen[1], high)


def kinds_of(inputs: Iterable[Input | None]) -> dict[str, Kind]:
    """The columns that they read."""
    return {name: kind for node in inputs if node for name, kind in node.kinds.items()}


def readers_of(inputs: Iterable[Input | None]) -> dict[str, dict[int, Input]]:
    """For each column, the inputs that read it, by their index."""
    readers: dict[str, dict[int, Input]] = {}
    for index, node in enumerate(inputs):
        if node:
            for name in node.kinds:
                readers.setdefault(name, {})[index] = node
    return readers


def inputs_for(data: Dataset, names: Iterable[str], rows: Rows) -> tuple[Input, ...]:
    """The nodes that these columns become, fitted on `rows`."""
    nodes: list[Input] = []
    for name in names:
        column = data.table[name]
        if column.kind == "number":
            nodes.append(NumberInput(name))
        else:
            nodes += _date_inputs(column, rows) if column.kind == "date" else _category_inputs(column, rows)
    return tuple(node for node in refitted(nodes, data, rows) if node is not None)


def refitted(inputs: Sequence[Input | None], data: Dataset, rows: Rows) -> tuple[Input | None, ...]:
    fitted = [node and node.fitted(data.table, rows) for node in inputs]
    pixels = [node for node in fitted if isinstance(node, NumberInput)]
    if len(pixels) > 1 and len(pixels) == len(data.features) and data.image_side:
        # Pixels share one scale. With its own, a pixel that is almost never lit would shout when it is.
        shared = float(np.median([node.scale for node in pixels]))
        ends = [end for node in pixels if node.seen is not UNSET for end in node.seen]
        seen = (min(ends), max(ends)) if ends else UNSET
        return tuple(
            replace(node, scale=shared, seen=seen) if isinstance(node, NumberInput) else node for node in fitted
        )
    return tuple(fitted)


def with_fence_of(old: Input | None, new: Input | None, table: Table, rows: Rows) -> Input | None:
    """`new` with the fence of `old`, unless the column has changed so much that many cells lie outside that."""
    if not (isinstance(old, _ScaledInput) and isinstance(new, _ScaledInput)) or old.low is old.high is UNSET:
        return new
    with np.errstate(over="ignore"):
        values, (low, high) = new._unfenced(table, rows), old.fence
    is_outgrown = np.count_nonzero((values < low) | (values > high)) > MOST_FENCED * len(values)
    return new if is_outgrown else replace(new, low=old.low, high=old.high)


def encode(inputs: Sequence[Input | None], table: Table, rows: Selection, dtype: Any = np.float64) -> Array:
    """The nodes' values as rows × inputs, with a last column of ones. An unbound node gives 0."""
    count = len(range(len(table))[rows]) if isinstance(rows, slice) else len(rows)
    by_node = np.empty((len(inputs) + 1, count), dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        for values, node in zip(by_node, inputs, strict=False):
            if node is None:
                values[:] = 0
            else:
                mean, scale = node.scaling
                np.divide(node.raw(table, rows) - mean, scale, out=values)
    by_node[-1] = 1
    return by_node.T


def encode_with(inputs: Sequence[Input], table: Table, rows: Rows, column: Column) -> Array:
    """Their values if these rows had the cells of `column` in place of their own, with no column of ones."""
    others = (table[name] for name in kinds_of(inputs) if name != column.name)
    beside = (dataclasses.replace(each, values=each.values[rows]) for each in others)
    return encode(inputs, Table((column, *beside)), slice(None))[:, :-1]


def mean_and_scale(values: Array, name: str) -> tuple[float, float]:
    """The mean and standard deviation; a constant has a scale of 1."""
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if not max(high, -low) <= LARGEST:
        raise Refusal(f'The numbers in "{name}" are too large to work with. Rescale the column or leave it out.')
    if low == high:
        return low, 1.0
    if high - low < 1 / LARGEST:
        raise Refusal(f'The numbers in "{name}" are too close together to use. Rescale the column or leave it out.')
    # Working in units of the range keeps squares from overflowing or vanishing.
    shares = (values - low) / (high - low)
    mean = float(shares.sum()) / len(shares)
    shares -= mean
    return low + mean * (high - low), (float(shares @ shares) / len(shares)) ** 0.5 * (high - low) or 1.0


def _category_inputs(column: Column, rows: Rows) -> list[CategoryInput]:
    missing, *counts = np.bincount(column.values[rows] + 1, minlength=len(column.labels) + 1)
    seen = {label: count for label, count in zip(column.labels, counts, strict=True) if count}
    twins = {match: Counter(column.label_keys(match)) for match in KEYS}

    def match_for(*labels: str) -> Match:
        """The loosest way to match that still tells these from the column's other labels."""
        ways: tuple[Match, ...] = "loose", "any_case"
        return next((way for way in ways if all(twins[way][KEYS[way](each)] == 1 for each in labels)), "exact")

    if len(seen) == 2 and missing < MISSING_AS_CATEGORY * len(rows):
        zero, one = seen
        return [CategoryInput(column.name, one, zero, 0.5, match_for(zero, one))]
    nodes = [CategoryInput(column.name, value, match=match_for(value)) for value in seen]
    return nodes + [CategoryInput(column.name, None)] * bool(missing >= MISSING_AS_CATEGORY * len(rows))


def _date_inputs(column: Column, rows: Rows) -> list[DateInput]:
    """A part that never changes, such as the hour of dates without times, gets no nodes."""
    seconds = moments_of(column, day_first := is_day_first(column))[rows]
    seconds = seconds[~np.isnan(seconds)]
    parts: list[DatePart] = [part for part in CYCLES if len(seconds) and np.ptp(_date_part(seconds, part))] or [
        "weekday"
    ]
    return [DateInput(column.name, part, wave, day_first) for part in parts for wave in ("sin", "cos")]


def _date_part(seconds: Array, part: DatePart) -> Array:
    days = (seconds // DAY).astype(np.int64)
    if part == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    return (days + 3) % 7 if part == "weekday" else seconds % DAY // 3600  # 1970 began on a Thursday.


def _filled(cells: Array, fill: float) -> Array:
    missing = np.isnan(cells)
    return np.where(missing, fill, cells) if missing.any() else cells


def _median(cells: Array) -> float:
    """`np.nanmedian` takes ten times as long, which shows on tables with hundreds of columns."""
    present = len(cells) - np.count_nonzero(np.isnan(cells))
    if not present:
        return 0.0
    parted = np.partition(cells, present // 2)
    upper = parted[present // 2]
    return float(upper if present % 2 else parted[: present // 2].max() / 2 + upper / 2)
