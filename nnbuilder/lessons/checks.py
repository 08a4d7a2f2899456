"""What a step's check can ask. To add a kind of check, add its entry to `MEASURES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from nnbuilder.errors import Refusal
from nnbuilder.lessons.lesson import Range, Wanted
from nnbuilder.lessons.vocabulary import VIEWS
from nnbuilder.model.scores import Score
from nnbuilder.project.document import Project
from nnbuilder.project.edits.sums import has_sum
from nnbuilder.project.homework import Value

ANSWER = "answer"
"""A step that checks this gets a field to type it in."""
Kind = Literal["count", "share", "number", "shape", "name", "flag", "sums"]


class Situation(NamedTuple):
    project: Project
    training: Score | None
    held_out: Score | None
    seen: Mapping[str, Value]
    """By the name of the check: what only the window can tell."""

    @classmethod
    def of(cls, project: Project, seen: Mapping[str, Value]) -> "Situation":
        report = project.report() if project.fits_data else None
        return cls(project, report.training if report else None, report.held_out if report else None, seen)


class Finding(NamedTuple):
    text: str
    now: str
    is_met: bool


@dataclass(frozen=True)
class Measure:
    label: str
    kind: Kind
    read: Callable[[Situation], Value]
    choices: tuple[str, ...] = ()
    is_secret: bool = False
    """What is wanted is not shown to the learner."""

    def validate(self, wanted: Wanted) -> None:
        if self.kind == "flag":
            if not isinstance(wanted, bool):
                raise Refusal("takes true or false")
        elif self.kind == "shape":
            if not (isinstance(wanted, str) and all(size.isdecimal() for size in wanted.split("-"))):
                raise Refusal('takes a shape such as "2-4-1"')
        elif self.kind == "sums":
            if not (isinstance(wanted, str) and all("=" in equation for equation in wanted.split(";"))):
                raise Refusal('takes equations such as "N1 = 2x + 1; N2 = 3x"')
        elif self.kind == "name":
            if not isinstance(wanted, str) or (self.choices and wanted not in self.choices):
                raise Refusal(f"takes one of: {', '.join(self.choices)}" if self.choices else "takes a name in quotes")
        elif isinstance(wanted, bool | str) or (self.kind != "count" and not isinstance(wanted, Range)):
            raise Refusal(f"takes {'a number, or ' * (self.kind == 'count')}at_least, at_most or both")
        elif isinstance(wanted, Range):
            ends = [end for end in (wanted.at_least, wanted.at_most) if end is not None]
            if not ends or ends != sorted(ends):
                raise Refusal("takes at_least, at_most or both, with at_least the lower")
            if self.kind == "share" and max(map(abs, ends)) > 1:
                raise Refusal("is a share of 1, so write 0.9 for 90%")

    def is_met(self, wanted: Wanted, situation: Situation) -> bool:
        if self.kind == "sums":
            return all(has_sum(situation.project.model, equation) for equation in str(wanted).split(";"))
        return _meets(self.read(situation), wanted)

    def find(self, wanted: Wanted, situation: Situation) -> Finding:
        value, is_met = self.read(situation), self.is_met(wanted, situation)
        if self.kind == "sums":
            return Finding(str(wanted), "", is_met)
        if self.is_secret or self.kind == "flag":
            return Finding(self.label if wanted is not False else f"{self.label}: no", "", is_met)
        is_worth_showing = value is not None and not isinstance(value, tuple) and (self.kind != "name")
        is_plain = is_met and not isinstance(wanted, Range)
        now = self._written(value, ".1%") if is_worth_showing and not is_plain else ""
        return Finding(f"{self.label} {self._asked(wanted)}", now, is_met)

    def _asked(self, wanted: Wanted) -> str:
        if not isinstance(wanted, Range):
            return self._written(wanted)
        low, high = (end is not None and self._written(end) for end in (wanted.at_least, wanted.at_most))
        return f"{low} to {high}" if low and high else f"≥ {low}" if low else f"≤ {high}"

    def _written(self, value: Any, share_form: str = "") -> str:
        if isinstance(value, str):
            return value
        if self.kind == "share":
            return format(value, share_form) if share_form else f"{100 * value:g}%"
        return f"{value:,.12g}" if self.kind == "count" else f"{value:.3f}" if share_form else f"{value:g}"


def _meets(value: Value, wanted: Wanted) -> bool:
    if isinstance(value, tuple):
        return wanted in value
    if isinstance(wanted, Range) and isinstance(value, int | float):
        low, high = wanted.at_least, wanted.at_most
        return (low is None or value >= low) and (high is None or value <= high)
    return value == wanted


def _shape(layers: Sequence[int] | None) -> str | None:
    return "-".join(map(str, layers)) if layers else None


def seen_in(facts: Mapping[str, Any]) -> dict[str, Value]:
    """From what the views on show have reported, and what the learner has selected and typed."""
    showing = tuple(word for word, place in VIEWS.items() if place in facts)
    seen = {name: fact for name, fact in facts.items() if name in MEASURES}
    return seen | {"showing": showing, "drawn_layers": _shape(facts.get("drawn_layers"))}


def _fact(name: str) -> Callable[[Situation], Value]:
    return lambda now: now.seen.get(name)


def _flag(name: str) -> Callable[[Situation], Value]:
    return lambda now: bool(now.seen.get(name))


def _value(score: Score | None, metric: str) -> float | None:
    return score.value if score and score.metric == metric else None


def _gap(now: Situation) -> float | None:
    return now.training.value - now.held_out.value if now.training and now.held_out else None


def _epochs_since_edit(now: Situation) -> int:
    history = now.project.history.without_future()
    return history.epoch - (history.marks[-1].epoch if history.marks else 0)


def _activation(now: Situation) -> str | None:
    names = set(now.project.network.activations[:-1])
    return names.pop() if len(names) == 1 else None


MEASURES: Mapping[str, Measure] = {
    "data": Measure("Data:", "name", lambda now: now.project.data.name if now.project.data else None),
    "classes": Measure("Classes", "count", lambda now: len(now.project.data.classes) if now.project.data else None),
    "layers": Measure("Layers", "shape", lambda now: _shape(now.project.model.layers)),
    "inputs": Measure("Inputs", "count", lambda now: now.project.model.layers[0]),
    "outputs": Measure("Outputs", "count", lambda now: now.project.model.layers[-1]),
    "hidden_layers": Measure("Hidden layers", "count", lambda now: len(now.project.model.layers) - 2),
    "hidden_neurons": Measure("Hidden neurons", "count", lambda now: sum(now.project.model.layers[1:-1])),
    "parameters": Measure("Parameters", "count", lambda now: now.project.model.parameters),
    "has_input": Measure("An input", "name", lambda now: tuple(n.label for n in now.project.model.inputs if n)),
    "activation": Measure("Hidden layers use", "name", _activation),
    "sums": Measure("Sums", "sums", lambda now: None),
    "muted": Measure("Muted neurons", "count", lambda now: len(now.project.network.muted)),
    "learning_rate": Measure("Learning rate", "number", lambda now: now.project.settings.learning_rate),
    "epoch": Measure("Epoch", "count", lambda now: now.project.history.epoch),
    "epochs_since_edit": Measure("Further epochs", "count", _epochs_since_edit),
    "accuracy": Measure("Training accuracy", "share", lambda now: _value(now.training, "accuracy")),
    "held_out_accuracy": Measure("Held-out accuracy", "share", lambda now: _value(now.held_out, "accuracy")),
    "r2": Measure("Training R²", "number", lambda now: _value(now.training, "r2")),
    "held_out_r2": Measure("Held-out R²", "number", lambda now: _value(now.held_out, "r2")),
    "loss": Measure("Training loss", "number", lambda now: now.training.loss if now.training else None),
    "gap": Measure("Lead over held-out", "share", _gap),
    ANSWER: Measure("Your answer", "count", _fact(ANSWER), is_secret=True),
    "showing": Measure("Showing", "name", _fact("showing"), tuple(VIEWS)),
    "selected": Measure("Selected:", "name", _fact("selected")),
    "stage": Measure("Stage:", "name", _fact("stage")),
    "drawn_layers": Measure("Drawn network", "shape", _fact("drawn_layers")),
    "drawn_accuracy": Measure("Rows right", "share", _fact("drawn_accuracy")),
    "pad_read": Measure("An image on the pad", "flag", _flag("pad_read")),
    "searched": Measure("The search is finished", "flag", _flag("searched")),
    "search_taken": Measure("A size is on the canvas", "flag", _flag("search_taken")),
    "starts_trained": Measure("The starts are trained", "flag", _flag("starts_trained")),
    "successes": Measure("Successful starts", "count", _fact("successes")),
    "pruned": Measure("Pruning is finished", "flag", _flag("pruned")),
}
