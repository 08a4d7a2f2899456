"""The edits of a drawing, and the help that a hand gets in making one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from nnbuilder.boundary.drawing import Drawing, Point, Stroke
from nnbuilder.boundary.geometry import segments_of
from nnbuilder.engine.calls import Array

TRACE_POINTS = 160
MOST_TRACED_LINES = 40


class Corner(NamedTuple):
    """Also stands for the segment that starts at this corner."""

    stroke: int
    number: int


def with_stroke(drawing: Drawing, index: int, stroke: Stroke | None) -> Drawing:
    """Replace a stroke, add one after the last, or with None remove one."""
    strokes = (*drawing.strokes[:index], *([stroke] if stroke else []), *drawing.strokes[index + 1 :])
    return replace(drawing, strokes=strokes, choices=drawing.choices if strokes else ())


def move_corner(drawing: Drawing, corner: Corner, point: Point) -> Drawing:
    return _spliced(drawing, corner.stroke, corner.number, 1, point)


def add_corner(drawing: Drawing, after: Corner, point: Point) -> Drawing:
    return _spliced(drawing, after.stroke, after.number + 1, 0, point)


def remove_corner(drawing: Drawing, corner: Corner) -> Drawing:
    """A stroke that would be left as a lone point goes too."""
    return _spliced(drawing, corner.stroke, corner.number, 1)


def transposed(drawing: Drawing) -> Drawing:
    """The same boundary with the two columns swapped."""
    return Drawing(
        drawing.columns[::-1],
        tuple(Stroke(tuple(corner[::-1] for corner in stroke.corners), stroke.closed) for stroke in drawing.strokes),
        tuple(replace(choice, point=choice.point[::-1]) for choice in drawing.choices),
    )


def neighbours(stroke: Stroke, number: int) -> list[Point]:
    count = len(stroke.corners)
    return [stroke.corners[other % count] for other in (number - 1, number + 1) if stroke.closed or 0 <= other < count]


def stroke_segments(stroke: Stroke) -> Array:
    return segments_of([np.reshape(stroke.corners + stroke.corners[: stroke.closed], (-1, 2))])


class Trace:
    """A freehand path, which can be told in any number of straight lines."""

    def __init__(self, path: Array, closed: bool) -> None:
        if closed:
            # The pen may have started in the middle of a side. The point farthest out is surely a corner.
            path = np.roll(path, -np.hypot(*(path - path.mean(0)).T).argmax(), axis=0)
            path = np.vstack([path, path[:1]])
        along = np.append(0, np.cumsum(np.hypot(*np.diff(path, axis=0).T)))
        even = np.linspace(0, along[-1], TRACE_POINTS)
        self.closed = closed
        self.fewest_lines = 3 if closed else 1
        self._points = np.column_stack([np.interp(even, along, values) for values in path.T])
        self._costs = _chord_costs(self._points - self._points[0])
        self._totals: list[Array] = [self._costs[0]]
        """For one line, for two, and so on: the least cost of reaching each point."""

    def lines_within(self, distance: float) -> int:
        """The fewest lines from which the path is, in the root mean square, no farther than this."""
        counts = range(self.fewest_lines, MOST_TRACED_LINES)
        close = (lines for lines in counts if self._total(lines)[-1] <= distance**2 * TRACE_POINTS)
        return next(close, MOST_TRACED_LINES)

    def corners(self, lines: int) -> Array:
        """Those of the chain of this many lines that follows the path best."""
        corners = [TRACE_POINTS - 1]
        for count in range(lines - 1, 0, -1):
            corners.append(int((self._total(count) + self._costs[:, corners[-1]]).argmin()))
        chain: Array = self._points[[0, *corners[::-1]]]
        return chain[: lines + (not self.closed)]

    def _total(self, lines: int) -> Array:
        while len(self._totals) < lines:
            self._totals.append((self._totals[-1][:, None] + self._costs).min(0))
        return self._totals[lines - 1]


def _chord_costs(points: Array) -> Array:
    """For each i < j, the summed squared distance of the points from i to j from the line through those two."""
    x, y = points.T
    running = np.cumsum([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
    count, sx, sy, sxx, sxy, syy = running[:, None, :] - running[:, :, None]
    a, b = y[:, None] - y, x - x[:, None]
    c = -(a * x[:, None] + b * y[:, None])
    squares = a * a * sxx + b * b * syy + c * c * count + 2 * (a * b * sxy + a * c * sx + b * c * sy)
    lengths = a * a + b * b
    return np.where((count > 0) & (lengths > 0), squares / np.where(lengths > 0, lengths, 1), np.inf)


def snapped(point: Array, anchors: Sequence[Array], segments: Array, reach: float) -> tuple[Array, Array]:
    """Pull a corner level or upright with its neighbours, or onto a line of the drawing, whose neuron it can share.

    Returns the place, and the guides that hold it there, each as a point and a direction.
    """
    steps = segments[:, 1] - segments[:, 0]
    lengths = np.hypot(*steps.T)
    guides = np.concatenate(
        [
            np.reshape([(anchor, direction) for anchor in anchors for direction in np.eye(2)], (-1, 2, 2)),
            np.stack([segments[lengths > 0, 0], steps[lengths > 0] / lengths[lengths > 0, None]], axis=1),
        ]
    )
    normals = guides[:, 1, ::-1] * [1, -1]
    offsets = ((guides[:, 0] - point) * normals).sum(1)
    near = [index for index in np.argsort(np.abs(offsets)) if abs(offsets[index]) <= reach]
    for pair in ([near[0], other] for other in near[1:]):
        if abs(np.linalg.det(normals[pair])) > 0.3:
            shift = np.linalg.solve(normals[pair], offsets[pair])
            if np.hypot(*shift) <= 2 * reach:
                return point + shift, guides[pair]
    return point + offsets[near[:1]] @ normals[near[:1]], guides[near[:1]]


def _spliced(drawing: Drawing, index: int, start: int, count: int, *points: Point) -> Drawing:
    stroke = drawing.strokes[index]
    corners = (*stroke.corners[:start], *points, *stroke.corners[start + count :])
    return with_stroke(drawing, index, Stroke(corners, stroke.closed and len(corners) > 2) if corners[1:] else None)
