"""Three dimensions with QPainter: a box from 0 to 1 along each axis, seen from any side."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import cos, floor, log10, radians, sin

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QWidget

from nnbuilder.engine.calls import Array
from nnbuilder.explain.surfaces import NO_QUADS
from nnbuilder.model.axis import Axis
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ARROWS
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import pen, polyline
from nnbuilder.ui.plots.dots import Dots

HEIGHT = 0.8
"""A box a little lower than it is wide suits a pane that is."""
MOST_FILLED = 6
SLABS = 8
"""Dots and the surface are painted in this many slabs from back to front, which costs far less than one by one."""
KEY_DEGREES, DRAG_DEGREES = 6, 0.6
TURNS, LEAST_FACING = (-32, 32, 58, -58, 122, -122, 148, -148), 0.33
SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
AS_IS = QTransform()


@dataclass(frozen=True, eq=False)
class Scene:
    axes: Sequence[Axis]
    places: Array
    """The dots, as rows × 3."""
    surface: Array = field(default_factory=lambda: NO_QUADS)
    planes: Mapping[int, Array] = field(default_factory=dict)
    """By neuron, as are the next two: the corners of a flat boundary."""
    sheets: Mapping[int, Array] = field(default_factory=dict)
    """The quads of a bent boundary."""
    lines: Mapping[int, Sequence[Array]] = field(default_factory=dict)
    """Boundaries on the floor."""


@dataclass(frozen=True)
class Camera:
    turn: float = -32
    tilt: float = 20

    @classmethod
    def facing(cls, places: Array) -> "Camera":
        """The first of a few views from which the plane that best fits these dots is not seen edge-on."""
        ground = np.column_stack([places[:, :2], np.ones(len(places))])
        across, away, _ = np.linalg.lstsq(ground, np.nan_to_num(places[:, 2]))[0] * HEIGHT
        normal = np.array([-across, -away, 1]) / np.hypot(np.hypot(across, away), 1)
        cameras = (cls(turn) for turn in TURNS)
        return next((each for each in cameras if each.towards_viewer @ normal >= LEAST_FACING), cls())

    @property
    def towards_viewer(self) -> Array:
        turn, tilt = radians(self.turn), radians(self.tilt)
        return np.array([-sin(turn) * cos(tilt), -cos(turn) * cos(tilt), sin(tilt)])

    def moved(self, across: float, down: float) -> "Camera":
        return replace(self, turn=(self.turn + across) % 360, tilt=min(max(self.tilt + down, -90), 90))

    def project(self, places: Array, area: QRectF) -> Array:
        """The last axis becomes a pixel across, a pixel down, and nearness. Turning never changes the scale."""
        turn, tilt = radians(self.turn), radians(self.tilt)
        right, away, up = np.array([(cos(turn), -sin(turn), 0), (sin(turn), cos(turn), 0), (0, 0, HEIGHT)])
        view = np.array([right, -up * cos(tilt) - away * sin(tilt), up * sin(tilt) - away * cos(tilt)])
        scale = max(min(area.width() / 2**0.5, area.height() / (HEIGHT * cos(tilt) + 2**0.5 * abs(sin(tilt)))), 1)
        seen: Array = (places - 0.5) @ view.T * scale + (area.center().x(), area.center().y(), 0)
        return seen


class Turntable(QWidget):
    """A widget whose `camera` follows drags and the arrow keys. Home puts it back."""

    def __init__(self) -> None:
        super().__init__()
        self.camera = self._home = Camera()
        self._pressed = self._last = QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        THEME.changed.connect(self.update)

    def set_home(self, camera: Camera) -> None:
        """The view goes there too, unless the user has turned it."""
        self.camera, self._home = camera if self.camera == self._home else self.camera, camera

    def click(self, point: QPointF) -> None:
        """A press and release with no drag between."""

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._last = (event.position() - self._last) * DRAG_DEGREES, event.position()
        self._look(self.camera.moved(step.x(), step.y()))

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed).manhattanLength() < 4:
            self.click(event.position())

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if turn := ARROWS.get(event.key()):
            self._look(self.camera.moved(turn[0] * KEY_DEGREES, turn[1] * KEY_DEGREES))
        elif event.key() == Qt.Key.Key_Home:
            self._look(self._home)
        else:
            event.ignore()

    def _look(self, camera: Camera) -> None:
        self.camera = camera
        self.update()


def ticks(axis: Axis, most: int = 4) -> list[tuple[float, str]]:
    """Round values or categories, each with its share of the way along the axis."""
    span = axis.high - axis.low
    if axis.categories:
        marks = list(enumerate(axis.categories))[:: (len(axis.categories) - 1) // most + 1]
        return [((place - axis.low) / span, name[:10]) for place, name in marks]
    if not 0 < span < np.inf:
        return []
    unit = 10.0 ** floor(log10(span / most))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if span / (unit * factor) <= most)
    values = np.arange(np.ceil(axis.low / step), np.floor(axis.high / step) + 1) * step + 0.0
    return [((value - axis.low) / span, f"{value:.8g}".replace("-", "−")) for value in values]


class BoxPainter:
    def __init__(self, painter: QPainter, camera: Camera, area: QRectF) -> None:
        self._painter, self._camera, self._area = painter, camera, area
        self.written: list[QRectF] = []
        """Where the axes' numbers stand."""

    def project(self, places: Array) -> Array:
        return self._camera.project(places, self._area)

    def walls(self) -> None:
        """The three faces at the back."""
        self._painter.setPen(pen(faded(THEME.colors.faint, 0.6)))
        self._painter.setBrush(QColor(THEME.colors.panel))
        for axis in range(3):
            faces = (self.project(np.insert(SQUARE, axis, end, axis=1)) for end in (0, 1))
            self._painter.drawConvexPolygon(polyline(min(faces, key=lambda face: face[:, 2].sum())[:, :2], AS_IS))

    def labels(self, axes: Sequence[Axis], with_ticks: bool) -> None:
        """Along the two lowest edges of the floor and the leftmost upright."""
        painter, middle = self._painter, self.project(np.full(3, 0.5))[:2]
        painter.setFont(font(11 if with_ticks else 10))
        for number, axis in enumerate(axes):
            edges = self.project(np.stack([np.insert(SQUARE, number, end, axis=1) for end in (0, 1)], axis=1))[..., :2]
            start, end = min(edges, key=lambda edge: edge[:, 0].sum() if number == 2 else -edge[:, 1].sum())
            if (length := float(np.hypot(*(end - start)))) < 24:
                continue
            outward = np.array([start[1] - end[1], end[0] - start[0]]) / length
            outward *= 1 if outward @ (start - middle) > 0 else -1
            marks = ticks(axis, 4 if length > scaled(90) else 2) if with_ticks else []
            painter.setPen(THEME.colors.muted)
            reaches = [
                self._text(start + (end - start) * share, outward, 3, text)
                for share, text in marks
                if 0.04 < share < 0.96
            ]
            painter.setPen(THEME.colors.text if with_ticks else THEME.colors.muted)
            self._title((start + end) / 2 + outward * (max(reaches, default=1) + scaled(8)), end - start, axis.column)

    def boundaries(self, scene: Scene, tints: Mapping[int, str], lit: Collection[int] = ()) -> None:
        painter, is_filled = self._painter, len(scene.planes) <= MOST_FILLED
        for node, corners in scene.planes.items():
            painter.setPen(
                pen(tints[node], 2)
                if node in lit
                else pen(faded(tints[node], 0.85 if is_filled else 0.4), 1, dashed=True)
            )
            painter.setBrush(
                faded(tints[node], 0.25 if node in lit else 0.09) if is_filled or node in lit else Qt.BrushStyle.NoBrush
            )
            painter.drawConvexPolygon(polyline(self.project(corners)[:, :2], AS_IS))
        for node, quads in scene.sheets.items():
            self._mesh(self.project(quads), tints[node], 0.25 if node in lit else 0, 0.55 if node in lit else 0.3)
        for node, curves in scene.lines.items():
            painter.setPen(pen(tints[node], 2) if node in lit else pen(tints[node], 1, dashed=True))
            for curve in curves:
                painter.drawPolyline(polyline(self.project(curve)[:, :2], AS_IS))

    def contents(self, scene: Scene, dots: Dots) -> Array:
        """The dots and the surface, each in front of what is behind it. Gives the dots' pixels."""
        seen, quads = self.project(scene.places), self.project(scene.surface)
        order, depths = np.argsort(seen[:, 2]), quads[..., 2].mean(1)
        limits = np.linspace(depths.min(), depths.max(), SLABS + 1)[1:-1] if len(quads) else np.empty(0)
        slabs = np.searchsorted(limits, depths)
        for slab, within in enumerate(np.split(order, np.searchsorted(seen[order, 2], limits))):
            self._mesh(quads[slabs == slab], THEME.colors.accent, 0.24, 0.3)
            dots.paint(self._painter, seen[:, :2], within)
        return seen[:, :2]

    def _mesh(self, quads: Array, color: str, fill: float, stroke: float) -> None:
        if not len(quads):
            return
        painter = self._painter
        if fill:
            x, y = quads[:, [0, 1, 2, 3, 0], :2].reshape(-1, 2).T
            path = pg.arrayToQPath(x, y, connect=np.tile([1, 1, 1, 1, 0], len(quads)), finiteCheck=False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # It would show the seams.
            painter.fillPath(path, faded(color, fill))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(4 * len(quads))
        lines.ndarray()[:] = quads[:, [0, 1, 1, 2, 2, 3, 3, 0], :2].reshape(-1, 4)
        painter.setPen(pen(faded(color, stroke / 2)))
        painter.drawLines(*lines.drawargs())

    def _text(self, anchor: Array, outward: Array, gap: float, text: str) -> float:
        """Write beside a point. Gives how far out the text reaches."""
        size = np.array([self._painter.fontMetrics().horizontalAdvance(text), scaled(11)])
        depth = float(np.abs(outward) @ size)
        x, y = anchor + outward * (gap + depth / 2)
        self._painter.drawText(QRectF(x - 120, y - 20, 240, 40), Qt.AlignmentFlag.AlignCenter, text)
        self.written.append(QRectF(x - size[0] / 2, y - size[1] / 2, *size))
        return gap + depth

    def _title(self, centre: Array, along: Array, text: str) -> None:
        painter, room = self._painter, max(float(np.hypot(*along)), 60)
        painter.save()
        painter.translate(*centre)
        painter.rotate((np.degrees(np.arctan2(along[1], along[0])) + 90.01) % 180 - 90.01)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room))
        painter.drawText(QRectF(-room, -20, 2 * room, 40), Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()
