"""One network from many starts: what it can represent is not always what training finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from nnbuilder.engine.network import Network
from nnbuilder.engine.settings import check_count
from nnbuilder.engine.stack import Entrant, Race, State, room_for
from nnbuilder.model.model import Model
from nnbuilder.model.scores import Score, score
from nnbuilder.sizing.problem import Problem, Work

STARTS = 20
GOAL = 0.95
NEAR_THE_BEST = 0.02
MOST_KEPT_PARAMETERS = 20_000_000
"""Of starts that together have more, only the best keeps its weights."""


@dataclass(frozen=True, eq=False)
class Start:
    seed: int
    state: State = "waiting"
    epochs: int = 0
    score: Score | None = None
    """On the training rows, so that choosing a start leaves the held-out score honest."""
    model: Model | None = None

    def reaches(self, goal: float) -> bool:
        return self.state == "finished" and self.score is not None and self.score.value >= goal


class Starts:
    """Iterate over `run`, and call `snapshot` between its items. The first start is the one that Reset gives."""

    def __init__(self, problem: Problem, count: int = STARTS) -> None:
        check_count("number of starts", count, least=1)
        self.problem = problem
        self._starts = [Start(problem.settings.seed + number) for number in range(count)]
        self._live: dict[int, Entrant] = {}

    def run(self) -> Work[tuple[Start, ...]]:
        problem, count = self.problem, len(self._starts)
        fit, validation = problem.examples.fit_and_validation
        at_a_time = room_for(problem.model.layers)
        try:
            for first in range(0, count, at_a_time):
                places = range(first, min(first + at_a_time, count))
                race = Race([self._network(place) for place in places], fit, problem.settings, validation)
                self._live = dict(zip(places, race.entrants, strict=True))
                for _ in race:
                    self._record()
                    yield (first + race.fraction * len(places)) / count
        finally:
            self._live = {}
        return self.snapshot()

    def snapshot(self) -> tuple[Start, ...]:
        return tuple(self._scored(place) if place in self._live else start for place, start in enumerate(self._starts))

    def _network(self, place: int) -> Network:
        return self.problem.model.network.restarted(self._starts[place].seed, self.problem.settings.initializer)

    def _record(self) -> None:
        for place in [place for place, entrant in self._live.items() if entrant.state != "training"]:
            self._starts[place] = self._scored(place)
            del self._live[place]
            if self.problem.model.parameters * len(self._starts) > MOST_KEPT_PARAMETERS:
                best = best_start(self._starts)
                self._starts = [
                    start if start is best else Start(start.seed, start.state, start.epochs, start.score)
                    for start in self._starts
                ]

    def _scored(self, place: int) -> Start:
        problem, entrant, seed = self.problem, self._live[place], self._starts[place].seed
        if entrant.state == "diverged":
            return Start(seed, "diverged")
        network = entrant.network()
        result = score(network, problem.output, problem.examples.training)
        return Start(seed, entrant.state, entrant.best_epoch, result, problem.model.with_network(network))


def best_start(starts: Sequence[Start]) -> Start | None:
    scores = {start: start.score for start in starts if start.state == "finished" and start.score}
    return max(scores, key=lambda start: (scores[start].value, -scores[start].loss), default=None)


def verdict(starts: Sequence[Start], goal: float = GOAL) -> tuple[str, str]:
    """How many of these finished or diverged starts succeed, and what that says about the network."""
    best = best_start(starts)
    if best is None or best.score is None:
        return "Every start diverged", "The weights grew without bound. Try a lower learning rate."
    wanted = f"{100 * goal:g}% accuracy" if best.score.metric == "accuracy" else f"an R² of {goal:g}"
    successes = sum(start.reaches(goal) for start in starts)
    tally = f"{successes} of {len(starts)} starts {'reaches' if successes == 1 else 'reach'} {wanted}"
    if successes == len(starts):
        return tally, "Training finds the answer from every one of these starts."
    if successes:
        return tally, "The network can represent the answer, but training does not always find it. More width helps."
    near = sum(start.reaches(best.score.value - NEAR_THE_BEST) for start in starts)
    return tally, (
        f"The best has {best.score}, and {near} of {len(starts)} end close to that. "
        "The network may be too small, or the data too noisy for that goal."
    )
