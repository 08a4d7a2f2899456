"""The page that trains the canvas's network from many starts."""

from collections.abc import Callable, Sequence
from functools import partial

from nnbuilder.model.names import shape_text
from nnbuilder.project.document import Project
from nnbuilder.project.sizing import has_same_ends, problem_of
from nnbuilder.sizing.starts import GOAL, STARTS, Start, Starts, best_start, verdict
from nnbuilder.ui.kit.controls import Card, Label, Readout
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.size.chart import Chart, Dot, Figure, score_axis, score_text
from nnbuilder.ui.size.page import Conclusion, drive, labelled, panes
from nnbuilder.ui.size.picking_page import PickingPage
from nnbuilder.ui.size.tiles import Tile, TileGrid
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

PER_ROW = 5
HEATS = {False: (0.0, 0.15), True: (0.55, 1.0)}
FINEST_SPAN = 0.005
INTRODUCTION = (
    "A network may be able to represent the answer, and training may still not find it. "
    f"Train it from {STARTS} random starts at once to see how often it does."
)
Results = tuple[Start, ...]


class StartsPage(PickingPage[Results]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "starts", f"Train {STARTS} starts", "Train the canvas's network from many seeds")
        self._goal = GOAL
        self.goal = NumberField("Success is", "The score on the training rows from which a start counts as a success")
        self.goal.entered.connect(self._set_goal)
        self.unit = Label(role="muted")
        self.tiles = TileGrid("The result of each start", "Arrow keys move, and Enter puts a start on the canvas")
        self.card, self.hint = Card("Starts", "start_tiles"), Readout(right=True)
        self.card.header.addWidget(self.hint, 1)
        self.card.body.addWidget(self.tiles, 1)
        self.conclusion = Conclusion("Put the best start on the canvas", self.take_favourite)
        self.conclusion.button.setText("Put the best on the canvas")
        fix_height(self.conclusion.text, 34)
        self.chart, ranked = Chart("The starts from best to worst"), Card("From best to worst")
        ranked.body.addWidget(self.chart, 1)
        self.pick_from(self.tiles, self.chart)
        body = panes("starts", self.card, self.conclusion, {ranked: 40, self.preview: 60})
        self.assemble([labelled(self.goal, 52, self.unit)], body, self.goal)

    def applies(self, origin: Project, project: Project) -> bool:
        first, second = ((each.model.layers, each.network.activations) for each in (origin, project))
        return super().applies(origin, project) and first == second and has_same_ends(origin.model, project.model)

    def work(self, project: Project) -> Callable[[Job], Results]:
        starts = Starts(problem_of(project))
        return partial(drive, starts.run(), starts.snapshot)

    def facts(self) -> dict[str, object]:
        return {"starts_trained": True, "successes": self.successes}

    def favourite(self, result: Results) -> int | None:
        return result.index(best) if (best := best_start(result)) else None

    def caption(self, result: Results, index: int) -> str:
        return f"seed {result[index].seed}"

    def take(self, index: int) -> None:
        if self.result and (start := self.result[index]).state == "finished":
            if start.model:
                self.adopt(start.model)
            else:
                text = f"Only the best start of so large a network is kept. Set the seed to {start.seed} and train."
                self.session.notify(Notice(text))

    def show_result(self, result: Results | None) -> None:
        project, is_share = self.session.project, self._is_share
        waiting = [Start(project.settings.seed + number) for number in range(STARTS)]
        starts = [
            Start(each.seed) if each.state == "training" and not self.is_running else each for each in result or waiting
        ]
        best = best_start(starts)
        self.goal.show_value(self._goal * (100 if is_share else 1))
        self.unit.setText("% accuracy or more" if is_share else "R² or more")
        self.card.title.setText(f"{shape_text(project.model)} from {STARTS} starts")
        metric = "training accuracy" if is_share else "training R²"
        self.hint.setText(metric + (" · click a start to put it on the canvas" if best else ""))
        self.previews.want(project, project.model, [start.model for start in starts])
        heats = _heats(starts, self._goal)
        self.tiles.show_tiles([self._tile(at, start, heats.get(at), start is best) for at, start in enumerate(starts)])
        self.chart.show_figure(self._figure(starts))
        if done := [start for start in starts if start.state in ("finished", "diverged")]:
            tally, meaning = verdict(done, self._goal)
            is_whole = len(done) == len(starts)
            self.conclusion.say(tally if is_whole else f"{tally} so far", meaning if is_whole else "", best is not None)
        else:
            self.conclusion.say("Training…" if self.is_running else "Can this network be learned?", INTRODUCTION)
        self.point(self.pointed)

    @property
    def successes(self) -> int:
        return sum(start.reaches(self._goal) for start in self.result or ())

    @property
    def _is_share(self) -> bool:
        return bool(self.session.project.model.classes)

    def _tile(self, index: int, start: Start, heat: float | None, is_best: bool) -> Tile:
        place, seed = divmod(index, PER_ROW), f"seed {start.seed}"
        if start.score is None:
            word = "diverged" if start.state == "diverged" else seed
            return Tile(*place, details=[word], tip=f"Start {index + 1}: {word}")
        is_on_canvas = start.model is not None and start.model.network is self.session.project.network
        is_finished, preview = start.state == "finished", self.previews.at.get(index)
        return Tile(
            *place,
            figure=("✓ " if start.reaches(self._goal) else "") + score_text(start.score.value, self._is_share),
            details=[seed if is_finished else "training…"],
            heat=heat,
            picture=preview.picture if preview else None,
            badge="on the canvas" if is_on_canvas else "best" if is_best else "",
            tip=f"Start {index + 1}, {seed}: training {start.score} at epoch {start.epochs:,}."
            + ("\nClick to put it on the canvas." if is_finished else ""),
            can_take=is_finished,
        )

    def _figure(self, starts: Sequence[Start]) -> Figure:
        scores = {index: max(start.score.value, -1) for index, start in enumerate(starts) if start.score}
        dots = [
            Dot(index, rank, scores[index], line=None, is_hollow=starts[index].state != "finished")
            for rank, index in enumerate(sorted(scores, key=lambda index: -scores[index]), 1)
        ]
        up, ticks = score_axis([*(scores.values() or [0.5]), self._goal], self._is_share)
        ranks = [(rank, str(rank)) for rank in (1, *range(5, STARTS + 1, 5))]
        return Figure((0.2, STARTS + 0.8), up, ranks, ticks, {THEME.colors.accent: dots}, (self._goal, up[1]))

    def _set_goal(self, typed: float) -> None:
        self._goal = min(max(typed / (100 if self._is_share else 1), 0.0), 1.0)
        self.refresh()


def _heats(starts: Sequence[Start], goal: float) -> dict[int, float]:
    """Successes are strong and failures pale. Within each, the better score is the stronger."""
    heats: dict[int, float] = {}
    for succeeds, (least, most) in HEATS.items():
        scores = {
            index: max(start.score.value, -1)
            for index, start in enumerate(starts)
            if start.score and start.state == "finished" and start.reaches(goal) == succeeds
        }
        best = max(scores.values(), default=0)
        span = max(best - min(scores.values(), default=0), FINEST_SPAN)
        heats |= {index: most - (most - least) * (best - score) / span for index, score in scores.items()}
    return heats
