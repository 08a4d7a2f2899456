"""The sizes that a search tries, what it learns about each, and which it recommends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from nnbuilder.engine.stack import State
from nnbuilder.model.model import Model
from nnbuilder.model.names import hidden_text

Hidden = tuple[int, ...]


@dataclass(frozen=True)
class Error:
    """The share of rows that are classed wrongly, or for regression the squared error as a share of the variance."""

    folds: tuple[float, ...]
    resolution: float = field(default=0.0, repr=False)
    """The finest difference that the rows can show. Folds that happen to agree do not make the mean any surer."""

    @property
    def mean(self) -> float:
        return fmean(self.folds)

    @property
    def spread(self) -> float:
        """The standard error of the mean."""
        count = len(self.folds)
        return max(float(np.std(self.folds, ddof=1)) / math.sqrt(count) if count > 1 else 0.0, self.resolution)

    def __str__(self) -> str:
        return f"{percent(self.mean)} ± {percent(self.spread)}"


@dataclass(frozen=True)
class Candidate:
    hidden: Hidden
    parameters: int
    state: State = "waiting"
    epochs: int = 0
    """The epoch that the errors are from."""
    training: Error | None = None
    validation: Error | None = None
    example: Model | None = field(default=None, repr=False, compare=False)
    """The network of its most typical fold, if it is small enough to keep."""

    @property
    def name(self) -> str:
        return hidden_text(self.hidden)

    @property
    def is_scored(self) -> bool:
        """Its errors are final."""
        return self.state in ("finished", "dropped")


@dataclass(frozen=True)
class Recommendation:
    pick: Candidate
    best: Candidate
    limit: float
    """The best validation error plus its standard error."""
    reason: str


def recommend(candidates: Sequence[Candidate]) -> Recommendation | None:
    """The smallest network within one standard error of the best. None until a candidate has been scored."""
    by_size = sorted(candidates, key=lambda each: (each.parameters, len(each.hidden)))
    errors = {each: each.validation for each in by_size if each.is_scored and each.validation}
    if not errors:
        return None
    best = min(errors, key=lambda each: round(errors[each].mean, 12))
    limit = errors[best].mean + errors[best].spread
    pick = next(each for each in errors if errors[each].mean <= limit + 1e-12)
    subject = f"{_described(pick).capitalize()} ({pick.parameters:,} parameters)"
    if len(errors) == 1:
        reason = f"{subject} is the only size that was scored, with a validation error of {errors[pick]}."
    elif pick is best:
        reason = f"{subject} has the lowest validation error, {errors[best]}, and " + (
            "is the smallest size too."
            if pick is next(iter(errors))
            else "no smaller size in the grid comes within one standard error of it."
        )
    else:
        reason = (
            f"{subject} is the smallest whose validation error, {percent(errors[pick].mean)}, is within one standard "
            f"error of the best: {errors[best]}, from {_described(best)} ({best.parameters:,} parameters)."
        )
    return Recommendation(pick, best, limit, reason)


def default_axes(inputs: int, neurons: int, rows: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The widths and depths worth trying. More inputs, output neurons and training rows call for wider layers."""
    widest = 16 if rows < 200 else 32 if rows < 4_000 else 64
    if inputs >= 50 and neurons > 2:
        widest *= 2
    widths = tuple(width for width in (widest >> shift for shift in range(4, -1, -1)) if width > 1)
    return widths, (1, 2)


def grid(widths: Sequence[int], depths: Sequence[int]) -> list[Hidden]:
    """No hidden layer, and then every width at every depth."""
    return [(), *((width,) * depth for depth in depths for width in widths)]


def percent(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.00995 else f"{share:.1%}" if share < 10 else "over 1,000%"


def _described(candidate: Candidate) -> str:
    hidden = candidate.hidden
    if not hidden:
        return "the network with no hidden layer"
    if len(hidden) == 1:
        return f"the network with one hidden layer of {hidden[0]:,}"
    return f"the network with hidden layers of {', '.join(f'{width:,}' for width in hidden[:-1])} and {hidden[-1]:,}"
