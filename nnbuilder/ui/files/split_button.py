"""The button that says how rows are held out, and offers the other ways to."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nnbuilder.data.dataset import Dataset
from nnbuilder.ui.kit.controls import Button, as_menu_text, describe
from nnbuilder.ui.state.context import Context

MOST_COLUMNS = 60
RULES = {"random": "At random", "groups": "Whole groups", "latest": "The latest rows", "file": "A second table"}
NONE = {"few": "None: too few rows", "unknown": "None until Reset", "used": "None: every row trains"}


class SplitButton(Button):
    def __init__(self, context: Context, lead: str = "") -> None:
        super().__init__("How", "How rows are held out", role="quiet")
        self.setObjectName("split")
        self._lead = lead
        self._session, self._actions = context.session, context.actions
        self.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._fill, menu))
        context.session.edited.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        split = self._session.project.split
        self.setText(f"{self._lead}{NONE[split.why_none] if split.why_none else RULES[split.kind]} ▾")
        describe(self, "How rows are held out", split.sentence)

    def _fill(self, menu: QMenu) -> None:
        project, entries = self._session.project, self._actions.entries
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        if project.data is None:
            return
        self._offer(menu, "Follow the table", "auto")
        self._offer(menu, RULES["random"], "random")
        groups, latest = (menu.addMenu(RULES[kind]) for kind in ("groups", "latest"))
        self._offer(latest, "At the end of the file", "latest")
        for submenu, kind in (groups, "groups"), (latest, "latest"):
            for name in _columns_for(project.data, kind)[:MOST_COLUMNS]:
                self._offer(submenu, f"By {as_menu_text(name)}", f"{kind}:{name}")
        menu.addAction(f"{RULES['file']}…", partial(self._actions.run, "hold_out_table"))
        menu.addSeparator()
        for entry in entries["new_split"], entries["use_every_row"]:
            # Not the entries themselves, which clearing this menu would destroy.
            menu.addAction(entry.text(), entry.trigger).setEnabled(entry.isEnabled())

    def _offer(self, menu: QMenu, text: str, how: str) -> None:
        action = menu.addAction(text, partial(self._actions.run, "hold_out_by", how))
        action.setCheckable(True)
        action.setChecked(how == self._session.project.settings.split)


def _columns_for(data: Dataset, kind: str) -> list[str]:
    """The columns that are left out come first, as ids and dates are."""
    kinds = ("number", "category", "text") if kind == "groups" else ("date", "number")
    names = [*data.left_out, *data.features]
    return [
        name
        for name in names
        if data.table[name].kind in kinds and data.left_out.get(name) not in ("empty", "constant")
    ]
