"""Edits that bring in another table's rows, choose how rows are held out, or give up holding them out."""

from dataclasses import replace

import numpy as np

from nnbuilder.data.splits import FIT, HELD_OUT, Rows
from nnbuilder.data.splitting.carrying import all_training
from nnbuilder.data.splitting.joining import with_rows
from nnbuilder.data.splitting.plan import split_rows
from nnbuilder.data.table import Table
from nnbuilder.errors import Progress, Refusal, no_progress
from nnbuilder.model.fitting import divergence, final_epochs, final_settings, plan_of, without_group_column
from nnbuilder.project.document import Project, data_of
from nnbuilder.project.edits.data import update_data
from nnbuilder.project.edits.inputs_outputs import fit_outputs, rescaled
from nnbuilder.project.edits.settings import reset
from nnbuilder.project.run import Run, obstacle


def add_rows(project: Project, rows: Table) -> Project:
    """The weights stay, and so does each old row's role."""
    kept = np.arange(len(project.split.roles))
    data = replace(with_rows(data_of(project), kept, rows), edited=True)
    return update_data(project, data, kept if project.learned else None)


def hold_out_by(project: Project, how: str) -> Project:
    """Other rows are held out, so the weights start afresh. `how` is as for `SplitPlan.of`."""
    settings = replace(project.settings, split=how)
    data = without_group_column(data_of(project := _without_second_table(project)), plan_of(settings))
    return reset(update_data(replace(project, settings=settings, learned=False), data))


def hold_out_table(project: Project, rows: Table) -> Project:
    """Hold out these rows in place of any others. They are new to the weights, so those stay."""
    if project.split.why_none != "used":  # Or its rows could come back as held out, though they were trained on.
        project = _without_second_table(project)
    count, settings = len(project.split.roles), replace(project.settings, split="file")
    data = with_rows(data_of(project), np.arange(count), rows)
    split = split_rows(data, plan_of(settings), np.arange(len(data.table)) >= count)
    if project.learned:
        # Rows that were fitted must not come to judge when to stop.
        old = project.split.roles
        split = replace(split, roles=np.append(np.where(old == HELD_OUT, FIT, old), split.roles[count:]))
    changed = rescaled(replace(project, data=data, split=split, settings=settings, earlier=None))
    return fit_outputs(changed) if project.fits_data else changed


def use_every_row(project: Project, progress: Progress = no_progress) -> Project:
    """Go on training with the held-out rows too, and keep the score that they gave."""
    if found := obstacle(project):
        raise Refusal(found[1])
    if not (project.learned and len(project.split.held_out)):
        raise Refusal("Train with some rows held out first, so that there is a score to keep.")
    earlier, settings = project.report(progress).held_out, project.settings
    epochs, history = final_epochs(project.history.epoch), project.history.marked("Use every row")
    gentle = final_settings(replace(settings, self_stop=False), epochs)
    run = Run(replace(project, split=all_training(project.split), settings=gentle, history=history), progress)
    run.advance_by(epochs, progress)
    if run.outcome or (final := run.snapshot()) is None:
        raise divergence("Training", settings)
    return replace(final, settings=settings, earlier=earlier)


def _without_second_table(project: Project) -> Project:
    if (is_second := project.split.is_second) is None:
        return project
    kept: Rows = np.flatnonzero(~is_second)
    plain = replace(project, settings=replace(project.settings, split="auto"))
    project = update_data(plain, with_rows(data_of(project), kept), kept)
    return replace(project, split=replace(project.split, is_second=None))
