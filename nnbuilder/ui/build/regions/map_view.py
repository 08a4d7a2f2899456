"""The Map view: every row where the network sees it."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPainter, QTransform

from nnbuilder.data.splits import HELD_OUT
from nnbuilder.explain.row_map import RowMap, map_of
from nnbuilder.project.document import Project, data_of
from nnbuilder.ui.kit.controls import describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import Plot, in_pixels, pen, polyline
from nnbuilder.ui.plots.dots import DotsLayer, ring
from nnbuilder.ui.plots.points import Points, shown_rows
from nnbuilder.ui.plots.region_plot import dot_at
from nnbuilder.ui.plots.views import has_map
from nnbuilder.ui.render.node_pictures import class_indexes
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Job, Work

TIP = "Each row stands at its real prediction. Up and down is how rows differ most otherwise, in the last hidden layer."
CHANCES = (0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)


class MapView(Plot):
    def __init__(self, context: Context) -> None:
        super().__init__("Map")
        describe(self, "Map", TIP)
        self._session, self._live, self._selection = context.session, context.live, context.selection
        self.shown: tuple[Project, RowMap] | None = None
        self.add_layer(self._paint_regions, z=-2)
        self._dots, self._marks = DotsLayer(self, z=-1), self.add_layer(self._paint_marks)
        self.feed = Feed(self, self._session, self._plan, self._take, milliseconds=80, follows=self._live.framed)
        self._selection.row_changed.connect(self._repaint)

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.shown and self.shown[0].data is self._session.project.data:
            row_map = self.shown[1]
            is_hidden = (self.shown[0].split.roles[row_map.rows] == HELD_OUT) & (not THEME.shows_held_out)
            if (dot := dot_at(in_pixels(row_map.places, self.to_pixels()), event.position(), is_hidden)) is not None:
                self._selection.pick_row(int(row_map.rows[dot]))

    def _plan(self) -> Work | None:
        project, cut = self._live.frame.project, self._live.frame.cut
        if not (project.data and has_map(project, cut)):
            return None
        return partial(_mapped, project, cut.target_among(len(project.data.targets)), self.shown and self.shown[1])

    def _take(self, shown: tuple[Project, RowMap] | None) -> None:
        self.shown = shown
        if shown is None:
            self._dots.show_points(None, None, True, 0)
        else:
            project, row_map = shown
            across, up, rows = row_map.across, row_map.up, row_map.rows
            self.set_ranges(across.span, up.span)
            self.set_axis("bottom", across.column, across.categories)
            self.set_axis("left", up.column)
            self.axes["left"].setTicks(None if across.categories else [[]])
            if len(project.model.classes) == 2:
                ticks = [(math.log(chance / (1 - chance)), f"{100 * chance:g}%") for chance in CHANCES]
                self.axes["bottom"].setTicks([ticks])
            is_held_out = project.split.roles[rows] == HELD_OUT
            target = self._live.cut.target_among(len(data_of(project).targets))
            points = Points(rows, row_map.places, is_held_out, np.zeros(len(rows), np.intp), up, target)
            self._dots.show_points(points, project.data, True, 6 if len(rows) <= 800 else 4.5)
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()

    def _paint_regions(self, painter: QPainter, to_pixels: QTransform) -> None:
        painter.fillRect(to_pixels.mapRect(self.view_box.viewRect()), THEME.colors.panel)
        if self.shown and (row_map := self.shown[1]).boundaries:
            ends = pairwise((row_map.across.low, *row_map.boundaries, row_map.across.high))
            for (left, right), tint in zip(ends, class_indexes(self.shown[0]), strict=False):
                band = QRectF(QPointF(left, row_map.up.low), QPointF(right, row_map.up.high))
                painter.fillRect(to_pixels.mapRect(band), faded(THEME.colors.of_class(tint), 0.18))

    def _paint_marks(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self.shown:
            row_map = self.shown[1]
            painter.setPen(pen(THEME.colors.text, 1.8 if len(row_map.boundaries) == 1 else 0.6))
            for place in row_map.boundaries:
                painter.drawPolyline(polyline(np.column_stack([(place, place), row_map.up.span]), to_pixels))
            ring(painter, in_pixels(row_map.places[row_map.rows == self._selection.row], to_pixels))


def _mapped(project: Project, target: int, before: RowMap | None, job: Job) -> tuple[Project, RowMap] | None:
    rows = shown_rows(project.split)
    return (project, map_of(project, rows, target, before)) if len(rows) else None
