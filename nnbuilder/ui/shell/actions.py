"""Every entry of the menus, once. The part that does the work binds it by its id, and Help lists its keys."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from nnbuilder.ui.kit.lazy_page import Part
from nnbuilder.ui.kit.theme import SCHEMES, TEXT_SIZES
from nnbuilder.ui.state.context import Context


class MenuEntry(NamedTuple):
    id: str
    text: str
    keys: str = ""
    """Separated by spaces."""
    hidden_with: str = ""
    """The controls, separated by spaces, that take it with them when a lesson hides them."""
    shown_keys: str = ""
    """Keys that the menu only shows. They belong to whatever has the focus."""
    entries: Sequence["MenuEntry | None"] | None = None
    """For a menu. None is a line between groups."""


MODES = [
    Part("build", "Build", "build.mode:BuildMode", "Drag a network together and train it"),
    Part(
        "draw", "Draw boundary", "draw.mode:DrawMode", "Draw the boundary you want, and get the network that makes it"
    ),
    Part("size", "Find the size", "size.mode:SizeMode", "Try many sizes at once, and see which is enough"),
    Part("results", "Results", "results.mode:ResultsMode", "How good the network is, and what drives it"),
    Part("predict", "Predict", "predict.mode:PredictMode", "Use the network on new rows"),
]
"""To add a mode, add its line here."""
THEMES = ("System", *SCHEMES)
FILE = (
    MenuEntry("new", "&New", "Ctrl+N", "files"),
    MenuEntry("open", "&Open…", "Ctrl+O", "files"),
    MenuEntry("recent", "Open &recent", "", "files", entries=()),
    MenuEntry("paste", "&Paste a table", "Ctrl+V", "files"),
    MenuEntry("add_rows", "A&dd rows…", "", "files"),
    MenuEntry("recover", "Reco&ver unsaved work"),
    MenuEntry("close_data", "&Close data", "", "files"),
    None,
    MenuEntry("save", "&Save", "Ctrl+S"),
    MenuEntry("save_as", "Save &as…", "Ctrl+Shift+S"),
    None,
    MenuEntry("save_report", "Save a repor&t…", "", "export"),
    MenuEntry("export_weights", "Export &weights…", "Ctrl+E", "export"),
    MenuEntry("export", "&Export", "", "export", entries=()),
    None,
    MenuEntry("quit", "&Quit", "Ctrl+Q"),
)
EDIT = (
    MenuEntry("undo", "&Undo", "Ctrl+Z"),
    MenuEntry("redo", "&Redo", "Ctrl+Shift+Z Ctrl+Y"),
    None,
    MenuEntry("paint", "Paint &data", "Ctrl+B", "paint"),
)
SELECTED = (
    *(
        MenuEntry(f"move_node_{way}", f"Move the node {way}", shown_keys=f"Shift+{way.title()}")
        for way in ("up", "down", "left", "right")
    ),
    MenuEntry("move_layer_left", "Move its layer left", shown_keys="Ctrl+Shift+Left"),
    MenuEntry("move_layer_right", "Move its layer right", shown_keys="Ctrl+Shift+Right"),
    MenuEntry("remove_node", "Remove the node", shown_keys="Del"),
    MenuEntry("remove_layer", "Remove its layer", shown_keys="Shift+Del"),
)
NETWORK = (
    MenuEntry("train", "&Train or pause", "F5", shown_keys="Space or F5"),
    MenuEntry("step", "&Step one epoch", "Ctrl+T", "step"),
    MenuEntry("reset", "&Reset", "Ctrl+R", "reset"),
    MenuEntry("new_seed", "&New seed", "Ctrl+Shift+R", "training"),
    MenuEntry("new_split", "Draw other held-out ro&ws", "", "data"),
    MenuEntry("use_every_row", "&Use every row", "", "data"),
    None,
    MenuEntry("add_input", "Add an &input", "Ctrl+Shift+I", "palette building"),
    MenuEntry("add_hidden", "Add a &hidden neuron", "Ctrl+Shift+H", "palette building"),
    MenuEntry("add_layer", "Add a &layer", "Ctrl+Shift+L", "palette building"),
    MenuEntry("add_output", "Add an &output", "Ctrl+Shift+O", "palette building"),
    MenuEntry("selected", "The selected no&de", "", "building", entries=SELECTED),
    None,
    MenuEntry("fit_to_data", "Fit inputs and outputs to the data", "", "building"),
    MenuEntry("generate_data", "Generate data of this shape", "", "data"),
    MenuEntry("suggested_network", "Use the suggested network", "", "building"),
)
PANES = {
    "network": "&Network",
    "regions": "Decision &regions",
    "loss": "&Loss",
    "parameters": "&Parameters",
    "tabs": "The &tabs",
}
ALONE = (
    *(
        MenuEntry(f"alone_{pane}", text, f"Alt+{number}", pane * (pane not in ("network", "regions")))
        for number, (pane, text) in enumerate(PANES.items(), 1)
    ),
    None,
    MenuEntry("all_panes", "Show &all panes", shown_keys="Esc"),
)
TEXT = (
    MenuEntry("larger_text", "&Larger text", "Ctrl+] Ctrl+>"),
    MenuEntry("smaller_text", "&Smaller text", "Ctrl+[ Ctrl+<"),
    None,
    *(MenuEntry(f"text_{size}", f"{size}%") for size in TEXT_SIZES),
)
VIEW = (
    *(MenuEntry(mode.id, mode.title, f"Ctrl+{number}", mode.id) for number, mode in enumerate(MODES, 1)),
    None,
    MenuEntry("zoom_in", "Zoom &in", "Ctrl++ Ctrl+="),
    MenuEntry("zoom_out", "Zoom &out", "Ctrl+-"),
    MenuEntry("zoom_to_fit", "&Fit the network", "Ctrl+0"),
    None,
    MenuEntry("alone", "One &pane alone", entries=ALONE),
    MenuEntry("held_out_dots", "&Held-out dots", "Ctrl+Shift+D"),
    MenuEntry("text_size", "&Text size", entries=TEXT),
    MenuEntry("appearance", "&Appearance", entries=[MenuEntry(f"theme_{name}", f"&{name}") for name in THEMES]),
    MenuEntry("reset_panes", "&Reset the panes"),
)
LESSONS = (
    MenuEntry("open_lesson", "&Open a lesson file…"),
    None,
    MenuEntry("next_step", "&Next step", "F8"),
    MenuEntry("back_a_step", "&Back a step", "F7"),
    MenuEntry("restart_step", "&Restart the step", "Shift+F7"),
    MenuEntry("close_lesson", "&Close the lesson"),
)
MENUS = (
    MenuEntry("file", "&File", entries=FILE),
    MenuEntry("edit", "&Edit", entries=EDIT),
    MenuEntry("network", "&Network", entries=NETWORK),
    MenuEntry("view", "&View", entries=VIEW),
    MenuEntry("lessons", "&Lessons", entries=LESSONS),
    MenuEntry(
        "help", "&Help", entries=(MenuEntry("shortcuts", "&Shortcuts", "F1"), MenuEntry("about", "&About nnbuilder"))
    ),
)


def fill_menu(menu: QMenu | QMenuBar, entries: Sequence[MenuEntry | None], context: Context) -> None:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
            continue
        if entry.entries is None:
            text = f"{entry.text}\t{entry.shown_keys}".strip()
            action = menu.addAction(text, partial(context.actions.run, entry.id))
            action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
        else:
            inner = context.actions.menus[entry.id] = menu.addMenu(entry.text)
            inner.setToolTipsVisible(entry.id in ("recent", "lessons"))
            fill_menu(inner, entry.entries, context)
            action = inner.menuAction()
        context.actions.entries[entry.id] = action
        context.hiding.add(action.setVisible, *entry.hidden_with.split())


def leaves(menu: MenuEntry) -> Iterator[MenuEntry]:
    for entry in filter(None, menu.entries or ()):
        yield from [entry] if entry.entries is None else leaves(entry)
