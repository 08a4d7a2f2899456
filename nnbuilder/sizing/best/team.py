"""The team: networks of a few recipes, one of each for every fold, and the blend of their sums."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbuilder.engine.activations import ACTIVATIONS
from nnbuilder.engine.calls import Array
from nnbuilder.engine.descent import Descent
from nnbuilder.engine.evaluation import Evaluator, Examples
from nnbuilder.engine.heads import row_losses
from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import Settings
from nnbuilder.sizing.best.encoding import WideRows, by_row

PULL = 10.0
"""The blend is pulled toward equal shares as if by this many rows."""
LONE_PULL = 0.1
"""One share only sets how sure the answers are, and classes that a line parts call for very sure ones."""
MOST_BLEND_VALUES = 500_000
STEPS, FEWEST_STEPS = 1_300, 300
AVERAGED_EPOCHS = 1.5
"""The running average of the weights reaches back about this far."""
SETBACK = 1.03
"""A squad stops once its loss has been this many times its lowest at two checks in a row."""
WIDEST = 256


@dataclass(frozen=True)
class TeamRecipe:
    hidden: tuple[int, ...]
    activation: str
    has_pieces: bool
    learning_rate: float
    weight_decay: float = 0.05
    input_penalty: float = 0.0
    l1: float = 0.0
    """Both penalties are divided by the root of the number of rows."""
    first_gain: float = 1.0
    """On the first layer's starting weights. Among many inputs, small ones leave less noise to unlearn."""
    length: float = 1.0


SHARP = TeamRecipe((64, 64), "relu", True, 0.01, l1=0.005, first_gain=0.5, length=1.5)
SMOOTH = TeamRecipe((48, 48, 48), "gelu", False, 0.02, weight_decay=0.1, input_penalty=0.1)
WARY = TeamRecipe((24, 24), "relu", True, 0.02, l1=0.08, first_gain=0.1, length=0.8)
FLAT = TeamRecipe((), "linear", False, 0.15, weight_decay=0.0, l1=0.005, first_gain=0.1, length=0.5)
RECIPES = SHARP, SMOOTH, WARY, FLAT
"""For steps and skew, for smooth problems, for noisy ones, and for straight lines. The slowest comes first."""


@dataclass(eq=False)
class Squad:
    """One recipe's networks, which train as one stack and share a stopping point."""

    recipe: TeamRecipe
    inputs: Array
    """Their indexes among the wide inputs."""
    activations: tuple[str, ...]
    matrices: list[Array]
    loss: float = math.inf
    unseen_sums: Array = field(default_factory=lambda: np.empty(0))
    """For each of the `unseen_targets`, the sums of the network that did not train on its row."""

    @classmethod
    def untrained(cls, recipe: TeamRecipe, wide: WideRows, head: str, seed: Sequence[int]) -> "Squad":
        inputs, outputs = np.flatnonzero(~wide.is_piece | recipe.has_pieces), wide.targets.shape[1]
        hidden = [min(max(width, width * outputs // 16), WIDEST) for width in recipe.hidden]
        activations = (*[recipe.activation] * len(hidden), head)
        seeds = np.random.default_rng(seed).integers(2**32, size=len(wide.training))
        starts = [Network.random((len(inputs), *hidden, outputs), activations, each).matrices for each in seeds]
        matrices = [np.array(layer, np.float32) for layer in zip(*starts, strict=True)]
        matrices[0] *= recipe.first_gain
        return cls(recipe, inputs, activations, matrices)

    @property
    def parameters(self) -> int:
        """Of each network."""
        return sum(matrix[0].size for matrix in self.matrices)

    @property
    def cost(self) -> float:
        return self.recipe.length * self.parameters

    def train(self, wide: WideRows, seed: int) -> Iterator[float]:
        examples, targets = Examples(by_row(wide.by_node, self.inputs), wide.targets), wide.unseen_targets
        settings = self._settings(wide, seed)
        descent = Descent(self.matrices, self.activations, examples, settings, rows=wide.training, has_both_cores=False)
        evaluator, unseen = Evaluator(descent.matrices, self.activations), examples.x[wide.validation]
        epochs, due, setbacks = settings.decay_epochs, 1.0, 0
        for epoch in range(1, epochs + 1):
            yield from ((epoch - 1 + fraction) / epochs for fraction in descent.epoch())
            if epoch < min(due, epochs):
                continue
            # A noisy table is at its best early, so the checks start close together.
            due = epoch + min(max(epoch / 4, epochs / 50), epochs / 8)
            with np.errstate(all="ignore"):
                sums = evaluator.sums(unseen).reshape(targets.shape)
                loss = mean_loss(self.activations[-1], sums, targets)
            if loss < self.loss:
                self.loss, self.unseen_sums = loss, sums
                self.matrices = [matrix.copy() for matrix in descent.matrices]
            setbacks = 0 if loss < SETBACK * self.loss else setbacks + 1
            if setbacks == 2:
                return

    def sums(self, by_node: Array) -> Array:
        """The mean of the networks' sums, as rows × outputs."""
        x = by_node if len(self.inputs) == len(by_node) - 1 else by_node[np.append(self.inputs, -1)]
        mean: Array = Evaluator(self.matrices, self.activations).sums(x.T).mean(0)
        return mean

    def _settings(self, wide: WideRows, seed: int) -> Settings:
        recipe, rows = self.recipe, wide.training.shape[1]
        batch = even_batch(rows, min(max(rows // 6, 16), 128))
        steps = recipe.length * max(STEPS * effort(rows, wide.targets.shape[1]), FEWEST_STEPS)
        crowding = min(max(20 * (int(wide.column_numbers.max()) + 1) / rows, 1), 4)  # Many columns fit by chance.
        return Settings(
            learning_rate=recipe.learning_rate,
            batch_size=batch,
            seed=seed,
            l1=recipe.l1 / math.sqrt(rows),
            decay_epochs=math.ceil(steps / math.ceil(rows / batch)),
            averaging=1 - 1 / min(max(AVERAGED_EPOCHS * rows / batch, 10), 40),
            weight_decay=recipe.weight_decay,
            input_penalty=recipe.input_penalty / math.sqrt(rows) * crowding,
        )


@dataclass(frozen=True, eq=False)
class Team:
    shares: Mapping[Squad, float]
    """The weights on the squads' sums. They need not add up to 1, which also calibrates them."""
    loss: float
    """Each row is judged by the networks that did not train on it."""

    @classmethod
    def blended(cls, squads: Sequence[Squad], targets: Array) -> "Team":
        """If networks with no hidden layer do as well as the blend, they are the team. The others would add noise."""
        shares, losses = _blended(squads, targets)
        flat_shares, flat_losses = _blended([squad for squad in squads if squad.recipe is FLAT], targets)
        # The shares and the stopping points were chosen on these rows, which flatters the blend by about a row each.
        rises, flattery = flat_losses - losses, len(squads) * losses.mean() / len(losses)
        if rises.mean() <= max(flattery, rises.std() / math.sqrt(len(rises)) / 2):
            shares, losses = dict.fromkeys(squads, 0.0) | flat_shares, flat_losses
        return cls(shares, float(losses.mean()))

    @property
    def playing(self) -> list[Squad]:
        return [squad for squad, share in self.shares.items() if share]

    @property
    def is_flat(self) -> bool:
        return all(squad.recipe is FLAT for squad in self.playing)

    @property
    def lead(self) -> Squad:
        """Of the squads with room to learn what the others know, the one that counts for most."""
        roomy = (squad for squad in self.shares if squad.recipe in (SHARP, SMOOTH))
        return max(roomy, key=lambda squad: (self.shares[squad], squad.recipe is SMOOTH))

    @property
    def trust(self) -> float:
        """How far single rows can be believed, from 0 to 1: as far as the recipe that follows them closest leads."""
        sharp = sum(share for squad, share in self.shares.items() if squad.recipe is SHARP)
        return min(max(2 * sharp / sum(self.shares.values()) - 0.5, 0), 1)

    @property
    def head(self) -> str:
        return self.lead.activations[-1]

    @property
    def outputs(self) -> int:
        return int(self.lead.matrices[-1].shape[-1])

    @property
    def size(self) -> int:
        return sum(len(squad.matrices[0]) for squad in self.playing)

    def sums(self, by_node: Array) -> Array:
        blended: Array = np.sum([self.shares[squad] * squad.sums(by_node) for squad in self.playing], 0)
        return blended


def _blended(squads: Sequence[Squad], targets: Array) -> tuple[dict[Squad, float], Array]:
    """The squads' shares, and each row's loss with those."""
    head, sums = squads[0].activations[-1], np.array([squad.unseen_sums for squad in squads])
    some = slice(None, None, targets.size // MOST_BLEND_VALUES + 1)
    shares = blend(head, sums[:, some].astype(np.float64), targets[some])
    losses = row_losses(head, np.tensordot(shares.astype(np.float32), sums, 1).T, targets.T)
    return dict(zip(squads, shares.tolist(), strict=True)), losses.astype(np.float64)


def effort(rows: int, outputs: int) -> float:
    """A factor on the length of training. More rows and more classes hold more to learn."""
    return math.sqrt(min(rows, 16_000) / 6_000 * min(max(outputs / 8, 1), 4))


def even_batch(rows: int, about: int) -> int:
    """A multiple of 8, which the products like, that leaves a full last batch. A few rows would make a wild step."""
    sizes = range(8 * max(about * 7 // 64, 1), about * 9 // 8 + 1, 8)
    return max(sizes, key=lambda size: ((rows - 1) % size + 1) / size)


def mean_loss(head: str, sums: Array, y: Array) -> float:
    return float(row_losses(head, sums.T, y.T).mean(dtype=np.float64))


def blend(head: str, sums: Array, y: Array) -> Array:
    """The shares, none below zero, that give the lowest loss. It is convex in them, so Newton's steps find it."""
    count, flat = len(sums), sums.reshape(len(sums), -1)
    equal, pull = np.full(count, 1 / count), PULL if count > 1 else LONE_PULL
    # For every head the loss's slope is output − truth, if squared errors are counted in units of their variance.
    noise = max(mean_loss(head, sums.mean(0), y), 1e-12) if head == "linear" else 1.0

    def slopes(shares: Array) -> Array:
        errors = ACTIVATIONS[head](np.tensordot(shares, sums, 1).T).T - y
        slope: Array = flat @ errors.ravel() / noise + pull * (shares - equal)
        return slope

    shares = equal.copy()
    for _ in range(12):
        slope = slopes(shares)
        free = np.flatnonzero((shares > 0) | (slope < 0))
        bends = np.array([slopes(shares + 1e-5 * way) - slope for way in np.eye(count)]) / 1e-5
        step = np.linalg.lstsq(bends[np.ix_(free, free)], slope[free])[0]
        shares[free] = np.maximum(
            shares[free] - step / max(1, 2 * np.abs(step).max(initial=0) / max(shares.max(), 1)), 0
        )
        if np.abs(step).max(initial=0) < 1e-4:
            break
    return shares if shares.any() else equal * 1e-3
