"""Every lesson, played through the window: a check fails until its action is done, and the text is then true."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt

from nnbuilder import limits
from nnbuilder.explain.equations import collapsed, collapsed_equations
from nnbuilder.lessons.catalog import course
from nnbuilder.ui.shell.sidebar.training_panel import TrainingPanel
from tests.boundary.boundaries import WEDGE, ZIGZAG
from tests.ui.driving import Driver, mouse, stroke
from tests.ui.files import entries, pick


class Learner(Driver):
    """A script does a step's action, yields until the check is met, and asserts what the step then says."""

    @property
    def accuracy(self):
        return self.window.context.live.scores.training.value

    @property
    def held_out(self):
        return self.window.context.live.scores.held_out.value

    @property
    def mode(self):
        return self.window.modes[self.window.toolbar.modes.current].content

    @property
    def page(self):
        return self.mode.pages[self.mode.switch.current].content

    @property
    def player(self):
        return self.window.lessons.player

    def go(self):
        self.click(self.window.toolbar.train)

    def add(self, kind, level, count=1):
        for _ in range(count):
            self.drop(kind, self.layer_end(level))

    def answer(self, number):
        self.type(self.player.panel.answer, number + 1)
        assert not self.player.sitting.visit.is_done
        self.type(self.player.panel.answer, f"{number:,}")

    def draw(self, corners):
        self.wait(lambda: not self.mode.deducer.is_busy)
        self.window.repaint()
        paper, places = self.mode.plot.viewport(), [self.on_plot(*each, self.mode.plot) for each in corners]
        for place in places:
            stroke(paper, place)
        mouse(paper, QEvent.Type.MouseButtonDblClick, places[-1])
        mouse(paper, QEvent.Type.MouseButtonRelease, places[-1])

    def use_drawing(self):
        self.wait(self.mode.network.use.isVisible)
        self.click(self.mode.network.use)

    def tab(self, title):
        return self.window.context.places.show(title)


def one_neuron(you):
    yield you.go()
    assert you.accuracy > 0.8 and you.project.model.parameters == 3
    yield
    you.window.repaint()
    (first, second), (across, up, bias) = you.project.model.inputs, you.project.network.matrices[0][:, 0]
    on_line = first.mean - bias / across * first.scale
    assert up > 0
    yield stroke(you.window.build.regions.plot.viewport(), *(you.on_plot(on_line + d, second.mean) for d in (0, 1, 2)))
    yield
    yield you.go()
    yield
    yield you.go()
    assert you.project.model.predict([[0], [1]]).ravel() == pytest.approx([1, 3], abs=0.1)
    yield
    yield you.go()
    assert you.project.model.predict([[0, 0], [1, 0], [0, 1]]).ravel() == pytest.approx([1, 4, -1], abs=0.15)


def not_enough(you):
    yield you.go()
    yield
    yield you.go()
    assert you.accuracy < 0.65
    yield
    you.drop("hidden", you.gap(1))
    you.add("hidden", 1)
    yield you.go()


def adds_a_line(you):
    yield you.go()
    assert you.accuracy < 0.75
    for lowest, highest in (0.75, 0.9), (0.94, 1):
        yield
        you.add("hidden", 1)
        yield you.go()
        assert lowest <= you.accuracy <= highest
    yield
    stroke(you.canvas, you.node(1, 1))
    tab = you.tab("build.neuron")
    you.wait(lambda: tab.node == you.window.context.selection.selected)
    yield tab.mute.click()


def third_input(you):
    yield you.go()
    assert you.accuracy == pytest.approx(0.85, abs=0.025)
    yield
    you.add("input", 0)
    yield you.go()
    regions = you.window.build.regions
    assert you.accuracy > 0.9 and regions.view == "build.solid" and you.project.model.columns[2] == "marks_12th"
    yield
    yield you.click(regions.switch.buttons["build.flat"])
    yield
    you.add("input", 0, 3)
    yield you.go()
    assert regions.view == "build.flat"


def more_classes(you):
    before = you.accuracy
    yield you.add("output", 1)
    assert you.accuracy == before and you.project.network.activations == ("softmax",)
    yield
    you.add("output", 1)
    yield you.go()
    assert len(you.project.data.classes) == 3
    yield
    you.go()
    yield you.tab("build.metrics")
    assert you.layers[::2] == (4, 3) and you.held_out > 0.85


def drawn_boundary(you):
    yield you.draw(WEDGE)
    yield
    yield you.use_drawing()
    assert you.project.history.epoch == 0 and you.accuracy > 0.98
    yield
    yield you.draw(ZIGZAG)
    yield
    you.wait(lambda: you.mode.network.smallest.isVisible() and you.mode.network.smallest.isEnabled())
    yield you.mode.network.smallest.click()


def counting(you):
    sizes = [matrix.size for matrix in you.project.network.matrices]
    assert you.layers == (4, 5, 3, 2) and sizes == [25, 18, 8]
    assert all(((matrix >= 0) & (matrix <= 1)).all() for matrix in you.project.network.matrices)
    yield you.answer(sizes[0])
    yield
    yield you.answer(sum(sizes))
    yield
    for _ in range(4):
        you.click(you.tab("build.forward").next)
    yield
    yield
    tab = you.tab("build.matrices")
    yield
    you.wait(lambda: all(shape in tab.summary.text() for shape in ("4×8", "5×8", "3×8", "2×8")))
    yield
    yield you.go()
    assert you.accuracy == pytest.approx(0.9, abs=0.06)
    yield
    yield you.answer(limits.count_parameters((32 * 32 * 3, 100)) - 100)


def activations(you):
    yield you.answer(round(you.project.model.predict([[1, 2]])[0]))
    assert collapsed_equations(you.project.model)[0] == "y = 5·x1 + 3·x2 + 2"
    yield
    yield you.go()
    model, rows = you.project.model, [[0], [2], [5]]
    assert model.predict(rows) == pytest.approx(collapsed(model).predict(rows), abs=1e-3) and you.accuracy < 0.95
    yield
    you.choose(you.canvas.headers[1].activation, "ReLU")
    yield you.go()


def any_curve(you):
    def rise():
        return np.diff(you.project.model.predict([[-0.005], [0.005]]).ravel())[0]

    yield you.go()
    assert you.accuracy < 0.99
    for width, before in (8, 0.99), (12, 0.9):
        yield
        assert you.accuracy < before
        you.type(you.canvas.headers[1].width_field, width)
        yield you.go()
    yield
    yield you.go()
    assert rise() < 0.6
    yield
    you.type(you.page.field, 0)
    you.wait(lambda: not you.page.is_running and you.page.conclusion.button.isVisible())
    yield you.click(you.page.conclusion.button)
    assert rise() > 0.85


def wide_or_deep(you):
    yield you.go()
    assert you.accuracy < 0.85
    yield
    yield you.go()
    wide = you.project.history.epoch
    yield
    yield you.go()
    assert wide > 400 and you.project.history.epoch < wide / 2
    yield
    assert you.held_out > 0.9
    stroke(you.canvas, you.node(2, 0))
    sheet = you.window.build.dimensions.pad.sheet
    yield stroke(sheet, *(sheet.area.center() + QPointF(0, down) for down in (-30, 0, 30)))
    yield
    yield you.go()
    assert you.accuracy < 0.6
    yield
    yield (tab := you.tab("build.learning"))
    you.wait(tab.verdict.text)
    assert int(tab.verdict.text().split()[0].replace(",", "")) > 1000 and "smaller" in tab.verdict.text()
    yield
    yield you.go()


def representing(you):
    yield you.use_drawing()
    assert you.accuracy == 1
    yield
    yield you.go()
    assert you.accuracy < 0.9
    yield
    yield you.click(you.page.run_button)
    assert you.page.successes <= 5
    yield
    yield you.click(you.page.run_button)


def too_many(you):
    assert (you.project.model.parameters, len(you.project.split.training)) == (1185, 80)
    yield you.go()
    overfitted = you.held_out
    yield
    yield you.click(you.page.run_button)
    assert you.page.conclusion.headline.text() == "Recommended: 2 → 1"
    yield
    you.click(you.page.conclusion.button)
    you.wait(lambda: you.layers == (2, 1))
    yield you.tab("results")
    assert (you.held_out, overfitted) == pytest.approx((0.86, 0.81), abs=0.015)
    yield
    you.click(you.page.run_button)
    you.wait(lambda: you.page.is_complete)
    yield you.click(you.page.conclusion.button)
    assert you.held_out > 0.95


def descent(you):
    def steps(count):
        for epoch in range(1, count + 1):
            you.click(you.window.toolbar.step)
            you.wait(
                lambda epoch=epoch: you.project.history.epoch == epoch and not you.window.context.trainer.is_running
            )

    tab, rate = you.tab("build.learning"), you.window.findChild(TrainingPanel).controls["learning_rate"]
    you.wait(lambda: tab.surface.relief)
    yield stroke(tab.surface.viewport(), you.on_plot(-2, -2, tab.surface), you.on_plot(2, 1, tab.surface))
    yield
    yield steps(5)
    yield
    yield you.go()
    for typed in 0.005, 0.9:
        yield
        you.window.toolbar.pace.setValue(you.window.toolbar.pace.maximum() // 2)
        you.type(rate, typed)
        yield you.go()
    yield
    you.type(rate, 1.2)
    yield steps(5)


def backpropagation(you):
    tab = you.tab("build.forward")

    def onward(count):
        for _ in range(count):
            you.click(tab.next)

    def sheet():
        you.wait(lambda: tab.feed.is_current)
        return [tab.sheet.text(row) for row in range(tab.sheet.length)]

    yield onward(3)
    assert sheet()[1].startswith("loss: (6 − 5)² = 1")
    yield
    yield you.answer(2)
    yield
    yield onward(1)
    assert sheet() == ["δ y: 2 × (6 − 5) = 2", "N1 → y: 3 × 2 = 6", "bias of y: 1 × 2 = 2"]
    for answer in 4, 8:
        yield
        yield you.answer(answer)
    yield
    yield onward(2)
    assert sheet()[0] == "x → N1: 1 − 0.01 × 8 = 0.92" and "Loss 1 → 0.1697" in tab.caption.text()
    yield
    yield you.go()


def bumps(you):
    def give(level, index, text):
        stroke(you.canvas, you.node(level, index))
        stroke(equation := you.tab("build.neuron").equation, QPointF(90, 10))
        you.type(equation.field, text)

    yield give(1, 0, "3x")
    yield
    yield give(1, 1, "3x - 9")
    yield
    yield give(2, 0, "N1 - N2")
    assert you.project.model.predict([[-2], [1.5], [5]]) == pytest.approx([0, 1, 0], abs=0.03)
    yield
    give(1, 2, "3x + 18")
    give(1, 3, "3x + 9")
    yield give(2, 0, "N1 - N2 + N3 - N4")
    yield
    yield give(2, 0, "2N1 - 2N2 + 2N3 - 2N4 - 1")
    yield
    yield you.go()


SCRIPTS = [one_neuron, not_enough, adds_a_line, third_input, more_classes, drawn_boundary, counting, activations]
SCRIPTS += [any_curve, wide_or_deep, representing, too_many, descent, backpropagation, bumps]


@pytest.mark.parametrize(("number", "script"), list(enumerate(SCRIPTS, 1)), ids=[each.__name__ for each in SCRIPTS])
def test_a_lesson_plays_as_it_says(window, qtbot, number, script):
    assert len(SCRIPTS) == len(course())
    you, menu = Learner(window, qtbot), window.lessons.menu
    window.toolbar.pace.setValue(window.toolbar.pace.maximum() - 2)
    pick(menu, f"{number}. ")
    you.settle()
    sitting, playing = you.player.sitting, script(you)
    for index, step in enumerate(sitting.lesson.steps):
        you.settle()
        you.player.check()
        assert sitting.index == index and not sitting.visit.is_done, step.title
        assert not any(finding.is_met for finding in you.player.findings()), step.title
        next(playing)
        try:
            qtbot.waitUntil(lambda: sitting.visit.is_done, timeout=30_000)
        except qtbot.TimeoutError:
            pytest.fail(f"{step.title}: {you.player.findings()}")
        you.settle()
        assert you.player.panel.then.isVisible() and window.size().toTuple() == (1280, 720)
        next(playing, None)
        if index < len(sitting.lesson.steps) - 1:
            you.key(Qt.Key.Key_F8)
    assert next(playing, "ended") == "ended"
    assert f"{number}. {sitting.lesson.title}  ✓" in entries(menu)
