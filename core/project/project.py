"""A project as it stands at one moment, with what follows from it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.families import Run, is_slow
from core.maps import train_map
from core.progress import Progress, unwatched
from core.project import memory
from core.project.classes import Classes, classes_of
from core.project.dataset import Dataset, mask_of
from core.project.files import ProjectFiles
from core.project.memory import Kept
from core.project.record_files import read_run
from core.project.state import Scope, Setting, State, StoredRun
from core.project.table_state import Blob
from core.projections import train_projection
from core.tables import Preparation, mended

MOST_CODED_CLASSES, MOST_NAMED_CLASSES = 60, 1000


class Project:
    """With a `scope`, the methods see its rows and columns, not those chosen now."""

    def __init__(self, files: ProjectFiles, state: State | None = None, scope: Scope | None = None) -> None:
        self.files = files
        self._scope = scope
        self.state = state or files.read()

    def __reduce__(self) -> tuple[Any, ...]:
        """A job's process gets the project's place and state, and loads the rest itself."""
        return Project, (self.files, self.state, self._scope)

    @classmethod
    @contextmanager
    def editing(cls, files: ProjectFiles) -> Iterator["Project"]:
        with files.editing() as state:
            yield cls(files, state)

    def remember(self, slot: str, key: Hashable, compute: Callable[[], Kept], size: Callable[[Kept], int]) -> Kept:
        return memory.remember(self.files.folder, slot, key, compute, size)

    def _table(self, slot: str, blob: Blob) -> pd.DataFrame:
        return self.remember(slot, blob, lambda: self.files.frame(blob), _frame_size)

    @property
    def frame(self) -> pd.DataFrame:
        """The table as it was read."""
        return self._table("table", self.state.table)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The table with its codes for "missing" turned into gaps."""
        codes = self.state.recipe.missing_codes
        key = (self.state.table, str(codes))
        return self.remember("mended", key, lambda: mended(self.frame, codes), _frame_size) if codes else self.frame

    @property
    def new_frame(self) -> pd.DataFrame:
        if not self.state.new_rows:
            raise InputError("There are no new rows. Drop a second file first.")
        return self._table("new rows", self.state.new_rows.table)

    @property
    def new_matrix(self) -> np.ndarray | None:
        """The new rows, prepared as the training rows were; None also if they lack a column now in use."""

        def prepare() -> np.ndarray | None:
            try:
                return self.dataset.preparation.transform(self.new_frame).matrix
            except InputError:
                return None

        if not self.state.new_rows:
            return None
        key = (self.state.new_rows.table, self.state.preparation)
        return self.remember("new matrix", key, prepare, lambda matrix: 0 if matrix is None else matrix.nbytes)

    @property
    def scope(self) -> Scope:
        if self._scope:
            return self._scope
        if not self.state.preparation:
            raise InputError(self.state.problem)
        return Scope(table=self.state.table, preparation=self.state.preparation, subset=self.state.subset)

    @property
    def dataset(self) -> Dataset:
        return self.dataset_for(self.scope)

    def dataset_for(self, scope: Scope) -> Dataset:
        def build() -> Dataset:
            frame = self.frame if scope.table == self.state.table else self.files.frame(scope.table)
            subset = self.files.rows(scope.subset) if scope.subset else None
            return Dataset(frame, self.files.record(Preparation, scope.preparation), subset)

        current = (scope.preparation, scope.subset) == (self.state.preparation, self.state.subset)
        slot = "dataset" if current else "other dataset"
        return self.remember(slot, scope.model_dump_json(), build, lambda dataset: dataset.matrix.nbytes)

    def classes(self, column: str) -> Classes:
        slot = "labels" if column == self.state.label else "classes"
        key = (self.state.table, column, self.state.recipe.missing_codes.get(column))
        return self.remember(slot, key, lambda: classes_of(self.cells[column]), _classes_size)

    @property
    def labels(self) -> Classes | None:
        """The label's classes. A measurement, or a name for nearly every row, has none."""
        label = next((column for column in self.state.columns if column.role == "label"), None)
        if not label or label.distinct > (MOST_CODED_CLASSES if label.numeric else MOST_NAMED_CLASSES):
            return None
        return self.classes(label.name)

    @property
    def label_codes(self) -> np.ndarray | None:
        """The label of each row of the dataset."""
        return self.labels.codes[self.dataset.ids] if self.labels else None

    @property
    def groups(self) -> Classes:
        def build() -> Classes:
            codes = np.full(self.state.n_rows, -1, np.int32)
            for code, group in enumerate(self.state.groups):
                codes[self.files.rows(group.rows)] = code
            return Classes(codes, tuple(group.name for group in self.state.groups))

        return self.remember("groups", (self.state.n_rows, str(self.state.groups)), build, _classes_size)

    @property
    def selected(self) -> np.ndarray | None:
        """For each row of the table, whether it is selected; None without a selection."""
        blob, n_rows = self.state.selection, self.state.n_rows
        return self.remember("selection", blob, lambda: mask_of(self.files.rows(blob), n_rows), len) if blob else None

    def stored(self, setting: Setting) -> StoredRun | None:
        """The run that the project holds for this setting and the current scope, if any."""
        scope = self.scope
        return next((run for run in self.state.runs() if (run.setting, run.scope) == (setting, scope)), None)

    def load(self, stored: StoredRun) -> Any:
        family = stored.setting.family
        return self.remember(
            f"{family} run",
            stored.record,
            lambda: read_run(self.files.path(stored.record), lambda: self.dataset_for(stored.scope).matrix),
            lambda _: self.files.path(stored.record).stat().st_size,
        )

    def train(self, setting: Setting, progress: Progress = unwatched, watch: bool = False) -> Run:
        training = self.dataset.training(setting.values.get("scale", "columns"))
        if setting.family == "map":
            return train_map(setting.method, setting.values, training, watch=watch, progress=progress)
        return train_projection(setting.method, setting.values, training, progress=progress)

    def is_slow(self, setting: Setting) -> bool:
        return is_slow(setting.family, setting.method, setting.values, self.dataset.matrix.shape[1])

    def run(self, setting: Setting, progress: Progress = unwatched) -> Any:
        """The stored run for `setting`, or else a newly trained one."""
        stored = self.stored(setting)
        return self.load(stored) if stored else self.train(setting, progress)


def _frame_size(frame: pd.DataFrame) -> int:
    return int(frame.memory_usage().sum())


def _classes_size(classes: Classes) -> int:
    return classes.codes.nbytes + 100 * len(classes.names)
