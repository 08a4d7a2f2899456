"""A flat cut through the inputs: some columns vary along the plot's axes, and the others are held still."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows
from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.model.axis import Axis, axis_of
from nnbuilder.model.inputs import CategoryInput, DateInput, Input, NumberInput, encode
from nnbuilder.model.model import Model
from nnbuilder.project.document import Project

ROWS_LOOKED_AT = 2_000
FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class Slice:
    columns: Mapping[str, Axis]
    """Every column that could be an axis."""
    shown: tuple[str, ...] = ()
    moved: Mapping[str, float] | None = None
    """Where the user holds a column, if not at its usual value."""
    third: str = ""
    """The column that a view in three dimensions adds to those shown."""
    target: int = 0
    """Which of several regression targets is drawn."""
    is_chosen: bool = False
    """The user picked an axis, so nothing else moves them."""

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(self.columns[name] for name in self.shown)

    @cached_property
    def held(self) -> dict[str, float]:
        moved = self.moved or {}
        return {name: moved.get(name, axis.usual) for name, axis in self.columns.items() if name not in self.shown}

    @cached_property
    def solid(self) -> "Slice":
        """The same slice with a third axis, if there is a column for one."""
        if not self.held:
            return self
        return replace(self, shown=(*self.shown, self.third if self.third in self.held else next(iter(self.held))))

    def target_among(self, count: int) -> int:
        return self.target if self.target < count else 0

    def with_axis(self, position: int, column: str) -> "Slice":
        """Show a column along one axis, of which the last is `third`. If it is on another already, the two swap."""
        before = self.solid.shown
        names = [before[position] if name == column else name for name in before]
        names[position] = column
        return replace(self, shown=tuple(names[:2]), third="".join(names[2:]), is_chosen=True)

    def holding(self, column: str, place: float) -> "Slice":
        return replace(self, moved={**(self.moved or {}), column: place})

    def table(self, *places: Array) -> Table:
        """Raw rows at these places along the shown axes, with every other column where it is held."""
        count = len(places[0]) if places else 1
        still = [self.columns[name].cells(np.array([place])) for name, place in self.held.items()]
        spread = [replace(column, values=np.broadcast_to(column.values, count)) for column in still]
        return Table(
            (*(axis.cells(np.asarray(along, float)) for axis, along in zip(self.axes, places, strict=True)), *spread)
        )

    def grid(self, steps: int) -> list[Array]:
        """The places of an even grid from edge to edge, with the first axis changing fastest."""
        along = [np.linspace(axis.low, axis.high, steps) for axis in reversed(self.axes)]
        return [places.ravel() for places in reversed(np.meshgrid(*along, indexing="ij"))]


@dataclass(frozen=True, eq=False)
class Sweep:
    """The inputs over a slice's grid. Those that stay still are folded into the first biases, so that a picture of a
    network with 784 inputs costs no more than one of a network with two."""

    varying: list[int]
    x: Array
    """The varying inputs at each grid point, and a column of ones."""
    still: Array
    """Every input, and a one, with zeros for those that vary."""

    @classmethod
    def of(cls, inputs: Sequence[Input | None], cut: Slice, steps: int) -> "Sweep":
        table = cut.table(*cut.grid(steps))
        varying = [index for index, node in enumerate(inputs) if node and not node.kinds.keys().isdisjoint(cut.shown)]
        still = encode(inputs, table, slice(0, 1))[0]
        still[varying] = 0
        return cls(varying, encode([inputs[index] for index in varying], table, slice(None)), still)

    def first_matrix(self, matrix: Array) -> Array:
        return np.vstack([matrix[self.varying], self.still @ matrix])


cached_sweep = lru_cache(maxsize=10)(Sweep.of)


def slice_for(project: Project, before: Slice | None = None) -> Slice:
    """A slice through the model's columns. It keeps the axes and held values of `before` where they still apply."""
    data, model = project.data, project.model
    names = (
        list(model.columns) or [name for name in data.features if name not in data.spare]
        if data
        else list(model.columns)
    )
    if data is None:
        columns = {name: _axis_from_model(model, name) for name in names}
    else:
        # Not every so many rows, which would fall in step with the hours of a series.
        rows = np.random.default_rng(0).choice(len(data.table), min(len(data.table), ROWS_LOOKED_AT), replace=False)
        rows = rows[data.has_target[rows]]
        columns = {name: axis_of(data, name, rows) for name in names}
    kept = [name for name in before.shown if name in columns] if before else []
    third = before.third if before else ""
    if len(kept) < 2:
        others = sorted((name for name in columns if name not in kept), key=lambda name: not columns[name].is_number)
        if data is not None and len(columns) > 3 and len(project.split.training):
            others = _most_telling(data, project.some_rows(500), others, columns)
        ranked = [*kept, *others]
        kept, third = sorted(ranked[:2], key=names.index), "".join(ranked[2:3])
    alike = {name for name, axis in before.columns.items() if axis.measures_like(columns.get(name))} if before else ()
    moved = {name: place for name, place in (before.moved or {}).items() if name in alike} if before else None
    return Slice(columns, tuple(kept), moved, third, before.target if before else 0, bool(before and before.is_chosen))


def along_the_first(cut: Slice, data: Dataset, order: Sequence[str]) -> Slice:
    """With its axes along the first of these columns that draw as more than stripes, if there are two."""
    rows = np.random.default_rng(0).integers(len(data.table), size=500)
    names = _varied(data, rows, [name for name in order if name in cut.columns and cut.columns[name].is_number])
    shown = tuple(name for name in cut.columns if name in names[:2])
    return replace(cut, shown=shown, third="".join(names[2:3])) if len(shown) == 2 else cut


def _varied(data: Dataset, rows: Rows, numbers: list[str]) -> list[str]:
    """A column with only a few values draws as stripes, so it is taken only for want of others."""
    varied = [name for name in numbers if len(np.unique(data.table[name].values[rows])) > FEW_VALUES]
    return varied if len(varied) > 1 else numbers


def _axis_from_model(model: Model, name: str) -> Axis:
    for node in model.inputs:
        if isinstance(node, NumberInput) and node.column == name:
            return Axis(name, node.mean - 2.5 * node.scale, node.mean + 2.5 * node.scale, node.fill)
        if isinstance(node, DateInput) and node.column == name:
            return Axis(name, 2024, 2025, 2024.5, is_date=True)
        if isinstance(node, CategoryInput) and node.column == name:
            known = model.categories(name)
            categories = known if len(known) > 1 else ("(other)", *known)
            return Axis.of_categories(name, categories)
    return Axis(name, -2.5, 2.5, 0)


@np.errstate(all="ignore")
def _most_telling(data: Dataset, rows: Rows, names: list[str], columns: Mapping[str, Axis]) -> list[str]:
    """The three number columns that say most about the target, each given those before it."""
    numbers = _varied(data, rows, [name for name in names if columns[name].is_number])
    if len(numbers) < 3:
        return list(dict.fromkeys([*numbers, *names]))
    target = data.table[data.targets[0]]
    y = (
        data.class_codes[rows][:, None] == np.unique(data.class_codes[rows])
        if data.classes
        else target.values[rows][:, None]
    )
    spans = [(columns[name].low, columns[name].high) for name in numbers]
    low, high = np.array(spans).T
    x = np.nan_to_num((np.array([data.table[name].values[rows] for name in numbers]).T - low) / (high - low), nan=0.5)
    x = x.clip(-10, 10)  # A wild cell lies any distance off its axis.
    x, y = x - x.mean(0), (y - y.mean(0)) / (np.abs(y).max() or 1)
    picked: list[int] = []
    for _ in range(3):
        unit = x / (np.linalg.norm(x, axis=0) + 1e-6)
        gains = np.square(unit.T @ y).sum(1)
        gains[picked] = -1
        picked.append(best := int(gains.argmax()))
        x = x - np.outer(unit[:, best], unit[:, best] @ x)
    return [numbers[index] for index in picked]
