"""Changing a training setting, and Reset."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnbuilder.data.splitting.carrying import released
from nnbuilder.model.fitting import plan_of
from nnbuilder.model.suggestion import suggest
from nnbuilder.project.document import Project
from nnbuilder.project.edits.inputs_outputs import rescaled
from nnbuilder.project.edits.scaling import with_scaling
from nnbuilder.project.history import History
from nnbuilder.project.splits import fresh_split


def with_settings(project: Project, **changes: Any) -> Project:
    """A new seed, for the weights or for the split, is a new start. Every other setting keeps what was learned."""
    project = with_scaling(project, changes.pop("scaling", project.settings.scaling))
    old = project.settings
    if "optimizer" in changes:
        # Optimizers want different rates, so what was only suggested follows along.
        before, after = (
            suggest(project.data).settings(optimizer=name) for name in (old.optimizer, changes["optimizer"])
        )
        for name in "learning_rate", "weight_decay":
            if getattr(old, name) == getattr(before, name):
                changes.setdefault(name, getattr(after, name))
    project = replace(project, settings=(settings := replace(old, **changes)))
    is_new_start = (settings.held_out, settings.initializer) != (old.held_out, old.initializer) and not project.learned
    if is_new_start or (settings.seed, settings.split_seed, settings.split) != (old.seed, old.split_seed, old.split):
        return reset(project)
    if project.data and settings.held_out < old.held_out:
        return replace(project, split=released(project.split, project.data, plan_of(settings)))
    return project


def waits_for_reset(project: Project) -> bool:
    """A larger held-out share was asked for, which rows that have been trained on cannot supply."""
    if not project.learned or project.data is None or project.split.kind == "file":
        return False
    return len(project.split.held_out) < round(project.settings.held_out * np.count_nonzero(project.data.has_target))


def reset(project: Project) -> Project:
    """Back to the start that the seed and the shape give."""
    project = replace(project, history=History(), learned=False, earlier=None)
    if project.data is None:
        return project.reshaped(project.model)
    return rescaled(replace(project, split=fresh_split(project.data, project.settings, project.split)))
