"""A size and settings that suit a data set, for those who choose none."""

from dataclasses import dataclass
from typing import Any

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.samples import SAMPLES
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.engine.settings import Settings, check_choice


@dataclass(frozen=True)
class Suggestion:
    hidden: tuple[int, ...] = ()
    activation: str = "tanh"
    learning_rate: float = 0.01
    """For Adam. Other optimizers get theirs in proportion."""
    batch_size: int = 32
    l2: float = 0.0

    def settings(self, **chosen: Any) -> Settings:
        """The suggested settings, but for those in `chosen` that are not None."""
        chosen = {name: value for name, value in chosen.items() if value is not None}
        optimizer = chosen.get("optimizer", "adam")
        check_choice("optimizer", optimizer, OPTIMIZERS)
        rate = round(self.learning_rate * OPTIMIZERS[optimizer].learning_rate / OPTIMIZERS["adam"].learning_rate, 9)
        return Settings(**{"learning_rate": rate, "batch_size": self.batch_size, "l2": self.l2, **chosen})


def suggest(data: Dataset | None) -> Suggestion:
    if data is None:
        return Suggestion()
    if data.recipe and data.recipe.name in SAMPLES:
        sample = SAMPLES[data.recipe.name]
        return Suggestion(sample.hidden, sample.activation, sample.learning_rate)
    rows = len(data.table)
    if rows < 500:
        return Suggestion((16,), "relu", 0.01)
    return Suggestion((32, 32), "relu", 0.003, 32 if rows < 5_000 else 128)
