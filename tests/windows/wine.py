"""A new Windows under Wine. What Wine 8 lacks is made up for here, and never in the installer."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from installer.build import CONDA, MINGW, SETUP

USER = "Zoë B"
"""A space and an accent, in every path."""

OVERRIDES = (
    "ucrtbase,mscms=n,b",  # NumPy needs more of the C runtime than Wine has.
    "vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2=n",  # Wine's own would hide one that is not bundled.
    "_wmi.pyd=d",  # It calls what Wine lacks, and Python does without.
    "winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d",  # No debugger, no entries in the Linux menu, no downloads.
)


def wait_for(condition, seconds=120):
    for _ in range(seconds * 5):
        if found := condition():
            return found
        time.sleep(0.2)
    raise TimeoutError


class Wine:
    def __init__(self, folder):
        self.environment = {name: os.environ[name] for name in ("PATH", "DISPLAY", "XAUTHORITY")} | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(OVERRIDES),
            "USER": USER,
            "HOME": str(folder / "home"),
            "LC_ALL": "C.UTF-8",
        }
        self.drive = folder / "prefix/drive_c"
        self.documents = folder / "home/Documents"
        self.documents.mkdir(parents=True, exist_ok=True)
        data = self.drive / "users" / USER / "AppData"
        self.app = data / "Local/Programs/nnbuilder"
        self.runtime = self.app / "nnbuilder-runtime"
        self.shortcut = data / "Roaming/Microsoft/Windows/Start Menu/Programs/nnbuilder.lnk"

    def boot(self):
        self.start("winecfg", "-v", "win10").wait()
        self._server("--wait")
        system = self.drive / "windows/system32"
        shutil.copy(CONDA / "ucrtbase.dll", system)
        for source in Path(__file__).with_name("stand_ins").iterdir():
            subprocess.run([f"{MINGW}-gcc", "-shared", source, "-o", system / f"{source.stem}.dll"], check=True)
        # Wine's services would otherwise start with each program, and hold its output open.
        self._server("--persistent")
        self.start("wineboot").wait()

    def stop(self):
        self._server("--kill")
        self._server("--wait")

    def start(self, *command, cwd=None, **streams):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams
        return subprocess.Popen(["wine", *command], env=self.environment, cwd=cwd or self.documents, **streams)

    def run(self, *command, status=0, cwd=None, seconds=600, encoding="utf-8"):
        """Gives what it printed."""
        process = self.start(*command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        text = process.communicate(timeout=seconds)[0].decode(encoding, "replace").replace("\r\n", "\n")
        assert process.returncode == status, text
        return text

    def command(self, line, **options):
        """As typed into a terminal."""
        return self.run("cmd", "/c", line, **options)

    def python(self, *arguments):
        return self.run(self.runtime / "python.exe", "-X", "utf8", *arguments)

    def install(self, status=0):
        self.run(SETUP, "/S", status=status)

    def open(self, path):
        """As a double-click does."""
        # Windows looks among the user's own file types too, but Wine only among the machine's.
        self.run("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
        self.start("start", "/unix", path)

    def _server(self, option):
        subprocess.run(["wineserver", option], env=self.environment)
