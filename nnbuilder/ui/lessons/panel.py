"""The lesson's panel. It only shows; the player decides."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QSizePolicy, QWidget

from nnbuilder.lessons.checks import Finding
from nnbuilder.lessons.lesson import MOST_CHECKS, Step
from nnbuilder.ui.kit.controls import Button, Label, Readout, describe
from nnbuilder.ui.kit.guard import painting, shielded
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.kit.text_size import Resizer, fix_width
from nnbuilder.ui.kit.theme import THEME, scaled

MARGIN = 12
SUM = re.compile(r"(?<!\S)\S+(?: [−×+=] \S+)+")
LONGEST_SUM = 28


class StepSegments(QWidget):
    """A segment for each step."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(6)
        self.done: Sequence[bool] = ()
        self.current = 0

    @shielded
    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            colors, gap = THEME.colors, 3
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            pitch = (self.width() + gap) / max(len(self.done), 1)
            for index, is_done in enumerate(self.done):
                is_current = index == self.current
                painter.setBrush(QColor(colors.held_out if is_done else colors.accent if is_current else colors.border))
                inset = 0 if is_current else 1.5
                painter.drawRoundedRect(QRectF(index * pitch, inset, pitch - gap, 6 - 2 * inset), 2, 2)


class FindingRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.mark, self.wanted, self.now = Readout(""), Readout(""), Readout("", right=True)
        fix_width(self.mark, 14)
        Resizer(self, lambda: self.setStyleSheet(f"font-size: {scaled(12)}px"))
        self.setLayout(row(self.mark, self.wanted, self.now, spacing=2))

    def show_finding(self, finding: Finding) -> None:
        self.mark.color = THEME.colors.held_out if finding.is_met else THEME.colors.muted
        self.now.color = THEME.colors.muted
        self.mark.setText("✓" if finding.is_met else "○")
        self.wanted.setText(finding.text)
        self.now.setText(finding.now)
        # Room for so many digits, so that a changing figure does not lay the row out again.
        room = self.now.fontMetrics().horizontalAdvance("0" * len(finding.now)) + 4
        self.now.setFixedWidth(min(room, scaled(80)))


class LessonPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setAccessibleName("Lesson")
        self.place, self.title, self.progress = Readout("heading"), _prose("muted"), StepSegments()
        self.close_button = Button("×", "Close the lesson", role="quiet")
        self.heading, self.text, self.do, self.then = _prose("title"), _prose(), _prose(), _prose()
        Resizer(self, lambda: self.heading.setStyleSheet(f"font-size: {scaled(15)}px"))
        self.answer = QLineEdit(placeholderText="Type a number, then Enter", maxLength=20)
        describe(self.answer, "Your answer", "Type a number and press Enter")
        self._asks = self._has_check = False
        self.rows = [FindingRow() for _ in range(MOST_CHECKS + 1)]
        self.verdict = Readout("title")
        self.hint = _prose("muted")
        self.ask_hint = Button("Hint", "Show a hint for this step", self._show_hint, "quiet")
        self.task = _box("lesson_task", self.do, self.answer, *self.rows, self.hint, self.ask_hint)
        if layout := self.task.layout():
            layout.setAlignment(self.ask_hint, Qt.AlignmentFlag.AlignLeft)
        self.result = _box("lesson_result", self.verdict, self.then)

        page = QWidget()
        page.setObjectName("lesson_page")
        parts = self.heading, self.text, self.task, self.result
        page.setLayout(column(*parts, STRETCH, spacing=8, margins=(MARGIN, 4, MARGIN, 0)))
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setWidget(page)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroller.setAccessibleName("The step's text")

        self.back = Button("Back", "The step before, as you left it (F7)")
        self.restart = Button("Restart", "Put this step back as it started (Shift+F7)", role="quiet")
        self.next = Button("Next", "Go on (F8)")
        top = column(row(self.place, self.close_button), self.title, self.progress, spacing=3)
        top.setContentsMargins(MARGIN, 6, MARGIN, 0)
        foot = row(self.back, self.restart, STRETCH, self.next, spacing=2, margins=(MARGIN, 0, MARGIN, 14))
        self.setLayout(whole := column(top, self.scroller, foot, margins=(0, 1, 1, 0)))
        whole.setStretch(1, 1)

    def show_step(self, place: str, title: str, step: Step, asks: bool) -> None:
        self.place.setText(place)
        self.title.setText(title)
        for label, text in (
            (self.heading, step.title),
            (self.text, step.text),
            (self.do, step.do),
            (self.then, step.then),
        ):
            label.setText(_with_whole_sums(text.strip()))
            label.setVisible(bool(text.strip()))
        self.hint.setText(_with_whole_sums(step.hint.strip()))
        self.hint.hide()
        self._asks, self._has_check = asks, bool(step.check)
        self.answer.clear()
        self.scroller.verticalScrollBar().setValue(0)

    def show_findings(self, findings: Sequence[Finding]) -> None:
        for each, finding in zip_longest(self.rows, findings):
            each.setVisible(finding is not None)
            if finding:
                each.show_finding(finding)

    def show_progress(self, done: Sequence[bool], current: int, onward: str, verdict: str = "Done") -> None:
        is_done = done[current]
        self.progress.done, self.progress.current = done, current
        self.progress.setAccessibleName(f"Step {current + 1} of {len(done)}; {sum(done)} done")
        self.progress.update()
        if is_done:
            self.show_findings(())
            self.hint.hide()
        self.ask_hint.setVisible(bool(self.hint.text()) and self.hint.isHidden() and not is_done)
        self.answer.setVisible(self._asks and not is_done)
        self.task.setVisible(bool(self.do.text()) or not is_done)
        self.verdict.color = THEME.colors.held_out
        self.verdict.setText(f"✓ {verdict}")
        self.verdict.setVisible(self._has_check)
        self.result.setVisible(is_done and (self._has_check or bool(self.then.text())))
        self.back.setEnabled(current > 0)
        self.next.setText(onward)
        self.next.setAccessibleName(onward)
        self.next.setProperty("role", "primary" if is_done else "")
        self.next.style().polish(self.next)
        if is_done and self._has_check:
            QTimer.singleShot(30, self, self._reveal_result)

    def _show_hint(self) -> None:
        if self.ask_hint.hasFocus():
            self.scroller.setFocus()
        self.hint.show()
        self.ask_hint.hide()
        QTimer.singleShot(30, self, lambda: self.scroller.ensureWidgetVisible(self.hint))

    def _reveal_result(self) -> None:
        if self.result.isVisible():
            self.scroller.verticalScrollBar().setValue(self.result.y())


def _with_whole_sums(text: str) -> str:
    """A short sum is not broken over two lines."""
    return SUM.sub(lambda found: found[0].replace(" ", "\N{NBSP}") if len(found[0]) <= LONGEST_SUM else found[0], text)


def _prose(role: str = "") -> Label:
    label = Label(role=role, wrap=True)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # One long word must not widen the page.
    label.setSizePolicy(policy)
    return label


def _box(name: str, *parts: QWidget) -> QFrame:
    box = QFrame()
    box.setObjectName(name)
    box.setLayout(column(*parts, spacing=4, margins=(9, 7, 8, 8)))
    return box
