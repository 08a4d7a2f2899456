"""An exception that escapes into Qt while it paints corrupts PySide's reference counts, and the app crashes later."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEngine, QPainter
from PySide6.QtWidgets import QWidget


@contextmanager
def contained() -> Iterator[None]:
    """Report an exception once Qt is back in its event loop."""
    try:
        yield
    except Exception as error:
        QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))


@contextmanager
def painting(widget: QWidget) -> Iterator[QPainter]:
    """The painter for a `paintEvent`."""
    with contained(), QPainter(widget) as painter:
        yield painter


def is_svg(painter: QPainter) -> bool:
    """Some shortcuts that make painting fast come out wrong in an exported SVG."""
    return painter.paintEngine().type() == QPaintEngine.Type.SVG
