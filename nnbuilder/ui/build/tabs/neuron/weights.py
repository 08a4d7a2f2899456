"""A node's weights: each with a slider, a number to type over, and a lock. Pieces are a curve to bend."""

import math
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPen

from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import BIAS
from nnbuilder.explain.equations import number
from nnbuilder.model.inputs import PieceInput
from nnbuilder.project.document import Project
from nnbuilder.project.edits.pieces import move_bend
from nnbuilder.project.edits.scaling import for_hand_work
from nnbuilder.project.edits.weights import Weight, Weights, freeze_weight, holding_still, is_frozen, set_weight
from nnbuilder.ui.build.tabs.grip import Grip
from nnbuilder.ui.build.tabs.neuron.curve_row import CurveRow
from nnbuilder.ui.build.tabs.row_list import RIGHT, ROW_HEIGHT, RowList, draw_elided
from nnbuilder.ui.kit.controls import describe, steady_width
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ENTER
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.selection import Selection
from nnbuilder.ui.state.session import Session
from nnbuilder.ui.state.trainer import Trainer

REACH = 8.0
"""The stored weight at the end of a slider, unless the weight is larger still."""
FINE = 0.4
"""Below this stored weight a slider is nearly linear, and above it nearly logarithmic."""
HANDLE = 6
NUDGE = 0.02
KEYS = "Up and Down pick a weight, Left and Right change it, Enter types it, and F freezes it."
CURVE_KEYS = "Drag a bend up or down. Left and Right pick a bend, + and − move it, and F freezes the curve."
CURVE_ROW_HEIGHT = 30
BEND = "Bend a curve"
TIED_BIAS = "In the data's units this bias depends on the neuron's weights, so they are frozen with it."


class Scale(NamedTuple):
    """From a weight to a slider's place, −1 to 1. It is finest near zero, where most weights are."""

    step: float
    span: float

    @classmethod
    def around(cls, value: float, step: float) -> "Scale":
        step = max(step, 1e-300)  # That of a tiny target over a huge input is too small for a float.
        return cls(step * FINE, math.asinh(max(REACH, 4 * abs(value / step)) / FINE))

    def place(self, value: float) -> float:
        return math.asinh(value / self.step) / self.span

    def value(self, place: float) -> float:
        return float(f"{math.sinh(min(max(place, -1), 1) * self.span) * self.step:.3g}")


class Parts(NamedTuple):
    name: QRectF
    track: QRectF
    value: QRectF
    lock: QRectF


class WeightDrag(NamedTuple):
    weight: Weight
    scale: Scale
    track: QRectF
    offset: float


class BendDrag(NamedTuple):
    pieces: list[Weight]
    curve: CurveRow
    offset: float


class WeightList(RowList):
    def __init__(self, session: Session, trainer: Trainer, selection: Selection) -> None:
        super().__init__(selection)
        self._session = session
        self.weights: Weights | None = None
        self._grip = Grip(self, session, trainer)
        self._drag: WeightDrag | None = None
        self._bending: BendDrag | None = None
        self._bend = 0
        """The one that the keys move, in the current row's curve."""
        self._typed: Weight | None = None
        self._name_width = self._value_width = 0
        self.editor = NumberField("Weight", "Type a number and press Enter", role="bare")
        self.editor.setParent(self.viewport())
        self.editor.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.editor.hide()
        self.editor.entered.connect(self._take_typed)
        self.editor.editingFinished.connect(self._close_editor)
        self.editor.installEventFilter(self)
        self.verticalScrollBar().valueChanged.connect(self.editor.clearFocus)
        self.setObjectName("weights")
        describe(self, "Weights", KEYS)
        Follower(self, lambda: self.show_weights(self.weights), THEME.changed)

    def show_weights(self, weights: Weights | None) -> None:
        before, self.weights = self.weights, weights
        if weights is None or before is None or (before.node, len(before)) != (weights.node, len(weights)):
            self._close_editor()
            self.rewind()
            self._value_width = 0
        if weights is not None:
            names = (weights.name(row) for row in range(0, len(weights), len(weights) // 12 + 1))
            self._name_width = max(map(self.fontMetrics().horizontalAdvance, ("bias", *names))) + 8
            self._value_width = self._widest_value(weights)
            has_curves = weights.level <= 1 and any(
                isinstance(weights.model.inputs[at], PieceInput) for at in weights.sources
            )
            self.row_height = scaled(CURVE_ROW_HEIGHT if has_curves else ROW_HEIGHT)
        self.show_rows(len(weights or ()), pin_last=bool(weights and weights.level))

    def target(self, row: int) -> Weight | None:
        return self.weights.key(row) if self.weights else None

    def text(self, row: int) -> str:
        assert self.weights is not None
        frozen = ", frozen" * is_frozen(self.weights.model, self.weights.key(row))
        if (points := self.weights.curve(row)) is not None:
            return f"{self.weights.name(row)}: {_bend_text(points[1::2], self._bend)}{frozen}"
        return f"{self.weights.name(row)}: {self._value_text(row)}{frozen}"

    def tip(self, row: int, point: QPointF) -> str:
        is_lock = self.parts(self.boxes()[row]).lock.contains(point)
        if self.weights and not is_lock and (curve := self.curve(row)):
            start, here = number(curve.points[0, 0]), _bend_text(curve.bends, curve.bend_near(point))
            return f"{self.weights.name(row)}: 0 up to {start}, and {here}\n{CURVE_KEYS}"
        advice = "Freeze it, so that training leaves it alone." if is_lock else "Drag it, or click the number to type."
        return f"{self.text(row)}\n{advice}\n{KEYS}"

    def parts(self, box: QRectF) -> Parts:
        name = QRectF(box.left() + 4, box.top(), min(self._name_width, box.width() * 0.33), box.height())
        lock = QRectF(box.right() - 22, box.top(), 20, box.height())
        value = QRectF(lock.left() - self._value_width - 2, box.top(), self._value_width, box.height())
        left = name.right() + HANDLE + 2
        return Parts(name, QRectF(left, box.top(), max(value.left() - HANDLE - left, 1), box.height()), value, lock)

    def handle(self, row: int, track: QRectF) -> QPointF:
        assert self.weights is not None
        place = min(max(self._scale(row).place(self.weights.values[row]), -1), 1)
        return track.center() + QPointF(place * track.width() / 2, 0)

    def curve(self, row: int) -> CurveRow | None:
        if self.weights is None or (points := self.weights.curve(row)) is None:
            return None
        if self._bending and self._bending.pieces == self.weights.keys(row):
            return self._bending.curve._replace(points=points)
        return CurveRow.of(points, self.parts(self.boxes()[row]).track, self.weights.steps[row])

    def paint_row(self, painter: QPainter, row: int, box: QRectF) -> None:
        assert self.weights is not None
        colors, parts, weight = THEME.colors, self.parts(box), self.weights.key(row)
        is_ignored, frozen = weight[0] in self.weights.model.network.muted, is_frozen(self.weights.model, weight)
        color = QColor(colors.faint if is_ignored else colors.of_sign(self.weights.values[row]))
        middle, handle = parts.track.center(), self.handle(row, parts.track)
        painter.setFont(font(12))
        draw_elided(painter, parts.name, colors.faint if is_ignored else colors.muted, self.weights.name(row))
        painter.setPen(colors.faint if is_ignored else colors.text)
        painter.drawText(parts.value.adjusted(0, 0, -2, 0), RIGHT, self._value_text(row))
        _paint_lock(painter, parts.lock.center(), frozen)
        if curve := self.curve(row):
            is_picked = row == self.current and (self._bending is not None or self.hasFocus())
            curve.paint(painter, colors.accent, min(self._bend, len(curve.bends) - 1) if is_picked else None)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors.border))
        painter.drawRoundedRect(QRectF(parts.track.left(), middle.y() - 2, parts.track.width(), 4), 2, 2)
        painter.fillRect(QRectF(middle.x() - 0.5, middle.y() - 5, 1, 10), colors.faint)
        painter.fillRect(QRectF(middle - QPointF(0, 2), handle + QPointF(0, 2)).normalized(), color)
        painter.setPen(QPen(color, 2))
        painter.setBrush(color if self._drag and self._drag.weight == weight else QColor(colors.surface))
        painter.drawEllipse(handle, HANDLE, HANDLE)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, row = event.position(), self.row_at(event.position())
        self.editor.clearFocus()
        if row is None or self.weights is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.current, parts = row, self.parts(self.boxes()[row])
        if parts.lock.contains(point):
            self._toggle_frozen(row)
        elif curve := self.curve(row):
            if parts.track.adjusted(-HANDLE, 0, HANDLE, 0).contains(point):
                self._bend, pieces = curve.bend_near(point), self.weights.keys(row)
                self._bending = BendDrag(pieces, curve, curve.bends[self._bend, 1] - curve.height_at(point))
                self._grip.take(BEND, frozenset(pieces))
        elif parts.track.adjusted(-HANDLE, 0, HANDLE, 0).contains(point):
            offset = point.x() - self.handle(row, parts.track).x()
            is_on_handle = abs(offset) <= HANDLE + 2
            self._drag = WeightDrag(self.weights.key(row), self._scale(row), parts.track, offset * is_on_handle)
            self._grip.take(_label(self._drag.weight), holding_still(self.weights.model, self._drag.weight))
            if not is_on_handle:
                self.mouseMoveEvent(event)
        elif parts.value.contains(point):
            self._open_editor(row)
        self.viewport().update()

    @shielded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._bending:
            pieces, curve, offset = self._bending
            height = curve.height_at(event.position()) + offset
            self._grip.change(partial(move_bend, pieces=pieces, bend=self._bend, height=height))
            return
        if self._drag is None:
            super().mouseMoveEvent(event)
            return
        weight, scale, track, offset = self._drag
        from_zero = event.position().x() - offset - track.center().x()
        value = scale.value(from_zero / track.width() * 2) if abs(from_zero) >= 1 else 0.0
        self._grip.change(partial(set_weight, weight=weight, value=value))

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._let_go()

    @shielded
    def hideEvent(self, event: QHideEvent) -> None:
        self._let_go()
        super().hideEvent(event)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.current
        if not self.weights or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        elif self.editor.isVisible() and self.editor.hasFocus():
            event.ignore()  # Space, which the field passes on.
        elif key == Qt.Key.Key_F:
            self._toggle_frozen(row)
        elif self.weights.group(row):
            self._key_on_curve(event)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._nudge(row, NUDGE if key == Qt.Key.Key_Right else -NUDGE)
        elif key in ENTER:
            self._open_editor(row)
        elif event.text() and event.text() in "0123456789-+.,":
            self._open_editor(row)
            self.editor.insert(event.text())
        else:
            super().keyPressEvent(event)

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self._close_editor()
            return True
        return super().eventFilter(watched, event)

    def _value_text(self, row: int) -> str:
        assert self.weights is not None
        if (points := self.weights.curve(row)) is not None:
            return f"↕ {number(float(np.ptp(points[:, 1])), 3)}"
        # Going to stored units and back leaves a typed 0 at about 1e-17.
        value = self.weights.values[row]
        return number(value if abs(value) > 1e-12 * self.weights.steps[row] else 0.0, self.weights.digits)

    def _widest_value(self, weights: Weights) -> int:
        """The longest texts are those of the smallest and the largest. It only grows, so the sliders hold still."""
        sizes = np.abs(weights.values)
        sizes = sizes[sizes > 1e-12 * weights.steps]
        ends = (0.05, *((sizes.min(), sizes.max()) if len(sizes) else ()))
        texts = (number(-(10 ** np.floor(np.log10(end))) * 10 / 9, weights.digits) for end in ends)
        return max(self._value_width, max(steady_width(text, QFontMetrics(font(12))) for text in texts) + 6)

    def _scale(self, row: int) -> Scale:
        assert self.weights is not None
        if self._drag and self._drag.weight == self.weights.key(row):
            return self._drag.scale
        return Scale.around(self.weights.values[row], self.weights.steps[row])

    def _let_go(self) -> None:
        self._drag = self._bending = None
        self._grip.release()
        self.viewport().update()

    def _nudge(self, row: int, by: float) -> None:
        assert self.weights is not None
        # While training runs, the row on show is a moment old.
        weights = Weights.of(self._session.project.model, self.weights.level, self.weights.index)
        scale, weight = self._scale(row), weights.key(row)
        value = scale.value(np.round(scale.place(weights.values[row]) / by + 1) * by)
        self._session.apply(_label(weight), partial(set_weight, weight=weight, value=value), gesture=self)
        self.go_to(row)

    def _key_on_curve(self, event: QKeyEvent) -> None:
        assert self.weights is not None
        row, weights = self.current, Weights.of(self._session.project.model, self.weights.level, self.weights.index)
        across = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()), 0)
        up = {"+": 1, "=": 1, "-": -1}.get(event.text(), 0)
        if not (across or up) or (points := weights.curve(row)) is None:
            super().keyPressEvent(event)
            return
        self._bend = min(max(self._bend + across, 0), len(points) // 2 - 1)
        if up:
            height = points[1::2][self._bend, 1] + up * 5 * NUDGE * weights.steps[row]
            self._session.apply(
                BEND, partial(move_bend, pieces=weights.keys(row), bend=self._bend, height=height), self
            )
        self.go_to(row)

    def _toggle_frozen(self, row: int) -> None:
        assert self.weights is not None
        model, weight = self._session.project.model, self.weights.key(row)
        freezes = not is_frozen(model, weight)
        takes_others = freezes and len(holding_still(model, weight) - model.network.frozen - {weight}) > 0
        what, keys = (
            "curve" if self.weights.group(row) else "bias" if weight[0] == BIAS else "weight",
            self.weights.keys(row),
        )

        def edit(project: Project) -> Project:
            return reduce(partial(freeze_weight, frozen=freezes), keys, project)

        if self._session.apply(f"{'Freeze' if freezes else 'Unfreeze'} a {what}", edit) and takes_others:
            self._session.notify(Notice(TIED_BIAS, is_problem=False))

    def _open_editor(self, row: int) -> None:
        assert self.weights is not None
        self.go_to(row)
        self._typed = self.weights.key(row)
        self.editor.setGeometry(self.parts(self.boxes()[row]).value.adjusted(-24, 1, 2, -1).toRect())
        self.editor.show_value(self.weights.values[row], self.weights.digits + 2)
        self.editor.show()
        self.editor.setFocus()
        self.editor.selectAll()

    def _take_typed(self, value: float) -> None:
        if weight := self._typed:
            self._session.apply(_label(weight), lambda project: set_weight(for_hand_work(project), weight, value))

    def _close_editor(self) -> None:
        self._typed = None
        if self.editor.hasFocus():
            self.setFocus()
        self.editor.hide()


def _bend_text(bends: Array, bend: int) -> str:
    x, height = bends[min(bend, len(bends) - 1)]
    return f"{number(height)} at {number(x)}"


def _label(weight: Weight) -> str:
    return "Set a bias" if weight[0] == BIAS else "Set a weight"


def _paint_lock(painter: QPainter, centre: QPointF, is_shut: bool) -> None:
    color = QColor(THEME.colors.accent if is_shut else THEME.colors.faint)
    painter.setPen(QPen(color, 1.3))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawArc(
        QRectF(centre.x() - 2.6, centre.y() - 5.5 - (not is_shut), 5.2, 8), 0 if is_shut else 480, 2400 + 480 * is_shut
    )
    painter.setBrush(color if is_shut else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(centre.x() - 4, centre.y() - 1, 8, 6), 1.2, 1.2)
