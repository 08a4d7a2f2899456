"""The Neuron tab: the selected node's equation, weights, picture and activation."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from nnbuilder.explain.activity import Spread, spread_of
from nnbuilder.explain.equations import equation
from nnbuilder.model.model import Model
from nnbuilder.model.names import node_name
from nnbuilder.model.pieces import group_at, input_name
from nnbuilder.model.units import is_scaled
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.project.edits.sums import can_be_typed, set_sum
from nnbuilder.project.edits.weights import Weights, is_neuron_frozen
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.neuron.equation import INSET, EquationView
from nnbuilder.ui.build.tabs.neuron.figures import Curve, NeuronPicture
from nnbuilder.ui.build.tabs.neuron.tools import set_frozen, set_muted
from nnbuilder.ui.build.tabs.neuron.weights import WeightList
from nnbuilder.ui.build.tabs.neuron.words import input_equation, remark
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Check, Readout
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.render.shading import neuron_colors
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed, Follower
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Work

HEADER_HEIGHT = 60
FIGURE_SHARE = 0.18


class NeuronTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("neuron_tab")
        self._session, self._selection, self._live = context.session, context.selection, context.live
        self._regions = regions
        self.node: int | None = None
        self.equation, self.remark = EquationView(), Readout("small")
        self.weights = WeightList(context.session, context.trainer, context.selection)
        self.picture, self.curve = NeuronPicture(), Curve()
        self.mute = Check("Mute", "The next layer ignores this neuron, which keeps its weights")
        self.freeze = Check("Freeze", "Training leaves this neuron's weights and bias alone")
        for check, switch in (self.mute, set_muted), (self.freeze, set_frozen):
            check.setObjectName(check.text().lower())
            check.clicked.connect(lambda is_on, switch=switch: switch(self._session, self.node, is_on))
        self.remark.setMinimumHeight(18)
        heading = column(
            self.equation, row(self.remark, self.mute, self.freeze, spacing=12, margins=(INSET, 0, 0, 0)), spacing=0
        )
        body = row(self.weights, self.picture, self.curve, spacing=8)
        body.setStretch(0, 1)
        self.content.setLayout(column(heading, body, spacing=5, margins=(8, 4, 10, 3)))
        signals = context.selection.node_changed, context.live.cut_changed, THEME.changed
        Feed(self, context.session, self._plan, self._show_spread, *signals, rest=3)
        Follower(self, self._show_picture, context.live.framed)
        Follower(self, self._show_remark, self._regions.view_changed)

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(min(self.height() - scaled(HEADER_HEIGHT), self.width() * FIGURE_SHARE), 40)
        for figure in self.picture, self.curve:
            figure.setFixedWidth(round(side * figure.aspect))

    def _place(self) -> tuple[int, int] | None:
        """With nothing selected, the first neuron."""
        sizes = self._session.project.model.layers
        return self._selection.selected_place or next(
            ((level, 0) for level in range(1, len(sizes)) if sizes[level]), None
        )

    def _plan(self) -> Work | None:
        project, place = self._session.project, self._place()
        model, network = project.model, project.network
        node = network.ids[place[0]][place[1]] if place else None
        if node != self.node:
            self.node, self.curve.spread = node, None
            self.curve.update()
        self.say("" if place else "Drop nodes onto the canvas, then click one to see its equation and its weights.")
        self.weights.show_weights(Weights.of(model, *place) if place else None)
        if place is None or node is None:
            return None
        level, index = place
        is_hidden = 0 < level < network.output_level
        color = neuron_colors(network.ids[1], THEME.colors)[node] if is_hidden and level == 1 else THEME.colors.accent
        write = partial(equation, model, level, index) if level else lambda terms: input_equation(model, index)
        name = node_name(model, level, index) if level else input_name(model, index)
        take = partial(self._take_sum, model, node) if can_be_typed(model, level) else None
        self.equation.show_equation(name, color, write, take)
        self.mute.setVisible(is_hidden)
        self.mute.setChecked(node in network.muted)
        self.freeze.setVisible(level > 0)
        self.freeze.setChecked(level > 0 and is_neuron_frozen(network, node))
        for figure in self.picture, self.curve:  # A group of pieces has no one value. Its curves take the room.
            figure.setVisible(level > 0 or not group_at(model.inputs, index))
        self.picture.color = self.curve.color = color
        self.curve.activation = network.activations[level - 1] if level else None
        self._show_picture()
        self._show_remark()
        return lambda job: spread_of(project, level, index)

    def _take_sum(self, typed_for: Model, neuron: int, text: str) -> bool:
        session = self._session
        now = session.project.model
        if (now.network.ids, now.inputs) != (typed_for.network.ids, typed_for.inputs):
            return True  # Another network has come meanwhile, as when a file has been read.
        edit = partial(set_sum, neuron=neuron, text=text)
        is_taken = session.apply("Type a neuron's sum", edit)
        if is_taken and is_scaled(session.project.model) and neuron in session.project.network.ids[1]:
            off = partial(session.apply_slow, "Switch scaling off", partial(with_settings, scaling="off"))
            words = "The other tabs show these weights as they are for scaled inputs."
            session.notify(Notice(words, {"Switch scaling off": off}, is_problem=False))
        return is_taken

    def _show_picture(self) -> None:
        self.picture.show_image(None if self.node is None else self._live.frame.pictures.get(self.node))

    def _show_spread(self, spread: Spread | None) -> None:
        self.curve.spread = spread if spread and spread.node == self.node else None
        self.curve.update()
        self._show_remark()

    def _show_remark(self) -> None:
        if place := self._place():
            plot = self._regions.plot
            has_line = not plot.isHidden() and (plot.shows_lines or self._selection.selected is not None)
            axes = len(self._live.cut.shown) * has_line
            self.remark.setText(remark(self._session.project.model, *place, self.curve.spread, axes))
