"""The weights between the nodes on show: sign by colour, size by width, and dashed if frozen."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import Network
from nnbuilder.model.model import Model
from nnbuilder.model.pieces import piece_groups
from nnbuilder.ui.kit.guard import is_svg
from nnbuilder.ui.kit.theme import THEME, faded
from nnbuilder.ui.plots.diagram.layout import Layout, Node
from nnbuilder.ui.state.selection import Edge

MOST_CURVED = 130
MOST_STRAIGHT = 420
"""Wide antialiased curves cost five times as much as thin lines, so a big network shows its strongest weights thin."""
MOST_EQUAL = 60
WIDEST = 5.0
SHADES = 4
REACH = 5
CURVE_SPAN = 4
"""A column spans about this many deviations, so a curve that swings this far is like a weight of 1."""


class Edges:
    """The geometry for one layout. Only the weights are read again on each paint."""

    def __init__(self, layout: Layout, model: Model) -> None:
        self._layout, network = layout, model.network
        self._pieces = {network.ids[0][group.start] for group in piece_groups(model.inputs)}
        self._gaps: list[tuple[list[Node], list[Node], tuple[Array, ...]]] = []
        shown = [
            {index: layout.nodes[node] for index, node in enumerate(ids) if node in layout.nodes} for ids in network.ids
        ]
        for sources, targets in pairwise(shown):
            places = np.ix_(np.array(list(sources), np.intp), np.array(list(targets), np.intp))
            self._gaps.append((list(sources.values()), list(targets.values()), places))
        count = sum(len(sources) * len(targets) for sources, targets, _ in self._gaps)
        self._is_curved, self._is_thicket = count <= MOST_CURVED, count > MOST_EQUAL
        self._paths: dict[Edge, QPainterPath] = {}

    def paint(self, painter: QPainter, network: Network, lit: int | Edge | None) -> None:
        """The edge that is `lit`, or the edges of the node that is, stand out from the rest."""
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for (sources, targets, places), matrix in zip(self._gaps, network.live_matrices, strict=True):
            weights = matrix[places]
            for row, source in enumerate(sources):
                if source.members:
                    members = matrix[source.index : source.index + len(source.members), places[1][0]]
                    weights[row] = _swings(members) if source.id in self._pieces else _strongest(members)
            if not weights.size:
                continue
            # Small weights look small, but a network of large ones still shows which are the larger.
            sizes = np.abs(weights) / max(np.abs(weights).max(), 2 if self._is_curved else 1e-9)
            if not self._is_curved:
                self._paint_thin(painter, sources, targets, weights, sizes, 0.3 if lit is not None else 1)
                if lit is None:
                    continue
            top = float(sizes.max()) or 1.0
            for source, row, row_sizes in zip(sources, weights.tolist(), sizes.tolist(), strict=True):
                for target, weight, size in zip(targets, row, row_sizes, strict=True):
                    is_lit = lit in (source.id, target.id, (source.id, target.id))
                    if self._is_curved or is_lit:
                        alpha = 0.95 if is_lit else 0.2 if lit is not None else self._alpha(size, top)
                        color = THEME.colors.of_sign(weight) if weight else THEME.colors.faint
                        width = 0.7 + size * (min(WIDEST, source.box.height() / 8, target.box.height() / 8) - 0.7)
                        stroke = QPen(faded(color, alpha), width, c=Qt.PenCapStyle.FlatCap)
                        if (source.id, target.id) in network.frozen:
                            stroke.setDashPattern([5 / width, 3 / width])
                        painter.setPen(stroke)
                        painter.drawPath(self.path((source.id, target.id)))

    def path(self, edge: Edge) -> QPainterPath:
        if edge not in self._paths:
            start, end = _ends(*(self._layout.nodes[node] for node in edge))
            bend = QPointF((end.x() - start.x()) * (0.5 if self._is_curved else 0), 0)
            self._paths[edge] = path = QPainterPath(start)
            path.cubicTo(start + bend, end - bend, end)
        return self._paths[edge]

    def at(self, point: QPointF) -> Edge | None:
        """The nearest edge, if one is within reach."""
        for sources, targets, _ in self._gaps:
            if sources and targets and (left := sources[0].outlet) < point.x() < (right := targets[0].box.left()):
                t = np.linspace(0, 1, 32)
                across = 1.5 * t * (1 - t) + t**3 if self._is_curved else t
                rise = np.interp(
                    (point.x() - left) / (right - left), across, t * t * (3 - 2 * t) if self._is_curved else t
                )
                starts, ends = (np.array([node.box.center().y() for node in nodes]) for nodes in (sources, targets))
                climb = ends - starts[:, None]
                distances = np.abs(starts[:, None] + rise * climb - point.y()) / np.hypot(1, climb / (right - left))
                row, column = np.unravel_index(distances.argmin(), distances.shape)
                return (sources[row].id, targets[column].id) if distances.min() <= REACH else None
        return None

    def _alpha(self, size: float, top: float) -> float:
        """Among many edges, the weak ones recede."""
        return 0.07 + 0.78 * (size / top) ** 1.5 if self._is_thicket else 0.45 + 0.35 * size

    def _paint_thin(
        self, painter: QPainter, sources: list[Node], targets: list[Node], weights: Array, sizes: Array, alpha: float
    ) -> None:
        groups: dict[tuple[str, int], list[QLineF]] = {}
        for place in np.argsort(-sizes, axis=None)[: max(MOST_STRAIGHT // len(self._gaps), 8)].tolist():
            row, column = divmod(place, len(targets))
            key = THEME.colors.of_sign(weights[row, column]), int(sizes[row, column] * (SHADES - 0.01))
            groups.setdefault(key, []).append(QLineF(*_ends(sources[row], targets[column])))
        # A hairline is fast, but fades in an enlarged picture.
        width = 1 if painter.deviceTransform().m11() > 2 or is_svg(painter) else 0
        for (color, shade), lines in reversed(groups.items()):
            painter.setPen(QPen(faded(color, alpha * ((shade + 1) / SHADES) ** 2), width))
            painter.drawLines(lines)


def _swings(pieces: Array) -> Array:
    """For each neuron, one weight that stands for its curve: how far that swings, with the sign of its overall rise."""
    heights = np.cumsum(pieces, axis=0)
    swings: Array = np.copysign(heights.max(0, initial=0) - heights.min(0, initial=0), heights[-1]) / CURVE_SPAN
    return swings


def _strongest(weights: Array) -> Array:
    return np.take_along_axis(weights, np.abs(weights).argmax(0)[None], axis=0).ravel()


def _ends(source: Node, target: Node) -> tuple[QPointF, QPointF]:
    return QPointF(source.outlet, source.box.center().y()), QPointF(target.box.left(), target.box.center().y())
