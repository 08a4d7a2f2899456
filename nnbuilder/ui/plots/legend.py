"""The key under a plot of the data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnbuilder.project.document import Project
from nnbuilder.ui.containment import painting, shielded
from nnbuilder.ui.plots.base import pen
from nnbuilder.ui.theme import THEME, font
from nnbuilder.ui.widgets import as_html

LINE_HEIGHT = 17


class Entry(NamedTuple):
    text: str
    color: str
    mark: Literal["dot", "ring", "line", "dashes"] = "dot"


def data_entries(project: Project, axes: int, target: int = 0) -> list[Entry]:
    colors, data = THEME.colors, project.data
    classes = data.classes if data else project.model.classes
    entries = [Entry(name, colors.of_class(index)) for index, name in enumerate(classes[:40])]
    if data and not classes and axes == 1:
        entries += [Entry("training", colors.positive), Entry("prediction", colors.text, "line")]
    elif data and not classes:
        entries += [Entry(f"low {data.targets[target]}", colors.negative), Entry("high", colors.positive)]
    return entries + [Entry("held out", colors.muted, "ring")] * bool(len(project.split.held_out))


class Legend(QWidget):
    """It wraps onto a second line; what still does not fit is in its tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.setFont(font(12))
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
        return QSize(100, int(max((box.bottom() for _, _, box in self._placed()), default=LINE_HEIGHT)))

    def resizeEvent(self, event: object) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for entry, text, box in self._placed():
                centre = QPointF(box.left() + 6, box.center().y())
                painter.setPen(pen(entry.color, 1.3))
                painter.setBrush(QColor(entry.color) if entry.mark == "dot" else Qt.BrushStyle.NoBrush)
                if entry.mark in ("dot", "ring"):
                    painter.drawEllipse(centre, 3, 3)
                for start, end in {"line": [(-6, 6)], "dashes": [(-6, -1), (1, 6)]}.get(entry.mark, []):
                    painter.drawLine(centre + QPointF(start, 0), centre + QPointF(end, 0))
                painter.setPen(THEME.colors.muted)
                painter.drawText(
                    box.adjusted(15, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
                )

    def _placed(self) -> list[tuple[Entry, str, QRectF]]:
        metrics, placed, x, y = self.fontMetrics(), [], 0, 0
        for entry in self.entries:
            text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideRight, 120)
            width = 15 + metrics.horizontalAdvance(text) + 10
            if x and x + width - 10 > self.width():
                x, y = 0, y + LINE_HEIGHT
            if y > LINE_HEIGHT:
                break
            placed.append((entry, text, QRectF(x, y, width, LINE_HEIGHT)))
            x += width
        return placed
