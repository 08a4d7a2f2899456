"""The strip along the bottom: the verdict or the score, the task under way, and the state of things."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Split
from nnbuilder.model.inputs import Input
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, shape_text
from nnbuilder.project.unsaved import has_own_data
from nnbuilder.ui.kit.controls import Button, Label, Readout
from nnbuilder.ui.kit.layouts import row
from nnbuilder.ui.kit.text_size import fix_height
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Feed, Follower
from nnbuilder.ui.state.runner import Job, Work

TASK_MILLISECONDS = 150
"""How often a task's progress is shown. One that ends sooner is never shown at all."""
VERDICT_DELAY = 0.4
STATES = {"settled": "stopped improving", "stepping": "training"}


class StatusBar(QStatusBar):
    def __init__(self, context: Context) -> None:
        super().__init__()
        session, trainer, live = context.session, context.trainer, context.live
        self._session, self._trainer, self._live = session, trainer, live
        self._places = context.places
        self.verdict, self.summary = Readout("small"), Label(role="small")
        self.verdict.setObjectName("verdict")
        self.task, self.progress = Label(), QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(140)
        self.cancel = Button("Cancel", "Stop this task", self._cancel, "quiet")
        self._task_strip, strip = QWidget(), QWidget()
        self._task_strip.setLayout(row(self.task, self.progress, self.cancel))
        self._task_strip.hide()
        strip.setLayout(row(self.verdict, self._task_strip, self.summary, spacing=16, margins=(9, 0, 8, 0)))
        fix_height(strip, 22)
        self.addWidget(strip, 1)
        self.setSizeGripEnabled(False)
        self._verdict, self._is_verdict_wanted = "", True
        session.noticed.connect(self._show_verdict)
        live.scored.connect(self._show_verdict)
        self._timer = QTimer(self, interval=TASK_MILLISECONDS)
        self._timer.timeout.connect(self._show_task)
        session.tasks_changed.connect(self._follow_tasks)
        Feed(self, session, self._plan_verdict, self._take_verdict, key=self._judged)
        Follower(
            self, self._refresh, session.edited, trainer.state_changed, self._places.shown, self._places.drawn_changed
        )

    def show_verdict(self, is_wanted: bool) -> None:
        self._is_verdict_wanted = is_wanted
        self._show_verdict()

    def _take_verdict(self, verdict: str | None) -> None:
        self._verdict = verdict or ""
        self._show_verdict()

    def _show_verdict(self) -> None:
        project = self._session.project
        # On a sample the lesson is whether a line will do. On a real table, once trained, it is how good the model is.
        is_scored = project.learned and has_own_data(project) and not (project.data and project.data.painted)
        text = self._live.scores.story if is_scored else self._verdict
        # A notice lies over this place, and would leave the end of the sentence showing.
        self.verdict.setText(text if self._is_verdict_wanted and self._session.notice is None else "")

    def _refresh(self) -> None:
        project, places, state = self._session.project, self._places, self._trainer.state
        rows = counted(len(project.data.table), "row") if project.data else "no data"
        if places.drawn and not self._trainer.is_running:
            parts = [_shape(places.drawn), rows, "as drawn"]
        else:
            parts = ["in Build: " * places.shows_other_networks + _shape(project.model), rows, STATES.get(state, state)]
        self.summary.setText("   ·   ".join(parts))

    def _judged(self) -> tuple[Dataset | None, tuple[Input | None, ...], Split]:
        project = self._session.project
        return project.data, project.model.inputs, project.split

    def _plan_verdict(self) -> Work:
        self._take_verdict("")
        return partial(_verdict, *self._judged())

    def _follow_tasks(self) -> None:
        if self._session.tasks:
            self._timer.start()
        else:
            self._timer.stop()
            self._task_strip.hide()

    def _show_task(self) -> None:
        task = self._session.tasks[-1]
        self.task.setText(f"{task.title}…")
        self.progress.setMaximum(1000 if task.fraction else 0)
        self.progress.setValue(int(task.fraction * 1000))
        self._task_strip.show()

    def _cancel(self) -> None:
        self._session.tasks[-1].end()


def _shape(model: Model) -> str:
    if not any(model.layers):
        return "no network"
    return shape_text(model) if len(model.layers) <= 8 else counted(len(model.layers) - 2, "hidden layer")


def _verdict(data: Dataset | None, inputs: tuple[Input | None, ...], split: Split, job: Job) -> str:
    if data is None or not any(inputs) or not len(split.training):
        return ""
    job.sleep(VERDICT_DELAY)  # Lets the window paint first, and a dragged slider come to rest.
    from nnbuilder.boundary.separability import verdict

    return str(verdict(data, inputs, split.training, job))
