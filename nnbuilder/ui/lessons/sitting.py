"""One time through one lesson."""

from dataclasses import dataclass
from pathlib import Path

from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.lesson import Lesson, Step
from nnbuilder.project.homework import Homework, Visit
from nnbuilder.ui.files.saving import Document


def finished_key(course_name: str) -> str:
    return f"lessons/{course_name}"


@dataclass
class Sitting:
    """The progress lives in the document, which is what gets saved."""

    lesson: Lesson
    document: Document

    @property
    def homework(self) -> Homework:
        assert self.document.homework is not None
        return self.document.homework

    @property
    def index(self) -> int:
        return self.homework.index

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def visit(self) -> Visit:
        return self.homework.visits[self.index]

    @property
    def done(self) -> list[bool]:
        visits = self.homework.visits
        return [index in visits and visits[index].is_done for index in range(len(self.lesson.steps))]

    @property
    def number(self) -> int | None:
        """Its place in the course. A teacher's own file has none."""
        return next((number for number, path in enumerate(course(), 1) if path.stem == self.homework.course_name), None)

    @property
    def sequel(self) -> Path | None:
        return next(iter(course()[self.number :]), None) if self.number else None
