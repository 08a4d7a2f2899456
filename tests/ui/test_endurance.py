"""Random actions on the real window. A seed fixes the choices; what training has reached by then varies."""

import gc
import os
import threading
from dataclasses import replace

import numpy as np
import pytest

from nnbuilder.project.edits.shape import move_node
from nnbuilder.ui.kit.theme import THEME
from nnbuilder.ui.state.live import STALE_MILLISECONDS
from tests.ui.faults import no_faults
from tests.ui.monkey import Monkey

FIRST_SEED = int(os.environ.get("NNBUILDER_SEED", "0"))
WINDOWS = int(os.environ.get("NNBUILDER_WINDOWS", "2"))
ACTIONS = int(os.environ.get("NNBUILDER_ACTIONS", "250"))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + WINDOWS))
def test_random_actions_break_nothing(window, qtbot, tmp_path, request, monkeypatch, seed):
    request.addfinalizer(lambda: THEME.choose("Light"))
    monkey = Monkey(window, qtbot, tmp_path, seed, monkeypatch)
    with no_faults(monkey.story):
        monkey.start_training()
        for count in range(ACTIONS):
            monkey.act()
            if count % 20 == 0:
                gc.collect(1)
        monkey.rest()
        monkey.undo_everything()
        monkey.start_training()
        monkey.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "nnbuilder worker"]


def test_a_refused_edit_leaves_the_scores_up(user):
    user.drop("input", user.layer_end(1))
    assert user.session.notice
    user.qtbot.wait(2 * STALE_MILLISECONDS)
    assert "accuracy" in user.window.build.regions.scores.held_out.text()


def test_a_run_for_data_that_is_gone_stops_before_its_page_redraws(user):
    user.sample("wave")
    page = user.window.context.places.show("size.ranges")
    page.run()
    user.window.files.close_data()
    assert not page.is_running and page.message.isVisible()


def test_an_edit_whose_weights_would_overflow_is_refused(user):
    def with_huge_weights(project):
        network = project.network
        huge = tuple(np.full_like(matrix, 1e200) for matrix in network.matrices)
        return project.with_weights(replace(network, matrices=huge, activations=("linear", "linear", "sigmoid")))

    user.session.apply("Blow up", with_huge_weights)
    before = user.project
    assert not user.session.commit(lambda project: move_node(project, 2, 0, 1, 0))
    assert user.project is before and "too large" in user.session.notice.text
