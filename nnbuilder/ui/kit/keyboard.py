"""Using the window from the keyboard: the keys, the focus ring, and Tab in reading order."""

from collections.abc import Iterator, Mapping, Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QScrollArea, QWidget

from nnbuilder.ui.kit.theme import THEME

ARROWS: Mapping[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
"""Each key's step, across and down."""
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def paint_focus_ring(painter: QPainter, box: QRect | QRectF) -> None:
    """Just inside the box."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(THEME.colors.accent), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(box).adjusted(1, 1, -1, -1), 5, 5)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    """Qt's own order is that of creation, and much of this window is made on demand."""
    for child in _in_reading_order(parent):
        # A group of choices is one stop, and the arrow keys do the rest.
        is_passed_over = isinstance(child, QAbstractButton) and child.group() and not child.isChecked()
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy() and not is_passed_over:
            yield child
        if isinstance(child, QScrollArea) or not isinstance(child, QAbstractScrollArea):
            yield from tab_stops(child)


def nearest_stop(widget: QWidget, stops: Sequence[QWidget]) -> QWidget | None:
    """The first in the smallest pane around the widget that has any."""
    pane = widget.parentWidget()
    return pane and (next(filter(pane.isAncestorOf, stops), None) or nearest_stop(pane, stops))


def _in_reading_order(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    waiting = [child for child in children if child.isVisible() and child.isEnabled() and not child.isWindow()]
    while waiting:
        highest = min(waiting, key=QWidget.y)
        bottom = max(highest.geometry().bottom(), highest.y())
        yield from sorted((child for child in waiting if child.y() <= bottom), key=lambda child: (child.x(), child.y()))
        waiting = [child for child in waiting if child.y() > bottom]
