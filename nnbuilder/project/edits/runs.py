"""Going back to an earlier run or an earlier epoch, and the edits that a run's results suggest."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from nnbuilder.data.roles import with_role
from nnbuilder.data.splits import FIT, HELD_OUT
from nnbuilder.data.splitting.carrying import all_training, carried
from nnbuilder.errors import Refusal
from nnbuilder.model.fitting import plan_of
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.inputs_outputs import remove_inputs
from nnbuilder.project.history import History, Moment
from nnbuilder.project.kept import LONGEST_NAME, KeptRun, is_for, key_of
from nnbuilder.project.splits import fresh_split

MOST_PINS = 3


def pins_of(project: Project) -> list[KeptRun]:
    """Only curves from the same held-out rows can stand side by side."""
    pinned = [run for run in project.runs if run.pin and project.data and is_for(run.model, project.data)]
    key = key_of(project.split.held_out) if pinned else 0
    return [run for run in pinned if run.held_out_key == key][-MOST_PINS:]


def pin_run(project: Project, caption: str) -> Project:
    project = project.keeping_run()
    return _with_run(project, project.kept_run, pin=caption)


def unpin_runs(project: Project) -> Project:
    return replace(project, runs=tuple(replace(run, pin="") if run.pin else run for run in project.runs))


def rename_run(project: Project, run: KeptRun | None, name: str) -> Project:
    """None is the run on the canvas."""
    project = project if run else project.keeping_run()
    return _with_run(project, run or project.kept_run, name=" ".join(name.split())[:LONGEST_NAME])


def take_run(project: Project, run: KeptRun) -> Project:
    """Put it on the canvas with its settings, and keep the one that was there."""
    data, split, settings = data_of(project), project.split, project.settings
    if not is_for(run.model, data):
        raise Refusal("That run was trained on other columns, which this table no longer has.")
    for name in run.model.kinds.keys() & data.left_out.keys():
        data = with_role(data, name, use=True)
    if run.is_fair_on(split) and not split.why_none:
        rule = {name: getattr(settings, name) for name in ("held_out", "split", "split_seed")}
        settings = replace(run.settings, **rule)
    else:
        # Its own held-out rows come back with it, as far as the table still gives them.
        is_second_gone = plan_of(run.settings).kind == "file" and split.is_second is None
        settings = replace(run.settings, split="auto") if is_second_gone else run.settings
        split, trained = fresh_split(data, settings, split), run.trained_among(len(data.table))
        roles = np.where(trained & (split.roles == HELD_OUT), FIT, split.roles).astype(np.int8)
        is_used = len(split.held_out) and not np.any(roles == HELD_OUT)
        split = all_training(split) if is_used else carried(replace(split, roles=roles), data, plan_of(settings))
    spares = run.spares_validation and run.held_out_key == key_of(split.held_out)
    runs, history = project.keeping_run().runs, History(run.epochs, run.losses, spares_validation=spares)
    runs = runs if any(each.has_weights_of(run.model) for each in runs) else (*runs[1:], run)
    return Project(run.model, settings, data, split, history, True, project.drawing, None, runs, project.search)


def without_columns(project: Project, names: Collection[str]) -> Project:
    """Take their inputs off the canvas. The network with them is kept, to compare with."""
    gone = [index for index, node in enumerate(project.model.inputs) if node and node.kinds.keys() & names]
    return remove_inputs(project.keeping_run(), gone)


def with_threshold(project: Project, threshold: float) -> Project:
    return replace(project, model=project.model.with_threshold(threshold), earlier=None)


def _with_run(project: Project, run: KeptRun | None, **changes: Any) -> Project:
    if run is None or run not in project.runs:
        raise Refusal("Train the network first, so that there is a run to keep.")
    return replace(project, runs=tuple(replace(run, **changes) if each is run else each for each in project.runs))


def stops(project: Project) -> tuple[Moment, ...]:
    """The moments that can be shown, ending with the latest weights."""
    history = project.history
    if history.epoch < history.last_epoch:
        return history.moments
    earlier = (moment for moment in history.moments if moment.epoch < history.epoch)
    return (*earlier, Moment(history.epoch, project.model))


def replayed(project: Project, stop: int) -> Project:
    """Training or editing goes on from wherever the replay stands."""
    moments = stops(project)
    epoch, model = moments[stop]
    if epoch == project.history.epoch:
        return project
    # The optimizer's memory belongs to the latest weights only.
    return replace(project, model=model, history=replace(project.history, epoch=epoch, moments=moments, memory=None))
