"""What pressing, moving and letting go do to the drawing. Places are pixels, from the mouse or the arrow keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from PySide6.QtCore import QObject, Signal

from nnbuilder.boundary.drawing import Drawing, Point, Stroke
from nnbuilder.boundary.geometry import closest_on
from nnbuilder.boundary.strokes import (
    Corner,
    Trace,
    add_corner,
    move_corner,
    neighbours,
    remove_corner,
    snapped,
    stroke_segments,
    with_stroke,
)
from nnbuilder.engine.calls import Array
from nnbuilder.project.edits.drawing import with_drawing
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.session import Session

CORNER_REACH, SEGMENT_REACH, SNAP_REACH = 9, 6, 4
LEAST_DRAG = 2
LEAST_FREEHAND = 14
"""A shorter drag is a click by an unsteady hand."""
LOOP_GAP = 26
FREEHAND_STRAY = 7
LONE_POINT = "A lone point is no boundary. Click a second corner before you finish, or drag to draw freehand."


class Paper(Protocol):
    def pixels(self, points: object) -> Array: ...

    def units(self, pixels: Array) -> Array: ...

    def within(self, pixel: Array) -> Array:
        """The nearest pixel of the plot."""


class Freehand(NamedTuple):
    """The last freehand stroke, which can be told in more or fewer lines until it is edited."""

    trace: Trace
    units: Callable[[Array], Array]
    stroke: Stroke


class Pen(QObject):
    """Each corner goes into the project as it is placed, so Undo takes back one corner at a time."""

    changed = Signal()

    def __init__(self, session: Session, paper: Paper, current: Callable[[], Drawing], parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._paper, self._current = session, paper, current
        self.at: Array | None = None
        self.aim: Array | None = None
        """Where a corner would go: `at`, snapped."""
        self.guides: Array = np.empty((0, 2, 2))
        self.draft: Stroke | None = None
        """The stroke that clicks are adding to. From its second corner on, it is also the drawing's last."""
        self.held: Corner | None = None
        self.trail: list[Array] = []
        """Where the pointer has been since the press."""
        self._freehand: Freehand | None = None
        self._traced: dict[Stroke, Freehand] = {}
        self._gesture: object = None
        self._moved: Drawing | None = None
        """The drawing with the held corner where it now is. The project takes it when the corner is put down."""
        self._is_editing = False
        self._drawn_on = self._paper_key()
        session.edited.connect(self._follow_edit)

    @property
    def drawing(self) -> Drawing:
        return self._current()

    @property
    def is_busy(self) -> bool:
        return bool(self.draft or self.held or self.trail)

    @property
    def preview(self) -> Drawing:
        """The drawing as it would be if the stroke under way ended here."""
        drawing = self.drawing
        if self._moved:
            return self._moved
        if self._freehand:
            return with_stroke(drawing, len(drawing.strokes), self._freehand.stroke)
        if self.draft and self.aim is not None and not self._is_on_draft(-1):
            return with_stroke(drawing, self._draft_index(), self._extended(self.draft))
        return drawing

    @property
    def would_close(self) -> bool:
        return self.draft is not None and len(self.draft.corners) > 2 and self._is_on_draft(0)

    @property
    def is_tracing(self) -> bool:
        return self._freehand is not None

    @property
    def last_freehand(self) -> Freehand | None:
        strokes = self.drawing.strokes
        return self._traced.get(strokes[-1]) if strokes else None

    def corner_under(self) -> Corner | None:
        return self._nearest(CORNER_REACH, lambda stroke: self._paper.pixels(stroke.corners))

    def segment_under(self) -> Corner | None:
        return self._nearest(SEGMENT_REACH, self.closest_on)

    def closest_on(self, stroke: Stroke) -> Array:
        """The pixel of each segment that is closest to the pointer."""
        return closest_on(self._paper.pixels(stroke_segments(stroke)), np.asarray(self.at))

    def move(self, pixel: Array | None, snaps: bool = False) -> None:
        """None when the pointer has left the plot."""
        self.at = self.aim = None if pixel is None else self._paper.within(pixel)
        self.guides = self.guides[:0]
        if self.at is not None:
            if snaps and (self.draft or self.held or not self.trail):
                self._snap(self.at)
            if self.held:
                self._carry(self.held, self.at)
            elif self.trail and not self.draft and _apart(self.at, self.trail[-1]) >= LEAST_DRAG:
                self.trail.append(self.at)
                self._trace()
        self.changed.emit()

    def press(self) -> None:
        if self.at is None:
            return
        self._gesture, self.trail = object(), [self.at]
        if not self.draft:
            self.held = self.corner_under()
            if self.held is None and (segment := self.segment_under()):
                self.add_corner(segment, self._gesture)
                self.held = Corner(segment.stroke, segment.number + 1)
        self.changed.emit()

    def release(self) -> None:
        held, moved, freehand = self.held, self._moved, self._freehand
        is_click = self.trail and not held
        self.held, self._moved, self._freehand, self.trail = None, None, None, []
        if held and moved:
            self.edit("Move a corner", self._ends_joined(moved, held), self._gesture)
        elif freehand:
            self._traced = {freehand.stroke: freehand}
            self.put("Draw a stroke", len(self.drawing.strokes), freehand.stroke)
        elif is_click and self.aim is not None:
            self._place()
        self.changed.emit()

    def finish(self) -> None:
        """End the stroke under way, keeping the corners that it has. A corner being moved goes back."""
        if self.draft and len(self.draft.corners) == 1:
            self._session.notify(Notice(LONE_POINT, is_problem=False))
        self.lift()

    def lift(self) -> None:
        self.draft, self.held, self._moved, self._freehand, self.trail = None, None, None, None, []
        self.guides = self.guides[:0]
        self.changed.emit()

    def erase(self) -> None:
        """Take back the last corner placed, or else remove the corner or the stroke under the pointer."""
        if draft := self.draft:
            index, corners = self._draft_index(), draft.corners[:-1]
            self.draft = Stroke(corners) if corners else None
            if corners:
                self.put("Remove a corner", index, self.draft if corners[1:] else None)
        elif corner := self.held or self.corner_under():
            self.lift()
            self.edit("Remove a corner", remove_corner(self.drawing, corner))
        elif segment := self.segment_under():
            self.put("Remove a stroke", segment.stroke, None)
        self.changed.emit()

    def add_corner(self, segment: Corner, gesture: object = None) -> None:
        pixel = self.closest_on(self.drawing.strokes[segment.stroke])[segment.number]
        self.edit("Add a corner", add_corner(self.drawing, segment, self.point(pixel)), gesture)

    def set_freehand_lines(self, lines: int, gesture: object) -> None:
        if last := self.last_freehand:
            told = _told(last.trace, last.units, lines)
            self._traced[told.stroke] = told
            self.put("Change the number of lines", len(self.drawing.strokes) - 1, told.stroke, gesture)

    def put(self, label: str, index: int, stroke: Stroke | None, gesture: object = None) -> None:
        self.edit(label, with_stroke(self.drawing, index, stroke), gesture)

    def edit(self, label: str, drawing: Drawing, gesture: object = None) -> None:
        self._is_editing = True
        try:
            self._session.apply(label, partial(with_drawing, drawing=drawing), gesture)
        finally:
            self._is_editing = False

    def point(self, pixel: Array) -> Point:
        x, y = self._paper.units(pixel).tolist()
        return x, y

    def _place(self) -> None:
        draft = self.draft
        if draft is None:
            self.draft = Stroke((self.point(np.asarray(self.aim)),))
        elif self._is_on_draft(-1):
            self.finish()
        else:
            index, stroke = self._draft_index(), self._extended(draft)
            self.draft = None if stroke.closed else stroke
            self.put("Close a stroke" if stroke.closed else "Place a corner", index, stroke)

    def _extended(self, draft: Stroke) -> Stroke:
        if self.would_close:
            return Stroke(draft.corners, closed=True)
        return Stroke((*draft.corners, self.point(np.asarray(self.aim))))

    def _draft_index(self) -> int:
        return len(self.drawing.strokes) - bool(self.draft and self.draft.corners[1:])

    def _is_on_draft(self, number: int) -> bool:
        if self.draft is None or self.at is None:
            return False
        return _apart(self._paper.pixels(self.draft.corners[number]), self.at) <= CORNER_REACH

    def _carry(self, corner: Corner, pixel: Array) -> None:
        if self._moved or _apart(pixel, self.trail[0]) >= LEAST_DRAG:
            self._moved = move_corner(self.drawing, corner, self.point(np.asarray(self.aim)))

    def _ends_joined(self, drawing: Drawing, corner: Corner) -> Drawing:
        """One end of a stroke, dropped on the other, closes it."""
        stroke = drawing.strokes[corner.stroke]
        first, between, last = stroke.corners[0], stroke.corners[1:-1], stroke.corners[-1]
        is_end = not stroke.closed and corner.number in (0, len(between) + 1)
        if not is_end or len(between) < 2 or _apart(*self._paper.pixels([first, last])) > CORNER_REACH:
            return drawing
        corners = (first, *between) if corner.number else (*between, last)
        return with_stroke(drawing, corner.stroke, Stroke(corners, closed=True))

    def _trace(self) -> None:
        path = np.array(self.trail)
        from_start = np.hypot(*(path - path[0]).T)
        if from_start.max() < LEAST_FREEHAND:
            return
        # A loop is closed if the end comes back near the start, even if it overshoots a little.
        tail = len(path) * 4 // 5
        nearest = tail + int(from_start[tail:].argmin())
        closed = bool(from_start[nearest] <= min(LOOP_GAP, from_start.max() / 3))
        trace = Trace(path[: nearest + 1] if closed else path, closed)
        # The window may be resized before the slider is moved, so the pixels' meaning is kept with them.
        origin, far = self._paper.units(np.array([[0, 0], [1000, 1000]]))
        lines = trace.lines_within(FREEHAND_STRAY)
        self._freehand = _told(trace, lambda pixels: origin + pixels * (far - origin) / 1000, lines)

    def _snap(self, pixel: Array) -> None:
        strokes, anchors = self.drawing.strokes, []
        segments = [stroke_segments(stroke) for stroke in strokes]
        if self.held:
            index, number = self.held
            anchors = neighbours(strokes[index], number)
            count = len(strokes[index].corners)
            moving = [own for own in ((number - 1) % count, number) if own < len(segments[index])]
            segments[index] = np.delete(segments[index], moving, axis=0)
        elif self.draft:
            anchors = [self.draft.corners[-1], self.draft.corners[0]]
        lines = self._paper.pixels(np.concatenate([np.empty((0, 2, 2)), *segments]))
        aim, guides = snapped(pixel, [self._paper.pixels(each) for each in anchors], lines, SNAP_REACH)
        if (self._paper.within(aim) == aim).all():
            self.aim, self.guides = aim, guides

    def _nearest(self, reach: float, pixels_of: Callable[[Stroke], Array]) -> Corner | None:
        found = None
        for index, stroke in enumerate(self.drawing.strokes if self.at is not None else ()):
            distances = np.hypot(*(pixels_of(stroke) - self.at).T) if stroke.corners else np.empty(0)
            if len(distances) and distances.min() <= reach:
                reach, found = distances.min(), Corner(index, int(distances.argmin()))
        return found

    def _paper_key(self) -> object:
        project = self._session.project
        return project.data and project.data.name, project.drawing

    def _follow_edit(self) -> None:
        """After Undo, a stroke that lost its last corner is carried on. Any other change from outside lifts the pen."""
        before, self._drawn_on = self._drawn_on, self._paper_key()
        if self._is_editing or before == self._drawn_on or not self.is_busy:
            return
        draft, drawing = self.draft, self._session.project.drawing
        self.lift()
        if draft and drawing and drawing.strokes[-1:] == (Stroke(draft.corners[:-1]),):
            self.draft = drawing.strokes[-1]
            self.changed.emit()


def _told(trace: Trace, units: Callable[[Array], Array], lines: int) -> Freehand:
    corners = tuple((x, y) for x, y in units(trace.corners(lines)).tolist())
    return Freehand(trace, units, Stroke(corners, trace.closed))


def _apart(one: Array, other: Array) -> float:
    return float(np.hypot(*(one - other)))
