"""A mode, tab or page that is imported and built when it is first shown, so that it costs nothing at start-up."""

from functools import cached_property
from pkgutil import resolve_name
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column


class Part(NamedTuple):
    id: str
    title: str
    maker: str
    """As "module:callable", under `nnbuilder.ui`."""
    tip: str


class LazyPage(QWidget):
    def __init__(self, part: Part, *arguments: Any) -> None:
        super().__init__()
        self.part = part
        self._arguments = arguments
        self._layout = column()
        self.setLayout(self._layout)

    @cached_property
    def content(self) -> QWidget:
        content: QWidget = resolve_name(f"nnbuilder.ui.{self.part.maker}")(*self._arguments)
        self._layout.addWidget(content)
        if self.isVisible():  # Showing it any sooner would measure it before the style sheet applies.
            content.show()
        return content

    @shielded
    def showEvent(self, event: QShowEvent) -> None:
        # At start-up the window paints first, and the open tab follows a moment later.
        if (handle := self.window().windowHandle()) and handle.isExposed():
            self._fill()

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._layout.count():
            QTimer.singleShot(1, self, self._fill)

    def _fill(self) -> None:
        self.content.show()
