"""A lesson's progress is saved, resumed, recovered and marked."""

import csv
import io
import random
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
from PySide6.QtCore import Qt

from nnbuilder.__main__ import main
from nnbuilder.errors import Refusal
from nnbuilder.formats.project.file import load_with_homework, save_project
from nnbuilder.lessons.catalog import course
from nnbuilder.lessons.file import load_lesson
from nnbuilder.lessons.marking import marks
from nnbuilder.project.edits.runs import rename_run
from nnbuilder.project.edits.settings import reset
from nnbuilder.project.homework import Proof
from nnbuilder.project.kept import KeptSearch
from nnbuilder.sizing.candidates import Candidate
from nnbuilder.ui.files.spare_copies import SpareCopy
from tests.ui.driving import Driver
from tests.ui.files import Answer, answering, open_file, plants, press, save_as

LESSON = """
title = "Plants"
[[step]]
title = "Read"
setup = { table = "plants.csv", hidden = [] }
[[step]]
title = "=Count"
do = "How many?"
hint = "<b>Three"
check.answer = 3
[[step]]
title = "Train"
check.hidden_layers = 0
check.accuracy.at_least = 0.7
check.epoch.at_least = 20
[[step]]
title = "Again"
setup = { table = "plants.csv", hidden = [2], trained = 2 }
check.showing = "Matrices"
"""


@pytest.fixture
def lesson(tmp_path):
    (folder := tmp_path / "teacher").mkdir()
    plants(folder / "plants.csv")
    (path := folder / "plants.toml").write_text(LESSON)
    return path


@pytest.fixture
def player(user, window, lesson):
    """In the third step, with two done."""
    window.lessons.open(lesson)
    user.settle()
    player = window.lessons.player
    player.next()
    user.type(player.panel.answer, 3)
    player.next()
    user.settle()
    return player


def finish_training(user, player):
    user.full_speed()
    user.window.context.trainer.train()
    user.wait(lambda: player.sitting.visit.is_done)
    user.settle()


def marked(capfd, *arguments):
    status = main(["mark", *map(str, arguments)])
    out, err = capfd.readouterr()
    return status, list(csv.reader(io.StringIO(out))), err


def test_a_saved_lesson_resumes_elsewhere_without_its_files(user, player, lesson, open_window, qtbot, tmp_path):
    user.window.context.trainer.step()
    user.wait(lambda: user.project.history.epoch == 1)
    save_as(user, path := tmp_path / "mine.nnb")
    shutil.rmtree(lesson.parent)
    you = Driver(open_window(), qtbot)
    open_file(you, path)
    you.wait(lambda: you.window.lessons.player.sitting)
    again, saving = you.window.lessons.player, you.window.files.saving
    assert (again.sitting.index, again.sitting.done) == (2, [True, True, False, False])
    assert you.project.history.epoch == 1 and not saving.is_unsaved
    with answering(you):
        again.restart()
        assert you.project.history.epoch == 0
        finish_training(you, again)
        again.next()
        you.settle()
        assert you.layers[1] == 2 and you.project.history.epoch == 2 and saving.is_unsaved
        press(you, Qt.Key.Key_S)
    assert marks(again.sitting.lesson, load_with_homework(path)[1]) == [True, True, True, False]


def test_progress_is_never_dropped_unasked(user, player, tmp_path):
    saving = user.window.files.saving
    assert not user.project.learned and saving.is_unsaved
    with answering(user, Answer.Cancel):
        user.window.lessons.open(course()[0])
    with answering(user, Answer.Cancel):
        assert not user.window.close()
    player.close()
    with answering(user, Answer.Cancel):
        user.sample("ring")
    save_as(user, path := tmp_path / "closed.nnb")
    user.window.files.open(str(path))
    user.wait(lambda: user.session.notice and "lesson" in user.session.notice.text)
    assert player.sitting is None
    user.remedy("Go back")
    assert player.sitting.index == 2 and player.sitting.done[:2] == [True, True]


def test_work_in_a_step_that_was_skipped_is_not_dropped_unasked(user, window, lesson):
    window.lessons.open(lesson)
    user.settle()
    window.context.trainer.step()
    user.wait(lambda: user.project.history.epoch == 1)
    for _ in range(3):
        window.lessons.player.next()
        user.settle()
    assert window.lessons.player.sitting.done == [True, False, False, False]
    with answering(user, Answer.Cancel):
        assert not window.close()


def test_a_spare_copy_holds_the_progress(user, player):
    homework, copy = player.sitting.homework, SpareCopy()
    for project in user.project, replace(user.project, learned=True):
        copy.write(project, homework, "plants", None, "")
        assert copy.read()[0].learned == project.learned and copy.read()[1].visits[1].proof.seen["answer"] == 3
    copy.remove()


def test_a_spare_copy_holds_the_runs_and_the_search(user, player):
    finish_training(user, player)
    named, copy = rename_run(user.project, None, "First"), SpareCopy()
    searched = replace(
        named, search=KeptSearch(named.model, named.settings, "tanh", 5, None, 9, (Candidate((), 5),), 0)
    )
    for project in user.project, named, reset(named), searched, reset(searched):
        copy.write(project, None, "plants", None, "")
        read = copy.read()[0]
        assert [run.name for run in read.runs] == [run.name for run in project.runs]
        assert (read.learned, read.search is None) == (project.learned, project.search is None)
    copy.remove()


def test_a_finished_step_stays_finished_after_a_change_in_the_one_before(user, player):
    finish_training(user, player)
    finished = user.project
    player.back()
    user.window.context.trainer.step()
    user.wait(lambda: user.project.history.epoch == 1)
    player.next()
    assert user.project is finished and marks(player.sitting.lesson, player.sitting.homework)[2]


def test_a_step_that_was_left_remembers_going_back_to_its_best_weights(user, player, tmp_path):
    finish_training(user, player)
    settled = replace(user.project, history=user.project.history.settled(3))
    homework = replace(player.sitting.homework.with_visit(left=settled), is_open=False)
    save_project(user.project, path := tmp_path / "mine.nnb", homework=homework)
    assert load_with_homework(path)[1].visits[2].left.history.best_epoch == 3


def test_a_hint_waits_to_be_asked_for_and_a_sum_is_no_answer(user, player):
    player.back()
    player.restart()
    panel = player.panel
    assert not panel.hint.isVisible()
    user.click(panel.ask_hint)
    assert panel.hint.isVisible() and panel.hint.text() == "<b>Three" and not panel.ask_hint.isVisible()
    user.type(panel.answer, "2+1")
    assert [each.text for each in player.findings()] == ["Work it out to one number."]


def test_marking_checks_the_saved_work_and_not_the_ticks(user, player, lesson, tmp_path, capfd):
    (folder := tmp_path / "class").mkdir()
    homework = player.sitting.homework
    save_project(user.project, folder / "a.nnb", homework=homework)
    save_project(user.project, folder / "b.nnb", homework=homework.with_visit(proof=Proof(user.project, {"a": 1})))
    finish_training(user, player)
    player.next()
    user.settle()
    user.window.context.places.show("build.matrices")
    user.wait(lambda: all(player.sitting.done))
    save_as(user, folder / "c.nnb")
    save_project(user.project, folder / "d.nnb")
    status, rows, err = marked(capfd, lesson, folder)
    assert status == 0 and rows[0] == ["project", "1. Read", "2. =Count", "3. Train", "4. Again"]
    assert [(Path(name).stem, "".join(cells)) for name, *cells in rows[1:]] == list(
        zip("abcd", ["1100", "1100", "1111", "0000"], strict=True)
    )
    assert "d.nnb: It was not saved during a lesson" in err

    changes = {"answer = 3": "answer = 4", "0.7": "0.999", "hidden = [2]": 'target = "soil"', '"Read"': '"Look"'}
    for (old, new), wanted in zip(changes.items(), ["1011", "1101", "1110", "1111"], strict=True):
        lesson.write_text(LESSON.replace(old, new))
        assert "".join(marked(capfd, lesson, folder / "c.nnb")[1][1][1:]) == wanted

    (folder / "e.nnb").write_text("junk")
    status, rows, err = marked(capfd, 1, folder / "e.nnb", folder / "c.nnb")
    assert status == 2 and [set(row[1:]) for row in rows[1:]] == [{""}, {"0"}] and 'Its lesson is "Plants"' in err


def test_the_steps_share_one_table_and_a_damaged_lesson_is_only_ever_refused(user, player, lesson, tmp_path):
    save_project(user.project, path := tmp_path / "mine.nnb", homework=player.sitting.homework)
    with zipfile.ZipFile(path) as archive:
        text, arrays = archive.read("project.json"), archive.read("arrays.bin")
    assert not any(work["data"]["columns"] for work in msgspec.json.decode(text)["lesson"]["works"])
    rng, odd, whole = random.Random(0), [None, -1, 0, 1, 7, 99, "", "x", [], {}, [1, 2], True, 0.5], 0
    for _ in range(300):
        description = msgspec.json.decode(text)
        owner, key = description, "lesson"
        while isinstance(part := owner[key], dict | list) and part and (owner is description or rng.random() < 0.8):
            owner, key = part, rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
        owner[key] = rng.choice(odd)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("project.json", msgspec.json.encode(description))
            archive.writestr("arrays.bin", arrays)
        with suppress(Refusal):
            whole += len(marks(load_lesson(lesson), load_with_homework(path)[1])) == 4
    assert 0 < whole < 300


@pytest.mark.parametrize("way", ["new", "own table"])
def test_other_work_leaves_the_lesson_and_is_never_saved_over_it(user, player, tmp_path, way):
    save_as(user, path := tmp_path / "mine.nnb")
    before = path.read_bytes()
    user.window.files.new() if way == "new" else open_file(user, plants(tmp_path / "other.csv"))
    assert player.sitting is None and user.window.files.saving.current.document.homework is None
    with answering(user, tmp_path / "other.nnb"):
        press(user, Qt.Key.Key_S)
    assert path.read_bytes() == before


def test_easier_data_from_an_earlier_step_earns_no_mark(user, window, tmp_path):
    steps = 'title = "a"\nsetup.sample = "spirals"\ncheck.epoch = 9', 'title = "b"\ncheck.accuracy.at_least = 0.9'
    (path := tmp_path / "hard.toml").write_text("\n[[step]]\n".join(['title = "Hard"', *steps]))
    window.lessons.open(path)
    user.settle()
    user.sample("blobs")
    (player := window.lessons.player).next()
    finish_training(user, player)
    assert marks(player.sitting.lesson, player.sitting.homework) == [False, False]
