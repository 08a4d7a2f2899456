"""The Decision regions pane. Other parts add their views and tools to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QWidget

from nnbuilder.ui.kit.controls import Card, Segmented
from nnbuilder.ui.kit.layouts import column, row
from nnbuilder.ui.kit.score_pair import ScorePair
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.legend import LINE_HEIGHT, Entry, Legend, data_entries
from nnbuilder.ui.plots.points import MOST_POINTS
from nnbuilder.ui.plots.region_plot import RegionPlot, Tool
from nnbuilder.ui.plots.slice_controls import SliceControls
from nnbuilder.ui.plots.views import FLAT, MAP, PAD, SOLID, views_for
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower

VIEWS = {
    PAD: ("Draw", "Draw something and see what the network takes it for"),
    FLAT: ("2-D", "A flat plot along two columns"),
    SOLID: ("3-D", "A view in three dimensions that you can turn"),
    MAP: ("Map", "Every row where the network sees it, so that its side of the boundary is its real prediction"),
}


class RegionsCard(Card):
    """It follows the live frame, and lights the line of the neuron that is hovered or selected."""

    view_changed = Signal()
    """Another view has taken the plot's place, or given it back."""

    def __init__(self, context: Context) -> None:
        super().__init__("Decision regions", "regions")
        self._context = context
        self._live, self._selection = live, selection = context.live, context.selection
        self.plot = RegionPlot()
        self.legend = Legend()
        fix_height(self.legend, 2 * LINE_HEIGHT)  # So that the plot holds still when an entry joins.
        self.slice_controls = SliceControls(live)
        self.view = FLAT
        self.switch = Segmented(VIEWS, compact=True)
        self.switch.setObjectName("views")
        self.switch.chosen.connect(self.show_view)
        self.switch.hide()
        self._makers: dict[str, Callable[[], QWidget]] = {}
        self._views: dict[str, QWidget] = {FLAT: self.plot}
        self._offered: tuple[str, ...] = ()
        context.places.offer(FLAT, partial(self.show_view, FLAT))
        self.header.insertWidget(0, self.switch)
        self.scores = ScorePair(self, 430)
        self.body.addWidget(self.plot, 1)
        self.legend_row = row(self.legend)
        self.footer = QWidget()
        self._slicing = QWidget()
        self._slicing.setLayout(column(self.slice_controls))
        self.under_plot = column(self.legend_row, self._slicing, spacing=3)
        self.footer.setLayout(self.under_plot)
        self.body.addWidget(self.footer)
        self._line_entries: Sequence[Entry] | None = None
        self.plot.line_hovered.connect(selection.hover)
        self.plot.clicked.connect(self._pick)
        context.session.opened.connect(self._start_afresh)
        Follower(self, self._offer_views, context.session.edited, live.cut_changed).poke()
        Follower(self, self._show_frame, live.framed)
        Follower(self, self._show_score, live.scored)
        Follower(self, self._light, selection.hover_changed, selection.node_changed)
        Follower(self, self._show_selected_target, selection.node_changed, live.framed)

    def add_view(self, view: str, make: Callable[[], QWidget]) -> None:
        """One of `VIEWS`. It is made when it first takes the plot's place."""
        self._makers[view] = make
        self._context.places.offer(view, partial(self.show_view, view))

    def add_tool(self, tool: Tool, toggle: QWidget | None = None, bar: QWidget | None = None) -> None:
        """A tool with a toggle gets the mouse before the others. Its bar stands above the plot."""
        self.plot.tools.insert(0 if toggle else len(self.plot.tools), tool)
        if toggle and bar:
            self.header.addWidget(toggle)
            self.body.insertWidget(self.body.indexOf(self.plot), bar)

    def show_view(self, view: str) -> None:
        """If it suits the project."""
        self._offer_views()
        if view not in self._offered:
            return
        if view not in self._views:
            self._views[view] = self._makers[view]()
            self.body.insertWidget(self.body.indexOf(self.plot), self._views[view], 1)
        self.view = view
        for name, widget in sorted(self._views.items(), key=lambda pair: pair[0] == view):
            widget.setVisible(name == view)
        self.switch.buttons[view].setChecked(True)
        self.footer.setVisible(view != PAD)
        self._slicing.setVisible(view != MAP)
        self.slice_controls.set_solid(view == SOLID)
        self._context.facts.report(self, {view: True})
        self.view_changed.emit()

    def explain_lines(self, entries: Sequence[Entry]) -> None:
        """Put these in the legend in place of its entry for the first layer's lines."""
        self._line_entries = entries
        self._show_legend()

    def _start_afresh(self) -> None:
        self._offered = ()
        self.plot.clear_frame()

    def _offer_views(self) -> None:
        if (offered := views_for(self._context.session.project, self._live.cut)) != self._offered:
            self._offered = offered
            for name, button in self.switch.buttons.items():
                button.setVisible(name in offered)
            self.switch.setVisible(len(offered) > 1)
            self.title.setVisible(len(offered) == 1)
            self.show_view(offered[0])

    def _show_frame(self) -> None:
        frame = self._live.frame
        project, axes = frame.project, len(frame.cut.shown)
        self.plot.show_frame(frame)
        is_value = project.data.task == "regression" if project.data else project.network.activations[-1] == "linear"
        self.title.setText("Decision regions" if not is_value else "Fitted curve" if axes == 1 else "Fitted surface")
        self._show_legend()

    def _show_legend(self) -> None:
        frame = self._live.frame
        project, cut = frame.project, frame.cut
        entries = data_entries(
            project, len(cut.shown), cut.target_among(len(project.data.targets) if project.data else 1)
        )
        lines = [Entry("neuron lines", THEME.colors.muted, "dashes")] * bool(frame.lines)
        entries += lines if self._line_entries is None else self._line_entries
        entries += [Entry(f"{MOST_POINTS:,} rows drawn")] * (len(project.split.roles) > MOST_POINTS)
        self.legend.show_entries(entries)

    def _show_selected_target(self) -> None:
        network, place = self._live.frame.project.network, self._selection.selected_place
        is_target = place and place[0] == network.output_level and network.activations[-1] == "linear"
        if place and is_target and place[1] != self._live.cut.target:
            self._live.set_cut(replace(self._live.cut, target=place[1]))

    def _show_score(self) -> None:
        scores = self._live.scores
        training, held_out = scores.training, scores.held_out
        if training and held_out:
            bare = training.text(training.value)
            full = f"training {training}" if training.metric == "r2" else f"training {bare}"
            briefly = [*scores.briefly[:-1], f"held out {held_out.text(held_out.value)}", held_out.text(held_out.value)]
            self.scores.show_texts([full, f"train {bare}", bare], [scores.headline, *briefly])
        else:
            self.scores.show_texts([scores.headline] * bool(training), [scores.headline] * bool(held_out))
        self.scores.training.more = self.scores.held_out.more = scores.story

    def _light(self) -> None:
        self.plot.light(self._selection.hovered, self._selection.selected)

    def _pick(self, point: QPointF, row: int | None) -> None:
        line = self.plot.line_at(self.plot.to_pixels().map(point))
        if row is not None:
            self._selection.pick_row(row)
        elif line is not None:
            self._selection.select(line)
