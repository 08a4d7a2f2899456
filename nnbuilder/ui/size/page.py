"""What the pages share: a strip with Run and Cancel, live results, and the rule for when results are out of date."""

from collections.abc import Callable, Mapping
from functools import partial
from time import perf_counter
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from nnbuilder.data.samples.catalog import SAMPLES
from nnbuilder.engine.network import Network
from nnbuilder.errors import Refusal
from nnbuilder.model.model import Model
from nnbuilder.model.names import shape_text
from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import adopt
from nnbuilder.project.edits.inputs_outputs import fit_to_data
from nnbuilder.project.edits.shape import made_trainable
from nnbuilder.project.run import Obstacle, obstacle
from nnbuilder.project.sizing import has_same_rows, has_same_settings
from nnbuilder.sizing.problem import Work, finish
from nnbuilder.ui.files.samples import choose_sample
from nnbuilder.ui.kit.controls import Button, Card, Label, Readout, describe
from nnbuilder.ui.kit.layouts import GUTTER, STRETCH, column, row, splitter
from nnbuilder.ui.kit.text_size import fix_height, fix_width
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job, Runner

T = TypeVar("T")

SECONDS_BETWEEN_RESULTS = 0.12
PROGRESS_STEPS = 1_000


class Page(QWidget, Generic[T]):
    """A page fills in `work` and `show_result`, and calls `assemble`."""

    def __init__(self, context: Context, name: str, action: str, tip: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.context, self.session = context, context.session
        self.origin: Project | None = None
        """The project that the last run started from."""
        self._result: T | None = None
        self._was_cancelled = False
        self._adopted: Network | None = None
        self._remedy: Callable[[], object] = self.refresh
        self._runner = Runner(self)
        self._runner.published.connect(self._take_progress)
        self._runner.finished.connect(self._receive)
        self._runner.failed.connect(self._poke)
        self._runner.refused.connect(self.session.refuse)

        self.run_button = Button(action, tip, self.run, "primary")
        self.cancel_button = Button("Cancel", "Stop, and keep what is finished", self.cancel)
        for button in self.run_button, self.cancel_button:
            button.setFixedWidth(max(self.run_button.fontMetrics().horizontalAdvance(action) + 36, 84))
        self.progress = QProgressBar(maximum=PROGRESS_STEPS, textVisible=False)
        self.progress.setMinimumWidth(40)
        describe(self.progress, "Progress")
        self.note = Readout("warning", right=True)
        self.show_button = Button(
            "✓ On the canvas. Show it", "Go to Build. Undo brings back the network you had", self._show_canvas
        )
        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.remedy_button = Button("Remedy", "Do this now", self._apply_remedy)
        self._faces = QStackedWidget()
        self._first_field: QWidget | None = None

    def assemble(self, controls: list[QWidget], body: QWidget, first_field: QWidget | None = None) -> None:
        self._first_field = first_field
        strip, blocked, ready = Card(), Card(), QWidget()
        strip.body.setContentsMargins(8, 6, 12, 6)
        strip.body.setSpacing(0)
        strip.header.setSpacing(12)
        for widget in self.run_button, self.cancel_button, *controls:
            strip.header.addWidget(widget)
        for widget in self.progress, self.note:
            strip.header.addWidget(widget, 1)
        strip.header.addWidget(self.show_button)
        for widget in self.cancel_button, self.progress, self.show_button:
            widget.hide()
        strip.setMinimumWidth(strip.minimumSizeHint().width())  # What comes and goes must not widen the window.
        blocked.body.addLayout(
            column(STRETCH, self.message, row(STRETCH, self.remedy_button, STRETCH), STRETCH, spacing=12)
        )
        ready.setLayout(layout := column(strip, spacing=GUTTER))
        layout.addWidget(body, 1)
        self._faces.addWidget(ready)
        self._faces.addWidget(blocked)
        self.setLayout(column(self._faces))
        self.session.edited.connect(self._stop_if_stale)
        self.session.opened.connect(self.forget)
        signals = (
            self.session.edited,
            self.context.trainer.state_changed,
            self.context.live.cut_changed,
            THEME.changed,
        )
        self._follower = Follower(self, self.refresh, *signals)

    def take_focus(self) -> None:
        """A field if there is one, since Space there still trains."""
        choices = self._first_field, self.run_button, self.cancel_button
        next((each for each in choices if each and each.isVisible()), self).setFocus()

    def work(self, project: Project) -> Callable[[Job], T]:
        """What to do on the thread. It may raise a `Refusal`, here or there."""
        raise NotImplementedError

    def show_result(self, result: T | None) -> None:
        raise NotImplementedError

    def facts(self) -> Mapping[str, object]:
        """What a lesson can ask of a run that went to its end."""
        return {}

    def hindrance(self, project: Project) -> Notice | None:
        """Why there is nothing to do for this project, with at most one remedy."""
        if (found := obstacle(project)) is None:
            return None
        kind, text = found
        if kind is Obstacle.NO_DATA:
            return self.offer_sample("Choose a sample or open a table first.")
        if kind is Obstacle.NO_ROWS:
            return self.offer_sample(text)
        if kind is Obstacle.MISFIT:
            label = "Fit inputs and outputs to the data"
            return Notice(text, {label: partial(self.session.apply_slow, label, fit_to_data)})
        label, in_task = "Make it trainable", self.session.apply_in_task
        return Notice(text, {label: lambda: in_task(label, lambda project, job: made_trainable(project))})

    def offer_sample(self, text: str, name: str = "ring") -> Notice:
        choose = partial(choose_sample, self.session, name)
        return Notice(text, {f"Open the {SAMPLES[name].title} sample": choose})

    def applies(self, origin: Project, project: Project) -> bool:
        """Whether results from `origin` may be shown and adopted in `project`."""
        return has_same_rows(origin, project)

    def caveat(self, origin: Project, project: Project) -> str:
        """What has changed since the run, short of making its results wrong."""
        return "" if has_same_settings(origin, project) else "Made with earlier settings."

    @property
    def is_running(self) -> bool:
        return self._runner.is_busy

    @property
    def is_complete(self) -> bool:
        """There is a result, from a run that went to its end."""
        return self.result is not None and not (self.is_running or self._was_cancelled)

    @property
    def is_adopted(self) -> bool:
        """The canvas holds one of this run's networks."""
        return self.session.project.network is self._adopted

    @property
    def result(self) -> T | None:
        """None unless it belongs to the project as it is now. Undo can bring it back."""
        return self._result if self.origin and self.applies(self.origin, self.session.project) else None

    def run(self) -> None:
        if not self.context.actions.typing.settle() or self.session.waits_for("edit", self.run):
            return
        self.context.trainer.pause()
        self.session.notify(None)
        self.start()

    def start(self) -> None:
        project = self.session.project
        try:
            if found := self.hindrance(project):
                raise Refusal(found.text)
            work = self.work(project)
        except Refusal as refusal:
            self.session.refuse(refusal)
            return
        self.origin, self._result, self._adopted, self._was_cancelled = project, None, None, False
        self.progress.setValue(0)
        self._runner.start(work)
        self._follower.poke()

    def cancel(self) -> None:
        self._was_cancelled = self._was_cancelled or self.is_running
        self._runner.cancel()
        self._follower.poke()

    def adopt(self, model: Model, origin: Project | None = None) -> None:
        """Put a model on the canvas as one undo step, unless the rows have changed since it was trained."""
        origin, shape = origin or self.origin, shape_text(model)
        if origin is None or not has_same_rows(origin, self.session.project):
            self.session.notify(Notice("The data has changed since that network was trained, so it was not used."))
            return
        self.context.trainer.pause()
        self._adopted = model.network
        self.session.apply(f"Use {shape}", lambda project: adopt(project, model))

    def refresh(self) -> None:
        self._stop_if_stale()  # Another signal may tell of the edit before `edited` does.
        project, result, is_running = self.session.project, self.result, self.is_running
        hindrance = None if result is not None or is_running else self.hindrance(project)
        self.context.facts.report(self, self.facts() if self.is_complete else {})
        self._faces.setCurrentIndex(hindrance is not None)
        if hindrance:
            self._show_hindrance(hindrance)
            return
        buttons = (self.run_button, self.cancel_button)[:: 1 if is_running else -1]
        had_focus = buttons[0].hasFocus()
        buttons[0].hide()
        buttons[1].show()
        if had_focus:
            buttons[1].setFocus()
        self.progress.setVisible(is_running)
        self.note.setVisible(not is_running)
        caveat = self.caveat(self.origin, project) if result is not None and self.origin else ""
        self.note.setText(caveat or ("Cancelled." if result is not None and self._was_cancelled else ""))
        self.show_button.setVisible(self.is_adopted and not is_running and not caveat)
        self.show_result(result)

    def _show_canvas(self) -> None:
        self.context.places.show("build")

    def _show_hindrance(self, hindrance: Notice) -> None:
        self.message.setText(hindrance.text)
        self.remedy_button.setVisible(bool(hindrance.remedies))
        for label, self._remedy in hindrance.remedies.items():
            self.remedy_button.setText(label)
            describe(self.remedy_button, label)

    def _apply_remedy(self) -> None:
        self._remedy()

    def _stop_if_stale(self) -> None:
        if self.is_running and self.origin and not self.applies(self.origin, self.session.project):
            self.cancel()

    def forget(self) -> None:
        self._runner.cancel()
        self.origin = self._result = self._adopted = None

    def _take_progress(self, news: tuple[float, T | None]) -> None:
        self.progress.setValue(max(self.progress.value(), round(news[0] * PROGRESS_STEPS)))
        self._receive(news[1])

    def _receive(self, result: Any) -> None:
        self._result = result
        self._follower.poke()

    def _poke(self) -> None:
        self._follower.poke()


def drive(work: Work[T], snapshot: Callable[[], object], job: Job) -> T:
    """Do the work, and publish its results so far as often as costs little."""
    due = 0.0

    def report(fraction: float) -> None:
        nonlocal due
        job(fraction)
        if (now := perf_counter()) >= due:
            job.publish((fraction, snapshot()))
            due = now + max(SECONDS_BETWEEN_RESULTS, 10 * (perf_counter() - now))

    return finish(work, report)


def labelled(control: QWidget, width: int, *after: QWidget) -> QWidget:
    """A control after its accessible name."""
    label, both = Label(control.accessibleName(), "muted"), QWidget()
    label.setToolTip(control.toolTip())
    fix_width(control, width)
    both.setLayout(row(label, control, *after, spacing=5))
    both.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return both


def panes(name: str, main: Card, conclusion: Card, beside: Mapping[QWidget, int], share: int = 64) -> QWidget:
    """The main card above its conclusion takes `share` percent of the width. The others are stacked on the right."""
    left, layout = QWidget(), column(main, conclusion, spacing=GUTTER)
    layout.setStretch(0, 1)
    left.setLayout(layout)
    right = splitter(Qt.Orientation.Vertical, f"{name}_right", beside)
    return splitter(Qt.Orientation.Horizontal, name, {left: share, right: 100 - share})


class Conclusion(Card):
    """What the results say, and the button that acts on it. Its height holds still while they come in."""

    def __init__(self, tip: str, action: Callable[[], object]) -> None:
        super().__init__(name="conclusion")
        self.headline, self.text = Readout("title"), Label(role="muted", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        fix_height(self.text, 50)
        self.button = Button("Put it on the canvas", tip, action, "primary")
        self.header.addWidget(self.headline, 1)
        self.header.addWidget(self.button)
        policy = self.button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.button.setSizePolicy(policy)
        self.body.addWidget(self.text)

    def say(self, headline: str, text: str, can_act: bool = False) -> None:
        self.headline.setText(headline)
        self.text.setText(text)
        self.button.setVisible(can_act)
