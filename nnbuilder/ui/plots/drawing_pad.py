"""For image data: draw, and watch the network say what it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.images import Hand, images_of
from nnbuilder.data.splits import Split
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Progress
from nnbuilder.project.document import Project
from nnbuilder.ui.kit.bars import Bar, Bars
from nnbuilder.ui.kit.controls import Button, Label, Readout, describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ARROWS, paint_focus_ring
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.base import pen, polyline
from nnbuilder.ui.plots.views import has_pad
from nnbuilder.ui.render.shading import SHADES, as_image, ramp
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Work

MOST_BARS = 10
KEY_STEP = 0.06


@dataclass(frozen=True, eq=False)
class PadReading:
    image: Array
    """What the network is given, in the data's own units."""
    shares: Array
    """The same from 0 for paper to 1 for ink."""
    probabilities: dict[str, float]
    truth: str | None
    """The class of an example from the table."""


def read(project: Project, strokes: Sequence[Array], example: int | None, progress: Progress) -> PadReading:
    data = project.data
    assert data is not None
    hand = hand_of(data, project.split)
    image = hand.write(strokes) if example is None else images_of(data, np.array([example]))[0]
    pixels = dict(zip(data.features, image.reshape(-1, 1), strict=True))
    probabilities = project.model.decode(project.model.outputs(pixels))[0]
    truth = None if example is None else data.classes[data.class_codes[example]]
    return PadReading(
        image, hand.shares(image), dict(zip(project.model.classes, probabilities.tolist(), strict=True)), truth
    )


@weak_cache(1)
def hand_of(data: Dataset, split: Split) -> Hand:
    return Hand.of(images_of(data, Project(data=data, split=split).some_rows()))


def shaded(shares: Array) -> QImage:
    return as_image(ramp(THEME.colors.panel, THEME.colors.text).take(np.rint(shares * (SHADES - 1)).astype(np.intp)))


class PadSurface(QWidget):
    """Strokes run from 0 to 1, across and down."""

    drawn = Signal()
    erased = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[tuple[float, float]]] = []
        self.example: Array | None = None
        self.prompt = ""
        self._nib, self._is_down, self._uses_keys = (0.5, 0.2), False, False
        self.setMinimumSize(40, 40)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        tip = "Draw with the mouse, or move with the arrow keys and hold Shift to draw. A right click or Delete clears."
        describe(self, "Drawing pad", tip)

    @property
    def area(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF(1, (self.height() - side) / 2, side, side)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_down = self._uses_keys = False
        if event.button() == Qt.MouseButton.RightButton:
            self.erased.emit()
        else:
            self.mouseMoveEvent(event)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            place = (event.position() - self.area.topLeft()) / self.area.width()
            self._move(place.x(), place.y(), is_drawing=True)

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_down = False

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(event.key()):
            self._uses_keys, is_drawing = True, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._move(*self._nib, is_drawing)
            self._move(self._nib[0] + step[0] * KEY_STEP, self._nib[1] + step[1] * KEY_STEP, is_drawing)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.erased.emit()
        else:
            event.ignore()

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        colors, area = THEME.colors, self.area
        to_pixels = QTransform(area.width(), 0, 0, area.width(), area.left(), area.top())
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colors.border))
            painter.setBrush(QColor(colors.panel))
            painter.drawRoundedRect(area, 8, 8)
            if self.hasFocus():
                paint_focus_ring(painter, area)
            painter.setClipRect(area.adjusted(1, 1, -1, -1))
            if self.example is not None:
                painter.drawImage(area.adjusted(8, 8, -8, -8), shaded(self.example))
            elif not self.strokes:
                painter.setPen(colors.muted)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.prompt)
            round_pen = QPen(
                QColor(colors.text), area.width() / 13, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin
            )
            painter.setPen(round_pen)
            for stroke in self.strokes:
                painter.drawPoint(to_pixels.map(QPointF(*stroke[0])))
                painter.drawPolyline(polyline(np.array(stroke), to_pixels))
            if self._uses_keys and self.hasFocus():
                painter.setPen(pen(colors.accent, 2))
                painter.drawEllipse(to_pixels.map(QPointF(*self._nib)), 5, 5)

    def _move(self, x: float, y: float, is_drawing: bool) -> None:
        self._nib = min(max(x, 0), 1), min(max(y, 0), 1)
        if is_drawing:
            if not (self._is_down and self.strokes):
                self.strokes.append([])
            self.strokes[-1].append(self._nib)
            self.drawn.emit()
        self._is_down = is_drawing
        self.update()


class InkImage(QWidget):
    """What the network is given, as a square."""

    def __init__(self) -> None:
        super().__init__()
        self.ink: Array | None = None
        describe(self, "The row as an image", "What the network is given: one square for each column")

    def show_ink(self, ink: Array | None) -> None:
        self.ink = ink
        self.update()

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.width(), self.height())
        with painting(self) as painter:
            box = QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)
            painter.drawImage(box, shaded(np.zeros((1, 1)) if self.ink is None else self.ink))


class Pad(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("pad")
        self._session, self._facts = context.session, context.facts
        self._data: Dataset | None = None
        self.reading: PadReading | None = None
        self._example: int | None = None
        self._rng = np.random.default_rng(0)
        self.sheet, self.bars, self.verdict = PadSurface(), Bars("Probabilities", "100%"), Readout("title")
        self.seen = InkImage()
        self.seen.setFixedSize(40, 40)
        beside = column(row(self.seen, Label("what it\nsees", "small"), STRETCH), self.bars)
        beside.setStretch(1, 1)
        self.clear_button = Button("Clear", "Wipe the pad", self.clear)
        self.example_button = Button(
            "Example", "Try an image from the table; a held-out one if there are any", self._take_example
        )
        middle = row(self.sheet, beside, spacing=10)
        middle.setStretch(0, 8)
        middle.setStretch(1, 5)
        whole = column(middle, row(self.verdict, self.example_button, self.clear_button))
        whole.setStretch(0, 1)
        self.setLayout(whole)
        self.feed = Feed(self, self._session, self._plan, self._take, THEME.changed, milliseconds=66)
        self.sheet.drawn.connect(self._follow_pen)
        self.sheet.erased.connect(self.clear)

    def clear(self) -> None:
        self.sheet.strokes = []
        self._follow_pen()

    def _follow_pen(self) -> None:
        self._example = self.sheet.example = None
        self.sheet.update()
        self.feed.poke()

    def _take_example(self) -> None:
        split = self._session.project.split
        self.sheet.strokes = []
        self._example = int(self._rng.choice(split.held_out if len(split.held_out) else split.training))
        self.feed.poke()

    def _plan(self) -> Work | None:
        project = self._session.project
        if project.data is not self._data:
            self._data, self._example = project.data, None
        if not has_pad(project) or (self._example is None and not self.sheet.strokes):
            return None
        return partial(read, project, [np.array(stroke) for stroke in self.sheet.strokes], self._example)

    def _take(self, reading: PadReading | None) -> None:
        project = self._session.project
        classes = project.model.classes
        prompt = "Draw a digit here" if all(name.isdecimal() for name in classes) else "Draw here"
        example = reading.shares if reading and self._example is not None and reading.truth is not None else None
        if example is not None or (self.sheet.prompt, self.sheet.example is None) != (prompt, True):
            self.sheet.prompt, self.sheet.example = prompt, example
            self.sheet.update()
        self.reading, self._data = reading, project.data
        self.seen.show_ink(reading.shares if reading else None)
        self.bars.show_bars(_bars(reading) if reading else [Bar(name, "", 0) for name in classes[:MOST_BARS]])
        self._facts.report(self, {"pad_read": reading is not None})
        self.verdict.setText(_verdict(reading) if project.learned else "Train it first, or it guesses.")


def _bars(reading: PadReading) -> list[Bar]:
    """Of many classes, the likeliest."""
    chances, best = reading.probabilities, max(reading.probabilities.values())
    names = chances if len(chances) <= MOST_BARS else sorted(chances, key=lambda name: -chances[name])[:MOST_BARS]
    return [Bar(name, f"{chances[name]:.0%}", chances[name], is_bold=chances[name] == best) for name in names]


def _verdict(reading: PadReading | None) -> str:
    if reading is None:
        return ""
    name, chance = max(reading.probabilities.items(), key=lambda pair: pair[1])
    truth = (
        "" if reading.truth is None else " and is right" if reading.truth == name else f", but it is {reading.truth}"
    )
    return f"It says {name} ({chance:.0%}){truth}"
