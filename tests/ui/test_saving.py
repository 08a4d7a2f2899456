"""Saving, the question about unsaved work, and recovery."""

import errno
import gc
import os
import shutil
import signal
import subprocess
import sys
import threading
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from nnbuilder.data.samples.catalog import make_sample
from nnbuilder.formats.project.file import load_project
from nnbuilder.lessons.vocabulary import VIEWS
from nnbuilder.project.edits.data import start_project
from nnbuilder.project.edits.settings import reset
from nnbuilder.ui.files import recovery
from nnbuilder.ui.files.spare_copies import SpareCopy, left_behind, own_folder
from tests.ui.driving import Driver
from tests.ui.files import Answer, answering, open_file, pick, plants, press, said, same_weights, save_as, step


@pytest.fixture
def another_user(open_window, qtbot):
    return lambda: Driver(open_window(), qtbot)


@pytest.fixture
def slow_disk(monkeypatch):
    """Writing ends only once this event is set."""
    released, sync = threading.Event(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (released.wait(30), sync(file)))
    yield released
    released.set()


@pytest.fixture(autouse=True)
def quick_autosave(monkeypatch):
    monkeypatch.setattr(recovery, "AUTOSAVE_MILLISECONDS", 20)
    monkeypatch.setattr(recovery, "REST", 0)


def title(user):
    return user.window.windowTitle().replace("[*]", "*" * user.window.isWindowModified())


def save(user, *answers):
    with answering(user, *answers):
        press(user, Qt.Key.Key_S)


def test_a_saved_project_opens_again_and_the_title_follows(user, another_user, tmp_path):
    open_file(user, table := plants(tmp_path / "plants.csv"))
    step(user)
    assert title(user) == "plants.csv* – nnbuilder"
    save(user, tmp_path / "mine")
    assert title(user) == "mine.nnb – nnbuilder"
    step(user)
    assert title(user) == "mine.nnb* – nnbuilder"
    user.session.undo()
    assert title(user) == "mine.nnb – nnbuilder"
    user.session.redo()
    save(user)
    table.unlink()
    open_file(other := another_user(), tmp_path / "mine.nnb")
    assert same_weights(other.project, user.project) and other.project.history.epoch == 2
    assert title(other) == "mine.nnb – nnbuilder"


def test_nothing_is_asked_when_nothing_of_value_would_be_lost(user, tmp_path):
    with answering(user):
        step(user)
        user.sample("xor")
        open_file(user, plants(tmp_path / "plants.csv"))
        press(user, Qt.Key.Key_N)
        assert user.layers == (0, 0) and user.project.data.name == "plants.csv"
        assert user.window.close()


@pytest.mark.parametrize("work", ["training", "building"])
def test_closing_asks_and_can_be_called_off_or_save_first(user, tmp_path, work):
    step(user) if work == "training" else user.drop("hidden", user.layer_end(1))
    for answers in [Answer.Cancel], [Answer.Save, Answer.Cancel]:
        with answering(user, *answers) as questions:
            press(user, Qt.Key.Key_Q)
        assert user.window.isVisible() and questions == ["Save your work on ring?"]
    with answering(user, Answer.Save, tmp_path / "ring"):
        press(user, Qt.Key.Key_Q)
    assert not user.window.isVisible() and same_weights(load_project(tmp_path / "ring.nnb"), user.project)


def test_new_and_opening_a_project_ask_first(user, tmp_path):
    save(user, tmp_path / "start")
    step(user)
    trained = user.project
    with answering(user, Answer.Cancel, Answer.Cancel):
        press(user, Qt.Key.Key_N)
        open_file(user, tmp_path / "start.nnb")
    assert user.project is trained
    with answering(user, Answer.Discard):
        press(user, Qt.Key.Key_N)
    assert user.layers == (0, 0) and not user.window.files.saving.is_unsaved
    user.session.undo()
    assert title(user) == "start.nnb* – nnbuilder"
    with answering(user, Answer.Save):
        open_file(user, tmp_path / "start.nnb")
    assert user.project is not trained and same_weights(user.project, trained)


@pytest.mark.parametrize("turn", ["new", "sample", "table", "same table", "no data"])
def test_save_never_puts_other_work_over_the_file(user, tmp_path, turn):
    open_file(user, table := plants(tmp_path / "plants.csv"))
    step(user)
    save(user, tmp_path / "first")
    kept = (tmp_path / "first.nnb").read_bytes()
    {
        "new": lambda: press(user, Qt.Key.Key_N),
        "sample": lambda: user.sample("xor"),
        "table": lambda: open_file(user, plants(tmp_path / "others.csv")),
        "same table": lambda: open_file(user, table),
        "no data": lambda: pick(user.window.context.actions.menus["file"], "Close data"),
    }[turn]()
    save(user, tmp_path / "second")
    assert (tmp_path / "first.nnb").read_bytes() == kept and title(user) == "second.nnb – nnbuilder"
    user.session.undo()
    assert title(user) == "first.nnb – nnbuilder"


TURNS = {
    "new": lambda user, table: press(user, Qt.Key.Key_N),
    "sample": lambda user, table: user.sample("xor"),
    "table": lambda user, table: open_file(user, plants(table.with_name("others.csv"))),
    "same table": lambda user, table: open_file(user, table),
    "no data": lambda user, table: pick(user.window.context.actions.menus["file"], "Close data"),
    "generated data": lambda user, table: user.window.context.actions.run("generate_data"),
    "blank sheet": lambda user, table: user.window.build.brush.start_blank("classification"),
}


@pytest.mark.parametrize("turn", TURNS)
def test_unsaved_work_on_a_table_is_asked_about_before_it_is_replaced(user, tmp_path, turn):
    open_file(user, table := plants(tmp_path / "plants.csv"))
    step(user)
    trained = user.project
    with answering(user, Answer.Cancel) as questions:
        TURNS[turn](user, table)
    assert questions == ["Save your work on plants.csv?"] and user.project is trained
    with answering(user, Answer.Save, tmp_path / "plants"):
        TURNS[turn](user, table)
    assert same_weights(load_project(tmp_path / "plants.nnb"), trained) and user.project is not trained
    assert "plants.nnb" not in title(user)


def test_each_of_three_tables_is_asked_about_by_its_own_name(user, tmp_path):
    with answering(user, *[Answer.Discard] * 3) as questions:
        for name in "abc":
            open_file(user, plants(tmp_path / f"{name}.csv"))
            step(user)
        user.window.close()
    assert questions == [f"Save your work on {name}.csv?" for name in "abc"]


@pytest.mark.parametrize("turn", ["project", "sample"])
def test_a_slow_edit_does_not_land_on_the_next_project(user, tmp_path, turn):
    step(user)
    trained, released = user.project, threading.Event()
    user.session.apply_in_task("Reset", lambda project, job: released.wait(30) and reset(project))
    if turn == "project":
        user.session.open(trained := replace(trained))
    else:
        user.session.turn_to("Choose XOR", lambda project: replace(trained, data=make_sample("xor")))
        trained = user.project
    released.set()
    user.qtbot.wait(50)
    assert not user.session.tasks and user.project is trained


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name.")
def test_a_table_whose_name_is_not_utf8_can_be_saved_and_recovered(user, tmp_path):
    user.window.files.start(str(plants(tmp_path / os.fsdecode(b"pl\xe4nts.csv"))))
    user.settle()
    step(user)
    user.wait(lambda: copied_epochs() == [1])
    save(user, tmp_path / "plants")
    assert load_project(tmp_path / "plants.nnb").data.name == "pl\ufffdnts.csv"


def test_a_closed_projects_table_leaves_memory(user, tmp_path):
    places = user.window.context.places
    for source in plants(tmp_path / "plants.csv"), "sample:digits":
        with answering(user):
            open_file(user, source)
        step(user)
        for place in VIEWS.values():
            places.show(place)
            user.qtbot.wait(60)
            user.window.grab()
        table = weakref.ref(user.project.data.table)
        user.session.open(start_project(make_sample("ring")))
        user.wait(lambda table=table: gc.collect() >= 0 and table() is None)


def test_closing_waits_for_a_save_under_way(user, tmp_path, request):
    save(user, tmp_path / "ring")
    step(user)
    released = request.getfixturevalue("slow_disk")
    with answering(user):
        press(user, Qt.Key.Key_S)
        assert not user.window.close()
        released.set()
    assert not user.window.isVisible() and same_weights(load_project(tmp_path / "ring.nnb"), user.project)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_save_keeps_the_old_file_the_work_and_the_window(user, tmp_path, monkeypatch, code):
    (folder := tmp_path / "disk").mkdir()
    save(user, folder / "ring")
    kept = (folder / "ring.nnb").read_bytes()
    step(user)

    def fail(file):
        raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch, answering(user, Answer.Save):
        patch.setattr(os, "fsync", fail)
        user.window.close()
    assert os.strerror(code) in said(user) and user.window.isVisible() and user.window.isWindowModified()
    assert [path.read_bytes() for path in folder.iterdir()] == [kept]
    with answering(user, tmp_path / "elsewhere"):
        user.remedy("Save as")
    assert same_weights(load_project(tmp_path / "elsewhere.nnb"), user.project)


def test_a_vanished_file_is_written_again_and_a_vanished_folder_is_named(user, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    save(user, path := folder / "ring.nnb")
    path.unlink()
    with answering(user, Answer.Cancel):
        assert not user.window.close()
    save(user)
    assert path.exists() and not user.window.isWindowModified()
    shutil.rmtree(folder)
    step(user)
    save(user)
    assert str(path) in said(user) and user.window.isWindowModified()


def test_two_windows_do_not_save_over_each_other_unasked(user, another_user, tmp_path):
    save(user, path := tmp_path / "shared.nnb")
    open_file(other := another_user(), path)
    step(other)
    save(other)
    user.drop("hidden", user.layer_end(1))
    save(user)
    assert "changed by another window" in said(user) and same_weights(load_project(path), other.project)
    user.remedy("Replace it")
    user.settle()
    assert same_weights(load_project(path), user.project)


def copies():
    return [SpareCopy(index.parent) for index in own_folder("recovery").glob("*/index.json")]


def copied_epochs():
    try:
        return [copy.read()[0].history.epoch for copy in copies()]
    except ValueError:
        return None  # It is being replaced.


def test_a_spare_copy_is_kept_only_while_there_is_unsaved_work(user, another_user, tmp_path):
    user.window.files.start(str(plants(tmp_path / "plants.csv")))
    user.settle()
    step(user)
    user.wait(lambda: copied_epochs() == [1])
    whole = copies()[0].index().whole
    step(user)
    user.wait(lambda: copied_epochs() == [2])
    assert copies()[0].index().whole == whole, "the table is written once"
    (other := another_user()).window.files.start(None)
    assert not said(other) and other.window.close() and copied_epochs() == [2]
    save_as(user, tmp_path / "plants")
    user.wait(lambda: not copies())
    step(user)
    user.wait(copies)
    with answering(user, Answer.Discard):
        user.window.close()
    assert not list(own_folder("recovery").iterdir())


def test_a_damaged_spare_copy_is_refused_and_can_be_discarded(user):
    (copy := SpareCopy()).write(user.project, None, "ring", None, "")
    copy.release()
    (copy.folder / copy.index().whole).write_bytes(b"PK")
    user.window.files.start(None)
    user.remedy("Recover")
    user.settle()
    assert "damaged" in said(user)
    user.remedy("Discard")
    assert not left_behind() and not user.window.files.reminder.isVisible()


# The real app. It opens a project, trains, and once a spare copy exists, says that it is ready to be killed.
APP = """
import os, sys, threading
from pathlib import Path
from PySide6.QtCore import QTimer
from nnbuilder.ui.shell import application
from nnbuilder.ui.files import recovery, spare_copies

path, moment, folder = sys.argv[1:]
spare_copies.own_folder = lambda name: Path(folder)
recovery.REST = 1
recovery.AUTOSAVE_MILLISECONDS = 10**6 if moment == "asked to end" else 50
open_window, sync = application.open_window, os.fsync

def stall(file):
    if list(Path(path).parent.glob(".*.tmp")):
        print("ready", flush=True)
        threading.Event().wait()
    sync(file)

def has_trained_copy():
    try:
        return any(spare_copies.SpareCopy(copy).read()[0].history.epoch for copy in Path(folder).glob("*/"))
    except ValueError:
        return False

def open_and_work(app):
    window = open_window(app)

    def work():
        if window.context.session.tasks or not window.windowTitle().startswith(Path(path).name):
            return
        if not window.context.trainer.is_running:
            window.context.trainer.train()
        if window.context.session.project.history.epoch > 0 and (moment == "asked to end" or has_trained_copy()):
            timer.stop()
            if moment == "saving":
                os.fsync = stall
                window.files.saving.save()
            else:
                print("ready", flush=True)

    timer = QTimer(window, interval=20)
    timer.timeout.connect(work)
    timer.start()
    return window

application.open_window = open_and_work
sys.exit(application.main(path))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("moment", ["training", "saving", "asked to end"])
def test_a_killed_app_loses_no_saved_work_and_offers_the_rest(user, tmp_path, moment):
    (folder := tmp_path / "projects").mkdir()
    save(user, path := folder / "ring.nnb")
    kept, command = path.read_bytes(), [sys.executable, "-c", APP, path, moment, own_folder("recovery")]
    environment = os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path / "app"))
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout.readline() == "ready\n"
            assert not left_behind(), "a living window's copy is its own"
            app.send_signal(signal.SIGTERM if moment == "asked to end" else signal.SIGKILL)
            app.wait(60)
        finally:
            app.kill()
    assert path.read_bytes() == kept
    with answering(user):
        user.window.files.start(None)
        assert "before your work on ring.nnb was saved" in said(user)
        user.sample("xor")
        user.click(user.window.files.reminder)
        user.remedy("Recover")
    assert user.project.history.epoch > 0 and title(user) == "ring.nnb* – nnbuilder" and copies()
    save(user)
    assert same_weights(load_project(path), user.project)
    user.wait(lambda: not copies())
