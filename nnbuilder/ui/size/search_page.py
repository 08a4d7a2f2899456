"""The Search page: a grid of sizes to cross-validate, and the one that is recommended."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from nnbuilder import limits
from nnbuilder.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnbuilder.errors import Refusal
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, sizes_text
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.document import Project
from nnbuilder.project.sizing import axes_for, has_same_ends, problem_of, resumed_search, with_search
from nnbuilder.sizing.candidates import Candidate, Recommendation, grid, percent, recommend
from nnbuilder.sizing.problem import ERROR_MEANINGS, finish
from nnbuilder.sizing.search import Search
from nnbuilder.ui.kit.controls import Card, Choice, Readout, describe
from nnbuilder.ui.kit.fields import Field, decimal_mark
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.kit.typed import typed_number, typed_numbers
from nnbuilder.ui.plots.legend import Entry, Legend
from nnbuilder.ui.size.chart import Chart
from nnbuilder.ui.size.error_figure import error_figure
from nnbuilder.ui.size.page import Conclusion, drive, labelled, panes
from nnbuilder.ui.size.picking_page import PickingPage
from nnbuilder.ui.size.tiles import Tile, TileGrid
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

WIDTHS, DEPTHS = limits.Limit(10, "widths in the grid"), limits.Limit(6, "depths in the grid")
TRAINING_TASK = "Training the chosen size"
TRAINABLE = {name: ACTIVATIONS[name].label for name in HIDDEN_ACTIVATIONS if ACTIVATIONS[name].is_trainable}
INTRODUCTION = (
    "Search trains every size in the grid on several folds of the training rows, and recommends the smallest that "
    "is as good as the best. The held-out rows take no part."
)
CHART_TIP = (
    "Bars show one standard error, and the green band is within one of the best.\n"
    "Where both errors are high, the network underfits. Where they part, it overfits."
)
STATE_TIPS = {
    "waiting": "Not tried yet.",
    "training": "Still training.",
    "finished": "Click to put it on the canvas, trained.",
    "dropped": "Dropped early, as it was far behind and gaining slowly. Click to put it on the canvas, trained.",
    "diverged": "Its weights grew without bound. Try a lower learning rate.",
}


class Found(NamedTuple):
    search: Search
    candidates: tuple[Candidate, ...]


class SearchPage(PickingPage[Found]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "search", "Search", "Cross-validate every size in the grid")
        self.widths = self._field("Widths", "Neurons in each hidden layer. Left empty, they suit the data.")
        self.depths = self._field("Depths", "Numbers of hidden layers. No hidden layer is always tried too.")
        self.folds = self._field("Folds", "How many parts the training rows are cut into", "5")
        self.epochs = self._field("Epochs", "Left empty, each size stops by itself, and hopeless ones early", "auto")
        self.activation = Choice("Activation", "The activation of every hidden layer")
        self._chosen_activation: str | None = None
        self.activation.chosen.connect(self._choose_activation)

        self.tiles = TileGrid("Validation error by size", "Arrow keys move, and Enter puts a size on the canvas")
        self.heat_map, self.hint = Card("Validation error", "heat_map"), Readout(right=True)
        self.heat_map.header.addWidget(self.hint, 1)
        self.heat_map.body.addWidget(self.tiles, 1)
        self.conclusion = Conclusion("Train the recommended size on all the training rows", self.take_favourite)
        self.chart, self.legend, fit = Chart("Error against parameters"), Legend(), Card("Error against parameters")
        describe(self.chart, "Error against parameters", CHART_TIP)
        fit.body.addWidget(self.chart, 1)
        fit.body.addWidget(self.legend)
        self.pick_from(self.tiles, self.chart)
        sized = {self.widths: 128, self.depths: 62, self.folds: 36, self.epochs: 52, self.activation: 100}
        body = panes("search", self.heat_map, self.conclusion, {fit: 48, self.preview: 52})
        self.assemble([labelled(*each) for each in sized.items()], body, self.widths)
        self._runner.finished.connect(self._keep)

    def hindrance(self, project: Project) -> Notice | None:
        """The canvas does not matter, since the search brings its own networks."""
        if project.data is None:
            return super().hindrance(project)
        is_enough = len(project.split.training) > 1
        return None if is_enough else self.offer_sample("There are too few training rows to search on.")

    def caveat(self, origin: Project, project: Project) -> str:
        if self.result and project.fits_data and not has_same_ends(self.result.search.problem.model, project.model):
            return "Made with other inputs."
        return super().caveat(origin, project)

    def work(self, project: Project) -> Callable[[Job], Found]:
        sizes, activation = grid(*self._axes()), self._activation()
        folds, epochs = (_one_number(field) for field in (self.folds, self.epochs))

        def search(job: Job) -> Found:
            trial = Search(problem_of(project), activation, sizes, 5 if folds is None else folds, epochs)
            drive(trial.run(), lambda: Found(trial, trial.snapshot()), job)
            return Found(trial, trial.snapshot())

        return search

    def refresh(self) -> None:
        """A search that was saved with the project takes the place of none."""
        project = self.session.project
        if self.origin is None and project.search and (search := resumed_search(project)):
            self.origin = replace(project, settings=project.search.settings)
            self._result = Found(search, project.search.candidates)
        super().refresh()

    def _keep(self, found: Found) -> None:
        if self.result is found:
            self.session.amend(partial(with_search, search=found.search, candidates=found.candidates))

    def facts(self) -> dict[str, bool]:
        return {"searched": True, "search_taken": self.is_adopted}

    def favourite(self, result: Found) -> int | None:
        return result.candidates.index(advice.pick) if (advice := recommend(result.candidates)) else None

    def caption(self, result: Found, index: int) -> str:
        return _shape(result.candidates[index], result.search.problem.model)

    def take(self, index: int) -> None:
        """Train a candidate on all the training rows, and put it on the canvas."""
        if (found := self.result) and (candidate := found.candidates[index]).is_scored:
            work = partial(finish, found.search.train(candidate))
            self.session.run_task(TRAINING_TASK, work, partial(self.adopt, origin=self.origin), key=self)

    def show_result(self, result: Found | None) -> None:
        project, colors = self.session.project, THEME.colors
        for field, numbers in zip((self.widths, self.depths), axes_for(project), strict=True):
            field.setPlaceholderText(", ".join(map(str, numbers)))
        self.activation.offer(TRAINABLE, self._activation())
        candidates = self._candidates(result)
        advice = recommend(candidates)
        template = result.search.problem.model if result else project.model
        self.previews.want(project, template, [each.example for each in candidates])
        self._show_tiles(candidates, advice, template)
        self.chart.show_figure(error_figure(candidates, advice))
        entries = [Entry("training", colors.accent), Entry("validation", colors.held_out)]
        entries += [Entry("deeper", colors.muted, "dashes")]
        entries += [Entry("dropped early", colors.muted, "ring")] * any(each.state == "dropped" for each in candidates)
        self.legend.show_entries(entries)
        is_classes = bool(project.data and project.data.classes)
        meaning = result.search.problem.error_meaning if result else ERROR_MEANINGS["wrong" if is_classes else "values"]
        self.hint.setText(meaning + (" · click a size to put it on the canvas" if advice else ""))
        self._conclude(result, candidates, advice)
        self.point(self.pointed)

    def _candidates(self, result: Found | None) -> Sequence[Candidate]:
        if result is None:
            project = self.session.project
            try:
                sizes = grid(*self._axes())
            except Refusal:
                sizes = [()]  # Search says what is wrong with the fields.
            inputs, *_, neurons = project.model.layers
            return [
                Candidate(hidden, limits.count_parameters((inputs, *hidden, neurons)) if project.fits_data else 0)
                for hidden in sizes
            ]
        return [
            Candidate(each.hidden, each.parameters) if each.state == "training" and not self.is_running else each
            for each in result.candidates
        ]

    def _show_tiles(self, candidates: Sequence[Candidate], advice: Recommendation | None, template: Model) -> None:
        depths = sorted({len(each.hidden) for each in candidates})
        widths = sorted({each.hidden[0] for each in candidates if each.hidden})
        errors = [each.validation for each in candidates if each.validation]
        # On a square-root scale, so that the good sizes differ in colour too. Noise alone makes no contrast.
        best = min(errors, key=lambda error: error.mean, default=None)
        top = max(*(error.mean for error in errors), best.mean + 8 * best.spread) - best.mean if best else 0
        project, tiles = self.session.project, []
        for index, each in enumerate(candidates):
            badges = {
                "on the canvas": self.is_adopted and project.model.layers[1:-1] == each.hidden,
                "recommended": advice and advice.pick is each,
                "lowest": advice and advice.best is each,
            }
            count = f"{each.parameters:,}"
            details = {"diverged": ["diverged"], "training": ["training…"], "dropped": ["dropped early", "dropped"]}
            preview = self.previews.at.get(index)
            tile = Tile(
                depths.index(len(each.hidden)),
                widths.index(each.hidden[0]) if each.hidden else 0,
                details=details.get(each.state, [f"{count} parameters", count] if each.parameters else []),
                badge=next((text for text, applies in badges.items() if applies), ""),
                tip=_tip(each, template),
                can_take=each.is_scored,
            )
            if each.validation and best:
                heat = 1 - math.sqrt((each.validation.mean - best.mean) / top)
                tile = replace(
                    tile, figure=percent(each.validation.mean), heat=heat, picture=preview and preview.picture
                )
            tiles.append(tile)
        rows = [counted(depth, "hidden layer") if depth else "no hidden layer" for depth in depths]
        self.tiles.show_tiles(tiles, rows, [f"{width:,} wide" for width in widths])

    def _conclude(self, result: Found | None, candidates: Sequence[Candidate], advice: Recommendation | None) -> None:
        done = sum(each.state not in ("waiting", "training") for each in candidates)
        if result and advice:
            lead = "Recommended" if done == len(candidates) else f"After {done} of {len(candidates)} sizes"
            rows, searched = len(result.search.problem.split.training), result.search.rows
            sample = f" The folds came from {searched:,} of the {rows:,} training rows." if searched < rows else ""
            shape = _shape(advice.pick, result.search.problem.model)
            self.conclusion.say(f"{lead}: {shape}", advice.reason + result.search.remark + sample, can_act=True)
        elif result and done == len(candidates):
            self.conclusion.say("Every size diverged", "The weights grew without bound. Try a lower learning rate.")
        else:
            self.conclusion.say("Searching…" if self.is_running else "How many neurons are enough?", INTRODUCTION)

    def _axes(self) -> tuple[Sequence[int], Sequence[int]]:
        usual_widths, usual_depths = axes_for(self.session.project)
        widths = _numbers(self.widths) or usual_widths
        depths = _numbers(self.depths) or usual_depths
        if widths[0] < 1 or depths[0] < 0:
            raise Refusal("Widths count from 1, and depths from 0.")
        WIDTHS.check(len(widths))
        DEPTHS.check(len(depths))
        limits.HIDDEN_LAYERS.check(depths[-1])
        return widths, [depth for depth in depths if depth]

    def _activation(self) -> str:
        project = self.session.project
        on_canvas = (name for name in project.network.activations[:-1] if name in TRAINABLE)
        return self._chosen_activation or next(on_canvas, suggest(project.data).activation)

    def _choose_activation(self, name: str) -> None:
        self._chosen_activation = name

    def _field(self, name: str, tip: str, usual: str = "") -> Field:
        field = Field(name, tip, usual, is_list=not usual)
        field.textEdited.connect(self.refresh)
        field.returnPressed.connect(self.run)
        field.editingFinished.connect(partial(field.setModified, False))
        return field


def _numbers(field: Field) -> list[int]:
    try:
        return [int(number) for number in typed_numbers(field.text(), decimal_mark(), whole=True)]
    except Refusal as refusal:
        raise Refusal(f"{field.accessibleName()} is not a list of numbers such as 1, 2. {refusal}") from None


def _one_number(field: Field) -> int | None:
    if (text := field.text().strip()) in ("", field.placeholderText()):
        return None
    with suppress(Refusal):
        if (number := int(typed_number(text, decimal_mark(), whole=True))) >= 0:
            return number
    raise Refusal(f'{field.accessibleName()} takes one whole number, not "{text}". Empty it for the usual value.')


def _shape(candidate: Candidate, template: Model) -> str:
    return sizes_text((template.layers[0], *candidate.hidden, template.layers[-1]))


def _tip(candidate: Candidate, template: Model) -> str:
    if candidate.validation is None:
        return f"Hidden layers: {candidate.name}. {STATE_TIPS[candidate.state]}"
    return (
        f"{_shape(candidate, template)}, {counted(candidate.parameters, 'parameter')}, at epoch {candidate.epochs:,}\n"
        f"Validation error {candidate.validation}\nTraining error {candidate.training}\n{STATE_TIPS[candidate.state]}"
    )
