"""The Help menu: the list of shortcuts, and About."""

import html
from collections.abc import Iterator

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from nnbuilder.data.samples.catalog import SAMPLES
from nnbuilder.ui.kit.controls import Button
from nnbuilder.ui.kit.key_names import with_native_keys
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.shell.actions import MENUS, MenuEntry, leaves
from nnbuilder.ui.state.context import Context

# Keys that belong to a view, and so stand in no menu.
VIEW_KEYS = {
    "Anywhere": {"Go to the next control": "Tab", "Dismiss a message": "Esc", "Act on a message": "F6"},
    "Canvas": {"Select a node": "Arrows", "Open the node's menu": "Enter"},
    "A first-layer neuron's line": {"Move it": "Alt+Up, Alt+Down", "Turn it": "Alt+Left, Alt+Right"},
    "Neuron tab": {"Change a weight": "Left, Right", "Type it": "Enter", "Freeze it": "F"},
    "Drawing and painting": {
        "Move the pen": "Arrows",
        "Place a corner, or paint": "Enter",
        "Paint on": "Shift+Arrows",
        "End a stroke": "Esc",
        "Go to the next corner": "N",
        "Remove a corner": "Del",
        "Change a region's class": "C",
    },
    "3-D view": {"Turn it": "Arrows", "Turn it back": "Home"},
}


class Help(QObject):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        context.actions.bind(shortcuts=self.show_shortcuts, about=self.show_about)

    def show_shortcuts(self) -> QTextBrowser:
        groups = {_plain(menu): dict(_shortcuts_in(menu)) for menu in MENUS} | VIEW_KEYS
        rows = [
            f"<tr><td colspan=2><h4>{title}</h4></td></tr>"
            + "".join(
                f"<tr><td width=260>{html.escape(what)}</td><td>{html.escape(with_native_keys(key))}</td></tr>"
                for what, key in keys.items()
            )
            + "<tr><td></td></tr>"
            for title, keys in groups.items()
            if keys
        ]
        return self._show("Shortcuts", f"<table cellpadding=2>{''.join(rows)}</table>", 560)

    def show_about(self) -> QTextBrowser:
        from importlib.metadata import version

        real = [sample for sample in SAMPLES.values() if sample.credit]
        text = (
            f"<h2>nnbuilder {version('nnbuilder')}</h2>"
            "<p>Drag a neural network together, train it on your own table, and see why it works. "
            "Your data never leaves this computer.</p><h4>Data credits</h4>"
            + "".join(f"<p><b>{sample.title}.</b> {html.escape(sample.credit)}</p>" for sample in real)
            + "<p>Every other sample is synthetic.</p><p>Built with NumPy, pyqtgraph, and Qt through PySide6.</p>"
        )
        return self._show("About nnbuilder", text, 420)

    def _show(self, title: str, text: str, height: int) -> QTextBrowser:
        """It is not modal, so the list can stay open beside the work."""
        dialog, page = QDialog(self._window), QTextBrowser()
        dialog.setWindowTitle(title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        page.setFrameShape(QTextBrowser.Shape.NoFrame)
        page.setAccessibleName(title)
        page.setHtml(text)
        close = Button("Close", "Close this window (Esc)", dialog.close)
        dialog.setLayout(column(page, row(STRETCH, close), margins=(16, 12, 12, 12)))
        dialog.resize(480, height)
        dialog.show()
        dialog.activateWindow()
        return page


def _shortcuts_in(menu: MenuEntry) -> Iterator[tuple[str, str]]:
    for entry in leaves(menu):
        own = [QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) for keys in entry.keys.split()]
        if keys := entry.shown_keys or next(iter(own), ""):
            yield _plain(entry), keys


def _plain(entry: MenuEntry) -> str:
    return entry.text.replace("&", "").rstrip("…")
