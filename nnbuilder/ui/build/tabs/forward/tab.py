"""The Forward pass tab: one row, layer by layer to the loss, and back again to the update."""

import random
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QHideEvent, QPainter, QTransform

from nnbuilder.data.splits import HELD_OUT
from nnbuilder.explain.one_row import (
    STEP_LABEL,
    FollowedRow,
    Stage,
    Walk,
    has_truth,
    point_table,
    stages,
    take_step,
    walk,
)
from nnbuilder.explain.one_row_text import page, tags
from nnbuilder.model.outputs import Values
from nnbuilder.ui.build.regions.pane import RegionsCard
from nnbuilder.ui.build.tabs.forward.working_view import WorkingView
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Button, Choice, Readout
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import fix_width
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.plots.dots import paint_ring
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Work

RING = 8


class ForwardTab(Blankable):
    def __init__(self, context: Context, regions: RegionsCard) -> None:
        super().__init__("forward_tab")
        self._session, self._selection, self._live = context.session, context.selection, context.live
        self._facts, self._plot = context.facts, regions.plot
        self.stage = Stage("inputs")
        self.walk: Walk | None = None
        self._point: dict[str, float] = {}
        """A clicked point, by the columns that were on the plot's axes."""
        self._truth: float | None = None
        self._make_controls()
        self._marker = self._plot.add_layer(self._paint_marker, z=9)
        self._plot.clicked.connect(self._take_click)
        context.selection.row_changed.connect(self._forget_point)
        context.session.opened.connect(self._forget_point)
        signals = context.selection.row_changed, context.selection.node_changed, context.live.cut_changed
        self.feed = Feed(self, context.session, self._plan, self._show, *signals, regions.view_changed)
        context.places.offer("build.forward.start", partial(self.go_to, Stage("inputs")))

    def _make_controls(self) -> None:
        self.back = Button("‹", "The stage before", partial(self.step, -1))
        self.next = Button("Next ›", "The next stage", partial(self.step, 1), role="primary")
        self.stages = Choice("Stage", "Jump to a stage of the pass")
        self.stages.setMinimumContentsLength(19)
        self.stages.chosen.connect(self.go_to)
        self.apply = Button("Apply this step", "Make these changes to the weights", self._apply, role="primary")
        self.row = NumberField("Row", "The table row to follow. You can also click the plot.", whole=True)
        fix_width(self.row, 62)
        self.row.entered.connect(self._take_row_number)
        self.another = Button("Another", "Follow a row picked at random", self._pick_at_random, role="quiet")
        self.source = Readout("small", right=True)
        self.true_class = Choice("True class", "This point has no class of its own, so choose one for the loss")
        self.true_class.setMinimumContentsLength(7)
        self.true_value = NumberField("True value", "This point has no target of its own, so type one for the loss")
        fix_width(self.true_value, 70)
        self.true_class.chosen.connect(self._take_truth)
        self.true_value.entered.connect(self._take_truth)
        self.caption, self.sheet = Readout("small"), WorkingView(self._selection)
        self.sheet.stepped.connect(self.step)
        for button in self.back, self.next, self.apply:
            button.setStyleSheet("padding: 3px 10px")
        for name in "back", "next", "stages", "apply", "row", "another", "true_class", "true_value":
            getattr(self, name).setObjectName(f"forward_{name}")
        for control in self.apply, self.true_class, self.true_value:
            control.hide()
        header = row(self.back, self.stages, self.next, self.source, self.true_class, self.true_value)
        header.addWidget(self.row)
        header.addWidget(self.another)
        body = row(self.sheet, column(self.apply, STRETCH))
        body.setStretch(0, 1)
        self.content.setLayout(column(header, self.caption, body, spacing=4, margins=(10, 6, 10, 0)))

    def step(self, by: int) -> None:
        order = list(stages(self._session.project.model))
        if self.stage in order:
            self.go_to(order[min(max(order.index(self.stage) + by, 0), len(order) - 1)])

    def go_to(self, stage: Stage) -> None:
        self.stage = stage
        self.sheet.rewind()
        self.feed.restart()

    @shielded
    def hideEvent(self, event: QHideEvent) -> None:
        self.feed.restart()  # It waits until the tab is back.
        self._selection.annotate({})
        self._marker.update()

    def _case(self) -> FollowedRow:
        """The clicked point, else the picked row, else a training row, else the middle of the plot."""
        project, cut, picked = self._session.project, self._live.cut, self._selection.row
        if self._point and tuple(self._point) == cut.shown:
            return FollowedRow(point_table(cut, tuple(self._point.values())), 0, self._known_truth())
        if project.data and len(project.data.table):
            first = int(project.split.training[0]) if len(project.split.training) else 0
            return FollowedRow(project.data.table, first if picked is None else picked, self._known_truth())
        return FollowedRow(point_table(cut, tuple(axis.usual for axis in cut.axes)), 0, self._known_truth())

    def _known_truth(self) -> float | None:
        classes = self._session.project.model.classes
        return self._truth if not classes or self._truth in range(len(classes)) else None

    def _plan(self) -> Work | None:
        project = self._session.project
        is_empty = not project.model.kinds or not project.model.layers[-1]
        self.say("To follow a row, the network needs an output and an input with a column of data." * is_empty)
        if is_empty:
            return None
        titles = stages(project.model)
        self.stage = self.stage if self.stage in titles else Stage("inputs")
        self._facts.report(self, {"stage": titles[self.stage]})
        order = list(titles)
        self.stages.offer({stage: f"{place}. {titles[stage]}" for place, stage in enumerate(order, 1)}, self.stage)
        is_update, had_focus = self.stage.kind == "update", self.next.hasFocus() or self.back.hasFocus()
        self.back.setEnabled(self.stage != order[0])
        self.next.setEnabled(self.stage != order[-1])
        self.apply.setVisible(is_update)
        if had_focus and not (self.next.hasFocus() or self.back.hasFocus()):
            self.sheet.setFocus()
        case, stage = self._case(), self.stage
        self._show_case(case)
        return lambda job: (walk(project, case, is_update), stage)

    def _show_case(self, case: FollowedRow) -> None:
        project, output = self._session.project, self._session.project.model.output
        is_row = project.data is not None and case.table is project.data.table
        needs_truth = project.model.is_bound and not has_truth(project, case)
        self.row.setVisible(is_row)
        self.row.show_value(case.row + 1)
        self.another.setVisible(bool(project.data and len(project.data.table)))
        self.true_class.setVisible(needs_truth and bool(project.model.classes))
        self.true_value.setVisible(needs_truth and isinstance(output, Values))
        if needs_truth and isinstance(output, Values):
            self.true_value.show_value(output.columns[0].mean if case.truth is None else case.truth, 4)
        elif needs_truth:
            self.true_class.offer(dict(enumerate(project.model.classes)), int(case.truth or 0))
        if not is_row:
            self.source.setText("A point" + ", taken as" * needs_truth)
        elif needs_truth:
            self.source.setText("Taken as")
        elif self._is_held_out(case):
            self.source.setText("Held-out row")
        else:
            self.source.setText("Pick a row" if self._plot.isHidden() else "Click the plot, or pick a row")

    def _show(self, result: tuple[Walk, Stage] | None) -> None:
        if result is None:
            self.walk = None
            self.sheet.show_page(None)
            self._selection.annotate({})
            return
        self.walk, stage = result
        shown = page(self.walk, stage)
        self.caption.setText(shown.caption)
        self.sheet.show_page(shown)
        self.apply.setEnabled(self.walk.update is not None)
        self._selection.annotate(tags(self.walk, stage, self._live.pictured, self._selection.selected))
        self._marker.update()

    def _is_held_out(self, case: FollowedRow) -> bool:
        project = self._session.project
        return bool(project.data and case.table is project.data.table and project.split.roles[case.row] == HELD_OUT)

    def _apply(self) -> None:
        case = self._case()
        if self._is_held_out(case):
            text = "This row is held out, and learning from it would spoil the held-out score."
            self._session.notify(Notice(text, {"Pick a training row": self._pick_at_random}))
        else:
            self._session.apply_in_task(STEP_LABEL, lambda project, job: take_step(project, case))

    def _take_click(self, point: QPointF, picked: int | None) -> None:
        if picked is not None or not self.isVisible():
            return
        shown = self._live.cut.shown
        self._point = dict(zip(shown, (point.x(), point.y()), strict=False))
        if len(shown) == 1 and not self._session.project.model.classes:
            self._truth = point.y()
        self.feed.poke()

    def _forget_point(self) -> None:
        self._point, self._truth = {}, None

    def _take_truth(self, truth: float) -> None:
        self._truth = truth
        self.feed.poke()

    def _take_row_number(self, number: int) -> None:
        rows = len(self._session.project.split.roles)
        if 1 <= number <= rows:
            self._selection.pick_row(number - 1)
        else:
            self._session.notify(Notice(f"There is no row {number:,}. Type a number from 1 to {rows:,}."))

    def _pick_at_random(self) -> None:
        split = self._session.project.split
        self._session.notify(None)
        self._selection.pick_row(int(random.choice(split.training if len(split.training) else range(len(split.roles)))))

    def _marked_place(self) -> QPointF | None:
        project, cut, points = self._session.project, self._live.cut, self._plot.points
        if self.walk is None or not cut.shown or self.walk.project.data is not project.data:
            return None
        table, index, truth = self.walk.case
        if project.data and table is project.data.table and points and index in points.rows:
            return QPointF(*points.places[points.rows == index][0])
        if not all(name in table for name in cut.shown):
            return None
        places = [axis.places(table, np.array([index]))[0] for axis in cut.axes]
        if self._point and tuple(self._point) == cut.shown:
            places = list(self._point.values())
        if len(places) == 1:
            is_value = truth is not None and not project.model.classes
            places.append(truth if is_value else self._plot.view_box.viewRect().center().y())
        return None if np.isnan(places).any() else QPointF(*places)

    def _paint_marker(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self.isVisible() and (place := self._marked_place()) is not None:
            paint_ring(painter, to_pixels.map(place), THEME.colors.accent, RING)
