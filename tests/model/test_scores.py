import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn

import nnbuilder
from nnbuilder.errors import Refusal
from nnbuilder.model.intervals import accuracy_interval, r2_interval, students_t
from nnbuilder.model.labelled import Labelled
from nnbuilder.model.scores import Score, rare_class

RNG = np.random.default_rng(0)
COLUMNS = {"strong": RNG.normal(size=600), "weak": RNG.normal(size=600), "idle": RNG.normal(size=600)}
SIGNAL = 2 * COLUMNS["strong"] + COLUMNS["weak"] + RNG.normal(size=600)
LABELS = np.where(SIGNAL > 1, "yes", "no")


def trained(target, **options):
    data = nnbuilder.from_arrays(COLUMNS, target)
    return nnbuilder.train(data, (), epochs=40, **options)


def test_every_row_of_a_labelled_table_is_scored_as_scikit_learn_scores_it():
    model = trained(LABELS)
    score, chances = model.score({**COLUMNS, "y": LABELS}), model.predict_proba(COLUMNS)[:, 1]
    assert score["rows"] == 600
    assert score["accuracy"] == sklearn.accuracy_score(LABELS, model.predict(COLUMNS))
    assert score["loss"] == pytest.approx(sklearn.log_loss(LABELS, chances), rel=1e-4)
    assert score["auc"] == pytest.approx(sklearn.roc_auc_score(LABELS, chances))
    assert score["baseline"] == np.mean(LABELS == "no")
    wilson = stats.binomtest(round(600 * score.value), 600).proportion_ci(method="wilson")
    assert score["interval"] == pytest.approx(wilson, abs=1e-6)


def test_a_regression_is_scored_in_the_target_s_own_units():
    model = trained(values := 1000 * SIGNAL)
    score, pair = model.score({**COLUMNS, "y": values}), (values, model.predict(COLUMNS))
    wanted = sklearn.r2_score(*pair), sklearn.root_mean_squared_error(*pair), sklearn.mean_absolute_error(*pair)
    assert (score["r2"], score["rmse"], score["mae"]) == pytest.approx(wanted, rel=1e-4)


def test_a_class_that_the_model_does_not_know_is_wrong_and_a_blank_is_passed_over():
    model = trained(LABELS)
    labels = ["maybe"] * 100 + [""] * 100 + list(model.predict(COLUMNS)[200:])
    assert (score := model.score({**COLUMNS, "y": labels})).rows == 500
    assert score.value == 0.8
    with pytest.raises(Refusal, match="none of the model's classes"):
        model.score({**COLUMNS, "y": ["maybe"] * 600})
    with pytest.raises(Refusal, match='"y"'):
        model.score(COLUMNS)


def test_importance_ranks_the_columns_by_what_they_tell():
    model = trained(SIGNAL)
    rises = Labelled.of_table(model, model.read_labelled({**COLUMNS, "y": SIGNAL})).importance()
    # Shuffling a column of weight w adds 2w² to the squared error, out of a variance of 6.
    assert list(rises) == ["strong", "weak", "idle"]
    assert list(rises.values()) == pytest.approx([8 / 6, 2 / 6, 0], abs=0.15)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 7, 30, 1000])
def test_the_t_quantile_is_scipy_s(freedom):
    assert students_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-3)


def simulated(rng, groups, size):
    """Rows whose target and whose miss both depend on their group. The true R² is 0.6, and the true accuracy 80%."""
    units = np.repeat(np.arange(groups), size)
    signal, miss = ((rng.normal(size=groups)[units] + rng.normal(size=len(units))) / 2**0.5 for _ in range(2))
    targets, is_right = 0.6**0.5 * signal + 0.4**0.5 * miss, miss < stats.norm.ppf(0.8)
    return is_right, 0.4**0.5 * miss[:, None], targets[:, None], units if size > 1 else None


@pytest.mark.parametrize(("groups", "size"), [(40, 1), (300, 1), (12, 10), (60, 5)])
def test_intervals_cover_the_true_score_about_95_times_in_100(groups, size):
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        is_right, misses, targets, units = simulated(rng, groups, size)
        intervals = accuracy_interval(is_right, units), r2_interval(misses, targets, units)
        covered.append([low <= truth <= high for (low, high), truth in zip(intervals, (0.8, 0.6), strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx([0.94, 0.94], abs=0.04)


@pytest.mark.parametrize(
    ("metric", "value", "interval", "text"),
    [
        ("accuracy", 0.8125, (0.71, 0.88), "accuracy 81% (71% to 88%)"),
        ("accuracy", 0.81249, (0.8071, 0.8178), "accuracy 81.2% (80.7% to 81.8%)"),
        ("accuracy", 0.998, (0.97, 1), "accuracy 99% (97% to 100%)"),
        ("r2", -0.314, (-1.2, 0.2), "R² −0.31 (−1.20 to 0.20)"),
        ("r2", -0.001, None, "R² 0.00"),
    ],
)
def test_a_score_shows_only_the_digits_that_it_has_earned(metric, value, interval, text):
    assert Score(100, 0, metric, value, interval).with_interval == text


def test_the_baseline_is_the_commonest_class_that_the_model_knows():
    score = trained(LABELS).score({**COLUMNS, "y": ["no"] * 150 + ["yes"] * 250 + ["other"] * 200})
    assert (score.guess, score.baseline) == ("yes", 250 / 600)


def test_a_class_is_rare_beside_an_even_share():
    counts = [980, 20], [880, 120], [100] * 30, [0, 500, 490, 10], [100, 0]
    assert [rare_class(np.array(each)) for each in counts] == [1, None, None, 3, None]


def test_a_huge_target_among_a_few_training_rows_does_not_hide_the_misses():
    x = np.random.default_rng(0).normal(size=(32, 1))
    data = nnbuilder.from_arrays(x[:12], np.append(x[:11, 0], 1e9))
    model = nnbuilder.train(data, hidden=(), epochs=5, test={"x1": x[12:, 0], "y": x[12:, 0]})
    wanted = sklearn.r2_score(x[12:, 0], model.predict(x[12:]))
    assert wanted < -1e9 and model.report.held_out.value == pytest.approx(wanted, rel=1e-3)
