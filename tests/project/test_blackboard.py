"""Following an example number for number: scaling off, typed sums, typed rows, and the optimizers' own sums."""

import contextlib
import random
import re

import numpy as np
import pytest

import nnbuilder
from nnbuilder.data.loading import load_text
from nnbuilder.data.painting import blank_sheet
from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.data.splits import HELD_OUT
from nnbuilder.engine.optimizers import OPTIMIZERS
from nnbuilder.errors import Refusal
from nnbuilder.explain.equations import equation
from nnbuilder.explain.matrices import BIASES, INPUTS, WEIGHTS, Products
from nnbuilder.explain.one_row import FollowedRow, Stage, walk
from nnbuilder.explain.one_row_text import page
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.formats.report.command import command_for
from nnbuilder.lessons.setups import trained
from nnbuilder.model.units import is_scaled
from nnbuilder.project.edits.cells import delete_row, merge_label, set_cell
from nnbuilder.project.edits.data import adopt, cleared, open_data, start_project
from nnbuilder.project.edits.pieces import cut_into_pieces, join_pieces
from nnbuilder.project.edits.runs import replayed
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.project.edits.shape import add_input, add_output, set_activation
from nnbuilder.project.edits.sums import has_sum, set_sum
from nnbuilder.project.unsaved import holds_work
from tests.project.by_hand import work_out

TINY = "a,b,pet\n2,3,cat\n1,0.5,dog\n4,1,cat\n0.5,2,dog\n3,3.5,dog\n"


def sample(name):
    return start_project(make_sample(name))


def outputs(project):
    return project.model.decode(project.model.outputs(project.data))


def typed(project, text, level=1):
    return set_sum(project, project.network.ids[level][0], text)


@pytest.mark.parametrize("name", ["penguins", "parabola", "placement"])
@pytest.mark.parametrize("epochs", [0, 5])
def test_switching_scaling_changes_no_prediction(name, epochs, tmp_path):
    on = trained(sample(name), epochs)
    off = with_settings(on, scaling="off")
    back = with_settings(off, scaling="on")
    assert is_scaled(on.model) and not is_scaled(off.model) and back.model.inputs == on.model.inputs
    save_project(off, tmp_path / "off.nnb")
    for other in off, back, load_project(tmp_path / "off.nnb"):
        assert outputs(other) == pytest.approx(outputs(on))
    if epochs:
        assert off.history.losses[-1, 1] == pytest.approx(off.report().training.loss, rel=1e-3)
        assert not is_scaled(replayed(off, 2).model)


def test_with_scaling_off_no_edit_brings_it_back():
    project = with_settings(trained(sample("placement"), 3), scaling="off")
    scaled = trained(sample("placement"), 3).model
    cut = cut_into_pieces(project, 1).project
    joined = join_pieces(cut, 1).project
    for edited in cut, joined, add_input(project, 2).project, reset(project), adopt(project, scaled):
        assert not is_scaled(edited.model)
    rows = project.split.training
    assert outputs(cut)[rows] == pytest.approx(outputs(project)[rows])
    assert outputs(joined)[rows] == pytest.approx(outputs(project)[rows], abs=0.02)


def test_scaling_starts_off_only_where_that_is_harmless():
    tiny, large_values = (start_project(load_text(text, None)) for text in (TINY, TINY.replace("\n4,", "\n4000,")))
    assert [each.settings.scaling for each in (tiny, large_values, sample("ring"))] == ["off", "on", "on"]
    by_hand = {name: cleared(sample(name)).settings.scaling for name in ("ring", "plane", "placement", "iris")}
    assert by_hand == {"ring": "off", "plane": "off", "placement": "on", "iris": "on"}
    assert not typed(sample("ring"), "x").settings.scales and typed(trained(sample("ring"), 1), "x").settings.scales
    for data in make_sample("placement"), make_sample("ring"):
        assert open_data(tiny, data).settings.scales
    grown = set_cell(learned := trained(tiny, 5), 0, "a", 50_000.0)
    assert grown.settings.scales and outputs(grown)[1:] == pytest.approx(outputs(learned)[1:])


def test_the_commands_can_do_without_scaling_and_the_report_says_so():
    project = trained(reset(with_settings(sample("plane"), scaling="off", self_stop=False)), 4)
    command, caveat = command_for(project)
    assert "--scaling off" in command and not caveat
    model = nnbuilder.train("sample:plane", (), epochs=4, scaling="off")
    assert model.network.matrices[0] == pytest.approx(project.network.matrices[0])
    assert not is_scaled(nnbuilder.search("sample:plane", [()], epochs=2, scaling="off").model)
    assert "edited" in command_for(trained(typed(sample("plane"), "2x"), 2))[1]


def test_a_typed_sum_is_the_same_three_numbers_everywhere():
    project = typed(start_project(load_text(TINY, None)), "2x + y + 1")
    assert equation(project.model, 1, 0) == "N1 = GELU(2·a + 1·b + 1)"
    line = page(walk(project, FollowedRow(project.data.table)), Stage("forward", 1)).line(0, 9)
    assert line.working.startswith("2×2 + 1×3 + 1 = 8")
    matrices = Products.of(project, 8).matrices(1)
    assert [*matrices[WEIGHTS][0], matrices[BIASES][0, 0]] == [2, 1, 1] and list(matrices[INPUTS][:, 0]) == [2, 3]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("N1 = tanh(2·x1 − 0.5·x2 + 1e-3)", [2, -0.5, 0.001]),
        ("-X2+2*x1", [2, -1, 0]),
        ("1,5 x1 + -2 + x1", [2.5, 0, -2]),
        ("z = .5y", [0, 0.5, 0]),
        ("0", [0, 0, 0]),
    ],
)
def test_sums_as_people_write_them(text, wanted):
    project = typed(sample("ring"), text)
    assert project.network.matrices[0][:, 0] == pytest.approx(wanted)
    assert has_sum(project.model, "N1 = {} x + {} y + {}".format(*wanted)) and not has_sum(project.model, "N1 = 9")


@pytest.mark.parametrize("text", ["", "2q", "x1·x2", "2x +", "relu(x)", "1,000x", "1e999", "2 3", "x²"])
def test_what_is_not_a_sum_is_refused(text):
    with pytest.raises(Refusal):
        typed(sample("ring"), text)


def test_an_equation_typed_back_changes_little_and_noise_is_only_ever_refused():
    project, rng = cut_into_pieces(trained(sample("penguins"), 3), 3).project, random.Random(0)
    text = equation(project.model, 1, 0, 32)
    assert "curve(" in text and "[" in text
    assert outputs(typed(project, text)) == pytest.approx(outputs(project), abs=0.01)
    for _ in range(300):
        at = rng.randrange(len(text))
        with contextlib.suppress(Refusal):
            changed = typed(project, text[:at] + rng.choice("+-·()[]=,.e9 \\*") + text[at + rng.randrange(9) :])
            assert np.isfinite(changed.network.matrices[0]).all()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("epochs", [0, 2])
@pytest.mark.parametrize("more", [{}, {"l2": 0.05, "l1": 0.01, "weight_decay": 0.5, "input_penalty": 0.01}])
def test_each_optimizers_line_works_out_on_a_calculator(optimizer, epochs, more):
    project = trained(with_settings(sample("ring"), optimizer=optimizer, **more), epochs)
    working = page(walk(project, FollowedRow(project.data.table), with_update=True), Stage("update"))
    for line in (working.line(place, 9) for place in range(working.length)):
        old, new = work_out(line.working.split(" ")[0]), work_out(line.value)
        assert work_out(line.working) - old == pytest.approx(new - old, rel=0.003, abs=1.1e-4)
        assert optimizer != "sgd" or more or re.fullmatch(r"\S+ − 0\.1 × \S+", line.working)


def test_two_sigmoid_outputs_are_said_not_to_add_up_to_one():
    project = set_activation(add_output(sample("blobs")).project, 2, "sigmoid").project
    found = walk(project, FollowedRow(project.data.table))
    assert f"add up to {found.outputs(2).sum():.3g}" in page(found, Stage("result")).caption


def test_a_corrected_cell_keeps_the_weights_and_the_held_out_rows():
    project = trained(sample("penguins"), 3)
    row = int(project.split.training[0])
    changed = set_cell(project, row, "body_mass_g", 4321.0)
    assert changed.data.table["body_mass_g"].values[row] == 4321 != project.data.table["body_mass_g"].values[row]
    assert np.array_equal(changed.split.roles, project.split.roles) and changed.history is project.history
    others = [
        index for index in range(50) if index != row and not np.isnan(project.data.table.columns[2].values[index])
    ]
    assert outputs(changed)[others] == pytest.approx(outputs(project)[others], abs=1e-6)
    assert set_cell(changed, row, "body_mass_g", 4321.0) is changed and command_for(changed)[0] == ""
    shorter = delete_row(changed, row)
    assert np.array_equal(shorter.split.roles, np.delete(project.split.roles, row))


def test_a_held_out_row_that_is_made_a_copy_of_a_trained_one_is_held_out_no_longer():
    project = trained(sample("ring"), 1)
    seen, unseen = int(project.split.training[0]), int(project.split.held_out[0])
    for column in project.data.table.columns:
        cell = float(column.values[seen]) if column.kind == "number" else column.text(seen)
        project = set_cell(project, unseen, column.name, cell)
    assert project.split.roles[unseen] != HELD_OUT


def test_a_slip_in_a_class_leaves_no_class_behind():
    project = start_project(load_text(TINY, None))
    slipped = set_cell(project, 0, "pet", "cta")
    assert slipped.data.classes == ("cat", "dog", "cta") and slipped.model.layers[-1] == 3 and holds_work(slipped)
    mended = set_cell(slipped, 0, "pet", "Cat ")
    assert mended.data.classes == ("cat", "dog") and mended.fits_data


@pytest.mark.parametrize("text", [TINY, "a,y\n1.5,0\n2.5,1\n0.5,0\n", "a,y\n1.5,0.3\n2.5,1.2\n0.5,7.5\n"])
def test_every_row_can_be_deleted_and_typed_again(text):
    project = before = trained(start_project(load_text(text, None)), 2)
    for _ in range(len(before.data.table)):
        project = delete_row(project, 0)
    for row, line in enumerate(text.splitlines()[1:]):
        for name, cell in zip(before.data.table.names, line.split(","), strict=True):
            project = set_cell(project, row, name, cell)
    assert project.report().training.loss == pytest.approx(before.report().training.loss, rel=1e-4)


def test_rows_typed_on_a_blank_sheet_enter_as_they_are():
    project = start_project(blank_sheet("regression"))
    for row, cells in enumerate([(1.0, 3.0), (2.0, 5.0), (4.0, 9.0)]):
        project = set_cell(set_cell(project, row, "x", cells[0]), row, "y", cells[1])
    assert not is_scaled(project.model) and len(project.split.training) == 3


@pytest.mark.parametrize("heading", ["x,age", "xy,b", "a,b"])
def test_a_sum_that_cannot_be_read_names_every_input(heading):
    with pytest.raises(Refusal, match=f"using {heading.replace(',', ', ')}\\.$"):
        typed(start_project(load_text(TINY.replace("a,b", heading))), "2q")


@pytest.mark.parametrize("epochs", [0, 3])
def test_a_merged_label_leaves_the_table_and_the_network(epochs):
    plans = ["basic", "plus", "premium"] * 20 + ["premuim"] * 6
    text = "a,plan,y\n" + "".join(f"{row % 7}.5,{plan},{'ny'[row % 2]}\n" for row, plan in enumerate(plans))
    before = trained(start_project(load_text(text, None)), epochs)
    merged = merge_label(before, "plan", "premuim", "premium")
    assert merged.model.categories("plan") == merged.data.table["plan"].labels == ("basic", "plus", "premium")
    assert merged.data.table["plan"].text(65) == "premium" and merged.fits_data
    assert not epochs or outputs(merged)[:60] == pytest.approx(outputs(before)[:60])


def test_scaling_can_be_switched_off_beside_a_huge_target():
    x = np.linspace(-1, 1, 30)
    project = start_project(nnbuilder.from_arrays(x[:, None], x * 1e200))
    unscaled = with_settings(project, scaling="off")
    assert unscaled.model.predict([[0.5]]) == pytest.approx(project.model.predict([[0.5]]))
