"""Sizes that are set once on a widget, and yet grow with the text."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.theme import THEME, font, scaled


class Resizer(QObject):
    """Calls `resize` now, and whenever the text is another size, for as long as `widget` lives."""

    def __init__(self, widget: QWidget, resize: Callable[[], object]) -> None:
        super().__init__(widget)
        self._resize = resize
        THEME.resized.connect(self._follow)
        resize()

    def _follow(self) -> None:
        self._resize()


def fix_width(widget: QWidget, pixels: int) -> None:
    Resizer(widget, lambda: widget.setFixedWidth(scaled(pixels)))


def fix_height(widget: QWidget, pixels: int) -> None:
    Resizer(widget, lambda: widget.setFixedHeight(scaled(pixels)))


def fix_font(widget: QWidget, pixels: int, bold: bool = False) -> None:
    Resizer(widget, lambda: widget.setFont(font(pixels, bold)))
