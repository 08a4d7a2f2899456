"""What the window tells the user in place, and the remedies that it offers with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from nnbuilder.errors import Refusal, advice


@dataclass(frozen=True)
class Notice:
    text: str
    remedies: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """A button for each."""
    is_problem: bool = True
    is_aside: bool = False
    """Its buttons ask for no decision."""

    @property
    def fades(self) -> bool:
        return not self.is_problem and (self.is_aside or not self.remedies)

    @classmethod
    def of(cls, refusal: Refusal) -> "Notice":
        """For a refusal whose remedies have no buttons here, and so are put in words."""
        return cls(advice(refusal.cause, refusal.remedies))
