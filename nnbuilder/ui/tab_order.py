"""Tab goes in reading order. Qt's own order is that of creation, and much of this window is made on demand."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QScrollArea, QWidget


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    for child in _in_reading_order(parent):
        # A group of choices is one stop, and the arrow keys do the rest.
        is_passed_over = isinstance(child, QAbstractButton) and child.group() and not child.isChecked()
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy() and not is_passed_over:
            yield child
        if isinstance(child, QScrollArea) or not isinstance(child, QAbstractScrollArea):
            yield from tab_stops(child)


def _in_reading_order(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    waiting = [child for child in children if child.isVisible() and child.isEnabled() and not child.isWindow()]
    while waiting:
        highest = min(waiting, key=QWidget.y)
        bottom = max(highest.geometry().bottom(), highest.y())
        yield from sorted((child for child in waiting if child.y() <= bottom), key=lambda child: (child.x(), child.y()))
        waiting = [child for child in waiting if child.y() > bottom]
