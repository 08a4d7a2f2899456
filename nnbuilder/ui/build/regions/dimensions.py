"""Adds the other views, the layer selector and the collapsed equation to the Decision regions pane."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from nnbuilder.explain.equations import is_linear
from nnbuilder.explain.neuron_boundaries import MOST_PIECES, has_pieces, is_straight
from nnbuilder.model.names import layer_name, node_name
from nnbuilder.ui.build.regions.collapsed_equation import CollapsedEquation
from nnbuilder.ui.build.regions.marks import MOST_SHEETS, PIECES, Focus
from nnbuilder.ui.build.regions.overlay import Overlay, tints_of
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.kit.controls import Choice
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.legend import Entry
from nnbuilder.ui.plots.views import FLAT, MAP, PAD, SOLID
from nnbuilder.ui.render.frames import MOST_LINES
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower

if TYPE_CHECKING:
    from nnbuilder.ui.build.regions.map_view import MapView
    from nnbuilder.ui.build.regions.solid_view import SolidView
    from nnbuilder.ui.plots.drawing_pad import Pad


class Dimensions(QObject):
    def __init__(self, context: Context, card: RegionsCard) -> None:
        super().__init__(card)
        self._context, self._card = context, card
        self._session, self._live, self._selection = context.session, context.live, context.selection
        self._shape: object = None
        self._chosen_level: int | None = None
        self._level = 1
        self.overlay = Overlay(context, card.plot)
        self.selector = Choice(
            "Layer on the plot", "Which layer's boundaries are drawn: where each neuron's sum is zero", "pill"
        )
        self.selector.setObjectName("layer_selector")
        self.selector.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.selector.chosen.connect(self._choose_level)
        self.equation = CollapsedEquation(context)
        card.add_view(SOLID, lambda: self.solid)
        card.add_view(MAP, lambda: self.row_map)
        card.add_view(PAD, lambda: self.pad)
        card.legend_row.addWidget(self.selector)
        card.under_plot.insertWidget(0, self.equation)
        card.under_plot.insertWidget(0, self.overlay.tiles)
        self._session.opened.connect(self._start_afresh)
        Follower(card, self._follow, self._session.edited, self._live.cut_changed, card.view_changed, THEME.changed)
        Follower(card, self._explain, self._selection.node_changed)

    @cached_property
    def solid(self) -> "SolidView":
        from nnbuilder.ui.build.regions.solid_view import SolidView

        return SolidView(self._context)

    @cached_property
    def row_map(self) -> "MapView":
        from nnbuilder.ui.build.regions.map_view import MapView

        return MapView(self._context)

    @cached_property
    def pad(self) -> "Pad":
        from nnbuilder.ui.plots.drawing_pad import Pad

        return Pad(self._context)

    def _start_afresh(self) -> None:
        self._shape = self._chosen_level = None

    def _choose_level(self, level: int) -> None:
        is_output = level == self._session.project.network.output_level
        self._chosen_level = -1 if is_output else level
        self._offer_levels()

    def _follow(self) -> None:
        model, cut = self._session.project.model, self._live.cut
        network = model.network
        shape = network.ids, network.activations, model.inputs, model.output, cut, self._card.view, THEME.colors
        if shape != self._shape:
            self._shape = shape
            self.equation.setVisible(is_linear(model))
            self._offer_levels()

    def _offer_levels(self) -> None:
        model, cut = self._session.project.model, self._live.cut
        output, is_space = model.network.output_level, self._card.view == SOLID and len(cut.columns) > 2
        options = (
            {PIECES: "Some pieces" if model.layers[-2] > MOST_PIECES else "Pieces"} if has_pieces(model, cut) else {}
        )
        is_flat = is_straight(model, cut.solid if is_space else cut)
        for level in range(1, output):
            is_bent = len(cut.shown) > 1 and (level > 1 or not is_flat)
            shapes = (("lines", "curves"), ("planes", "surfaces"))[is_space][is_bent]
            some = "Some " if model.layers[level] > (MOST_SHEETS if is_space and is_bent else MOST_LINES) else ""
            options[level] = f"{some}{layer_name(model, level)} {shapes}"
        options[output] = "Output only"
        chosen = output if self._chosen_level == -1 else self._chosen_level
        # A few of a wide layer's lines would say nothing, and hide the data.
        usual = PIECES if PIECES in options else 1 if model.layers[1] <= MOST_LINES else output
        level = self._level = chosen if chosen is not None and chosen in options else usual
        self.selector.offer(options, level)
        self.selector.setVisible(output > 1 and bool(model.kinds) and self._card.view != MAP)
        self.overlay.show_level(level)
        if self._card.view == SOLID:
            self.solid.show_level(level)
        self._explain()

    def _explain(self) -> None:
        """Tell the legend what the surface or the shading stands for."""
        model, cut, entries = self._session.project.model, self._live.cut, []
        node = Focus.of(model, self._level, self._selection).selected
        if self._card.view == SOLID and len(cut.columns) > 2 and model.network.activations[-1] == "linear":
            entries.append(Entry("average prediction", THEME.colors.accent, "line"))
        elif self._card.view == FLAT and node is not None and (place := model.network.find(node)) and place[0] > 1:
            is_piece = self._level == PIECES and place[0] == model.network.output_level - 1
            meaning = "adds this" if is_piece else "wins" if place[0] == model.network.output_level else "fires"
            entries.append(Entry(f"{node_name(model, *place)} {meaning}", tints_of(model, {node: ()})[node], "patch"))
        self._card.explain_lines(entries)
