"""The split for a project's data. None of these ever holds out a row that the weights have been trained on."""

from dataclasses import replace

from nnbuilder.data.dataset import Dataset
from nnbuilder.data.splits import Rows, Split
from nnbuilder.data.splitting.carrying import carried
from nnbuilder.data.splitting.plan import split_rows
from nnbuilder.engine.settings import Settings
from nnbuilder.model.fitting import plan_of
from nnbuilder.project.document import Project


def fresh_split(data: Dataset, settings: Settings, before: Split | None = None) -> Split:
    """For weights that have learned nothing. A second table that `before` held out is held out again."""
    return split_rows(data, plan_of(settings), before.is_second if before else None)


def unknown_split(data: Dataset, settings: Settings) -> Split:
    """For weights that were trained elsewhere, perhaps on any of these rows."""
    return replace(fresh_split(data, replace(settings, held_out=0)), why_none="unknown", notes=())


def carried_split(project: Project, data: Dataset, kept_rows: Rows | None = None) -> Split:
    """For the project's data once it has changed. The new table starts with the old rows at `kept_rows`."""
    split = carried(project.split, data, plan_of(project.settings), kept_rows)
    return split if project.learned or kept_rows is not None else fresh_split(data, project.settings, split)
