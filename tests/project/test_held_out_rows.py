"""No row that the weights have been trained on is ever called held out."""

import datetime
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest

import nnbuilder
from nnbuilder.data.loading import load
from nnbuilder.data.samples.catalog import generate_for_shape, make_sample
from nnbuilder.data.splitting.joining import rows_like
from nnbuilder.errors import Refusal
from nnbuilder.formats.opening import open_any
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.project.document import Project
from nnbuilder.project.edits.columns import remedied, set_kind, set_role
from nnbuilder.project.edits.data import open_data, regenerated, start_project, with_hidden, with_targets
from nnbuilder.project.edits.rows import add_rows, hold_out_by, hold_out_table, use_every_row
from nnbuilder.project.edits.runs import replayed, stops, take_run
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.project.run import obstacle
from tests.formats.fixtures.make import trained

START = datetime.date(2021, 1, 1)
HOWS = ("auto", "random", "latest", "latest:b", "groups:ward", "groups:patient")


def write(path, numbers, tie=None):
    """Each row is known by its tag, and has the same cells wherever it is written."""
    lines = [["tag", "a", "b", "ward", "gappy", *[tie] * bool(tie), "y"]]
    for number in numbers:
        a, b, noise = np.random.default_rng(number).normal(size=3).round(4)
        ties = {None: [], "patient": [f"p{number // 4 % 30}"], "date": [START + datetime.timedelta(number)]}
        gappy, y = "" if number % 3 == 0 else a - noise, -200 if number % 17 == 0 else a + b + noise
        lines.append([f"row {number}", a, b, f"w{number % 7}", gappy, *ties[tie], y])
    path.write_text("\n".join(",".join(map(str, line)) for line in lines))
    return path


def cells(project, name, rows):
    column = project.data.table[name].as_category
    return {column.labels[code] for code in column.values[rows]}


def small(path):
    return with_hidden(start_project(load(path)), (2,), ("tanh",))


def train(project):
    return project if obstacle(project) else trained(project, 2)


def possible_edits(project, random, paths, folder):
    pick = random.choice

    def reopened(project):
        save_project(project, folder / "saved.nnb")
        return load_project(folder / "saved.nnb")

    def from_weights(project):
        project.model.save(folder / "weights.json")
        return open_any(folder / "weights.json")

    yield from (train, train, train, reopened, pick([reset, from_weights, partial(open_data, data=None)]))
    yield from [partial(open_data, data=load(pick(paths)))] * (1 if project.data else 30)
    if (data := project.data) is None:
        return
    yield partial(with_settings, **pick([{"held_out": pick([0, 0.1, 0.5])}, {"seed": 1}, {"split_seed": 1}]))
    yield partial(with_settings, held_out=pick([0.1, 0.2, 0.4]))
    yield lambda project: pick([add_rows, hold_out_table])(project, rows_like(data, pick(paths)))
    yield lambda project: add_rows(project, rows_like(data, pick(paths)))
    yield pick([use_every_row, partial(hold_out_by, how=pick(HOWS))])
    yield from [partial(with_targets, names=pick([["y"], ["gappy"], ["y", "gappy"]]))] * 2
    yield partial(set_role, name=pick(["a", "b", "ward", "gappy"]), role=pick(["input", "left out"]))
    yield partial(set_kind, name="ward", kind=pick(["category", "text"]))
    yield from [Project.keeping_run] * 2
    yield from [partial(take_run, run=pick(project.runs))] * 3 if project.runs else []
    yield partial(replayed, stop=random.randrange(len(stops(project))))
    yield from (partial(remedied, remark=remark) for remark in data.remarks if remark.remedy.keywords)


@pytest.mark.parametrize("tie", [None, "patient", "date"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("NNBUILDER_SEEDS", "2"))))
def test_no_chain_of_edits_holds_out_a_trained_row(tmp_path, monkeypatch, tie, seed):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    spans = range(80), range(80, 130), range(60, 100), range(200, 212)
    paths = [write(tmp_path / f"{place}.csv", span, tie) for place, span in enumerate(spans)]
    random, project, seen, done, checked = Random(seed), small(paths[0]), set(), [], 0
    seen_by = {}
    for _ in range(120):
        edit, before = random.choice(list(possible_edits(project, random, paths, tmp_path))), project
        done.append(f"{getattr(edit, 'func', edit).__name__} {getattr(edit, 'keywords', '')}"[:60])
        with suppress(Refusal):
            project = edit(project)
        for run in project.runs:
            # A run is kept before the edit that replaces it.
            seen_by.setdefault(id(run.model.network), (run, set(seen)))
        if getattr(edit, "func", None) is take_run and project is not before:
            seen = set(seen_by[id(project.network)][1])
        elif not project.learned:
            seen = set()
        elif edit in (train, use_every_row) and project is not before:
            seen |= cells(project, "tag", project.split.training)
        if project.data and seen and len(project.split.held_out):
            checked += 1
            assert not cells(project, "tag", project.split.held_out) & seen, done[-8:]
        if project.data and project.split.kind == "groups":
            split = project.split
            assert not cells(project, split.column, split.held_out) & cells(project, split.column, split.training)
    assert checked > 5


@pytest.mark.parametrize("how", ["weights", "close data"])
def test_beside_weights_from_elsewhere_nothing_is_held_out_until_reset(tmp_path, how):
    project = trained(small(path := write(tmp_path / "table.csv", range(100))), 3)
    project.model.save(tmp_path / "weights.json")
    alone = open_any(tmp_path / "weights.json") if how == "weights" else open_data(project, None)
    beside = open_data(alone, load(path))
    np.testing.assert_allclose(beside.model.predict(beside.data), project.model.predict(beside.data))
    assert beside.report().held_out is None and "until Reset" in beside.split.sentence
    assert with_settings(beside, held_out=0.3).report().held_out is None
    assert reset(beside).report().held_out.rows == 20


@pytest.mark.parametrize("tie", [None, "patient", "date"])
def test_added_rows_leave_the_predictions_and_the_old_roles(tmp_path, tie):
    before = trained(small(write(tmp_path / "old.csv", range(100), tie)), 3)
    after = add_rows(before, rows_like(before.data, write(tmp_path / "new.csv", range(100, 200), tie)))
    assert np.array_equal(after.split.roles[:100], before.split.roles)
    assert len(after.data.table) == 200 and len(after.split.held_out) > len(before.split.held_out)
    whole = ~after.data.table["gappy"].is_missing  # A blank is filled with the new median.
    np.testing.assert_allclose(*(each.model.predict(after.data)[whole] for each in (after, before)), atol=1e-3)
    with pytest.raises(Refusal, match='"b"'):
        rows_like(before.data, {"a": [1.0], "ward": ["w1"], "gappy": [1.0], "y": [1.0]})


def test_a_second_table_is_held_out_but_for_its_copies_of_the_first(tmp_path):
    before = trained(small(write(tmp_path / "old.csv", range(100))), 3)
    after = hold_out_table(before, rows_like(before.data, write(tmp_path / "new.csv", range(90, 140))))
    assert cells(after, "tag", after.split.held_out) == {f"row {number}" for number in range(100, 140)}
    assert "10 more are copies" in after.split.sentence and after.learned
    assert len(hold_out_by(after, "random").data.table) == 100


def test_the_final_model_keeps_the_earlier_score_through_saving(tmp_path):
    before = trained(small(write(tmp_path / "table.csv", range(100))), 20)
    save_project(use_every_row(before), tmp_path / "final.nnb")
    final = load_project(tmp_path / "final.nnb")
    assert (len(final.split.training), final.report().held_out, final.history.epoch) == (100, None, 24)
    assert final.earlier == before.report().held_out
    assert (reset(final).earlier, len(reset(final).split.held_out)) == (None, 20)
    with pytest.raises(Refusal, match="Train with some rows held out"):
        use_every_row(Project(before.model, before.settings, before.data, before.split))


def test_the_seed_starts_the_weights_and_only_the_split_seed_draws_the_rows(tmp_path):
    project = small(write(tmp_path / "table.csv", range(100)))
    new_seed, new_split = with_settings(project, seed=7), with_settings(project, split_seed=7)
    assert list(project.split.held_out) == list(new_seed.split.held_out) != list(new_split.split.held_out)
    first = [each.network.matrices[0].tolist() for each in (project, new_split, new_seed)]
    assert first[0] == first[1] != first[2]


@pytest.mark.parametrize("split_seed", range(4))
def test_the_window_and_the_api_give_one_model_for_the_same_seeds(tmp_path, split_seed):
    rows = [f"{n * 7 % 31},{f'rare {n}' if n < 6 else 'xyz'[n % 3]},{'pq'[n * 7 % 31 > 14]}" for n in range(120)]
    (path := tmp_path / "table.csv").write_text("\n".join(["size,kind,class", *rows]))
    project = with_settings(trained(small(path), 2), seed=3, split_seed=split_seed, self_stop=False)
    chosen = {name: value for name, value in vars(project.settings).items() if name != "self_stop"}
    model = nnbuilder.train(load(path), (2,), activation="tanh", epochs=5, **chosen)
    project = trained(project, 5)
    assert project.model.inputs == model.inputs
    for ours, theirs in zip(project.network.matrices, model.network.matrices, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert replace(project.report(), training=None) == replace(model.report, training=None)


@pytest.mark.parametrize("change", [{"classes": 3}, {"rows": 500}])
@pytest.mark.parametrize("name", ["band", "xor", "ring", None])
def test_a_sample_that_is_generated_again_holds_out_no_point_that_was_trained_on(name, change):
    def points(project, rows):
        return set(zip(*(project.data.table[each].values[rows] for each in project.data.features), strict=True))

    project = start_project(make_sample(name, noise=0) if name else generate_for_shape(9, 2))
    project = project.with_weights(project.network)
    after = regenerated(project, **change)
    assert after.learned and points(project, project.split.training).isdisjoint(points(after, after.split.held_out))
