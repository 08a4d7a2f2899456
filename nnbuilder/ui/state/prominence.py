"""Once a run on the user's own table is finished: which columns matter most, and so are the ones to show."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from nnbuilder.model.model import Model
from nnbuilder.project.document import Project
from nnbuilder.project.slices import along_the_first
from nnbuilder.ui.state.live import Live
from nnbuilder.ui.state.runner import Job, Runner
from nnbuilder.ui.state.session import Session


class Prominence(QObject):
    changed = Signal()

    def __init__(self, session: Session, live: Live) -> None:
        super().__init__(session)
        self._session, self._live = session, live
        self.order: tuple[str, ...] = ()
        """The most important first."""
        self._measured: object = None
        self._runner = Runner(self)
        self._runner.finished.connect(self._take)
        session.changed.connect(self._follow)
        for signal in session.opened, session.replaced:
            signal.connect(self._forget)

    def ranks(self, model: Model, first: str | None) -> dict[int, int]:
        """For each input's id, its column's place in the order. The column `first` comes before all."""
        places = {name: place for place, name in enumerate(self.order)} | ({first: -1} if first and self.order else {})
        nodes = zip(model.network.ids[0], model.inputs, strict=True)
        return {key: places[node.column] for key, node in nodes if node and node.column in places}

    def _follow(self) -> None:
        project = self._session.project
        if project.runs is self._measured or not (project.data and project.data.origin):
            return
        self._measured = project.runs
        if project.kept_run and project.fits_data and len(project.model.kinds) > 2 and len(project.split.training):
            self._runner.start(partial(_ranked, project))

    def _forget(self) -> None:
        self._runner.cancel()
        self.order, self._measured = (), None

    def _take(self, found: tuple[Project, tuple[str, ...]]) -> None:
        project, order = found
        if project.data is not self._session.project.data:  # As after Undo or Redo.
            return
        self.order = order
        self.changed.emit()
        if (data := self._session.project.data) and not (cut := self._live.cut).is_chosen:
            self._live.set_cut(along_the_first(cut, data, order))


def _ranked(project: Project, job: Job) -> tuple[Project, tuple[str, ...]]:
    from nnbuilder.results.case import Case

    return project, tuple(Case.of(project).for_choosing.importance(job))
