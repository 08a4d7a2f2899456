"""The Learning tab: the gradient in each layer, and the loss over two weights."""

from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent

from nnbuilder.engine.calls import Array
from nnbuilder.engine.training import check_weights
from nnbuilder.errors import Refusal
from nnbuilder.explain.equations import weight_name
from nnbuilder.explain.gradient_sizes import GradientSizes, fading_text
from nnbuilder.explain.loss_surface import (
    LossSurface,
    Pair,
    moved_to,
    path_of,
    places_of,
    reach_for,
    some_weights,
    usual_pair,
)
from nnbuilder.model.names import counted
from nnbuilder.model.units import is_scaled
from nnbuilder.project.document import Project
from nnbuilder.project.edits.weights import Weight
from nnbuilder.project.run import obstacle
from nnbuilder.ui.build.loss import loss_text
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.grip import Grip
from nnbuilder.ui.build.tabs.learning.gradient_plot import GradientPlot
from nnbuilder.ui.build.tabs.learning.surface_plot import Relief, SurfacePlot
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Choice, Label, Readout
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.runner import Work

MOST_LISTED = 200


class LearningTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("learning_tab")
        self._session, self._selection = context.session, context.selection
        self.pair: Pair | None = None
        self._selected = context.selection.selected
        self._listed: object = None
        self._measured: tuple[object, GradientSizes] = None, GradientSizes()
        self._grip = Grip(self, context.session, context.trainer)
        self.gradients, self.surface = GradientPlot(), SurfacePlot()
        self.verdict, self.note = Readout("small"), Readout("small", right=True)
        self.across = Choice("Weight across", "The weight that runs across the map", "pill")
        self.up = Choice("Weight upward", "The weight that runs up the map", "pill")
        for axis, choice in enumerate((self.across, self.up)):
            choice.setObjectName(f"surface_{'xy'[axis]}")
            choice.chosen.connect(partial(self._choose, axis))
        self.surface.pressed.connect(self._take_hold)
        self.surface.moved.connect(self._move)
        self.surface.released.connect(self._grip.release)
        left = column(row(Label("Size of the gradient", "title"), self.verdict, spacing=8), self.gradients, spacing=0)
        choices = row(Label("↑", "small"), self.up, Label("→", "small"), self.across, spacing=3)
        choices.setStretch(1, 1)
        choices.setStretch(3, 1)
        right = column(row(Label("Loss over two weights", "title"), self.note), self.surface, choices, spacing=0)
        self.content.setLayout(both := row(left, right, spacing=10, margins=(10, 5, 6, 0)))
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        session, signals = context.session, (context.selection.node_changed, THEME.changed)
        self.path_feed = Feed(self, session, self._plan_path, self._show_path, *signals, milliseconds=50, rest=6)
        self.sizes_feed = Feed(self, session, self._plan_sizes, self._show_sizes, milliseconds=200, rest=12)
        self.surface_feed = Feed(
            self, session, self._plan_surface, self._show_relief, *signals, milliseconds=300, rest=12
        )

    @shielded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sizes_feed.poke()

    def _current_pair(self) -> Pair | None:
        """Selecting a neuron turns the map to its weights. None while there is nothing to learn from."""
        project, selected = self._session.project, self._selection.selected
        self.say(cause := _why_not(project))
        if cause:
            return None
        is_new = selected is not None and selected != self._selected
        if self.pair is None or is_new or not places_of(project.network, self.pair):
            self.pair = usual_pair(project, selected)
        self._selected, model = selected, project.model
        if (listed := (self.pair, model.network.ids, model.inputs, model.output)) != self._listed:
            self._listed = listed
            weights = list(dict.fromkeys([*some_weights(model.network, MOST_LISTED, self.pair[0][1]), *self.pair]))
            places = zip(weights, places_of(model.network, weights) or (), strict=True)
            names = {weight: weight_name(model, layer + 1, source, index) for weight, (layer, source, index) in places}
            for choice, weight in zip((self.across, self.up), self.pair, strict=True):
                choice.offer(names, weight)
        return self.pair

    def _choose(self, axis: int, weight: Weight) -> None:
        """Choosing the other axis's weight swaps the two."""
        assert self.pair is not None
        other = self.pair[axis] if weight == self.pair[1 - axis] else self.pair[1 - axis]
        self.pair = (other, weight) if axis else (weight, other)
        self.path_feed.restart()
        self.surface_feed.restart()

    def _plan_sizes(self) -> Work | None:
        project = self._session.project
        if _why_not(project):
            return None
        if self._measured[0] != (batches := (project.split, project.settings.batch_size)):
            self._measured = batches, GradientSizes()
        return partial(self._measured[1].of, project)

    def _show_sizes(self, sizes: Array | None) -> None:
        self.gradients.show_sizes(sizes)
        text = "" if sizes is None or not len(sizes) else fading_text(sizes[-1, 1:])
        self.verdict.briefly = [text.replace(" times", "×"), text.replace(" times", "×").replace("Hidden ", "H")]
        self.verdict.setText(text)

    def _plan_path(self) -> Work | None:
        project, pair = self._session.project, self._current_pair()
        return (lambda job: (pair, *path_of(project, pair))) if pair else None

    def _show_path(self, result: tuple[Pair, Array, Array] | None) -> None:
        is_shown = result is not None and result[0] == self.pair
        self.surface.show_path(*(result[1:] if result and is_shown else (np.empty((0, 2)), np.empty(0, bool))))

    def _plan_surface(self) -> Work | None:
        project, pair, colors, shown = self._session.project, self._current_pair(), THEME.colors, self.surface.relief
        if shown and shown.surface.pair != pair:
            self.surface.show_relief(None)
        elif shown and self._grip.is_holding:  # The map must not move under the hand.
            return lambda job: Relief.of(LossSurface.of(project, shown.surface.pair, shown.surface.reach, job), colors)
        if pair is None:
            return None
        return lambda job: Relief.of(LossSurface.of(project, pair, reach_for(path_of(project, pair)[0]), job), colors)

    def _show_relief(self, relief: Relief | None) -> None:
        project, relief = self._session.project, relief if relief and relief.surface.pair == self.pair else None
        self.surface.show_relief(relief)
        if relief is None:
            self.note.setText("")
            return
        ends, rows = relief.surface.span, relief.surface.rows
        span = "from " + " to ".join(map(loss_text, ends)) if np.isfinite(ends).all() else ""
        self.note.briefly = [span, span.removeprefix("from "), ""]
        self.note.setText(span + ", scaled" * is_scaled(project.model))
        self.note.more = f"The lowest and the highest loss on the map, from {counted(rows, 'training row')}."
        self.note.more += " The weights are those that act on scaled numbers." * is_scaled(project.model)

    def _take_hold(self) -> None:
        self._grip.take("Move two weights", frozenset(self.pair or ()))

    def _move(self, point: list[float]) -> None:
        if self.pair:
            self._grip.change(partial(moved_to, pair=self.pair, point=point))


def _why_not(project: Project) -> str:
    if found := obstacle(project):
        return f"{found[1]} So there is no learning to show."
    try:
        check_weights(project.network)
    except Refusal as refusal:
        return str(refusal)
    return ""
