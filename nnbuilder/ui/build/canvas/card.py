"""The canvas in its pane, with zoom, and the epoch beneath it."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollArea

from nnbuilder.ui.build.canvas.every_layer import EveryLayer
from nnbuilder.ui.build.canvas.view import Canvas
from nnbuilder.ui.kit.controls import Button, Card, Readout, steady_width
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower

ZOOM_STEP = 1.3
MOST_ZOOM = 16.0


class ZoomArea(QScrollArea):
    """At a zoom of 1 the whole network fits. Zooming in makes room for larger pictures and more of each layer."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setWidget(canvas)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(320, 210)
        canvas.selection_moved.connect(self._reveal)

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = around or QPointF(self.viewport().width() / 2, 0)
        before, spot = self._canvas.size(), around - QPointF(self._canvas.pos())
        zoom = min(self._canvas.zoom * factor, MOST_ZOOM)
        self._canvas.zoom = zoom if zoom > 1.01 or factor > 1 else 1.0  # A pinch comes in very small steps.
        self._resize_canvas()
        self.horizontalScrollBar().setValue(round(spot.x() * self._canvas.width() / before.width() - around.x()))
        self.verticalScrollBar().setValue(round(spot.y() * self._canvas.height() / before.height() - around.y()))

    def fit(self) -> None:
        self.zoom_by(0)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_canvas()
        super().resizeEvent(event)

    @shielded
    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 240), event.position())
        else:
            super().wheelEvent(event)

    @shielded
    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), self.viewport().mapFromGlobal(event.globalPosition()))
            event.accept()
            return True
        return super().viewportEvent(event)

    def _resize_canvas(self) -> None:
        self._canvas.resize(self.maximumViewportSize() * self._canvas.zoom)

    def _reveal(self, point: QPoint) -> None:
        self.ensureVisible(point.x(), point.y(), 20, 20)


class CanvasCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__(name="network")
        self._session = session = context.session
        self.canvas = Canvas(context)
        self.area = ZoomArea(self.canvas)
        self.epoch = Readout("title")
        self.every_layer = EveryLayer(context, self)
        self.footer = row()
        """The room between the epoch and the zoom buttons."""
        zoom_in, zoom_out = (partial(self.area.zoom_by, step) for step in (ZOOM_STEP, 1 / ZOOM_STEP))
        context.actions.bind(zoom_in=zoom_in, zoom_out=zoom_out, zoom_to_fit=self.area.fit)
        zoom = row(
            Button("−", "Zoom out (Ctrl+−)", zoom_out, "quiet"),
            Button("+", "Zoom in (Ctrl++, Ctrl+wheel or a pinch)", zoom_in, "quiet"),
            Button("Fit", "Show the whole network (Ctrl+0)", self.area.fit, "quiet"),
            spacing=0,
        )
        bottom = row(self.epoch, margins=(12, 0, 8, 3))
        bottom.addLayout(self.footer, 1)
        bottom.addLayout(zoom)
        self.footer.addStretch()
        self.body.setContentsMargins(3, 2, 3, 3)
        self.body.setSpacing(0)
        self.body.addWidget(self.every_layer)
        self.body.addWidget(self.area, 1)
        self.body.addLayout(bottom)
        Follower(self, self._show_epoch, session.changed, THEME.changed)

    def _show_epoch(self) -> None:
        history = self._session.project.history
        kept = "" if history.best_epoch is None else f"{history.best_epoch:,} of "
        self.epoch.setText(f"Epoch {kept}{history.epoch:,}")
        # Room for four digits from the start, so that the timeline seldom shifts.
        widest = max(self.epoch.text(), "Epoch 0,000", key=len)
        self.epoch.setFixedWidth(steady_width(widest, self.epoch.fontMetrics()) + 8)
