"""The rows that the monitor sees: the table and any new rows, each in time order, and which are the reference."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.monitor.tables import feature_cells, filled_times, time_order
from core.project.dataset import mask_of
from core.project.files import ProjectFiles
from core.project.group_state import Group
from core.project.memory import Keyed, derived, fingerprint
from core.project.monitor_state import CLASS, GROUP, STRETCH, TABLE, UNCLEAN, Monitoring
from core.project.project import MOST_CODED_CLASSES, Project
from core.project.state import State
from core.project.table_state import TableState
from core.project.timing import row_times
from core.tables import Preparation
from core.tables.spectra import Spectrum
from core.tables.times import Times

FEWEST_TIMES = 20
DISTINCT_SHARE = 0.9


@dataclass(frozen=True)
class Series:
    """One file's rows in use, by time if they have `times`. `places` are those times, or else their row numbers."""

    ids: np.ndarray
    cells: pd.DataFrame
    places: np.ndarray
    times: Times | None

    def moment(self, position: int) -> str:
        place = self.places[position]
        return self.times.text(place) if self.times else f"row {place:,.0f}"


@dataclass(frozen=True)
class Watch(Keyed):
    """`reference` is a mask of the `table`'s rows, and they are all normal if it is `clean`."""

    folder: Path
    key: str
    table: Series
    new: Series | None
    reference: np.ndarray
    clean: bool
    ordered: bool
    n_ids: int
    spectrum: Spectrum | None
    logarithms: dict[str, float]

    @property
    def normal(self) -> np.ndarray:
        """The table's rows that are taken as normal, and so are never flagged."""
        return self.reference & self.clean


def references(project: Project) -> dict[str, str]:
    """What can be the reference, and its name."""
    state, labels = project.state, project.labels
    options = {UNCLEAN: "No clean reference"} | ({TABLE: "The whole table"} if project.new_dataset else {})
    options[STRETCH] = "A stretch of the table"
    options |= {GROUP + group.id: f"Group: {group.name}" for group in state.groups}
    if labels:
        commonest = np.argsort(-np.bincount(labels.codes + 1, minlength=len(labels.names) + 1)[1:], kind="stable")
        options |= {
            CLASS + labels.names[n]: f"{state.label}: {labels.names[n]}" for n in commonest[:MOST_CODED_CLASSES]
        }
    return options


def reference_of(project: Project) -> str:
    chosen, default = project.state.monitor.reference, TABLE if project.new_dataset else UNCLEAN
    return chosen if chosen and chosen in references(project) else default


def watch_of(project: Project) -> Watch:
    """Only what the scores depend on goes in, so that no other edit has them worked out again."""
    state, asked, reference = project.state, project.state.monitor, reference_of(project)
    needed = {name: getattr(state, name) for name in TableState.model_fields}
    start, stop = (asked.start, asked.stop) if reference == STRETCH else (0, 0)
    needed |= {
        "new_rows": state.new_rows if project.new_dataset else None,
        "groups": [Group(id="", name="", rows=g.rows, style=0) for g in state.groups if GROUP + g.id == reference],
        "trail": state.steps[-1:],
        "depth": len(state.steps[-1:]),
        "monitor": Monitoring(reference=reference, ordered=asked.ordered, start=start, stop=stop),
    }
    return _watch(project.files, State.model_construct(**needed))


@derived(keep=2)
def _watch(files: ProjectFiles, state: State) -> Watch:
    project, asked = Project(files, state), state.monitor
    times, order = series_times(project), table_order(project)
    drilled = mask_of(files.rows(state.subset), state.n_rows) if state.subset else np.ones(state.n_rows, bool)
    chosen = _chosen_reference(project, order)
    reference = drilled if chosen is None else chosen
    in_use = order[(drilled | reference)[order]]
    preparation = files.record(Preparation, project.scope.preparation)
    table, new = _series(preparation, project.frame, in_use, times), None
    if state.new_rows:
        later = row_times(project, new_rows=True) if times else None
        rows = time_order(later.numbers) if later else np.arange(len(project.new_frame))
        new = _series(preparation, project.new_frame, rows, later, state.n_rows)
    ordered = bool(times) if asked.ordered is None else asked.ordered
    key, clean = fingerprint(files.id, state), asked.reference != UNCLEAN
    return Watch(
        files.folder,
        key,
        table,
        new,
        reference[in_use],
        clean,
        ordered,
        project.n_ids,
        preparation.spectrum,
        preparation.logarithms,
    )


def _series(
    preparation: Preparation, frame: pd.DataFrame, rows: np.ndarray, times: Times | None, first_id: int = 0
) -> Series:
    cells = feature_cells(frame, preparation)
    cells = cells if np.array_equal(rows, np.arange(len(frame))) else cells.iloc[rows]
    return Series(first_id + rows, cells, filled_times(times.numbers)[rows] if times else rows + 1.0, times)


def _chosen_reference(project: Project, order: np.ndarray) -> np.ndarray | None:
    """It stays the reference in a drill-down that leaves it out."""
    state, asked = project.state, project.state.monitor
    if asked.reference == STRETCH:
        return mask_of(order[asked.start : asked.stop], state.n_rows)
    if asked.reference.startswith(GROUP):
        return mask_of(project.files.rows(state.groups[0].rows), state.n_rows)
    if asked.reference.startswith(CLASS) and (labels := project.labels):
        return labels.codes == labels.names.index(asked.reference.removeprefix(CLASS))
    return None


def series_times(project: Project) -> Times | None:
    """The table's times, unless they only say in which of a few years, visits or runs a row was taken."""
    times = row_times(project)
    if not times:
        return None
    known = times.numbers[np.isfinite(times.numbers)]
    distinct, steps = len(pd.unique(known)), np.diff(known)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    own_times = distinct >= DISTINCT_SHARE * len(times.numbers)
    return times if own_times or (in_order and distinct >= FEWEST_TIMES) else None


def table_order(project: Project) -> np.ndarray:
    """The ids of all the table's rows, in the order in which a stretch counts them."""
    times = series_times(project)
    return time_order(times.numbers) if times else np.arange(project.state.n_rows)
