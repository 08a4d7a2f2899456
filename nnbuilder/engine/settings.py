"""The choices that steer training."""

from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral

from nnbuilder.engine.initializers import INITIALIZERS
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.errors import Refusal

LARGEST = 1e30
"""Training works in float32, which ends soon after."""


@dataclass(frozen=True)
class Settings:
    optimizer: str = "adam"
    learning_rate: float = 0.01
    batch_size: int = 32
    l1: float = 0.0
    l2: float = 0.0
    """The loss gains l1·Σ|w| + l2·Σw²/2. Biases are not penalised."""
    dropout: float = 0.0
    initializer: str = "auto"
    seed: int = 0
    held_out: float = 0.2
    self_stop: bool = True

    def __post_init__(self) -> None:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("initializer", self.initializer, INITIALIZERS)
        check_count("batch size", self.batch_size, least=1)
        check_count("seed", self.seed, least=0)
        if not 0 < self.learning_rate <= LARGEST:
            raise Refusal(f"The learning rate must be above 0 and at most {LARGEST:g}, not {self.learning_rate}.")
        for name, penalty in ("L1", self.l1), ("L2", self.l2):
            if not 0 <= penalty <= LARGEST:
                raise Refusal(f"The {name} penalty must be from 0 to {LARGEST:g}, not {penalty}.")
        for name, share in ("dropout", self.dropout), ("held-out share", self.held_out):
            if not 0 <= share < 1:
                raise Refusal(f"The {name} must be at least 0 and below 1, not {share}.")


def check_choice(what: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise Refusal(f'There is no {what} "{choice}". Choose from: {", ".join(choices)}.')


def check_count(what: str, count: object, least: int) -> None:
    if not isinstance(count, Integral) or int(count) < least:
        raise Refusal(f"The {what} must be a whole number from {least} up, not {count}.")
