"""A write is whole or not at all."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from nnbuilder.errors import Refusal
from nnbuilder.files import writing

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs resource limits and permissions")
WRITE = """
import os, resource, signal
from nnbuilder.files import writing
{}
with writing("kept.txt") as file:
    file.write(bytes(100_000))
"""
OBSTACLES = {
    "no room": (
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN); resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))",
        "too large",
    ),
    "read-only folder": ("os.chmod('kept.txt', 0o666); os.chmod('.', 0o555)", "Permission denied"),
    "read-only file": ("os.chmod('kept.txt', 0o444); os.chmod('.', 0o777)", "read-only"),
}


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "kept.txt").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(Refusal, match="gone"), writing(tmp_path / "gone" / "a.txt"):
        pass


@posix_only
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_what_the_system_refuses_is_named_and_loses_nothing(obstacle):
    set_up, words = OBSTACLES[obstacle]
    with TemporaryDirectory() as folder:
        (path := Path(folder, "kept.txt")).write_text("earlier")
        path.parent.chmod(0o777)
        # Permissions do not bind root, so the writer gives that up.
        code = WRITE.format(f"{set_up}\nif os.getuid() == 0: os.setuid(65534)")
        path.chmod(0o666)
        done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
        assert words in done.stderr.splitlines()[-1] and "Nothing was changed" in done.stderr
        assert path.read_text() == "earlier" and list(path.parent.iterdir()) == [path]
