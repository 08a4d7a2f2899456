"""Each figure of the results, against scikit-learn, SciPy or a hand sum."""

import math
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, LogisticRegression

import nnbuilder
from nnbuilder.explain.row_map import map_of
from nnbuilder.model.intervals import is_above_zero
from nnbuilder.project.edits.data import adopt, start_project, update_data, with_hidden
from nnbuilder.project.edits.rows import hold_out_by, use_every_row
from nnbuilder.project.edits.runs import take_run, with_threshold
from nnbuilder.project.edits.settings import reset, with_settings
from nnbuilder.project.sizing import problem_of
from nnbuilder.results import graphs
from nnbuilder.results.case import Case
from nnbuilder.results.columns import idle_columns, pushes_of, response_to
from nnbuilder.results.findings import findings_of
from nnbuilder.results.graph import Ruler
from nnbuilder.results.runs import headers_of
from nnbuilder.results.threshold import Ranking, nudged
from nnbuilder.results.verdict import verdict_of
from tests.formats.fixtures.make import trained
from tests.results.cases import COLUMNS, TARGETS, project_for, rows_of, settled, untrained


def found_for(project):
    return list(findings_of(Case.of(project), project))[-1]


@pytest.fixture(scope="module")
def two():
    project = project_for("two")
    rows = project.split.held_out
    return project, TARGETS["two"][rows] == "yes", project.model.predict_proba(rows_of(rows))[:, 1]


def test_the_verdict_has_the_project_s_own_score(two):
    project, truth, chances = two
    found = found_for(project)
    assert found.case.score == project.report().held_out
    assert found.verdict.headline == f"Right on {np.mean(truth == (chances > 0.5)):.0%} of the rows it never saw"
    assert found.verdict.detail.endswith("160 rows are held out at random.")
    assert found.verdict.scores[-1][:2] == ('Always "no"', np.mean(~truth))


@pytest.mark.parametrize(("target", "peer"), [("two", LogisticRegression(C=100)), ("straight", LinearRegression())])
def test_the_network_with_no_hidden_layer_is_as_good_as_scikit_learn_s(target, peer):
    found, x, y = found_for(project := project_for(target)), pd.get_dummies(pd.DataFrame(COLUMNS)), TARGETS[target]
    training, held = project.split.training, project.split.held_out
    wanted = peer.fit(x.iloc[training], y[training]).score(x.iloc[held], y[held])
    assert found.plain.score.value == pytest.approx(wanted, abs=0.02)
    if target == "two":
        loss = sklearn.log_loss(y[held], peer.predict_proba(x.iloc[held]))
        assert found.plain.score.loss == pytest.approx(loss, rel=0.06)
    assert "A network with no hidden layer does" in found.verdict.comparison and found.verdict.is_plain_enough


@pytest.mark.parametrize(
    ("target", "settings", "words"),
    [
        ("curved", {}, "The hidden layers earn their place"),
        ("noise", {}, "not clearly better than always guessing"),
        ("two", {"held_out": 0}, "Only held-out rows could show"),
    ],
)
def test_the_verdict_says_what_the_comparison_shows(target, settings, words):
    assert words in found_for(project_for(target, **settings)).verdict.comparison


def test_after_a_final_run_the_verdict_is_the_earlier_one(two):
    final = found_for(use_every_row(two[0])).verdict
    assert final.headline == found_for(two[0]).verdict.headline and "before its final run" in final.detail


def test_the_table_of_runs_calls_a_training_score_one(two):
    held_out, final = (headers_of(found_for(each).runs)[3:5] for each in (two[0], use_every_row(two[0])))
    assert (held_out, final) == (("Loss", "Accuracy"), ("Training loss", "Training accuracy"))


def test_rows_are_called_validation_rows_only_if_the_weights_never_learned_from_them(two):
    project = two[0]
    adopted, by_hand = adopt(project, trained(project, 1).model), trained(with_settings(project, self_stop=False), 2)
    resumed = [settled(with_settings(each, self_stop=True)) for each in (adopted, by_hand)]
    for each in adopted, by_hand, use_every_row(project), *resumed, take_run(resumed[1], resumed[1].runs[-1]):
        case = Case.of(each).for_choosing
        assert case.whose == "training" and np.array_equal(case.rows, each.split.training)
    for each in project, settled(project), settled(reset(adopted)), take_run(by_hand, project.runs[0]):
        case = Case.of(each).for_choosing
        assert case.whose == "validation" and np.array_equal(case.rows, each.split.validation)


@pytest.mark.parametrize(("count", "is_rare"), [(79, True), (80, False)])
@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_the_score_the_verdict_and_the_search_agree_on_a_rare_class(count, is_rare, names):
    data = nnbuilder.from_arrays(COLUMNS, np.where(np.arange(800) < count, *names))
    project = start_project(data, untrained("two", held_out=0).settings)
    case = Case.of(project)
    found = case.has_rare_class, case.score.rare, project.report().training.rare, problem_of(project).rare_class
    assert list(map(bool, found)) == [is_rare] * 4


def test_a_wild_target_among_the_validation_rows_does_not_decide_which_columns_matter():
    project = settled(with_hidden(untrained("straight"), (), ()))
    *columns, target = project.data.table.columns
    target = replace(target, values=np.where(np.arange(800) == project.split.validation[0], 1e6, target.values))
    table = replace(project.data.table, columns=(*columns, target))
    found = found_for(update_data(project, replace(project.data, table=table)))
    assert list(found.importance)[:2] == ["strong", "weak"] and 0 < found.importance["strong"] < 3


def test_a_lead_is_a_paired_t_test():
    rng = np.random.default_rng(0)
    for gains in rng.normal(0.3, 1, (200, 30)):
        assert is_above_zero(gains, None) == (stats.ttest_1samp(gains, 0, alternative="greater").pvalue < 0.025)
        # Thirty rows from five patients are five rows' worth of evidence.
        means = gains[:5] + 0.5
        is_clear = stats.ttest_1samp(means, 0, alternative="greater").pvalue < 0.025
        assert is_above_zero(np.repeat(means, 6), np.repeat(range(5), 6)) == is_clear


@pytest.mark.parametrize("threshold", [0.02, 0.35, 0.5, 0.99])
def test_the_matrix_and_the_marks_at_a_threshold(two, threshold):
    project, truth, chances = two
    ranking, said = Ranking.of(Case.of(project)), chances > threshold
    assert np.array_equal(ranking.confusion(threshold), sklearn.confusion_matrix(truth, said))
    recall, precision = sklearn.recall_score(truth, said), sklearn.precision_score(truth, said, zero_division=0)
    assert ranking.sentences(threshold)[0] == f"Finds {recall:.0%} of the yes rows"
    assert graphs.precision_graph(ranking, threshold).marks[-1].points[0] == pytest.approx((recall, precision))
    assert graphs.roc_graph(ranking, threshold).marks[-1].points[0] == pytest.approx((said[~truth].mean(), recall))


def test_the_curves_are_scikit_learn_s(two):
    project, truth, chances = two
    ranking = Ranking.of(Case.of(project))
    roc, precision = (draw(ranking, 0.5).marks[1].points for draw in (graphs.roc_graph, graphs.precision_graph))
    np.testing.assert_allclose(roc.T, sklearn.roc_curve(truth, chances, drop_intermediate=False)[:2])
    np.testing.assert_allclose(
        precision[::-1, ::-1].T, np.array(sklearn.precision_recall_curve(truth, chances)[:2])[:, :-1]
    )
    wanted = calibration_curve(truth, chances, n_bins=8, strategy="quantile")
    np.testing.assert_allclose(ranking.calibration().T[::-1], wanted, atol=1e-5)


@pytest.mark.parametrize("recall", [0.5, 0.9, 0.99, 1])
def test_a_wanted_recall_gets_the_highest_threshold_that_reaches_it(two, recall):
    project, truth, chances = two
    threshold = Ranking.of(Case.of(project)).threshold_for(recall)
    assert np.mean(chances[truth] > threshold) >= recall > np.mean(chances[truth] > nudged(threshold, 1))


def test_nothing_that_is_chosen_by_reads_the_held_out_rows(two):
    project, table = two[0], two[0].data.table
    columns = [replace(column, values=column.values.copy()) for column in table.columns]
    for column in columns:
        column.values[project.split.held_out] = column.values[project.split.held_out[::-1]] * (column.name != "weak")
    one, other = (
        found_for(project),
        found_for(replace(project, data=replace(project.data, table=replace(table, columns=tuple(columns))))),
    )
    assert one.case.score != other.case.score
    assert (one.importance, one.idle) == (other.importance, other.idle)
    assert np.array_equal(one.ranking_to_choose_by.positives, other.ranking_to_choose_by.positives)
    assert np.array_equal(one.plain.model.network.matrices[0], other.plain.model.network.matrices[0])


def test_a_column_is_shuffled_whole_and_the_idle_one_is_found():
    found = found_for(project_for("straight", ()))
    # A shuffle adds twice the variance that the column explains, and the loss is a share of the target's variance.
    wanted = {"strong": 4, "weak": 1, "shop": 2 / 9, "idle": 0}
    assert list(found.importance) == list(wanted) and "idle" in found.idle and "weak" not in found.idle
    assert found.importance == pytest.approx(
        {k: 2 * v / TARGETS["straight"].var() for k, v in wanted.items()}, rel=0.3, abs=0.04
    )
    assert idle_columns({"a": 1, "b": 0.03, "c": 0.03, "d": -0.1}, loss=1) == ("d", "b")
    assert idle_columns({"a": 0, "b": 0}, loss=1) == ()
    assert idle_columns({"a": 3, "b": 0.08}, loss=0.1) == ()


@pytest.mark.parametrize("name", ["strong", "shop"])
def test_a_response_is_the_mean_prediction_with_the_column_set(name):
    case = Case.of(project := project_for("three"))
    response = response_to(case, name)
    for place, means in zip(response.places, response.means, strict=True):
        cell = response.axis.text(place) if name == "shop" else place
        rows = rows_of(case.rows) | {name: [cell] * len(case.rows)}
        np.testing.assert_allclose(means, project.model.predict_proba(rows).mean(0), atol=1e-9)


def test_pushes_are_shapley_values_and_add_up():
    model = project_for("curved").model
    typical, row = (
        {"strong": 0.1, "weak": 0.2, "idle": 0.0, "shop": "north"},
        {"strong": 1.5, "weak": -1.0, "idle": 0.0, "shop": "west"},
    )
    wanted = dict.fromkeys(row, 0.0)
    for order in permutations(row):
        answers = model.predict([typical | {name: row[name] for name in order[:count]} for count in range(5)])
        for name, step in zip(order, np.diff(answers), strict=True):
            wanted[name] += step / math.factorial(4)
    pushes = pushes_of(model, model.table_of([typical]), model.table_of([row]), 0)
    assert pushes.by_column == pytest.approx({name: wanted[name] for name in ("strong", "weak", "shop")}, abs=0.02)
    assert [pushes.typical, pushes.typical + sum(pushes.by_column.values())] == pytest.approx(
        model.predict([typical, row])
    )


def test_the_misses_and_the_series_are_those_of_the_predictions():
    project = settled(hold_out_by(untrained("straight"), "latest"))
    found, predicted, actual = (
        found_for(project),
        project.model.predict(rows_of(slice(640, None))),
        TARGETS["straight"][640:],
    )
    lines = graphs.time_graph(found.case, found.metrics[0]).marks
    np.testing.assert_allclose([line.points[:, 1] for line in lines], [actual, predicted], atol=1e-4)
    bands = graphs.bands_graph(found.metrics[0]).marks[1].points
    np.testing.assert_allclose(bands[:, 1], actual[predicted.argsort()].reshape(16, 10).mean(1))
    boxes = graphs.misses_graph(found.metrics[0]).marks[0].points
    middles = (boxes[:, 0] + boxes[:, 2]) / 2
    assert list(boxes[:, 3]) == list(
        np.bincount(np.abs((predicted - actual)[:, None] - middles).argmin(1), minlength=25)
    )


@pytest.mark.parametrize(("target", "hidden", "threshold"), [("two", (6,), 0.2), ("two", (), 0.5), ("three", (1,), 0)])
def test_on_the_map_a_row_s_side_is_its_prediction(target, hidden, threshold):
    project = project_for(target, hidden)
    project = with_threshold(project, threshold) if threshold else project
    row_map = map_of(project, np.arange(800))
    sides = np.searchsorted(row_map.boundaries, row_map.places[:, 0])
    assert list(np.array(project.model.classes)[sides]) == list(project.model.predict(COLUMNS))
    assert np.all(
        (row_map.places >= (row_map.across.low, row_map.up.low))
        & (row_map.places <= (row_map.across.high, row_map.up.high))
    )


@pytest.mark.parametrize("values", [[0, 1], [5, 5], [0, 0], [-1e304, 1e304], [1e9, 1e9 + 1], [np.nan], [1e-320, 0], []])
def test_a_ruler_takes_in_any_values_with_a_few_ticks(values):
    ruler = Ruler.over("", values)
    assert all(ruler.low < value < ruler.high for value in values if not np.isnan(value))
    assert 2 <= len({text for _, text in ruler.ticks}) == len(ruler.ticks) <= 7


def test_equal_accuracy_does_not_hide_worse_probabilities(two):
    case = Case.of(two[0])
    *hidden, last = case.model.network.matrices
    timid = replace(case, model=case.model.with_network(replace(case.model.network, matrices=(*hidden, last / 10))))
    assert (case.lead_over(timid), case.lead_over(timid, by_loss=True)) == (0, 1)
    verdict = verdict_of(case, timid)
    assert "probabilities are clearly worse" in verdict.comparison and not verdict.is_plain_enough


def test_answers_that_overflow_are_no_better_than_each_other():
    case = Case.of(project_for("straight"))
    *hidden, last = case.model.network.matrices
    wild = replace(case, model=case.model.with_network(replace(case.model.network, matrices=(*hidden, last * 1e300))))
    with np.errstate(all="raise"):
        assert (wild.lead_over(wild), wild.lead_over(case), case.lead_over(wild, by_loss=True)) == (0, -1, 1)
