"""A tab that says what to do when it has nothing to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.controls import Label
from nnbuilder.ui.kit.key_names import with_native_keys
from nnbuilder.ui.kit.layouts import column


class Blankable(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.content = QWidget()
        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setObjectName(name)
        self.setLayout(column(self.content, self.message, spacing=0))
        self.message.hide()

    def say(self, message: str) -> None:
        """Show this in place of the content, or if it is empty, the content again."""
        if (message := with_native_keys(message)) != self.message.text():
            self.message.setText(message)
            self.content.setVisible(not message)
            self.message.setVisible(bool(message))
