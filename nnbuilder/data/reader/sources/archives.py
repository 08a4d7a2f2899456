"""The table inside a compressed file."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, BinaryIO, cast

from nnbuilder.errors import Refusal
from nnbuilder.limits import FILE_BYTES

ZIP = b"PK\x03\x04"
DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
_STREAMS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_TABLES = (".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".json", ".jsonl", ".xlsx", ".xls", ".ods", ".parquet")
_BESIDE_A_TABLE = re.compile(r"(.*/)?(__macosx/.*|\..*|(read_?me|licen[cs]e|index)(\.\w+)?|.*\.(names|md|pdf))")


def is_workbook_archive(archive: zipfile.ZipFile) -> bool:
    return any(name.lower().endswith("workbook.xml") or name == "content.xml" for name in archive.namelist())


@contextmanager
def unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    """The file itself, unless it is compressed. It is unpacked as it is read, so its reader counts the bytes."""
    file.seek(0)
    start = file.read(8)
    opener = next((opener for magic, opener in _STREAMS.items() if re.match(magic, start)), None)
    if not opener and not start.startswith(ZIP):
        yield file
        return
    file.seek(0)
    try:
        with opener(file) if opener else _member(file) as inner:
            yield inner
    except DAMAGE as error:
        raise Refusal("The file is damaged or cut short, so it cannot be unpacked. Get or save it again.") from error


@contextmanager
def _member(file: BinaryIO) -> Iterator[BinaryIO]:
    with zipfile.ZipFile(file) as archive:
        if is_workbook_archive(archive):
            yield file
            return
        parts = [part for part in archive.infolist() if not part.is_dir()]
        parts = [part for part in parts if not _BESIDE_A_TABLE.fullmatch(part.filename.lower())]
        parts = [part for part in parts if PurePosixPath(part.filename.lower()).suffix in _TABLES] or parts
        if len(parts) != 1:
            names = ", ".join(part.filename for part in parts[:10])
            found = f"{len(parts):,} files that could be the table ({names})" if parts else "no table"
            raise Refusal(f"The archive holds {found}. Unpack it, and open the table that you want.")
        if parts[0].flag_bits & 1:
            raise Refusal("The archive has a password. Unpack it, and open the table.")
        FILE_BYTES.check(parts[0].file_size)
        with archive.open(parts[0]) as inner:
            yield cast(BinaryIO, inner)
