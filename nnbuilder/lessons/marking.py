"""Marking homework: the saved work of each step meets the teacher's check for it, or does not."""

from nnbuilder.errors import Refusal
from nnbuilder.lessons.checks import MEASURES, Situation
from nnbuilder.lessons.file import lesson_of
from nnbuilder.lessons.lesson import Lesson, Step
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework, Visit
from nnbuilder.project.unsaved import has_same_subject

DATA_KEYS = ("sample", "rows", "noise", "classes", "table", "target")


class OtherLesson(Refusal):
    """The project is whole, and holds no work on this lesson."""


def marks(lesson: Lesson, homework: Homework | None) -> list[bool]:
    """The learner's copy of the lesson has no say in the checks, and must have given the same data."""
    if homework is None:
        raise OtherLesson("It was not saved during a lesson.")
    theirs = lesson_of(homework)
    if theirs.title != lesson.title:
        raise OtherLesson(f'Its lesson is "{theirs.title}".')
    found = []
    for index, step in enumerate(lesson.steps):
        place = _counterpart(lesson, index, theirs)
        if place is None or place not in homework.visits or _data_of(lesson, index) != _data_of(theirs, place):
            found.append(False)
            continue
        visit, is_free = (
            homework.visits[place],
            any(each.may_turn_to_other_data for each in _since_setup(lesson, index)),
        )
        given = visit.start if is_free else homework.setups[place + 1 - len(_since_setup(theirs, place))]
        found.append(_passes(step, visit, given))
    return found


def _counterpart(lesson: Lesson, index: int, theirs: Lesson) -> int | None:
    """A teacher may have reworded, added or moved a step since handing the lesson out."""
    title, titles = lesson.steps[index].title, [step.title for step in theirs.steps]
    if titles.count(title) == 1:
        return titles.index(title)
    return index if len(titles) == len(lesson.steps) else None


def _since_setup(lesson: Lesson, index: int) -> tuple[Step, ...]:
    first = max(place for place, step in enumerate(lesson.steps[: index + 1]) if step.setup)
    return lesson.steps[first : index + 1]


def _data_of(lesson: Lesson, index: int) -> list[object]:
    return [getattr(_since_setup(lesson, index)[0].setup, key) for key in DATA_KEYS]


def _passes(step: Step, visit: Visit, given: Project) -> bool:
    """The work counts as it was when the window ticked the step, or else as it was left."""
    seen = visit.proof.seen if visit.proof else {}
    for project in (visit.proof.project, visit.left) if visit.proof else (visit.left,):
        situation = Situation.of(project, seen)
        is_met = all(MEASURES[name].is_met(wanted, situation) for name, wanted in step.check.items())
        if is_met and ("data" in step.check or has_same_subject(project, given)):
            return True
    return False
