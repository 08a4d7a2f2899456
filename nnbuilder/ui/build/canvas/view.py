"""The canvas: it shows the session's network, and turns the mouse and keys into edits."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from nnbuilder.model.pieces import group_at
from nnbuilder.project.edits.gestures import DataColumn, Dragged, Place, PlacedLayer, PlacedNode, Slot, drop
from nnbuilder.ui.build.canvas.commands import Commands
from nnbuilder.ui.build.canvas.header import LayerHeader
from nnbuilder.ui.build.canvas.hints import paint_empty_hints, tooltip_for
from nnbuilder.ui.build.canvas.mime import from_mime
from nnbuilder.ui.build.canvas.preview import DropPreview, paint_caption, paint_target, preview_of
from nnbuilder.ui.kit.controls import Tips, describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.keyboard import ARROWS, ENTER
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.plots.diagram.layout import CONTROL_HEIGHT, TITLE_HEIGHT, Layout, group_ids, lay_out
from nnbuilder.ui.plots.diagram.painter import Diagram, Looks, paint_slot
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.selection import Edge


class Canvas(QWidget):
    selection_moved = Signal(QPoint)
    node_menu_opening = Signal(QMenu, int)
    """A node's menu and its id, for others to add to."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        session, live, selection = context.session, context.live, context.selection
        self._session, self._live, self._selection, self._prominence = session, live, selection, context.prominence
        self._opened: str | None = None
        """The column whose many inputs stand apart."""
        self.commands = Commands(context)
        self.headers: list[LayerHeader] = []
        self.zoom = 1.0
        self._offers_controls, self._offers_counts, self._is_tagged = True, True, False
        self.preview: DropPreview | None = None
        self.badges: Mapping[int, str] = {}
        self._pressed: tuple[QPointF, Dragged] | None = None
        self._cursor = QPointF()
        self._backdrop: QPixmap | None = None
        self._backdrop_key = QRect(), 1.0
        self.setObjectName("canvas")
        describe(self, "Network", "Arrow keys select a node, Shift and an arrow moves it, and Delete removes it.")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.arrange()
        for signal in session.edited, THEME.changed, context.prominence.changed:
            signal.connect(self.arrange)
        for signal in selection.hover_changed, selection.annotations_changed, live.framed:
            signal.connect(self._update_network)
        selection.node_changed.connect(self._follow_selection)
        context.hiding.add(self._offer_controls, "building")
        context.hiding.add(self._offer_counts, "parameters")
        Tips(self, self._tip_at)

    def arrange(self) -> None:
        """Lay the network out again, after an edit or a resize."""
        project = self._session.project
        self.resting = self._lay_out(project.network.ids)
        """The layout without any hovering node, against which the pointer is tested."""
        self._place_headers()
        self._live.picture(frozenset(self.resting.nodes))
        self.preview = None
        self._show_layout(self.resting)

    def paint_diagram(self, painter: QPainter) -> None:
        """The network alone, without controls or highlights, for a picture to keep."""
        model = self._session.project.model
        layout = lay_out(
            model.network.ids, QRectF(self.rect()), self.zoom, controls=False, groups=group_ids(model, self._opened)
        )
        painter.fillRect(self.rect(), THEME.colors.surface)
        Diagram(model, layout).paint(painter, model, Looks(self._live.frame.pictures))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        model, selection, preview = self._session.project.model, self._selection, self.preview
        with painting(self) as painter:
            self._paint_backdrop(painter)
            if preview:
                paint_target(painter, preview, self.resting)
            hovered = None if preview else selection.hovered
            looks = Looks(self._live.frame.pictures, hovered, selection.selected, selection.annotations, self.badges)
            self.diagram.paint_network(painter, model, looks)
            if preview and isinstance(preview.dragged, PlacedNode):
                paint_slot(painter, QRectF(self._cursor - QPointF(20, 20), self._cursor + QPointF(20, 20)))
            if preview and preview.text:
                within = QRectF(self.visibleRegion().boundingRect())
                paint_caption(painter, preview.text, self._cursor, within, preview.is_refused)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    @shielded
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(from_mime(event.mimeData()) is not None)

    @shielded
    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if dragged := from_mime(event.mimeData()):
            self._hover_with(dragged, event.position())
            event.acceptProposedAction()

    @shielded
    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._end_drag()

    @shielded
    def dropEvent(self, event: QDropEvent) -> None:
        if dragged := from_mime(event.mimeData()):
            self._drop(dragged, event.position())
            event.acceptProposedAction()

    @shielded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        node, column = self.resting.node_at(point), self.resting.column_at(point)
        self._selection.select(node.id if node else None)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if node:
            self._pressed = point, PlacedNode(node.id)
        elif column and self._is_on_title(point):
            self._pressed = point, PlacedLayer(column.level)

    @shielded
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None:
            self._selection.hover(target := self._target_at(point))
            can_drag = isinstance(target, int) or self._is_on_title(point)
            self.setCursor(Qt.CursorShape.OpenHandCursor if can_drag else Qt.CursorShape.ArrowCursor)
        elif self.preview or (point - self._pressed[0]).manhattanLength() >= QApplication.startDragDistance():
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._hover_with(self._pressed[1], point)

    @shielded
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed and self.preview:
            self._drop(self._pressed[1], event.position())
        self._end_drag()

    @shielded
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.open_menu(event.position())

    @shielded
    def leaveEvent(self, event: QEvent) -> None:
        self._selection.hover(None)

    @shielded
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        selected = self.resting.standing_for(self._selection.selected)
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        self.open_menu(selected.box.center() if by_key and selected else QPointF(event.pos()))

    def open_menu(self, point: QPointF) -> QMenu | None:
        node, column = self.resting.node_at(point), self.resting.column_at(point)
        if column is None:
            return None
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        if node:
            self._selection.select(node.id)
            self.node_menu_opening.emit(menu, node.id)
            self.commands.fill_node_menu(menu, node.level, node.index)
        self.commands.fill_layer_menu(menu, column.level)
        menu.popup(self.mapToGlobal(point.toPoint()))
        return menu

    @shielded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        is_shifted = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        if key in ARROWS and is_shifted and modifiers & Qt.KeyboardModifier.ControlModifier:
            if ARROWS[key][0]:
                self.commands.move_layer(ARROWS[key][0])
        elif key in ARROWS:
            (self.commands.move_node if is_shifted else self.commands.select_next)(*ARROWS[key])
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            (self.commands.remove_layer if is_shifted else self.commands.remove_node)()
        elif key in ENTER and (selected := self.resting.standing_for(self._selection.selected)):
            self.open_menu(selected.box.center())
        elif key == Qt.Key.Key_Escape:
            self._end_drag()
            self._selection.select(None)
            event.ignore()
        else:
            event.ignore()

    @shielded
    def focusInEvent(self, event: QFocusEvent) -> None:
        by_key = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if by_key and self._selection.selected is None:
            self.commands.select_next(1, 0)

    def _tip_at(self, point: QPointF) -> str:
        target, model = self._target_at(point), self._session.project.model
        node = self.resting.standing_for(target[0] if isinstance(target, tuple) else target)
        if node and node.members and not group_at(model.inputs, node.index):
            return f"{self.diagram.name_of(node.id)}: one node stands for all its inputs. Click it to open them."
        column = self.resting.column_at(point) if self._offers_counts else None
        return tooltip_for(self._session.project, target, column, self.badges)

    def _offer_counts(self, is_offered: bool) -> None:
        self._offers_counts = is_offered
        self.arrange()

    def _offer_controls(self, is_offered: bool) -> None:
        self._offers_controls = is_offered
        self.arrange()

    def _lay_out(self, ids: tuple[tuple[int, ...], ...]) -> Layout:
        model, selected = self._session.project.model, self._selection.selected
        groups, ranks = group_ids(model, self._opened), self._prominence.ranks(model, self._opened)
        area, self._is_tagged = QRectF(self.rect()), bool(self._selection.annotations)
        return lay_out(ids, area, self.zoom, self._offers_controls, selected, groups, ranks, self._is_tagged)

    def _show_layout(self, layout: Layout) -> None:
        self.diagram = Diagram(self._session.project.model, layout)
        self._backdrop = None
        self.update()

    def _update_network(self) -> None:
        if self._is_tagged != bool(self._selection.annotations):
            self.arrange()
        # Leaving the headers out spares their widgets a repaint on every frame.
        region = QRegion(self.rect())
        for header in self.headers:
            region -= QRegion(header.geometry() if header.isVisible() else QRect())
        self.update(region)

    def _paint_backdrop(self, painter: QPainter) -> None:
        visible, ratio = self.visibleRegion().boundingRect(), self.devicePixelRatioF()
        if self._backdrop is None or (visible, ratio) != self._backdrop_key:
            self._backdrop, self._backdrop_key = QPixmap(visible.size() * ratio), (visible, ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(THEME.colors.surface)
            with QPainter(self._backdrop) as backdrop:
                backdrop.translate(-visible.topLeft())
                self.diagram.paint_panels(backdrop, self._session.project.model, {}, self._offers_counts)
                if self.preview is None:
                    paint_empty_hints(backdrop, self.resting)
        painter.drawPixmap(visible.topLeft(), self._backdrop)

    def _place_headers(self) -> None:
        columns = self.resting.columns if self.resting.has_controls else ()
        self.headers += [LayerHeader(self._session, level, self) for level in range(len(self.headers), len(columns))]
        for header in self.headers[len(columns) :]:
            header.hide()
        for header, column in zip(self.headers, columns, strict=False):
            panel = column.panel
            width = min(panel.width() - 2, scaled(112))
            rows = header.show_project(self._session.project, width)
            top, height = panel.top() + scaled(TITLE_HEIGHT) + 1, rows * scaled(CONTROL_HEIGHT)
            header.setGeometry(QRectF(panel.center().x() - width / 2, top, width, height).toRect())
            header.show()

    def _follow_selection(self) -> None:
        # A click must not shift the nodes, so only a selection that is out of sight, or opens a column, changes them.
        selected, place, before = self._selection.selected, self._selection.selected_place, self._opened
        model = self._session.project.model
        if place is None or place[0] == 0:
            self._opened = source.column if place and (source := model.inputs[place[1]]) else None
        is_regrouped = before != self._opened and group_ids(model, before) != group_ids(model, self._opened)
        if is_regrouped or (selected is not None and not self.resting.standing_for(selected)):
            self.arrange()
        if node := self.resting.standing_for(selected):
            self.selection_moved.emit(node.box.center().toPoint())
            self.setAccessibleDescription(tooltip_for(self._session.project, selected, None, self.badges))
        self.update()

    def _target_at(self, point: QPointF) -> int | Edge | None:
        node = self.resting.node_at(point)
        return node.id if node else self.diagram.edges.at(point)

    def _is_on_title(self, point: QPointF) -> bool:
        column = self.resting.column_at(point)
        is_hidden = column is not None and 0 < column.level < len(self.resting.columns) - 1
        return is_hidden and point.y() <= self.resting.columns[0].panel.top() + scaled(TITLE_HEIGHT)

    def _place_at(self, point: QPointF) -> Place:
        return self.resting.place_at(point) if self.visibleRegion().boundingRect().contains(point.toPoint()) else None

    def _hover_with(self, dragged: Dragged, point: QPointF) -> None:
        self._cursor, place = point, self._place_at(point)
        if self.preview is None or (self.preview.dragged, self.preview.place) != (dragged, place):
            slow = self._slow_label(dragged, place)
            self.preview = (
                DropPreview(dragged, place, slow) if slow else preview_of(self._session.project, dragged, place)
            )
            self._show_layout(self._lay_out(self.preview.ids) if self.preview.ids else self.resting)
        self.update()

    def _drop(self, dragged: Dragged, point: QPointF) -> None:
        self._hover_with(dragged, point)
        preview = self.preview
        self._end_drag()
        if preview and (slow := self._slow_label(dragged, preview.place)):
            self._session.apply_slow(slow, lambda project: drop(project, dragged, preview.place).project)
        elif preview and not preview.is_idle:
            self._session.commit(partial(drop, dragged=dragged, place=preview.place))
        self.setFocus()

    def _slow_label(self, dragged: Dragged, place: Place) -> str:
        """A new target means reading the whole table, which a large one must not do under the pointer."""
        is_target = isinstance(place, Slot) and place.level == self._session.project.network.output_level
        is_slow = is_target and self._session.has_large_table
        return f"Predict {dragged.name}" if isinstance(dragged, DataColumn) and is_slow else ""

    def _end_drag(self) -> None:
        had_preview, self.preview, self._pressed = self.preview, None, None
        self.unsetCursor()
        if had_preview:
            self._show_layout(self.resting)
