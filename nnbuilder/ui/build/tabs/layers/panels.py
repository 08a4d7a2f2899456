"""One small plot for each layer: its dots, and where the next layer cuts them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtGui import QImage

from nnbuilder.caching import weak_cache
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import HELD_OUT, Split
from nnbuilder.engine.calls import Array
from nnbuilder.engine.evaluation import with_ones
from nnbuilder.errors import Progress
from nnbuilder.explain.layer_spaces import Space, spaces_of
from nnbuilder.explain.surfaces import box_grid, dividing_surface, flat_cut
from nnbuilder.model.axis import Axis, axis_of
from nnbuilder.model.inputs import Input, encode
from nnbuilder.model.names import counted, layer_name
from nnbuilder.model.outputs import winners
from nnbuilder.project.document import Project
from nnbuilder.ui.kit.theme import Colors
from nnbuilder.ui.plots.box import Scene
from nnbuilder.ui.plots.points import SHOWN_SEED, Points, shown_rows
from nnbuilder.ui.render.frames import MOST_LINES
from nnbuilder.ui.render.node_pictures import class_indexes
from nnbuilder.ui.render.shading import as_image, class_pixels

MOST_ROWS = 500
REGION_STEPS, REGION_REACH, SURFACE_STEPS = 65, 0.25, 7


@dataclass(frozen=True, eq=False)
class LayerPanel:
    space: Space
    title: str
    note: str
    scene: Scene
    """It has two axes or three. In two, its `planes` are lines."""
    regions: QImage | None = None
    """For the layer that feeds the output: the class that each place gets."""


@dataclass(frozen=True, eq=False)
class Panels:
    project: Project
    points: Points
    panels: Sequence[LayerPanel]


def make_panels(project: Project, target: int, before: Panels | None, colors: Colors, progress: Progress) -> Panels:
    """`target` says which of several regression targets colours the dots."""
    assert project.data is not None
    points, x = _rows(project.data, project.model.inputs, project.split, target)
    earlier = [panel.space for panel in before.panels] if before else []
    spaces = spaces_of(project.model, x, earlier, progress)
    with np.errstate(all="ignore"):
        return Panels(project, points, [_panel(project, space, points, colors) for space in spaces])


@weak_cache(1)
def _rows(data: Dataset, inputs: tuple[Input | None, ...], split: Split, target: int) -> tuple[Points, Array]:
    """Their `places` are heights by class or target, which spread out the dots of a layer with only one node."""
    rng = np.random.default_rng(SHOWN_SEED)
    rows = rng.permutation(shown_rows(split))[:MOST_ROWS]
    name = data.targets[target]
    if data.classes:
        up = Axis.of_categories(name, data.classes)
        values = data.class_codes[rows] + rng.uniform(-0.35, 0.35, len(rows))
    else:
        up = axis_of(data, name, rows)
        values = up.places(data.table, rows)
    with np.errstate(over="ignore"):  # A wild target lies any distance off the axis.
        heights = ((values - up.low) / (up.high - up.low)).clip(-1e6, 1e6)[:, None]
    points = Points(rows, heights, split.roles[rows] == HELD_OUT, np.zeros(len(rows), np.intp), up, target)
    return points, encode(inputs, data.table, rows)[:, :-1]


def _panel(project: Project, space: Space, points: Points, colors: Colors) -> LayerPanel:
    model, network, level = project.model, project.network, space.level
    note = counted(model.layers[level], "neuron" if level else "input")
    panel = LayerPanel(space, layer_name(model, level), note, Scene(space.axes, space.places))
    if space.directions:
        panel = replace(panel, note=f"{note}, projected")
    cuts = space.cuts
    if len(space.axes) == 1:
        across, up = space.axes[0], replace(points.up, column=f"true {points.up.column}")
        if across.column == points.up.column:
            across = replace(across, column=f"predicted {across.column}")
        panel = replace(panel, scene=Scene((across, up), np.hstack([space.places, points.places])))
        cuts = None if cuts is None else np.insert(cuts, 1, 0, axis=0)
    if cuts is None or not cuts.size:
        return panel
    if level + 1 < network.output_level:
        return replace(panel, scene=replace(panel.scene, planes=_planes(network.ids[level + 1], cuts)))
    if network.activations[-1] == "linear":
        return panel
    cuts = model.leaning(cuts.T, np.eye(len(cuts))[-1]).T
    if len(space.axes) == 3:
        surface = dividing_surface((with_ones(box_grid(SURFACE_STEPS, 3)) @ cuts).T)
        return replace(panel, scene=replace(panel.scene, surface=surface))
    sums = with_ones(box_grid(REGION_STEPS, 2)) @ cuts
    best = winners(sums) if sums.shape[1] > 1 else sums[:, 0] > 0
    pixels = class_pixels(best, np.ones(len(best)), class_indexes(project), colors, REGION_REACH)
    line = _planes(network.ids[-1], cuts) if sums.shape[1] == 1 else {}
    return replace(
        panel, scene=replace(panel.scene, planes=line), regions=as_image(pixels.reshape(REGION_STEPS, -1)[::-1])
    )


def _planes(nodes: Sequence[int], cuts: Array) -> Mapping[int, Array]:
    return {node: flat_cut(cut[:-1], cut[-1]) for node, cut in zip(nodes[:MOST_LINES], cuts.T, strict=False)}
