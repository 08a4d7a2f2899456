"""The synthetic samples' points.

Each function draws the same random numbers whatever the noise, so changing the noise only moves the points.
"""

from collections.abc import Callable, Sequence
from string import ascii_uppercase

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from nnbuilder.data.dataset import Recipe
from nnbuilder.data.table import Column

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Maker = Callable[[Recipe, Generator], list[Column]]
"""Gives a sample's columns, the target last."""

CLEARANCE = 0.03
"""Noiseless points keep this far from a straight boundary, so that one drawn by hand can fit them all."""


def ring(recipe: Recipe, rng: Generator) -> list[Column]:
    codes = _balanced(recipe, rng)
    # Further classes are further rings, between the disc and the outermost.
    depth = (codes - 1) % recipe.classes
    along = rng.random(recipe.rows)
    radius = np.where(depth == 0, 0.5 * np.sqrt(along), 0.7 * depth + 0.3 * along)
    scale = 0.95 / (0.7 * recipe.classes - 0.4)
    points = scale * _polar(radius, rng.uniform(0, 2 * np.pi, recipe.rows))
    labels = ["outside", "inside", *(f"ring {number}" for number in range(1, recipe.classes - 1))]
    return _plane(_jitter(points, 0.4 * scale * recipe.noise, rng), codes, labels)


def spirals(recipe: Recipe, rng: Generator) -> list[Column]:
    codes = _balanced(recipe, rng)
    along = rng.random(recipe.rows) ** 0.75
    points = _polar(0.08 + 0.87 * along, 2 * np.pi * (1.75 * along + codes / recipe.classes))
    return _plane(_jitter(points, 0.3 * recipe.noise / recipe.classes, rng), codes, _letters(recipe.classes))


def moons(recipe: Recipe, rng: Generator) -> list[Column]:
    codes = _balanced(recipe, rng)
    points = _polar(np.ones(recipe.rows), rng.uniform(0, np.pi, recipe.rows))
    # Arches and bowls alternate, each hooked into the last.
    pitch = 1.0 if recipe.classes == 2 else 1.25
    points[0] += pitch * (codes - (recipe.classes - 1) / 2)
    points[1] = np.where(codes % 2, -1, 1) * (points[1] - 0.25)
    scale = [[0.9 / (1 + pitch * (recipe.classes - 1) / 2)], [0.8]]
    return _plane(_jitter(points, 0.5 * recipe.noise, rng) * scale, codes, _letters(recipe.classes))


def blobs(recipe: Recipe, rng: Generator) -> list[Column]:
    codes = _balanced(recipe, rng)
    centres = _polar(np.full(recipe.rows, 0.6), 2 * np.pi * codes / recipe.classes + np.pi / 4)
    gap = 1.2 * np.sin(np.pi / max(recipe.classes, 3))
    return _plane(_jitter(centres, gap * (0.08 + 0.4 * recipe.noise), rng), codes, _letters(recipe.classes))


def xor(recipe: Recipe, rng: Generator) -> list[Column]:
    def quadrant(x1: Floats, x2: Floats) -> Integers:
        number = (x1 * x2 < 0) + 2 * (x2 < 0)
        return np.asarray(number % recipe.classes if recipe.classes != 3 else np.where(number == 3, 1, number))

    return _regions(recipe, rng, quadrant, _letters(recipe.classes))


def band(recipe: Recipe, rng: Generator) -> list[Column]:
    # Further classes are further bands, side by side with the first.
    reach = 0.45 if recipe.classes == 2 else 0.8
    edges = np.linspace(-reach, reach, recipe.classes)
    labels = ["outside", "inside", *(f"inside {number}" for number in range(2, recipe.classes))]
    return _regions(recipe, rng, lambda x1, x2: np.digitize(x2 - 0.6 * x1, edges) % recipe.classes, labels)


def either_side(*corners: tuple[float, float]) -> Maker:
    """Two classes, below and above the line through these corners."""
    across, up = zip(*corners, strict=True)

    def above(x1: Floats, x2: Floats) -> Integers:
        return np.asarray(x2 > np.interp(x1, across, up), np.int32)

    return lambda recipe, rng: _regions(recipe, rng, above, ["below", "above"])


def curve(function: Callable[[Floats], Floats], low: float, high: float) -> Maker:
    def make(recipe: Recipe, rng: Generator) -> list[Column]:
        x = rng.uniform(low, high, recipe.rows)
        spread = np.std(function(np.linspace(low, high, 101)))
        return [_numbers("x", x), _numbers("y", _jitter(function(x), spread * recipe.noise, rng))]

    return make


def plane(recipe: Recipe, rng: Generator) -> list[Column]:
    x1, x2 = rng.uniform(-1, 1, (2, recipe.rows))
    y = _jitter(3 * x1 - 2 * x2 + 1, 2 * recipe.noise, rng)
    return [_numbers("x1", x1), _numbers("x2", x2), _numbers("y", y)]


def placement(recipe: Recipe, rng: Generator) -> list[Column]:
    traits = np.clip(rng.standard_normal((6, recipe.rows)), -2.8, 2.8)
    cgpa, iq, marks, communication, coding, internship = traits
    interned = internship > 0.4
    merit = cgpa + 0.7 * iq + 0.55 * marks + 0.12 * communication + 0.15 * coding + 0.25 * (interned - 0.35)
    return [
        _numbers("cgpa", np.round(7 + cgpa, 1)),
        _numbers("iq", np.round(110 + 13 * iq)),
        _numbers("marks_12th", np.round(72 + 9.5 * marks)),
        _numbers("communication", np.round(5.5 + 1.5 * communication, 1)),
        _numbers("coding", np.round(5.5 + 1.5 * coding, 1)),
        _labels("internship", interned, ["no", "yes"]),
        _labels("placed", _jitter(merit, 1.5 * recipe.noise, rng) > 0, ["no", "yes"]),
    ]


def churn(recipe: Recipe, rng: Generator) -> list[Column]:
    months = rng.integers(1, 73, recipe.rows)
    bill = np.round(rng.uniform(20, 120, recipe.rows), 2)
    yearly, supported = rng.random((2, recipe.rows)) < 0.45
    # A high bill drives away mostly those who get no support, which no single line captures.
    urge = (bill - 60) / 30 * np.where(supported, 0.3, 1.6) + 2.5 * np.exp(-months / 15) - 1.2 * yearly - 0.3
    return [
        _numbers("months", months),
        _numbers("monthly_bill", bill),
        _labels("contract", yearly, ["monthly", "yearly"]),
        _labels("support", supported, ["no", "yes"]),
        _labels("churned", _jitter(urge, 2 * recipe.noise, rng) > 0, ["no", "yes"]),
    ]


def any_shape(recipe: Recipe, rng: Generator) -> list[Column]:
    """Many columns that follow from a few hidden causes, so that a few hundred rows are enough to learn from."""
    count = min(recipe.inputs, 8)
    mixing = np.linalg.qr(rng.standard_normal((recipe.inputs, count)))[0] * np.sqrt(recipe.inputs / count)
    if recipe.classes:
        codes = _balanced(recipe, rng)
        # Classes sit on different corners of a grid, so that no two coincide.
        side = max(2, int(np.ceil(recipe.classes ** (1 / count))))
        corners = np.unravel_index(rng.choice(side**count, recipe.classes, replace=False), (side,) * count)
        centres = np.array(corners, np.float64) - (side - 1) / 2
        causes = _jitter(centres[:, codes], 0.12 + 0.5 * recipe.noise, rng)
        targets = [_labels("class", codes, _letters(recipe.classes))]
    else:
        causes = rng.uniform(-1, 1, (count, recipe.rows))
        slopes = rng.standard_normal((recipe.targets, count))
        slopes *= 2 / np.linalg.norm(slopes, axis=1, keepdims=True)
        values = _jitter(np.tanh(slopes @ causes), 0.7 * recipe.noise, rng)
        names = ["y", *(f"y{number}" for number in range(2, recipe.targets + 1))]
        targets = list(map(_numbers, names, values))
    return [_numbers(f"x{number}", row) for number, row in enumerate(mixing @ causes, 1)] + targets


def _regions(
    recipe: Recipe, rng: Generator, region: Callable[[Floats, Floats], Integers], labels: Sequence[str]
) -> list[Column]:
    """Points spread over the square from −1 to 1, each in the class of its region."""
    x1, x2 = candidates = rng.uniform(-1, 1, (2, 2 * recipe.rows + 200))
    codes = region(x1, x2)
    steps = [(CLEARANCE, 0), (-CLEARANCE, 0), (0, CLEARANCE), (0, -CLEARANCE)]
    clear = np.flatnonzero(np.all([region(x1 + right, x2 + up) == codes for right, up in steps], axis=0))
    firsts = clear[np.unique(codes[clear], return_index=True)[1]]
    chosen = np.concatenate([firsts, np.setdiff1d(clear, firsts)])[: recipe.rows]
    points = _jitter(candidates[:, chosen], 0.35 * recipe.noise, rng)
    bounced_off_edges = 1 - np.abs((points + 1) % 4 - 2)
    return _plane(bounced_off_edges, codes[chosen], labels)


def _balanced(recipe: Recipe, rng: Generator) -> Integers:
    return rng.permutation(recipe.rows) % recipe.classes


def _polar(radius: Floats, angle: Floats) -> Floats:
    return np.array([radius * np.cos(angle), radius * np.sin(angle)])


def _jitter(values: Floats, spread: float | np.floating, rng: Generator) -> Floats:
    return values + float(spread) * rng.standard_normal(values.shape)


def _letters(count: int) -> list[str]:
    return [ascii_uppercase[index % 26] + (str(index // 26 + 1) if index >= 26 else "") for index in range(count)]


def _plane(points: Floats, codes: Integers, labels: Sequence[str]) -> list[Column]:
    return [_numbers("x1", points[0]), _numbers("x2", points[1]), _labels("class", codes, labels)]


def _numbers(name: str, values: ArrayLike) -> Column:
    return Column(name, "number", np.round(np.asarray(values, np.float64), 4))


def _labels(name: str, codes: ArrayLike, labels: Sequence[str]) -> Column:
    return Column(name, "category", np.asarray(codes, np.int32), tuple(labels))
