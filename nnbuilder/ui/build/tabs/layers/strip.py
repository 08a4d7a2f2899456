"""The layers' plots side by side, from input to output."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.ui.build.regions.overlay import tints_of
from nnbuilder.ui.build.tabs.layers.panels import LayerPanel, Panels
from nnbuilder.ui.kit.controls import Tips
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import paint_focus_ring
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import in_pixels, pen, polyline
from nnbuilder.ui.plots.box import BoxPainter, Turntable, ticks
from nnbuilder.ui.plots.dots import Dots, DotsCache, ring
from nnbuilder.ui.plots.region_plot import dot_at
from nnbuilder.ui.state.selection import Selection

NARROWEST = 140
MOST_CORNERS_NAMED = 12
TITLE, GAP = 18, 12
FLAG = Qt.AlignmentFlag


class Strip(Turntable):
    """Clicking a dot picks its row, which is then ringed in every layer."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.setObjectName("layer_strip")
        self.setAccessibleName("The data as each layer sees it")
        self._selection = selection
        self._dots = DotsCache()
        self.shown: Panels | None = None
        self.pixels: dict[int, Array] = {}
        """By level, where the dots were last painted."""
        for signal in selection.row_changed, selection.hover_changed, selection.node_changed:
            signal.connect(self.update)
        Tips(self, self.tip_at)

    def show_panels(self, shown: Panels | None) -> None:
        self.shown, self.pixels = shown, {}
        self.setMinimumWidth(scaled(NARROWEST) * len(shown.panels) if shown else 0)
        self.update()

    def cell(self, number: int) -> QRectF:
        count = len(self.shown.panels) if self.shown else 1
        width = min(self.width() / count, max(1.35 * self.height(), scaled(NARROWEST)))
        return QRectF((self.width() - count * width) / 2 + number * width, 0, width, self.height())

    def click(self, point: QPointF) -> None:
        for pixels in self.pixels.values():
            if self.shown and (dot := dot_at(pixels, point, self.shown.points.is_hidden)) is not None:
                self._selection.pick_row(int(self.shown.points.rows[dot]))

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrow keys scroll when there is nothing to turn, or with Shift."""
        is_solid = self.shown and any(len(panel.scene.axes) == 3 for panel in self.shown.panels)
        if is_solid and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            super().keyPressEvent(event)
        else:
            event.ignore()

    def tip_at(self, point: QPointF) -> str:
        panels = enumerate(self.shown.panels if self.shown else ())
        return next((explanation(panel) for number, panel in panels if self.cell(number).contains(point)), "")

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            if (shown := self.shown) is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, panel in enumerate(shown.panels):
                if (cell := self.cell(number)).intersects(QRectF(event.rect())):
                    self._paint_panel(painter, shown, panel, cell.adjusted(0, 0, -GAP, 0))
                    if number + 1 < len(shown.panels):
                        x, y = cell.right() - GAP / 2, cell.center().y()
                        painter.setPen(pen(THEME.colors.faint, 1.5))
                        painter.drawPolyline([QPointF(x - 2, y - 5), QPointF(x + 2, y), QPointF(x - 2, y + 5)])
            if self.hasFocus():
                paint_focus_ring(painter, self.rect())

    def _paint_panel(self, painter: QPainter, shown: Panels, panel: LayerPanel, cell: QRectF) -> None:
        scene, lit = panel.scene, (self._selection.selected, self._selection.hovered)
        tints, dots = tints_of(shown.project.model, scene.planes), self._dots_of(shown)
        heading = QRectF(cell.left() + 4, 0, cell.width() + GAP - 6, scaled(TITLE))
        for text, color, is_bold in (
            (panel.title + "  ", THEME.colors.text, True),
            (panel.note, THEME.colors.muted, False),
        ):
            painter.setFont(font(12 if is_bold else 11, is_bold))
            painter.setPen(color)
            if painter.fontMetrics().horizontalAdvance(text) > heading.width():
                text = text.split(", ")[-1]
            heading.setLeft(painter.drawText(heading, FLAG.AlignVCenter, text).right())
        if len(scene.axes) == 3:
            box = BoxPainter(painter, self.camera, cell.adjusted(16, scaled(TITLE), 0, -8))
            box.walls()
            box.boundaries(scene, tints, [node for node in scene.planes if node in lit])
            pixels = box.contents(scene, dots)
            box.labels(scene.axes, with_ticks=False)
        else:
            area = cell.adjusted(scaled(16), scaled(TITLE) + 1, 0, -scaled(15))
            to_pixels = QTransform(area.width(), 0, 0, -area.height(), area.left(), area.bottom())
            painter.fillRect(area, THEME.colors.panel)
            if panel.regions is not None:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, panel.regions, QRectF(panel.regions.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            if panel.space.corners is not None:
                _paint_wheel(painter, panel.space.corners, shown.project.model.classes, to_pixels)
            dots.paint(painter, pixels := in_pixels(scene.places, to_pixels))
            for node, ends in scene.planes.items():
                is_output = panel.regions is not None
                painter.setPen(
                    pen(
                        tints[node],
                        2.5 if node in lit else 1.5 if is_output else 1,
                        dashed=not is_output and node not in lit,
                    )
                )
                painter.drawPolyline(polyline(ends, to_pixels))
            _label(painter, panel, area)
        self.pixels[panel.space.level] = pixels
        ring(painter, pixels[shown.points.rows == self._selection.row])

    def _dots_of(self, shown: Panels) -> Dots:
        size = 4 if min(self.cell(0).width(), self.height()) < 190 else 5.5
        return self._dots.get(shown.points, shown.project.data, size, self.devicePixelRatioF())


def explanation(panel: LayerPanel) -> str:
    scene = panel.scene
    if panel.space.corners is not None:
        return "Each corner is a class. The more probable a class is for a row, the nearer the row lies to its corner."
    if panel.space.directions and panel.space.cuts is not None:
        return f"{panel.title} has too many dimensions to draw. This flat view keeps all that decides the prediction."
    if panel.space.directions:
        return f"{panel.title} has too many dimensions to draw. This is the flat view in which the rows spread most."
    lines = [f"{panel.title}: each row is placed by {', '.join(axis.column for axis in scene.axes)}."]
    if scene.planes or len(scene.surface) or panel.regions is not None:
        lines.append("The next layer can only cut these points straight.")
    return " ".join(lines + ["Drag or use the arrow keys to turn it."] * (len(scene.axes) == 3))


def _paint_wheel(painter: QPainter, corners: Array, classes: Sequence[str], to_pixels: QTransform) -> None:
    painter.setPen(pen(faded(THEME.colors.faint, 0.6)))
    painter.drawPolyline(polyline(np.vstack([corners, corners[:1]]), to_pixels))
    painter.setFont(font(10))
    painter.setPen(THEME.colors.muted)
    area = to_pixels.mapRect(QRectF(0, 0, 1, 1))
    room = int(area.width() / (2.1 if len(corners) <= 4 else 4))
    for corner, name in zip(corners, classes if len(corners) <= MOST_CORNERS_NAMED else (), strict=False):
        text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
        centre, half = to_pixels.map(QPointF(*corner)), painter.fontMetrics().horizontalAdvance(text) / 2 + 1
        x = min(max(centre.x(), area.left() + half), area.right() - half)
        painter.drawText(
            QRectF(x - half, centre.y() + (-scaled(15) if corner[1] > 0.49 else 3), 2 * half, scaled(12)),
            FLAG.AlignCenter,
            text,
        )


def _label(painter: QPainter, panel: LayerPanel, area: QRectF) -> None:
    """Each axis has its name in the middle, between the round values nearest to its ends."""
    painter.setFont(font(10))
    painter.setPen(THEME.colors.muted)
    if (space := panel.space).directions or space.corners is not None:
        text = f"{space.kept:.0%} of the variance" if space.cuts is None else "as the output reads it"
        text = text if space.directions else "probabilities"
        painter.drawText(QRectF(area.left() - 10, area.bottom(), area.width() + 20, scaled(15)), FLAG.AlignCenter, text)
        return
    metrics = painter.fontMetrics()
    for axis, length, is_upright in zip(panel.scene.axes, (area.width(), area.height()), (False, True), strict=True):
        painter.save()
        painter.translate(area.bottomLeft())
        if is_upright:
            painter.rotate(-90)
            painter.translate(0, -scaled(15))
        name = metrics.elidedText(axis.column, Qt.TextElideMode.ElideRight, int(length))
        taken = painter.drawText(QRectF(0, 0, length, scaled(15)), FLAG.AlignCenter, name).adjusted(-4, 0, 4, 0)
        painter.setPen(faded(THEME.colors.muted, 0.75))
        marks = [] if axis.categories else ticks(axis, 5)
        for share, text in marks[:1] + marks[1:][-1:]:
            width = metrics.horizontalAdvance(text)
            box = QRectF(float(np.clip(share * length - width / 2, -6, length - width + 4)), 0, width + 1, scaled(15))
            if not box.intersects(taken):
                painter.drawText(box, FLAG.AlignCenter, text)
        painter.restore()
