"""The diagram and the plots as pictures to keep."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QBuffer, QMargins, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFontInfo, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtWidgets import QGraphicsItem, QWidget

from nnbuilder.ui.kit.controls import Card, Readout
from nnbuilder.ui.kit.score_pair import ScorePair
from nnbuilder.ui.kit.text_table import TextTable
from nnbuilder.ui.kit.theme import THEME, font
from nnbuilder.ui.plots.base import PICTURE, Plot
from nnbuilder.ui.plots.box import Turntable
from nnbuilder.ui.plots.legend import Legend
from nnbuilder.ui.plots.slice_controls import SliceControls

MARGIN, LINE = 12, 24
LEAST_WIDTH = 520
SHARPNESS = 3
MOST_PIXELS = 30e6
NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


@runtime_checkable
class Diagrammed(Protocol):
    def paint_diagram(self, painter: QPainter) -> None: ...


@dataclass(frozen=True)
class Picture:
    size: QSize
    paint: Callable[[QPainter], object]
    dots_per_inch: int

    def image(self) -> QImage:
        ratio = min(SHARPNESS, (MOST_PIXELS / max(self.size.width() * self.size.height(), 1)) ** 0.5)
        image = QImage(self.size * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(THEME.colors.surface)
        with QPainter(image) as painter:
            self.paint(painter)
        return image

    def svg(self, title: str) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        svg.setOutputDevice(buffer)
        svg.setSize(self.size)
        svg.setViewBox(QRect(QPoint(), self.size))
        svg.setTitle(title)
        svg.setDescription("Drawn by nnbuilder")
        svg.setResolution(self.dots_per_inch)  # At any other, the axes are drawn out of scale.
        with QPainter(svg) as painter:
            painter.fillRect(QRect(QPoint(), self.size), THEME.colors.surface)
            self.paint(painter)
        # Qt writes its own alias for the font, which browsers do not know and replace with a serif one.
        asked, used = (f'font-family="{escape(each.family())}'.encode() for each in (font(13), QFontInfo(font(13))))
        return NOT_IN_XML.sub(b" ", bytes(buffer.data().data())).replace(asked + b'"', used + b', sans-serif"')


def png_bytes(image: QImage) -> bytes:
    """Safe on any thread."""
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def plots_on_show(window: QWidget) -> dict[str, QWidget]:
    shown = (widget for widget in window.findChildren(QWidget) if widget.isVisible())
    return {_title(each): each for each in shown if isinstance(each, Plot | Turntable) or each.property(PICTURE)}


@contextmanager
def picture_of(widget: QWidget) -> Iterator[Picture]:
    """A plot comes with its title, its figures and its legend, but with no controls."""
    if isinstance(widget, Diagrammed):
        yield Picture(widget.size(), widget.paint_diagram, widget.logicalDpiX())
        return
    card = _own_card(widget)
    legends = [legend for legend in card.findChildren(Legend) if legend.isVisible()] if card else []
    with ExitStack() as undo:
        if isinstance(widget, Plot):
            undo.callback(widget.resize, widget.size())
            widget.resize(widget.size() * max(LEAST_WIDTH / widget.width(), 1))
            _draw_as_shapes(widget, undo)
        parts, notes = [widget, *legends], _notes(card)
        width, height = max(_size(part).width() for part in parts), sum(_size(part).height() for part in parts)
        size = QSize(width, height + LINE * (1 + bool(notes[1]))).grownBy(QMargins(MARGIN, MARGIN, MARGIN, MARGIN))
        yield Picture(size, partial(_paint, _title(widget), notes, parts, width), widget.logicalDpiX())


def _size(part: QWidget) -> QSize:
    return part.whole_size() if isinstance(part, TextTable) else part.size()


def _own_card(widget: QWidget) -> Card | None:
    """The card whose title is about this plot."""
    parent = widget.parentWidget()
    while parent and not isinstance(parent, Card):
        parent = parent.parentWidget()
    is_alone = parent and sum(plot.isVisible() and plot is not widget for plot in parent.findChildren(Plot)) == 0
    return parent if isinstance(parent, Card) and is_alone and parent.title.text() else None


def _title(widget: QWidget) -> str:
    card = _own_card(widget)
    return card.title.text() if card else widget.accessibleName()


def _notes(card: Card | None) -> tuple[list[Readout], str]:
    """The figures beside the title, and where the slice lies."""
    if card is None:
        return [], ""
    figures = [
        each
        for each in card.findChildren(Readout)
        if each.isVisible() and (card.header.indexOf(each) >= 0 or isinstance(each.parent(), ScorePair))
    ]
    controls = [each for each in card.findChildren(SliceControls) if each.isVisible()]
    captions = [each.caption.text() for each in controls if each.sliders or each.caption.isVisible()]
    return figures, "".join(captions)


def _draw_as_shapes(plot: Plot, undo: ExitStack) -> None:
    """Whatever is cached for speed would come out as pixels."""
    for item in plot.scene().items():
        if item.cacheMode() != QGraphicsItem.CacheMode.NoCache:
            undo.callback(item.setCacheMode, item.cacheMode())
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)


def _paint(title: str, notes: tuple[list[Readout], str], parts: list[QWidget], width: int, painter: QPainter) -> None:
    line, (figures, caption) = QRect(MARGIN, MARGIN, width, LINE), notes
    painter.setFont(font(13, bold=True))
    painter.setPen(THEME.colors.text)
    painter.drawText(line, Qt.AlignmentFlag.AlignLeft, title)
    room = line.adjusted(painter.fontMetrics().horizontalAdvance(title) + 16, 0, 0, 0)
    painter.setFont(font(13))
    for figure in reversed(figures):
        text = figure.fitting(painter.fontMetrics(), room.width())
        painter.setPen(figure.color or THEME.colors.muted)
        painter.drawText(room, Qt.AlignmentFlag.AlignRight, text)
        room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(text) - 16)
    top = line.bottom() + 1
    for part in parts:
        painter.save()
        painter.translate(MARGIN, top)
        if isinstance(part, Plot):
            part.render(painter, part.rect().toRectF(), part.viewport().rect())
        elif isinstance(part, TextTable):
            part.paint_whole(painter)
        else:
            part.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        painter.restore()
        top += _size(part).height()
    painter.setFont(font(12))
    painter.setPen(THEME.colors.muted)
    shown = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, line.width())
    painter.drawText(line.translated(0, top - MARGIN), Qt.AlignmentFlag.AlignVCenter, shown)
