"""The small controls that every panel is made of. All of them show text as text, never as HTML."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFrame,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolTip,
    QWidget,
)

from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.key_names import with_native_keys
from nnbuilder.ui.kit.layouts import column, row

NUMBER = re.compile(r"[−+-]?\d(?:[.,]?\d)*(?:e[−+-]?\d+)?%?")


def as_html(text: str) -> str:
    """For tooltips and pyqtgraph labels, which would read a class called `<=50K` as markup."""
    return f'<span style="white-space: pre-wrap">{html.escape(text)}</span>'


def as_menu_text(text: str) -> str:
    """For menus, buttons and tabs, which would read `&` as a mnemonic."""
    return text.replace("&", "&&").replace("\t", " ")


def elided(text: str, metrics: QFontMetrics, width: int) -> str:
    """Cut at the right, but never within a number, which would then read as another."""
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    kept = len(shown) - 1
    split = (found for found in NUMBER.finditer(text, 0, kept + 40) if found.start() < kept < found.end())
    return text[: found.start()] + "…" if shown != text and (found := next(split, None)) else shown


def steady_width(text: str, metrics: QFontMetrics) -> int:
    """As if each digit were the widest, so that nothing shakes while training runs."""
    advance = metrics.horizontalAdvance
    return max(advance(text), advance(re.sub(r"\d", max("04", key=advance), text)))


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    tip = with_native_keys(tip)
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_html(tip or name))


class Tips(QObject):
    """Gives a widget that paints itself a tooltip for each spot."""

    def __init__(self, widget: QWidget, tip_at: Callable[[QPointF], str]) -> None:
        super().__init__(widget)
        self._widget, self._tip_at = widget, tip_at
        widget.installEventFilter(self)

    @shielded
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or not (text := self._tip_at(QPointF(event.pos()))):
            return False
        around = QRect(event.pos() - QPoint(8, 8), event.pos() + QPoint(8, 8))
        QToolTip.showText(event.globalPos(), as_html(text), self._widget, around)
        return True


class Label(QLabel):
    """Roles: title, heading, muted, small, large, warning."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)


class Readout(Label):
    """One line that may change on every frame. It takes the room it is given, and never moves its neighbours."""

    def __init__(self, role: str = "muted", right: bool = False) -> None:
        super().__init__("", role)
        self._text = ""
        self._side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.color = ""
        self.more = ""
        """For its tooltip."""
        self.briefly: Sequence[str] = ()
        """Ever shorter texts, for where its own does not fit."""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        # QLabel would lay out the whole window again.
        if text != getattr(self, "_text", text):
            self._text = text
            self.setAccessibleName(text)
            self.update()

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    @shielded
    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    @shielded
    def enterEvent(self, event: Any) -> None:
        is_cut = self.fontMetrics().horizontalAdvance(self._text) > self.width()
        self.setToolTip(as_html(self.more or self._text) if is_cut or self.more else "")

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            if self.color:
                painter.setPen(self.color)
            painter.drawText(self.rect(), self._side | Qt.AlignmentFlag.AlignVCenter, self.shown())

    def shown(self) -> str:
        return self.fitting(self.fontMetrics(), self.width())

    def fitting(self, metrics: QFontMetrics, width: int) -> str:
        texts = (self._text, *self.briefly)
        whole = (text for text in texts if metrics.horizontalAdvance(text) <= width)
        return next(whole, None) or elided(texts[-1], metrics, width)


class Button(QPushButton):
    """Roles: primary, quiet. A click leaves the focus where it was, so that Space still trains."""

    def __init__(self, text: str, tip: str, action: Callable[[], object] | None = None, role: str = "") -> None:
        super().__init__(as_menu_text(text))
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(True)
        describe(self, text if len(text) > 1 else tip, tip)
        if action:
            self.clicked.connect(lambda: action())


class Check(QCheckBox):
    def __init__(self, text: str, tip: str) -> None:
        super().__init__(as_menu_text(text))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self, text, tip)


class Choice(QComboBox):
    """`chosen` carries the key that the user picked. Role: pill."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str = "", role: str = "") -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaxVisibleItems(16)
        describe(self, name, tip)
        self.activated.connect(self._announce)

    def offer(self, options: Mapping[Any, str], current: Any) -> None:
        """Show these keys, by their labels, without emitting `chosen`."""
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(current) if current in options else -1)

    @shielded
    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 420))
        super().showPopup()

    @shielded
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past must not change the network.

    def _announce(self, index: int) -> None:
        self.chosen.emit(list(self._options)[index])


class Slider(QSlider):
    """`moved` fires only for the user's own changes. Pass `gesture` to `Session.apply`, and a drag is one undo step."""

    moved = Signal(int)

    def __init__(self, name: str, tip: str, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.gesture: object = None
        self.setRange(low, high)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self, name, tip)
        self.valueChanged.connect(self.moved)

    def show_value(self, value: int, highest: int | None = None) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setMaximum(self.maximum() if highest is None else max(highest, self.minimum()))
            self.setValue(value)
            self.blockSignals(False)

    @shielded
    def mousePressEvent(self, event: Any) -> None:
        self.gesture = object()
        along = (event.position().x() - 7) / max(self.width() - 14, 1)
        handle = (self.value() - self.minimum()) / max(self.maximum() - self.minimum(), 1)
        if abs(along - handle) * self.width() > 8:  # A click on the groove jumps there, and the drag goes on from it.
            self.setValue(round(self.minimum() + along * (self.maximum() - self.minimum())))
        super().mousePressEvent(event)

    @shielded
    def mouseReleaseEvent(self, event: Any) -> None:
        super().mouseReleaseEvent(event)
        self.gesture = None

    @shielded
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Segmented(QFrame):
    """A row of buttons of which one is down. `options` maps each id to its label and its tooltip."""

    chosen = Signal(str)

    def __init__(self, options: Mapping[str, tuple[str, str]], compact: bool = False) -> None:
        super().__init__()
        self.setProperty("compact", compact)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons = {key: Button(label, tip, role="segment") for key, (label, tip) in options.items()}
        self._group = QButtonGroup(self)
        for number, button in enumerate(self.buttons.values()):
            button.setCheckable(True)
            button.setChecked(number == 0)
            self._group.addButton(button, number)
        self._group.idClicked.connect(self._announce)
        self.setLayout(row(*self.buttons.values(), spacing=0, margins=(1, 1, 1, 1) if compact else (2, 2, 2, 2)))

    @property
    def current(self) -> str:
        return list(self.buttons)[self._group.checkedId()]

    def _announce(self) -> None:
        self.chosen.emit(self.current)


class Card(QFrame):
    """A rounded pane. Add to `header`, after its title, and to `body`."""

    def __init__(self, title: str = "", name: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.title = Label(title, "title")
        self.header = row(self.title) if title else row()
        self.body = column(self.header, spacing=4, margins=(12, 8, 12, 8))
        self.setLayout(self.body)
