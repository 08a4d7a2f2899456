"""The Loss pane: the training and held-out curves."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from nnbuilder.engine.calls import Array
from nnbuilder.engine.heads import HEADS
from nnbuilder.model.units import has_scaled_targets
from nnbuilder.project.edits.runs import pins_of
from nnbuilder.project.kept import KeptRun
from nnbuilder.ui.kit.controls import Button, Card, describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.score_pair import ScorePair
from nnbuilder.ui.kit.text_size import Resizer
from nnbuilder.ui.kit.theme import THEME, faded, font, scaled
from nnbuilder.ui.plots.base import Plot, pen, polyline
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.live import Live
from nnbuilder.ui.state.session import Session

SMALLEST_LOSS = 1e-12


class LossCard(Card):
    def __init__(self, session: Session, live: Live) -> None:
        super().__init__("Loss", "loss")
        self._session, self._live = session, live
        self.log = Button("log", "Show the loss on a logarithmic scale", self._refresh, "quiet")
        self.log.setCheckable(True)
        self.header.addWidget(self.log)
        self.scores = ScorePair(self, 272)
        self.plot = Plot("Loss against epoch")
        Resizer(self, lambda: self.plot.axes["left"].setWidth(scaled(40)))
        self._ticks: list[tuple[float, str]] = []
        self.curves: list[Array] = []
        """Training, then held out: epochs and losses as they are drawn."""
        self.pins: list[KeptRun] = []
        self._pinned_curves: list[Array] = []
        self._layer = self.plot.add_layer(self._paint)
        self.body.addWidget(self.plot, 1)
        Follower(self, self._refresh, live.scored, THEME.changed)

    def _refresh(self) -> None:
        project, (scored, *scores) = self._session.project, self._live.scores
        history, (training, held_out) = project.history, (score and loss_text(score.loss) for score in scores)
        self.scores.show_texts(
            [f"training {training}", f"train {training}", training] if training else [],
            [f"held out {held_out}", held_out] if held_out else [],
        )
        head = HEADS.get(project.network.activations[-1], HEADS["linear"])
        is_scaled = has_scaled_targets(project.model)
        self.title.setText("Scaled loss" if is_scaled else "Loss")
        if (
            tip := f"The {head.loss_name}{' of the scaled target' * is_scaled} after each epoch"
        ) != self.plot.accessibleDescription():
            describe(self.plot, "Loss against epoch", tip)
        points = history.curve
        if scored is project and scores[0] and history.epoch == history.last_epoch and history.best_epoch is None:
            # After an edit, the curves end at the loss that the weights have now.
            points = np.vstack([points, [history.epoch, *(score.loss if score else np.nan for score in scores)]])
        self.curves = [self.on_scale(points[:, [0, column]]) for column in (1, 2)]
        self.pins, column = pins_of(project), 2 if len(project.split.held_out) else 1
        self._pinned_curves = [self.on_scale(pin.losses[:, [0, column]]) for pin in self.pins]
        self._fit_ranges()
        self._layer.update()

    @shielded
    def resizeEvent(self, event: object) -> None:
        if self.curves:
            self._fit_ranges()

    def on_scale(self, curve: Array) -> Array:
        """The finite points of a curve, where the plot's scale puts them."""
        curve = curve[np.isfinite(curve[:, 1])]
        if self.log.isChecked():
            curve[:, 1] = np.log10(np.maximum(curve[:, 1], SMALLEST_LOSS))
        return curve

    def _fit_ranges(self) -> None:
        # Ranges move in round steps, so the axes hold still and need no repaint on most frames.
        epochs, losses = np.concatenate([*self.curves, *self._pinned_curves]).T
        is_log, axis = self.log.isChecked(), self.plot.axes["left"]
        if is_log:
            low = math.floor(losses.min()) if len(losses) else -2
            up = float(low), float(max(math.ceil(losses.max()) if len(losses) else 0, low + 1))
            ticks = [
                (float(power), f"{10.0**power:g}") for power in range(low, int(up[1]) + 1, int(up[1] - low) // 4 + 1)
            ]
        else:
            up = 0.0, round_up(losses.max() if len(losses) else 1)
            ticks = [(share * up[1], f"{share * up[1]:.3g}") for share in (0, 0.5, 1)]
        if self.plot.height() < scaled(19 + 15 * len(ticks)):  # Or they would run into one another.
            ticks = [ticks[0], ticks[-1]]
        if ticks != self._ticks:
            self._ticks = ticks
            axis.setTicks([ticks])
        margin = 0.02 * (up[1] - up[0])
        self.plot.set_ranges((0, 1.04 * round_up(epochs.max(initial=20))), (up[0] - margin, up[1] + margin))

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        colors, history = THEME.colors, self._session.project.history
        area, right = to_pixels.mapRect(self.plot.view_box.viewRect()), self.plot.view_box.viewRange()[0][1]
        painter.setPen(pen(colors.border))
        for level, _ in self._ticks:
            painter.drawPolyline(polyline(np.array([(0, level), (right, level)]), to_pixels))
        if (shown := history.best_epoch or history.epoch) < history.last_epoch:
            painter.setPen(pen(colors.muted, dashed=True))
            now = to_pixels.map(QPointF(shown, 0)).x()
            painter.drawLine(QPointF(now, area.top()), QPointF(now, area.bottom()))
        painter.setFont(font(11))
        for number, (pin, curve) in enumerate(zip(self.pins, self._pinned_curves, strict=True)):
            color = colors.neurons[(1, 3, 4)[number]]
            painter.setPen(pen(faded(color, 0.8), 1.2, dashed=True))
            painter.drawPolyline(polyline(curve, to_pixels))
            painter.setPen(color)
            painter.drawText(
                QRectF(area).adjusted(0, 2 + scaled(13) * number, 0, 0), Qt.AlignmentFlag.AlignRight, pin.pin
            )
        for curve, color in reversed(list(zip(self.curves, (colors.accent, colors.held_out), strict=False))):
            painter.setPen(pen(color, 1.6))
            painter.drawPolyline(polyline(curve, to_pixels))


def loss_text(loss: float) -> str:
    return f"{loss:,.{3 if loss < 100 else 0}f}" if 0.001 <= loss < 1e6 else f"{loss:.1e}" if loss else "0"


def round_up(value: float) -> float:
    """The next round number."""
    decade = 10.0 ** math.floor(math.log10(max(value, SMALLEST_LOSS)))
    return next((step * decade for step in (1, 1.5, 2, 3, 4, 6, 8) if step * decade >= value), 10 * decade)
