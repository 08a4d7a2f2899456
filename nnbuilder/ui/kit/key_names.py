"""Keys named as on the user's keyboard."""

import re
import sys

MAC_SIGNS = {"Ctrl": "⌘", "Alt": "⌥", "Shift": "⇧"}
SIGNS = MAC_SIGNS if sys.platform == "darwin" else {}

# Only before a key, so that a class called Ctrl+Drug keeps its name.
_MODIFIER = re.compile(r"\b(Ctrl|Alt|Shift)\+(?=\S(?!\w)|F\d|Shift\+|(?:Up|Down|Left|Right|Arrows|wheel)\b)")


def with_native_keys(text: str) -> str:
    """Qt does this for menus, but not for a sentence."""
    return _MODIFIER.sub(lambda match: SIGNS.get(match[1], match[0]), text)
