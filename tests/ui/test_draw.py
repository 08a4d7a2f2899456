"""The Draw boundary mode, used with the mouse and the keys."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from nnbuilder.boundary.drawing import Drawing, Stroke
from nnbuilder.project.document import Project
from nnbuilder.project.edits.drawing import with_drawing
from nnbuilder.project.edits.settings import with_settings
from nnbuilder.ui.draw import answer
from nnbuilder.ui.kit.theme import THEME
from tests.boundary.boundaries import WEDGE, ZIGZAG, closed, parity, square, star
from tests.ui.driving import Driver, hover, mouse, stroke

Key = Qt.Key


class Artist(Driver):
    def __init__(self, window, qtbot):
        super().__init__(window, qtbot)
        self.mode = window.context.places.show("draw")
        self.paper, self.deducer = self.mode.plot.viewport(), self.mode.deducer

    @property
    def strokes(self):
        return self.project.drawing.strokes if self.project.drawing else ()

    @property
    def answer(self):
        self.settle()
        return self.deducer.answer

    def settle(self):
        super().settle()
        self.wait(lambda: not self.deducer.is_busy)
        self.window.repaint()

    def at(self, point):
        return self.on_plot(*point, self.mode.plot)

    def tap(self, *points):
        for point in points:
            stroke(self.paper, self.at(point))

    def draw(self, corners):
        """Click each corner, and double-click the last."""
        self.tap(*corners)
        mouse(self.paper, QEvent.Type.MouseButtonDblClick, self.at(corners[-1]))
        mouse(self.paper, QEvent.Type.MouseButtonRelease, self.at(corners[-1]))
        self.settle()

    def drag(self, *points):
        stroke(self.paper, *map(self.at, points))

    def point_at(self, point):
        hover(self.paper, self.at(point))

    def from_menu(self, point, text):
        self.point_at(point)
        place = self.at(point).toPoint()
        QApplication.sendEvent(self.paper, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
        menu = self.mode.plot.context_menu
        next(action for action in menu.actions() if action.text() == text).trigger()
        menu.close()

    def keys(self, *keys):
        for key in keys:
            self.qtbot.keyClick(self.mode.plot, key)


@pytest.fixture
def artist(window, qtbot):
    artist = Artist(window, qtbot)
    artist.sample("zigzag")
    return artist


def test_the_zigzag_drawn_with_the_mouse_is_2_4_2_1_on_the_canvas(artist):
    assert artist.mode.drawing.verdict.text().startswith("No line separates every training row; one line gets")
    artist.draw(ZIGZAG)
    assert artist.mode.drawing.score.text() == "Every training row is right"
    assert "These 2 joins are 2 second-layer neurons" in artist.mode.network.reasons.accessibleDescription()
    artist.click(artist.mode.network.use)
    artist.settle()
    assert artist.canvas.isVisible()
    assert [len(column.nodes) for column in artist.canvas.resting.columns] == [2, 4, 2, 1]
    assert (artist.project.history.epoch, artist.window.context.live.scores.held_out.value) == (0, 1)
    x = square()
    assert ((artist.project.model.predict(x) == "above") == parity(x, ZIGZAG)).all()
    artist.session.undo()
    assert artist.layers == (2, 8, 4, 1)


@pytest.mark.parametrize("button", ["train", "step", "reset"])
def test_the_toolbar_and_the_status_bar_are_about_the_network_on_show(artist, button):
    window = artist.window
    assert window.status.summary.text().startswith("in Build: 2 → 8 → 4 → 1")
    artist.draw(WEDGE)
    assert window.status.summary.text().startswith("2 → 2 → 1") and "2 → 2 → 1" in artist.mode.network.shape.text()
    artist.click(getattr(window.toolbar, button))
    artist.wait(lambda: artist.canvas.isVisible() and (artist.project.history.epoch or button == "reset"))
    assert artist.layers == (2, 2, 1) and window.status.summary.text().startswith("2 → 2 → 1")


def test_pause_pauses_the_canvas_whatever_is_drawn(artist):
    artist.draw(WEDGE)
    artist.window.context.trainer.train()
    artist.window.context.places.show("draw")
    assert artist.window.status.summary.text().startswith("in Build: 2 → 8 → 4 → 1")
    artist.click(artist.window.toolbar.train)
    assert not artist.window.context.trainer.is_running and artist.layers == (2, 8, 4, 1)


def test_no_hidden_layer_is_needed_never_stands_beside_one(artist):
    artist.sample("blobs")
    artist.settle()
    verdict = artist.mode.drawing.verdict
    artist.click(artist.mode.network.from_line)
    assert artist.answer.model.layers == (2, 3) and "no hidden layer is needed" in verdict.text()
    artist.click(artist.mode.drawing.clear)
    artist.draw([(0.1, 0.9), (0.1, 0.1), (0.8, 0.1)])
    assert artist.answer.model.layers == (2, 2, 3) and "no hidden layer" not in verdict.text()


def test_the_smallest_form_is_offered_only_where_there_is_one(artist):
    card = artist.mode.network
    artist.draw(WEDGE)
    assert not card.smallest.isVisible()
    artist.click(artist.mode.drawing.clear)
    artist.draw(ZIGZAG)
    assert card.smallest.isVisible()
    card.smallest.click()
    assert artist.answer.model.layers == (2, 4, 1)
    artist.click(card.use)
    artist.settle()
    assert artist.layers == (2, 4, 1)


def test_mistakes_are_marked_while_a_stroke_is_under_way(artist):
    artist.tap((-0.9, 0.2))
    artist.point_at((0.9, 0.2))
    x1, x2 = (artist.project.data.table[name].values[artist.project.split.training] for name in ("x1", "x2"))
    wrong = (x2 > 0.2) != parity(np.column_stack([x1, x2]), ZIGZAG)
    assert sorted(artist.answer.wrong[:, 0]) == sorted(x1[wrong])
    assert artist.mode.drawing.score.text() == f"{wrong.sum()} of 480 training rows wrong"
    assert artist.strokes == ()


def test_corners_are_dragged_added_and_removed_each_in_one_undo_step(artist):
    artist.draw(WEDGE)
    steps = [artist.strokes]
    artist.drag((0, -0.5), (-0.2, -0.5), (-0.5, -0.6))
    steps.append(artist.strokes)
    artist.drag((0.25, 0.1), (0.3, -0.2), (0.5, -0.3))
    assert np.array(artist.strokes[0].corners) == pytest.approx(
        np.array([(-1, 0.8), (-0.5, -0.6), (0.5, -0.3), (1, 0.8)])
    )
    steps.append(artist.strokes)
    artist.point_at((-0.5, -0.6))
    artist.keys(Key.Key_Delete)
    assert len(artist.strokes[0].corners) == 3
    steps.append(artist.strokes)
    artist.from_menu((1, 0.8), "Close this stroke")
    assert artist.strokes[0].closed
    steps.append(artist.strokes)
    artist.from_menu((0, 0.8), "Remove this stroke")
    assert artist.answer.model is None
    for before in reversed(steps):
        artist.session.undo()
        assert artist.strokes == before


def test_the_network_follows_a_corner_in_mid_drag_and_escape_puts_it_back(artist):
    artist.draw(WEDGE)
    before = artist.strokes
    mouse(artist.paper, QEvent.Type.MouseButtonPress, artist.at((0, -0.5)))
    hover(artist.paper, artist.at((0, 0.8)))
    assert artist.answer.model.layers == (2, 1)
    artist.keys(Key.Key_Escape)
    mouse(artist.paper, QEvent.Type.MouseButtonRelease, artist.at((0, 0.8)))
    assert (artist.answer.model.layers, artist.strokes, artist.mode.pen.draft) == ((2, 2, 1), before, None)


def test_random_use_breaks_nothing(artist):
    rng = np.random.default_rng(0)
    keys = [Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_N, Key.Key_C, Key.Key_Left, Key.Key_Up]

    def somewhere():
        return artist.at(rng.integers(-3, 4, 2) * 0.4)

    actions = [
        lambda: mouse(artist.paper, QEvent.Type.MouseButtonPress, somewhere()),
        lambda: mouse(artist.paper, QEvent.Type.MouseButtonRelease, somewhere()),
        lambda: hover(artist.paper, somewhere()),
        lambda: stroke(artist.paper, somewhere()),
        lambda: stroke(artist.paper, somewhere(), somewhere(), somewhere()),
        lambda: artist.keys(*(keys[index] for index in rng.integers(len(keys), size=3))),
        lambda: rng.choice([artist.session.redo, artist.mode.network.smallest.click])(),
        lambda: artist.strokes and artist.session.undo(),
    ]
    for step in range(150):
        rng.choice(actions)()
        if step % 10 == 0:
            assert artist.answer.drawing == artist.mode.pen.preview
        assert all(len(each.corners) > 1 for each in artist.strokes)


def test_undo_takes_back_a_corner_and_the_stroke_goes_on(artist):
    artist.tap(*ZIGZAG[:3], (0.9, -0.9))
    artist.session.undo()
    artist.draw(ZIGZAG[3:])
    assert np.array(artist.strokes[0].corners) == pytest.approx(np.array(ZIGZAG))


def test_a_shape_closes_on_its_first_corner_or_when_its_ends_are_dragged_together(artist):
    artist.sample("ring")
    corners = star([0.65] * 5)
    artist.draw(closed(corners))
    assert (artist.strokes[0].closed, artist.mode.pen.draft, artist.answer.model.layers) == (True, None, (2, 5, 1))
    artist.from_menu(corners[1], "Open this stroke")
    artist.drag(corners[-1], corners[0])
    assert artist.answer.model.layers == (2, 4, 1)


def test_freehand_becomes_a_few_lines_and_the_slider_says_how_few(artist):
    artist.sample("ring")
    slider = artist.mode.drawing.lines
    assert not slider.isVisible()
    artist.drag(*star([0.58] * 80), *star([0.58] * 80)[:3])
    assert artist.strokes[0].closed
    assert 5 <= slider.value() == artist.answer.model.layers[1] <= 9
    first = slider.value()
    slider.setValue(1)
    assert artist.answer.model.layers == (2, 3, 1)
    slider.setValue(12)
    assert artist.answer.model.layers == (2, 12, 1)
    for _ in range(2):
        artist.session.undo()
    assert slider.isVisible()
    assert slider.value() == first


def test_an_unsteady_click_is_still_a_click(artist):
    stroke(artist.paper, artist.at((0, 0)), artist.at((0, 0)) + QPointF(5, 2))
    assert len(artist.mode.pen.draft.corners) == 1


def test_a_segment_drawn_nearly_in_line_shares_a_neuron(artist):
    artist.sample("xor")
    artist.draw([(-0.9, 0), (-0.3, 0.005)])
    artist.draw([(0.3, -0.006), (0.9, 0.004)])
    artist.draw([(0, -0.9), (0.004, 0.9)])
    assert artist.answer.model.layers == (2, 2, 2, 1)
    assert "share a neuron" in artist.answer.reasons[0].text


def test_clicking_a_regions_tag_changes_its_class(artist):
    artist.sample("xor")
    artist.draw([(-0.9, 0), (0.9, 0)])
    artist.draw([(0, -0.9), (0, 0.9)])
    chip = next(area.chip for area in artist.answer.areas if (area.chip > 0).all())
    artist.tap(chip)
    assert artist.answer.model.layers == (2, 2, 1)
    assert artist.answer.model.predict([(0.2, 0.2), (-0.2, -0.2)]).tolist() == ["B", "A"]
    artist.from_menu((0.8, 0.2), "Make this region A")
    assert artist.answer.model.layers == (2, 2, 2, 1)
    assert artist.project.drawing.choices == ()


def test_pointing_lights_the_same_neuron_everywhere(artist):
    artist.draw(ZIGZAG)
    ids, card = artist.answer.model.network.ids, artist.mode.network
    for point, node in [((-0.25, -0.05), ids[1][1]), ((0.55, 0.1), ids[2][1]), ((0.8, -0.8), None)]:
        artist.point_at(point)
        assert artist.deducer.lit == node
    unlit = artist.mode.plot.grab().toImage()
    hover(card.diagram, card.diagram.diagram.layout.nodes[ids[2][0]].box.center())
    assert artist.deducer.lit == ids[2][0]
    assert artist.mode.plot.grab().toImage() != unlit
    hover(card.reasons, card.reasons.tags[3].box.center())
    assert artist.deducer.lit == ids[1][3]
    artist.qtbot.keyClick(card.reasons, Key.Key_Right)
    assert artist.deducer.lit == ids[2][0]
    assert [tag.color for tag in card.reasons.tags[:4]] == [artist.answer.line_of[0, n].color for n in range(4)]


def test_the_keys_alone_draw_and_edit(artist):
    artist.sample("wedge")
    left, right, up, down, enter = Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Return
    artist.keys(*[left, up] * 9, enter, *[right] * 9, *[down] * 16, enter, *[right] * 9, *[up] * 16, enter, enter)
    assert (artist.answer.model.layers, artist.mode.pen.draft) == ((2, 2, 1), None)
    before = artist.strokes[0].corners
    artist.keys(Key.Key_N, Key.Key_N, enter, down, down, enter)
    after = artist.strokes[0].corners
    assert (after[0], after[2]) == (before[0], before[2])
    assert after[1][1] < before[1][1]
    artist.keys(*[up] * 6)
    artist.settle()
    artist.keys(Key.Key_C)
    assert artist.answer.model is None
    artist.keys(Key.Key_N, Key.Key_Delete)
    assert artist.strokes[0].corners == after[1:]


def test_useless_drawings_get_a_message(artist):
    problem = artist.mode.network.problem
    artist.draw([(0, 0)])
    assert "lone point" in artist.session.notice.text
    assert artist.strokes == ()
    artist.draw([(-0.9, -0.9), (0.9, -0.9)])
    artist.draw(closed([(-0.2, -0.8), (0.2, -0.8), (0, -0.6)]))
    assert problem.isVisible()
    assert "nothing" in problem.text()
    many = Drawing(("x1", "x2"), (Stroke(tuple(star([0.9] * 201)), closed=True),))
    artist.session.apply("Draw", lambda project: with_drawing(project, many))
    artist.settle()
    assert "limit is 200 lines" in problem.text()
    assert not artist.mode.network.use.isVisible()


def test_a_softened_offset_drawing_is_refined_by_training(artist):
    artist.draw(np.add(ZIGZAG, (0.1, -0.2)))
    artist.click(artist.mode.network.use)
    artist.settle()
    drawn = artist.window.context.live.scores.held_out.value
    artist.full_speed()
    artist.remedy("Soften")
    artist.wait(lambda: artist.window.context.trainer.state == "settled")
    artist.settle()
    assert artist.window.context.live.scores.held_out.value >= drawn + 0.05


def test_train_on_the_drawn_network_offers_to_soften_it(artist):
    artist.draw(ZIGZAG)
    artist.click(artist.mode.network.use)
    artist.settle()
    artist.click(artist.window.toolbar.train)
    artist.remedy("Make it trainable")
    artist.wait(lambda: artist.project.history.epoch)
    artist.window.context.trainer.pause()
    artist.settle()
    assert artist.window.context.live.scores.training.value > 0.95


def test_training_from_random_weights_keeps_only_the_shape(artist):
    artist.draw(ZIGZAG)
    artist.click(artist.mode.network.restart)
    artist.wait(lambda: artist.project.history.epoch)
    assert artist.layers == (2, 4, 2, 1)
    assert artist.project.history.losses[0, 1] > 0.4


def test_separable_classes_start_from_their_lines(artist):
    artist.sample("blobs")
    assert "no hidden layer is needed" in artist.mode.drawing.verdict.text()
    artist.click(artist.mode.network.from_line)
    assert (artist.answer.model.layers, len(artist.answer.wrong)) == ((2, 3), 0)
    artist.mode.network.smallest.click()
    assert artist.answer.model.layers == (2, 3)


def test_other_columns_in_their_own_units(artist):
    artist.sample("placement")
    across, up = artist.mode.drawing.columns
    artist.draw([(8.5, 85), (5.5, 135)])
    wrong = len(artist.answer.wrong)
    artist.choose(across, "iq")
    assert (artist.answer.model.columns, len(artist.answer.wrong)) == (("iq", "cgpa"), wrong)
    artist.choose(up, "internship")
    assert artist.strokes == ()
    artist.settle()
    artist.remedy("Undo")
    assert artist.answer.model.layers == (2, 1)


def test_data_that_cannot_be_drawn_on_says_why(artist):
    artist.tap((0, 0), (0.5, 0.5))
    artist.sample("parabola")
    assert "number to predict" in artist.mode.obstacle.text()
    artist.session.open(Project())
    assert "no data" in artist.mode.obstacle.text()
    artist.click(artist.mode.try_sample)
    artist.settle()
    artist.draw(ZIGZAG)
    artist.session.apply("Hold out more", lambda project: with_settings(project, held_out=0.5))
    THEME.choose("Dark")
    try:
        assert artist.answer.lines[0].color == THEME.colors.neurons[0]
        assert len(artist.deducer.board.plane.rows) == 300
    finally:
        THEME.choose("Light")


def test_the_window_does_not_wait_for_the_deduction(artist, monkeypatch):
    gate, work_out = threading.Event(), answer.work_out
    monkeypatch.setattr(answer, "work_out", lambda *arguments: gate.wait(30) and work_out(*arguments))
    artist.tap(*ZIGZAG)
    artist.keys(Key.Key_Return)
    artist.wait(lambda: artist.mode.network.shape.text() == "Working it out…")
    assert len(artist.strokes[0].corners) == 5
    gate.set()
    assert artist.answer.model.layers == (2, 4, 2, 1)
