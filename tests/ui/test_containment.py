"""An unexpected exception, wherever it is raised, shows a short message and harms nothing."""

import gc
import sys
from functools import partial
from importlib import import_module
from pkgutil import walk_packages

import pytest
from PySide6.QtCore import QObject

import nnbuilder.ui
from nnbuilder.project.edits.shape import add_neuron
from nnbuilder.ui.kit.guard import ANSWERS_ON_FAILURE
from nnbuilder.ui.shell import application
from tests.ui.files import said, step

PLACES = {
    "a slot": "nnbuilder.ui.build.parameters.layer_name",
    "a paint": "nnbuilder.ui.plots.diagram.painter.Diagram.paint_network",
    "a plot's paint": "nnbuilder.ui.plots.region_plot.polyline",
    "a size hint": "nnbuilder.ui.plots.legend.Legend._placed",
    "a resize": "nnbuilder.ui.build.canvas.view.lay_out",
    "an event filter": "nnbuilder.ui.build.loss.pins_of",
    "the worker for frames": "nnbuilder.ui.state.live.make_frame",
    "the worker for training": "nnbuilder.project.run.Run.advance",
}


@pytest.mark.parametrize("place", PLACES)
def test_an_exception_is_told_and_the_work_goes_on(user, monkeypatch, place):
    def fail(*_, **__):
        {}["unforeseen"]  # PySide6 takes an error that is raised in C worse than one from `raise`.

    window = user.window
    step(user)
    work, told = user.project, []
    monkeypatch.setattr(sys, "excepthook", partial(application._report, window))
    user.session.noticed.connect(lambda notice: told.append(notice and notice.text))
    with monkeypatch.context() as patch:
        patch.setattr(PLACES[place], fail)
        for turn in range(3):
            window.context.places.show("predict")
            user.session.commit(partial(add_neuron, level=1, index=0))
            window.context.places.show("build")
            window.resize(1280 + turn, 720)
            user.session.undo()
            if "training" in place:
                window.context.trainer.train()
                user.wait(lambda: not window.context.trainer.is_running)
            user.qtbot.wait(30)
        user.wait(lambda: any("unforeseen" in (text or "") for text in told))
    user.qtbot.wait(30)
    assert user.project is work and len(said(user)) < 200
    gc.collect(1)
    step(user)
    user.settle()
    window.repaint()
    assert said(user) == ""


def test_every_event_handler_and_every_override_that_answers_qt_is_shielded():
    modules = [import_module(found.name) for found in walk_packages(nnbuilder.ui.__path__, "nnbuilder.ui.")]
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    bare = {
        f"{kind.__name__}.{name}"
        for kind in kinds
        if issubclass(kind, QObject) and kind.__module__.startswith("nnbuilder")
        for name, method in vars(kind).items()
        if (name in ANSWERS_ON_FAILURE or name.endswith("Event"))
        and hasattr(super(kind, kind), name)
        and not hasattr(method, "__wrapped__")
    }
    assert not bare
