"""The runs side by side: what differs, each one's score on the same rows, and whether that is more than noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nnbuilder.data.writing import csv_cell
from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.settings import SETTINGS, Settings
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.model import Model
from nnbuilder.model.names import capitalised, counted, shape_text
from nnbuilder.model.outputs import Classes
from nnbuilder.model.scores import METRICS, Score
from nnbuilder.project.document import Project
from nnbuilder.project.kept import KeptRun, is_for
from nnbuilder.results.case import Case

LEADS = {
    2: "clearly better",
    1: "clearly lower loss",
    0: "within the noise",
    -1: "clearly higher loss",
    -2: "clearly worse",
}
NOT_OF_TRAINING = ("held_out", "split", "split_seed")


@dataclass(frozen=True, eq=False)
class RunLine:
    run: KeptRun | None
    """None for the one on the canvas, which comes first."""
    name: str
    parameters: int
    differences: str
    """From the one on the canvas."""
    losses: Array
    score: Score | None = None
    """None if it was trained on rows that are now held out."""
    lead: int | None = None
    """One of `LEADS`."""
    is_training_score: bool = False

    @property
    def cells(self) -> tuple[str, ...]:
        score, unfair = self.score, "other held-out rows" if self.score is None else ""
        figures = (
            (f"{score.loss:#.3g}".rstrip("."), score.with_interval.removeprefix(f"{METRICS[score.metric]} "))
            if score
            else "––"
        )
        note = "on the canvas" if self.run is None else unfair if self.lead is None else LEADS[self.lead]
        return self.name, self.differences, f"{self.parameters:,}", *figures, note


def headers_of(lines: Sequence[RunLine]) -> tuple[str, ...]:
    metric = METRICS[lines[0].score.metric] if lines[0].score else "score"
    figures = (capitalised("training " * lines[0].is_training_score + name) for name in ("loss", metric))
    return "Network", "What differs", "Parameters", *figures, "Compared"


def lines_of(project: Project, case: Case, progress: Progress = no_progress) -> tuple[RunLine, ...]:
    """The canvas, and then the other runs from the newest back. Training scores are shown but never compared."""
    model, kept = project.model, project.kept_run
    name, losses = (kept and kept.name) or shape_text(model), project.history.so_far.curve
    lines = [RunLine(None, name, model.parameters, "", losses, case.score, is_training_score=case.whose != "held-out")]
    for run in reversed([run for run in project.runs if run is not kept and is_for(run.model, case.data)]):
        progress(len(lines) / (len(project.runs) + 1))
        differences = [*_of_models(run.model, model), *_of_settings(run.settings, project.settings)]
        text = ", ".join(differences) or counted(run.epochs, "epoch")
        line = RunLine(run, run.name or shape_text(run.model), run.model.parameters, text, run.losses)
        if run.is_fair_on(project.split):
            other = replace(case, model=run.model)
            lead = 2 * other.lead_over(case) or other.lead_over(case, by_loss=True)
            line = replace(line, score=other.score, lead=lead if case.whose == "held-out" else None)
        lines.append(line)
    return tuple(lines)


def as_text(lines: Sequence[RunLine]) -> str:
    """With tabs, for a spreadsheet."""
    rows = headers_of(lines), *(line.cells for line in lines)
    return "".join("\t".join(csv_cell(" ".join(cell.split()), "\t") for cell in cells) + "\n" for cells in rows)


def conclusion_of(lines: Sequence[RunLine], first: str = "the one on the canvas") -> str:
    leads = [line.lead for line in lines if line.lead is not None]
    if len(lines) == 1:
        return "Each run that stops by itself, or that you pin, is kept here."
    if not leads:
        return "Only runs with the same held-out rows can be compared."
    if better := leads.count(2):
        return f"{counted(better, 'run')} {'is' if better == 1 else 'are'} clearly better than {first}."
    if lower := leads.count(1):
        return f"{counted(lower, 'run')} {'has' if lower == 1 else 'have'} a clearly lower loss than {first}."
    return (
        f"{first.capitalize()} is clearly the best."
        if set(leads) == {-2}
        else f"No run is clearly better than {first}."
    )


def _of_models(model: Model, other: Model) -> Iterator[str]:
    hidden, others = model.layers[1:-1], other.layers[1:-1]
    if len(hidden) != len(others):
        yield counted(len(hidden), "hidden layer") if hidden else "no hidden layer"
    elif hidden != others:
        yield "wider" if sum(hidden) > sum(others) else "narrower" if sum(hidden) < sum(others) else "other widths"
    if hidden and set(activations := model.network.activations[:-1]) != set(other.network.activations[:-1]):
        yield "/".join(ACTIVATIONS[name].label for name in dict.fromkeys(activations))
    for word, many, one, two in ("with", "more", model, other), ("without", "fewer", other, model):
        if names := [name for name in one.columns if name not in two.kinds]:
            yield f"{word} {names[0]}" if len(names) == 1 else f"{len(names):,} {many} columns"
    if model.kinds == other.kinds and len(model.inputs) != len(other.inputs):
        yield counted(len(model.inputs), "input")
    own, beside = model.output, other.output
    if isinstance(own, Classes) and isinstance(beside, Classes) and own.threshold != beside.threshold:
        yield f"threshold {own.threshold:g}"


def _of_settings(settings: Settings, other: Settings) -> Iterator[str]:
    for key, setting in SETTINGS.items():
        if key not in NOT_OF_TRAINING and (value := getattr(settings, key)) != getattr(other, key):
            if setting.kind is bool:
                yield "stopped by itself" if value else "stopped by hand"
            else:
                yield setting.choices[value] if setting.choices else f"{setting.name} {value:g}"
