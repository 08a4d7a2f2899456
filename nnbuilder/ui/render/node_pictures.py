"""The picture in each node. `wanted` lists, for each level, the indexes of the nodes that need one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QImage

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.images import Hand, images_of
from nnbuilder.data.table import Column, Table
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import trace
from nnbuilder.explain.column_profile import BARS, profile_of
from nnbuilder.model.inputs import CategoryInput, DateInput, Input, NumberInput, encode
from nnbuilder.project.document import Project
from nnbuilder.ui.kit.theme import Colors
from nnbuilder.ui.render.shading import as_image, class_pixels, ramp, signed_pixels

REACH = 0.9
CURVE_HEIGHT = SPREAD_SIDE = 48
IMAGES_SEARCHED = 600
ROWS_SPREAD = 2_000


def class_indexes(project: Project) -> tuple[int, ...]:
    """Which class colour each of the model's classes has. Colours follow the data's order."""
    known = {name: index for index, name in enumerate(project.data.classes)} if project.data else {}
    named = [known.get(name, place) for place, name in enumerate(project.model.classes)]
    return (*named, *range(len(named), max(project.model.layers[-1], 2)))


def slice_pictures(project: Project, wanted: list[list[int]], values: list[Array], colors: Colors) -> dict[int, QImage]:
    """What each node gives over the plot. `values` holds, for each level, the wanted nodes on a grid of 1 or 2 axes."""
    network = project.network
    pictures: dict[int, QImage] = {}
    for level, (indexes, grids) in enumerate(zip(wanted, values, strict=True)):
        if not indexes:
            continue
        activation = network.activations[level - 1] if level else "linear"
        is_class = level == network.output_level and activation != "linear"
        if is_class and network.sizes[-1] > 1:
            own = np.reshape(indexes, (-1, 1, 1))
            pixels = class_pixels(own, np.abs(_upright(grids, 0)), class_indexes(project), colors, REACH)
        elif is_class:
            lean = _upright(2 * grids - 1, -1)
            pixels = class_pixels(lean > 0, np.abs(lean), class_indexes(project), colors, REACH)
        else:
            pixels = signed_pixels(_upright(_signed(grids, activation), -1), colors, REACH)
        pictures |= {network.ids[level][index]: as_image(each) for index, each in zip(indexes, pixels, strict=True)}
    unbound = (network.ids[0][index] for index in wanted[0] if project.model.inputs[index] is None)
    for node in unbound:
        del pictures[node]
    return pictures


def spread_pictures(project: Project, wanted: list[int], shown: Sequence[str], colors: Colors) -> dict[int, QImage]:
    """An input that the plot holds still would be a blank square, so it shows how its column's cells are spread."""
    nodes, table = project.model.inputs, project.data.table if project.data else Table(())
    still = {index: node for index in wanted if (node := nodes[index]) and node.kinds.keys().isdisjoint(shown)}
    pictured = Counter(node.column for node in still.values())
    # One node on show may stand for all of its column's.
    return {
        project.network.ids[0][index]: _spread(table[node.column], node if pictured[node.column] > 1 else None, colors)
        for index, node in still.items()
        if node.column in table
    }


@weak_cache(128)
def _spread(column: Column, node: Input | None, colors: Colors) -> QImage:
    """With `node`, a category's own bar stands out, and a part of a date has the spread of its own values."""
    profile = profile_of(column)
    counts = np.array(profile.bars or [0])
    inks = np.full(len(counts), ramp(colors.zero, colors.muted, 0.7)[-1])
    if isinstance(node, CategoryInput) and profile.codes:
        keys = column.label_keys(node.match)
        is_own = [node.known.get(keys[code]) == 1 for code in profile.codes]
        inks = np.where(is_own, ramp(colors.zero, colors.positive)[-1], ramp(colors.zero, colors.muted, 0.3)[-1])
    elif isinstance(node, DateInput):
        some = slice(None, None, len(column.values) // ROWS_SPREAD + 1)
        counts, inks = np.histogram(node.raw(Table((column,)), some), BARS, (-1, 1))[0], np.resize(inks, BARS)
    across = np.linspace(-0.1, 1.1, SPREAD_SIDE) * len(counts)
    is_bar = (across >= 0) & (across < len(counts)) & ((across % 1 < 0.8) | (len(counts) > 8))
    bars = across.astype(int).clip(0, len(counts) - 1)
    heights = is_bar * (counts / (counts.max() or 1))[bars]
    levels = np.linspace(1.2, -0.15, SPREAD_SIDE)[:, None]
    return as_image(np.where((levels >= 0) & (levels < heights), inks[bars], ramp(colors.zero, colors.muted)[0]))


def image_pictures(project: Project, wanted: list[list[int]], colors: Colors) -> dict[int, QImage]:
    """For image data: an input's place, a first-layer neuron's weights, and what excites a deeper one most."""
    data, network = project.data, project.network
    assert data is not None and data.image_side is not None
    side = data.image_side
    nodes, places = _pixel_places(data, project.model.inputs)
    shades: dict[int, Array] = {}
    for index in set(wanted[0]) & set(nodes):
        shades[network.ids[0][index]] = (np.arange(side * side) == places[nodes.index(index)]).reshape(side, side) * 1.0
    for index in wanted[1]:
        weights = np.zeros(side * side)
        weights[places] = network.matrices[0][nodes, index]
        shades[network.ids[1][index]] = weights.reshape(side, side) / (np.abs(weights).max() or 1)
    if network.output_level > 1 and network.sizes[-1]:
        x, images = _searched_images(data, project.model.inputs, project.some_rows(IMAGES_SEARCHED).tobytes())
        for level, sums in enumerate(trace(network, x).sums[1:], 2):
            for index in wanted[level]:
                best = np.resize(np.argsort(-sums[index])[:4], 4)
                shades[network.ids[level][index]] = np.block([list(images[best[:2]]), list(images[best[2:]])])
    # Enlarged here, so that smooth scaling on the canvas keeps the pixels square.
    blocks = {node: each.repeat(zoom := -(-48 // len(each)), 0).repeat(zoom, 1) for node, each in shades.items()}
    return {node: as_image(signed_pixels(each, colors)) for node, each in blocks.items()}


@weak_cache(1)
def _pixel_places(data: Dataset, inputs: tuple[Input | None, ...]) -> tuple[list[int], list[int]]:
    """The indexes of the inputs that are pixels, and where each lies in the image."""
    order = {name: place for place, name in enumerate(data.features)}
    pixels = {index: order[node.column] for index, node in enumerate(inputs) if isinstance(node, NumberInput)}
    return list(pixels), list(pixels.values())


@weak_cache(1)
def _searched_images(data: Dataset, inputs: tuple[Input | None, ...], row_bytes: bytes) -> tuple[Array, Array]:
    images = images_of(data, rows := np.frombuffer(row_bytes, np.intp))
    return encode(inputs, data.table, rows)[:, :-1], Hand.of(images).shares(images)


def _signed(grids: Array, activation: str) -> Array:
    """A layer's outputs within −1 to 1, each with its own sign."""
    if activation in ("sigmoid", "step", "tanh", "sine"):
        return grids
    largest = np.abs(grids).max(tuple(range(1, grids.ndim)), keepdims=True)
    # Each has its own scale, but a neuron that says little beside its neighbours stays pale.
    spread: Array = grids / np.maximum(largest, largest.max() / 4 + 1e-9)
    return spread


def _upright(grids: Array, low: float) -> Array:
    """Turn grids so that up is up. Along one axis, draw the area under each curve, between `low` and 1."""
    if grids.ndim == 3:
        return grids[:, ::-1]
    heights, step = np.linspace(1.1, low - 0.1, CURVE_HEIGHT, retstep=True)
    curves, heights = grids[:, None, :], heights[:, None]
    covered = np.minimum(heights - np.minimum(curves, 0), np.maximum(curves, 0) - heights) / -step + 0.5
    area: Array = covered.clip(0, 1) * np.where(curves < 0, -0.85, 0.85)
    return area
