"""From a drawn boundary to a network that classifies exactly as drawn, with no training."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nnbuilder.boundary.cover import ClassTerm, fewest_terms
from nnbuilder.boundary.drawing import Drawing, Stroke
from nnbuilder.boundary.geometry import SAME_PLACE, cell_centres, lie_on, nesting, touches
from nnbuilder.boundary.plane import Plane
from nnbuilder.boundary.regions import Regions
from nnbuilder.boundary.soften import PROBES, softened
from nnbuilder.boundary.weights import Join, by_rule, line_layer, without_joins, without_lines
from nnbuilder.data.dataset import Dataset
from nnbuilder.engine.calls import Array
from nnbuilder.engine.settings import Settings
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.examples import SplitExamples
from nnbuilder.model.fitting import hold_out
from nnbuilder.model.inputs import encode
from nnbuilder.model.model import Model
from nnbuilder.model.outputs import output_for

MOST_GUESSED = 12
"""With more open boundaries than this, none is tried as a closed one."""


@dataclass(frozen=True, eq=False)
class Deduction:
    """A drawing, worked out. Its geometry is in the unit square of `regions.bounds`."""

    regions: Regions
    idle: tuple[int, ...]
    """The strokes that separate nothing."""
    lines: Array
    """For each first-layer neuron (a, b, c): it fires where a·x + b·y + c > 0."""
    pieces: tuple[Array, ...] = ()
    """For each line, the segments of it that part two classes."""
    joins: tuple[Join, ...] = ()
    rest: int = 0
    """The class of whatever no join holds."""
    by_rule: Model | None = None
    """None if nothing is separated."""
    smallest: Model | None = None
    """The form with no layer of joins, if the output can do that layer's work too."""
    unless: tuple[tuple[int, ...], ...] = ()
    """For each join, those of other classes that are laid over it."""

    def model(self, smallest: bool = False) -> Model:
        if self.by_rule is None:
            raise Refusal(self.note or "There is no boundary. Give at least one, as a list of (x, y) corners.")
        return self.smallest if smallest and self.smallest else self.by_rule

    def softened(self, smallest: bool = False, progress: Progress = no_progress) -> Model:
        """A trainable model that starts at the drawn boundary."""
        plane, model = self.regions.plane, self.model(smallest)
        x = encode(model.inputs, plane.data.table, plane.rows[:: -(-len(plane.rows) // PROBES)])[:, :-1]
        return model.with_network(softened(model.network, x, progress))

    @cached_property
    def note(self) -> str:
        """What is wrong with the drawing, if anything."""
        if not self.idle:
            return ""
        *others, last = (str(stroke + 1) for stroke in self.idle)
        subject = f"Strokes {', '.join(others)} and {last} separate" if others else f"Stroke {last} separates"
        if len(self.regions.paths) == 1:
            subject = "The stroke separates"
        codes = set(self.regions.codes.tolist())
        same = f'"{self.regions.plane.data.classes[codes.pop()]}"' if len(codes) == 1 else "the same class"
        return f"{subject} nothing: both sides are {same}. Move {'them' if others else 'it'} to where two classes meet."


def work_out(plane: Plane, drawing: Drawing, progress: Progress = no_progress) -> Deduction:
    """The lines cut the plot into cells, and few ANDs of their sides cover each class's cells."""
    regions = Regions.of(plane, drawing)
    progress(0)
    borders = regions.borders
    idle = tuple(index for index, parts in enumerate(touches(regions.paths, borders)) if not parts)
    pieces = [borders[lie_on(borders, line, 2 * SAME_PLACE)] for line in regions.lines]
    lines = regions.lines[[len(piece) > 0 for piece in pieces]]
    centres = cell_centres(lines)
    homes = regions.at(centres)
    patterns, first = np.unique(centres[homes >= 0] @ lines[:, :2].T + lines[:, 2] > 0, axis=0, return_index=True)
    codes = regions.codes[homes[homes >= 0][first]]
    if len(np.unique(codes)) < 2:
        return Deduction(regions, tuple(range(len(regions.paths))), lines[:0])

    depths = nesting(regions.faces, regions.codes, centres[homes >= 0][first])
    cover, rest = fewest_terms(patterns, codes, depths, progress)
    # Each neuron fires on the side that the joins ask for most, so that they read "N1 and N2", not "neither".
    sides = [side for piece in cover for side in piece.term]
    asked = np.bincount(sides, minlength=2 * len(lines))
    flipped = asked[1::2] > asked[::2]
    lines, patterns = np.where(flipped[:, None], -lines, lines), patterns ^ flipped
    joins = tuple(_join(piece, flipped) for piece in cover)

    data, layer = plane.data, line_layer(plane, regions.bounds, lines)
    network, direct = by_rule(layer, joins, rest, len(data.classes), patterns), None
    if len(network.sizes) == 4:
        direct = without_joins(layer, patterns, codes, len(data.classes), progress)
    elif len(joins) > 1:
        network = without_lines(regions) or network
    model = Model.of(network, plane.inputs, output_for(data, plane.rows), data.table)
    used = tuple(piece for piece in pieces if len(piece))
    smallest = model.with_network(direct) if direct else None
    return Deduction(regions, idle, lines, used, joins, rest, model, smallest, _overruling(joins, patterns))


def deduce(
    data: Dataset,
    boundaries: Iterable[Any],
    smallest: bool = False,
    *,
    columns: Sequence[str] | None = None,
    soften: bool = False,
    held_out: float = 0.2,
    seed: int = 0,
) -> Model:
    """The network that classifies as `boundaries` do. Each is a list of (x, y) corners, in the data's own units.

    A boundary whose last corner repeats its first is closed. Any other runs on to the edge of the plot, unless the
    training rows plainly follow the closed shape. `columns` names x and y; by default the first two number columns.
    With `soften`, the hidden neurons are tanh and not step, so the model can be trained further.
    """
    data, split = hold_out(data, Settings(held_out=held_out, split_seed=seed))
    plane = Plane.of(data, columns, split.training)
    strokes = [_stroke(boundary, number) for number, boundary in enumerate(boundaries, 1)]
    deduction = work_out(plane, _as_meant(plane, strokes))
    model = deduction.softened(smallest) if soften else deduction.model(smallest)
    if deduction.note:
        warnings.warn(deduction.note, stacklevel=2)
    output = output_for(data, split.training)
    examples = SplitExamples.of(data, split, model.inputs, output, model.layers[-1])
    return replace(model, report=examples.report(model.network, output, 0))


def _join(piece: ClassTerm, flipped: Array) -> Join:
    on, off = (tuple(side // 2 for side in piece.term if side % 2 ^ flipped[side // 2] == way) for way in (0, 1))
    return Join(piece.code, on, off, piece.depth)


def _overruling(joins: Sequence[Join], patterns: Array) -> tuple[tuple[int, ...], ...]:
    held = [join.holds(patterns) for join in joins]
    return tuple(
        tuple(
            index
            for index, other in enumerate(joins)
            if other.depth > join.depth and other.code != join.code and (cells & held[index]).any()
        )
        for join, cells in zip(joins, held, strict=True)
    )


def _stroke(boundary: Any, number: int) -> Stroke:
    try:
        corners = tuple((float(x), float(y)) for x, y in boundary)
    except (TypeError, ValueError) as error:
        raise Refusal(
            f"Boundary {number} is not a list of (x, y) corners. One line is written [[(0, -1), (0, 1)]]."
        ) from error
    return Stroke.through(corners)


def _as_meant(plane: Plane, strokes: list[Stroke]) -> Drawing:
    """Three corners may be a wedge or a triangle. Close them only where that at least halves the rows gone wrong."""

    def closing(which: set[int]) -> Drawing:
        closed = (Stroke(stroke.corners, True) if index in which else stroke for index, stroke in enumerate(strokes))
        return Drawing(plane.columns, tuple(closed))

    def mistakes(which: set[int]) -> float:
        try:
            return Regions.of(plane, closing(which)).mistakes
        except Refusal:
            return np.inf

    closed = {index for index, stroke in enumerate(strokes) if len(stroke.corners) > 2 and not stroke.closed}
    if not 0 < len(closed) <= MOST_GUESSED or not 0 < (as_given := mistakes(set())) < np.inf:
        return closing(set())
    fewest = mistakes(closed)
    for index in sorted(closed):
        if (reopened := mistakes(closed - {index})) <= fewest:
            closed, fewest = closed - {index}, reopened
    return closing(closed if fewest <= as_given / 2 else set())
