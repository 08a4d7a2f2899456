"""The training worker's loop: how fast it goes, and how often it shows its work."""

import math
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

from nnbuilder.engine.training import Outcome
from nnbuilder.project.document import Project
from nnbuilder.project.run import Run
from nnbuilder.ui.state.runner import Job

WATCH = 90.0
"""Epochs a second at the default pace, once under way."""
RUN_UP_EPOCHS = 120
"""Most of the learning is in the first epochs, so a watched run starts slowly and gathers speed over these."""
MOST_WATCHED_STEPS = 64
"""Longer epochs are slow enough as they are."""
FULL_SPEED = math.inf
SNAPSHOT_SHARE = 0.1
"""A huge network is shown less often, so that copying it takes no more than this share of the time."""


@dataclass
class Pace:
    """The window sets it, and the worker reads it."""

    epochs_per_second: float = WATCH

    @property
    def is_hurried(self) -> bool:
        """The worker and the window share the interpreter, so when speed is wanted the window redraws less often."""
        return self.epochs_per_second > 2 * WATCH

    @property
    def frame_seconds(self) -> float:
        return 1 / 31 if self.is_hurried else 1 / 60

    def rate(self, epoch: float) -> float:
        """Epochs a second for a small table, this far into its run."""
        run_up = min((epoch + 8) / RUN_UP_EPOCHS, 1)
        return max(self.epochs_per_second * run_up, min(self.epochs_per_second, 2))


class Ending(NamedTuple):
    project: Project | None
    outcome: Outcome | None
    best_epoch: int


def train_paced(project: Project, pace: Pace, epochs: float, job: Job) -> Ending:
    """Publish snapshots until the run stops by itself, has done `epochs`, or is cancelled."""
    run = Run(project, job)
    last_epoch = run.epoch + epochs
    is_small = len(project.split.fit) <= MOST_WATCHED_STEPS * project.settings.batch_size
    work_due = frame_due = perf_counter()
    while True:
        done = run.epoch + run.fraction
        rate = FULL_SPEED if epochs == 1 else pace.rate(done) if is_small else pace.epochs_per_second
        # Below an epoch a frame, the steps within an epoch keep the picture moving.
        run.advance(step_by_step=is_small and rate * pace.frame_seconds < 1)
        job(run.fraction)
        if run.outcome or run.epoch >= last_epoch:
            return Ending(run.snapshot(), run.outcome, run.best_epoch)
        now = perf_counter()
        work_due = max(work_due + (run.epoch + run.fraction - done) / rate, now - pace.frame_seconds)
        if max(now, work_due) > frame_due:
            job.sleep(frame_due - now)
            copying = perf_counter()
            if snapshot := run.snapshot():
                job.publish(snapshot)
            now = perf_counter()
            frame_due = max(frame_due + pace.frame_seconds, now + (now - copying) / SNAPSHOT_SHARE)
            job.sleep(work_due - pace.frame_seconds - now)
