"""`nnbuilder --shortcut` makes an entry that starts this very installation, and takes it away again."""

import os
import plistlib
import subprocess
import sys
from configparser import ConfigParser

import pytest
from PIL import Image

from nnbuilder.ui.shortcut import mac_bundle

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads the files of a Linux desktop.")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, and a Python whose path needs quoting."""
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    (odd := tmp_path / "Zoë's 100% $tools").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(odd / os.path.relpath(sys.executable, sys.prefix)))
    return home


def shortcut(verb):
    """In a process of its own, as Qt's test mode would move the folders."""
    code = f"import sys; sys.executable = {sys.executable!r}; from nnbuilder.__main__ import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-c", code, "--shortcut", verb], capture_output=True, text=True)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_menu_entry_names_this_python_and_goes_without_a_trace(home):
    path = home / "data/applications/nnbuilder.desktop"
    assert [shortcut("add").stdout for _ in range(2)] == [f"Added {path}.\n"] * 2
    (entry := ConfigParser(interpolation=None)).read(path, "utf-8")
    command = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%").replace("%f", "--version")
    assert subprocess.check_output(command, shell=True, text=True).startswith("nnbuilder 0.")
    assert {each.name for each in files_in(home)} == {path.name, entry["Desktop Entry"]["Icon"] + ".svg"}
    assert shortcut("remove").stdout.startswith("Removed") and not files_in(home)
    assert shortcut("remove").stdout.startswith("There is no")


def test_a_folder_that_cannot_be_made_is_named(home):
    (home / "data").write_text("in the way")
    done = shortcut("add")
    assert done.returncode == 2 and "Cannot add" in done.stderr and "Traceback" not in done.stderr


def test_the_mac_bundle_starts_the_app_and_has_an_icon(home):
    (bundle := mac_bundle()).add()
    contents = home / "Applications/nnbuilder.app/Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    started = subprocess.check_output([contents / "MacOS" / about["CFBundleExecutable"], "--version"], text=True)
    assert started.startswith("nnbuilder 0.")
    with Image.open(contents / "Resources" / f"{about['CFBundleIconFile']}.icns") as icon:
        assert icon.size == (512, 512) and icon.convert("RGB").getpixel((256, 30)) == (0x4F, 0x46, 0xE5)
    bundle.remove()
    assert not list((home / "Applications").iterdir())
