"""Reading a lesson from its TOML file. Nothing in the file is ever run."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path

import msgspec

from nnbuilder.errors import Refusal
from nnbuilder.files import PathLike, reading
from nnbuilder.lessons.checks import MEASURES
from nnbuilder.lessons.lesson import Lesson, Step
from nnbuilder.lessons.vocabulary import CONTROLS, VIEWS
from nnbuilder.limits import Limit
from nnbuilder.project.homework import Homework

LESSON_BYTES = Limit(100_000, "bytes in a lesson")
LINE_DOTS = Limit(500, "dots in a line of a lesson")
"""The time to read a dotted key grows with the square of its parts."""


def load_lesson(path: PathLike) -> Lesson:
    return read_lesson(path)[0]


def read_lesson(path: PathLike) -> tuple[Lesson, str]:
    """With the file's text."""
    with reading(path) as file:
        content = file.read(LESSON_BYTES.most + 1)
    try:
        return parse_lesson(content), content.decode()
    except Refusal as refusal:
        raise Refusal(f"{Path(path).name} cannot be used as a lesson. {refusal}") from None


def lesson_of(homework: Homework) -> Lesson:
    try:
        lesson = parse_lesson(homework.text.encode())
    except Refusal as refusal:
        raise Refusal(f"The lesson in this project is damaged. {refusal}") from None
    with_setups = {index for index, step in enumerate(lesson.steps) if step.setup}
    if set(homework.setups) != with_setups or len(homework.visits) > len(lesson.steps):
        raise Refusal("The lesson in this project is damaged. Its steps do not fit the work.")
    return lesson


def parse_lesson(content: bytes) -> Lesson:
    if len(content) > LESSON_BYTES.most:
        raise Refusal(f"The limit is {LESSON_BYTES.most:,} {LESSON_BYTES.unit}.")
    LINE_DOTS.check(max(line.count(b".") for line in content.split(b"\n")))
    try:
        lesson = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Lesson)
    except UnicodeDecodeError:
        raise Refusal("It is not UTF-8 text. Save it again with that encoding.") from None
    except msgspec.ValidationError as error:
        raise Refusal(_with_step_number(str(error))) from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not TOML: {error}.") from None
    _check_names("control", lesson.hide, CONTROLS)
    if lesson.steps[0].setup is None:
        raise Refusal("The first step needs a setup.")
    for number, step in enumerate(lesson.steps, 1):
        try:
            _check_step(step, lesson.hide)
        except Refusal as refusal:
            raise Refusal(f"In step {number}: {refusal}") from None
    return lesson


def _check_step(step: Step, hidden: tuple[str, ...]) -> None:
    _check_names("control", step.hide, CONTROLS)
    _check_names("view", step.show, VIEWS)
    _check_names("check", step.check, MEASURES)
    if both := set(step.show) & {*step.hide, *hidden}:
        raise Refusal(f'"{min(both)}" is both shown and hidden.')
    for name, wanted in step.check.items():
        try:
            MEASURES[name].validate(wanted)
        except Refusal as refusal:
            raise Refusal(f"The check {name} {refusal}.") from None


def _check_names(what: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Refusal(f'There is no {what} "{name[:100]}". Choose from: {", ".join(known)}.')


def _with_step_number(message: str) -> str:
    """msgspec ends on a path such as `$.step[0].setup.rows`, and people count steps from 1."""
    problem, _, place = message.partition(" - at ")
    problem = problem[:200].replace("Object contains unknown field", "There is no key")
    problem = problem.replace("Object missing required field", "It needs the key")
    if found := re.search(r"\$\.step\[(\d+)\]\.?([^`]*)", place):
        return f"In step {int(found[1]) + 1}{', ' * bool(found[2])}{found[2]}: {problem}."
    return f"In {place.strip('`$.')}: {problem}." if place else f"{problem}."
