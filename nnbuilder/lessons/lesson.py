"""What a lesson holds. These are also the keys of its file."""

from typing import Annotated, Any

from msgspec import Meta, Struct, defstruct

from nnbuilder import limits
from nnbuilder.boundary.drawing import Point
from nnbuilder.engine.settings import SETTINGS
from nnbuilder.project.homework import MOST_STEPS

MOST_CHECKS = 8
MOST_TRAINED_EPOCHS = 5_000

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Title = Annotated[str, Meta(min_length=1, max_length=80)]
Words = Annotated[str, Meta(max_length=1_500)]
Names = Annotated[tuple[Name, ...], Meta(max_length=100)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Width = Annotated[int, Meta(ge=1, le=limits.NEURONS.most)]
Polyline = Annotated[tuple[Point, ...], Meta(min_length=2, max_length=50)]


class _Keys(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A key that is misspelt is refused, not skipped."""


_SettingKeys: Any = defstruct(
    "_SettingKeys", [(name, each.kind | None, None) for name, each in SETTINGS.items()], bases=(_Keys,), kw_only=True
)


class Setup(_SettingKeys, frozen=True, kw_only=True):  # type: ignore[misc, call-arg]
    """The project that a step starts from. What is left out is what the data would be opened with."""

    sample: Name | None = None
    rows: Annotated[int, Meta(le=50_000)] | None = None
    noise: Number | None = None
    classes: int | None = None
    table: Name | None = None
    target: Name | None = None

    inputs: Annotated[Names, Meta(min_length=1)] | None = None
    hidden: Annotated[tuple[Width, ...], Meta(max_length=limits.HIDDEN_LAYERS.most)] | None = None
    activation: Name | None = None
    output_per_class: bool = False
    output_activation: Name | None = None
    weights: tuple[tuple[tuple[Number, ...], ...], ...] | None = None
    """For each layer, for each neuron: its weights and then its bias, in the data's own units."""
    strokes: Annotated[tuple[Polyline, ...], Meta(max_length=10)] = ()

    self_stop: bool = False
    """Off, so that training goes on until the check is met."""
    trained: Annotated[int, Meta(ge=0, le=MOST_TRAINED_EPOCHS)] = 0


class Range(_Keys, frozen=True, kw_only=True):
    at_least: Number | None = None
    at_most: Number | None = None


Wanted = bool | Number | Name | Range


class Step(_Keys, frozen=True, kw_only=True):
    title: Title
    text: Words = ""
    do: Words = ""
    hint: Words = ""
    """Shown if the learner asks for it."""
    then: Words = ""
    """Shown once the check is met."""
    setup: Setup | None = None
    """Without one, the step goes on from the step before."""
    show: Names = ()
    hide: Names = ()
    check: Annotated[dict[str, Wanted], Meta(max_length=MOST_CHECKS)] = {}

    @property
    def may_turn_to_other_data(self) -> bool:
        return "data" in self.check or not self.check


class Lesson(_Keys, frozen=True, kw_only=True, rename={"steps": "step"}):
    title: Title
    summary: Words = ""
    hide: Names = ()
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MOST_STEPS)]
