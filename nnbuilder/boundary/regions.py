"""The regions into which a drawing cuts the plot, and the class of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnbuilder.boundary.drawing import Drawing, Point, RegionClass
from nnbuilder.boundary.geometry import (
    cut,
    distinct_lines,
    inner_points,
    locate,
    nearest,
    path_of,
    rings_of,
    segments_of,
    sides_of,
)
from nnbuilder.boundary.plane import Bounds, Plane
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal

MOST_NEIGHBOURS = 20_000
"""An empty region looks for its nearest point among this many."""


@dataclass(frozen=True, eq=False)
class Regions:
    """Everything here is in the bounds's unit square."""

    plane: Plane
    drawing: Drawing
    bounds: Bounds
    paths: list[Array]
    """Each stroke, closed or run on past the edge."""
    lines: Array
    faces: Array
    edges: Array
    natural: Array
    """Each region's class by its points alone."""
    codes: Array
    """Each region's class, with the user's choices."""
    wrong: Array
    """For each training row, whether it lies in a region of another class."""

    @classmethod
    def of(cls, plane: Plane, drawing: Drawing) -> "Regions":
        _check_corners(drawing)
        bounds, classes = plane.bounds(drawing.strokes), plane.data.classes
        paths = [path_of(bounds.to_unit(stroke.corners), stroke.closed) for stroke in drawing.strokes]
        for number, path in enumerate(paths, 1):
            if len(path) < 2:
                raise Refusal(f"Stroke {number} is a lone point. A boundary needs at least two corners.")
        lines = distinct_lines(segments_of(paths))
        faces, edges = cut(paths)
        points = bounds.to_unit(plane.points)
        homes = locate(faces, points, plane.left_to_right)
        pairs = (homes * len(classes) + plane.codes)[homes >= 0]
        counts = np.bincount(pairs, minlength=len(faces) * len(classes)).reshape(len(faces), -1)
        natural, step = counts.argmax(1), -(-len(points) // MOST_NEIGHBOURS)
        for empty in np.flatnonzero(~counts.any(1)):
            natural[empty] = plane.codes[step * nearest(faces[empty], points[::step])]
        codes = natural.copy()
        chosen = locate(faces, bounds.to_unit(_points(drawing.choices)))
        for choice, region in zip(drawing.choices, chosen, strict=True):
            if region >= 0 and choice.label in classes:
                codes[region] = classes.index(choice.label)
        return cls(plane, drawing, bounds, paths, lines, faces, edges, natural, codes, codes[homes] != plane.codes)

    @property
    def mistakes(self) -> int:
        return int(np.count_nonzero(self.wrong))

    @cached_property
    def borders(self) -> Array:
        """The edges that have different classes on their two sides."""
        edges, sides = sides_of(self.faces, self.edges)
        borders: Array = edges[self.codes[sides[:, 0]] != self.codes[sides[:, 1]]]
        return borders

    @cached_property
    def outlines(self) -> list[list[Array]]:
        """Each region's outline, then its holes."""
        return [rings_of(face) for face in self.faces]

    @cached_property
    def middles(self) -> Array:
        return inner_points(self.faces)

    def at(self, points: Array) -> Array:
        """The region that each point lies in, or −1."""
        return locate(self.faces, points)

    def with_class(self, point: Point, code: int | None = None) -> Drawing:
        """The drawing, with the region around `point` (in the data's units) given this class, or else the next."""
        choices, classes = self.drawing.choices, self.plane.data.classes
        *chosen, region = self.at(self.bounds.to_unit([*_points(choices), point]))
        if region < 0:
            return self.drawing
        kept = tuple(choice for choice, other in zip(choices, chosen, strict=True) if other != region)
        code = (self.codes[region] + 1) % len(classes) if code is None else code
        new = () if code == self.natural[region] else (RegionClass(point, classes[code]),)
        return Drawing(self.drawing.columns, self.drawing.strokes, kept + new)


def _points(choices: tuple[RegionClass, ...]) -> Array:
    return np.reshape([choice.point for choice in choices], (-1, 2))


def _check_corners(drawing: Drawing) -> None:
    for number, stroke in enumerate(drawing.strokes, 1):
        if not stroke.corners:
            raise Refusal(f"Stroke {number} has no corners. A boundary needs at least two.")
        if not (np.abs(stroke.corners) < 1e150).all():
            raise Refusal(f"Stroke {number} has a corner that is not a finite number, or is too far out to work with.")
