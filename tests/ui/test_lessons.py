"""What every lesson promises: no lost work, no nagging, and the controls back at the end."""

from pathlib import Path

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.vocabulary import CONTROLS, FRESH_VIEWS, VIEWS
from tests.ui.files import Answer, answering, pick, step

EXAMPLE = Path(__file__).parents[2] / "resources/lessons/seedlings.toml"


@pytest.fixture
def lessons(window):
    return window.lessons


def test_unsaved_work_is_asked_about_and_undo_brings_it_back(user, lessons):
    step(user)
    mine = user.project
    with answering(user, Answer.Cancel):
        lessons.open(course()[0])
    assert user.project is mine and lessons.player.sitting is None
    with answering(user, Answer.Discard):
        lessons.open(course()[0])
    user.session.undo()
    assert user.project is mine and lessons.player.findings()[-1].text.startswith("Other data")


def test_a_teachers_lesson_plays_without_questions(user, lessons):
    player = lessons.player
    with answering(user, EXAMPLE):
        pick(lessons.menu, "Open a lesson")
    user.drop("hidden", user.gap(1))
    assert user.layers == (2, 1)
    user.train(epochs=60)
    user.wait(lambda: player.sitting.visit.is_done)
    trained = user.project
    with answering(user):
        player.next()
        user.type(player.panel.answer, 2)
        player.next()
    user.drop("hidden", user.gap(1))
    user.type(user.canvas.headers[1].width_field, 4)
    user.window.context.trainer.train()
    user.wait(lambda: player.sitting.visit.is_done)
    with answering(user):
        player.back()
        assert user.project is trained and all(player.sitting.done)
        player.back()
        player.restart()
    assert not user.project.learned and not player.sitting.visit.is_done


def test_every_hidden_control_comes_back(user, window, lessons):
    def shown():
        parts = {part for kind in (QWidget, QAction) for part in window.findChildren(kind) if part.isVisible()}
        return parts | {index for index in range(tabs.count()) if tabs.isTabVisible(index)}

    tabs, hiding = window.build.tabs, window.context.hiding
    before = shown()
    for name in CONTROLS.values():
        hiding.hide([name])
        assert before - shown(), name
        hiding.hide([])
        window.context.places.show("build.neuron")
        assert not before - shown(), name


def test_every_view_that_a_lesson_can_name_is_shown_and_reported(user, window):
    user.sample("digits")
    for place in VIEWS.values():
        window.context.places.show(FRESH_VIEWS.get(place, place))
        assert place in window.context.facts.now()


def test_the_panel_shares_the_sidebars_column_until_there_is_room_and_text_stays_text(user, window, lessons, tmp_path):
    path, words = tmp_path / "odd.toml", "<b>" + "x" * 900
    path.write_text(f'title = "R&D"\n[[step]]\ntitle = "<i>"\ntext = "{words}"\nsetup.sample = "ring"')
    sidebar, panel, before = window.sidebar, lessons.player.panel, window.sidebar.geometry()
    lessons.open(path)
    user.settle()
    assert panel.text.text() == words and panel.text.textFormat() == Qt.TextFormat.PlainText
    user.wait(lambda: panel.x() == sidebar.x() and panel.y() > sidebar.y())
    assert window.size().toTuple() == (1280, 720)
    window.resize(1920, 1080)
    user.wait(lambda: panel.y() == sidebar.y() and panel.x() != sidebar.x())
    window.resize(1280, 720)
    user.wait(lambda: window.width() == 1280)
    user.click(panel.next)
    user.wait(lambda: not panel.isVisible() and sidebar.isVisible() and sidebar.size() == before.size())


def test_a_count_that_is_asked_for_is_not_on_the_canvas(user, lessons):
    def footer():
        panel = user.canvas.resting.columns[1].panel.toRect()
        image = user.canvas.grab(QRect(panel.left() + 10, panel.bottom() - 18, panel.width() - 20, 14)).toImage()
        return {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}

    lessons.open(course()[6])
    user.settle()
    assert len(footer()) == 1
    lessons.player.close()
    assert len(footer()) > 1


def test_a_field_that_a_lesson_hides_does_not_pass_a_tab_to_the_canvas(user, lessons):
    user.window.activateWindow()
    (field := user.window.sidebar.training.controls["learning_rate"]).setFocus()
    user.wait(field.hasFocus)
    lessons.open(course()[14])
    user.settle()
    assert not field.isVisible() and user.window.context.selection.selected is None
