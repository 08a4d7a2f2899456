"""The plot that is drawn on. It turns the mouse and the keys into what the pen does."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QMenu

from nnbuilder.boundary.drawing import Drawing, Point, Stroke
from nnbuilder.boundary.geometry import closest_on
from nnbuilder.engine.calls import Array
from nnbuilder.ui.draw import ink
from nnbuilder.ui.draw.answer import Answer, Area
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.draw.pen import SEGMENT_REACH, Pen
from nnbuilder.ui.kit.controls import as_menu_text
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ARROWS
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.base import Plot, in_pixels, pen, polyline
from nnbuilder.ui.plots.dots import DotsLayer
from nnbuilder.ui.state.session import Session

Key, Cursor = Qt.Key, Qt.CursorShape
ARROW_STEP, FINE_STEP = 12, 2
MOST_CLASSES_OFFERED = 30
KEYS = "Arrows move (Shift: finely), Enter clicks, N goes to the next corner, C changes a class, Delete removes."


class DrawPlot(Plot):
    def __init__(self, session: Session, deducer: Deducer, current: Callable[[], Drawing]) -> None:
        super().__init__("Boundary drawing")
        self.setObjectName("draw_plot")
        self.setAccessibleDescription(KEYS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.axes["left"].setStyle(autoExpandTextSpace=True)
        self.pen = Pen(session, self, current, self)
        self.uses_keys = False
        self.context_menu = QMenu(self)
        self._deducer = deducer
        self._layers = self.add_layer(self._paint_under), self.add_layer(self._paint_over, z=2)
        self._dots, self._dot_size = DotsLayer(self, z=1), 7.0
        for signal in deducer.board_changed, THEME.changed, self.view_box.sigResized:
            signal.connect(self._show_board)
        for signal in deducer.judged, deducer.lit_changed:
            signal.connect(self._repaint)
        deducer.answered.connect(self._follow_pen)
        self.pen.changed.connect(self._follow_pen)

    def pixels(self, points: object) -> Array:
        return in_pixels(np.asarray(points, float), self.to_pixels())

    def units(self, pixels: Array) -> Array:
        forward = self.to_pixels()
        units: Array = (pixels - (forward.dx(), forward.dy())) / (forward.m11(), forward.m22())
        return units

    def within(self, pixel: Array) -> Array:
        nearest: Array = pixel.clip(*np.sort(self.pixels(np.transpose(self.view_box.viewRange())), axis=0))
        return nearest

    def best_lines(self) -> list[tuple[Point, Point]]:
        """The boundary that a network with no hidden layer would draw."""
        verdict, board = self._deducer.verdict, self._deducer.board
        if not (verdict and board) or any(axis.categories for axis in board.plane.axes):
            return []
        (left, right), (bottom, top) = (axis.span for axis in board.plane.axes)
        return verdict.lines((left, bottom), (right, top)) if len(board.plane.data.classes) <= 12 else []

    def chip_under(self) -> Area | None:
        answer, at = self._deducer.answer, self.pen.at
        if answer is None or at is None or self.pen.is_busy or self.pen.corner_under():
            return None
        return next((area for area, _, box in ink.chips(answer, self.to_pixels()) if box.contains(*at)), None)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._press()

    @shielded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has been dealt with. If that closed or ended a stroke, the second must do no more."""
        if self.pen.draft or self.chip_under():
            self.mousePressEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = np.array([event.position().x(), event.position().y()])
        is_on = self._deducer.board and (self.pen.trail or np.abs(self.within(pixel) - pixel).max() <= SEGMENT_REACH)
        self.uses_keys = False
        self.pen.move(pixel if is_on else None, snaps=not event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pen.release()

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        if not (self.uses_keys or self.pen.trail or self.context_menu.isVisible()):
            self.pen.move(None)
            self._deducer.light(None)

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._step((0, 0))

    @shielded
    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.uses_keys and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.uses_keys = False
            self.pen.release()
            self.pen.move(None)
            self._deducer.light(None)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, hand = Key(event.key()), self.pen
        if key in ARROWS:
            is_fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._step(np.multiply(ARROWS[key], FINE_STEP if is_fine else ARROW_STEP))
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._enter()
        elif key == Key.Key_Escape and hand.is_busy:
            hand.finish()
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            hand.erase()
        elif key == Key.Key_N and not hand.is_busy:
            self._go_to_next_corner()
        elif key == Key.Key_C and not hand.is_busy and hand.at is not None:
            self._set_class(hand.point(hand.at))
        else:
            event.ignore()

    @shielded
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        hand, menu = self.pen, self.context_menu
        if hand.is_busy or hand.at is None:
            hand.finish()
            return
        menu.clear()
        corner, answer = hand.corner_under(), self._deducer.answer
        if part := corner or hand.segment_under():
            stroke = hand.drawing.strokes[part.stroke]
            if corner:
                menu.addAction("Remove this corner", hand.erase)
            else:
                menu.addAction("Add a corner here", partial(hand.add_corner, part, None))
            if len(stroke.corners) > 2:
                verb, other = "Open" if stroke.closed else "Close", Stroke(stroke.corners, not stroke.closed)
                menu.addAction(f"{verb} this stroke", partial(hand.put, f"{verb} a stroke", part.stroke, other, None))
            menu.addAction("Remove this stroke", partial(hand.put, "Remove a stroke", part.stroke, None, None))
        elif answer and answer.deduction:
            for code, name in enumerate(answer.deduction.regions.plane.data.classes[:MOST_CLASSES_OFFERED]):
                action = partial(self._set_class, hand.point(hand.at), code)
                menu.addAction(f"Make this region {as_menu_text(name)}", action)
        if not menu.isEmpty():
            menu.popup(self.viewport().mapToGlobal(QPoint(*map(round, hand.at))))

    def _press(self) -> None:
        if (area := self.chip_under()) and area.chip is not None:
            self._set_class((float(area.chip[0]), float(area.chip[1])))
        else:
            self.pen.press()

    def _enter(self) -> None:
        """With the keys, Enter clicks, or picks up a corner and puts it down. With the mouse it ends the stroke."""
        hand = self.pen
        if not self.uses_keys:
            hand.finish()
        elif hand.held:
            hand.release()
        else:
            self._press()
            if not hand.held:
                hand.release()

    def _step(self, step: object) -> None:
        if self._deducer.board:
            at = self.pixels(np.mean(self.view_box.viewRange(), axis=1)) if self.pen.at is None else self.pen.at
            self.uses_keys = True
            self.pen.move(at + np.asarray(step))

    def _go_to_next_corner(self) -> None:
        strokes, under = self.pen.drawing.strokes, self.pen.corner_under()
        corners = [(index, number) for index, stroke in enumerate(strokes) for number in range(len(stroke.corners))]
        if corners:
            index, number = next((corner for corner in corners if under and corner > under), corners[0])
            self.uses_keys = True
            self.pen.move(self.pixels(strokes[index].corners[number]))

    def _set_class(self, point: Point, code: int | None = None) -> None:
        answer = self._deducer.answer
        if answer and answer.deduction and answer.drawing == self.pen.drawing:
            self.pen.edit("Set a region's class", answer.deduction.regions.with_class(point, code))

    def _follow_pen(self) -> None:
        hand, board, answer = self.pen, self._deducer.board, self._deducer.answer
        if board and not hand.is_busy:
            frame = board.plane.bounds(hand.drawing.strokes)
            self.set_ranges(*np.transpose([frame.low, frame.high]).tolist())
        if hand.at is not None and answer:
            self._deducer.light(None if hand.is_busy else self._neuron_at(answer, hand.at))
        if hand.at is None:
            cursor = Cursor.ArrowCursor
        elif hand.held or (not hand.is_busy and hand.corner_under()):
            cursor = Cursor.ClosedHandCursor if hand.held else Cursor.OpenHandCursor
        else:
            cursor = Cursor.PointingHandCursor if self.chip_under() else Cursor.CrossCursor
        self.viewport().setCursor(cursor)
        self._repaint()

    def _neuron_at(self, answer: Answer, pixel: Array) -> int | None:
        """That of the line under the pointer, or else of the join that it is in."""
        if self.pen.corner_under():
            return None
        if (segment := self.pen.segment_under()) and segment in answer.line_of:
            return answer.line_of[segment].node
        if answer.lines:
            pieces = self.pixels(np.concatenate([line.pieces for line in answer.lines]))
            distances = np.hypot(*(closest_on(pieces, pixel) - pixel).T)
            if distances.min() <= SEGMENT_REACH:
                return [line.node for line in answer.lines for _ in line.pieces][int(distances.argmin())]
        to_pixels, point, rule = self.to_pixels(), QPointF(*pixel), Qt.FillRule.OddEvenFill
        inside = (join for join in answer.joins if polyline(join.inside, to_pixels).containsPoint(point, rule))
        return next((join.node for join in inside), None)

    def _show_board(self) -> None:
        if (board := self._deducer.board) is None:
            self._dots.show_points(None, None, True, 0)
        else:
            self._dot_size = (7 if self.view_box.height() < 560 else 9) * (1 if len(board.shown) <= 800 else 0.75)
            self._dots.show_points(board.points, board.plane.data, True, self._dot_size)
            for side, axis in zip(("bottom", "left"), board.plane.axes, strict=True):
                self.set_axis(side, axis.column, axis.categories)
            self._follow_pen()

    def _repaint(self) -> None:
        for layer in self._layers:
            layer.update()

    def _paint_under(self, painter: QPainter, to_pixels: QTransform) -> None:
        painter.fillRect(to_pixels.mapRect(self.view_box.viewRect()), THEME.colors.panel)
        if answer := self._deducer.answer:
            ink.paint_regions(painter, to_pixels, answer)
            lit = [shape for shape in (*answer.lines, *answer.joins) if shape.node == self._deducer.lit]
            ink.paint_lit(painter, to_pixels, lit)
            ink.paint_wrong(painter, to_pixels, answer.wrong, self._dot_size)

    def _paint_over(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self._deducer.board is None:
            return
        drawing = self.pen.preview
        answer = self._deducer.answer or Answer(drawing)
        if not drawing.strokes:
            painter.setPen(pen(THEME.colors.text, 1.5, dashed=True))
            ink.paint_segments(painter, in_pixels(np.reshape(self.best_lines(), (-1, 2, 2)), to_pixels))
        ink.paint_strokes(painter, to_pixels, drawing, answer, self._deducer.lit)
        if not self.pen.is_busy:
            ink.paint_chips(painter, to_pixels, answer, self.chip_under())
        # The pen's places are the widget's pixels, which start at its corner and not at the plot's.
        whole = self.to_pixels()
        painter.translate(to_pixels.dx() - whole.dx(), to_pixels.dy() - whole.dy())
        ink.paint_pen(painter, whole, self.pen, self.uses_keys)
