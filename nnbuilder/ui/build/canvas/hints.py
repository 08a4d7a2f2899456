"""The words on the canvas that explain it: tooltips, and what to do with an empty layer."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnbuilder.explain.activity import DEAD, SATURATED
from nnbuilder.explain.equations import equation
from nnbuilder.model.names import UNBOUND, layer_name, node_name
from nnbuilder.model.pieces import group_at, input_name
from nnbuilder.model.units import in_raw_units
from nnbuilder.project.document import Project
from nnbuilder.ui.kit.theme import THEME, font, scaled
from nnbuilder.ui.plots.diagram.layout import LayerColumn, Layout
from nnbuilder.ui.plots.diagram.painter import FROZEN, MUTED, count_texts, mark_of
from nnbuilder.ui.state.selection import Edge

MARKS = {
    DEAD: "Dead: it gives 0 on every row tried, so it no longer learns.",
    SATURATED: "Saturated: nearly every row is where its curve is flat, so it learns slowly.",
    MUTED: "Muted: the next layer ignores it, and training leaves it alone.",
    FROZEN: "Frozen: training leaves its weights and bias alone.",
}


def tooltip_for(
    project: Project, target: int | Edge | None, column: LayerColumn | None, badges: Mapping[int, str] | None = None
) -> str:
    model, network = project.model, project.network
    if isinstance(target, tuple):
        source, neuron = map(network.find, target)
        if source and neuron and source[0] == 0 and group_at(model.inputs, source[1]):
            return f"{input_name(model, source[1])} → {node_name(model, *neuron)}: a curve. The Neuron tab draws it."
        if source and neuron:
            weight = in_raw_units(model).live_matrices[source[0]][source[1], neuron[1]]
            return f"{node_name(model, *source)} → {node_name(model, *neuron)}: weight {weight:.4g}"
    elif target is not None and (place := network.find(target)):
        if place[0] > 0:
            mark = mark_of(network, target, badges or {})
            return equation(model, *place) + (f"\n{MARKS[mark]}" if mark else "")
        if group_at(model.inputs, place[1]):
            return f"{input_name(model, place[1])}\nEach neuron makes a curve of them. Click to see the curves."
        if (name := node_name(model, *place)) == UNBOUND:
            return "This input has no column. Right-click it to give it one."
        return f"{name}\nRight-click to use another column, or a derived one such as x²."
    if column is None:
        return ""
    counts = count_texts(model, column.level)[0] + (" parameters: (inputs + 1) × neurons" if column.level else "")
    return f"{layer_name(model, column.level)}: {counts}"


def paint_empty_hints(painter: QPainter, layout: Layout) -> None:
    first, last = layout.columns[0], layout.columns[-1]
    hints = [
        (column.panel, f"Drop an {kind}\nhere")
        for column, kind in ((first, "Input"), (last, "Output"))
        if not column.count
    ]
    if len(layout.columns) == 2 and hints:
        hints.append(
            (layout.gap_box(1).adjusted(-scaled(30), 0, scaled(30), 0), "Drop a Hidden here\nto start a layer")
        )
    painter.setFont(font(12))
    for panel, text in hints:
        slot = QRectF(0, 0, 52, 52)
        slot.moveCenter(panel.center() + QPointF(0, 14))
        painter.setPen(QPen(QColor(THEME.colors.faint), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(slot, 10, 10)
        painter.setPen(THEME.colors.muted)
        painter.drawText(
            QRectF(panel.left(), slot.bottom() + 6, panel.width(), scaled(40)), Qt.AlignmentFlag.AlignHCenter, text
        )
