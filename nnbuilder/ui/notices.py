"""What the window tells the user in place, and the remedies that it offers with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Notice:
    text: str
    remedies: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """A button for each."""
    is_problem: bool = True
