"""Painted over the flat plot: the boundaries of one layer, the side of the selected neuron, and a curve's pieces."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.explain.neuron_boundaries import Pieces
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name
from nnbuilder.ui.build.regions.marks import Focus, Marks, make_marks
from nnbuilder.ui.build.regions.piece_tiles import MOST_OVERLAID, PieceTiles
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.base import in_pixels, pen, polyline
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.plots.tags import Chips
from nnbuilder.ui.render.frames import Curves
from nnbuilder.ui.render.shading import neuron_colors
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Work

BAND = 8
"""How many pixels beside a first-layer neuron's line show its side. Shading it all would hide the classes."""


def tints_of(model: Model, nodes: Mapping[int, object]) -> dict[int, str]:
    """Hidden neurons are told apart within their layer, and an output has the colour of the decision boundary."""
    tints = dict.fromkeys(nodes, THEME.colors.text)
    for ids in model.network.ids[1:-1]:
        if not tints.keys().isdisjoint(ids):
            tints |= neuron_colors(ids, THEME.colors)
    return tints


class Overlay(QObject):
    def __init__(self, context: Context, plot: RegionPlot) -> None:
        super().__init__(plot)
        live, selection = context.live, context.selection
        self._plot, self._live, self._selection = plot, live, selection
        self._level = 1
        self.marks: Marks | None = None
        self.tiles = PieceTiles(selection)
        self._layer = plot.add_layer(self._paint, z=0.5)
        plot.name_more = self._name
        # While training, the next frame repaints the plot anyway.
        self._repaint = QTimer(self, singleShot=True, interval=20)
        self._repaint.timeout.connect(self._update)
        live.framed.connect(self._repaint.stop)
        signals = selection.hover_changed, selection.node_changed
        self.feed = Feed(plot, context.session, self._plan, self._take, *signals, milliseconds=25, follows=live.framed)

    def show_level(self, level: int) -> None:
        self._level = level
        self._plot.shows_lines = level == 1
        self._update()
        self.feed.poke()

    def _update(self) -> None:
        self._layer.update()

    def _plan(self) -> Work | None:
        project, cut = self._live.frame.project, self._live.frame.cut
        focus = Focus.of(project.model, self._level, self._selection)
        is_plain = focus.level in (1, project.network.output_level) and not focus.lit
        return (
            None if is_plain or not cut.shown or not project.model.kinds else partial(make_marks, project, cut, focus)
        )

    def _take(self, marks: Marks | None) -> None:
        if marks or self.marks:
            self.marks = marks
            self._repaint.start()
        tiled = marks.pieces if marks and marks.pieces and _are_tiled(marks.pieces) else None
        if marks and tiled:
            self.tiles.show_pieces(marks.model, tiled)
        self.tiles.setVisible(tiled is not None)

    @property
    def _fitting(self) -> Marks | None:
        """The marks, unless they are for other axes than the plot has by now."""
        frame = self._plot.frame
        return self.marks if self.marks and frame and frame.cut.axes == self.marks.cut.axes else None

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        if (marks := self._fitting) is None:
            return
        focus, tints = marks.focus, tints_of(marks.model, marks.boundaries)
        if marks.side and focus.selected is not None:
            side, tint = _path(self._plot.stretched(marks.side), to_pixels), tints[focus.selected]
            if focus.selected in marks.model.network.ids[1]:
                painter.save()
                painter.setClipPath(side, Qt.ClipOperation.IntersectClip)
                painter.setPen(pen(faded(tint, 0.35), 2 * BAND))
                self._plot.draw(painter, marks.boundaries[focus.selected], to_pixels)
                painter.restore()
            else:
                _shade(painter, side, tint)
        for node, curves in marks.boundaries.items():
            width = 2.5 if node in focus.lit else 1.5 if len(marks.boundaries) <= 4 else 1
            alpha = 0.5 if focus.lit and node not in focus.lit else 1
            painter.setPen(pen(faded(tints[node], alpha), width, dashed=width == 1.5))
            self._plot.draw(painter, curves, to_pixels)
        if marks.pieces:
            self._paint_pieces(painter, marks, marks.pieces, to_pixels)

    def _paint_pieces(self, painter: QPainter, marks: Marks, pieces: Pieces, to_pixels: QTransform) -> None:
        axis, focus, tints = marks.cut.axes[0], marks.focus, tints_of(marks.model, pieces.curves)
        base = np.array([(axis.low, pieces.base), (axis.high, pieces.base)])
        painter.setPen(pen(THEME.colors.muted, 1, dashed=True))
        painter.drawPolyline(polyline(base, to_pixels))
        if focus.selected is not None and focus.selected in pieces.curves:
            outline = np.vstack([pieces.curves[focus.selected], base[::-1]])
            _shade(painter, _path([outline], to_pixels), tints[focus.selected])
        is_any_lit = not pieces.curves.keys().isdisjoint(focus.lit)
        for node, curve in _overlaid(pieces, focus).items():
            width = 2.5 if node in focus.lit else 1.5
            painter.setPen(pen(faded(tints[node], 0.45 if is_any_lit and node not in focus.lit else 1), width))
            painter.drawPolyline(polyline(curve, to_pixels))

    def _name(self, names: Chips, to_pixels: QTransform) -> None:
        if (marks := self._fitting) is None:
            return
        model = marks.model
        if marks.pieces:
            ends = np.array([(marks.cut.axes[0].high, marks.pieces.base), (marks.cut.axes[0].low, marks.pieces.base)])
            names.place_along("bias", THEME.colors.muted, in_pixels(ends, to_pixels))
            tints = tints_of(model, marks.pieces.curves)
            for node, curve in _overlaid(marks.pieces, marks.focus).items():
                if place := model.network.find(node):
                    names.place_along(node_name(model, *place), tints[node], in_pixels(curve, to_pixels))
        # The plot names the first layer's lines itself.
        own = {node: each for node, each in marks.boundaries.items() if not self._plot.has_line(node)}
        self._plot.name_lines(model, own, tints_of(model, own), to_pixels)


def _are_tiled(pieces: Pieces) -> bool:
    return len(pieces.curves) > MOST_OVERLAID


def _overlaid(pieces: Pieces, focus: Focus) -> dict[int, Array]:
    return {node: curve for node, curve in pieces.curves.items() if node in focus.lit or not _are_tiled(pieces)}


def _path(outlines: Curves, to_pixels: QTransform) -> QPainterPath:
    path = QPainterPath()
    for outline in outlines:
        path.addPolygon(polyline(outline, to_pixels))
    return path


def _shade(painter: QPainter, path: QPainterPath, color: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillPath(path, faded(color, 0.16))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
