"""The sidebar's Training section. Every setting takes effect at once, also while training runs."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from nnbuilder.engine.settings import SETTINGS, Setting
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.ui.kit.controls import Button, Check, Choice, Label
from nnbuilder.ui.kit.fields import NumberField
from nnbuilder.ui.kit.form import Form
from nnbuilder.ui.kit.layouts import STRETCH, column, row
from nnbuilder.ui.state.feed import Follower
from nnbuilder.ui.state.notices import Notice
from nnbuilder.ui.state.session import Session

LABEL_WIDTH = 88
ELSEWHERE = ("held_out", "split", "split_seed", "self_stop")
"""The settings that are not rows of the form."""


class TrainingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("training")
        self._session = session
        self.controls = {name: _control(setting) for name, setting in SETTINGS.items() if name not in ELSEWHERE}
        self._form = Form("training_settings", LABEL_WIDTH)
        for name, control in self.controls.items():
            self._form.add(control)
            (control.chosen if isinstance(control, Choice) else control.entered).connect(partial(self._set, name))
        self.self_stop = Check(SETTINGS["self_stop"].label, SETTINGS["self_stop"].help)
        self.self_stop.clicked.connect(lambda: self._set("self_stop", self.self_stop.isChecked()))
        self.more = Button("More", "Show the settings that are less often needed", self._refresh, "quiet")
        self.more.setCheckable(True)
        self.setLayout(
            column(row(Label("TRAINING", "heading"), STRETCH, self.more), self._form, self.self_stop, spacing=4)
        )
        Follower(self, self._refresh, session.edited)

    def _refresh(self) -> None:
        settings = self._session.project.settings
        usual = suggest(self._session.project.data).settings(optimizer=settings.optimizer)
        for name, control in self.controls.items():
            setting, value = SETTINGS[name], getattr(settings, name)
            if isinstance(control, Choice):
                control.offer(setting.choices, value)
            else:
                control.show_value(value)
            # A setting that the user has put to use is never tucked away.
            is_chosen = value not in (setting.default, getattr(usual, name))
            self._form.show_row(control, not setting.is_rare or self.more.isChecked() or is_chosen)
        self.self_stop.setChecked(settings.self_stop)

    def _set(self, name: str, value: Any) -> None:
        session = self._session
        if getattr(session.project.settings, name) == value:
            return
        label = "Change self-stopping" if name == "self_stop" else f"Change {self.controls[name].accessibleName()}"
        apply = session.apply_slow if name in ("seed", "initializer", "scaling") else session.apply
        apply(label, partial(with_settings, **{name: value}))
        if name == "initializer" and session.project.learned:
            reset_now = partial(session.apply_slow, "Reset", reset)
            session.notify(
                Notice("The next Reset starts from such weights.", {"Reset now": reset_now}, is_problem=False)
            )


def _control(setting: Setting) -> Choice | NumberField:
    if setting.choices:
        return Choice(setting.label, setting.help)
    return NumberField(setting.label, setting.help, whole=setting.kind is int)
