"""The Best model page: a team of networks is distilled into a ladder of sizes, and the smallest good one is named."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, hidden_text, shape_text
from nnbuilder.project.document import Project
from nnbuilder.project.run import Obstacle, obstacle
from nnbuilder.project.sizing import problem_of
from nnbuilder.sizing.best.finder import Finder
from nnbuilder.sizing.best.ladder import Ladder, Rung
from nnbuilder.ui.kit.controls import Card, Readout
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.legend import Entry, Legend
from nnbuilder.ui.size.chart import Chart, Dot, Figure, Ticks
from nnbuilder.ui.size.page import Conclusion, drive, panes
from nnbuilder.ui.size.picking_page import PickingPage
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

QUESTION = "What is the best small network for this table?"
INTRODUCTION = (
    "A team of networks is trained on folds of the training rows. Then networks of several sizes learn to answer as "
    "the team does, and the smallest that keeps its skill is recommended. Held-out rows take no part."
)
ESTIMATE = (
    "An estimate for new rows: the team's loss on rows that it did not train on, plus how far this size's answers "
    "are from the team's."
)
SMALLEST_LOSS = 1e-9
MOST_TICKS = 8
TICK_DIGITS = (
    *(range(100, 1000, step) for step in (2, 5, 10, 20, 50, 100)),
    (100, 150, 200, 300, 500, 700),
    (100, 200, 500),
    (100,),
)


class BestPage(PickingPage[Ladder]):
    def __init__(self, context: Context) -> None:
        super().__init__(
            context, "best", "Find the best model", "Train a team, and distil it. The canvas stays as it is"
        )
        self._template: Model | None = None
        """The model that gave the last run its columns."""
        self.chart, self.legend, self.hint = Chart("Loss against size"), Legend(), Readout(right=True)
        self.chart.set_axis("bottom", "hidden layers")
        self.card = Card("Estimated loss against size", "best_curve")
        self.card.title.setToolTip(ESTIMATE)
        self.card.header.addWidget(self.hint, 1)
        self.card.body.addWidget(self.chart, 1)
        self.card.body.addWidget(self.legend)
        self.conclusion = Conclusion("Put the recommended size on the canvas. Undo takes it back", self.take_favourite)
        self.pick_from(self.chart)
        self.assemble([], panes("best", self.card, self.conclusion, {self.preview: 1}))

    def hindrance(self, project: Project) -> Notice | None:
        """It makes its own network, so only the data can stand in its way."""
        found = obstacle(project)
        return super().hindrance(project) if found and found[0] in (Obstacle.NO_DATA, Obstacle.NO_ROWS) else None

    def caveat(self, origin: Project, project: Project) -> str:
        return "" if origin.settings.seed == project.settings.seed else "Made with an earlier seed."

    def work(self, project: Project) -> Callable[[Job], Ladder]:
        problem, rungs = problem_of(project), self.result.rungs if self.result else ()
        if self._template and any(rung.model.inputs == problem.model.inputs for rung in rungs):
            # The columns that the last run did without get another chance.
            problem = replace(problem, model=replace(self._template, output=problem.model.output))
        finder, self._template = Finder(problem), problem.model

        def find(job: Job) -> Ladder:
            with closing(finder.run()) as work:
                return drive(work, finder.snapshot, job)

        return find

    def favourite(self, result: Ladder) -> int | None:
        return result.sizes.index(result.pick.hidden) if result.rungs else None

    def caption(self, result: Ladder, index: int) -> str:
        return shape_text(_by_place(result)[index].model) if index in _by_place(result) else ""

    def take(self, index: int) -> None:
        if rung := _by_place(self.result).get(index):
            self.adopt(rung.model)

    def show_result(self, result: Ladder | None) -> None:
        project, colors, rungs = self.session.project, THEME.colors, _by_place(result)
        template = self._template if result and self._template else project.model
        models = [rungs[place].model if place in rungs else None for place in range(len(result.sizes) if result else 0)]
        self.previews.want(project, template, models)
        self.chart.show_figure(_figure(result, self.favourite(result)) if result else Figure())
        marks = (
            [("the team", colors.held_out, result.team_loss), ("guessing", colors.muted, result.guessing_loss)]
            if result
            else []
        )
        lines = [Entry(f"{name} {loss:#.3g}", color, "dashes") for name, color, loss in marks if loss is not None]
        self.legend.show_entries([Entry("one network", colors.accent), *lines] if result else [])
        self._conclude(result)
        self.point(self.pointed)

    def point(self, index: int | None) -> int | None:
        rungs = _by_place(self.result)
        shown = super().point(index := index if index in rungs else None)
        if index is None:
            self.hint.setText("click a size to put it on the canvas" if rungs else "")
        else:
            model, loss = rungs[index].model, rungs[index].loss
            self.hint.setText(f"{shape_text(model)}: {counted(model.parameters, 'parameter')}, loss {loss:#.3g}")
            self.chart.setAccessibleDescription(self.hint.text())
        return shown

    def _conclude(self, ladder: Ladder | None) -> None:
        if ladder is None or not ladder.rungs:
            stage = "Teaching the sizes…" if ladder and ladder.team_loss is not None else "Training the team…"
            self.conclusion.say(stage if self.is_running else QUESTION, INTRODUCTION)
            return
        pick = ladder.pick.model
        can_take = pick.network is not self.session.project.network
        if self.is_complete:
            self.conclusion.say(f"Recommended: {shape_text(pick)}", f"{ladder.verdict} {ladder.detail}", can_take)
        else:
            self.conclusion.say(f"So far: {shape_text(pick)}", ladder.detail, can_take)


def _by_place(ladder: Ladder | None) -> dict[int, Rung]:
    return {ladder.sizes.index(rung.hidden): rung for rung in ladder.rungs} if ladder else {}


def _figure(ladder: Ladder, ringed: int | None) -> Figure:
    """The loss is on a scale of ratios, since the team's may be a hundredth of guessing's."""
    colors = THEME.colors
    levels = {colors.muted: _height(ladder.guessing_loss)}
    if ladder.team_loss is not None:
        levels[colors.held_out] = _height(ladder.team_loss)
    dots = [Dot(place, place, _height(rung.loss)) for place, rung in _by_place(ladder).items()]
    heights = [*levels.values(), *(dot.y for dot in dots)]
    low, high = min(heights) - 0.3 * (ladder.team_loss is None), max(heights)
    margin = max(0.1 * (high - low), 0.02)
    up = low - margin, high + margin
    labels = [(float(place), hidden_text(hidden).replace(",", ", ")) for place, hidden in enumerate(ladder.sizes)]
    across = -0.5, max(len(labels), 1) - 0.5
    return Figure(across, up, labels, _ticks(*up), {colors.accent: dots}, None, ringed, "recommended", levels)


def _height(loss: float) -> float:
    return math.log10(max(loss, SMALLEST_LOSS))


def _ticks(low: float, high: float) -> Ticks:
    """Round losses between two heights, as many as read well."""
    for digits in TICK_DIGITS:
        losses = [digit * 10.0 ** (power - 2) for power in range(math.floor(low), math.ceil(high)) for digit in digits]
        ticks = [(math.log10(loss), f"{loss:.3g}") for loss in losses if low <= math.log10(loss) <= high]
        if len(ticks) <= MOST_TICKS:
            break
    return ticks
