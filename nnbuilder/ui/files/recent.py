"""The files that were opened or saved lately."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from nnbuilder.ui.kit.controls import as_html, as_menu_text

MOST_RECENT = 10


def remember(path: Path) -> None:
    QSettings().setValue("recent", list(dict.fromkeys([str(path.absolute()), *_paths()]))[:MOST_RECENT])


def list_recent(menu: QMenu, open_file: Callable[[str], object]) -> None:
    menu.clear()
    paths = _paths()
    names = [Path(path).name for path in paths]
    for path, name in zip(paths, names, strict=True):
        action = menu.addAction(as_menu_text(name if names.count(name) == 1 else path), partial(open_file, path))
        action.setToolTip(as_html(path))
    menu.addSeparator()
    clear = menu.addAction("Clear this list" if paths else "No files yet", lambda: QSettings().remove("recent"))
    clear.setEnabled(bool(paths))


def _paths() -> list[str]:
    stored = QSettings().value("recent", [])
    return [stored] if isinstance(stored, str) else [str(path) for path in stored] if isinstance(stored, list) else []
