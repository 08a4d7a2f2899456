"""What the lessons say must hold in general: from other seeds, and after much longer training."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import least_squares

from nnbuilder.explain.gradient_sizes import GradientSizes
from nnbuilder.explain.loss_surface import path_of, usual_pair
from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.file import load_lesson
from nnbuilder.lessons.setups import Setups, trained
from nnbuilder.project.edits.data import adopt
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.project.edits.shape import add_input, add_output, set_activation, set_width
from nnbuilder.project.edits.sums import set_sum
from nnbuilder.project.edits.weights import mute
from nnbuilder.project.run import Run
from nnbuilder.project.sizing import axes_for, problem_of
from nnbuilder.sizing.candidates import grid, recommend
from nnbuilder.sizing.problem import finish
from nnbuilder.sizing.pruning import Pruning, recommended_step
from nnbuilder.sizing.search import Search

OTHER_SEEDS = (11, 12, 13)


@cache
def setup_of(number, title):
    return next(step.setup for step in load_lesson(course()[number - 1]).steps if step.title == title)


def starts(number, title, seeds=OTHER_SEEDS, **changes):
    """The step's own start, and then the same from other seeds; before any training."""
    setup, setups = replace(setup_of(number, title), **changes), Setups(course()[0].parent)
    return [setups.untrained(replace(setup, seed=seed)) for seed in (setup.seed, *seeds)]


def score(project):
    return project.report().training.value


def scores(projects, epochs):
    return np.array([score(trained(project, epochs)) for project in projects])


def epochs_until(project, goal, most):
    run = Run(project)
    while run.epoch < most and not (run.epoch % 10 == 0 and not run.fraction and score(run.snapshot()) >= goal):
        run.advance()
    return run.epoch


@pytest.mark.parametrize(
    ("number", "title", "epochs", "low", "high"),
    [
        (1, "Who gets a job?", 60, 0.8, 0.9),
        (1, "y = mx + c", 120, 0.98, 1),
        (1, "A plane", 60, 0.98, 1),
        (2, "A line will do", 50, 0.98, 1),
        (2, "No line will do", 80, 0, 0.65),
        (3, "One line", 80, 0, 0.75),
        (4, "Two inputs", 50, 0.82, 0.88),
        (5, "Real flowers", 40, 0.94, 1),
        (7, "Find the 51 numbers", 120, 0.85, 0.96),
        (8, "Try a curve", 80, 0.9, 0.95),
        (10, "Too deep?", 80, 0.4, 0.6),
        (10, "A steeper slope", 100, 0.97, 1),
        (11, "Will training find it?", 200, 0.5, 0.92),
        (11, "Room to spare", 150, 0.95, 1),
    ],
)
def test_a_score_holds_from_other_seeds_and_after_ten_times_the_training(number, title, epochs, low, high):
    for project in starts(number, title):
        for more in epochs, 9 * epochs:
            assert low <= score(project := trained(project, more)) <= high


def test_two_lines_can_fence_a_band_and_only_three_a_disc():
    assert scores(starts(2, "Two lines", range(10, 16), hidden=(2,)), 300).max() >= 0.98
    one, two, three = (scores(starts(3, "One line", hidden=(width,)), 1000) for width in (1, 2, 3))
    assert one.max() < 0.75 < two.min() and two.max() < 0.9 and np.median(three) > 0.96


def test_each_of_three_neurons_is_needed():
    for project in starts(3, "One line", hidden=(3,)):
        project = trained(project, 300)
        assert all(score(mute(project, neuron, True)) <= 0.9 for neuron in project.network.ids[1])


def test_it_is_the_further_columns_that_lift_the_accuracy():
    for project in starts(4, "Two inputs"):
        three = trained(add_input(trained(project, 50), 2).project, 100)
        six = trained(set_width(three, 0, 6).project, 100)
        assert score(trained(project, 500)) < 0.89 < 0.9 < score(three) < score(six)


def test_a_second_output_moves_nothing_and_a_third_is_learned():
    for project in starts(5, "One output, or two"):
        two = add_output(project := trained(project, 60)).project
        assert score(two) == score(project) and score(trained(add_output(two).project, 150)) >= 0.95


def test_two_sigmoid_outputs_start_with_a_sum_above_one():
    for project in starts(7, "Count a layer"):
        assert project.model.layers == (4, 5, 3, 2) and len(project.split.training) == 8
        assert (project.model.predict_proba(project.data).sum(1) > 1.2).all()


def test_a_bend_lets_the_same_neurons_follow_the_curve():
    bent = [set_activation(trained(project, 80), 1, "relu").project for project in starts(8, "Try a curve")]
    assert scores(bent, 300).min() >= 0.99


def test_more_pieces_fit_better_than_one_ever_does():
    one, eight = (scores(starts(9, "One piece", hidden=(width,)), 1000) for width in (1, 8))
    assert 0.98 < one.max() < 0.99 < eight.min()


def test_the_two_neurons_on_the_wave_are_close_to_the_best_that_two_can_be():
    (project,), rng = starts(9, "A wave", ()), np.random.default_rng(0)
    x, y = project.examples().training.x[:, :1].astype(float), project.examples().training.y[:, 0]

    def misses(w):
        return np.tanh(x * w[:2] + w[2:4]) @ w[4:6] + w[6] - y

    best = 1 - min(2 * least_squares(misses, rng.normal(0, 2, 7), max_nfev=200).cost for _ in range(30)) / len(y)
    assert best - 0.05 < score(trained(project, setup_of(9, "A wave").trained)) and best < 0.9
    assert scores(starts(9, "A wave", hidden=(12,)), 500).min() > 0.965


def test_a_jump_gets_steeper_but_stays_a_slope():
    for project in starts(9, "A jump"):
        early = trained(project, 150)
        rises = [np.diff(each.model.predict([[-0.001], [0.001]]))[0] for each in (early, trained(early, 1500))]
        assert rises[0] < rises[1] < 0.5


def test_wide_gets_there_too_and_deep_in_less_than_half_the_epochs():
    for wide, deep in zip(starts(10, "Wide"), starts(10, "Deep"), strict=True):
        slow, fast = (epochs_until(project, 0.97, 2000) for project in (wide, deep))
        assert score(trained(wide, 200)) < 0.85 and 400 <= slow < 2000 and fast < slow / 2


def test_the_gradient_fades_through_sigmoids_and_not_through_tanh():
    for title, epochs, low, high in ("Too deep?", 80, 300, np.inf), ("A steeper slope", 20, 0.1, 10):
        for project in starts(10, title):
            _, first, *_, last = GradientSizes().of(trained(project, epochs))[-1]
            assert low < last / first < high


def test_three_parameters_beat_those_that_learned_by_heart_and_no_size_does_clearly_better():
    for project in starts(12, "Learning by heart"):
        large = trained(project, 1500).report()
        search = Search(problem_of(project), "tanh", grid(*axes_for(project)), 5, None)
        finish(search.run())
        advice = recommend(search.snapshot())
        assert advice.pick.hidden == () and large.training.value - large.held_out.value > 0.12
        assert finish(search.train(advice.pick)).report.held_out.value > large.held_out.value + 0.02


def test_a_handful_of_neurons_do_the_job_of_sixteen():
    for project in starts(12, "Pruning"):
        step = recommended_step(finish(Pruning(problem_of(trained(project, 100))).run()))
        assert step.neurons <= 5 and score(adopt(project, step.model)) > 0.97


def test_the_learning_rates_do_what_is_said_of_them():
    for project in starts(13, "Steps downhill"):
        runs = {rate: trained(with_settings(project, learning_rate=rate), 100) for rate in (0.005, 0.1, 0.9, 1.2)}
        paths = {rate: path_of(run, usual_pair(run))[0][:-1] for rate, run in runs.items()}
        losses = {rate: run.history.losses[:, 1] for rate, run in runs.items()}
        assert (np.diff(np.hypot(*np.diff(paths[0.1][:20], axis=0).T)) < 0).all()
        assert paths[0.1][-1] == pytest.approx([2, 1], abs=0.05) and losses[0.1][-1] < 0.02 < 1 < losses[0.005][-1]
        assert (np.diff(np.sign(np.diff(paths[0.9][:12, 1]))) != 0).all() and losses[0.9][20] < losses[0.1][20]
        assert (np.diff(losses[1.2]) > 0).all()


def test_training_keeps_the_four_steps_and_cannot_follow_the_last_rise():
    for project in starts(15, "A step"):
        sums = "3x", "3x − 9", "3x + 18", "3x + 9", "2N1 − 2N2 + 2N3 − 2N4 − 1"
        for neuron, text in zip((*project.network.ids[1], *project.network.ids[2]), sums, strict=True):
            project = set_sum(project, neuron, text)
        polished = trained(project, 300)
        (weights, biases), rise = polished.network.matrices[0], polished.model.predict([[4.7], [6.2]])
        assert 0.85 < score(project) < score(polished) and np.diff(rise) < 0.3
        assert -biases / weights == pytest.approx([0, 3, -6, -3], abs=0.5)
