"""The diagram of the network that the drawing gives."""

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.model.names import node_name
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.plots.diagram.layout import MARGIN, lay_out
from nnbuilder.ui.plots.diagram.painter import Diagram, Looks
from nnbuilder.ui.plots.tags import paint_tag


class DiagramView(QWidget):
    def __init__(self, deducer: Deducer) -> None:
        super().__init__()
        self.setObjectName("draw_diagram")
        self.setAccessibleName("The deduced network")
        self.setMouseTracking(True)
        self.setMinimumHeight(170)
        self.diagram: Diagram | None = None
        self._deducer = deducer
        deducer.answered.connect(self._lay_out)
        deducer.lit_changed.connect(self.update)

    @shielded
    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        node = self.diagram.layout.node_at(event.position()) if self.diagram else None
        self._deducer.light(node.id if node and node.level else None)

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self._deducer.light(None)

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        answer, lit = self._deducer.answer, self._deducer.lit
        if self.diagram and answer and answer.model:
            with painting(self) as painter:
                if lit is not None and lit not in self.diagram.layout.nodes:
                    self._lay_out()
                model, tints = answer.model, answer.tints
                self.diagram.paint(painter, model, Looks(answer.pictures, lit, lit, tints=tints))
                # The reasoning calls neurons by name, so even those with no room below them need theirs.
                for node in self.diagram.layout.nodes.values():
                    if node.label is None and 0 < node.level < model.network.output_level:
                        place, color = QPointF(node.box.right() + scaled(16), node.box.center().y()), tints.get(node.id)
                        paint_tag(painter, place, node_name(model, node.level, node.index), color or THEME.colors.muted)

    def _lay_out(self) -> None:
        model = self._deducer.answer.model if self._deducer.answer else None
        area = QRectF(self.rect()).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
        lit = self._deducer.lit
        self.diagram = Diagram(model, lay_out(model.network.ids, area, controls=False, selected=lit)) if model else None
        self.update()
