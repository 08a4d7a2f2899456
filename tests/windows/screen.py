"""The windows on the virtual screen, driven by xdotool."""

import subprocess

from tests.windows.wine import wait_for

NAME_FIELD = 440, 410
"""Its place in Wine's file dialog, which does not give it the focus."""


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, timeout=60).stdout.strip()


def titled(pattern):
    return xdotool("search", "--onlyvisible", "--name", pattern).split()


class Shown:
    """The window with this title, once it has appeared."""

    def __init__(self, pattern):
        self._pattern, self.id = pattern, wait_for(lambda: titled(pattern))[0]

    @property
    def title(self):
        return xdotool("getwindowname", self.id)

    def press(self, *keys):
        xdotool("windowfocus", self.id, "sleep", 0.5, "key", *keys)

    def click(self, point):
        xdotool(*self._move(point), "sleep", 0.2, "click", 1)

    def drag(self, start, end, steps=10):
        points = ([a + (b - a) * step // steps for a, b in zip(start, end, strict=True)] for step in range(steps + 1))
        moves = [word for point in points for word in (*self._move(point), "sleep", 0.1)]
        xdotool(*self._move(start), "mousedown", 1, *moves, "sleep", 0.5, "mouseup", 1, "sleep", 0.5)

    def answer(self, text):
        """Type a name into a file dialog."""
        self.press("shift")
        self.click(NAME_FIELD)
        xdotool("sleep", 0.5, "key", "Home", "shift+End", "type", text)
        self.close("Return")

    def close(self, key):
        self.press(key)
        wait_for(lambda: self.id not in titled(self._pattern))

    def _move(self, point):
        return "mousemove", "--window", self.id, *point
