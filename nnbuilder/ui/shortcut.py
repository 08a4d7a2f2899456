"""The app's entry in the Applications folder of macOS, or in the menu of a Linux desktop."""

import platform
import plistlib
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QSize, QStandardPaths
from PySide6.QtGui import QImageReader, QImageWriter

from nnbuilder.errors import Refusal
from nnbuilder.files import writing
from nnbuilder.ui.kit.theme import ICONS

ICON = ICONS / "nnbuilder.svg"
ARGUMENTS = "-P -m nnbuilder"
"""With -P, a file called numpy.py in the current folder is not taken for the library."""

DESKTOP_ENTRY = """[Desktop Entry]
Type=Application
Name=nnbuilder
GenericName=Neural network builder
Comment=Drag a neural network together, train it, and see why it works
Exec={command} %f
Icon=nnbuilder
Categories=Education;Science;ArtificialIntelligence;
MimeType=text/csv;text/tab-separated-values;
StartupWMClass=nnbuilder
"""


class Shortcut(NamedTuple):
    path: Path
    files: Mapping[Path, bytes]

    def add(self) -> None:
        for path, content in self.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with writing(path) as file:
                file.write(content)
            if content.startswith(b"#!"):
                path.chmod(0o755)

    def remove(self) -> None:
        for path in self.files:
            path.unlink(missing_ok=True)
        if self.path.is_dir():
            shutil.rmtree(self.path)


def change_shortcut(verb: str) -> str:
    """Add or remove it, and say what was done."""
    if sys.platform == "win32":
        raise Refusal("On Windows, the installer adds nnbuilder to the Start menu. Without it, run nnbuilder-window.")
    shortcut = mac_bundle() if sys.platform == "darwin" else desktop_entry()
    try:
        if verb == "add":
            shortcut.add()
            return f"Added {shortcut.path}."
        was_there = shortcut.path.exists()
        shortcut.remove()
        return f"Removed {shortcut.path}." if was_there else f"There is no {shortcut.path}."
    except OSError as error:
        raise Refusal(f"Cannot {verb} {shortcut.path}: {error.strerror or error}.") from error


def desktop_entry() -> Shortcut:
    data = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
    # A desktop first unescapes the value and then unquotes the command, so backslashes are doubled once more.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    path, text = data / "applications/nnbuilder.desktop", DESKTOP_ENTRY.format(command=f'"{python}" {ARGUMENTS}')
    return Shortcut(path, {data / "icons/hicolor/scalable/apps" / ICON.name: ICON.read_bytes(), path: text.encode()})


def mac_bundle() -> Shortcut:
    projects = {"CFBundleTypeName": "nnbuilder project", "CFBundleTypeExtensions": ["nnb"], "LSHandlerRank": "Owner"}
    tables = {"CFBundleTypeName": "Table", "CFBundleTypeExtensions": ["csv", "tsv"], "LSHandlerRank": "Alternate"}
    about = {
        **dict.fromkeys(("CFBundleName", "CFBundleExecutable", "CFBundleIconFile"), "nnbuilder"),
        "CFBundleIdentifier": "local.nnbuilder",
        "CFBundlePackageType": "APPL",
        "CFBundleDocumentTypes": [each | {"CFBundleTypeRole": "Editor"} for each in (projects, tables)],
        "LSArchitecturePriority": [platform.machine()],  # Otherwise a script is started under Rosetta.
        "NSHighResolutionCapable": True,
    }
    script = f'#!/bin/sh\ncd\nexec {shlex.quote(sys.executable)} {ARGUMENTS} "$@"\n'
    files = {
        "MacOS/nnbuilder": script.encode(),
        "Resources/nnbuilder.icns": icon_as("icns", 512),
        "Info.plist": plistlib.dumps(about),
    }
    path = Path.home() / "Applications/nnbuilder.app"
    return Shortcut(path, {path / "Contents" / name: content for name, content in files.items()})


def icon_as(kind: str, side: int) -> bytes:
    reader, buffer = QImageReader(str(ICON)), QBuffer()
    reader.setScaledSize(QSize(side, side))
    QImageWriter(buffer, kind.encode()).write(reader.read())
    return bytes(buffer.data().data())
