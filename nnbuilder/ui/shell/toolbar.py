"""The strip along the top: Train, Step, Reset, the pace, the modes and Export."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from nnbuilder.ui.kit.controls import Button, Label, Segmented, Slider, describe
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, row
from nnbuilder.ui.kit.text_size import fix_width
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.shell.actions import MODES
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.pacing import FULL_SPEED, WATCH

PACES = (2, 8, 30, WATCH, 180, 350, 700, 1_500, FULL_SPEED)
ROOMY = 1_100
PACE_TIP = "How fast training runs. Data that is slow anyway is never held back."


class Toolbar(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("toolbar")
        self._trainer = trainer = context.trainer
        run = context.actions.run
        self._icons = {is_running: _icon(is_running) for is_running in (False, True)}
        self.train = Button("Train", "Train, or pause (Space or F5)", partial(run, "train"), "primary")
        fix_width(self.train, 92)
        self.step = Button("Step", "Train for one epoch (Ctrl+T)", partial(run, "step"))
        self.reset = Button("Reset", "Go back to the starting weights of this seed (Ctrl+R)", partial(run, "reset"))
        self.pace = Slider("Pace", PACE_TIP, 0, len(PACES) - 1)
        self.pace.setFixedWidth(96)
        self.pace.moved.connect(self._set_pace)
        self.pace.setValue(PACES.index(WATCH))
        self.modes = Segmented({mode.id: (mode.title, mode.tip) for mode in MODES})
        self.modes.chosen.connect(context.places.show)
        self.export = Button(
            "Export weights…", "Save the weights and their scaling as JSON (Ctrl+E)", partial(run, "export_weights")
        )
        self.all_panes = Button("Show all panes", "Bring back the other panes (Esc)", partial(run, "all_panes"))
        self.all_panes.hide()
        self._pace = QWidget()
        self._ends = Label("Watch", "small"), Label("Full speed", "small")
        self._pace.setLayout(row(self._ends[0], self.pace, self._ends[1], margins=(12, 0, 0, 0)))
        self._hiding = context.hiding
        for name, part in {"step": self.step, "reset": self.reset, **self.modes.buttons}.items():
            context.hiding.add(part.setVisible, name)
        for name in "pace", "export":
            context.hiding.add(lambda _: self._fit(), name)
        parts = self.train, self.step, self.reset, self._pace, STRETCH, self.modes, STRETCH, self.export, self.all_panes
        self.setLayout(row(*parts, margins=(11, 6, 10, 7)))
        self.setMinimumWidth(1)  # It makes itself fit, and so must not hold the window wide.
        THEME.changed.connect(self._fit)
        trainer.state_changed.connect(self._show_state)
        self._show_state()

    def show_alone(self, is_alone: bool) -> None:
        """With one pane alone, the way back takes the place of the modes."""
        self.modes.setVisible(not is_alone)
        self.all_panes.setVisible(is_alone)
        self._fit()

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Without room the pace loses its words, then Export is left to the File menu, and then the pace goes."""
        room, hidden, is_alone = self.width(), self._hiding.hidden, not self.all_panes.isHidden()
        for end in self._ends:
            end.setVisible(is_alone or room >= scaled(ROOMY))
        self.export.setVisible(not is_alone and "export" not in hidden and room >= scaled(590) + 400)
        self._pace.setVisible("pace" not in hidden and (is_alone or room >= scaled(490) + 360))

    def _set_pace(self, position: int) -> None:
        rate = self._trainer.pace.epochs_per_second = PACES[position]
        describe(
            self.pace,
            "Pace",
            f"{'Full speed' if rate == FULL_SPEED else f'Up to {rate:g} epochs a second'}. {PACE_TIP}",
        )

    def _show_state(self) -> None:
        is_running = self._trainer.state == "training"
        self.train.setText(" Pause" if is_running else " Train")
        self.train.setAccessibleName(self.train.text().strip())
        self.train.setIcon(self._icons[is_running])


def _icon(is_pause: bool) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("white"))
        if is_pause:
            painter.drawRects([QRectF(9, 8, 11, 32), QRectF(28, 8, 11, 32)])
        else:
            painter.drawPolygon([QPointF(10, 7), QPointF(41, 24), QPointF(10, 41)])
    return QIcon(picture)
