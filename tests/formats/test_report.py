import datetime
import html
import json
import re
import shlex
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nnbuilder
from nnbuilder.__main__ import main
from nnbuilder.engine.activations import HIDDEN_ACTIVATIONS
from nnbuilder.engine.network import Network
from nnbuilder.formats.report.page import write_report
from nnbuilder.model.inputs import PieceInput, ProductInput, SineInput, SquareInput, ThresholdInput, refitted
from nnbuilder.project.edits.data import start_project, use_column, with_hidden
from nnbuilder.project.edits.runs import rename_run, with_threshold
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.project.edits.shape import add_column, add_layer
from tests.formats.browser import evaluated
from tests.results.cases import settled
from tests.ui.files import write_table

A, B = '</script><img src=x onerror="errors.push(1)">', "__proto__"
LABELS = ["<!--", "$body &amp;", "Été"]
ROWS = [
    {A: 0.25, B: -2.0, "shop": LABELS[0], "when": "2024-02-29T23:10"},
    {A: None, B: 7.5, "shop": LABELS[2], "when": "2021-12-05T00:00"},
    {A: -200, B: None, "shop": None, "when": None},
    {A: 1e7, B: -40.0, "shop": LABELS[1], "when": "1999-07-14T12:00"},
]
TYPE_IN = """
return %s.map((cells) => {
  for (const [name, cell] of cells) {
    const control = controls.get(name);
    const option = [...(control.options ?? [])].find((each) => each.text === (cell ?? "(missing)"));
    control.value = option?.value ?? cell ?? "";
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return [predict(typedRow()).values, document.getElementById("answer").textContent, document.images.length];
});"""
ODD_NAME = "&lt;i&.csv" if sys.platform == "win32" else "<i>&.csv"  # Windows forbids < and > in a name.


def odd_table(path, target):
    rng, start = np.random.default_rng(0), datetime.datetime(2020, 1, 1)
    a, b = rng.normal(size=(2, 120)).round(5)
    a[5] = 90_000
    when = [f"{start + datetime.timedelta(hours=int(hours)):%Y-%m-%d %H:%M}" for hours in rng.integers(9_000, size=120)]
    y = {"values": np.abs(b), "two": np.where(b > 0, "<b>", "=1"), "three": np.array(LABELS)[np.digitize(b, (-1, 1))]}
    return write_table(
        path, [A, B, "shop", "when", "y"], zip(a, b, rng.choice(LABELS, 120), when, y[target], strict=True)
    )


def every_kind(path, target, head):
    """A network with every kind of input, and a layer of every activation."""
    project = start_project(nnbuilder.load(odd_table(path, target), missing=["-200"]))
    project = add_column(use_column(project, "when"), "when", 0).project
    derived = SquareInput(A), SineInput(B), ProductInput(A, other=B), ThresholdInput(B, above=0.5)
    nodes = (
        *project.model.inputs,
        *refitted([*derived, PieceInput(B, low=-3, high=0.5)], project.data, project.split.training),
    )
    assert {type(node).__name__ for node in nodes} == {each.__name__ for each in nnbuilder.model.inputs.Input.__args__}
    order = sorted(HIDDEN_ACTIVATIONS, key=lambda name: name != "step")
    network = Network.random((len(nodes), 30, *[7] * (len(order) - 1), head[0]), (*order, head[1]), seed=2)
    return replace(project, model=replace(project.model, inputs=nodes, network=network), learned=True)


@pytest.mark.parametrize(
    ("target", "head", "threshold"),
    [
        ("values", (1, "linear"), 0),
        ("two", (1, "sigmoid"), 0.55),
        ("two", (2, "sigmoid"), 0),
        ("three", (3, "softmax"), 0),
    ],
)
@pytest.mark.filterwarnings("ignore::nnbuilder.model.doubts.PredictionWarning")
def test_the_form_predicts_what_the_app_does_and_names_stay_text(tmp_path, target, head, threshold):
    project = every_kind(tmp_path / ODD_NAME, target, head)
    project = with_threshold(project, threshold) if threshold else project
    write_report(report := tmp_path / "report.html", project)
    typed = json.dumps([list(row.items()) for row in ROWS]).replace("<", "\\u003c")
    values, answers, images = zip(*evaluated(report, TYPE_IN % typed), strict=True)
    model = project.model
    np.testing.assert_allclose(values, model.decode(model.outputs(ROWS)), rtol=1e-9, atol=1e-12)
    assert len(np.unique(np.round(values, 6), axis=0)) > 2 and not any(images)
    said = model.predict(ROWS)
    assert list(answers) == list(said) if model.classes else list(map(float, answers)) == pytest.approx(said, rel=1e-3)


def test_with_two_inputs_it_draws_the_regions_and_a_click_predicts_there(tmp_path):
    project = settled(start_project(nnbuilder.load("sample:ring")))
    write_report(report := tmp_path / "report.html", project)
    script = """
    const canvas = document.getElementById("regions"), box = canvas.getBoundingClientRect();
    return [[0.56, 0.46], [0.2, 0.08]].map(([x, y]) => {
      const [red, , blue] = canvas.getContext("2d").getImageData(x * canvas.width + 40, y * canvas.height, 1, 1).data;
      const spot = { clientX: box.left + x * box.width, clientY: box.top + y * box.height };
      canvas.dispatchEvent(new PointerEvent("pointerdown", spot));
      return [blue > red, document.getElementById("answer").textContent, MODEL.plot.dots.length];
    });"""
    assert evaluated(report, script) == [[True, "inside", 400], [False, "outside", 400]]


@pytest.mark.parametrize("with_rows", [False, True])
def test_the_user_s_rows_are_left_out_unless_asked_for(tmp_path, with_rows):
    x = np.random.default_rng(0).uniform(1000, 2000, (200, 2)).round(4)
    rows = [[f"secret{n}", a, b, round(a + b, 4)] for n, (a, b) in enumerate(x)]
    project = start_project(nnbuilder.load(write_table(tmp_path / "mine.csv", ["who", "a", "b", "y"], rows)))
    write_report(tmp_path / "report.html", settled(with_hidden(project, (2,), ("tanh",))), with_rows=with_rows)
    page = (tmp_path / "report.html").read_text("utf-8")
    # A median is a cell of some row, and fills the blanks.
    assert sum(str(cell) in page for cell in x.ravel()) in ([400] if with_rows else [0, 1, 2])
    assert ("Predicted against actual" in page) == with_rows
    assert "secret" not in page and str(tmp_path) not in page and not re.search("https?:|src=|href=", page)


def test_the_command_repeats_a_run_of_the_window(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = nnbuilder.load(
        odd_table(tmp_path / "my table.csv", "two"), missing=["-200"], ignore=["shop"], skip_lines="3-4"
    )
    first = settled(
        with_settings(with_hidden(start_project(data), (3, 2), ("tanh", "relu")), dropout=0.1, split_seed=2)
    )
    project = with_threshold(rename_run(settled(with_settings(first, seed=4)), first.runs[0], "<b>one"), 0.3)
    write_report("report.html", project)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert main([*shlex.split(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))[1:], "--out", "again.json"]) == 0
    assert (tmp_path / "again.json").read_bytes() == project.model.weights_file()
    assert "&lt;b&gt;one" in page and "will differ" not in page
    write_report(
        "report.html", settled(replace(edited := add_layer(project, 1).project, history=edited.history.marked("Edit")))
    )
    assert "will differ" in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_of_train_has_the_window_s_loss_curve(tmp_path):
    data = nnbuilder.load("sample:penguins")
    model = nnbuilder.train(data, report=tmp_path / "command.html")
    write_report(tmp_path / "window.html", settled(start_project(data)))
    pages = [(tmp_path / f"{name}.html").read_text("utf-8") for name in ("command", "window")]
    own, window = (re.search("Loss against epoch.*?</figure>", page)[0] for page in pages)
    assert own == window and "Measured on the validation rows" in pages[0]
    assert model.weights_file() == nnbuilder.train(data).weights_file()


@pytest.mark.parametrize("how", [{"epochs": 3}, {"use_every_row": True}, {"candidates": [()], "epochs": 3}])
def test_a_report_speaks_of_no_validation_rows_once_they_are_trained_on(tmp_path, how):
    (nnbuilder.search if "candidates" in how else nnbuilder.train)("sample:iris", report=tmp_path / "a.html", **how)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "validation" not in page and "Measured on the training rows" in page


def test_a_second_table_may_be_a_frame_and_is_never_written_over(tmp_path):
    rows = np.random.default_rng(0).normal(size=(60, 2))
    first, second = write_table(tmp_path / "a.csv", "xy", rows[:40]), write_table(tmp_path / "b.csv", "xy", rows[40:])
    nnbuilder.train(first, epochs=1, test=pd.read_csv(second), report=tmp_path / "report.html")
    assert "--test SECOND_TABLE" in (tmp_path / "report.html").read_text("utf-8")
    for keyword in "predictions", "report":
        with pytest.raises(nnbuilder.Refusal, match="being read"):
            nnbuilder.train(first, epochs=1, test=second, **{keyword: second})
    assert len(pd.read_csv(second)) == 20
