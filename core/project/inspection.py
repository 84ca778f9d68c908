"""Checks that a project from a file hangs together, before anything trusts it.

Compiled kernels do not check bounds, so every array must have the shape that its table calls for.
"""

import numpy as np
import pyarrow.parquet as pq

from core.errors import InputError
from core.families import Run
from core.maps import MapRun
from core.project.dataset import Dataset
from core.project.files import ProjectFiles
from core.project.group_state import Group, in_tree_order
from core.project.project import Project
from core.project.state import Setting, StoredRun
from core.project.table_state import Blob
from core.projections import EmbeddedRun
from core.tables import MAX_COLUMNS, MAX_ROWS, ROLES, Preparation
from core.tables.limits import MAX_CELLS

MAX_UNPACKED_BYTES = 8 * 10**9


def inspect(project: Project) -> None:
    """Raise an error if the project is unsound. Its files must have passed `check_sizes`."""
    files, state = project.files, project.state
    frame = project.frame
    _require(len(frame) == state.n_rows and list(frame.columns) == [column.name for column in state.columns])
    _require(frame.columns.is_unique and all(column.role in ROLES for column in state.columns))
    for groups in (state.groups, *state.earlier_groups, *state.undone_groups):
        _check_tree(groups)
    for blob in state.row_sets():
        _check_rows(files.rows(blob), state.n_rows)
    for setting in [*(page.chosen for page in state.pages()), *(run.setting for run in state.runs())]:
        _require(setting.values == setting.declared.checked(setting.values))
    if state.new_rows:
        _require(project.new_frame.columns.is_unique)
        if state.new_selection and state.new_selection.table == state.new_rows.table:
            _check_rows(files.rows(state.new_selection.rows), len(project.new_frame))
    for scope in [*([project.scope] if state.preparation else []), *(run.scope for run in state.runs())]:
        width = len(files.record(Preparation, scope.preparation).columns)
        height = pq.read_metadata(files.path(scope.subset or scope.table)).num_rows
        _require(0 < width <= MAX_COLUMNS and width * height <= MAX_CELLS)
    if state.preparation:
        _require(len(project.dataset.ids) > 0)
    for stored in state.runs():
        _check_run(project.load(stored), stored, project.dataset_for(stored.scope))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("the project's parts do not fit together")


def check_sizes(files: ProjectFiles, blobs: list[Blob]) -> None:
    """Parquet packs repeated values so well that a small file can hold more than memory does."""
    unpacked = 0
    for file in (pq.read_metadata(files.path(blob)) for blob in blobs):
        groups = [file.row_group(index) for index in range(file.num_row_groups)]
        values = sum(group.column(index).num_values for group in groups for index in range(file.num_columns))
        unpacked += max(8 * values, sum(group.total_byte_size for group in groups))
        if file.num_rows > MAX_ROWS or file.num_columns > MAX_COLUMNS or unpacked > MAX_UNPACKED_BYTES:
            raise InputError("This project holds more rows or columns than Betascope can open.")


def _check_tree(groups: list[Group]) -> None:
    _require(len({group.name for group in groups}) == len({group.id for group in groups}) == len(groups))
    _require(in_tree_order(groups) == groups)


def _check_rows(rows: np.ndarray, n_rows: int) -> None:
    _require(rows.dtype.kind == "i" and rows.ndim == 1 and len(rows))
    _require(rows[0] >= 0 and rows[-1] < n_rows and (np.diff(rows) > 0).all())


def _check_run(run: Run, stored: StoredRun, dataset: Dataset) -> None:
    setting, width = stored.setting, dataset.matrix.shape[1]
    _require(isinstance(run, MapRun) == (setting.family == "map"))
    _require(stored.by_hand or Setting(family=setting.family, method=run.method, values=run.values) == setting)
    _require(all(array.shape == (width,) for array in vars(run.scaling).values()))
    some = dataset.matrix[:10]
    if isinstance(run, MapRun):
        shape = (run.lattice.n_units, width)
        stacks = [stack for stack in (run.members, run.frames) if stack is not None]
        _require(run.weights.shape == shape and all(stack.shape[1:] == shape for stack in stacks))
        _require(np.isfinite(run.weights).all() and np.isfinite(run.assign(some).errors).all())
        return
    _require(len(run.axis_names) == run.n_outputs)
    _require(run.n_outputs in (1, 2) if stored.by_hand else run.n_outputs == setting.values["n_components"])
    if isinstance(run, EmbeddedRun):
        _check_rows(run.embedded_rows, len(dataset.ids))
        axes, n_landmarks = run.landmarks.axes, len(run.embedded_rows)
        _require(run.embedding.shape == (n_landmarks, run.n_outputs) and axes.shape[1:] == (width,))
        _require(run.landmarks.scores.shape == (n_landmarks, len(axes)))
    else:
        shape = (run.n_outputs, width)
        _require(run.weights.shape == run.loadings.shape == shape)
        _require(run.learning is None or run.learning.frames.shape[1:] == shape)
    _require(np.isfinite(run.project(some)).all())
