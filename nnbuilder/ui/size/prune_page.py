"""The Prune page: the score at each size on the way down, and what each neuron is worth."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QSizePolicy

from nnbuilder.model.names import counted, node_name, shape_text
from nnbuilder.model.scores import METRICS
from nnbuilder.project.document import Project
from nnbuilder.project.sizing import problem_of
from nnbuilder.sizing.pruning import TOLERANCE, PruneStep, Pruning, recommended_step, steps_left
from nnbuilder.ui.kit.bars import Bar, Bars
from nnbuilder.ui.kit.controls import Card, Label, Readout
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.plots.legend import Entry, Legend
from nnbuilder.ui.size.chart import Chart, Dot, Figure, score_axis
from nnbuilder.ui.size.page import Conclusion, drive, panes
from nnbuilder.ui.size.picking_page import PickingPage
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

INTRODUCTION = (
    "Prune removes the neurons that matter least, retrains, and repeats until none is left. Then pick the size "
    "that you want from the curve. A network that is not trained yet is trained first."
)
BAR_HEIGHT = 18
Steps = tuple[PruneStep, ...]


class PrunePage(PickingPage[Steps]):
    def __init__(self, context: Context) -> None:
        super().__init__(
            context, "prune", "Prune", "Shrink the canvas's network step by step. The canvas stays as it is"
        )
        self.subject = Label(role="muted")
        self.chart, self.legend, self.hint = Chart("Score against size"), Legend(), Readout(right=True)
        self.chart.set_axis("bottom", "hidden neurons left")
        self.card = Card("Score against size", "prune_curve")
        self.card.header.addWidget(self.hint, 1)
        self.card.body.addWidget(self.chart, 1)
        self.card.body.addWidget(self.legend)
        self.conclusion = Conclusion("Put the recommended size on the canvas. Undo takes it back", self.take_favourite)
        self.ranking, ranked = (
            Bars("Neurons, the next to go first", "+0.000"),
            Card("Loss that each neuron's removal adds"),
        )
        self.ranking.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.ranking.setMinimumHeight(4 * scaled(BAR_HEIGHT))
        ranked.body.addWidget(self.ranking, 1)
        self.pick_from(self.chart)
        self.assemble([self.subject], panes("prune", self.card, self.conclusion, {ranked: 44, self.preview: 56}))

    def hindrance(self, project: Project) -> Notice | None:
        if (found := super().hindrance(project)) or len(project.model.layers) > 2:
            return found
        text = (
            "There are no hidden neurons to prune. Add a hidden layer in Build, or put one on the canvas from Search."
        )
        return Notice(text, {"Go to Build": self._show_canvas})

    def caveat(self, origin: Project, project: Project) -> str:
        known = [origin.network, *(step.model.network for step in self.result or ())]
        if project.network not in known:
            return f"Pruned from an earlier network, {shape_text(origin.model)}."
        return super().caveat(origin, project)

    def work(self, project: Project) -> Callable[[Job], Steps]:
        pruning = Pruning(problem_of(project), is_trained=project.learned)
        return partial(drive, pruning.run(), pruning.snapshot)

    def facts(self) -> dict[str, bool]:
        return {"pruned": True}

    def favourite(self, result: Steps) -> int:
        return result.index(recommended_step(result))

    def caption(self, result: Steps, index: int) -> str:
        return shape_text(result[index].model)

    def take(self, index: int) -> None:
        if self.result:
            self.adopt(self.result[index].model)

    def show_result(self, result: Steps | None) -> None:
        project, steps, colors = self.session.project, result or (), THEME.colors
        template = steps[0].model if steps else project.model
        is_share = bool(template.classes)
        self.previews.want(project, template, [step.model for step in steps])
        neurons = counted(sum(project.model.layers[1:-1]), "hidden neuron")
        self.subject.setText(f"The network on the canvas has {neurons}.")
        metric = METRICS[steps[0].validation.metric if steps else "accuracy" if is_share else "r2"]
        self.card.title.setText(f"{metric[0].upper()}{metric[1:]} against size")
        self.legend.show_entries([Entry("training", colors.accent), Entry("validation", colors.held_out)])
        self.chart.show_figure(_figure(steps, is_share))
        if steps:
            first, pick = steps[0], recommended_step(steps)
            text = (
                f"With {counted(pick.neurons, 'hidden neuron')} in place of {first.neurons:,} "
                f"({pick.model.parameters:,} parameters in place of {first.model.parameters:,}), it has validation "
                f"{pick.validation}, against {first.validation.text(first.validation.value)} before."
                " It is the smallest that loses at most a point."
            )
            if pick is first:
                text = (
                    "No smaller step stays within a point of this network's score. Click the curve to take one anyway."
                )
            lead = "So far" if steps[-1].neurons else "Recommended"
            self.conclusion.say(f"{lead}: {shape_text(pick.model)}", text, pick.model.network is not project.network)
        else:
            headline = "Pruning…" if self.is_running else f"Which neurons can {shape_text(template)} do without?"
            self.conclusion.say(headline, INTRODUCTION)
        self.point(self.pointed)

    def point(self, index: int | None) -> int | None:
        steps = self.result or ()
        shown = super().point(index := index if index is not None and index < len(steps) else None)
        if index is None:
            self.hint.setText("click a size to put it on the canvas" if steps else "")
        else:
            self.hint.setText(f"{shape_text(steps[index].model)}: validation {steps[index].validation}")
            self.chart.setAccessibleDescription(self.hint.text())
        self.ranking.show_bars(
            _ranked(None if shown is None else steps[shown], self.ranking.height() // scaled(BAR_HEIGHT))
        )
        return shown


def _ranked(step: PruneStep | None, room: int) -> list[Bar]:
    """A bar for each hidden neuron, the cheapest to remove first. Of more than there is room for, both ends."""
    if step is None or not step.ranking:
        return [Bar("No hidden neuron is left." if step else "Prune ranks the neurons here.")]
    longest = max(step.ranking[-1].cost, 1e-12)
    bars = [
        Bar(node_name(step.model, each.level, each.index), f"{each.cost:+.3f}", each.cost / longest)
        for each in step.ranking
    ]
    if len(bars) <= (room := max(room, 3)):
        return bars
    return [*bars[: room // 2], Bar(f"… {len(bars) - room + 1:,} more"), *bars[len(bars) - (room - 1) // 2 :]]


def _figure(steps: Sequence[PruneStep], is_share: bool) -> Figure:
    """The steps stand evenly, so that the last few neurons, where the score falls, have room."""
    series = {
        color: [Dot(index, index, max(getattr(step, part).value, -1)) for index, step in enumerate(steps)]
        for color, part in ((THEME.colors.accent, "training"), (THEME.colors.held_out, "validation"))
    }
    up, ticks = score_axis([dot.y for dots in series.values() for dot in dots], is_share)
    if not steps:
        return Figure(up=up, left_ticks=ticks)
    total = len(steps) - 1 + steps_left(steps[-1].model.network)
    labels = [(float(index), f"{step.neurons:,}") for index, step in enumerate(steps)][:: total // 28 + 1]
    band = steps[0].validation.value - TOLERANCE, up[1]
    return Figure(
        (-0.5, total - 0.5), up, labels, ticks, series, band, steps.index(recommended_step(steps)), "recommended"
    )
