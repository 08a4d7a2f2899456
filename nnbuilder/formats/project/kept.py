"""Kept runs and the last search, as a project file holds them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from nnbuilder import limits
from nnbuilder.engine.activations import HIDDEN_ACTIVATIONS
from nnbuilder.engine.settings import Settings, check_choice
from nnbuilder.engine.stack import State
from nnbuilder.formats.project.archive import ArchiveReader, ArchiveWriter, Count, Stored, damaged
from nnbuilder.formats.project.models import HISTORY_PARAMETERS, Encoding, Encodings, StoredModel, check_epochs
from nnbuilder.project.history import MOST_POINTS
from nnbuilder.project.kept import LONGEST_NAME, KeptRun, KeptSearch
from nnbuilder.sizing.candidates import Candidate, Error
from nnbuilder.sizing.search import CANDIDATES, FOLDS

Folds = Annotated[tuple[float, ...], Meta(min_length=1, max_length=FOLDS.most)]
Width = Annotated[int, Meta(ge=1, le=limits.NEURONS.most)]


class StoredRun(Struct):
    settings: Settings
    epochs: Count
    held_out_key: int
    name: Annotated[str, Meta(max_length=LONGEST_NAME)]
    pin: Annotated[str, Meta(max_length=300)]
    model: StoredModel
    losses: Stored
    trained: Stored
    spares_validation: bool = False

    @classmethod
    def of(cls, run: KeptRun, encodings: Encodings, archive: ArchiveWriter) -> "StoredRun":
        model = StoredModel.of(run.model, encodings, archive)
        arrays = archive.add(run.losses), archive.add(run.trained.view(np.int8))
        return cls(run.settings, run.epochs, run.held_out_key, run.name, run.pin, model, *arrays, run.spares_validation)

    def restore(self, encodings: Sequence[Encoding], archive: ArchiveReader) -> KeptRun:
        model, losses = self.model.restore(encodings, archive), archive.take(self.losses, np.float64).reshape(-1, 3)
        trained = archive.take(self.trained, np.int8) != 0
        check_epochs(losses[:, 0])
        notes = self.name, self.pin, self.spares_validation
        return KeptRun(model, self.settings, self.epochs, losses, trained, self.held_out_key, *notes)


class StoredCandidate(Struct):
    hidden: Annotated[tuple[Width, ...], Meta(max_length=limits.HIDDEN_LAYERS.most)]
    parameters: Annotated[int, Meta(ge=1, le=limits.PARAMETERS.most)]
    state: State
    epochs: Count
    errors: tuple[Folds, Folds, float] | None
    """In training and in validation, and their resolution."""
    example: StoredModel | None

    @classmethod
    def of(cls, each: Candidate, encodings: Encodings, archive: ArchiveWriter) -> "StoredCandidate":
        training, validation = each.training, each.validation
        errors = (training.folds, validation.folds, validation.resolution) if training and validation else None
        example = StoredModel.of(each.example, encodings, archive) if each.example else None
        return cls(each.hidden, each.parameters, each.state, each.epochs, errors, example)

    def restore(self, encodings: Sequence[Encoding], archive: ArchiveReader) -> Candidate:
        example = self.example.restore(encodings, archive) if self.example else None
        plain = Candidate(self.hidden, self.parameters, self.state, self.epochs, example=example)
        if self.errors is None:
            return plain
        training, validation, resolution = self.errors
        return replace(plain, training=Error(training, resolution), validation=Error(validation, resolution))


class StoredSearch(Struct):
    settings: Settings
    activation: str
    folds: Count
    epochs: Count | None
    rows: Count
    split_key: int
    model: StoredModel
    candidates: Annotated[list[StoredCandidate], Meta(min_length=1, max_length=CANDIDATES.most)]

    @classmethod
    def of(cls, kept: KeptSearch, encodings: Encodings, archive: ArchiveWriter) -> "StoredSearch":
        model = StoredModel.of(kept.model, encodings, archive)
        sizes = [StoredCandidate.of(each, encodings, archive) for each in kept.candidates]
        return cls(kept.settings, kept.activation, kept.folds, kept.epochs, kept.rows, kept.split_key, model, sizes)

    def restore(self, encodings: Sequence[Encoding], archive: ArchiveReader) -> KeptSearch:
        check_choice("activation", self.activation, HIDDEN_ACTIVATIONS)
        model = self.model.restore(encodings, archive)
        found = tuple(each.restore(encodings, archive) for each in self.candidates)
        return KeptSearch(
            model, self.settings, self.activation, self.folds, self.epochs, self.rows, found, self.split_key
        )


def check_sizes(runs: Sequence[StoredRun], search: StoredSearch | None) -> None:
    models = [run.model for run in runs]
    if search:
        models += [search.model, *(each.example for each in search.candidates if each.example)]
    for model in models:
        model.check_size()
    HISTORY_PARAMETERS.check(sum(limits.count_parameters(model.sizes) for model in models))
    limits.CELLS.check(sum(run.trained.count for run in runs))
    if any(run.losses.count % 3 or run.losses.count > 3 * MOST_POINTS for run in runs):
        raise damaged("the loss curve of a run has the wrong length")
