"""What the window says about a table: once it is read, when it cannot be, and when there is something to remark."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from nnbuilder.data.cells import quoted
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.options import SEPARATORS, Ambiguity, ReadOptions, Remedy
from nnbuilder.data.remarks import Remark
from nnbuilder.errors import Progress, Refusal
from nnbuilder.model.suggestion import suggest
from nnbuilder.project import binding
from nnbuilder.project.document import Project
from nnbuilder.project.names import counted
from nnbuilder.ui.notices import Notice
from nnbuilder.ui.runner import Job, Runner
from nnbuilder.ui.session import Session

MOST_NAMED = 4
MOST_REMARKS = 2
Remedies = dict[str, Callable[[], object]]


def refusal_notice(refusal: Refusal, options: ReadOptions, read: Callable[[ReadOptions], object]) -> Notice:
    """Why a table could not be read with these options, and a button for each other way to `read` it."""
    ways = list(refusal.remedies) if isinstance(refusal, Ambiguity) else []
    if not ways and "--separator" in str(refusal):
        others = [name for name, sign in SEPARATORS.items() if sign != options.separator]
        ways = [Remedy(name.title(), replace(options, separator=name)) for name in others]
    return Notice(str(refusal), {way.label: partial(read, way.options) for way in ways})


def with_other_sheets(refusal: Refusal, path: str, options: ReadOptions) -> Refusal:
    """Where one sheet of a workbook is refused, another may be the table. This reads the file."""
    from nnbuilder.data.loading import sheet_names

    try:
        sheets = sheet_names(path)
    except Refusal:
        return refusal
    if len(sheets) < 2:
        return refusal
    ways = list(refusal.remedies) if isinstance(refusal, Ambiguity) else []
    others = [name for name in sheets if name != options.sheet][: MOST_NAMED + 1 - len(ways)]
    return Ambiguity(
        str(refusal), (), [*ways, *(Remedy(f"Sheet {quoted(each)}", ReadOptions(each)) for each in others)]
    )


def summary(data: Dataset) -> str:
    what = counted(len(data.classes), "class", "classes") if data.classes else "a number"
    text = f"{data.name}: {counted(len(data.table), 'row')}. The target is {quoted(data.targets[0])} ({what})"
    text += "." if data.origin is None else "; the output layer's header picks another."
    left_out = [f"{quoted(name)} ({reason})" for name, reason in list(data.ignored.items())[:MOST_NAMED]]
    more = f" and {len(data.ignored) - MOST_NAMED:,} more" if len(data.ignored) > MOST_NAMED else ""
    return text + (f"\nLeft out: {', '.join(left_out)}{more}." if left_out else "")


class Reports(QObject):
    def __init__(self, session: Session, show_columns: Callable[[], object]) -> None:
        super().__init__(session)
        self._session, self._show_columns = session, show_columns
        self._data = session.project.data
        self._told: set[Remark] = set()
        self._finder = Runner(self)
        self._finder.finished.connect(self._point_out)
        session.edited.connect(self._follow)

    def announce(self) -> None:
        """Say what became of the table that was just read."""
        project = self._session.project
        data = binding.data_of(project)
        self._told = set(data.remarks)
        lines, remedies = [summary(data)], self._remedies(data.remarks)
        if not project.learned and project.model.layers[1:-1] != suggest(data).hidden:
            lines.append("Your hidden layers were kept.")
            label = "Use the suggested network"
            remedies[label] = partial(self._session.apply_slow, label, binding.suggested_network)
        lines += [remark.message for remark in data.remarks[:MOST_REMARKS]]
        remedies["Show the columns"] = self._show_columns
        self._session.notify(Notice("\n".join(lines), remedies, is_problem=False))

    def remedy(self, remark: Remark) -> None:
        from nnbuilder.project.columns import remedied

        if remark.action == "sheet":
            self.read_again(ReadOptions(sheet=remark.argument))
        else:
            self._session.apply_slow(remark.remedy, partial(remedied, remark=remark))

    def read_again(self, options: ReadOptions) -> None:
        from nnbuilder.project.columns import read_again

        def edit(project: Project, progress: Progress) -> Project:
            return with_remarks(read_again(project, options, progress))

        def refused(refusal: Refusal) -> None:
            self._session.notify(refusal_notice(refusal, options, self.read_again))

        self._session.apply_in_task("Read the table again", edit, self.announce, refused)

    def _remedies(self, remarks: Sequence[Remark]) -> Remedies:
        return {remark.remedy: partial(self.remedy, remark) for remark in remarks[:MOST_REMARKS]}

    def _follow(self) -> None:
        """Another target, say, can make a column one that gives it away."""
        before, self._data = self._data, self._session.project.data
        if self._data is not before and self._data and self._data.origin:
            self._finder.start(partial(find_remarks, self._data))

    def _point_out(self, data: Dataset) -> None:
        fresh = [remark for remark in data.remarks if remark not in self._told]
        if fresh and data is self._session.project.data and self._session.notice is None:
            self._told.update(fresh)
            text = "\n".join(remark.message for remark in fresh[:MOST_REMARKS])
            self._session.notify(Notice(text, self._remedies(fresh), is_problem=False))


def with_remarks(project: Project) -> Project:
    """Finding the remarks takes a while, so a task does it before the window asks for them."""
    _ = binding.data_of(project).remarks
    return project


def find_remarks(data: Dataset, job: Job) -> Dataset:
    _ = data.remarks
    return data
