"""The training worker's loop: how fast it goes, and how often it shows its work."""

import math
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

from nnbuilder.engine.training import Outcome
from nnbuilder.project.document import Project
from nnbuilder.project.running import Run
from nnbuilder.ui.runner import Job

WATCH = 60.0
"""Epochs a second at the default pace: one for each frame."""
FULL_SPEED = math.inf
SNAPSHOT_SHARE = 0.1
"""A huge network is shown less often, so that copying it takes no more than this share of the time."""


@dataclass
class Pace:
    """The window sets it, and the worker reads it."""

    epochs_per_second: float = WATCH

    @property
    def frame_seconds(self) -> float:
        # The worker and the window share the interpreter, so when speed is wanted the frames are fewer.
        return 1 / 60 if self.epochs_per_second <= 2 * WATCH else 1 / 31


class Ending(NamedTuple):
    project: Project | None
    outcome: Outcome | None
    best_epoch: int


def train_paced(project: Project, pace: Pace, epochs: float, job: Job) -> Ending:
    """Publish snapshots until the run stops by itself, has done `epochs`, or is cancelled."""
    run = Run(project, job)
    last_epoch = run.epoch + epochs
    epoch_due = frame_due = perf_counter()
    while True:
        run.advance()
        job(run.fraction)
        if run.outcome or run.epoch >= last_epoch:
            return Ending(run.snapshot(), run.outcome, run.best_epoch)
        now = perf_counter()
        if not run.fraction:
            epoch_due = max(epoch_due + 1 / pace.epochs_per_second, now - pace.frame_seconds)
        if max(now, epoch_due) > frame_due:
            if snapshot := run.snapshot():
                job.publish(snapshot)
            copying = perf_counter() - now
            frame_due = max(
                frame_due + pace.frame_seconds, now + copying / SNAPSHOT_SHARE, now + pace.frame_seconds / 2
            )
        if epoch_due > now:
            job.sleep(epoch_due - perf_counter())
