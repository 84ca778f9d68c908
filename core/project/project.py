"""A project as it stands at one moment, with what follows from it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from core.errors import InputError
from core.families import Run, is_slow
from core.maps import MapRun
from core.progress import Progress, unwatched
from core.project.classes import Classes, classes_of
from core.project.cloud import Cloud, cloud_of
from core.project.dataset import Dataset, mask_of
from core.project.files import ProjectFiles
from core.project.group_state import Group
from core.project.memory import derived, fingerprint
from core.project.record_files import read_run
from core.project.state import Scope, Setting, State, StoredRun
from core.project.state_file import state_from, text_of
from core.project.table_state import Blob
from core.projections import ProjectionRun
from core.tables import Preparation, Recipe, mended

MOST_CODED_CLASSES, MOST_NAMED_CLASSES = 60, 1000


class Project:
    """With a `scope`, the methods see its rows and columns, not those chosen now."""

    def __init__(self, files: ProjectFiles, state: State | None = None, scope: Scope | None = None) -> None:
        self.files = files
        self._scope = scope
        self.state = state or files.read()

    def __reduce__(self) -> tuple[object, ...]:
        """The state goes to a worker as its text, which for a wide table is at hand and quicker to read."""
        return _received, (self.files, text_of(self.state), self._scope)

    @classmethod
    @contextmanager
    def editing(cls, files: ProjectFiles) -> Iterator["Project"]:
        with files.editing() as state:
            yield cls(files, state)

    @property
    def frame(self) -> pd.DataFrame:
        """The table as it was read."""
        return stored_frame(self.files, self.state.table)

    @property
    def cells(self) -> pd.DataFrame:
        """The table with its codes for "missing" turned into gaps."""
        return stored_cells(self.files, self.state.table, self.state.recipe)

    @property
    def preprocessed(self) -> pd.DataFrame:
        """`cells`, with the features as the preparation's steps leave them."""
        return _preprocessed(self.dataset, self.files, self.scope.table)

    @property
    def new_frame(self) -> pd.DataFrame:
        if not self.state.new_rows:
            raise InputError("There are no new rows. Drop a second file first.")
        return stored_frame(self.files, self.state.new_rows.table)

    @property
    def n_ids(self) -> int:
        """How many rows the table and the new rows have together."""
        return self.state.n_rows + (len(self.new_frame) if self.state.new_rows else 0)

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
        return _dataset(self.files, scope)

    @property
    def new_dataset(self) -> Dataset | None:
        """The new rows, prepared as the table's were; None also if they lack a column now in use."""
        new_rows = self.state.new_rows
        return _new_dataset(self.files, new_rows.table, self.scope.preparation) if new_rows else None

    def cloud(self, scale: str, with_new: bool = True) -> Cloud:
        return cloud_of(self.dataset, scale, self.new_dataset if with_new else None, self.state.n_rows)

    def classes(self, column: str) -> Classes:
        return stored_classes(self.files, self.state.table, self.state.recipe, column)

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
        return _group_classes(self.files, self.state.groups, self.state.n_rows)

    @property
    def selected(self) -> np.ndarray | None:
        """For each id, of the table's rows and then the new ones, whether it is selected; None if none is."""
        state = self.state
        new = state.new_selection
        new_rows = new.rows if new and state.new_rows and new.table == state.new_rows.table else None
        if not (state.selection or new_rows):
            return None
        return _selected(self.files, state.selection, new_rows, state.n_rows, self.n_ids)

    def stored(self, setting: Setting) -> StoredRun | None:
        """The run that the project holds for this setting and the current scope, if any."""
        scope, state = self.scope, self.state
        runs = [state.page(setting.family).run, *(pin.run for pin in state.pins if not pin.run.by_hand)]
        return next((run for run in runs if run and (run.setting, run.scope) == (setting, scope)), None)

    def load(self, stored: StoredRun) -> Run:
        return _loaded(self.files, stored.record, stored.scope)

    def is_slow(self, setting: Setting) -> bool:
        return is_slow(setting.family, setting.method, setting.values, self.dataset.matrix.shape)

    def run(self, setting: Setting, progress: Progress = unwatched) -> Run:
        """The stored run for `setting`, or else a newly trained one."""
        stored = self.stored(setting)
        return self.load(stored) if stored else self.dataset.train(setting, progress)

    def projection_run(self) -> ProjectionRun:
        return as_projection(self.run(self.state.projection.setting))

    def map_run(self) -> MapRun:
        return as_map(self.run(self.state.map.setting))


def _received(files: ProjectFiles, state: bytes, scope: Scope | None) -> Project:
    return Project(files, state_from(state), scope)


def as_projection(run: Run) -> ProjectionRun:
    """For a run that came from a projection's setting."""
    if isinstance(run, MapRun):
        raise TypeError("a map is no projection")
    return run


def as_map(run: Run) -> MapRun:
    if not isinstance(run, MapRun):
        raise TypeError("a projection is no map")
    return run


@derived(keep=4)
def stored_frame(files: ProjectFiles, blob: Blob) -> pd.DataFrame:
    return files.frame(blob)


@derived(keep=2)
def stored_cells(files: ProjectFiles, table: Blob, recipe: Recipe) -> pd.DataFrame:
    return mended(stored_frame(files, table), recipe.missing_codes)


@derived(keep=3)
def stored_classes(files: ProjectFiles, table: Blob, recipe: Recipe, column: str) -> Classes:
    return classes_of(stored_cells(files, table, recipe)[column])


def _prepared(files: ProjectFiles, scope: Scope) -> Dataset:
    subset = files.rows(scope.subset) if scope.subset else None
    preparation = files.record(Preparation, scope.preparation)
    return Dataset(files.folder, fingerprint(scope), stored_frame(files, scope.table), preparation, subset)


_dataset = derived(keep=2)(_prepared)


@derived()
def _preprocessed(dataset: Dataset, files: ProjectFiles, table: Blob) -> pd.DataFrame:
    return dataset.preparation.preprocessed(stored_frame(files, table))


@derived()
def _new_dataset(files: ProjectFiles, table: Blob, preparation: Blob) -> Dataset | None:
    try:
        return _prepared(files, Scope(table=table, preparation=preparation))
    except InputError:
        return None


@derived()
def _group_classes(files: ProjectFiles, groups: list[Group], n_rows: int) -> Classes:
    codes = np.full(n_rows, -1, np.int32)
    for code, group in enumerate(groups):
        codes[files.rows(group.rows)] = code
    return Classes(codes, tuple(group.name for group in groups))


@derived()
def _selected(files: ProjectFiles, rows: Blob | None, new_rows: Blob | None, n_rows: int, n_ids: int) -> np.ndarray:
    ids = [first + files.rows(blob) for blob, first in ((rows, 0), (new_rows, n_rows)) if blob]
    return mask_of(np.concatenate(ids), n_ids)


@derived(keep=16)
def _loaded(files: ProjectFiles, record: Blob, scope: Scope) -> Run:
    return read_run(files.path(record), lambda: _dataset(files, scope).matrix)
