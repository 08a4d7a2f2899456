"""What the window promises whatever its user does. Each is followed here by means of its own."""

import hashlib
import weakref
import zlib

import numpy as np
from PySide6.QtCore import QObject

from nnbuilder.formats.project import file as project_file
from nnbuilder.project.edits.paint import SKETCH_POINTS
from nnbuilder.project.unsaved import holds_work
from tests.ui import faults

NO_ROWS = np.empty(0, np.uint64)
MOST_SAVED_CELLS = 500_000


class Promises(QObject):
    """Call `check` after each action."""

    def __init__(self, window, folder, patch):
        super().__init__(window)
        self._window, self._session, self._folder = window, window.context.session, folder
        self._before, self._seen = self._session.project, NO_ROWS
        self._seen_by_weights = {}
        self._is_training = False
        self._prints = weakref.WeakKeyDictionary()
        self._checked_scores = self._checked_save = None
        self.given_up = weakref.WeakSet([self._before])
        """Projects that are in a file, or that the user has agreed to discard."""
        save = project_file.save_project

        def save_and_note(project, path, *more, **keywords):
            save(project, path, *more, **keywords)
            if "recovery" not in str(path):
                self.given_up.add(project)

        patch.setattr(project_file, "save_project", save_and_note)
        self._session.advanced.connect(self._follow_training)
        self._session.opened.connect(self._follow_opening)
        self._session.edited.connect(self._follow_edit)

    def check(self):
        self.check_held_out_rows()
        self.check_scores()
        project, homework = self._session.project, self._window.files.saving.current.document.homework
        is_small = not project.data or len(project.data.table) * len(project.data.table.columns) < MOST_SAVED_CELLS
        if is_small and (project, homework) != self._checked_save:
            self._checked_save = project, homework
            faults.check_saves_whole(project, self._folder / "checked.nnb", homework)

    def check_held_out_rows(self):
        project = self._session.project
        if project.data and project.learned:
            # Two rows that are equal by chance, as in iris, cannot be told apart here.
            prints, counts = np.unique(self._rows(project, slice(None)), return_counts=True)
            leaked = np.isin(
                self._rows(project, project.split.held_out), np.intersect1d(prints[counts == 1], self._seen)
            )
            assert not leaked.any(), f"{leaked.sum()} held-out rows have been trained on"

    def check_scores(self):
        """While training runs, and for a moment after an edit, they are those of a project that is a frame behind."""
        live, regions = self._window.context.live, self._window.build.regions
        scores = live.scores
        if live.is_current and regions.isVisible():
            assert scores.project is self._session.project and regions.plot.frame.project is scores.project
            for readout, score in (
                (regions.scores.training, scores.training),
                (regions.scores.held_out, scores.held_out),
            ):
                assert score.text(score.value) in readout.text() if score else not readout.text()
        if scores is not self._checked_scores:
            self._checked_scores = scores
            faults.check_scores(*scores)

    def _rows(self, project, rows):
        """A number for each row that depends on its cells alone, so that it follows the row into another table."""
        table = project.data.table
        if table not in self._prints:
            prints = np.zeros(len(table), np.uint64)
            for column in table.columns:
                labels = np.array(
                    [*(zlib.crc32(each.encode(errors="replace")) for each in column.labels), 0], np.uint64
                )
                cells = (column.values + 0.0).view(np.uint64) if column.kind == "number" else labels[column.values]
                prints = (prints ^ cells ^ cells >> 29) * np.uint64(0x9E3779B97F4A7C15)
                prints ^= prints >> 31
            self._prints[table] = prints
        return self._prints[table][rows]

    def _training_rows(self, project):
        return self._rows(project, project.split.training) if project.data else NO_ROWS

    def _note(self, project, seen):
        self._before, self._seen = project, seen
        self._seen_by_weights[_digest(project)] = seen

    def _follow_training(self):
        project = self._session.project
        is_same_rows = (project.data, project.split) == (self._before.data, self._before.split)
        is_noted = is_same_rows and self._is_training
        self._is_training = True
        self._note(project, self._seen if is_noted else np.union1d(self._seen, self._training_rows(project)))

    def _follow_edit(self):
        """Weights that were on the canvas before bring back what they had seen. Others inherit it, or are new."""
        project, before, done = self._session.project, self._before, self._session.undo_stack.done
        self._is_training = False
        if not project.learned:
            seen = NO_ROWS
        elif (seen := self._seen_by_weights.get(_digest(project))) is None:
            is_adopted = project.history.epoch and not len(project.history.losses)
            is_other = not done or done[-1].project is not before or done[-1].label.startswith("Set up")
            is_new = is_adopted or is_other or (not len(project.history.losses) and done[-1].label.startswith("Use "))
            seen = (self._training_rows(project) if project.history.epoch else NO_ROWS) if is_new else self._seen
        if done and done[-1].label == "Sketch":  # Its new points, which come last, may lie just where old ones did.
            seen = np.setdiff1d(seen, self._rows(project, project.split.held_out[-SKETCH_POINTS // 2 :]))
        self._note(project, seen)

    def _follow_opening(self):
        before, done = self._before, self._session.undo_stack.done
        is_kept = before is self._session.project or any(step.project is before for step in done)
        assert is_kept or before in self.given_up or not holds_work(before), "Work is gone, and nobody was asked"
        self.given_up.add(self._session.project)


@np.errstate(all="ignore")
def _digest(project):
    """In float32, so that a replay to epoch 0 is known for the weights that Reset gave."""
    digest = hashlib.blake2b(str(project.data and project.data.targets).encode())
    for matrix in project.network.matrices:
        digest.update(np.ascontiguousarray(matrix, np.float32))
    return digest.digest()
