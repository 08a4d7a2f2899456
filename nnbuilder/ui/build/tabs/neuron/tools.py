"""What can be done to a neuron from anywhere: moving its line, muting and freezing it, and seeing if it is stuck."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from nnbuilder.explain.activity import conditions
from nnbuilder.project.document import Project
from nnbuilder.project.edits.lines import can_turn, has_lines, nudge_line, tilt_line
from nnbuilder.project.edits.weights import freeze_neuron, is_neuron_frozen, mute
from nnbuilder.project.slices import Slice
from nnbuilder.ui.build.canvas.view import Canvas
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.neuron.line_tool import LineTool
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Work
from nnbuilder.ui.state.session import Session

MARK_MILLISECONDS = 400
MOVE, TURN = "Move a line", "Turn a line"
LineEdit = Callable[[Project, Slice, int], Project]
LINE_KEYS: list[tuple[str, str, str, LineEdit]] = [
    ("Move up or right", "Alt+Up", MOVE, partial(nudge_line, share=0.02)),
    ("Move down or left", "Alt+Down", MOVE, partial(nudge_line, share=-0.02)),
    ("Turn anticlockwise", "Alt+Left", TURN, partial(tilt_line, degrees=5)),
    ("Turn clockwise", "Alt+Right", TURN, partial(tilt_line, degrees=-5)),
]


def set_muted(session: Session, neuron: int, muted: bool) -> None:
    session.apply("Mute a neuron" if muted else "Unmute a neuron", partial(mute, neuron=neuron, muted=muted))


def set_frozen(session: Session, neuron: int, frozen: bool) -> None:
    label = "Freeze a neuron" if frozen else "Unfreeze a neuron"
    session.apply(label, partial(freeze_neuron, neuron=neuron, frozen=frozen))


class NeuronTools(QObject):
    def __init__(self, context: Context, canvas: Canvas, regions: RegionsCard) -> None:
        super().__init__(canvas)
        self._session, self._selection, self._live = context.session, context.selection, context.live
        self._canvas = canvas
        self.lines = LineTool(context, regions)
        self._line_actions: dict[QAction, str] = {}
        for text, keys, label, edit in LINE_KEYS:
            action = QAction(text, self, shortcut=QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
            action.triggered.connect(partial(self._change_line, label, edit))
            canvas.addAction(action)
            self._line_actions[action] = label
        self._canvas.node_menu_opening.connect(self._fill_menu)
        Feed(canvas, self._session, self._plan_marks, self._show_marks, milliseconds=MARK_MILLISECONDS, rest=4)

    def _change_line(self, label: str, edit: LineEdit, *_: object) -> None:
        """With nothing selected it is the first neuron, as in the Neuron tab."""
        first, cut = next(iter(self._session.project.network.ids[1]), None), self._live.cut
        neuron = first if self._selection.selected is None else self._selection.selected
        if neuron is None or not cut.shown or not has_lines(self._session.project.model):
            self._session.notify(Notice("Select a first-layer neuron that has a line on the plot."))
        else:
            self._session.apply(label, lambda project: edit(project, cut, neuron), gesture=label)

    def _fill_menu(self, menu: QMenu, node: int) -> None:
        model, cut = self._session.project.model, self._live.cut
        network = model.network
        level, _ = network.find(node) or (0, 0)
        if level == 0:
            return
        switches = [("Mute", node in network.muted, set_muted)] if level < network.output_level else []
        for text, is_on, switch in [*switches, ("Freeze", is_neuron_frozen(network, node), set_frozen)]:
            action = menu.addAction(text, partial(switch, self._session, node, not is_on))
            action.setCheckable(True)
            action.setChecked(is_on)
        if level == 1 and cut.shown and has_lines(model):
            actions = [action for action, label in self._line_actions.items() if label == MOVE or can_turn(model, cut)]
            menu.addMenu("Line").addActions(actions)
        menu.addSeparator()

    def _plan_marks(self) -> Work:
        project = self._session.project
        return lambda job: conditions(project)

    def _show_marks(self, marks: dict[int, str] | None) -> None:
        if (marks or {}) != self._canvas.badges:
            self._canvas.badges = marks or {}
            self._canvas.update()
