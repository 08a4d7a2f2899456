"""Training a project: what stands in the way, and a run that can be looked at after any step."""

from dataclasses import replace
from enum import Enum

from nnbuilder.engine.training import Outcome
from nnbuilder.errors import Progress, no_progress
from nnbuilder.model.names import counted, layer_name
from nnbuilder.project.document import Project
from nnbuilder.project.history import Moment, loss_stride, moment_stride


class Obstacle(Enum):
    NO_DATA = "There is no data to train on."
    NO_ROWS = "There are no training rows yet."
    MISFIT = "The network does not fit the data."
    UNTRAINABLE = "No gradient passes through one of the layers."


def obstacle(project: Project) -> tuple[Obstacle, str] | None:
    """Why the project cannot be trained, if it cannot."""
    model, data = project.model, project.data
    if data is None:
        return Obstacle.NO_DATA, Obstacle.NO_DATA.value
    if not project.fits_data:
        return Obstacle.MISFIT, _misfit(project)
    if not len(project.split.fit):
        return Obstacle.NO_ROWS, Obstacle.NO_ROWS.value
    if level := model.network.untrainable_level():
        name = model.network.activations[level - 1]
        return (
            Obstacle.UNTRAINABLE,
            f"{layer_name(model, level)} uses {name}, which cannot be trained: no gradient passes through it.",
        )
    return None


def _misfit(project: Project) -> str:
    model, data = project.model, project.data
    if not model.inputs:
        return "The network has no inputs."
    if unbound := model.inputs.count(None):
        return f"{counted(unbound, 'input')} {'has' if unbound == 1 else 'have'} no column."
    if not model.layers[-1] or data is None:
        return "The network has no output."
    wanted = counted(len(data.classes), "class", "classes") if data.classes else counted(len(data.targets), "target")
    return f"The data has {wanted}, and the network has {counted(model.layers[-1], 'output')}."


class Run:
    """Call `advance` to train for a few milliseconds, and `snapshot` for the project as it then stands."""

    def __init__(self, project: Project, progress: Progress = no_progress) -> None:
        self._project = project
        spares = project.settings.self_stop and (project.history.spares_validation or not project.learned)
        self._history = replace(project.history.without_future(), spares_validation=spares)
        self._first_epoch = self._history.epoch
        self._examples = project.examples()
        self._training = self._examples.start(project.network, project.settings, self._history.memory, progress)
        if project.settings.decay_epochs:
            self._take_up_decay(project.settings.decay_epochs)
        self._steps = iter(self._training)
        self._parameters = project.model.parameters
        self._losses: list[tuple[float, float, float]] = []
        self._moments: list[Moment] = []
        self._recorded = self._history.losses[-1, 0] if len(self._history.losses) else -1
        self.fraction = 0.0
        """How much of the current epoch is done."""
        if self._recorded < 0:
            self._record()

    @property
    def epoch(self) -> int:
        return self._first_epoch + self._training.epochs

    @property
    def outcome(self) -> Outcome | None:
        return self._training.outcome

    @property
    def best_epoch(self) -> int:
        return self._first_epoch + self._training.best_epoch

    def advance(self, step_by_step: bool = False) -> None:
        self._training.step_by_step = step_by_step
        self.fraction = next(self._steps, 0.0)
        if self.fraction == 1:
            self.fraction = 0.0
            self._record()

    def advance_by(self, epochs: int, progress: Progress, step_by_step: bool = False) -> None:
        first = self.epoch
        while self.epoch < first + epochs and not self.outcome:
            self.advance(step_by_step)
            progress((self.epoch - first) / epochs)

    def snapshot(self) -> Project | None:
        """None while an epoch that is diverging has yet to be rolled back."""
        if not self._training.is_sound():
            return None
        if not self.fraction:
            self._record_losses()
        self._history = self._history.extended(self.epoch, self._losses, self._moments)
        self._losses, self._moments = [], []
        history = replace(self._history, memory=self._training.memory())
        if self.outcome == "settled" and self.best_epoch < self.epoch:
            history = history.settled(self.best_epoch)
        return replace(self._project.with_weights(self._training.network()), history=history)

    def _take_up_decay(self, length: int) -> None:
        """The rate has been falling since the last edit. The timeline tells how far, and which weights it has seen."""
        history, now, ids = self._history, self._first_epoch, self._project.network.ids
        began = history.marks[-1].epoch if history.marks else int(history.losses[0, 0]) if len(history.losses) else now
        age = (now - began) % length
        seen = {epoch - now: model.network for epoch, model in history.moments if epoch > now - age}
        self._training.take_up(age, {epoch: network for epoch, network in seen.items() if network.ids == ids})

    def _record(self) -> None:
        if self.epoch % loss_stride(self.epoch) == 0:
            self._record_losses()
        if self.epoch % moment_stride(self.epoch, self._parameters) == 0:
            self._moments.append(Moment(self.epoch, self._project.model.with_network(self._training.network())))

    def _record_losses(self) -> None:
        if self._recorded < self.epoch:
            self._recorded = self.epoch
            self._losses.append((self.epoch, *self._examples.losses(self._training)))
