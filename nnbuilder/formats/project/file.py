"""The project file: everything in the window, in one file that opens on any machine."""

import msgspec
from msgspec import Struct

from nnbuilder.data.table import Table
from nnbuilder.errors import Progress, no_progress
from nnbuilder.files import PathLike
from nnbuilder.formats.project.archive import ArchiveWriter, damaged, open_archive
from nnbuilder.formats.project.homework import StoredHomework
from nnbuilder.formats.project.migrations import MIGRATIONS
from nnbuilder.formats.project.models import Encoding, Encodings
from nnbuilder.formats.project.work import StoredWork
from nnbuilder.model.weights_file import check_version, decoding
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework

SUFFIX = ".nnb"
FORMAT = "nnbuilder-project"
VERSION = 2


class _Header(Struct):
    format: str = ""
    version: int = 0


class _Description(StoredWork):
    format: str
    version: int
    encodings: tuple[Encoding, ...] = ()
    lesson: StoredHomework | None = None


def save_project(
    project: Project, path: PathLike, progress: Progress = no_progress, homework: Homework | None = None
) -> None:
    archive, tables = ArchiveWriter(), list[Table]()
    encodings: Encodings = {}
    description = _Description.of(project, encodings, tables, archive, format=FORMAT, version=VERSION)
    description.lesson = StoredHomework.of(homework, project, encodings, tables, archive) if homework else None
    description.encodings = tuple(encodings)
    text = msgspec.json.encode(description, enc_hook=lambda number: number.item())
    _describe(text)  # What could not be opened again must not replace what can.
    archive.write(path, text, progress)


def load_project(path: PathLike, progress: Progress = no_progress) -> Project:
    return load_with_homework(path, progress)[0]


def load_with_homework(path: PathLike, progress: Progress = no_progress) -> tuple[Project, Homework | None]:
    with open_archive(path, progress) as archive:
        parts, tables = _describe(archive.text), list[Table]()
        project = parts.restore(parts.encodings, tables, archive)
        return project, parts.lesson.restore(project, parts.encodings, tables, archive) if parts.lesson else None


def _describe(text: bytes) -> _Description:
    with decoding("project file"):
        header = msgspec.json.decode(text, type=_Header)
        check_version("project file", header.format, FORMAT, header.version, VERSION)
        description = msgspec.json.decode(_migrated(text, header.version), type=_Description)
    description.check_size()
    if description.lesson:
        description.lesson.check_size()
    return description


def _migrated(text: bytes, version: int) -> bytes:
    if version == VERSION:
        return text
    description = msgspec.json.decode(text)
    try:
        for earlier in range(version, VERSION):
            MIGRATIONS[earlier](description)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise damaged(f"it is not laid out as version {version} is") from error
    return msgspec.json.encode(description)
