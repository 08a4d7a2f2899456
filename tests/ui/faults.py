"""Watching for whatever must never surface, and for views that disagree with the document."""

import sys
import traceback
import warnings
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget
from sklearn.metrics import r2_score

from nnbuilder import PredictionWarning
from nnbuilder.errors import Refusal
from nnbuilder.formats.project.file import load_with_homework, save_project


@contextmanager
def no_faults(story=lambda: ""):
    """Fails at the end if any thread or slot raised or warned. Each place is reported once, with `story()`."""
    faults = {}

    def note(title, frames):
        ours = [frame for frame in frames if "/nnbuilder/" in frame.filename or frame is frames[-1]][-7:]
        place = ours[-1].filename, ours[-1].lineno
        faults.setdefault(place, f"{title}\n{''.join(traceback.format_list(ours))}{story()}")

    with warnings.catch_warnings(), pytest.MonkeyPatch.context() as patch:
        warnings.simplefilter("always", RuntimeWarning)
        warnings.simplefilter("ignore", PredictionWarning)  # The checks here predict wild rows on purpose.
        warnings.showwarning = lambda message, *_: note(repr(message), traceback.extract_stack()[:-2])
        patch.setattr(sys, "excepthook", lambda _, error, trace: note(repr(error), traceback.extract_tb(trace)))
        with carrying_on():
            yield
    if faults:
        pytest.fail("\n\n".join(faults.values()), pytrace=False)


@contextmanager
def carrying_on():
    """Within `no_faults`, note an exception and go on, so that one run finds many."""
    try:
        yield
    except Exception:
        sys.excepthook(*sys.exc_info())


def check_shape_on_show(window):
    """What must hold as soon as an edit has been made."""
    project, build = window.context.session.project, window.build
    model, ids = project.model, project.network.ids
    assert len(model.inputs) == model.layers[0]
    assert len(build.canvas.resting.columns) == len(ids)
    assert all(ids[node.level][node.index] == node.id for node in build.canvas.resting.nodes.values())
    for header, width in zip(build.canvas.headers, model.layers, strict=False):
        assert header.isHidden() or header.width_field.value == width
    assert window.context.selection.selected is None or window.context.selection.selected_place
    assert set(model.columns) <= set(window.context.live.cut.columns)
    if project.data:
        assert len(project.split.roles) == len(project.data.table)
        assert set(window.context.live.cut.columns) <= set(project.data.table.names)
    if build.parameters.isVisible():
        counts = [(inputs * neurons, neurons) for inputs, neurons in pairwise(model.layers)]
        assert [bar[1:] for bar in build.parameters.bars] == counts
        assert f"{sum(map(sum, counts)):,}" in build.parameters.total.text()
    if build.network.isVisible():
        assert build.network.epoch.text().endswith(f" {project.history.epoch:,}")


def check_figures_on_show(window):
    """What must hold once the views have caught up."""
    project, regions, live = window.context.session.project, window.build.regions, window.context.live
    if regions.isVisible():
        assert regions.plot.frame.project is project and regions.plot.frame.cut is live.cut
        assert bool(live.scores.training) == bool(project.fits_data and len(project.split.training))
        check_scores(*live.scores)


@np.errstate(all="ignore")
def check_scores(project, training, held_out):
    """They are those of predictions from the raw rows. A wild training target is tamed, so that R² is not compared."""
    if not training:
        return
    model, data = project.model, project.data
    try:
        outputs = model.outputs(data)
    except Refusal:
        return
    for shown, rows in (training, project.split.training), (held_out, project.split.held_out):
        assert (shown.rows if shown else 0) == len(rows)
        if shown and model.classes:
            right = (
                np.array(model.classes)[model.decide(outputs[rows])] == np.array(data.classes)[data.class_codes[rows]]
            )
            chances = np.sort(model.decode(outputs[rows]))
            near_ties = (chances[:, -1] - chances[:, -2] < 1e-3) | (
                abs(outputs[rows, -1] - model.output.threshold) < 1e-3
            )
            assert abs(shown.value - right.mean()) <= near_ties.mean() + 1e-9 or not _is_tame(project)
        elif shown and shown is held_out and len(data.targets) == 1 and _is_tame(project):
            truth = data.table[data.targets[0]].values[rows]
            if max(1e-6, model.output.columns[0].scale / 1e12) < truth.std() < 1e9:
                assert shown.value == pytest.approx(r2_score(truth, model.decode(outputs[rows])), rel=0.01, abs=0.01)


def _is_tame(project):
    """Scores are worked out in float32, as training is."""
    arrays = (*project.network.matrices, project.examples().training.x, project.examples().held_out.x)
    return all(np.abs(array).max(initial=0) < 1e4 for array in arrays)


def check_text_is_text(window, markup):
    """No label or tooltip could take `markup`, which stands in the user's names, for HTML."""
    for widget in window.findChildren(QWidget):
        assert markup not in widget.toolTip(), widget
        if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
            assert markup not in widget.text(), widget


def check_saves_whole(project, path, homework=None):
    save_project(project, path, homework=homework)
    opened, lesson = load_with_homework(path)
    progress = (
        each and (each.text, each.index, [v.is_done for v in each.visits.values()]) for each in (lesson, homework)
    )
    assert next(progress) == next(progress)
    assert [(run.name, run.epochs) for run in opened.runs] == [(run.name, run.epochs) for run in project.runs]
    assert [epoch for epoch, _ in opened.history.moments] == [epoch for epoch, _ in project.history.moments]
    assert (opened.model.inputs, opened.model.output) == (project.model.inputs, project.model.output)
    assert (opened.settings, opened.learned, opened.drawing) == (project.settings, project.learned, project.drawing)
    assert (opened.history.epoch, opened.history.marks) == (project.history.epoch, project.history.marks)
    for name in "ids", "numbers", "activations", "muted":
        assert getattr(opened.network, name) == getattr(project.network, name)
    np.testing.assert_equal(opened.network.matrices, project.network.matrices)
    np.testing.assert_equal(opened.split.roles, project.split.roles)
    np.testing.assert_equal(*([c.values for c in p.data.table.columns] if p.data else None for p in (opened, project)))
