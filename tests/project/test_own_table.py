"""Metrics, column corrections, typed rows, and what is worth saving."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sklearn
from sklearn.dummy import DummyClassifier, DummyRegressor

import nnbuilder
from nnbuilder.boundary.drawing import Drawing, Stroke
from nnbuilder.data.loading import load_text, read_any_target
from nnbuilder.data.options import ReadOptions
from nnbuilder.data.samples.catalog import SAMPLES, make_sample
from nnbuilder.data.table import Column
from nnbuilder.explain.column_profile import BARS, profile_of
from nnbuilder.explain.prediction import cell_at, value_text
from nnbuilder.formats.project.file import load_project, save_project
from nnbuilder.model.axis import Axis
from nnbuilder.project.edits.columns import read_again, role_of, set_kind, set_role
from nnbuilder.project.edits.data import cleared, open_data, start_project
from nnbuilder.project.edits.shape import add_neuron
from nnbuilder.project.slices import slice_for
from nnbuilder.project.unsaved import holds_work

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 3))
TEXT = "size,grade,note,team\n" + "".join(f"{n % 13 + 0.5},{n % 3},text {n},{'ab'[n % 2]}\n" for n in range(60))


def rows_of(project, held_out):
    return project.split.held_out if held_out else project.split.training


@pytest.mark.parametrize("held_out", [True, False])
@pytest.mark.parametrize("chances", [(0.3, 0.7), (0.2, 0.5, 0.29, 0.01)])
def test_class_metrics_match_scikit_learn(chances, held_out):
    y = np.random.default_rng(1).choice(len(chances), len(X), p=chances)
    project = start_project(nnbuilder.from_arrays(X, y))
    found, rows, labels = project.metrics(held_out), rows_of(project, held_out), np.unique(y)
    pair, options = (y[rows], project.model.predict(X[rows])), {"labels": labels, "zero_division": np.nan}
    assert np.array_equal(found.confusion, sklearn.confusion_matrix(*pair, labels=labels))
    score = project.report().held_out if held_out else project.report().training
    assert score.value == pytest.approx(sklearn.accuracy_score(*pair))
    np.testing.assert_allclose(
        [found.precision, found.recall], sklearn.precision_recall_fscore_support(*pair, **options)[:2]
    )
    dummy = DummyClassifier(strategy="most_frequent").fit(X[project.split.training], y[project.split.training])
    assert score.baseline == pytest.approx(dummy.score(X[rows], y[rows]))
    assert sorted(found.rows) == sorted(rows[pair[0] != pair[1]])
    np.testing.assert_allclose(found.confidence, project.model.predict_proba(X[found.rows]).max(1), atol=1e-5)
    assert np.all(np.diff(found.confidence) <= 0)


@pytest.mark.parametrize("held_out", [True, False])
@pytest.mark.parametrize("unit", [1, 1e300])
def test_value_metrics_match_scikit_learn(unit, held_out):
    y = X[:, :2] * (3, 0.01) + (100, 0)
    project = start_project(nnbuilder.from_arrays(X, y * unit))
    rows, training = rows_of(project, held_out), project.split.training
    predicted, guessed = (
        project.model.predict(X[rows]) / unit,
        DummyRegressor().fit(X[training], y[training]).predict(X[rows]),
    )
    score = project.report().held_out if held_out else project.report().training
    assert score.baseline == pytest.approx(sklearn.r2_score(y[rows], guessed), abs=1e-5)
    for place, found in enumerate(project.metrics(held_out)):
        actual = y[rows, place]
        assert found.r2 == pytest.approx(sklearn.r2_score(actual, predicted[:, place]), abs=1e-4)
        pair = actual, predicted[:, place]
        for rmse, mae in (found.rmse, found.mae), (score.rmse[place], score.mae[place]):
            assert rmse / unit == pytest.approx(sklearn.root_mean_squared_error(*pair), rel=1e-4)
            assert mae / unit == pytest.approx(sklearn.mean_absolute_error(*pair), rel=1e-4)
        assert found.rows[found.worst[0]] == rows[np.abs(actual - predicted[:, place]).argmax()]


def test_profiles_count_as_numpy_does():
    values = np.append(X[:, 0], np.nan)
    profile = profile_of(Column("x", "number", values))
    assert (profile.missing, profile.bars) == (1, tuple(np.histogram(X[:, 0], BARS)[0]))
    for cells, bars in ([1.0, 3, 3], (1, 0, 2)), ([7.0, 7], (2,)), ([np.nan], ()), ([-1e308, 1e308], (1, *[0] * 14, 1)):
        assert profile_of(Column("x", "number", np.array(cells))).bars == bars


def test_a_column_that_is_put_to_use_becomes_an_input():
    project = start_project(load_text(TEXT))
    assert role_of(project, "note") == "left out"
    for used in set_kind(project, "note", "category"), set_role(project, "note", "input"):
        assert role_of(used, "note") == "input" and used.fits_data
    assert set_kind(project, "grade", "category").model.layers[0] == 4
    assert set_kind(project, "grade", "text").model.columns == ("size",)


def test_a_last_column_of_names_is_not_taken_for_classes():
    text = "size,team,name\n" + "".join(f"{n % 13 + 0.5},{'ab'[n % 2]},car {n % 250}\n" for n in range(300))
    data = read_any_target(None, text, ReadOptions())
    assert (data.targets, data.features) == (("team",), ("size",))


def test_reading_again_keeps_the_weights_only_if_the_cells_are_the_same():
    project = replace(start_project(load_text(TEXT)), learned=True)
    assert read_again(project, ReadOptions(separator="comma")).learned
    assert not read_again(project, ReadOptions(skip_lines=((2, 2),))).learned


@pytest.mark.parametrize("name", SAMPLES)
def test_a_fresh_sample_is_not_worth_a_question(name):
    assert not holds_work(open_data(start_project(make_sample("ring")), make_sample(name)))


def test_what_took_effort_is_worth_a_question():
    ring = start_project(make_sample("ring"))
    assert not holds_work(cleared(ring))
    for project in (
        ring.with_weights(ring.network),
        add_neuron(ring, 1, 0).project,
        replace(ring, drawing=Drawing(("x1", "x2"), (Stroke(((0, 0), (1, 1))),))),
        replace(ring, data=replace(ring.data, painted=True)),
        start_project(load_text(TEXT)),
    ):
        assert holds_work(project)


def test_numbers_are_shown_with_the_digits_that_matter():
    assert cell_at(Axis("t", 1_700_000_000, 1_700_000_010, 0), 1_700_000_003.14159) == "1700000003.14"
    assert cell_at(Axis("t", 0, 0.001, 0), 0.000123456) == "0.000123"
    assert [value_text(*pair) for pair in ((234_567.8, 9e4), (2008.123, 0.8), (0.012345, 1))] == [
        "234,568",
        "2,008.123",
        "0.01235",
    ]


def dated_project():
    days = [f"2024-03-{n % 20 + 1:02}" for n in range(60)]
    return start_project(load_text("x,day,y\n" + "".join(f"{n % 7},{day},{n % 2}\n" for n, day in enumerate(days))))


def test_dates_and_labels_each_get_their_own_nodes_and_reopen(tmp_path):
    project = set_role(dated_project(), "day", "input")
    for kind in "category", "date", "category":
        project = set_kind(project, "day", kind)
        assert project.model.kinds["day"] == kind
        save_project(project, tmp_path / "saved.nnb")
        assert load_project(tmp_path / "saved.nnb").model.inputs == project.model.inputs


def test_a_place_along_a_column_is_forgotten_with_its_type():
    project = set_role(dated_project(), "day", "input")
    cut = slice_for(project).holding("day", 2024.2).holding("x", 3)
    assert slice_for(set_kind(project, "day", "category"), cut).moved == {"x": 3}
