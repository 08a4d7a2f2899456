"""One project, as a project file holds it. A file with a lesson in it has one for each step, too."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from msgspec import Meta, Struct

from nnbuilder.boundary.drawing import Drawing
from nnbuilder.data.dataset import Dataset
from nnbuilder.data.table import Table
from nnbuilder.engine.settings import Settings
from nnbuilder.formats.project.archive import ArchiveReader, ArchiveWriter, damaged
from nnbuilder.formats.project.data import StoredData
from nnbuilder.formats.project.kept import StoredRun, StoredSearch, check_sizes
from nnbuilder.formats.project.models import Encoding, Encodings, StoredHistory, StoredModel
from nnbuilder.model.scores import Score
from nnbuilder.project.document import Project
from nnbuilder.project.kept import MOST_RUNS, has_kinds


class StoredWork(Struct, kw_only=True):
    """The parts are listed in the order in which their arrays are stored."""

    settings: Settings
    learned: bool
    drawing: Drawing | None
    model: StoredModel
    history: StoredHistory
    data: StoredData | None
    earlier: Score | None = None
    runs: Annotated[tuple[StoredRun, ...], Meta(max_length=MOST_RUNS)] = ()
    search: StoredSearch | None = None

    @classmethod
    def of(
        cls, project: Project, encodings: Encodings, tables: list[Table], archive: ArchiveWriter, **more: Any
    ) -> Self:
        return cls(
            settings=project.settings,
            learned=project.learned,
            drawing=project.drawing,
            model=StoredModel.of(project.model, encodings, archive),
            history=StoredHistory.of(project.history, encodings, archive),
            data=StoredData.of(project.data, project.split, tables, archive) if project.data else None,
            earlier=project.earlier,
            runs=tuple(StoredRun.of(run, encodings, archive) for run in project.runs),
            search=StoredSearch.of(project.search, encodings, archive) if project.search else None,
            **more,
        )

    def check_size(self) -> None:
        self.model.check_size()
        self.history.check_size()
        check_sizes(self.runs, self.search)
        if self.data:
            self.data.check_size()

    def restore(self, encodings: Sequence[Encoding], tables: list[Table], archive: ArchiveReader) -> Project:
        model, history = self.model.restore(encodings, archive), self.history.restore(encodings, archive)
        if self.data is None:
            return Project(model, self.settings, history=history, learned=self.learned, earlier=self.earlier)
        data, split = self.data.restore(tables, archive)
        runs = tuple(run.restore(encodings, archive) for run in self.runs)
        search = self.search.restore(encodings, archive) if self.search else None
        project = Project(
            model, self.settings, data, split, history, self.learned, self.drawing, self.earlier, runs, search
        )
        _check_columns(project, data)
        return project


def _check_columns(project: Project, data: Dataset) -> None:
    kinds = project.model.kinds
    names = [*kinds, *(project.drawing.columns if project.drawing else ())]
    needed = {name: kind for name, kind in kinds.items() if kind != "category"}
    if not (all(name in data.table for name in names) and has_kinds(data, needed)):
        raise damaged("its network or drawing uses a column that its table does not have")
