"""Spare copies of unsaved work on disk. Each window has a folder of its own, and holds its lock while it lives."""

import json
import shutil
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QDir, QLockFile, QStandardPaths

from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.files import reading, writing
from nnbuilder.project.document import Project
from nnbuilder.project.homework import Homework

INDEX = "index.json"


@dataclass(frozen=True)
class Index:
    """It is written last, so it only ever names whole files that belong together."""

    name: str
    path: str | None
    stamp: str
    whole: str
    """A project file."""
    later: str | None = None
    """A later state of it without the data, which is as it was. Training thus never writes a big table twice."""


class SpareCopy:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or own_folder("recovery") / uuid.uuid4().hex
        self._lock = new_lock(self.folder)
        self._whole: tuple[object, str] | None = None
        self._written: object = None

    def claim(self) -> bool:
        """False if a living window has it."""
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(
        self,
        project: Project,
        homework: Homework | None,
        name: str,
        path: Path | None,
        stamp: str,
        progress: Progress = no_progress,
    ) -> None:
        from nnbuilder.formats.project.file import SUFFIX, save_project

        written = project, homework, name, path, stamp
        if self._written == written and (self.folder / INDEX).exists():
            return
        if not (QDir().mkpath(str(self.folder)) and self.claim()):
            raise Refusal(f"Cannot write to {self.folder.parent}.")
        file, basis = uuid.uuid4().hex + SUFFIX, (_of_the_data(project), homework)
        index = Index(name, str(path) if path else None, stamp, file)
        if self._whole and self._whole[0] == basis and (self.folder / self._whole[1]).exists():
            index = replace(index, whole=self._whole[1], later=file)
            project, homework = replace(project, **_of_the_data(Project())), None
        save_project(project, self.folder / file, progress, homework)
        with writing(self.folder / INDEX) as out:
            out.write(json.dumps(asdict(index)).encode())  # This keeps a path that is not UTF-8.
        self._whole, self._written = (basis, index.whole), written
        with suppress(OSError):
            for old in self.folder.iterdir():
                if old.name not in (INDEX, index.whole, index.later):
                    old.unlink()

    def index(self) -> Index:
        try:
            with reading(self.folder / INDEX) as file:
                return Index(**json.loads(file.read()))
        except (json.JSONDecodeError, UnicodeDecodeError, TypeError) as error:
            raise Refusal("The spare copy of this work is damaged.") from error

    def read(self, progress: Progress = no_progress) -> tuple[Project, Homework | None]:
        from nnbuilder.formats.project.file import load_project, load_with_homework

        index = self.index()
        whole, homework = load_with_homework(self.folder / index.whole, progress)
        if index.later is None:
            return whole, homework
        later = load_project(self.folder / index.later)
        return replace(later, **_of_the_data(whole)), homework

    def remove(self) -> None:
        """Only the holder of the lock removes anything."""
        self._whole = self._written = None
        if self._lock.isLocked():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()


def _of_the_data(project: Project) -> dict[str, Any]:
    """The parts that a project file holds only with its data."""
    return {name: getattr(project, name) for name in ("data", "split", "drawing", "runs", "search")}


def left_behind() -> list[tuple[float, Index, SpareCopy]]:
    """The copies of windows that are gone, each with its time, the newest first."""
    found = []
    for folder in own_folder("recovery").glob("*/"):
        if not (copy := SpareCopy(folder)).claim():
            continue
        try:
            found.append(((folder / INDEX).stat().st_mtime, copy.index(), copy))
        except FileNotFoundError:
            copy.remove()  # Its window ended before the first copy was whole.
        except (OSError, Refusal):
            continue
        finally:
            copy.release()
    return sorted(found, key=lambda entry: -entry[0])


def own_folder(name: str) -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / name
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def new_lock(path: Path) -> QLockFile:
    """A lock that holds for as long as its process lives, and no longer."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock
