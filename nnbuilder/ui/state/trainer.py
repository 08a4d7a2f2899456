"""Train, Pause, Step and Reset. The session's project is always the truth: after an edit the worker starts again
from it, with the optimizer's memory, and whatever it had not yet shown is dropped."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from nnbuilder.project.document import Project
from nnbuilder.project.edits.data import generate_data
from nnbuilder.project.edits.inputs_outputs import fit_to_data
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.project.edits.shape import made_trainable
from nnbuilder.project.run import Obstacle, obstacle
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.pacing import Ending, Pace, train_paced
from nnbuilder.ui.state.runner import Runner
from nnbuilder.ui.state.session import Session


class Trainer(QObject):
    state_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pace = Pace()
        self.state = "paused"
        """Or "training", "stepping", "settled" or "diverged"."""
        self._session = session
        self._is_new_step = False
        self._run_start = session.project
        self._runner = Runner(self)
        self._runner.published.connect(self._take)
        self._runner.finished.connect(self._end)
        self._runner.failed.connect(self.pause)
        self._runner.refused.connect(session.refuse)
        session.edited.connect(self._follow_edit)
        session.interrupting.connect(self.pause)

    @property
    def is_running(self) -> bool:
        return self.state in ("training", "stepping")

    def toggle(self) -> None:
        if self.state == "training":
            self.pause()
        else:
            self.train()

    def train(self) -> None:
        self._begin("training")

    def step(self) -> None:
        """One epoch."""
        self._begin("stepping")

    def pause(self) -> None:
        self._runner.cancel()
        self._set_state("paused")

    def reset(self) -> None:
        self.pause()
        self._session.apply_slow("Reset", reset)

    def new_seed(self) -> None:
        seed = self._session.project.settings.seed + 1
        self._session.apply_slow("Take a new seed", partial(with_settings, seed=seed))

    def _begin(self, state: str) -> None:
        if self._session.waits_for("edit", partial(self._begin, state)):
            return
        self._session.notify(None)
        self._is_new_step = True
        self._launch(state)

    def _launch(self, state: str) -> None:
        project = self._run_start = self._session.project
        if found := obstacle(project):
            self.pause()
            self._session.notify(Notice(found[1], self._remedies(found[0], project)))
            return
        self._runner.start(partial(train_paced, project, self.pace, 1 if state == "stepping" else math.inf))
        self._set_state(state)

    def _follow_edit(self) -> None:
        if self.is_running:
            self._launch(self.state)
        else:
            self._run_start = self._session.project
            self._set_state("paused")

    def _take(self, project: Project) -> None:
        is_new_step, self._is_new_step = self._is_new_step, False
        self._session.set_hurried(self.pace.is_hurried)
        self._session.advance(project, is_new_step)

    def _end(self, ending: Ending) -> None:
        if ending.project:
            self._take(ending.project.keeping_run() if ending.outcome == "settled" else ending.project)
        self._set_state(ending.outcome or "paused")
        if ending.outcome == "settled":
            text = f"Training stopped improving, and kept its best weights, from epoch {ending.best_epoch:,}."
            go_on = self._remedy("Keep training", partial(with_settings, self_stop=False))
            self._session.notify(Notice(text, {"Go on without stopping": go_on}, is_problem=False, is_aside=True))
        elif ending.outcome == "diverged":
            self._offer_lower_rate()

    def _offer_lower_rate(self) -> None:
        start, rate = self._run_start, float(f"{self._session.project.settings.learning_rate / 10:.3g}")
        text = "Training diverged: its steps are too large, so the weights ran away. The last finite ones are kept."
        # Weights on the brink of overflow are no place to go on from.
        retry = self._remedy("Lower the learning rate", lambda _: with_settings(start, learning_rate=rate))
        self._session.notify(Notice(text, {f"Retry with learning rate {rate:g}": retry}))

    def _remedies(self, kind: Obstacle, project: Project) -> dict[str, Callable[[], object]]:
        edits: dict[str, Callable[[Project], Project]] = {}
        if kind is Obstacle.MISFIT:
            edits["Fit inputs and outputs to the data"] = fit_to_data
        if kind in (Obstacle.MISFIT, Obstacle.NO_DATA) and project.model.layers[0] and project.model.layers[-1]:
            edits["Generate data of this shape"] = generate_data
        if kind is Obstacle.UNTRAINABLE:
            label, in_task = "Make it trainable", self._session.apply_in_task
            return {label: lambda: in_task(label, lambda project, job: made_trainable(project), self.train)}
        return {label: self._remedy(label, edit) for label, edit in edits.items()}

    def _remedy(self, label: str, edit: Callable[[Project], Project]) -> Callable[[], None]:
        def apply_and_train() -> None:
            if self._session.apply(label, edit):
                self.train()

        return apply_and_train

    def _set_state(self, state: str) -> None:
        if state != self.state:
            self.state = state
            self._session.set_hurried(self.is_running and self.pace.is_hurried)
            self.state_changed.emit()
