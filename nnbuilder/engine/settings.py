"""The choices that steer training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from nnbuilder.engine.initializers import INITIALIZERS
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.errors import Refusal

LARGEST = 1e30
"""Training works in float32, which ends soon after."""


@dataclass(frozen=True)
class Setting:
    """The one description of a setting. The window's form, the commands' options and the lessons' keys follow it."""

    label: str
    help: str
    default: Any
    """Its type is the setting's."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each name that it may have, with its label."""
    least: float = 0
    most: float = LARGEST
    excluded: float | None = None
    """The end of the range, if any, that is itself not allowed."""
    is_suggested: bool = False
    """The commands choose it from the data."""
    is_rare: bool = False
    """The window shows it only under More, or while it has a value that the user chose."""

    @property
    def kind(self) -> type:
        return type(self.default)

    @property
    def name(self) -> str:
        """The label as it stands in a sentence."""
        return self.label if self.label[1].isdigit() else self.label.lower()

    def check(self, key: str, value: Any) -> None:
        name = self.name
        if self.choices:
            check_choice(key, value, self.choices)
        elif self.kind is int:
            check_count(name, value, int(self.least))
        if self.kind is not str and not (isinstance(value, Real) and self._allows(value)):
            low = "above" if self.excluded == self.least else "at least"
            high = "below" if self.excluded == self.most else "at most"
            raise Refusal(f"The {name} must be {low} {self.least:g} and {high} {self.most:g}, not {value!r}.")

    def _allows(self, value: Any) -> bool:
        return bool(self.least <= value <= self.most and value != self.excluded)


def _setting(label: str, help: str, default: Any, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, help, default, **more)})


@dataclass(frozen=True)
class Settings:
    """To add a setting, add its line here.

    The loss gains l1·Σ|w| + l2·Σw²/2, and input_penalty·√Σw² for each input. Biases are not penalised.
    """

    optimizer: str = _setting(
        "Optimizer",
        "How a gradient changes the weights.",
        "adam",
        choices={name: each.label for name, each in OPTIMIZERS.items()},
    )
    learning_rate: float = _setting(
        "Learning rate", "The size of each step. Too large a rate diverges.", 0.01, excluded=0, is_suggested=True
    )
    batch_size: int = _setting("Batch size", "How many rows go into each step.", 32, least=1, is_suggested=True)
    l2: float = _setting(
        "L2 penalty", "Pulls all weights toward zero, for a smoother fit. Try 0.001.", 0.0, is_suggested=True
    )
    seed: int = _setting("Seed", "The same seed gives the same start.", 0)
    l1: float = _setting("L1 penalty", "Pushes unneeded weights to zero. Try 0.001.", 0.0, is_rare=True)
    dropout: float = _setting(
        "Dropout", "The share of hidden neurons that sit out each step. Try 0.1.", 0.0, most=1, excluded=1, is_rare=True
    )
    decay_epochs: int = _setting(
        "Rate decay",
        "The epochs over which the learning rate falls to zero. 0 keeps it constant.",
        0,
        most=1e9,
        is_suggested=True,
        is_rare=True,
    )
    averaging: float = _setting(
        "Averaging",
        "Use a running average of the weights, which keeps this share of itself at each step. Try 0.98.",
        0.0,
        most=1,
        excluded=1,
        is_suggested=True,
        is_rare=True,
    )
    weight_decay: float = _setting(
        "Weight decay",
        "Each step shrinks the weights by this times the rate, whatever the gradient. Try 0.05.",
        0.0,
        is_suggested=True,
        is_rare=True,
    )
    input_penalty: float = _setting(
        "Input penalty",
        "Pulls all of an input's weights toward zero together, which switches idle inputs off. Try 0.001.",
        0.0,
        is_suggested=True,
        is_rare=True,
    )
    initializer: str = _setting(
        "Start from",
        "The weights that training starts from.",
        "auto",
        choices={name: each.label for name, each in INITIALIZERS.items()},
        is_rare=True,
    )
    scaling: str = _setting(
        "Scaling",
        "On centres and scales each number, which helps training. Off gives the network the numbers as they are.",
        "on",
        choices={"on": "On", "off": "Off"},
        is_rare=True,
    )
    held_out: float = _setting(
        "Held-out share", "The rows that training never sees, kept for an honest score.", 0.2, most=1, excluded=1
    )
    split: str = _setting(
        "Split", "How rows are held out: auto, random, groups:COLUMN, latest or latest:COLUMN.", "auto"
    )
    split_seed: int = _setting("Split seed", "Another one draws other held-out rows.", 0)
    self_stop: bool = _setting("Stop when it stops improving", "Some training rows are kept back to judge by.", True)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            setting.check(name, getattr(self, name))

    @property
    def scales(self) -> bool:
        return self.scaling == "on"


SETTINGS: Mapping[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Settings)}


def check_choice(what: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise Refusal(f'There is no {what} "{choice}". Choose from: {", ".join(choices)}.')


def check_count(what: str, count: object, least: int) -> None:
    if not isinstance(count, Integral) or int(count) < least:
        raise Refusal(f"The {what} must be a whole number from {least} up, not {count}.")
