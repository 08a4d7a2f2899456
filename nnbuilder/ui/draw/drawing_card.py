"""The left pane: the columns, whether one line would do, the plot, and what the hand can do next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from nnbuilder.boundary.drawing import Drawing
from nnbuilder.boundary.strokes import MOST_TRACED_LINES, stroke_segments, transposed
from nnbuilder.model.names import counted
from nnbuilder.ui.draw.deducer import Deducer
from nnbuilder.ui.draw.plot import KEYS, DrawPlot
from nnbuilder.ui.kit.controls import Button, Card, Choice, Label, Readout, Slider
from nnbuilder.ui.kit.guard import shielded
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.text_size import Resizer, fix_width
from nnbuilder.ui.kit.theme import THEME, scaled
from nnbuilder.ui.plots.legend import Entry, Legend
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.session import Session

LINE_HEIGHT, ROOMY = 17, 500


class DrawingCard(Card):
    def __init__(self, session: Session, deducer: Deducer, current: Callable[[], Drawing]) -> None:
        super().__init__("Your boundary", "draw_drawing")
        self._session, self._deducer = session, deducer
        self.plot = DrawPlot(session, deducer, current)
        self.pen = self.plot.pen
        self.columns = (
            Choice("Across", "The column along the bottom", "pill"),
            Choice("Up", "The column up the side", "pill"),
        )
        for position, choice in enumerate(self.columns):
            choice.setSizeAdjustPolicy(choice.SizeAdjustPolicy.AdjustToContents)
            choice.setMinimumWidth(70)
            choice.setMaximumWidth(170)
            choice.chosen.connect(partial(self._choose_column, position))
        self.clear = Button("Clear", "Remove every stroke", self._clear, "quiet")
        self.verdict, self.hint = Label(role="small", wrap=True), Label(role="small", wrap=True)
        self.legend, self.score = Legend(), Readout("", right=True)
        self.lines = Slider("Lines", "How many straight lines the freehand stroke becomes", 1, MOST_TRACED_LINES)
        self.lines.setFixedWidth(130)
        self.lines.moved.connect(self._set_lines)
        self._line_count, self._freehand = Label(role="small"), QWidget()
        fix_width(self._line_count, 48)
        self._freehand.setLayout(row(self.lines, self._line_count))
        Resizer(self, self._fit_words)
        self.title.setMinimumHeight(24)
        self.header.addSpacing(8)
        self.header.addLayout(row(self.columns[0], Label("and", "small"), self.columns[1]))
        self.header.addStretch(1)
        self.header.addWidget(self.clear)
        key, foot = row(self.legend, self.score), row(self.hint, self._freehand, spacing=12)
        key.setStretch(0, 3)
        key.setStretch(1, 2)
        foot.setStretch(0, 1)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.plot, 1)
        self.body.addLayout(key)
        self.body.addLayout(foot)
        for signal in deducer.judged, deducer.answered, deducer.board_changed:
            signal.connect(self._show_findings)
        self.pen.changed.connect(self._show_hint)

    @shielded
    def resizeEvent(self, event: object) -> None:
        self._fit_words()

    def _fit_words(self) -> None:
        """Fixed heights keep the plot from shifting under the pointer when the words change."""
        for label in self.verdict, self.hint:
            label.setFixedHeight(scaled(LINE_HEIGHT) * (2 if self.width() >= scaled(ROOMY) else 3))

    def refresh(self) -> None:
        data, drawing = self._session.project.data, self.pen.drawing
        options = {name: name for name in data.features} if data else {}
        for choice, name in zip(self.columns, drawing.columns, strict=True):
            choice.offer(options, name)
        self.clear.setEnabled(bool(drawing.strokes))
        freehand = self.pen.last_freehand
        self._freehand.setVisible(freehand is not None)
        if freehand:
            lines = len(stroke_segments(freehand.stroke))
            self.lines.blockSignals(True)
            self.lines.setMinimum(freehand.trace.fewest_lines)
            self.lines.blockSignals(False)
            self.lines.show_value(lines)
            self._line_count.setText(counted(lines, "line"))
        self._show_hint()

    def _show_findings(self) -> None:
        board, verdict, answer, colors = self._deducer.board, self._deducer.verdict, self._deducer.answer, THEME.colors
        if board is None:
            self.verdict.setText(self._deducer.refusal)
            self.score.setText("")
            return
        data, rows = board.plane.data, len(board.plane.rows)
        said = str(verdict or "")
        if verdict and verdict.separable and answer and answer.model and answer.model.network.output_level > 1:
            said = f"{said.partition(', so ')[0]}. Your boundary is another one, and that takes a hidden layer."
        if said and len(data.features) > 2:
            said = f"With these two columns alone, {said[0].lower()}{said[1:]}"
        self.verdict.setText(said)
        entries = [Entry(name, colors.of_class(code)) for code, name in enumerate(data.classes[:40])]
        if answer and answer.deduction:
            wrong = answer.deduction.regions.mistakes
            entries.append(Entry("misclassified", colors.text, "cross"))
            self.score.setText(f"{wrong:,} of {rows:,} training rows wrong" if wrong else "Every training row is right")
            self.score.briefly = [f"{wrong:,} of {rows:,} wrong", f"{wrong:,} wrong"]
            self.score.color = "" if wrong else colors.held_out
        else:
            lines = len(self.plot.best_lines())
            name = ("separating line" if verdict and verdict.separable else "best line") + "s" * (lines > 1)
            entries += [Entry(name, colors.text, "dashes")] * bool(lines and not self.pen.drawing.strokes)
            self.score.setText(counted(rows, "training row"))
            self.score.briefly = [counted(rows, "row")]
            self.score.color = colors.muted
        self.score.update()
        self.legend.show_entries(entries)

    def _show_hint(self) -> None:
        self.hint.setText(self._hint())

    def _hint(self) -> str:
        pen, uses_keys = self.pen, self.plot.uses_keys
        if pen.is_tracing:
            return "Come back to the start to close the shape, or let go to leave it open."
        if pen.held:
            return "Arrows move the corner, and Enter puts it down." if uses_keys else "Hold Shift to stop it snapping."
        if pen.draft:
            click, finish = ("Enter", "Esc") if uses_keys else ("A click", "A double-click")
            closing = ", and the first corner closes it" * (len(pen.draft.corners) > 2)
            ending = f" {finish} ends the stroke{closing}." * (len(pen.draft.corners) > 1)
            return f"{click} places the next corner.{ending}"
        if uses_keys:
            return KEYS
        if self.plot.chip_under():
            return "Click to give this region the next class."
        if pen.corner_under():
            return "Drag to move this corner. Right-click or press Delete to remove it."
        if pen.segment_under():
            return "Drag to add a corner here. Press Delete to remove the whole stroke."
        if pen.drawing.strokes:
            return "Drag a corner or a line, click a region's tag to change its class, or draw another stroke."
        return (
            "Click to place corners, drag to draw freehand, or use the arrow keys. An open stroke runs on to the edge."
        )

    def _choose_column(self, position: int, name: str) -> None:
        drawing = self.pen.drawing
        across, up = drawing.columns
        self.pen.lift()
        if name == drawing.columns[1 - position]:
            self.pen.edit("Swap the columns", transposed(drawing))
        elif name != drawing.columns[position]:
            self.pen.edit(f"Draw over {name}", Drawing((across, name) if position else (name, up)))
            if drawing.strokes:
                text = f"The strokes belonged to {across} and {up}, so this plot starts empty."
                self._session.notify(Notice(text, {"Undo": self._session.undo}, is_problem=False))

    def _clear(self) -> None:
        self.pen.lift()
        self.pen.edit("Clear the drawing", Drawing(self.pen.drawing.columns))

    def _set_lines(self, lines: int) -> None:
        self.pen.set_freehand_lines(lines, self.lines.gesture)
