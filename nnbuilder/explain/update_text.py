"""One weight's update, written as the sum that its optimizer does. Each line works out on a calculator."""

from collections.abc import Callable, Mapping, Sequence

from nnbuilder.engine.optimizers import ADAM_DECAY, EPSILON, MOMENTUM, RMSPROP_DECAY
from nnbuilder.engine.settings import Settings
from nnbuilder.explain.equations import factor, number

Direction = Callable[[float, Sequence[float], int], str]
"""From the gradient, the optimizer's averages before the step, and the step's number."""


def rule(settings: Settings) -> str:
    return f"w − rate × {RULES[settings.optimizer][0]}" + " − rate × decay × w" * bool(settings.weight_decay)


def working(settings: Settings, weight: float, gradient: float, averages: Sequence[float], step: int) -> str:
    rate, direction = number(settings.learning_rate), RULES[settings.optimizer][1](gradient, averages, step)
    shrinking = min(settings.learning_rate * settings.weight_decay, 1)
    return f"{number(weight, 5)} − {rate} × {direction}" + f" − {number(shrinking)}×{factor(weight)}" * bool(shrinking)


def _momentum(gradient: float, averages: Sequence[float], step: int) -> str:
    return f"({MOMENTUM:g}×{factor(averages[0])} + {factor(gradient)})"


def _rmsprop(gradient: float, averages: Sequence[float], step: int) -> str:
    square, value = _average(RMSPROP_DECAY, averages[0], f"{factor(gradient)}²", gradient**2)
    return f"{factor(gradient)} / {_root(square, value, EPSILON)}"


def _adam(gradient: float, averages: Sequence[float], step: int) -> str:
    mean, _ = _average(MOMENTUM, averages[0], factor(gradient), gradient)
    square, value = _average(ADAM_DECAY, averages[1], f"{factor(gradient)}²", gradient**2)
    first, second = 1 - MOMENTUM**step, 1 - ADAM_DECAY**step
    root = _root(_corrected(square, second), value / second, EPSILON / second**0.5)
    return f"{_corrected(mean, first)} / {root}"


def _average(decay: float, kept: float, latest: str, value: float) -> tuple[str, float]:
    """The engine keeps an average without its factor of 1 − decay."""
    before = kept * (1 - decay)
    return f"({decay:g}×{factor(before)} + {1 - decay:g}×{latest})", decay * before + (1 - decay) * value


def _corrected(average: str, share: float) -> str:
    return average if number(share) == "1" else f"({average} / {number(share)})"


def _root(square: str, value: float, epsilon: float) -> str:
    """The term that keeps a divisor above zero is written only where it counts."""
    return f"√{square}" if value**0.5 > 1e4 * epsilon else f"(√{square} + {number(epsilon)})"


RULES: Mapping[str, tuple[str, Direction]] = {
    "sgd": ("gradient", lambda gradient, averages, step: factor(gradient)),
    "momentum": (f"({MOMENTUM:g} × velocity + gradient)", _momentum),
    "rmsprop": ("gradient / √(mean of gradient²)", _rmsprop),
    "adam": ("(mean of gradient) / √(mean of gradient²)", _adam),
}
