"""Starting the window, or saying why it cannot start. This module imports no Qt."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from nnbuilder.engine.threads import BESIDE_WINDOW
from nnbuilder.errors import Refusal

APT_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)
LIBRARY_HELP = {
    "linux": f"On Debian or Ubuntu, install what Qt needs with:\n  sudo apt-get install {APT_PACKAGES}",
    "win32": "The window needs Windows 10, version 1809, or later. If you have that, install nnbuilder again.",
    "darwin": "The window needs macOS 12 or later. If you have that, install nnbuilder again.",
}
COMMANDS_HELP = "These need no window: nnbuilder train, best, predict and others. See nnbuilder --help."
ERROR_ICON = 0x10


def run(source: str | None = None) -> int:
    """Show the window, with `source` open in it, and return the exit status."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        return _explain("There is no display to show the window on.", "Run it from a desktop, or connect with ssh -X.")
    # Apple's Accelerate takes its limit only from here, and only before NumPy loads.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", str(BESIDE_WINDOW))
    try:
        with needing_qt():
            from nnbuilder.ui.shell.application import main
    except Refusal as refusal:
        return _explain(refusal.cause)
    return main(source, _give_up)


@contextmanager
def needing_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Refusal(f"Qt could not be loaded: {error}\n{_library_help()}") from error


def _library_help() -> str:
    return LIBRARY_HELP.get(sys.platform, "Install nnbuilder again.")


def _give_up(*said: str) -> None:
    """Qt cannot open a window, and would abort as soon as this returned."""
    advice = ["Check that the display is running and that DISPLAY names it."] if sys.platform == "linux" else []
    os._exit(_explain("The window could not be opened.", *said, *advice, _library_help()))


def _explain(*lines: str) -> int:
    text = "\n".join([*lines, COMMANDS_HELP])
    print(f"nnbuilder: {text}", file=sys.stderr, flush=True)
    if sys.platform == "win32" and sys.__stderr__ is None:  # Started from a shortcut, it has no console.
        ctypes.windll.user32.MessageBoxW(None, text, "nnbuilder", ERROR_ICON)
    return 2
