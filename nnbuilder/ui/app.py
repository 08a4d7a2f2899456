"""Starting the window, or saying why it cannot start. Importing this module loads no Qt."""

import builtins
import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterator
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
            main = load_window()
    except Refusal as refusal:
        return _explain(refusal.cause)
    return main(source, _give_up)


def load_window() -> Callable[[str | None, Callable[..., object]], int]:
    """Import the window's code, without the two things that would take a fifth of that time, and give its `main`."""
    gc.disable()
    import PySide6.QtCore  # noqa: F401

    # PySide6 reads the source of every module imported after it, to see if that asks for a `__feature__`. None does.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    from nnbuilder.ui.shell.application import main

    return main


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
