"""The errors that a user is meant to read, and the hook through which long work is cancelled."""

from collections.abc import Callable


class Refusal(ValueError):
    """Something asked for cannot be done. The message names the cause and, if there is one, the remedy."""


class Cancelled(Exception):
    """Raised by a `Progress` callback to abandon the work that called it."""


Progress = Callable[[float], None]
"""Long work calls this with the fraction done."""


def no_progress(fraction: float) -> None:
    """The `Progress` for callers that show none."""
