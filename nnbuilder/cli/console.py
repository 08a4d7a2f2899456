"""Messages and progress in a terminal. Only results go to standard output."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from nnbuilder.errors import Progress

SECONDS_BEFORE_BAR = 0.5
SECONDS_BEFORE_LINE = 2.0
LONGEST_SILENCE = 60.0
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def prepare_streams() -> None:
    """Files and pipes get UTF-8, not a code page that lacks most signs. With no console, output goes nowhere."""
    for name in "stdout", "stderr":
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, stream := Path(os.devnull).open("w"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def is_closed_pipe(error: Exception) -> bool:
    """Windows calls it an invalid argument. It says that of a bad file name too, but that comes as a refusal."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL
    return isinstance(error.__cause__ or error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)


def say(text: str) -> None:
    print(_printable(text), flush=True)


def warn(text: str) -> None:
    print(_printable(text), file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: float | None = 1.0) -> Iterator[Progress]:
    """Show how far long work has come, out of `total`; without one, in epochs. Short work shows nothing.

    A terminal gets a bar, and a log a line now and then.
    """
    is_terminal, started = sys.stderr.isatty(), monotonic()
    wait = SECONDS_BEFORE_BAR if is_terminal else SECONDS_BEFORE_LINE
    bar: Any = None

    def report(done: float) -> None:
        nonlocal wait, bar
        if (elapsed := monotonic() - started) < wait:
            return
        if is_terminal:
            bar = stack.enter_context(_bar(label, total, done)) if bar is None else bar
            bar.update(min(done, total or done) - bar.n)
            wait = elapsed + 0.05
        else:
            warn(f"{label}: {done / total:.0%}" if total else f"{label}: epoch {int(done) + 1:,}")
            wait = elapsed + min(elapsed, LONGEST_SILENCE)

    with ExitStack() as stack:
        yield report


def _bar(label: str, total: float | None, done: float) -> Any:
    from tqdm import tqdm

    with_total = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    without = "{desc}: epoch {n:,.1f}, {elapsed} so far. It stops when it stops improving."
    return tqdm(desc=label, total=total, initial=done, leave=False, bar_format=with_total if total else without)


def _printable(text: str) -> str:
    """A column's name must not be able to steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
