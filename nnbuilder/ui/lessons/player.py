"""Taking a learner through a lesson: setting each step up, and noticing when it is done."""

import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from nnbuilder.errors import Refusal
from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.checks import ANSWER, MEASURES, Finding, Situation, seen_in
from nnbuilder.lessons.file import lesson_of, read_lesson
from nnbuilder.lessons.setups import Setups, trained
from nnbuilder.lessons.vocabulary import CONTROLS, FRESH_VIEWS, MODES, VIEWS
from nnbuilder.model.names import layer_name, node_name
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework, Proof, Visit
from nnbuilder.project.unsaved import has_own_data, has_same_subject
from nnbuilder.ui.files.saving import Document, Saving
from nnbuilder.ui.kit.fields import decimal_mark
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.kit.typed import typed_number
from nnbuilder.ui.lessons.dock import Dock
from nnbuilder.ui.lessons.panel import LessonPanel
from nnbuilder.ui.lessons.sitting import Sitting, finished_key
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.runner import Job

OTHER_DATA = Finding("Other data: press Restart", "", False)


class Player(QObject):
    open_changed = Signal(bool)

    def __init__(self, context: Context, saving: Saving, dock: Dock) -> None:
        super().__init__(dock)
        self._context, self._session, self._saving, self.dock = context, context.session, saving, dock
        self.sitting: Sitting | None = None
        self.panel = LessonPanel()
        self._answer: float | None = None
        self._rebuff = ""
        """Why the last answer was not taken."""
        self._awaited: set[str] = set()
        """The checks that have been unmet in this step. The others are conditions, and no credit to the learner."""
        self._stale_scores: object = None
        # One check for each burst of signals, after every view has followed them.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.check)
        for signal in (
            context.session.changed,
            context.live.scored,
            context.selection.node_changed,
            context.facts.changed,
        ):
            signal.connect(self._check_soon)
        panel = self.panel
        for button, action in (
            (panel.back, self.back),
            (panel.restart, self.restart),
            (panel.next, self.next),
            (panel.close_button, self.close),
        ):
            button.clicked.connect(action)
        panel.answer.returnPressed.connect(self._take_answer)
        self._session.edited.connect(self._distrust_scores)
        for signal in self._session.opened, self._session.replaced:
            signal.connect(self._follow_other_work)
        THEME.changed.connect(self._show_progress)

    def open(self, path: Path) -> None:
        """The file is read before anything is asked or changed, so one that is refused leaves the work alone."""

        def read(job: Job) -> tuple[Sitting, Project]:
            lesson, text = read_lesson(path)
            homework = Homework(text, path.stem * (path in course()), Setups(path.parent).of(lesson, job))
            sitting = Sitting(lesson, Document(homework=homework))
            return sitting, _set_up(sitting, 0, job)

        self._run("Opening the lesson", read, lambda opened: self._begin(opened[0], 0, opened[1]))

    def resume(self, document: Document) -> None:
        """Go on with the lesson that was saved with the open project."""
        assert document.homework is not None
        try:
            sitting = Sitting(lesson_of(document.homework), document)
        except Refusal as refusal:
            document.homework = None
            self._session.refuse(refusal)
            return
        if sitting.homework.is_open:
            self._show_step(sitting)
        else:
            self._enter(sitting, sitting.index, replace(sitting.visit, left=self._session.project))

    def next(self) -> None:
        if (sitting := self.sitting) is None:
            return
        index, project = sitting.index + 1, self._session.project
        if index == len(sitting.lesson.steps):
            self.open(sitting.sequel) if sitting.sequel else self.close()
            return
        step, visit = sitting.lesson.steps[index], sitting.homework.visits.get(index)
        if visit and (step.setup or visit.start is project or (step.check and visit.is_done)):
            self._enter(sitting, index, visit)
        elif step.setup:
            self._run("Setting up the step", partial(_set_up, sitting, index), partial(self._begin, sitting, index))
        else:
            self._context.trainer.pause()
            self._enter(sitting, index, Visit(project, project, self._context.places.mode))

    def back(self) -> None:
        if (sitting := self.sitting) and sitting.index:
            self._enter(sitting, sitting.index - 1, sitting.homework.visits[sitting.index - 1])

    def restart(self) -> None:
        if sitting := self.sitting:
            self._begin(sitting, sitting.index, sitting.visit.start)

    def close(self) -> None:
        """The network stays on the canvas, to go on with, and the progress stays with it."""
        self._session.end_task(self)
        if sitting := self.sitting:
            self._leave_step()
            self._record(sitting, replace(sitting.homework, is_open=False))
            self.sitting = None
            self._hide(())
            self.dock.shut()
            self._focus_work()
            self.open_changed.emit(False)

    def findings(self) -> list[Finding]:
        """What the step is waiting for, and what of that is done."""
        if (sitting := self.sitting) is None:
            return []
        situation, check = self._situation(), sitting.step.check
        found = {name: MEASURES[name].find(wanted, situation) for name, wanted in check.items()}
        if situation.training or not situation.project.fits_data:  # Or the scores are still to come.
            self._awaited |= {name for name, finding in found.items() if not finding.is_met}
        if ANSWER in found and not found[ANSWER].is_met:
            found[ANSWER] = Finding(self._rebuff or found[ANSWER].text, "", False)
        shown = [finding for name, finding in found.items() if name in self._awaited or not finding.is_met]
        # What the step goes on to say is about its own data.
        is_same_data = "data" in check or has_same_subject(self._session.project, sitting.visit.start)
        return shown if is_same_data else [*shown, OTHER_DATA]

    def check(self) -> None:
        if (sitting := self.sitting) is None or sitting.visit.is_done:
            return
        findings = self.findings()
        if not all(finding.is_met for finding in findings):
            self.panel.show_findings(findings)
            return
        was_training, (project, *_, seen) = self._context.trainer.is_running, self._situation()
        self._context.trainer.pause()  # So that what the text describes stays on the screen.
        if self.panel.answer.hasFocus():
            self.panel.next.setFocus()
        self._record(sitting, sitting.homework.with_visit(proof=Proof(project, seen)))
        self._show_progress("Done, and paused for a look" if was_training else "Done")

    def _situation(self) -> Situation:
        project, scores = self._session.project, self._context.live.scores
        facts = {**self._context.facts.now(), ANSWER: self._answer}
        if place := self._context.selection.selected_place:
            facts["selected"] = node_name(project.model, *place), layer_name(project.model, place[0])
        seen = seen_in(facts)
        return Situation(project, None, None, seen) if scores is self._stale_scores else Situation(*scores, seen)

    def _check_soon(self) -> None:
        if self.sitting:
            self._soon.start()

    def _run(self, title: str, work: Callable[[Job], Any], done: Callable[[Any], object]) -> None:
        self._session.run_task(title, work, done, key=self)

    def _hide(self, words: Iterable[str]) -> None:
        self._context.hiding.hide(hidden := {CONTROLS[word] for word in words})
        self._session.guard = _keep_shape if "building" in hidden else None

    def _begin(self, sitting: Sitting, index: int, project: Project) -> None:
        self._enter(sitting, index, Visit(project, project), is_fresh=True)

    def _enter(self, sitting: Sitting, index: int, visit: Visit, is_fresh: bool = False) -> None:
        session, document, step = self._session, sitting.document, sitting.lesson.steps[index]
        session.end_task(self)
        is_replacing = is_fresh or visit.left is not session.project
        if is_replacing and not self._may_replace(sitting, partial(self._enter, sitting, index, visit, is_fresh)):
            return
        self._leave_step()
        if self.sitting and self.sitting is not sitting:
            self.sitting.document.homework = replace(self.sitting.homework, is_open=False)
        if not (step.check or visit.proof):
            visit = replace(visit, proof=Proof(visit.left, {}))
        visits = {**sitting.homework.visits, index: visit}
        document.homework, self.sitting = replace(sitting.homework, index=index, visits=visits, is_open=True), sitting
        if is_replacing:
            if document.path is None:
                document.saved = weakref.ref(visit.start)
            self._saving.open(visit.left, document, f"Set up “{step.title}”")
        else:
            self._saving.begin(document)
        self._show_step(sitting, is_fresh)

    def _leave_step(self) -> None:
        if (sitting := self.sitting) and self._saving.current.document is sitting.document:
            changes = {"left": self._session.project, "mode": self._context.places.mode}
            sitting.document.homework = sitting.homework.with_visit(**changes)

    def _record(self, sitting: Sitting, homework: Homework) -> None:
        sitting.document.homework = homework
        self._saving.changed.emit()

    def _show_step(self, sitting: Sitting, is_fresh: bool = False) -> None:
        context, step, visit = self._context, sitting.step, sitting.visit
        self.sitting, self._answer, self._rebuff, self._awaited = sitting, None, "", set()
        self._saving.lesson_takes_tables = step.may_turn_to_other_data
        self._hide({*sitting.lesson.hide, *step.hide})
        self.dock.open(self.panel)
        if is_fresh and "build.neuron" not in context.hiding.hidden:
            context.places.show("build.neuron")
        context.places.show(visit.mode if visit.mode in set(MODES.values()) - context.hiding.hidden else "build")
        for word in () if visit.is_done and step.check else step.show:
            context.places.show(FRESH_VIEWS.get(VIEWS[word], VIEWS[word]))
        name = f"LESSON {sitting.number or ''}".strip()
        place = f"{name}  ·  STEP {sitting.index + 1} OF {len(sitting.lesson.steps)}"
        self.panel.show_step(place, sitting.lesson.title, step, asks=ANSWER in step.check)
        self._show_progress()
        self._focus_work()
        if self.panel.answer.isVisible():
            self.panel.answer.setFocus()
        self.open_changed.emit(True)
        self.check()

    def _show_progress(self, verdict: str = "Done") -> None:
        if (sitting := self.sitting) is None:
            return
        onward = "Next" if sitting.visit.is_done else "Skip"
        if sitting.index == len(sitting.lesson.steps) - 1:
            onward = "Next lesson" if sitting.sequel else "Finish"
        self.panel.show_progress(sitting.done, sitting.index, onward, verdict)
        if sitting.number and all(sitting.done):
            QSettings().setValue(finished_key(sitting.homework.course_name), True)

    def _focus_work(self) -> None:
        """So that Space trains, and does not press Next again."""
        if self._context.places.mode == "build" or self.panel.isAncestorOf(
            self.dock.window().focusWidget() or self.dock
        ):
            self.dock.focus_work()

    def _may_replace(self, sitting: Sitting, again: Callable[[], object]) -> bool:
        """A lesson keeps the work of each of its steps, and Undo brings back whatever a set-up replaces."""
        return self._saving.current.document is sitting.document or self._is_practice() or self._saving.may_leave(again)

    def _is_practice(self) -> bool:
        """The open work was done in one of the course's lessons, on its own data, and never saved."""
        document, project = self._saving.current
        if (
            (homework := document.homework) is None
            or not homework.course_name
            or document.path
            or document.is_only_copy
        ):
            return False
        is_supplied = any(project.data is each.data for each in homework.setups.values()) or not has_own_data(project)
        return is_supplied and (homework.is_open or project is homework.visits[homework.index].left)

    def _take_answer(self) -> None:
        try:
            self._answer = typed_number(self.panel.answer.text(), decimal_mark())
            self._rebuff = f"Not {self._answer:,.12g}. Try again."
        except Refusal:
            self._answer, self._rebuff = None, "Work it out to one number."
        self.panel.answer.selectAll()
        self.check()

    def _distrust_scores(self) -> None:
        self._stale_scores = self._context.live.scores

    def _follow_other_work(self) -> None:
        if self.sitting and self.sitting.document is not self._saving.current.document:
            self.close()


def _set_up(sitting: Sitting, index: int, job: Job) -> Project:
    setup = sitting.lesson.steps[index].setup
    assert setup is not None
    return trained(sitting.homework.setups[index], setup.trained, job)


def _keep_shape(before: Project, after: Project) -> None:
    """Dragging and the Delete key have no control to hide."""
    designs = [(each.model.layers, each.network.activations) for each in (before, after)]
    if designs[0] != designs[1]:
        raise Refusal(
            "This step of the lesson keeps the network's layers as they are. Close the lesson to build freely."
        )
