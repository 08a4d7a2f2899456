"""The run: train the team, label made-up rows with it, and teach a ladder of students."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.engine.edits import with_matrix
from nnbuilder.engine.threads import threads_for
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.model import Model
from nnbuilder.sizing.best.drill import EXAM_ROWS, Drill
from nnbuilder.sizing.best.encoding import WideRows
from nnbuilder.sizing.best.idle import without_idle_columns
from nnbuilder.sizing.best.ladder import Ladder, Rung
from nnbuilder.sizing.best.side_by_side import side_by_side
from nnbuilder.sizing.best.student import Student
from nnbuilder.sizing.best.synthetic import made_up_rows
from nnbuilder.sizing.best.team import RECIPES, Squad, Team, effort
from nnbuilder.sizing.problem import Problem, Work, as_part, finish

FEWEST_ROWS = 10
SIZES = (8,), (16, 16), (32, 32), (64, 64)
"""Between no hidden layer and the team's own size. The last is for a team that many classes have made wider."""
MADE_UP_ROWS, MOST_MADE_UP_VALUES = 14_000, 5_000_000
SHORT_STEPS, LONG_STEPS = 400, 1_900
RATE, HEAD_START_RATE = 0.03, 0.012
TRIM = 0.2
"""The part of the tolerance that a student may spend on doing without inputs."""
IDLE_PENALTY = 0.03
"""The input penalty while a student learns, as a share of the tolerance."""


@dataclass(frozen=True, eq=False)
class BestResult:
    model: Model
    """The recommended size, with its scores."""
    reason: str
    ladder: Ladder


def best(problem: Problem, progress: Progress = no_progress) -> BestResult:
    with closing(Finder(problem).run()) as work:
        ladder = finish(work, progress)
    pick = ladder.pick
    model = pick.model if pick.model.columns == ladder.columns else replace(pick.model, offered=ladder.columns)
    with threads_for(model.parameters):
        model = replace(problem, model=model).reported(model.network, pick.epochs)
    return BestResult(model, f"{ladder.verdict} {ladder.detail}", ladder)


class Finder:
    """Iterate over `run`, and call `snapshot` between its items for the results so far. Close it to cancel."""

    def __init__(self, problem: Problem) -> None:
        if (rows := len(problem.split.training)) < FEWEST_ROWS:
            raise Refusal(f"The best model needs at least {FEWEST_ROWS} training rows, and there are {rows}.")
        problem = problem.with_scaling()
        self._problem, self._seed = problem, problem.settings.seed
        self._ladder = Ladder(1.0 if problem.is_regression else problem.guessing_loss, problem.model.columns, rows)
        self._students: dict[int, Student] = {}
        self._rungs: dict[int, Rung] = {}

    def snapshot(self) -> Ladder:
        rungs = self._rungs.copy()  # The other thread may be adding to them.
        return replace(self._ladder, rungs=tuple(rungs[place] for place in sorted(rungs)))

    def run(self) -> Work[Ladder]:
        # Each thread keeps its products to itself, which is faster here and makes the result repeatable.
        with threads_for(0):
            wide = yield from as_part(WideRows.of(self._problem), 0, 0.02)
            team, made_up = yield from as_part(self._train_team(wide), 0.02, 0.55)
            drill = yield from as_part(Drill.of(team, wide, made_up), 0.55, 0.6)
            yield from as_part(self._teach_all(wide, team, drill), 0.6, 0.8)
            yield from as_part(self._teach_contenders(wide, team, drill), 0.8, 1)
        yield 1.0
        return self.snapshot()

    def _train_team(self, wide: WideRows) -> Work[tuple[Team, Array]]:
        """Whichever thread is done first makes up the rows for the students meanwhile."""
        head, made_up = self._problem.model.network.activations[-1], []

        def make_up() -> Iterator[float]:
            made_up.append(self._made_up(wide, 0))
            yield 1.0

        squads = [Squad.untrained(recipe, wide, head, [self._seed, place]) for place, recipe in enumerate(RECIPES)]
        costs = [squad.cost for squad in squads]
        jobs = [*(squad.train(wide, self._seed) for squad in squads), make_up()]
        yield from as_part(side_by_side(jobs, [*costs, min(costs)]), 0, 0.95)
        team = yield from as_part(without_idle_columns(Team.blended(squads, wide.unseen_targets), wide), 0.95, 1)
        self._ladder = replace(
            self._ladder,
            rows=len(wide.rows),
            team_loss=team.loss,
            team_size=team.size,
            team_parameters=max(squad.parameters for squad in team.playing),
        )
        return team, made_up[0]

    def _made_up(self, wide: WideRows, batch: int) -> Array:
        count = EXAM_ROWS + max(min(MADE_UP_ROWS, 40 * len(wide.rows), MOST_MADE_UP_VALUES // len(wide.nodes)), 2_000)
        rng = np.random.default_rng([self._seed, len(RECIPES) + batch])
        return wide.encoded(made_up_rows(wide, self._problem.model.columns, count, rng))

    def _teach_all(self, wide: WideRows, team: Team, drill: Drill) -> Work[None]:
        """A short lesson for every size. The largest starts as one of the team's own networks."""
        lead = team.lead
        inputs = np.unique(np.concatenate([squad.inputs for squad in (lead, *team.playing)]))
        largest = Student.like(lead, inputs)
        sizes = SIZES if largest.network.sizes[1] > SIZES[-1][0] else SIZES[:-1]
        between = [largest.sibling(hidden, self._seed) for hidden in sizes]
        students = [Student.straight(team, drill, inputs), *between, largest]
        self._ladder = replace(self._ladder, sizes=tuple(each.network.sizes[1:-1] for each in students))
        # Least squares has found a flat team's weights exactly, and steps could only disturb them.
        rates = [1e-6 if team.is_flat else HEAD_START_RATE / 2, *[RATE] * len(between), HEAD_START_RATE]
        order = [len(students) - 1, *range(len(students) - 1)]
        jobs = [self._teach(wide, place, students[place], drill, SHORT_STEPS, rates[place]) for place in order]
        yield from side_by_side(jobs, [2_000 + students[place].network.parameters for place in order])

    def _teach_contenders(self, wide: WideRows, team: Team, drill: Drill) -> Work[None]:
        """A longer lesson for the smallest size that keeps the team's skill, or else the largest; and the one below."""
        ladder = self.snapshot()
        last = ladder.rungs.index(ladder.pick) if ladder.keeps_skill else len(ladder.rungs) - 1
        if not last or not ladder.has_skill:
            return
        steps = LONG_STEPS * max(effort(len(wide.rows), team.outputs), 0.4)
        if ladder.keeps_skill:
            steps /= 3
        else:
            drill = yield from as_part(drill.extended(team, wide, self._made_up(wide, 1), team.trust), 0, 0.1)
        jobs = [
            self._teach(wide, place, self._students[place], drill, steps * more, rate)
            for place, more, rate in (
                (last, 1, 1.25 * HEAD_START_RATE),
                (last - 1, 1.5, RATE if last > 1 else HEAD_START_RATE),
            )
        ]
        yield from as_part(side_by_side(jobs, [1, 1]), 0.1, 1)

    def _teach(
        self, wide: WideRows, place: int, student: Student, drill: Drill, steps: float, rate: float
    ) -> Iterator[float]:
        """Train, shed inputs, and train a little more."""
        seed, tolerance = self._seed, self._ladder.tolerance
        student = yield from as_part(student.trained(drill, 0.75 * steps, rate, seed, IDLE_PENALTY * tolerance), 0, 0.8)
        student = yield from as_part(student.trimmed(drill, wide.families, TRIM * tolerance), 0.8, 0.8)
        student = yield from as_part(student.trained(drill, 0.25 * steps, rate / 4, seed + 1), 0.8, 1)
        loss = (self._ladder.team_loss or 0) + student.gap(drill)
        self._students[place], self._rungs[place] = student, Rung(self._model(wide, student), loss, student.epochs)

    def _model(self, wide: WideRows, student: Student) -> Model:
        """The student as an ordinary model, whose biases take over the centring of its inputs."""
        first = student.network.matrices[0].copy()
        first[-1] -= wide.centres[student.inputs] @ first[:-1]
        inputs = tuple(wide.nodes[index] for index in student.inputs)
        return replace(self._problem.model, network=with_matrix(student.network, 1, first), inputs=inputs)
