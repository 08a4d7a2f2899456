"""The timeline under the canvas: replay the run, see where it was edited, and pin it beside the next."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnbuilder.model.names import shape_text
from nnbuilder.project.edits.runs import pin_run, pins_of, replayed, stops, unpin_runs
from nnbuilder.project.history import History
from nnbuilder.ui.kit.controls import Button, Slider, Tips
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower

REPLAY_MILLISECONDS = 33
HANDLE_RADIUS = 7


class MarkedSlider(Slider):
    def __init__(self) -> None:
        super().__init__("Timeline", "Drag to replay the run. Train goes on from wherever you leave it.", 0, 0)
        self.history = History()
        Tips(self, lambda point: self.marks_at(point.x()))

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.history.marks:
            with painting(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(THEME.colors.warning))
                for x in {round(self._x_of(mark.epoch)) for mark in self.history.marks}:
                    painter.drawPolygon([QPointF(x - 3.5, 0), QPointF(x + 3.5, 0), QPointF(x, 5.5)])

    def marks_at(self, x: float) -> str:
        near = [mark for mark in self.history.marks if abs(self._x_of(mark.epoch) - x) <= 5]
        return "\n".join(f"Epoch {mark.epoch:,}: {mark.label}" for mark in near[-12:])

    def _x_of(self, epoch: int) -> float:
        return HANDLE_RADIUS + (self.width() - 2 * HANDLE_RADIUS) * epoch / max(self.history.last_epoch, 1)


class Timeline(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._session, self._trainer, self._live = context.session, context.trainer, context.live
        self._playing: object = None
        self.slider = MarkedSlider()
        self.play = Button("Replay", "Play the run again, in every view", self._toggle_replay, "quiet")
        Resizer(self, lambda: self.play.setFixedWidth(self.play.fontMetrics().horizontalAdvance("Replay") + 16))
        self.pin = Button("Pin run", "Keep this run's loss curve and score beside the next", self._pin, "quiet")
        self.unpin = Button("Unpin", "Take the pinned runs off the loss plot", self._unpin, "quiet")
        policy = self.unpin.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.unpin.setSizePolicy(policy)
        self.unpin.hide()
        self.setLayout(row(self.slider, self.play, self.pin, self.unpin, spacing=2))
        self._timer = QTimer(self, interval=REPLAY_MILLISECONDS)
        self._timer.timeout.connect(self._play_on)
        self.slider.moved.connect(self._scrub)
        self._trainer.state_changed.connect(self._stop_replay)
        self._session.interrupting.connect(self._stop_replay)
        Follower(self, self._refresh, self._session.changed)

    def _refresh(self) -> None:
        project = self._session.project
        history = project.history
        if history.marks or self.slider.history.marks:
            self.slider.update()
        self.slider.history = history
        earlier = sum(moment.epoch < history.epoch for moment in history.moments)
        last = len(history.moments) - 1 if history.epoch < history.last_epoch else earlier
        self.slider.show_value(earlier, last)
        for control in self.slider, self.play:
            control.setEnabled(last > 0)
        self.pin.setEnabled(history.epoch > 0)
        self.unpin.setVisible(bool(pins_of(project)))

    def _scrub(self, stop: int) -> None:
        self._stop_replay()
        self._go_to(stop, self.slider.gesture or self.slider)

    def _go_to(self, stop: int, gesture: object) -> None:
        self._trainer.pause()
        stop = min(stop, len(stops(self._session.project)) - 1)
        self._session.apply("Replay", partial(replayed, stop=stop), gesture)

    def _toggle_replay(self) -> None:
        if self._playing:
            self._stop_replay()
            return
        gesture = object()
        self._go_to(0 if self.slider.value() == self.slider.maximum() else self.slider.value(), gesture)
        self._playing = gesture
        self.play.setText("Stop")
        self._timer.start()

    def _play_on(self) -> None:
        if self.slider.value() == self.slider.maximum() or not self.isVisible():
            self._stop_replay()
        elif self._live.frame.project is self._session.project:
            self._go_to(self.slider.value() + 1, self._playing)

    def _stop_replay(self) -> None:
        self._playing = None
        self._timer.stop()
        self.play.setText("Replay")

    def _pin(self) -> None:
        model = self._session.project.model
        shape = shape_text(model) if len(model.layers) <= 6 else "deep"
        self._session.apply("Pin the run", partial(pin_run, caption=f"{shape}: {self._live.scores.headline}"))

    def _unpin(self) -> None:
        self._session.apply("Unpin the runs", unpin_runs)
