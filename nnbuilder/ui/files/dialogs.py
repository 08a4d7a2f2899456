"""The only dialogs: which file, and what to do with unsaved work."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QDir, QSettings, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

Answer = QMessageBox.StandardButton
TABLES = (
    "*.csv *.tsv *.tab *.txt *.data *.dat *.xlsx *.xlsm *.xls *.ods *.arff *.json *.jsonl *.parquet "
    "*.gz *.bz2 *.xz *.zip"
)
ANY_FILE = "All files (*)"
DIALOG_CONFIRMS = sys.platform == "darwin"
"""There, the system's dialog asks before replacing a file even when it is told not to."""


def ask_to_read(window: QWidget, title: str, *filters: str) -> Path | None:
    dialog = QFileDialog(window, title, _folder(), ";;".join((*filters, ANY_FILE)))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def ask_to_write(window: QWidget, title: str, stem: str, kind: str, suffix: str) -> Path | None:
    """A path that ends in `suffix`."""
    chosen = ask_to_write_as(window, title, stem, {kind: suffix})
    return chosen[0] if chosen else None


def ask_to_write_as(window: QWidget, title: str, stem: str, suffixes: Mapping[str, str]) -> tuple[Path, str] | None:
    """A path, and which kind of file it is to be. The question about replacing it is asked once the suffix is on."""
    kinds = {f"{kind} (*{suffix})": kind for kind, suffix in suffixes.items()}
    kind = next(iter(suffixes))
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]+', "_", stem)[:80] + suffixes[kind]
    while True:
        dialog = QFileDialog(window, title, _folder(), ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not DIALOG_CONFIRMS)
        dialog.selectNameFilter(f"{kind} (*{suffixes[kind]})")
        dialog.selectFile(name)
        if (path := _chosen(dialog)) is None:
            return None
        # A typed suffix counts for more than the type that was left selected.
        selected = kinds.get(dialog.selectedNameFilter(), kind)
        kind = next((each for each in (selected, *suffixes) if suffixes[each] == path.suffix.lower()), selected)
        # Some dialogs select the name without its suffix, so a path typed over it ends in two.
        name = re.sub(f"(?i)({re.escape(suffixes[kind])})+$", "", path.name) + suffixes[kind]
        if path.name.lower() != name.lower():
            path = path.with_name(name)
        elif DIALOG_CONFIRMS:
            return path, kind
        question = f"{path.name} exists already. Replace it?"
        if not os.path.lexists(path) or _ask(window, title, question, Answer.No, Answer.Yes) == Answer.Yes:
            return path, kind


def ask_about_unsaved(window: QWidget, question: str) -> Answer:
    """Save, Discard or Cancel."""
    return _ask(window, "Unsaved work", question, Answer.Save, Answer.Discard, Answer.Cancel)


def _ask(window: QWidget, title: str, question: str, *answers: Answer) -> Answer:
    """The first answer is the default."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, question, parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for answer in answers:
        box.addButton(answer).setIcon(QIcon())
    box.setDefaultButton(answers[0])
    if Answer.Discard in answers:
        box.button(Answer.Discard).setText("&Don't save")
    _show(box)
    return box.standardButton(box.clickedButton()) if box.clickedButton() else Answer.Cancel


def _folder() -> str:
    folder = str(QSettings().value("folder", ""))
    return folder if os.path.isdir(folder) else QDir.currentPath()  # noqa: PTH112  `Path.is_dir` may raise.


def _chosen(dialog: QFileDialog) -> Path | None:
    if not _show(dialog) or not dialog.selectedFiles():
        return None
    path = Path(dialog.selectedFiles()[0])
    QSettings().setValue("folder", str(path.parent))
    return path


def _show(dialog: QDialog) -> int:
    # Without a window manager, nothing else would hand the keyboard over and back.
    QTimer.singleShot(0, dialog, dialog.activateWindow)
    result = dialog.exec()
    if window := dialog.parentWidget():
        window.activateWindow()
    dialog.deleteLater()
    return result
