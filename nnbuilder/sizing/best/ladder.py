"""What the best model's run has found: a ladder of sizes, which one to take, and why."""

from dataclasses import dataclass

from nnbuilder.model.inputs import PieceInput
from nnbuilder.model.model import Model
from nnbuilder.model.names import counted, hidden_text
from nnbuilder.sizing.candidates import Hidden

TOLERANCE = 0.002
"""A size keeps the team's skill if its loss is no more than this share higher."""
FINEST = 0.0002
"""The same as a share of guessing's loss, for tables that the team gets almost perfectly right."""
CLOSE = 5
"""So many tolerances are still "as well" in words."""
LEAST_SKILL = 0.01
NUMBERS = {1: "one", 2: "two", 3: "three", 5: "five", 10: "ten", 15: "fifteen", 20: "twenty"}


@dataclass(frozen=True, eq=False)
class Rung:
    model: Model
    loss: float
    """An estimate for new rows: the team's loss on rows that it did not train on, and this size's gap to the team."""
    epochs: int

    @property
    def hidden(self) -> Hidden:
        return self.model.layers[1:-1]

    @property
    def name(self) -> str:
        return hidden_text(self.hidden)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Losses are those of training: cross-entropy, or the squared error as a share of the target's variance."""

    guessing_loss: float
    columns: tuple[str, ...]
    """Those that the team reads."""
    rows: int
    """How many training rows it uses. Of a very large table, it takes a sample."""
    team_loss: float | None = None
    """None until the team is trained."""
    team_size: int = 0
    team_parameters: int = 0
    """Of its largest network."""
    sizes: tuple[Hidden, ...] = ()
    """From no hidden layer up."""
    rungs: tuple[Rung, ...] = ()
    """Those of the sizes that are done."""

    @property
    def tolerance(self) -> float:
        return max(TOLERANCE * (self.team_loss or 0), FINEST * self.guessing_loss)

    @property
    def good_enough(self) -> float:
        """The highest loss that keeps the team's skill, or that is as good as the best size's if none does."""
        if self.keeps_skill:
            return (self.team_loss or 0) + self.tolerance
        return min(rung.loss for rung in self.rungs) + CLOSE * self.tolerance

    @property
    def keeps_skill(self) -> bool:
        return any(rung.loss <= (self.team_loss or 0) + self.tolerance for rung in self.rungs)

    @property
    def has_skill(self) -> bool:
        return self.team_loss is None or self.team_loss < (1 - LEAST_SKILL) * self.guessing_loss

    @property
    def pick(self) -> Rung:
        return next(rung for rung in self.rungs if rung.loss <= self.good_enough or not self.has_skill)

    @property
    def verdict(self) -> str:
        """The answer, in a sentence."""
        pick, team = self.pick, self.team_loss or 0
        if not self.has_skill:
            return "No network does better than guessing on this table."
        if not pick.hidden:
            return "Hidden layers add nothing on this table."
        layers, widths = len(pick.hidden), " and ".join(map(str, dict.fromkeys(pick.hidden)))
        subject = f"{_in_words(layers).capitalize()} layer{'s' * (layers > 1)} of {widths}"
        larger = "larger " * (pick.model.parameters < self.team_parameters)
        others = f"{_in_words(self.team_size)} {larger}networks together"
        if pick.loss <= team + CLOSE * self.tolerance:
            return f"{subject} {'do' if layers > 1 else 'does'} as well as {others}."
        return f"{subject} {'have' if layers > 1 else 'has'} {pick.loss / team - 1:.0%} more loss than {others}."

    @property
    def detail(self) -> str:
        """What the pick is made of."""
        pick = self.pick
        used, unused = pick.model.columns, [name for name in self.columns if name not in pick.model.kinds]
        cut = len({node.column for node in pick.model.inputs if isinstance(node, PieceInput)})
        text = f"It has {counted(pick.model.parameters, 'parameter')} and reads {counted(len(used), 'column')}"
        text += "." if not cut else ", in pieces." if cut == len(used) else f", {cut:,} of them in pieces."
        if len(unused) > 3:
            return f"{text} It does without the other {len(unused):,}."
        listed = " and ".join(filter(None, [", ".join(unused[:-1]), *unused[-1:]]))
        return f"{text} It does without {listed}." if unused else text


def _in_words(count: int) -> str:
    return NUMBERS.get(count, str(count))
