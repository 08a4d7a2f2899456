"""What the setup program gives, and what it takes away again."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import numpy as np
import onnxruntime
import pytest

import nnbuilder
from installer.build import MINGW, ROOT, SETUP, VERSION
from tests.windows.wine import wait_for

pytestmark = pytest.mark.timeout(900, func_only=True)
LISTING = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\nnbuilder"
LONG_PATH = ";".join(rf"%USERPROFILE%\tools\number {number}" for number in range(50))
"""Longer than the 1,024 characters at which installers are known to cut it."""


def user_path(windows):
    said = windows.run("reg", "query", r"HKCU\Environment", "/v", "Path", encoding="cp437")
    return said.split("REG_EXPAND_SZ")[1].strip()


def set_user_path(windows, text):
    windows.run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", text, "/f")


def test_the_setup_file_is_under_90_mb():
    assert SETUP.stat().st_size < 90e6


def test_only_the_command_has_a_console(windows):
    for name, kind in ("nnbuilder.exe", "Windows CUI"), ("nnbuilder-window.exe", "Windows GUI"):
        assert kind in subprocess.check_output([f"{MINGW}-objdump", "-p", windows.app / name]).decode(errors="replace")
    assert b"nnbuilder-window.exe" in windows.shortcut.read_bytes()


def test_everything_bundled_has_its_licence(windows):
    folders = {path.name: path for path in (windows.app / "nnbuilder-licences").iterdir()}
    wheels = {
        f"{each.name} {each.version}" for each in distributions(path=[str(windows.runtime / "Lib/site-packages")])
    }
    assert wheels - folders.keys() == {f"nnbuilder {VERSION}"}
    assert any(name.startswith("python 3") for name in folders)
    assert next(path for name, path in folders.items() if "pyside6" in name.lower()).joinpath("LGPL-3.0.txt").exists()


def test_the_commands_work_in_a_terminal(windows):
    folder = windows.documents
    shutil.copy(ROOT / "resources/tables/penguins.csv", folder / "企鹅.csv")
    (folder / "numpy.py").write_text("raise SystemExit('The current folder was searched for modules.')")
    windows.command("nnbuilder train 企鹅.csv --target species --out w.json --report r.html > said.txt")
    assert "企鹅" in (said := (folder / "said.txt").read_text("utf-8")) and "→" in said
    assert json.loads(windows.command("nnbuilder score w.json 企鹅.csv --json 2>NUL"))["accuracy"] > 0.95
    for line in "predict w.json 企鹅.csv --out p.xlsx", "export w.json m.onnx", "export w.json m.py":
        windows.command(f"nnbuilder {line}")
    assert "absent.csv" in windows.command("nnbuilder train absent.csv", status=2)
    (folder / "numpy.py").unlink()

    table = nnbuilder.load(folder / "p.xlsx", "prediction")
    assert np.array_equal(
        nnbuilder.load_model(folder / "w.json").predict(table), np.array(table.classes)[table.class_codes]
    )
    assert onnxruntime.InferenceSession(folder / "m.onnx").get_outputs()
    subprocess.run([sys.executable, "-c", "import m"], cwd=folder, check=True)


def test_it_replaces_an_older_version(windows):
    """The installed copy is made into one, with its own version number and a module that this one lacks."""
    packages = windows.runtime / "Lib/site-packages"
    about = (packages / f"nnbuilder-{VERSION}.dist-info").rename(packages / "nnbuilder-0.0.1.dist-info") / "METADATA"
    about.write_text(about.read_text("utf-8").replace(f"Version: {VERSION}", "Version: 0.0.1"), "utf-8")
    windows.run("reg", "add", LISTING, "/v", "DisplayVersion", "/d", "0.0.1", "/f")
    (retired := packages / "nnbuilder/retired.py").touch()
    (mine := windows.app / "mine.nnb").write_text("mine")
    assert windows.command("nnbuilder --version") == "nnbuilder 0.0.1\n"
    windows.install()
    assert windows.command("nnbuilder --version") == f"nnbuilder {VERSION}\n"
    assert VERSION in windows.run("reg", "query", LISTING, "/v", "DisplayVersion")
    assert not retired.exists() and mine.read_text() == "mine"
    assert user_path(windows).count("nnbuilder") == 1


def test_uninstalling_leaves_the_users_files_and_nothing_else(windows):
    mine = [windows.app / "mine.nnb", windows.documents / "mine.nnb"]
    for path in mine:
        path.write_text("mine")
    ours = user_path(windows)
    set_user_path(windows, f"{ours};{LONG_PATH}")
    try:
        windows.run(windows.app / "Uninstall nnbuilder.exe", "/S")
        wait_for(lambda: windows.start("reg", "query", LISTING).wait())
        assert list(windows.app.iterdir()) == mine[:1] and all(path.read_text() == "mine" for path in mine)
        assert not windows.shortcut.exists() and user_path(windows) == LONG_PATH
        for key in ".nnb", "nnbuilder.Project":
            windows.run("reg", "query", rf"HKCU\Software\Classes\{key}", status=1)
        windows.install()
        assert user_path(windows) == f"{LONG_PATH};{ours}"
    finally:
        set_user_path(windows, ours)
