"""Painting a network. It holds no truth of its own, so any view can show any model with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.network import Network
from nnbuilder.explain.activity import SATURATED
from nnbuilder.model.inputs import PieceInput
from nnbuilder.model.model import Model
from nnbuilder.model.names import UNBOUND, counted, layer_name, node_name
from nnbuilder.model.pieces import input_name
from nnbuilder.model.units import Units, units_of
from nnbuilder.project.edits.weights import is_neuron_frozen
from nnbuilder.ui.kit.guard import is_svg
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.diagram.edges import Edges
from nnbuilder.ui.plots.diagram.layout import FOOTER_HEIGHT, MARGIN, TITLE_HEIGHT, Layout, Node
from nnbuilder.ui.plots.tags import Chips, paint_tag, tag_box
from nnbuilder.ui.render.shading import neuron_colors
from nnbuilder.ui.state.selection import Edge

CENTRE = Qt.AlignmentFlag.AlignCenter
MUTED, FROZEN = "muted", "frozen"
BROKEN_LINE = (0.15, 0.75), (0.35, 0.35), (0.6, 0.6), (0.85, 0.22)
TAG_SHARES = 0.22, 0.3, 0.38, 0.46, 0.54, 0.62, 0.7, 0.78


@dataclass(frozen=True)
class Looks:
    """What a diagram shows besides the model."""

    pictures: Mapping[int, QImage] = field(default_factory=dict)
    hovered: int | Edge | None = None
    selected: int | None = None
    annotations: Mapping[int | Edge, str] = field(default_factory=dict)
    badges: Mapping[int, str] = field(default_factory=dict)
    """A word, such as "dead", over a node."""
    tints: Mapping[int, str] = field(default_factory=dict)
    """Border colours, beyond those of the first layer."""


class Diagram:
    """A model's shape in a layout. The layout may hold ids that the model lacks, which are drawn as empty slots."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self.layout = layout
        self.edges = Edges(layout, model)
        self.tags = Chips(QRectF())
        """The annotations, as they were last painted."""
        self._annotations: Mapping[int | Edge, str] = {}
        network = model.network
        self._places = {
            node: (level, index)
            for level, ids in enumerate(network.ids)
            for index, node in enumerate(ids)
            if node in layout.nodes
        }
        self._names = {node: node_name(model, *place) for node, place in self._places.items()}
        self._groups = {node.id for node in layout.columns[0].nodes if node.members}
        self._names |= {node: self._group_name(model, node) for node in self._groups & set(self._places)}
        self._units = [units_of(model, level) for level in range(1, len(network.ids))]
        self._tints = neuron_colors(network.ids[1], THEME.colors) if network.output_level > 1 else {}

    def paint(self, painter: QPainter, model: Model, looks: Looks) -> None:
        self.paint_panels(painter, model, looks.tints)
        self.paint_network(painter, model, looks)

    def paint_panels(self, painter: QPainter, model: Model, tints: Mapping[int, str], counts: bool = True) -> None:
        """The part that training does not change."""
        colors = THEME.colors
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for column in self.layout.columns:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.panel))
            painter.drawRoundedRect(column.panel, 8, 8)
            panel = column.panel
            title = QRectF(panel.left(), panel.top() + 2, panel.width(), scaled(TITLE_HEIGHT))
            spill = panel.width() * 0.08
            footer = panel.adjusted(-spill, panel.height() - scaled(FOOTER_HEIGHT), spill, 0)
            painter.setFont(font(13 if panel.width() > scaled(60) else 11, bold=True))
            first_that_fits(painter, title, colors.text, *self._titles(model, column.level))
            painter.setFont(font(12 if panel.width() > scaled(110) else 11))
            if counts or not column.level:
                first_that_fits(painter, footer, colors.muted, *count_texts(model, column.level))
            for node in column.nodes:
                if node.label and node.id in self._places:
                    self._paint_name(painter, node, node.label, tints.get(node.id) or self._tints.get(node.id))

    def paint_network(self, painter: QPainter, model: Model, looks: Looks) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.edges.paint(painter, model.network, looks.hovered)
        for column in self.layout.columns:
            for node in column.nodes:
                if node.id in self._places:
                    self._paint_node(painter, model, node, looks)
                else:
                    paint_slot(painter, node.box)
            if column.gap:
                more, room = column.count - sum(len(node.members) or 1 for node in column.nodes), column.gap.width()
                text = f"… {more:,} more" if room > scaled(70) else f"+{more:,}" if room > scaled(36) else "⋮"
                paint_tag(painter, column.gap.center(), text, THEME.colors.muted)
        # A group has no one value, and nor have its edges.
        tags = looks.annotations.items()
        self._paint_annotations(
            painter, {at: text for at, text in tags if (at if isinstance(at, int) else at[0]) not in self._groups}
        )

    def name_of(self, node: int) -> str:
        return self._names[node]

    def _group_name(self, model: Model, node: int) -> str:
        source, count = model.inputs[index := self._places[node][1]], len(self.layout.nodes[node].members)
        return (
            input_name(model, index)
            if source is None or isinstance(source, PieceInput)
            else f"{source.column} ({count:,})"
        )

    def _titles(self, model: Model, level: int) -> list[str]:
        name = layer_name(model, level)
        short = {"Input": "In", "Output": "Out"}.get(name, f"H{level}")
        if self.layout.has_controls or level == 0:
            return [name, short]
        activation = ACTIVATIONS[model.network.activations[level - 1]].label
        return [f"{name} · {activation}", f"{short} · {activation}", name, short]

    def _paint_node(self, painter: QPainter, model: Model, node: Node, looks: Looks) -> None:
        colors, box, name = THEME.colors, node.box, self._names[node.id]
        tint = looks.tints.get(node.id) or self._tints.get(node.id)
        is_muted, radius = node.id in model.network.muted, box.width() * 0.2
        if looks.selected in (node.id, *node.members):
            painter.setPen(QPen(QColor(colors.accent), 2))
            painter.setBrush(QColor(colors.accent_soft))
            margin = 3 if box.width() > 30 else 2.5
            painter.drawRoundedRect(box.adjusted(-margin, -margin, margin, margin), radius + margin, radius + margin)
        width = (2 if tint else 1) * (0.75 if box.width() < 30 else 1) + 1.5 * (node.id == looks.hovered)
        style = Qt.PenStyle.DashLine if name == UNBOUND else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(tint or (colors.text if node.id == looks.hovered else colors.faint)), width, style))
        picture = None if name == UNBOUND or is_muted else looks.pictures.get(node.id)
        if node.members:
            is_pieces = isinstance(model.inputs[self._places[node.id][1]], PieceInput)
            _paint_pile(painter, box, radius, picture, is_pieces)
            return
        _fill_with(painter, picture, box, radius)
        painter.drawRoundedRect(box, radius, radius)
        level, index = self._places[node.id]
        if level and box.width() > 24:
            _paint_bias(painter, box, _shown_bias(model.network.matrices[level - 1], self._units[level - 1], index))
        if mark := mark_of(model.network, node.id, looks.badges):
            _paint_mark(painter, box, mark)

    def _paint_name(self, painter: QPainter, node: Node, label: QRectF, tint: str | None) -> None:
        colors, name, is_below = THEME.colors, self._names[node.id], label.top() > node.box.bottom()
        side = CENTRE if is_below else Qt.AlignmentFlag.AlignRight if node.level == 0 else Qt.AlignmentFlag.AlignLeft
        painter.setFont(font(12 if is_below else 11, bold=bool(tint)))
        painter.setPen(tint or (colors.faint if name == UNBOUND else colors.muted))
        # A long name of a column ends in its unit, and that of a category in its value.
        cut = Qt.TextElideMode.ElideRight if len(name) > 24 and " = " not in name else Qt.TextElideMode.ElideMiddle
        is_hidden = 0 < node.level < len(self.layout.columns) - 1
        shown = name if is_hidden else painter.fontMetrics().elidedText(name, cut, int(label.width()))
        painter.drawText(
            label, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, shown
        )

    def _paint_annotations(self, painter: QPainter, annotations: Mapping[int | Edge, str]) -> None:
        if annotations != self._annotations:
            self._annotations, self.tags = annotations, self._place_tags(annotations)
        self.tags.paint(painter)

    def _place_tags(self, annotations: Mapping[int | Edge, str]) -> Chips:
        """Nodes come first, from the output back. An edge's tag takes the first place that covers no tag or name."""
        nodes, columns = self.layout.nodes, self.layout.columns
        area = columns[0].panel.united(columns[-1].panel).adjusted(-MARGIN, 0, MARGIN, 0)
        tags = Chips(area)
        for node in (node for column in reversed(columns) for node in column.nodes if node.id in annotations):
            tags.place(annotations[node.id], THEME.colors.text, _clear_of_label(node, annotations[node.id]))
        tags.avoid(self._name_box(node) for node in nodes.values() if node.label and node.id in self._names)
        for edge, text in annotations.items():
            if isinstance(edge, tuple) and edge[0] in nodes and edge[1] in nodes:
                # Edges cross in the middle of a gap, so their tags start from the end where they lie apart.
                sources, neurons = (columns[nodes[node].level].count for node in edge)
                shares = (1 - share if neurons >= sources else share for share in TAG_SHARES)
                tags.place(text, THEME.colors.muted, map(self.edges.path(edge).pointAtPercent, shares), 10)
        return tags

    def _name_box(self, node: Node) -> QRectF:
        assert node.label is not None
        spare = max(node.label.width() - tag_box(self._names[node.id], 12).width() + 4, 0) / 2
        return node.label.adjusted(spare, 2, -spare, -2) if node.label.top() > node.box.bottom() else node.label


def mark_of(network: Network, node: int, badges: Mapping[int, str]) -> str:
    """The word on a neuron that does not learn as the others do."""
    if node in network.muted:
        return MUTED
    is_frozen = bool(network.frozen) and node not in network.ids[0] and is_neuron_frozen(network, node)
    return FROZEN if is_frozen else badges.get(node, "")


def count_texts(model: Model, level: int) -> list[str]:
    """A layer's footer, from the fullest form to the shortest."""
    neurons = model.layers[level]
    if level == 0:
        return [counted(neurons, "input"), f"{neurons:,}"]
    inputs = model.layers[level - 1]
    total = f"{(inputs + 1) * neurons:,}"
    formula = f"({inputs:,} + 1) × {neurons:,} = {total}"
    return [formula, formula.replace(" ", ""), total]


def first_that_fits(painter: QPainter, box: QRectF, color: str, *texts: str) -> None:
    metrics = painter.fontMetrics()
    painter.setPen(color)
    painter.drawText(box, CENTRE, next((text for text in texts if metrics.horizontalAdvance(text) <= box.width()), ""))


def paint_slot(painter: QPainter, box: QRectF) -> None:
    painter.setPen(QPen(QColor(THEME.colors.accent), 1.5, Qt.PenStyle.DashLine))
    painter.setBrush(faded(THEME.colors.accent, 0.08))
    painter.drawRoundedRect(box, box.width() * 0.2, box.width() * 0.2)


def _paint_pile(painter: QPainter, box: QRectF, radius: float, picture: QImage | None, is_pieces: bool) -> None:
    """A pile of cards. The top one has a broken line for pieces, and otherwise the column's picture."""
    step, outline = max(box.width() * 0.07, 1.5), painter.pen()
    painter.setBrush(QColor(THEME.colors.surface))
    for depth in 2, 1, 0:
        card = box.adjusted(depth * step, (2 - depth) * step, (depth - 2) * step, -depth * step)
        painter.setPen(QPen(QColor(THEME.colors.faint), 0.8) if depth else outline)
        if not (depth or is_pieces):
            _fill_with(painter, picture, card, radius * 0.8)
        painter.drawRoundedRect(card, radius * 0.8, radius * 0.8)
    if is_pieces:
        painter.setPen(QPen(QColor(THEME.colors.accent), 1.2 + box.width() / 60))
        painter.drawPolyline([card.topLeft() + QPointF(x * card.width(), y * card.height()) for x, y in BROKEN_LINE])


def _paint_mark(painter: QPainter, box: QRectF, mark: str) -> None:
    if box.width() > scaled(30):  # Near the top, clear of any annotation.
        paint_tag(painter, QPointF(box.center().x(), box.top() + scaled(9)), mark, THEME.colors.muted, 10)
    else:
        word = "!" if box.width() < 14 else "flat" if mark == SATURATED else mark
        paint_tag(painter, box.center(), word, THEME.colors.muted, 8)


def _clear_of_label(node: Node, text: str) -> list[QPointF]:
    """Places for a node's tag. One that is wider than the node reaches away from a name beside it."""
    box, middle = tag_box(text), node.box.center()
    if node.label is None or node.label.top() > node.box.bottom():
        step = QPointF(0, min(box.height(), node.box.height() / 2))
        return [middle, middle - step, middle + step]
    spill = max(box.width() - node.box.width(), 0) / 2
    return [middle + QPointF(spill if node.level == 0 else -spill, 0)]


@np.errstate(all="ignore")
def _shown_bias(matrix: Array, units: Units, index: int) -> float:
    """As the equation gives it, in the data's units."""
    bias = float(units.raw(matrix[:, index], index)[-1])
    return 0.0 if math.isnan(bias) else bias


def _paint_bias(painter: QPainter, box: QRectF, bias: float) -> None:
    """A dot where the edges come in, which shows the bias as they show the weights."""
    radius = 2 + min(abs(bias), 2) * box.width() / 50
    painter.setPen(QPen(QColor(THEME.colors.surface), 1))
    painter.setBrush(QColor(THEME.colors.of_sign(bias) if bias else THEME.colors.faint))
    painter.drawEllipse(QPointF(box.left(), box.center().y()), radius, radius)


def _fill_with(painter: QPainter, picture: QImage | None, box: QRectF, radius: float) -> None:
    """Set the brush for a node. An SVG cannot stretch a brush, so there the picture is drawn through a mask."""
    if picture and is_svg(painter):
        mask = QPainterPath()
        mask.addRoundedRect(box, radius, radius)
        painter.save()
        painter.setClipPath(mask)
        painter.drawImage(box, picture)
        painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setBrush(_picture_brush(picture, box) if picture else QColor(THEME.colors.surface))


def _picture_brush(picture: QImage, box: QRectF) -> QBrush:
    # A brush repeats, so the picture reaches a little past the box to keep its far edge from bleeding in.
    brush, across, down = QBrush(picture), box.width() / (picture.width() - 1), box.height() / (picture.height() - 1)
    brush.setTransform(QTransform(across, 0, 0, down, box.left() - across / 2, box.top() - down / 2))
    return brush
