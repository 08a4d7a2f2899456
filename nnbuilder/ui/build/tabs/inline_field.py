"""A field that opens over something that is painted, to retype it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.errors import Refusal
from nnbuilder.ui.kit.fields import Field
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ENTER

MOVES = (*ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Up, Qt.Key.Key_Down)


class InlineField(Field):
    """What is refused stays in the field, to be corrected. Escape puts it away."""

    left = Signal(object)
    """The key with which the text was entered."""

    def __init__(self, name: str, tip: str, parent: QWidget, home: QWidget) -> None:
        """`home` gets the keyboard back."""
        super().__init__(name, tip, is_list=True)
        self.setParent(parent)
        self.setMaxLength(4_000)
        self.setStyleSheet("padding: 0 3px; border-radius: 3px")
        self._home, self._shown = home, ""
        self._take: Callable[[str], object] | None = None
        self.editingFinished.connect(self._enter)
        self.hide()

    def open(self, box: QRect, text: str, take: Callable[[str], object], typed: str = "") -> None:
        """`take` gets the text if it has changed. It refuses it by raising a `Refusal`, or by giving False."""
        self._shown, self._take = text, take
        self.setGeometry(box)
        self.setText(text)
        self.show()
        self.setFocus()
        self.selectAll()
        if typed:
            self.insert(typed)

    def put_away(self) -> None:
        self._take = None
        if self.hasFocus():
            self._home.setFocus()
        self.hide()

    @shielded
    def hideEvent(self, event: QHideEvent) -> None:
        self._take = None
        self.hide()

    @shielded
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:  # Tab never reaches keyPressEvent.
            if event.key() == Qt.Key.Key_Escape:
                self.put_away()
                return True
            if event.key() in MOVES:
                if self._enter():
                    self.left.emit(Qt.Key(event.key()))
                return True
        return super().event(event)

    def _enter(self) -> bool:
        take, self._take = self._take, None
        try:
            is_taken = take is None or self.text() == self._shown or take(self.text()) is not False
        except Refusal as refusal:
            self.refused.emit(refusal)
            is_taken = False
        if is_taken or not self.hasFocus():
            self.put_away()
        else:
            self._take = take
        return is_taken
