"""Extreme values and odd names, through every view, mode and export, the command line and the API."""

import ast
import csv
import json
import runpy
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import nnbuilder
from nnbuilder.__main__ import main
from nnbuilder.errors import Refusal
from nnbuilder.formats.export.catalog import EXPORTS
from nnbuilder.formats.project.file import save_project
from nnbuilder.formats.report.page import write_report
from nnbuilder.project.edits.data import start_project, with_hidden
from nnbuilder.project.edits.shape import add_layer, remove_node
from nnbuilder.project.edits.weights import Weights
from nnbuilder.ui.files.plot_export import picture_of, plots_on_show
from nnbuilder.ui.state.runner import Runner
from tests.ui import faults
from tests.ui.driving import stroke
from tests.ui.extremes import MARKUP, TABLES, write_extreme
from tests.ui.files import entries, open_file, said, submenu
from tests.ui.monkey import Monkey

REFUSED = {"near the largest": "too large", "near the smallest": "too close", "infinite": "infinit"}
UNLEARNABLE = {"outlying target"}


def look(user, part):
    """Let `part` catch up, paint it, and take its pictures."""
    user.wait(lambda: not any(runner.is_busy for runner in user.window.findChildren(Runner)))
    part.repaint()
    faults.check_text_is_text(part, MARKUP)


def export_pictures(window, **others):
    for title, widget in (plots_on_show(window) | others).items():
        with picture_of(widget) as picture:
            ElementTree.fromstring(picture.svg(title))


def tour(user):
    window, build = user.window, user.window.build
    window.context.selection.select(next(iter(user.project.network.ids[1]), None))
    if user.project.data and len(user.project.data.table):
        window.context.selection.pick_row(len(user.project.data.table) - 1)
    for title in build.pages:
        look(user, window.context.places.show(title))
    export_pictures(window, diagram=build.canvas)
    for view in window.build.regions.switch.buttons:
        window.build.regions.show_view(view)
        look(user, build.regions)
    results = window.context.places.show("results")
    look(user, results)
    for button in *results.threshold.views.buttons.values(), *results.misses.views.buttons.values():
        button.click()
        look(user, results)
    export_pictures(window)
    if results.found:
        write_report(user.folder / "report.html", user.project, with_rows=True)
        assert MARKUP not in (user.folder / "report.html").read_text("utf-8")
    look(user, predict := window.context.places.show("predict"))
    predict.example.click()
    look(user, predict)
    draw = window.context.places.show("draw")
    look(user, draw)
    if draw.plot.isVisible():
        stroke(draw.plot.viewport(), *(QPointF(x, 400 - x) for x in range(100, 360, 20)))
        look(user, draw)
    size = window.context.places.show("size")
    for title in size.pages:
        page = window.context.places.show(title)
        page.start()
        user.wait(lambda page=page: page.result is not None or not page.is_running)
        page.cancel()
        look(user, page)


@pytest.mark.parametrize("name", TABLES)
def test_every_view_copes(window, qtbot, tmp_path, monkeypatch, name):
    user = Monkey(window, qtbot, tmp_path, 0, monkeypatch)
    with faults.no_faults():
        window.files.open(str(write_extreme(name, tmp_path)))
        user.settle()
        if user.project.data.name != f"{name}.csv":
            assert REFUSED[name] in user.session.notice.text
            return
        user.train(epochs=30)
        faults.check_figures_on_show(window)
        faults.check_saves_whole(user.project, tmp_path / "saved.nnb")
        tour(user)


@pytest.mark.parametrize(("sample", "factor"), [("ring", 1e300), ("wave", 1e300), ("iris", 1e30), ("wave", 0)])
def test_every_view_copes_with_extreme_weights(window, qtbot, tmp_path, monkeypatch, sample, factor):
    user, path = Monkey(window, qtbot, tmp_path, 0, monkeypatch), tmp_path / "extreme.nnb"
    project = start_project(nnbuilder.load(f"sample:{sample}"))
    matrices = tuple(matrix * factor for matrix in project.network.matrices)
    save_project(project.with_weights(replace(project.network, matrices=matrices)), path)
    with faults.no_faults():
        window.files.open(str(path))
        user.settle()
        tour(user)
        user.train(epochs=3)
        assert (factor > 1) == ("too large to train" in said(user))
        faults.check_saves_whole(user.project, path)
        for edit in partial(add_layer, level=2), partial(remove_node, level=1, index=0):
            user.session.commit(edit)
            faults.check_saves_whole(user.project, path)


@pytest.mark.parametrize("name", ["huge", "tiny"])
def test_the_plot_has_regions_dots_and_a_mouse_at_any_magnitude(user, tmp_path, name):
    open_file(user, write_extreme(name, tmp_path))
    user.train(epochs=30)
    plot, points = user.window.build.regions.plot, user.window.build.regions.plot.points
    row = np.flatnonzero(~points.is_held_out)[-1]
    dot, image = user.on_plot(*points.places[row]), plot.viewport().grab().toImage()
    corner = user.on_plot(*(0.99 * axis.low for axis in plot.frame.cut.axes))
    assert 20 < image.pixelColor(corner.toPoint()).saturation() < image.pixelColor(dot.toPoint()).saturation() - 30
    stroke(plot.viewport(), dot)
    assert user.window.context.selection.row == points.rows[row]


def test_a_gesture_on_a_view_that_lags_changes_nothing(user, tmp_path):
    open_file(user, write_extreme("huge", tmp_path))
    window, plot = user.window, user.window.build.regions.plot
    window.build.brush.start_blank("regression")
    stroke(plot.viewport(), QPointF(100, 100), QPointF(200, 150))
    window.context.selection.select(10**6)
    window.context.selection.pick_row(3)
    assert (len(user.project.data.table), window.context.selection.selected, window.context.selection.row) == (
        0,
        None,
        None,
    )


def test_a_threshold_is_offered_for_a_column_too_large_to_square(user, tmp_path):
    open_file(user, write_extreme("huge", tmp_path))
    menu = user.canvas.open_menu(user.node(0, 0))
    field = entries(submenu(submenu(menu, "x > c"), "a"))[""].defaultWidget().focusProxy()
    assert abs(field.value) > 1e290
    menu.close()


def test_a_weight_too_small_to_hold_still_has_a_slider(tmp_path):
    project = start_project(nnbuilder.load(write_extreme("tiny target", tmp_path)))
    assert Weights.of(with_hidden(project, (), ()).model, 1, 0).steps.min() > 0


def test_the_slice_suits_the_project_in_every_slot(user):
    seen, live = [], user.window.context.live
    user.window.context.selection.pick_row(0)
    user.window.context.selection.row_changed.connect(lambda: seen.append(tuple(live.cut.columns)))
    user.session.open(start_project(nnbuilder.load("sample:iris")))
    assert seen == [user.project.model.columns]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", TABLES)
def test_the_commands_and_the_api_agree_and_are_right(name, tmp_path, capsys):
    table, weights, out = write_extreme(name, tmp_path), tmp_path / "weights.json", tmp_path / "out.csv"
    options = ["--hidden", "4", "--epochs", "150", "--held-out", "0"]
    status = main(["train", str(table), *options, "--out", str(weights), "--json"])
    printed = capsys.readouterr()
    if status:
        assert status == 2 and REFUSED[name] in printed.err
        with pytest.raises(Refusal, match=REFUSED[name]):
            nnbuilder.train(nnbuilder.load(table))
        return
    target, wanted = list(TABLES[name].items())[-1]
    assert json.loads(printed.out, parse_constant=pytest.fail)["target"] == target
    data = nnbuilder.load(table)
    predicted = nnbuilder.train(data, hidden=(4,), epochs=150, held_out=0).predict(data)
    np.testing.assert_array_equal(predicted, nnbuilder.load_model(weights).predict(data))
    if data.classes:
        assert np.mean(predicted == wanted) > 0.85
    elif name not in UNLEARNABLE:
        assert np.abs(predicted - wanted).mean() < 0.1 * np.ptp(wanted)

    assert main(["predict", str(weights), str(table), "--out", str(out)]) == 0
    with out.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    assert len(rows) == len(wanted) + 1 and len(set(map(len, rows))) == 1
    assert not [cell for row in rows for cell in row if cell.startswith("=")]
    for to, export in EXPORTS.items():
        path = tmp_path / f"{to}_model{export.suffix}"
        if main(["export", str(weights), str(path), "--to", to]):
            assert "float32" in capsys.readouterr().err
        elif export.suffix == ".py":
            imports = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Import)]
            assert "os" not in [alias.name for node in imports for alias in node.names]
    with table.open(newline="", encoding="utf-8") as file:
        by_script = runpy.run_path(tmp_path / "numpy_model.py")["predict"](list(csv.DictReader(file)))
    (np.testing.assert_array_equal if data.classes else np.testing.assert_allclose)(by_script, predicted)
    assert main(["search", str(table), "--epochs", "3", "--json"]) == 0
    json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
