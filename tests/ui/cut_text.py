"""Finds every number on show that is cut off, by listening to what is painted and measuring Qt's own widgets."""

import re

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

from nnbuilder.ui.kit.controls import Readout
from nnbuilder.ui.kit.theme import THEME

NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?:e[+-]?\d+)?")
FREE = int(Qt.TextFlag.TextDontClip) | int(Qt.TextFlag.TextWordWrap)
SENTENCE = 32
"""A text longer than this may lose its end, to its tooltip, but not half of a number."""


def cut_numbers(window, monkeypatch):
    found, shortened, draw, elide = set(), {}, QPainter.drawText, QFontMetrics.elidedText

    def spy_on_eliding(metrics, text, *arguments):
        shortened[shown := elide(metrics, text, *arguments)] = text
        return shown

    def spy_on_drawing(painter, *arguments):
        box, text = arguments[0], arguments[-1]
        if isinstance(text, str) and NUMBER.search(text):
            if not set(NUMBER.findall(text)) <= set(NUMBER.findall(shortened.get(text, text))):
                found.add(f"elided: {text}")
            if isinstance(box, QRect | QRectF) and len(arguments) == 3 and not int(arguments[1]) & FREE:
                ink = painter.fontMetrics()
                if (
                    max(map(ink.horizontalAdvance, text.splitlines())) > box.width() + 1
                    or ink.capHeight() > box.height()
                ):
                    found.add(f"clipped: {text}")
        return draw(painter, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(QPainter, "drawText", spy_on_drawing)
        patch.setattr(QFontMetrics, "elidedText", spy_on_eliding)
        THEME.changed.emit()  # Views that keep a picture of their text paint it again.
        window.grab()
    widgets = (widget for widget in window.findChildren(QWidget) if widget.isVisible())
    return found | {f"{type(widget).__name__}: {text}" for widget in widgets if (text := _cut_in(widget))}


def _cut_in(widget):
    if isinstance(widget, Readout):
        shortest = [widget.text(), *widget.briefly][-1]
        is_lost = widget.shown()[-1:] in "…" and NUMBER.findall(shortest) != NUMBER.findall(widget.shown())
        return is_lost and len(shortest) <= SENTENCE and shortest
    if not isinstance(widget, QLabel | QLineEdit | QAbstractButton | QComboBox):
        return None
    text = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
    if isinstance(widget, QLabel) and widget.wordWrap():
        is_cut = widget.heightForWidth(widget.width()) > widget.height() + 2
    else:
        is_cut = widget.fontMetrics().horizontalAdvance(text) > widget.width()
    return is_cut and NUMBER.search(text) and text
