"""The key under a plot of the data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnbuilder.project.document import Project
from nnbuilder.ui.kit.controls import as_html, elided
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.text_size import fix_font
from nnbuilder.ui.kit.theme import THEME, faded, scaled
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.plots.points import value_key

LINE_HEIGHT, MARK_WIDTH = 15, 15


class Entry(NamedTuple):
    text: str
    color: str = ""
    """With none, the text has no mark."""
    mark: Literal["dot", "ring", "cross", "line", "dashes", "patch"] = "dot"


def data_entries(project: Project, axes: int, target: int = 0) -> list[Entry]:
    colors, data = THEME.colors, project.data
    classes = data.classes if data else project.model.classes
    entries = [Entry(name, colors.of_class(index)) for index, name in enumerate(classes[:40])]
    if data and not classes and axes == 1:
        entries += [Entry("training", colors.positive), Entry("prediction", colors.text, "line")]
    elif data and not classes:
        entries += [Entry(data.targets[target])]
        entries += [Entry(text, color) for text, color in value_key(data, project.split, target, colors)]
    return entries + [Entry("held out", colors.muted, "ring")] * bool(
        len(project.split.held_out) and THEME.shows_held_out
    )


class Legend(QWidget):
    """It wraps onto a second line; what still does not fit is in its tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        fix_font(self, 12)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            names = ", ".join(entry.text for entry in entries)
            self.setAccessibleName(f"Legend: {names}")
            self.setToolTip(as_html(names))
            self.updateGeometry()
            self.update()

    @shielded
    def sizeHint(self) -> QSize:
        return QSize(100, int(max((box.bottom() for _, _, box in self._placed()), default=scaled(LINE_HEIGHT))))

    @shielded
    def resizeEvent(self, event: object) -> None:
        self.updateGeometry()

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, (self.height() - self.sizeHint().height()) // 2)
            for entry, text, box in self._placed():
                if entry.color:
                    _paint_mark(painter, entry, QPointF(box.left() + 6, box.center().y()))
                    box.adjust(MARK_WIDTH, 0, 0, 0)
                painter.setPen(THEME.colors.muted)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

    def _placed(self) -> list[tuple[Entry, str, QRectF]]:
        metrics, placed, x, y = self.fontMetrics(), [], 0, 0
        height = scaled(2 * LINE_HEIGHT) // 2
        for entry in self.entries:
            text = elided(entry.text, metrics, min(scaled(120), self.width() - MARK_WIDTH))
            width = MARK_WIDTH * bool(entry.color) + metrics.horizontalAdvance(text) + 10
            if x and x + width - 10 > self.width():
                x, y = 0, y + height
            if y > height:
                break
            placed.append((entry, text, QRectF(x, y, width, height)))
            x += width
        return placed


def _paint_mark(painter: QPainter, entry: Entry, centre: QPointF) -> None:
    is_pale = abs(QColor(entry.color).lightness() - QColor(THEME.colors.surface).lightness()) < 30
    painter.setPen(pen(THEME.colors.faint if is_pale else entry.color, 1.3))
    painter.setBrush(faded(entry.color, {"dot": 1, "patch": 0.3}.get(entry.mark, 0)))
    if entry.mark in ("dot", "ring"):
        painter.drawEllipse(centre, 3, 3)
    elif entry.mark == "cross":
        for arm in QPointF(4, 4), QPointF(4, -4):
            painter.drawLine(centre - arm, centre + arm)
    elif entry.mark == "patch":
        painter.drawRect(QRectF(centre.x() - 4.5, centre.y() - 4.5, 9, 9))
    else:
        for start, end in [(-6, 6)] if entry.mark == "line" else [(-6, -1), (1, 6)]:
            painter.drawLine(centre + QPointF(start, 0), centre + QPointF(end, 0))
