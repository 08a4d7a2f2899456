"""What to tell someone whose window cannot open. It imports no Qt."""

import sys

APT_PACKAGES = (
    "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)
LIBRARY_HELP = f"On Debian or Ubuntu, install what Qt needs with:\n  sudo apt-get install {APT_PACKAGES}"
COMMANDS_HELP = "These need no window: nnbuilder train, search, predict and export. See nnbuilder --help."


def explain(*lines: str) -> int:
    print("nnbuilder: " + "\n".join([*lines, COMMANDS_HELP]), file=sys.stderr, flush=True)
    return 2
