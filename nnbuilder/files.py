"""Reading and writing files so that a failure is named and loses nothing."""

import errno
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nnbuilder.errors import Refusal
from nnbuilder.limits import FILE_BYTES

PathLike = str | os.PathLike[str]
SHARING_VIOLATION = 32


class FileInUse(Refusal):
    """Windows does not let a file be replaced while a program, such as Excel, has it open."""


def file_name(path: PathLike) -> str:
    """A file's name as text that can be shown and saved, even if its bytes are not UTF-8."""
    return re.sub("[\\ud800-\\udfff]", "\ufffd", Path(path).name)


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file of an allowed size."""
    try:
        with Path(path).open("rb") as file:
            FILE_BYTES.check(os.fstat(file.fileno()).st_size)
            yield file
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror or error}.") from error


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: what was there stays until the new content is on disk."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device such as /dev/stdout must be written to, not replaced.
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only")
        _check_not_open(path, target)
        draft = target.with_name(f".nnbuilder-{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _check_not_open(path, target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error


def _check_not_open(path: PathLike, target: Path) -> None:
    """Giving a file its own name again changes nothing, but needs the same right as replacing it."""
    if sys.platform == "win32" and target.exists():
        try:
            target.rename(target)
        except PermissionError as error:
            if error.winerror != SHARING_VIOLATION:
                raise
            remedy = "Close it there, or choose another name. Nothing was changed."
            raise FileInUse(f"Cannot write {path}: it is open in another program. {remedy}") from error
