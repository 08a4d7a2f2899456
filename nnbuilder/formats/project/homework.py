"""A lesson and the work done in it, as a project file holds them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct

from nnbuilder import limits
from nnbuilder.data.table import Table
from nnbuilder.formats.project.archive import ArchiveReader, ArchiveWriter, Count, damaged
from nnbuilder.formats.project.models import HISTORY_PARAMETERS, Encoding, Encodings
from nnbuilder.formats.project.work import StoredWork
from nnbuilder.project.document import Project
from nnbuilder.project.homework import MOST_STEPS, Homework, Proof, Value, Visit

Step = Annotated[int, Meta(ge=0, lt=MOST_STEPS)]


class StoredVisit(Struct):
    """Projects go by number: 0 is the file's own, and the rest are its `works`."""

    start: Count
    left: Count
    mode: str
    proof: tuple[Count, dict[str, Value]] | None


class StoredHomework(Struct):
    text: str
    course_name: str
    setups: dict[Step, Count]
    index: Step
    visits: dict[Step, StoredVisit]
    is_open: bool
    works: Annotated[list[StoredWork], Meta(max_length=4 * MOST_STEPS)]

    @classmethod
    def of(
        cls, homework: Homework, main: Project, encodings: Encodings, tables: list[Table], archive: ArchiveWriter
    ) -> "StoredHomework":
        numbers = {main: 0}

        def number(project: Project) -> int:
            return numbers.setdefault(project, len(numbers))

        homework = homework.with_visit(left=main) if homework.is_open else homework
        setups = {index: number(project) for index, project in homework.setups.items()}
        visits = {
            index: StoredVisit(
                number(each.start),
                number(each.left),
                each.mode,
                (number(each.proof.project), dict(each.proof.seen)) if each.proof else None,
            )
            for index, each in homework.visits.items()
        }
        works = [StoredWork.of(_brief(project), encodings, tables, archive) for project in list(numbers)[1:]]
        return cls(homework.text, homework.course_name, setups, homework.index, visits, homework.is_open, works)

    def check_size(self) -> None:
        for work in self.works:
            work.check_size()
            if work.history.moments or work.runs:
                raise damaged("a step of its lesson holds more than it should")
        HISTORY_PARAMETERS.check(sum(limits.count_parameters(work.model.sizes) for work in self.works))
        limits.CELLS.check(sum(work.data.rows * len(work.data.columns) for work in self.works if work.data))

    def restore(
        self, main: Project, encodings: Sequence[Encoding], tables: list[Table], archive: ArchiveReader
    ) -> Homework:
        projects = [main, *(work.restore(encodings, tables, archive) for work in self.works)]
        try:
            setups = {index: projects[number] for index, number in self.setups.items()}
            visits = {
                index: Visit(
                    projects[each.start],
                    projects[each.left],
                    each.mode,
                    Proof(projects[each.proof[0]], each.proof[1]) if each.proof else None,
                )
                for index, each in self.visits.items()
            }
        except IndexError:
            raise damaged("a step of its lesson refers to work that it does not have") from None
        if sorted(visits) != list(range(len(visits))) or self.index not in visits:
            raise damaged("the steps of its lesson are out of order")
        return Homework(self.text, self.course_name, setups, self.index, visits, self.is_open)


def _brief(project: Project) -> Project:
    """Only the step in hand keeps its replay and its earlier runs."""
    return replace(project, history=replace(project.history.so_far, moments=()), runs=())
