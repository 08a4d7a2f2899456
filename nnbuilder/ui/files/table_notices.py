"""What the window says about a table: once it is read, when it cannot be, and when there is something to remark."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject

from nnbuilder.data.cells import quoted
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import (
    ReadOptions,
    Rereading,
    line_ranges_text,
)
from nnbuilder.data.remarks import Remark
from nnbuilder.errors import Progress, Refusal, advice
from nnbuilder.explain.likely_targets import likely_targets
from nnbuilder.model.names import counted, listed
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import set_target, suggested_network
from nnbuilder.project.unsaved import loses_training
from nnbuilder.ui.state.context import Context
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.runner import Job, Runner
from nnbuilder.ui.state.session import Session

MOST_NAMED = 4
MOST_REMARKS = 2
LINE_LETTERS = 110


def refusal_notice(refusal: Refusal, read: Callable[[ReadOptions], object]) -> Notice:
    """Why a table could not be read, and a button for each other way to `read` it."""
    ways = [remedy for remedy in refusal.remedies if isinstance(remedy, Rereading)]
    text = advice(refusal.cause, [remedy for remedy in refusal.remedies if remedy not in ways])
    return Notice(text, {way.label: partial(read, way.options) for way in ways})


def replacement(session: Session) -> Notice | None:
    """If the last edit cost the user a network trained on their own data, say so and offer it back."""
    steps = session.undo_stack.done
    if not steps or not loses_training(before := steps[-1].project, session.project):
        return None

    def undo() -> None:
        while any(step.project is before for step in session.undo_stack.done):  # Training may have added a step.
            session.undo()

    source = f" on {before.data.name}" if before.data else " before"
    return Notice(f"This replaced the network that you trained{source}.", {"Undo": undo}, is_problem=False)


def joined(notices: Sequence[Notice]) -> Notice:
    """One remark that says them all, with all their buttons."""
    remedies = {label: remedy for notice in notices for label, remedy in notice.remedies.items()}
    return Notice(" ".join(notice.text for notice in notices), remedies, is_problem=False)


def kept_layers(session: Session, text: str = "Your layers were kept.") -> Notice:
    label = "Use the suggested network"
    return Notice(text, {label: partial(session.apply_slow, label, suggested_network)}, is_problem=False, is_aside=True)


def _summary(data: Dataset, is_doubtful: bool) -> str:
    what = counted(len(data.classes), "class", "classes") if data.classes else "a number"
    text = f"{data.name}: {counted(len(data.table), 'row')}. The target is {quoted(data.targets[0])} ({what})"
    if is_doubtful:
        return f"{text}, but only because it comes last."
    return text + ("." if data.origin is None else ". To predict another column, choose it above the output.")


def _skipped(data: Dataset) -> Notice | None:
    if not (ranges := data.origin.options.skip_lines if data.origin else ()):
        return None
    lines = [f"{first} to the end" if last is None else line_ranges_text([(first, last)]) for first, last in ranges]
    return Notice(f"Lines skipped: {listed(lines, MOST_NAMED)}.")


def _left_out(data: Dataset) -> Notice | None:
    """The Data tab has the reasons, so only a short list gives them."""
    names = [quoted(name) + f" ({reason})" * (len(data.ignored) == 1) for name, reason in data.ignored.items()]
    return Notice(f"Left out: {listed(names, MOST_NAMED)}.") if names else None


def apply_remedy(session: Session, remark: Remark) -> None:
    from nnbuilder.data.loading import options_to_reread
    from nnbuilder.project.edits.columns import remedied

    if options := options_to_reread(data_of(session.project), remark):
        read_again(session, options)
    else:
        session.apply_slow(remark.remedy.label, partial(remedied, remark=remark))


def read_again(session: Session, options: ReadOptions) -> None:
    from nnbuilder.project.edits import columns

    def edit(project: Project, progress: Progress) -> Project:
        return with_remarks(columns.read_again(project, options, progress))

    def refused(refusal: Refusal) -> None:
        session.notify(refusal_notice(refusal, partial(read_again, session)))

    session.apply_in_task("Read the table again", edit, session.table_read.emit, refused)


class TableNotices(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(session := context.session)
        self._session, self._places = session, context.places
        self._data = session.project.data
        self._told: set[Remark] = set()
        self._finder = Runner(self)
        self._finder.finished.connect(self._point_out)
        session.edited.connect(self._follow)
        session.table_read.connect(self._announce)

    def _announce(self) -> None:
        """Say in two lines what became of the table that was just read. The Data tab has the rest."""
        session, project = self._session, self._session.project
        data = data_of(project)
        self._told = set(data.remarks)
        doubts = [self._notice(remark) for remark in data.remarks if remark.remedy.keywords]
        facts = [fact for fact in (replacement(session), _skipped(data), *doubts[:1]) if fact]
        is_kept = not project.learned and project.model.layers[1:-1] != suggest(data).hidden
        unused = [Notice(remark.message) for remark in data.remarks if not remark.remedy.keywords]
        split = project.split
        how = Notice(split.sentence) if split.kind != "random" or split.notes or split.why_none else None
        for extra in kept_layers(session) if is_kept else None, how, _left_out(data), *unused:
            if extra and (not facts or len(joined([*facts, extra]).text) <= LINE_LETTERS):
                facts.append(extra)
        second = joined(facts)
        likelier = likely_targets(data) if data.origin and not project.learned else []
        targets: dict[str, Callable[[], object]] = {
            f"Predict {quoted(name)}": partial(self._predict, name) for name in likelier
        }
        text, asked = f"{_summary(data, bool(targets))}\n{second.text}".strip(), {**targets, **second.remedies}
        remedies = asked or {"Show the columns": self._show_columns}
        session.notify(Notice(text, remedies, is_problem=False, is_aside=not asked))

    def _predict(self, name: str) -> None:
        def edit(project: Project, job: Job) -> Project:
            return with_remarks(set_target(project, [name]))

        self._session.apply_in_task(f"Predict {name}", edit, self._announce)

    def _show_columns(self) -> None:
        self._session.notify(None)
        self._places.show("build.data.columns")
        self._places.show("build.data").columns.setFocus()

    def _notice(self, remark: Remark) -> Notice:
        remedy = {remark.remedy.label: partial(apply_remedy, self._session, remark)}
        return Notice(remark.message, remedy if remark.remedy.label else {})

    def _follow(self) -> None:
        """Another target, say, can make a column one that gives it away."""
        project = self._session.project
        before, self._data = self._data, project.data
        if self._data is not before and self._data and self._data.origin:
            self._finder.start(lambda job: with_remarks(project).data)

    def _point_out(self, data: Dataset) -> None:
        fresh = [remark for remark in data.remarks if remark not in self._told]
        if fresh and data is self._session.project.data and self._session.notice is None:
            self._told.update(fresh)
            self._session.notify(joined([self._notice(remark) for remark in fresh[:MOST_REMARKS]]))


def with_remarks(project: Project) -> Project:
    """Finding the remarks takes a while, so a task does it before the window asks for them."""
    _ = data_of(project).remarks
    return project
