"""The functions behind `import nnbuilder`, which the command line calls too."""

from collections.abc import Sequence

from nnbuilder.data.dataset import Dataset
from nnbuilder.model.fitting import EpochProgress, fit
from nnbuilder.model.model import Model
from nnbuilder.model.suggestion import suggest


def train(
    data: Dataset,
    hidden: Sequence[int] | None = None,
    *,
    activation: str | Sequence[str] | None = None,
    optimizer: str = "adam",
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    held_out: float = 0.2,
    seed: int = 0,
    l1: float = 0.0,
    l2: float | None = None,
    dropout: float = 0.0,
    initializer: str = "auto",
    progress: EpochProgress | None = None,
) -> Model:
    """Train a network. Whatever is None is chosen from the data."""
    suggestion = suggest(data)
    hidden = suggestion.hidden if hidden is None else tuple(hidden)
    activation = activation or suggestion.activation
    settings = suggestion.settings(
        optimizer=optimizer,
        learning_rate=learning_rate,
        batch_size=batch_size,
        held_out=held_out,
        seed=seed,
        l1=l1,
        l2=l2,
        dropout=dropout,
        initializer=initializer,
    )
    activations = [activation] * len(hidden) if isinstance(activation, str) else activation
    return fit(data, hidden, activations, settings, epochs, progress)
