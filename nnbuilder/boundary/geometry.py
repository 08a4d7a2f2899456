"""Cutting the unit square with strokes and with lines. A line is (a, b, c), for a·x + b·y + c = 0 with a² + b² = 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal

MOST_LINES = 200
SAME_PLACE = 1e-8
THINNEST = 1e-7
"""A face thinner than this is left over from rounding, where three lines meet or two overlap."""

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
WALLS = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 1], [0, -1, 1]])
"""The square's sides as lines, each positive inside."""


def path_of(corners: Array, closed: bool) -> Array:
    """A stroke's corners without repeats. A closed one returns to its start; an open one runs on out of the square."""
    corners = np.compress(np.append(True, np.hypot(*np.diff(corners, axis=0).T) > SAME_PLACE), corners, axis=0)
    if len(corners) < 2:
        return corners
    if np.hypot(*(corners[0] - corners[-1])) <= SAME_PLACE:
        return np.vstack([corners[:-1], corners[:1]])
    if closed:
        return np.vstack([corners, corners[:1]])
    return np.vstack([_beyond(corners[1], corners[0]), corners[1:-1], _beyond(corners[-2], corners[-1])])


def _beyond(before: Array, end: Array) -> Array:
    far: Array = end + (end - before) / np.hypot(*(end - before)) * (np.hypot(*(end - 0.5)) + 1)
    return far


def segments_of(paths: Sequence[Array]) -> Array:
    """As segments × 2 ends × 2 coordinates."""
    return np.concatenate([np.empty((0, 2, 2)), *(np.stack([path[:-1], path[1:]], axis=1) for path in paths)])


def closest_on(segments: Array, points: Array) -> Array:
    """The place on each segment that is closest to its point. Either may be just one."""
    start, step = segments[..., 0, :], segments[..., 1, :] - segments[..., 0, :]
    along = ((points - start) * step).sum(-1) / np.maximum((step * step).sum(-1), 1e-300)
    closest: Array = start + along.clip(0, 1)[..., None] * step
    return closest


def distinct_lines(segments: Array) -> Array:
    """The lines that the segments lie on, in the order of drawing. Collinear segments share one."""
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    left = np.argsort(-lengths, kind="stable")
    found: dict[int, Array] = {}
    while len(left):
        if len(found) == MOST_LINES:
            raise Refusal(f"The limit is {MOST_LINES} lines, and this boundary has more. Draw it with fewer corners.")
        # The longest segment gives the most exact line.
        start, end = segments[left[0]]
        normal = np.array([start[1] - end[1], end[0] - start[0]]) / lengths[left[0]]
        line = np.append(normal, -normal @ start)
        shares = lie_on(segments[left], line)
        shares[0] = True
        found[left[shares].min()] = line
        left = left[~shares]
    return np.reshape([found[first] for first in sorted(found)], (-1, 3))


def lie_on(segments: Array, line: Array, within: float = SAME_PLACE) -> Array:
    close: Array = (np.abs(segments @ line[:2] + line[2]) <= within).all(1)
    return close


def clipped(line: Array, limits: Array) -> Array | None:
    """The ends of the part of a line that is in the square and on the positive side of each of `limits`."""
    if not line[:2].any():
        return None
    limits = np.vstack([WALLS, limits])
    start, direction = -line[2] * line[:2] / (line[:2] @ line[:2]), np.array([-line[1], line[0]])
    values, rates = limits @ np.append(start, 1), (limits[:, :2] * direction).sum(1)
    first, last = (-values[rates > 0] / rates[rates > 0]).max(), (-values[rates < 0] / rates[rates < 0]).min()
    return start + np.outer([first, last], direction) if first < last and (values[rates == 0] >= 0).all() else None


def fenced(lines: Array) -> Array:
    """The corners of the part of the square that is on the positive side of every line."""
    corners = SQUARE[:-1].astype(float)
    for line in lines:
        values, following = corners @ line[:2] + line[2], np.roll(corners, -1, axis=0)
        next_values = np.roll(values, -1)
        crosses = (values > 0) != (next_values > 0)
        shares = values / np.where(crosses, values - next_values, 1)
        both = np.stack([corners, corners + shares[:, None] * (following - corners)], axis=1)
        corners = both[np.column_stack([values > 0, crosses])]
    return corners


def cut(paths: Sequence[Array]) -> tuple[Array, Array]:
    """The polygons into which the paths cut the square, and the segments that run from crossing to crossing."""
    import shapely

    strings = [shapely.LineString(path) for path in (SQUARE, *paths)]
    pieces = shapely.get_parts(shapely.union_all(strings, grid_size=SAME_PLACE / 100))
    points, piece = shapely.get_coordinates(pieces, return_index=True)
    return _faces(pieces), np.stack([points[:-1], points[1:]], axis=1)[piece[:-1] == piece[1:]]


def cell_centres(lines: Array) -> Array:
    """A point inside each of the cells into which whole lines cut the square."""
    import shapely

    middles = 0.5 - lines[:, :2] * (lines @ [0.5, 0.5, 1])[:, None]
    along = lines[:, [1, 0]] * [1, -1]
    strings: Any = shapely.linestrings(np.stack([middles - along, middles + along], axis=1))
    cells = _faces(shapely.get_parts(shapely.union_all([shapely.LineString(SQUARE), *strings])))
    return shapely.get_coordinates(shapely.centroid(cells))


def _faces(pieces: Array) -> Array:
    import shapely

    faces: Array = shapely.get_parts(shapely.polygonize(pieces))
    faces = faces[2 * shapely.area(faces) > THINNEST * shapely.length(faces)]
    inside: Array = faces[(np.abs(shapely.bounds(faces) - 0.5) <= 0.5 + SAME_PLACE).all(1)]
    return inside


def locate(faces: Array, points: Array, left_to_right: Array | None = None) -> Array:
    """The index of the face that each point lies in, or −1."""
    import shapely

    order = np.argsort(points[:, 0]) if left_to_right is None else left_to_right
    x, y = points[order, 0], points[order, 1]
    found = np.full(len(points), -1)
    shapely.prepare(faces)
    for index, (left, bottom, right, top) in enumerate(shapely.bounds(faces)):
        strip = slice(x.searchsorted(left), x.searchsorted(right, "right"))
        near = strip.start + np.flatnonzero((y[strip] >= bottom) & (y[strip] <= top))
        found[order[near[shapely.intersects_xy(faces[index], x[near], y[near])]]] = index
    return found


def sides_of(faces: Array, edges: Array) -> tuple[Array, Array]:
    """The edges that have a face on each side, and those two faces."""
    steps = edges[:, 1] - edges[:, 0]
    lengths = np.hypot(*steps.T)
    edges, steps, lengths = (each[lengths > THINNEST] for each in (edges, steps, lengths))
    aside = steps[:, ::-1] * [1, -1] / lengths[:, None] * 3 * THINNEST
    sides = locate(faces, np.concatenate([edges.mean(1) + aside, edges.mean(1) - aside])).reshape(2, -1).T
    inner = (sides >= 0).all(1)
    return edges[inner], sides[inner]


def nearest(face: Any, points: Array) -> int:
    """The index of the point that is closest to the face."""
    import shapely

    box = shapely.bounds(face)
    at_least = np.hypot(*(points - points.clip(box[:2], box[2:])).T)
    at_most = shapely.distance(face, shapely.Point(points[at_least.argmin()]))
    near = np.flatnonzero(at_least <= at_most + SAME_PLACE)
    return int(near[np.argmin(shapely.distance(face, shapely.points(points[near])))])


def rings_of(face: Any) -> list[Array]:
    """Its outline, then its holes."""
    import shapely

    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(face)]


def inner_points(faces: Array) -> Array:
    """For each face, a point well away from its edges."""
    import shapely

    radii = shapely.maximum_inscribed_circle(faces, 0.02)
    return shapely.get_coordinates(radii)[::2]


def touches(paths: Sequence[Array], edges: Array) -> list[bool]:
    """For each path, whether any of the edges is a part of it."""
    import shapely

    middles = shapely.multipoints(edges.mean(1))
    return [bool(len(edges) and shapely.dwithin(shapely.LineString(path), middles, THINNEST)) for path in paths]


def nesting(faces: Array, codes: Array, points: Array) -> Array:
    """For each point, how many areas of one class lie wholly around the one that it is in."""
    import shapely

    areas = [area for code in np.unique(codes) for area in shapely.get_parts(shapely.union_all(faces[codes == code]))]
    depths = np.zeros(len(points), int)
    for area in areas:
        for hole in area.interiors:
            depths += shapely.contains_xy(shapely.Polygon(hole), *points.T)
    return depths
