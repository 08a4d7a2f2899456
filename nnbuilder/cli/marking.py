"""The command that marks homework."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nnbuilder.cli.console import progress, warn
from nnbuilder.data.writing import csv_cell
from nnbuilder.errors import Refusal
from nnbuilder.formats.project.file import SUFFIX, load_with_homework
from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.file import load_lesson
from nnbuilder.lessons.marking import OtherLesson, marks
from nnbuilder.model.names import counted


def mark_options(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="a lesson file, or the number of one in the Lessons menu")
    parser.add_argument("projects", nargs="+", metavar="PROJECT", help="a saved project, or a folder of them")


def mark_command(arguments: Namespace) -> None:
    """One file that cannot be read does not hold up the class: its cells stay empty."""
    numbered = {str(number): path for number, path in enumerate(course(), 1)}
    lesson = load_lesson(numbered.get(arguments.lesson, arguments.lesson))
    paths = [path for name in arguments.projects for path in _projects_at(Path(name))]
    rows, unread = [["project", *(f"{number}. {step.title}" for number, step in enumerate(lesson.steps, 1))]], 0
    with progress("Marking") as report:
        for path in paths:
            try:
                cells = [str(int(mark)) for mark in marks(lesson, load_with_homework(path)[1])]
            except Refusal as refusal:
                is_whole = isinstance(refusal, OtherLesson)
                cells, unread = ["0" * is_whole] * len(lesson.steps), unread + (not is_whole)
                warn(f"{path}: {refusal}")
            rows.append([str(path), *cells])
            report((len(rows) - 1) / len(paths))
    sys.stdout.buffer.write("".join(",".join(map(csv_cell, row)) + "\n" for row in rows).encode(errors="replace"))
    if unread:
        raise Refusal(f"{counted(unread, 'project')} could not be read.")


def _projects_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := sorted(each for each in path.rglob("*") if each.suffix.lower() == SUFFIX and each.name[0] != "."):
        return found
    raise Refusal(f"There is no {SUFFIX} file in {path}.")
