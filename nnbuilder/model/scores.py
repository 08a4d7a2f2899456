"""How well a network does on some rows, how sure that is, and what guessing would get."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from nnbuilder.data.cells import quoted
from nnbuilder.data.splits import Split
from nnbuilder.engine.calls import Array, run
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.heads import row_losses
from nnbuilder.engine.network import Network
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.intervals import Interval, accuracy_interval, r2_interval
from nnbuilder.model.outputs import Classes, Output, Values, winners

METRICS = {"accuracy": "accuracy", "balanced": "mean recall", "r2": "R²"}
RARE = 0.2
"""A class is rare if it has under this part of an even share of the rows: under 10% of two classes."""


@dataclass(frozen=True)
class Score:
    rows: int
    loss: float
    metric: Literal["accuracy", "balanced", "r2"]
    value: float
    interval: Interval | None = None
    """95%. None if all the rows are one group, or have one value."""
    baseline: float = 0.0
    """The same measure for always guessing the training rows' commonest class, or their mean."""
    guess: str = ""
    auc: float | None = None
    rmse: tuple[float, ...] = ()
    """For each target in its own units, as is the next."""
    mae: tuple[float, ...] = ()
    recalls: tuple[float | None, ...] = field(default=(), repr=False)
    """The share of each class's rows that is found."""
    rare: tuple[str, float] | None = None
    """A class that is rare among the training rows, and its recall."""

    def __str__(self) -> str:
        return f"{METRICS[self.metric]} {self.text(self.value)}"

    def __getitem__(self, name: str) -> Any:
        return self.figures()[name]

    @property
    def with_interval(self) -> str:
        return f"{self} ({' to '.join(map(self.text, self.interval))})" if self.interval else str(self)

    @property
    def against_guessing(self) -> str:
        return f"always guessing {self.guess or 'the mean'} gets {self.text(self.baseline)}"

    @property
    def on_rare_class(self) -> str:
        """What accuracy would hide."""
        return f"It finds {_rounded(self.rare[1], 2):.0%} of the rare {quoted(self.rare[0])} rows." if self.rare else ""

    @property
    def others(self) -> list[str]:
        """The other measures that suit the task."""
        sizes = {"RMSE": self.rmse, "MAE": self.mae}
        texts = [f"{name} {', '.join(f'{each:.3g}' for each in values)}" for name, values in sizes.items() if values]
        return texts if self.auc is None else [f"AUC {_rounded(self.auc, 2):.2f}"]

    def text(self, value: float) -> str:
        """With no more digits than the interval bears out."""
        half = (self.interval[1] - self.interval[0]) / 2 if self.interval else 1
        digits = min(max(math.ceil(-math.log10(max(half, 1e-9))), 2), 4)
        value = _rounded(value, digits)
        if self.metric != "r2":
            return f"{value:.{digits - 2}%}"
        return (f"{value:.{digits}f}" if value > -10 else f"{value:{',.0f' if value > -1e5 else '.2g'}}").replace(
            "-", "−", 1
        )

    def figures(self) -> dict[str, Any]:
        """As the commands print them in JSON. With several targets, `rmse` and `mae` are lists."""
        figures = {"rows": self.rows, "loss": _finite(self.loss), self.metric: _finite(self.value)}
        more: dict[str, Any] = {"interval": self.interval and list(self.interval), "baseline": _finite(self.baseline)}
        if len(self.recalls) == 2:
            more["auc"] = self.auc
        for name, each in ("rmse", self.rmse), ("mae", self.mae):
            more |= {name: list(map(_finite, each)) if each[1:] else _finite(each[0])} if each else {}
        return figures | more


@dataclass(frozen=True)
class Report:
    epochs: int
    training: Score | None
    held_out: Score | None
    """After a final run on every row, this is still the score from before it."""
    split: Split | None = field(default=None, compare=False)
    earlier_split: Split | None = field(default=None, compare=False, repr=False)
    """The split that gave that earlier score."""


def score(
    network: Network,
    output: Output,
    examples: Examples,
    progress: Progress = no_progress,
    usual: Array | None = None,
    units: Array | None = None,
    codes: Array | None = None,
) -> Score | None:
    """None if there are no rows. `usual` is the mean of the training rows' targets, if these are other rows.

    `units` are the rows that vary together. `codes` are the true classes, if some are none of the output's.
    """
    if not len(examples):
        return None
    losses, outputs = np.empty(len(examples)), np.empty(examples.y.shape)
    usual = examples.y.mean(0, np.float64) if usual is None else usual
    with np.errstate(all="ignore"):
        for rows, forward in Evaluator.of(network).blocks(examples.x, progress):
            losses[rows] = row_losses(network.activations[-1], forward.sums[-1], examples.y[rows].T)
            run(forward.finish)
            outputs[rows] = forward.outputs[-1].T
        if isinstance(output, Values):
            return _of_values(output, outputs, examples.y, float(losses.mean()), usual, units)
        codes = winners(examples.y) if codes is None else codes
        return _of_classes(output, outputs, codes, float(losses[codes >= 0].mean()), usual, units)


def accuracy(output: Classes, outputs: Array, targets: Array) -> Array:
    """Leading axes are kept, so a stack of networks gets one figure each."""
    share: Array = (output.decide(outputs) == winners(targets)).mean(-1)
    return share


def r_squared(outputs: Array, targets: Array) -> Array:
    """The mean over the targets. A constant target has nothing to explain, and scores 0."""
    error, spread = np.square(outputs - targets).mean(-2), targets.var(-2, np.float64)
    explained: Array = np.where(spread > 0, 1 - error / np.where(spread > 0, spread, 1), 0).mean(-1)
    return explained


def rare_class(counts: Array) -> int | None:
    """The rarest class that has rows, if it is so rare that accuracy hardly feels it. Shares do as well as counts."""
    present = np.flatnonzero(counts)
    rarest = int(present[counts[present].argmin()]) if len(present) > 1 else None
    limit = RARE * counts.sum() * (1 - 1e-12)  # Rounding must not make exactly a tenth of two classes rare.
    return rarest if rarest is not None and counts[rarest] * len(present) < limit else None


def _of_classes(output: Classes, outputs: Array, codes: Array, loss: float, usual: Array, units: Array | None) -> Score:
    is_right, guess, count = output.decide(outputs) == codes, int(winners(usual)), len(output.classes)
    rows, found = (np.bincount(some + 1, minlength=count + 1)[1:] for some in (codes, codes[is_right]))
    recalls = tuple(float(hits / total) if total else None for hits, total in zip(found, rows, strict=True))
    rare = rare_class(output.decode(usual))
    return Score(
        len(codes),
        loss,
        "accuracy",
        float(is_right.mean()),
        accuracy_interval(is_right, units),
        float(rows[guess] / len(codes)),
        output.classes[guess],
        _auc(outputs[codes == 0, -1], outputs[codes == 1, -1]) if count == 2 and rows.all() else None,
        recalls=recalls,
        rare=(output.classes[rare], recall) if rare is not None and (recall := recalls[rare]) is not None else None,
    )


def _of_values(output: Values, outputs: Array, y: Array, loss: float, usual: Array, units: Array | None) -> Score:
    means, scales, floors = np.array([(each.mean, each.scale, each.floor) for each in output.columns]).T
    outputs = outputs.clip((floors - means) / scales)
    misses = outputs - y
    return Score(
        len(y),
        loss,
        "r2",
        float(r_squared(outputs, y)),
        r2_interval(misses, y, units),
        min(float(r_squared(np.broadcast_to(usual, y.shape), y)), 0.0),
        rmse=tuple((np.sqrt(np.square(misses).mean(0)) * scales).tolist()),
        mae=tuple((np.abs(misses).mean(0) * scales).tolist()),
    )


def _auc(negatives: Array, positives: Array) -> float:
    """The chance that a row of the second class gets a higher probability than one of the first. A tie is a half."""
    negatives, positives = np.sort(negatives), np.sort(positives)
    below = int(np.searchsorted(negatives, positives).sum() + np.searchsorted(negatives, positives, "right").sum())
    return below / (2 * len(negatives) * len(positives))


def _rounded(score: float, digits: int) -> float:
    """Never up to a perfect score, and never to −0."""
    return min(round(score, digits), 1 - (score < 1) * 0.1**digits) + 0.0


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
