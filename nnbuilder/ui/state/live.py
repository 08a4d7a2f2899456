"""What follows from the project and is too slow for the GUI thread: the frame and the scores."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from nnbuilder.errors import Progress, Refusal
from nnbuilder.model.scores import Score
from nnbuilder.project.document import Project
from nnbuilder.project.slices import Slice, slice_for
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.render.frames import Frame, make_frame
from nnbuilder.ui.state.feed import HURRIED_PAUSE
from nnbuilder.ui.state.runner import Runner
from nnbuilder.ui.state.session import Session

STALE_MILLISECONDS = 120
"""After an edit, old scores may stay up this long. Blanking them at once would flicker."""
SHARPEN_MILLISECONDS = 150
SCORE_SECONDS = 0.06


class Scores(NamedTuple):
    project: Project
    training: Score | None
    held_out: Score | None

    @property
    def headline(self) -> str:
        """The one score to show where there is room for no more, named for the rows that it is from."""
        if self.held_out:
            return f"held-out {self.held_out.with_interval}"
        if self.training is None:
            return ""
        return (
            f"{self.training}, maybe seen" if self.project.split.why_none == "unknown" else f"training {self.training}"
        )

    @property
    def briefly(self) -> list[str]:
        """Ever shorter. A training score is never shown bare, where it could pass for a held-out one."""
        if not (score := self.held_out):
            return []
        value = str(score) if score.metric == "r2" else score.text(score.value)
        ends = [score.text(end) for end in score.interval or ()] if score.metric != "r2" else []
        return [*[f"held out {value} ({'–'.join(ends).replace('%', '', 1)})"] * bool(ends), f"held out {value}", value]

    @property
    def story(self) -> str:
        """The score in full: its interval, its baseline, and the rows that it is from."""
        if (score := self.held_out or self.training) is None:
            return ""
        how, earlier = self.project.split.sentence, self.project.earlier
        if earlier and not self.held_out:
            return f"{how} Before that, its held-out score was {earlier.with_interval}; {earlier.against_guessing}."
        rows = "Held-out" if self.held_out else "Training"
        return " ".join(
            filter(None, [f"{rows} {score.with_interval}; {score.against_guessing}.", score.on_rare_class, how])
        )


class Live(QObject):
    framed = Signal()
    scored = Signal()
    cut_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._cut_project = self._followed = session.project
        self.pictured: frozenset[int] = frozenset()
        self._cut = self._announced_cut = slice_for(session.project)
        self.frame = Frame(session.project, self.cut)
        self.scores = Scores(session.project, None, None)
        self._framer, self._scorer = Runner(self, rest=1), Runner(self, rest=4)
        self._framer.finished.connect(self._take_frame)
        self._scorer.finished.connect(self._take_scores)
        self._sharpen = QTimer(self, singleShot=True, interval=SHARPEN_MILLISECONDS)
        self._sharpen.timeout.connect(self._make_still_frame)
        self._stale = QTimer(self, singleShot=True, interval=STALE_MILLISECONDS)
        self._stale.timeout.connect(self._blank_scores)
        session.edited.connect(self._follow_edit)
        session.changed.connect(self._follow)
        THEME.changed.connect(self._make_frame)
        self._follow()

    @property
    def is_current(self) -> bool:
        """The frame and the scores are those of the project as it is now."""
        project = self._session.project
        is_sharp = not (self._framer.is_busy or self._sharpen.isActive())
        return (
            is_sharp and self.frame.project is project and self.scores.project is project and not self._scorer.is_busy
        )

    @property
    def cut(self) -> Slice:
        """The slice on show. It suits the session's project in every slot, whichever was connected first."""
        before, project = self._cut_project, self._session.project
        if project is not before:
            self._cut, self._cut_project = _carried_cut(self._cut, before, project), project
        return self._cut

    def set_cut(self, cut: Slice) -> None:
        self._cut = self._announced_cut = cut
        self.cut_changed.emit()
        self._make_frame()

    def picture(self, nodes: frozenset[int]) -> None:
        """Say which nodes are on show, and so need pictures."""
        is_new, self.pictured = nodes != self.pictured, nodes
        if is_new:
            self._make_frame()

    def _follow_edit(self) -> None:
        if self.cut is not self._announced_cut:
            self._announced_cut = self.cut
            self._framer.cancel()
            self.cut_changed.emit()
        if self._session.project is not self._followed:  # A refused edit is announced too.
            self._scorer.cancel()
            self._stale.start()

    def _follow(self) -> None:
        self._followed = self._session.project
        self._make_frame()
        self._scorer.least_rest = SCORE_SECONDS * (HURRIED_PAUSE if self._session.is_hurried else 1)
        self._scorer.refresh(partial(_score, self._session.project))

    def _make_frame(self, is_moving: bool = True) -> None:
        self._framer.refresh(
            partial(make_frame, self._session.project, self.cut, self.pictured, THEME.colors, is_moving)
        )
        if is_moving:
            self._sharpen.start()

    def _make_still_frame(self) -> None:
        self._make_frame(is_moving=False)

    def _take_frame(self, frame: Frame) -> None:
        self.frame = frame
        self.framed.emit()

    def _take_scores(self, scores: Scores) -> None:
        self._stale.stop()
        self.scores = scores
        self.scored.emit()

    def _blank_scores(self) -> None:
        self._take_scores(Scores(self._session.project, None, None))


def _carried_cut(cut: Slice, before: Project, project: Project) -> Slice:
    data, old = project.data, before.data
    if data is old and project.model.inputs is before.model.inputs:
        return cut
    if data and data is old and project.model.columns == before.model.columns:
        return cut
    if not (data and old and (data.name, data.targets) == (old.name, old.targets)):
        return slice_for(project)
    fresh = slice_for(project, cut)
    if data.painted and len(data.table):
        # The sheet must hold still under the brush.
        kept = {name: axis for name, axis in cut.columns.items() if axis.measures_like(fresh.columns.get(name))}
        return replace(fresh, columns={**fresh.columns, **kept})
    return fresh


def _score(project: Project, progress: Progress) -> Scores:
    try:
        report = project.report(progress)
    except Refusal:
        return Scores(project, None, None)  # Train says why.
    return Scores(project, report.training, report.held_out)
