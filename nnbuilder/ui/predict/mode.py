"""The Predict mode: type a row or click the plot, and see what the network makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QMouseEvent,
    QPainter,
    QShowEvent,
    QTransform,
)
from PySide6.QtWidgets import QScrollArea, QWidget

from nnbuilder.data.splits import HELD_OUT
from nnbuilder.data.table import Table
from nnbuilder.engine.calls import Array
from nnbuilder.errors import Refusal
from nnbuilder.explain.prediction import (
    Cells,
    Prediction,
    cell_at,
    places_of,
    predict_row,
    through,
    typed_table,
    unreadable_columns,
    usual_cells,
)
from nnbuilder.project.document import Project
from nnbuilder.project.slices import Slice
from nnbuilder.results.columns import pushes_of
from nnbuilder.results.verdict import rule_of
from nnbuilder.ui.kit.bars import LEAST_PITCH, PITCH, Bar, Bars
from nnbuilder.ui.kit.blank import Blankable
from nnbuilder.ui.kit.controls import Button, Card, Choice, Label, Readout
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row, splitter
from nnbuilder.ui.kit.text_size import fix_font
from nnbuilder.ui.kit.theme import THEME, Colors, scaled
from nnbuilder.ui.plots.base import PICTURE, in_pixels, pen
from nnbuilder.ui.plots.drawing_pad import InkImage
from nnbuilder.ui.plots.legend import Legend, data_entries
from nnbuilder.ui.plots.region_plot import RegionPlot
from nnbuilder.ui.plots.views import has_pad
from nnbuilder.ui.predict.answer_view import bars_of, push_bars
from nnbuilder.ui.predict.images import PadCard, ink_of
from nnbuilder.ui.predict.row_form import RowForm
from nnbuilder.ui.predict.table_card import TableCard
from nnbuilder.ui.render.frames import Frame, make_frame
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed, Follower
from nnbuilder.ui.state.runner import Job, Work

UNBOUND = "To predict, every input and output node needs a column. Choose data and a network in Build, or open weights."
FRAME_MILLISECONDS = 50


@dataclass(frozen=True, eq=False)
class Question:
    """A typed row, read as the model reads it, and the slice through it."""

    cut: Slice
    table: Table | Refusal
    places: Mapping[str, float] = field(default_factory=dict)
    unreadable: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Reply:
    asked: object
    question: Question
    answer: Prediction | Refusal
    frame: Frame
    ink: Array | None = None
    """The row as an image, if it is one."""
    why: Sequence[Bar] = ()


class PredictMode(Blankable):
    def __init__(self, context: Context) -> None:
        super().__init__("predict")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # Or Space would press the first button, and not train.
        self._session, self._live, self._selection = context.session, context.live, context.selection
        self.cells: Cells = {}
        self.reply: Reply | None = None
        self._columns: object = None
        self._row: int | None = None
        self.table = TableCard(self._session)
        context.actions.bind(predict_file=self.table.open, predict_text=self.table.paste)
        self.table.row_chosen.connect(self.ask)
        self.pad, self._where, middle = PadCard(self._session), self._plot_card(), QWidget()
        self.pad.written.connect(self._take_cells)
        self.pad.hide()
        middle.setLayout(column(self._where, self.pad))
        cards: dict[QWidget, int] = {self._row_card(): 26, middle: 39, self._answer_card(): 35}
        top = splitter(Qt.Orientation.Horizontal, "predict_row", cards)
        parts = splitter(Qt.Orientation.Vertical, "predict_parts", {top: 70, self.table: 30})
        self.content.setLayout(column(parts))
        Follower(self, self._follow_edit, self._session.edited, self._live.cut_changed, THEME.changed)
        self.feed = Feed(self, self._session, self._plan, self._show_reply, milliseconds=FRAME_MILLISECONDS)
        Follower(self, self._follow_row, self._selection.row_changed)

    @property
    def is_current(self) -> bool:
        reply = self.reply
        return reply is not None and (reply.frame.project, reply.asked) == (self._session.project, self._asked)

    def ask(self, cells: Cells, row: int | None = None) -> None:
        """Change these cells. `row` is the row of the data that they are from."""
        self.pad.wipe()
        self._take_cells(cells, row)

    @shielded
    def showEvent(self, event: QShowEvent) -> None:
        choices = self.pad.sheet, *self.form.fields.values()
        next((each for each in choices if each.isVisible() and not isinstance(each, Choice)), self).setFocus()

    def press(self, point: QPointF, event: QMouseEvent) -> bool:
        """A click on a dot takes its whole row. Anywhere else, it sets the columns along the axes."""
        if (row := self.plot.row_at(event.position())) is None:
            self.drag(point, event)
        else:
            self._selection.pick_row(row)
        return True

    def drag(self, point: QPointF, event: QMouseEvent) -> None:
        places = zip(self._live.cut.axes, (point.x(), point.y()), strict=False)
        self.ask({axis.column: cell_at(axis, min(max(at, axis.low), axis.high)) for axis, at in places})

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        """The last move has set the cells already."""

    def _row_card(self) -> Card:
        card, self.form = Card("One row", "predict_one"), RowForm()
        self.form.typed.connect(self._type)
        self.typical = Button("Typical", "Give every column its usual value", self._take_typical, "quiet")
        self.example = Button("From the data", "Take a row of the data, held out if any are", self._take_next, "quiet")
        card.header.addStretch()
        for button in self.typical, self.example:
            card.header.addWidget(button)
        card.header.setSpacing(0)
        self.image = InkImage()
        self.image.hide()
        card.body.addWidget(self.form, 1)
        card.body.addWidget(self.image, 1)
        return card

    def _plot_card(self) -> Card:
        card, self.plot, self.legend = Card("Where it lies", "predict_plot"), RegionPlot("Where it lies"), Legend()
        self.plot.shows_lines = False
        self.plot.tools.append(self)
        self.plot.setCursor(Qt.CursorShape.CrossCursor)
        self._marker = self.plot.add_layer(self._paint_marker, z=3)
        self.axes = [
            Choice(f"{name} axis", "The column along this axis", "pill") for name in ("Horizontal", "Vertical")
        ]
        self._axes_row, choices = QWidget(), row(spacing=4)
        self._axes_row.setLayout(choices)
        for position, (arrow, choice) in enumerate(zip("→↑", self.axes, strict=True)):
            choice.chosen.connect(partial(self._choose_axis, position))
            choices.addWidget(Label(arrow, "small"))
            choices.addWidget(choice, 1)
        card.header.addStretch()
        card.header.addWidget(Label("Click or drag to predict there", "small"))
        card.body.addWidget(self.plot, 1)
        card.body.addWidget(self.legend)
        card.body.addWidget(self._axes_row)
        return card

    def _answer_card(self) -> Card:
        card, self.bars = Card("Prediction", "predict_answer"), Bars("Prediction", "> 99.9%")
        self.bars.setProperty(PICTURE, True)
        area = QScrollArea(widgetResizable=True)
        area.setMinimumHeight(scaled(PITCH))
        self.why, self.why_title, both = Bars("Why this answer", "−000.00"), Readout("title"), QWidget()
        self.why_title.more = "Each column's push, from the row with every column at its usual value to this one."
        both.setLayout(column(self.bars, self.why_title, self.why, STRETCH))
        area.setWidget(both)
        self.subject, self.verdict, self.actual = Readout(), Readout(""), Readout()
        fix_font(self.verdict, 26, bold=True)
        self.doubts = Label("", "warning", wrap=True)
        for widget in self.subject, self.verdict, self.actual:
            card.body.addWidget(widget)
        card.body.addWidget(area, 1)
        card.body.addWidget(self.doubts)
        return card

    @property
    def _asked(self) -> object:
        return self.cells, self._live.cut, self._session.project.model.inputs

    def _follow_edit(self) -> None:
        project, cut = self._session.project, self._live.cut
        model, data = project.model, project.data
        self.say("" if model.is_bound else UNBOUND)
        if not model.is_bound:
            return
        self.example.setVisible(data is not None)
        is_image = has_pad(project)
        for plain, for_images in (self.form, self.image), (self._where, self.pad):
            plain.setVisible(not is_image)
            for_images.setVisible(is_image)
        self._axes_row.setVisible(bool(cut.held))
        for choice, shown in zip(self.axes, cut.shown, strict=False):
            choice.offer({name: name for name in cut.columns}, shown)
        self.form.show_columns(model)
        before, self._columns = self._columns, (data and data.name, model.kinds)
        if before != self._columns:
            self.cells = {}
            self.ask(usual_cells(cut))
        elif self.reply and self.reply.frame.project.data is not data:
            self._row = None
        self.feed.poke()

    def _follow_row(self) -> None:
        row, project = self._selection.row, self._session.project
        if row is not None and project.data and project.model.is_bound:
            self._follow_edit()
            self.ask({name: project.data.table[name].text(row) for name in project.model.kinds}, row)

    def _choose_axis(self, position: int, name: str) -> None:
        self._live.set_cut(self._live.cut.with_axis(position, name))

    def _type(self, name: str, cell: str) -> None:
        self.ask({name: cell})

    def _take_cells(self, cells: Cells, row: int | None = None) -> None:
        self.cells, self._row = {**self.cells, **cells}, row
        self.form.show_cells(self.cells)
        self.feed.poke()

    def _take_typical(self) -> None:
        self.ask(usual_cells(self._live.cut))

    def _take_next(self) -> None:
        split = self._session.project.split
        rows = split.held_out if len(split.held_out) else split.training
        others = rows[rows != self._row] if len(rows) > 1 else rows
        if len(others):
            self._selection.pick_row(int(np.random.default_rng().choice(others)))

    def _plan(self) -> Work | None:
        project, asked = self._session.project, self._asked
        if not project.model.is_bound or self._columns is None:
            return None
        known = self.reply.question if self.reply and self.reply.asked == asked else None
        return partial(_reply, project, self._live.cut, self.cells, asked, known, THEME.colors)

    def _show_reply(self, reply: Reply | None) -> None:
        if reply is None:
            self.reply = None
            self.plot.clear_frame()
            return
        self.reply, project, answer = reply, reply.frame.project, reply.answer
        self.plot.show_frame(reply.frame)
        self._marker.update()
        self.image.show_ink(reply.ink)
        self.form.mark(reply.question.unreadable)
        cut, names = reply.frame.cut, project.model.output.names if project.model.output else ()
        target = cut.target_among(len(names))
        self.legend.show_entries(data_entries(project, len(cut.shown), target))
        self.subject.setText("  ·  ".join(filter(None, [names[target], rule_of(project.model)])))
        if isinstance(answer, Refusal):
            lines, verdict, doubts = [], "No prediction", [answer.cause]
        else:
            lines = bars_of(project, answer)
            doubts = [*answer.doubts[:2], *["The network has not been trained yet."] * (not project.learned)]
            verdict = lines[target].text if answer.winner is None else answer.names[answer.winner]
        self.bars.show_bars(lines)
        self.bars.setMinimumHeight(scaled(PITCH) * len(lines))
        self.bars.setVisible(len(lines) > 1)
        self.why.show_bars(reply.why)
        self.why.setMinimumHeight(scaled(LEAST_PITCH) * len(reply.why))
        is_typical = not (reply.why or isinstance(answer, Refusal) or has_pad(project))
        self.why_title.setText(f"Why {verdict}" if reply.why else "Change a value to see what it does" * is_typical)
        self.verdict.setText(verdict)
        self.actual.setText(self._truth())
        self.doubts.setText("\n".join(doubts))
        self.doubts.setVisible(bool(doubts))

    def _truth(self) -> str:
        project, row = self._session.project, self._row
        if row is None or project.data is None or row >= len(project.data.table):
            return ""
        targets = [project.data.table[name] for name in project.data.targets]
        is_value = project.data.task == "regression"
        cells = [f"{each.values[row]:.10g}" if is_value and each.text(row) else each.text(row) for each in targets]
        actual = ", ".join(cell or "not known" for cell in cells)
        return f"Row {row + 1:,}{', held out,' * (int(project.split.roles[row]) == HELD_OUT)} is really {actual}"

    def _paint_marker(self, painter: QPainter, to_pixels: QTransform) -> None:
        if self.reply is None or isinstance(answer := self.reply.answer, Refusal):
            return
        cut, places = self.reply.question.cut, self.reply.question.places
        if not cut.shown or not places.keys() >= set(cut.shown):
            return
        # With one axis, the mark sits on a curve: the value, the only probability drawn, or the winner's.
        is_single = self.reply.frame.project.model.layers[-1] < len(answer.values)
        curve = cut.target_among(len(answer.values)) if answer.winner is None else 1 if is_single else answer.winner
        height = float(answer.values[curve])
        (left, right), (bottom, top) = self.plot.view_box.viewRange()
        place = np.array([*(places[name] for name in cut.shown), height][:2]).clip((left, bottom), (right, top))
        centre = QPointF(*in_pixels(place, to_pixels).tolist())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for color, width in (THEME.colors.surface, 6), (THEME.colors.text, 2.4):
            painter.setPen(pen(color, width))
            painter.drawEllipse(centre, 8, 8)
            for step in QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1):
                painter.drawLine(centre + step * 8, centre + step * 16)


def _reply(
    project: Project, cut: Slice, cells: Cells, asked: object, question: Question | None, colors: Colors, job: Job
) -> Reply:
    """`question` is the last one, if only the weights have changed since."""
    if question is None:
        try:
            table = typed_table(project.model, cells)
            question = Question(through(cut, places := places_of(cut, table)), table, places)
        except Refusal as refusal:
            question = Question(cut, refusal, unreadable=unreadable_columns(project.model, cells))
    try:
        answer = question.table if isinstance(question.table, Refusal) else predict_row(project.model, question.table)
    except Refusal as refusal:
        answer = refusal
    if has_pad(project):
        ink = None if isinstance(question.table, Refusal) else ink_of(project, question.table)
        return Reply(asked, question, answer, Frame(project, cut), ink)
    frame, row = make_frame(project, question.cut, frozenset(), colors, True, job), question.table
    if isinstance(answer, Refusal) or isinstance(row, Refusal):
        return Reply(asked, question, answer, frame)
    index = cut.target_among(len(answer.values)) if answer.winner is None else answer.winner
    pushes = pushes_of(project.model, typed_table(project.model, usual_cells(cut)), row, index, job)
    return Reply(asked, question, answer, frame, why=push_bars(project, pushes, row, index) if pushes.by_column else ())
