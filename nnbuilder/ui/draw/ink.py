"""Painting the drawing: the regions under the dots, and the strokes over them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPainter, QPainterPath, QPen, QTransform

from nnbuilder.boundary.drawing import Drawing
from nnbuilder.boundary.strokes import stroke_segments
from nnbuilder.engine.calls import Array
from nnbuilder.ui.draw.answer import Answer, Area, Shape
from nnbuilder.ui.draw.pen import Pen
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import in_pixels, pen, polyline

REGION_OPACITY = 0.24
MOST_NAMED_CHIPS = 8
MOST_BOLD_CROSSES = 100
MOST_FINE_CORNERS = 50
"""Beyond this, strokes are painted thin and plain, which is quicker and hides less of the data."""


def paint_regions(painter: QPainter, to_pixels: QTransform, answer: Answer) -> None:
    # Without antialiasing, neighbours of one class show no seam. The borders are covered by lines.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for area in answer.areas:
        path = QPainterPath()
        for ring in area.rings:
            path.addPolygon(polyline(ring, to_pixels))
        painter.fillPath(path, faded(THEME.colors.of_class(area.code), REGION_OPACITY))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if answer.deduction:
        regions = answer.deduction.regions
        painter.setPen(pen(faded(THEME.colors.muted, 0.5), 1, dashed=True))
        ends = [ends for path in regions.paths if (path[0] != path[-1]).any() for ends in (path[1::-1], path[-2:])]
        paint_segments(painter, in_pixels(regions.bounds.from_unit(np.reshape(ends, (-1, 2, 2))), to_pixels))
    for line in answer.lines:
        painter.setPen(pen(line.color, 1.5 if len(answer.lines) <= MOST_FINE_CORNERS else 1))
        paint_segments(painter, in_pixels(line.pieces, to_pixels))


def paint_lit(painter: QPainter, to_pixels: QTransform, shapes: Sequence[Shape]) -> None:
    """Hatch where a neuron fires. A plain tint would be mistaken for a class."""
    for shape in shapes:
        outline = polyline(shape.inside, to_pixels)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(shape.color, 0.1))
        painter.drawPolygon(outline)
        painter.setPen(pen(shape.color, 1.5, dashed=True))
        painter.setBrush(_hatching(shape.color))
        painter.drawPolygon(outline)


def paint_wrong(painter: QPainter, to_pixels: QTransform, places: Array, dot_size: float) -> None:
    """Crosses whose arms stand out from under the dots. Many are painted thin, which is quicker."""
    painter.setPen(pen(THEME.colors.text, 1.6 if len(places) <= MOST_BOLD_CROSSES else 1))
    arms = (dot_size / 2 + 2) * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
    paint_segments(painter, in_pixels(places, to_pixels)[:, None, None] + arms)


def paint_strokes(painter: QPainter, to_pixels: QTransform, drawing: Drawing, answer: Answer, lit: int | None) -> None:
    """The strokes are those of this moment, in the colours of the newest answer, so they never lag the pointer."""
    colors = THEME.colors
    corners = np.reshape([corner for stroke in drawing.strokes for corner in stroke.corners], (-1, 2))
    is_fine = len(corners) <= MOST_FINE_CORNERS
    groups: dict[Shape | None, list[Array]] = {}
    for index, stroke in enumerate(drawing.strokes):
        for number, ends in enumerate(in_pixels(stroke_segments(stroke), to_pixels)):
            groups.setdefault(answer.line_of.get((index, number)), []).append(ends)
    if is_fine:
        painter.setPen(_round(faded(colors.surface, 0.85), 5.5))
        paint_segments(painter, np.array([ends for group in groups.values() for ends in group]))
    for line, group in groups.items():
        width = 5.5 if line and line.node == lit else 1 if not is_fine else 3 if line else 2
        painter.setPen(_round(line.color if line else colors.muted, width))
        paint_segments(painter, np.array(group))
    if is_fine:
        for pixel in in_pixels(corners, to_pixels):
            _paint_corner(painter, pixel, 4)
    else:
        painter.setPen(QPen(QColor(colors.text), 3))
        painter.drawPoints(polyline(corners, to_pixels))


def paint_pen(painter: QPainter, to_pixels: QTransform, hand: Pen, shows_cross: bool) -> None:
    colors = THEME.colors
    if hand.is_tracing:
        painter.setPen(_round(faded(colors.text, 0.45), 1.5))
        painter.drawPolyline(polyline(np.array(hand.trail), QTransform()))
        return
    corner = None if hand.draft else hand.held or hand.corner_under()
    segment = None if hand.draft or corner else hand.segment_under()
    if hand.is_busy or not (corner or segment):
        painter.setPen(pen(faded(colors.accent, 0.7), 1, dashed=True))
        paint_segments(painter, hand.guides[:, :1] + hand.guides[:, 1:] * [[-4000], [4000]])
    if hand.draft:
        first, last = in_pixels(np.array(hand.draft.corners)[[0, -1]], to_pixels)
        _paint_corner(painter, last, 5, is_lit=True)
        if len(hand.draft.corners) > 2:
            _paint_corner(painter, first, 8 if hand.would_close else 6, hand.would_close)
    elif corner:
        place = np.array(hand.preview.strokes[corner.stroke].corners[corner.number])
        _paint_corner(painter, in_pixels(place, to_pixels), 6, is_lit=True)
    elif segment:
        pixel = hand.closest_on(hand.drawing.strokes[segment.stroke])[segment.number]
        _paint_corner(painter, pixel, 6.5)
        paint_segments(painter, pixel + 3.5 * np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]]))
    if shows_cross and hand.at is not None:
        arms = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[:, None] * [[6], [15]]
        for color, width in (colors.surface, 4), (colors.accent, 2):
            painter.setPen(_round(color, width))
            paint_segments(painter, hand.at + arms)


def chips(answer: Answer, to_pixels: QTransform) -> list[tuple[Area, str, QRectF]]:
    """The tag in each region that names its class. Among many regions it is only a spot of colour."""
    classes = answer.deduction.regions.plane.data.classes if answer.deduction else ()
    metrics, placed = QFontMetrics(font(11, bold=True)), []
    for area in answer.areas:
        if area.chip is not None:
            text = (
                metrics.elidedText(classes[area.code], Qt.TextElideMode.ElideRight, scaled(80))
                + " (set)" * area.is_chosen
            )
            width = metrics.horizontalAdvance(text) + 26
            room = np.ptp(in_pixels(area.rings[0], to_pixels), axis=0)
            if len(answer.areas) > MOST_NAMED_CHIPS or room[0] < 1.5 * width or room[1] < 40:
                text, width = "", 18
            x, y = in_pixels(area.chip, to_pixels)
            if room.min() > 24:
                placed.append((area, text, QRectF(x - width / 2, y - scaled(9), width, scaled(18))))
    return placed


def paint_chips(painter: QPainter, to_pixels: QTransform, answer: Answer, hovered: Area | None) -> None:
    colors = THEME.colors
    painter.setFont(font(11, bold=True))
    for area, text, box in chips(answer, to_pixels):
        color = colors.of_class(area.code)
        painter.setPen(pen(colors.accent, 2) if area is hovered else pen(color, 2 if area.is_chosen else 1))
        painter.setBrush(faded(colors.surface, 0.94))
        painter.drawRoundedRect(box, 5, 5)
        painter.fillRect(QRectF(box.left() + 5, box.center().y() - 4, 8, 8), QColor(color))
        painter.setPen(colors.text)
        painter.drawText(box.adjusted(18, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def paint_segments(painter: QPainter, segments: Array) -> None:
    if len(segments):
        painter.drawLines([QLineF(*ends) for ends in segments.reshape(-1, 4).tolist()])


def _paint_corner(painter: QPainter, pixel: Array, radius: float, is_lit: bool = False) -> None:
    colors = THEME.colors
    painter.setPen(pen(colors.surface if is_lit else colors.text, 1.5))
    painter.setBrush(QColor(colors.accent if is_lit else colors.surface))
    painter.drawRoundedRect(QRectF(QPointF(*(pixel - radius)), QPointF(*(pixel + radius))), radius / 2, radius / 2)


def _round(color: str | QColor, width: float) -> QPen:
    return QPen(QColor(color), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)


def _hatching(color: str) -> QBrush:
    return QBrush(faded(color, 0.35), Qt.BrushStyle.BDiagPattern)
