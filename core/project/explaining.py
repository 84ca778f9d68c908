"""What sets some of a project's rows apart, told with every column that can say something."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.analysis.explain import Explanation, explain
from core.analysis.overview import effects_by_group
from core.project.classes import Classes
from core.project.files import ProjectFiles
from core.project.memory import derived
from core.project.project import MOST_NAMED_CLASSES, Project
from core.project.state import State
from core.project.table_state import TableState
from core.project.timing import row_times


def other_columns(project: Project, defining: Sequence[str] = ()) -> list[str]:
    """Those that are no features, but for names of rows, a label with classes, and any `defining` the rows."""
    state = project.state
    most_levels = min(MOST_NAMED_CLASSES, state.n_rows // 2)
    left_out = {*defining, *([state.label] if project.labels else [])}
    return [
        column.name
        for column in state.columns
        if column.role not in ("feature", "identifier")
        and column.name not in left_out
        and column.distinct > 1
        and (
            column.numeric
            or column.distinct <= most_levels
            or (column.role == "time" and row_times(project, column.name))
        )
    ]


def explanation_of(
    project: Project, inside: np.ndarray, outside: np.ndarray, defining: Sequence[str], only: list[str] | None = None
) -> Explanation:
    """With all features in use, or `only` some."""
    others = other_columns(project, defining)
    return _explained(project.files, _table_alone(project.state), inside, outside, others, only)


def effects_of(project: Project, rows: np.ndarray, classes: Classes, defining: Sequence[str]) -> pd.DataFrame:
    """Classes × columns, among the table's `rows`."""
    return _effects(project.files, _table_alone(project.state), rows, classes, other_columns(project, defining))


def _table_alone(state: State) -> State:
    """So that a result outlasts changes to anything but the table, its columns and the drill-down."""
    return State(**{name: getattr(state, name) for name in (*TableState.model_fields, "trail", "depth")})


def _cells(project: Project) -> pd.DataFrame:
    """As preprocessed, with dates as dates and times of day in hours, where the table has them as text."""
    cells = project.preprocessed.copy(deep=False)
    for column in project.state.columns:
        if column.role == "time" and not column.numeric and (times := row_times(project, column.name)):
            hours = times.numbers / 3600 if times.kind == "clock" else times.numbers
            cells[column.name] = times.datetimes if times.kind == "date" else hours
    return cells


@derived(keep=4)
def _explained(
    files: ProjectFiles,
    state: State,
    inside: np.ndarray,
    outside: np.ndarray,
    others: list[str],
    only: list[str] | None,
) -> Explanation:
    project = Project(files, state)
    features = project.dataset.preparation.features if only is None else only
    return explain(_cells(project), features, inside, outside, state.recipe.categorical, others)


@derived(keep=3)
def _effects(files: ProjectFiles, state: State, rows: np.ndarray, classes: Classes, others: list[str]) -> pd.DataFrame:
    project = Project(files, state)
    cells, columns = _cells(project), [*others, *project.dataset.preparation.features]
    cells = cells if len(rows) == len(cells) else cells.iloc[rows]
    return effects_by_group(cells, columns, classes.codes[rows], classes.names, state.recipe.categorical)
