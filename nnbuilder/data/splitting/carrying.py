"""Carrying a split over to a changed table, so that a row that has been trained on is never called held out."""

from dataclasses import replace

import numpy as np

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import FIT, HELD_OUT, LEAST_ROWS, NO_TARGET, VALIDATION, Roles, Rows, Split, Units
from nnbuilder.data.splitting.copies import copies_in
from nnbuilder.data.splitting.dealing import deal, kept_whole
from nnbuilder.data.splitting.plan import SplitPlan, units_for
from nnbuilder.errors import Refusal


def carried(split: Split, data: Dataset, plan: SplitPlan, kept: Rows | None = None) -> Split:
    """The new table starts with the old rows at `kept`; by default, with all of them. Those keep their roles."""
    count, kept = len(data.table), np.arange(min(len(split.roles), len(data.table))) if kept is None else kept
    roles = np.full(count, NO_TARGET, np.int8)
    roles[: len(kept)] = split.lasting_roles[kept]
    if split.is_second is not None:
        split = replace(split, is_second=np.append(split.is_second[kept], np.zeros(count - len(kept), bool)))
    if split.why_none == "few" and np.count_nonzero(data.has_target) >= LEAST_ROWS:
        split = replace(split, why_none="")
    split = _with_units(split, data)
    is_new = (roles == NO_TARGET) & data.has_target
    if is_new.any():
        roles[is_new] = _roles_for_new_rows(split, roles, data, plan)[is_new]
    roles = kept_whole(kept_whole(roles, copies_in(data)), split.units if split.kind == "groups" else None)
    active = np.where(data.has_target, roles, NO_TARGET).astype(np.int8)
    return replace(split, roles=active, dormant=None if np.array_equal(active, roles) else roles)


def released(split: Split, data: Dataset, plan: SplitPlan) -> Split:
    """Hold out a smaller share. The rows that it frees may train, since that leaks nothing."""
    if split.kind == "file":
        return split
    wanted, held = _dealt(split, data, plan), split.held_out
    freed = held[wanted[held] != HELD_OUT]
    if split.kind == "random":
        freed = freed[: max(0, len(held) - np.count_nonzero(wanted == HELD_OUT))]
    roles = split.lasting_roles.copy()
    roles[freed] = wanted[freed]
    return carried(replace(split, dormant=roles), data, plan)


def all_training(split: Split) -> Split:
    """For a final model. Rows with no target just now count as trained too, which is the safe side."""
    roles = np.where(split.roles == HELD_OUT, FIT, split.roles).astype(np.int8)
    return replace(split, roles=roles, why_none="used", dormant=None, notes=())


def _with_units(split: Split, data: Dataset) -> Split:
    try:
        return replace(split, units=units_for(data, "random" if split.kind == "file" else split.kind, split.column))
    except Refusal:  # Its column is gone, or no longer tells the time.
        return replace(split, kind="random", column=None, units=copies_in(data))


def _dealt(split: Split, data: Dataset, plan: SplitPlan) -> Roles:
    share = 0 if split.why_none or split.kind == "file" else plan.share
    seed = None if split.kind == "latest" else plan.seed
    return deal(data, np.flatnonzero(data.has_target), split.units, share, seed)


def _roles_for_new_rows(split: Split, old: Roles, data: Dataset, plan: SplitPlan) -> Roles:
    """A new row follows its group or its moment in time. Only one that has neither is dealt."""
    roles, units = _dealt(split, data, plan), split.units
    if units is None:
        return roles
    if split.kind == "latest":
        return _by_time(old, units) if np.any(old == HELD_OUT) else np.minimum(roles, VALIDATION)
    by_unit = np.full(units.max() + 1, NO_TARGET, np.int8)
    np.minimum.at(by_unit, units, old)
    return np.where(by_unit[units] == NO_TARGET, roles, by_unit[units])


def _by_time(old: Roles, moments: Units) -> Roles:
    roles = np.full(len(old), FIT, np.int8)
    for role in VALIDATION, HELD_OUT:
        if np.any(old == role):
            roles[moments >= moments[old == role].min()] = role
    return roles
