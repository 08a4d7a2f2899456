"""Where each layer and node stands, and what is under the pointer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF

from nnbuilder.model.inputs import CategoryInput, DateInput
from nnbuilder.model.model import Model
from nnbuilder.model.pieces import column_runs, piece_groups
from nnbuilder.project.edits.gestures import Gap, Slot
from nnbuilder.ui.kit.theme import scaled

MARGIN = 10
TITLE_HEIGHT = 24
CONTROL_HEIGHT = 23
FOOTER_HEIGHT = 24
LABEL_HEIGHT = 16
NODE_SIZE = 60
SMALLEST_PITCH = 19
ABBREVIATED_PITCH = 25
SHOWN_AT_END = 2
LEAST_FOLDED = 3
WIDEST_PANEL, WIDEST_END_PANEL = 132, 156
LEAST_PANEL_FOR_CONTROLS = 52
LEAST_TAGGED_PANEL = 84


@dataclass(frozen=True)
class Node:
    id: int
    level: int
    index: int
    box: QRectF
    label: QRectF | None
    members: tuple[int, ...] = ()
    """If it stands for several inputs of one column, the ids of them all."""

    @property
    def outlet(self) -> float:
        """Where its edges leave: after its name, if that stands on its right."""
        return self.label.right() if self.label and self.label.left() > self.box.right() else self.box.right()


@dataclass(frozen=True)
class LayerColumn:
    level: int
    panel: QRectF
    nodes: tuple[Node, ...]
    count: int
    gap: QRectF | None
    """Where "… 3,060 more" goes."""


@dataclass(frozen=True, eq=False)
class Layout:
    columns: tuple[LayerColumn, ...]
    has_controls: bool

    @cached_property
    def nodes(self) -> dict[int, Node]:
        return {node.id: node for column in self.columns for node in column.nodes}

    def standing_for(self, node: int | None) -> Node | None:
        """The node with this id, or the group that it is in."""
        groups = (each for each in self.columns[0].nodes if node in each.members)
        return None if node is None else self.nodes.get(node) or next(groups, None)

    def node_at(self, point: QPointF) -> Node | None:
        column = self.column_at(point)
        nodes = column.nodes if column else ()
        return next((node for node in nodes if node.box.adjusted(-2, -2, 2, 2).contains(point)), None)

    def column_at(self, point: QPointF) -> LayerColumn | None:
        return next((column for column in self.columns if column.panel.contains(point)), None)

    def place_at(self, point: QPointF) -> Slot | Gap:
        """Every point is a place: the margins belong to the layers at the ends."""
        column = next((column for column in self.columns if point.x() <= column.panel.right()), self.columns[-1])
        if column.level > 0 and point.x() < column.panel.left():
            return Gap(column.level)
        below = (node.index for node in column.nodes if node.box.center().y() > point.y())
        return Slot(column.level, next(below, column.count))

    def gap_box(self, level: int) -> QRectF:
        left, right = self.columns[level - 1].panel, self.columns[level].panel
        width = min(right.left() - left.right() - 4, WIDEST_PANEL * 0.7)
        return QRectF((left.right() + right.left() - width) / 2, left.top(), width, left.height())


def lay_out(
    ids: Sequence[Sequence[int]],
    area: QRectF,
    zoom: float = 1.0,
    controls: bool = True,
    selected: int | None = None,
    groups: Sequence[tuple[int, ...]] = (),
    ranks: Mapping[int, int] | None = None,
    is_tagged: bool = False,
) -> Layout:
    """Fit the network into `area`. Layers too tall for it are abbreviated, but never hide the `selected` node.

    Each of the `groups` of ids stands as one node. Where `ranks` are given, the inputs with the lowest are shown.
    If the nodes are tagged with numbers, those have the first claim on the room beside them.
    """
    by_first = {group[0]: group for group in groups}
    selected = next((group[0] for group in groups if selected in group), selected)
    inner = area.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
    count, hidden = len(ids), sum(map(len, ids[1:-1]))
    room = inner.width() / (count + 0.24 * (count - 1) + 0.36)
    least = scaled(LEAST_PANEL_FOR_CONTROLS)
    if controls and room < least <= inner.width() / (count + 0.08 * (count - 1) + 0.36):
        room = least  # The gaps give way before the controls do.
    width, end_width = min(room, scaled(WIDEST_PANEL) * zoom), min(room * 1.18, scaled(WIDEST_END_PANEL) * zoom)
    between = min((inner.width() - 2 * end_width - (count - 2) * width) / (count - 1), 300 * zoom)
    left = inner.center().x() - (2 * end_width + (count - 2) * width + (count - 1) * between) / 2
    has_controls = controls and width >= least
    title, control, footer = map(scaled, (TITLE_HEIGHT, CONTROL_HEIGHT * has_controls, FOOTER_HEIGHT))
    columns = []
    for level, nodes in enumerate(ids):
        side = 1 if level == 0 else -1 if level == count - 1 else 0
        panel = QRectF(left, inner.top(), end_width if side else width, inner.height())
        top = title + control * {1: 1, 0: 2, -1: 3}[side]
        middle = panel.center().y() + (title + control * 2 - footer) / 2
        body = panel.adjusted(0, top, 0, -footer)
        column = _column(level, nodes, panel, body, middle, side, zoom, selected, by_first, None if level else ranks)
        columns.append(column if side or (is_tagged and width < scaled(LEAST_TAGGED_PANEL)) else _named(column, hidden))
        left = panel.right() + between
    return Layout(tuple(columns), has_controls)


def group_ids(model: Model, opened: str | None = None) -> list[tuple[int, ...]]:
    """The `groups` of a model: each column's pieces, and the many inputs of a category or a date unless it is open."""
    runs = column_runs(model.inputs, CategoryInput, DateInput)
    groups = piece_groups(model.inputs) + [run for column, run in runs if column != opened and len(run) >= LEAST_FOLDED]
    return [model.network.ids[0][group.start : group.stop] for group in groups]


def _column(
    level: int,
    ids: Sequence[int],
    panel: QRectF,
    body: QRectF,
    middle: float,
    side: int,
    zoom: float,
    selected: int | None,
    groups: Mapping[int, tuple[int, ...]],
    ranks: Mapping[int, int] | None,
) -> LayerColumn:
    """`side` is 1 for the inputs, -1 for the outputs, and 0 between."""
    folded = {node for group in groups.values() for node in group[1:]}
    standing = [index for index, node in enumerate(ids) if node not in folded]
    picked = _rows([ids[at] for at in standing], body.height(), selected, ranks)
    rows = [row if row is None else standing[row] for row in picked]
    largest = min(
        scaled(NODE_SIZE) * max(zoom, 1) ** 0.6 * (1.25 if panel.height() > 540 else 1), max(panel.width() - 4, 3)
    )
    label_height = scaled(LABEL_HEIGHT)
    pitch = min(body.height() / max(len(rows), 1), largest + label_height + 16)
    is_roomy = pitch >= label_height + 32 and panel.width() >= scaled(30)
    size = min(largest, pitch - label_height - 3) if is_roomy else min(largest, pitch - 3, 36)
    top = min(max(middle - pitch * len(rows) / 2, body.top()), body.bottom() - pitch * len(rows))
    # Without room below them, the names of inputs and outputs go beside them.
    is_beside = side != 0 and not is_roomy and panel.width() >= 64
    x = panel.center().x() + is_beside * side * (panel.width() - size - 10) / 2
    nodes, gap = [], None
    for row, index in enumerate(rows):
        cell = QRectF(panel.left(), top + row * pitch, panel.width(), pitch)
        if index is None:
            gap = cell
            continue
        box = QRectF(x - size / 2, cell.center().y() - (size + label_height * is_roomy) / 2, size, size)
        label = QRectF(panel.left() + 2, box.bottom() + 1, panel.width() - 4, label_height) if is_roomy else None
        if is_beside:
            label = cell.adjusted(4, 0, -size - 9, 0) if side > 0 else cell.adjusted(size + 9, 0, -4, 0)
        nodes.append(Node(ids[index], level, index, box, label, groups.get(ids[index], ())))
    return LayerColumn(level, panel, tuple(nodes), len(ids), gap)


def _named(column: LayerColumn, hidden: int) -> LayerColumn:
    """Hidden neurons with no room for their names below them have them on their right, if the layer is wide enough."""
    width, height = scaled(26 if hidden < 100 else 33 if hidden < 1000 else 40), scaled(LABEL_HEIGHT)
    if any(node.label or node.box.width() + width > column.panel.width() for node in column.nodes):
        return column
    labels = (QRectF(node.box.right() + 4, node.box.center().y() - height / 2, width, height) for node in column.nodes)
    return replace(column, nodes=tuple(replace(node, label=at) for node, at in zip(column.nodes, labels, strict=True)))


def _rows(ids: Sequence[int], height: float, selected: int | None, ranks: Mapping[int, int] | None) -> list[int | None]:
    """The index of the node in each row; None stands for those left out."""
    if len(ids) * scaled(SMALLEST_PITCH) <= height or len(ids) <= SHOWN_AT_END + 2:
        return list(range(len(ids)))
    if ranks:
        order = sorted(range(len(ids)), key=lambda row: (ids[row] != selected, ranks.get(ids[row], len(ranks))))
        return [*sorted(order[: max(int(height // scaled(ABBREVIATED_PITCH)) - 1, 1)]), None]
    head = list(range(max(int(height // scaled(ABBREVIATED_PITCH)) - SHOWN_AT_END - 1, 1)))
    tail = range(len(ids) - SHOWN_AT_END, len(ids))
    if selected in ids and head[-1] < (index := ids.index(selected)) < tail[0]:
        return [*head[:-1], None, index, *tail]
    return [*head, None, *tail]
