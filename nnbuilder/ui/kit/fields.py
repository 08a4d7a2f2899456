"""The fields that numbers are typed in."""

from PySide6.QtCore import QEvent, QLocale, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from nnbuilder.errors import Refusal
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.keyboard import ENTER
from nnbuilder.ui.kit.typed import typed_number


def decimal_mark() -> str:
    return "," if QLocale().decimalPoint() == "," else "."


def localised(number: str) -> str:
    return number.replace(".", decimal_mark())


class Field(QLineEdit):
    """One line of numbers, which leaves the window its keys. Only with `is_list` can it hold spaces."""

    refused = Signal(object)
    """A `Refusal` of what was typed."""

    def __init__(self, name: str, tip: str = "", placeholder: str = "", is_list: bool = False) -> None:
        super().__init__(placeholderText=placeholder, maxLength=200)
        self._is_list = is_list
        describe(self, name, tip)

    @shielded
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and self._is_for_window(event):
            event.ignore()
            return False
        return super().event(event)

    def _is_for_window(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Paste):
            return "\n" in QGuiApplication.clipboard().text().strip()  # Several lines are a table.
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            # With nothing being typed, Undo belongs to the project and not to this field.
            is_undo = event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y)
            return event.key() == Qt.Key.Key_E or (is_undo and not self.isModified())
        return False

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not (self._is_list and self.text()):
            event.ignore()
        else:
            super().keyPressEvent(event)


class NumberField(Field):
    """`entered` carries what was typed, once it is a number; anything else is refused and put back. Role: bare."""

    entered = Signal(object)

    def __init__(self, name: str, tip: str = "", whole: bool = False, role: str = "") -> None:
        super().__init__(name, tip)
        self._whole = whole
        self._shown = ""
        self.value: float = 0
        self.setProperty("role", role)
        self.editingFinished.connect(self._announce)

    def show_value(self, value: float, digits: int = 6) -> None:
        plain = str(int(value)) if self._whole else f"{value:.{digits}g}"
        self._shown, self.value = localised(plain), value if self._whole else float(plain)
        if not (self.hasFocus() and self.isModified()) and self.text() != self._shown:
            self.setText(self._shown)
            self.setCursorPosition(0)

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)
            if event.key() in ENTER:
                event.accept()

    def _announce(self) -> None:
        typed, is_new = self.text().strip(), self.text().strip() not in ("", self._shown)
        self.setText(self._shown)
        try:
            if is_new:
                self.entered.emit(typed_number(typed, decimal_mark(), self._whole))
        except Refusal as refusal:
            self.refused.emit(Refusal(f"{self.accessibleName()}: {refusal}"))
