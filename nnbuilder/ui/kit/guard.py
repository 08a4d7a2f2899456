"""An exception that escapes into Qt while it paints, lays out or routes an event can crash the app, then or later."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar, cast

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QPaintEngine, QPainter
from PySide6.QtWidgets import QWidget

Method = TypeVar("Method", bound=Callable[..., Any])
ANSWERS_ON_FAILURE = {
    "event": False,
    "eventFilter": False,
    "viewportEvent": False,
    "sizeHint": QSize(),
    "minimumSizeHint": QSize(),
    "focusNextPrevChild": False,
    "rowCount": 0,
    "columnCount": 0,
    "data": None,
    "headerData": None,
}
"""The methods whose answer Qt waits for. An override of one must be `shielded`, and so must an event handler:
on Python 3.11, PySide6 crashes if one lets out an error that was raised in C, such as an IndexError."""


@contextmanager
def contained() -> Iterator[None]:
    """Report an exception once Qt is back in its event loop."""
    try:
        yield
    except Exception as error:
        _report_later(error)


def shielded(method: Method) -> Method:
    """For an override of a Qt method: like `contained`, and Qt gets a harmless answer."""

    @wraps(method)
    def shield(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            _report_later(error)
            return ANSWERS_ON_FAILURE.get(method.__name__)

    return cast(Method, shield)


@contextmanager
def painting(widget: QWidget) -> Iterator[QPainter]:
    """The painter for a `paintEvent`."""
    with contained(), QPainter(widget) as painter:
        yield painter


def is_svg(painter: QPainter) -> bool:
    """Some shortcuts that make painting fast come out wrong in an exported SVG."""
    return painter.paintEngine().type() == QPaintEngine.Type.SVG


def _report_later(error: Exception) -> None:
    QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))
