"""The page that fits one network to each range of a single input."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PySide6.QtGui import QPainter, QTransform

from nnbuilder.data.table import number_text
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal
from nnbuilder.model.axis import Axis
from nnbuilder.model.inputs import ThresholdInput
from nnbuilder.model.names import counted, shape_text
from nnbuilder.project.document import Project
from nnbuilder.project.sizing import problem_of
from nnbuilder.sizing.ranges import Comparison, Fit, compare_ranges, range_column, splits_of
from nnbuilder.ui.kit.controls import Card, Readout
from nnbuilder.ui.kit.fields import Field, decimal_mark, localised
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.kit.typed import typed_numbers
from nnbuilder.ui.plots.base import pen, polyline
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.render.frames import Frame
from nnbuilder.ui.size.page import Conclusion, Page, drive, labelled, panes
from nnbuilder.ui.size.split_plot import SplitPlot
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job

CURVE_POINTS = 400
QUICK_WORK = 2_000_000
"""Up to this many rows × parameters, the single network is fitted without being asked for."""
INTRODUCTION = (
    "A smooth network blurs a jump. Click the plot to split the input there, and each range gets its own copy of the "
    "network. Drag a split to move it, or off the plot to remove it."
)
Curves = dict[Fit, list[Array]]
Fits = tuple[Comparison, Curves]


class RangesPage(Page[Fits]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "ranges", "Fit", "Fit the canvas's network afresh: once, and once for each range")
        self.splits: tuple[float, ...] = ()
        self._splits_source: object = None
        self.field = Field("Split at", "Values of the input, separated by spaces", "click the plot, or type", True)
        self.field.editingFinished.connect(self._read_field)
        self.per_range = CurveCard("One network per range", SplitPlot("One network per range"))
        self.single = CurveCard("One network", RegionPlot("One network"))
        self.with_inputs = CurveCard("With x > c inputs", RegionPlot("One network with the splits as inputs"))
        assert isinstance(self.per_range.plot, SplitPlot)
        self.plot = self.per_range.plot
        self.plot.placed.connect(self.set_splits)
        self.conclusion = Conclusion(
            "Put one network on the canvas, with an input for each split", self._take_with_inputs
        )
        self.conclusion.button.setText("Turn the splits into inputs")
        body = panes("ranges", self.per_range, self.conclusion, {self.single: 50, self.with_inputs: 50}, share=60)
        self.assemble([labelled(self.field, 220)], body, self.field)

    def hindrance(self, project: Project) -> Notice | None:
        found = super().hindrance(project)
        if project.data and not project.fits_data:
            return found
        try:
            range_column(project.model)
        except Refusal as refusal:
            return self.offer_sample(str(refusal), "jump")
        return found

    def applies(self, origin: Project, project: Project) -> bool:
        return super().applies(origin, project) and project.fits_data and _design(origin) == _design(project)

    def work(self, project: Project) -> Callable[[Job], Fits]:
        problem, splits, axis = problem_of(project), self.splits, self.context.live.cut.axes[0]

        def compare(job: Job) -> Fits:
            comparison = drive(compare_ranges(problem, splits), lambda: None, job)
            fits = (comparison.single, comparison.per_range, comparison.with_inputs)
            return comparison, {fit: _curves(fit, axis, splits if fit is not fits[0] else ()) for fit in fits if fit}

        return compare

    def set_splits(self, splits: tuple[float, ...]) -> None:
        self.splits = tuple(sorted(set(splits)))
        self.run()

    def show_result(self, result: Fits | None) -> None:
        project, cut = self.session.project, self.context.live.cut
        source = project.data and project.data.name, project.model.columns
        if source != self._splits_source:
            self._splits_source, self.splits = source, splits_of(project.model)
        self.plot.show_splits(self.splits)
        if not self.field.isModified():
            between = ", " if decimal_mark() == "." else "; "
            self.field.setText(between.join(localised(number_text(split)) for split in self.splits))
        comparison, curves = result or (None, {})
        single, per_range, with_inputs = comparison or (None, None, None)
        frame = Frame(project, cut)
        self.single.show_fit(frame, single, curves)
        self.per_range.show_fit(frame, per_range, curves, is_piecewise=True)
        self.with_inputs.show_fit(frame, with_inputs, curves)
        name = project.model.columns[0]
        if single and per_range and with_inputs:
            model, ranges = with_inputs.curve.models[0], counted(len(per_range.curve.models), "range")
            labels = ", ".join(node.label for node in model.inputs if isinstance(node, ThresholdInput))
            text = (
                f"Training R² is {single.training:.3f} with one network and {per_range.training:.3f} with one per "
                f"range. Those cannot be exported as one, but {shape_text(model)} can: it is also told whether "
                f"{labels}, and reaches {with_inputs.training:.3f}."
            )
            self.conclusion.say(f"{name} is split into {ranges}", text, model.network is not project.network)
        else:
            self.conclusion.say("Fitting…" if self.is_running else "Where does the curve break?", INTRODUCTION)
        is_new = self.origin is None or not self.applies(self.origin, project)
        if is_new and len(project.split.training) * project.model.parameters <= QUICK_WORK:
            self.start()

    def forget(self) -> None:
        super().forget()
        for card in self.per_range, self.single, self.with_inputs:
            card.plot.clear_frame()

    def _read_field(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            try:
                self.set_splits(tuple(typed_numbers(self.field.text(), decimal_mark())))
            except Refusal as refusal:
                self.session.refuse(refusal)
                self.refresh()

    def _take_with_inputs(self) -> None:
        if self.result and (fit := self.result[0].with_inputs):
            self.adopt(fit.curve.models[0])


class CurveCard(Card):
    def __init__(self, title: str, plot: RegionPlot) -> None:
        super().__init__(title)
        self.plot, self.score = plot, Readout(right=True)
        self.curves: list[Array] = []
        self._is_piecewise = False
        self._layer = plot.add_layer(self._paint, z=3)
        self.header.addWidget(self.score, 1)
        self.body.addWidget(plot, 1)

    def show_fit(self, frame: Frame, fit: Fit | None, curves: Curves, is_piecewise: bool = False) -> None:
        self.plot.show_frame(frame)
        self.curves, self._is_piecewise = curves[fit] if fit else [], is_piecewise
        self.score.setText(f"held-out R² {fit.held_out:.2f}" if fit and fit.held_out is not None else "")
        self._layer.update()

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        colors = THEME.colors
        for place, curve in enumerate(self.curves):
            color = colors.neurons[(place + 1) % len(colors.neurons)] if self._is_piecewise else colors.text
            painter.setPen(pen(color, 2.6 if self._is_piecewise else 2.2))
            painter.drawPolyline(polyline(curve, to_pixels))


def _design(project: Project) -> object:
    """The network, but for its weights and its `x > c` inputs."""
    model = project.model
    inputs = [node.label for node in model.inputs if node and not isinstance(node, ThresholdInput)]
    return inputs, model.layers[1:], model.network.activations


def _curves(fit: Fit, axis: Axis, splits: tuple[float, ...]) -> list[Array]:
    """One polyline for each range, so that a jump is not drawn as a slope."""
    edges = [axis.low, *(split for split in splits if axis.low < split < axis.high), axis.high]
    along = [np.linspace(np.nextafter(low, high), high, CURVE_POINTS) for low, high in pairwise(edges)]
    return [np.column_stack([x, fit.curve.predict(x)[:, 0]]) for x in along]
