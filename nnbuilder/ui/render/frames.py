"""One sweep of a slice's grid gives the regions, the lines and every neuron's picture. It runs off the GUI thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtGui import QImage

from nnbuilder.engine.calls import Array, run
from nnbuilder.engine.evaluation import Evaluator
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.inputs import NumberInput
from nnbuilder.model.outputs import Classes, Values, winners
from nnbuilder.project.document import Project
from nnbuilder.project.slices import Slice, Sweep, cached_sweep
from nnbuilder.ui.kit.theme import Colors
from nnbuilder.ui.render.contours import contours_of
from nnbuilder.ui.render.node_pictures import class_indexes, image_pictures, slice_pictures, spread_pictures
from nnbuilder.ui.render.shading import as_image, class_pixels, signed_pixels

PICTURE_STEPS = 33
MOVING_STEPS = 65
"""A frame can be this coarse, as a fine one follows as soon as the weights rest."""
REGION_REACH = 0.42
"""Regions are paler than the points on them."""
VALUE_SPAN = 2.0
"""A regression's colours reach their ends this many standard deviations from the mean."""
MOST_LINES = 16
MOVING_BUDGET, STILL_BUDGET = 1.5e8, 1e9
"""Multiplications for one sweep."""

Curves = Sequence[Array]
"""Polylines, each as points × 2, in the data's own units."""


@dataclass(frozen=True, eq=False)
class Frame:
    project: Project
    cut: Slice
    pictures: Mapping[int, QImage] = field(default_factory=dict)
    regions: QImage | None = None
    """Its corner pixels are centred on the corners of the plot, and its first row is the top."""
    boundary: Curves = ()
    lines: Mapping[int, Curves] = field(default_factory=dict)
    """Where the sum of each first-layer neuron is zero."""
    curves: Curves = ()
    """With one axis: the value of the slice's target, or the probability of each class."""


def make_frame(
    project: Project,
    cut: Slice,
    pictured: frozenset[int],
    colors: Colors,
    is_moving: bool = False,
    progress: Progress = no_progress,
) -> Frame:
    """`pictured` holds the ids of the nodes that need a picture. A moving frame is coarser."""
    network = project.network
    if not cut.shown or not project.model.kinds:
        return Frame(project, cut)
    steps = grid_steps(project, len(cut.shown), is_moving)
    if is_moving and len(cut.shown) == 2:
        steps = min(steps, MOVING_STEPS)
    sweep = cached_sweep(project.model.inputs, cut, steps)
    wanted = [[index for index, node in enumerate(ids) if node in pictured] for ids in network.ids]
    with np.errstate(all="ignore"):
        hidden, sums, outputs = _evaluate(project, sweep, wanted, progress)
        if project.data and project.data.image_side and len(project.split.training):
            pictures = image_pictures(project, wanted, colors)
        else:
            shape, stride = (steps,) * len(cut.shown), max((steps - 1) // (PICTURE_STEPS - 1) // (2 - is_moving), 1)
            values = [_input_values(sweep, wanted[0]), *hidden, outputs[wanted[-1]]]
            thinned = [
                each.reshape(-1, *shape)[(slice(None), *[slice(None, None, stride)] * len(shape))] for each in values
            ]
            pictures = slice_pictures(project, wanted, thinned, colors)
            pictures |= spread_pictures(project, wanted[0], cut.shown, colors)
        lines = _lines(project, cut, wanted, steps)
        if not len(outputs):
            return Frame(project, cut, pictures, lines=lines)
        regions, boundary = _regions(project, cut, sums, outputs, colors)
        return Frame(project, cut, pictures, regions, boundary, lines, _curves(project, cut, outputs))


def grid_steps(project: Project, axes: int, is_moving: bool) -> int:
    """As fine a grid as the network's size allows."""
    work = sum(matrix.size for matrix in project.network.matrices[1:]) + 20 * sum(project.model.layers[1:])
    choices, budget = ((97, 65, 33, 17), MOVING_BUDGET) if is_moving else ((257, 129, 65, 33, 17), STILL_BUDGET)
    return next((steps for steps in ((385,) if axes == 1 else ()) + choices if steps**axes * work <= budget), 9)


def zero_curves(cut: Slice, values: Array) -> Curves:
    """Where values on a slice's grid cross zero. With one axis these are uprights, from 0 to 1 and beyond."""
    if not values.min() <= 0 < values.max():
        return ()
    return [np.asarray(line) for line in _contours(cut, values).lines(0)]


def positive_side(cut: Slice, values: Array) -> Curves:
    """The closed outlines, holes included, of where values on a slice's grid are above zero."""
    points, offsets = _contours(cut, values).filled(0, np.inf) if values.max() > 0 else ((), ())
    return [ring for each, starts in zip(points, offsets, strict=True) for ring in np.split(each, starts[1:-1])]


def _contours(cut: Slice, values: Array) -> Any:
    spans = [(axis.low, axis.high) for axis in cut.axes]
    if len(spans) == 1:
        return contours_of(np.array([values, values]), spans[0], (-1.0, 2.0))
    return contours_of(values.reshape(round(len(values) ** 0.5), -1), *spans[:2])


def _evaluate(
    project: Project, sweep: Sweep, wanted: list[list[int]], progress: Progress
) -> tuple[list[Array], Array, Array]:
    """The wanted hidden outputs, then the output layer's sums and outputs, each as neurons × grid points."""
    first, *later = project.network.live_matrices
    matrices = [matrix.astype(np.float32) for matrix in (sweep.first_matrix(first), *later)]
    hidden = [np.empty((len(indexes), len(sweep.x)), np.float32) for indexes in wanted[1:-1]]
    sums, outputs = np.empty((2, project.model.layers[-1], len(sweep.x)), np.float32)
    for rows, forward in Evaluator(matrices, project.network.activations).blocks(sweep.x.astype(np.float32), progress):
        if len(outputs):
            run(forward.finish)
        sums[:, rows], outputs[:, rows] = forward.sums[-1], forward.outputs[-1]
        for kept, indexes, layer in zip(hidden, wanted[1:], forward.outputs, strict=False):
            kept[:, rows] = layer[indexes]
    return hidden, sums, outputs


def _input_values(sweep: Sweep, indexes: list[int]) -> Array:
    values = np.empty((len(indexes), len(sweep.x)), np.float32)
    for along, index in zip(values, indexes, strict=True):
        along[:] = sweep.x[:, sweep.varying.index(index)] if index in sweep.varying else sweep.still[index]
    return values


def _lines(project: Project, cut: Slice, wanted: list[list[int]], steps: int) -> dict[int, Curves]:
    network, inputs = project.network, project.model.inputs
    if network.output_level < 2:
        return {}
    # Corners are enough for a straight line. Derived inputs bend it.
    sweep = cached_sweep(inputs, cut, 2)
    if not all(isinstance(inputs[index], NumberInput) for index in sweep.varying):
        sweep = cached_sweep(inputs, cut, min(steps, 65))
    indexes = range(network.sizes[1]) if network.sizes[1] <= MOST_LINES else wanted[1]
    sums = sweep.x @ sweep.first_matrix(network.matrices[0][:, list(indexes)])
    return {network.ids[1][index]: zero_curves(cut, values) for index, values in zip(indexes, sums.T, strict=True)}


def _regions(project: Project, cut: Slice, sums: Array, outputs: Array, colors: Colors) -> tuple[QImage | None, Curves]:
    is_flat = len(cut.shown) == 2
    if project.network.activations[-1] == "linear":
        if not is_flat:
            return None, ()
        values = outputs[cut.target_among(len(outputs))]
        pixels = signed_pixels(values / VALUE_SPAN, colors, 0.75)
        boundary = [curve for level in (-1, 0, 1) for curve in zero_curves(cut, values - level)]
    elif len(sums := project.model.leaning(sums)) == 1:
        lean = np.tanh(sums[0] / 2)
        pixels = class_pixels(lean > 0, np.abs(lean) ** 0.6, class_indexes(project), colors, REGION_REACH)
        boundary = list(zero_curves(cut, sums[0]))
    else:
        best, chance = winners(sums.T), 1 / len(outputs)
        confidence = (outputs.max(0) / outputs.sum(0) - chance) / (1 - chance)
        if isinstance(output := project.model.output, Classes) and output.has_threshold:
            confidence = np.abs(np.tanh((sums[1] - sums[0]) / 2))
        pixels = class_pixels(best, confidence**0.8, class_indexes(project), colors, REGION_REACH)
        boundary = _class_boundaries(cut, sums, best)
    width = round(len(pixels) ** 0.5) if is_flat else len(pixels)
    return as_image(pixels.reshape(-1, width)[::-1]), boundary


def _class_boundaries(cut: Slice, sums: Array, best: Array) -> list[Array]:
    present = np.flatnonzero(np.bincount(best))[:40]
    if len(present) < 2:
        return []
    top = sums.max(0)
    second = np.where(np.arange(len(sums))[:, None] == best, -np.inf, sums).max(0)
    margins = (sums[index] - np.where(best == index, second, top) for index in present[:-1])
    return [curve for margin in margins for curve in zero_curves(cut, margin)]


def _curves(project: Project, cut: Slice, outputs: Array) -> Curves:
    model = project.model
    if len(cut.shown) != 1:
        return ()
    if isinstance(model.output, Values):
        outputs = model.decode(outputs[: len(model.output.columns)].T.astype(np.float64)).T
        outputs = outputs[cut.target_among(len(outputs)) :][:1]
    return [np.column_stack([cut.grid(len(values))[0], values]) for values in outputs[:10]]
