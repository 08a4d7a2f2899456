"""A learner's way through a lesson. It is saved beside the project, and needs no other file to go on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from nnbuilder.project.document import Project

MOST_STEPS = 30
Value = bool | float | str | tuple[str, ...] | None
"""What a check looks at. Of several names, the wanted one must be among them. None is not known yet."""


class Proof(NamedTuple):
    """The work as it stood when a step's check was met."""

    project: Project
    seen: Mapping[str, Value]
    """What only the window could tell, such as the typed answer. Empty for a step that is only read."""


@dataclass(frozen=True, eq=False)
class Visit:
    start: Project
    left: Project
    mode: str = "build"
    proof: Proof | None = None

    @property
    def is_done(self) -> bool:
        return self.proof is not None


@dataclass(frozen=True, eq=False)
class Homework:
    text: str
    """The lesson's file."""
    course_name: str
    """The name of that file, if it came with nnbuilder."""
    setups: Mapping[int, Project]
    """By step, before any training."""
    index: int = 0
    visits: Mapping[int, Visit] = field(default_factory=dict)
    is_open: bool = True
    """While it is, the project on the canvas is the work of the step at `index`."""

    @property
    def has_progress(self) -> bool:
        """A check has been met, or a step was left with work in it."""
        return any((each.proof and each.proof.seen) or each.left is not each.start for each in self.visits.values())

    def with_visit(self, **changes: Any) -> "Homework":
        """Change the visit to the step at `index`."""
        return replace(self, visits={**self.visits, self.index: replace(self.visits[self.index], **changes)})
