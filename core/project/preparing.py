"""Edits that change which rows and columns the methods see."""

from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.project.files import ProjectFiles
from core.project.project import Project
from core.project.state import COLUMN, Rows, State
from core.project.table_state import Blob, NewRows
from core.tables import ROLES, Preparation, Table

CHOSEN = "Your choice"
FEWEST_ROWS = 3


def first_state(files: ProjectFiles, table: Table, name: str) -> State:
    state = State(
        name=name,
        table=files.put_frame(table.frame),
        written=_put_written(files, table.written),
        n_rows=len(table.frame),
        reading=table.reading,
        columns=list(table.columns),
        recipe=table.recipe,
        colour="none" if table.label is None else COLUMN + table.label,
    )
    refit(Project(files, state))
    return state


def take_reading(project: Project, table: Table) -> None:
    """Swap in another reading of the same file, keeping the user's choices for columns that are still there."""
    state = project.state
    chosen = {(c.name, c.numeric): c.role for c in state.columns if c.reason == CHOSEN}
    if "label" in chosen.values():
        chosen = {(c.name, c.numeric): "ignored" for c in table.columns if c.role == "label"} | chosen
    state.columns = [
        replace(c, role=chosen[c.name, c.numeric], reason=CHOSEN) if (c.name, c.numeric) in chosen else c
        for c in table.columns
    ]
    numeric = {column.name for column in state.columns if column.numeric}
    state.recipe = replace(
        state.recipe,
        logged=tuple(name for name in state.recipe.logged if name in numeric),
        categorical=tuple(name for name in state.recipe.categorical if name in numeric),
        missing_codes={name: code for name, code in state.recipe.missing_codes.items() if name in numeric},
    )
    state.table, state.n_rows, state.reading = project.files.put_frame(table.frame), len(table.frame), table.reading
    state.written = _put_written(project.files, table.written)
    if state.colour.removeprefix(COLUMN) not in {"groups", "unit", "error", *table.frame.columns}:
        state.colour = "none" if state.label is None else COLUMN + state.label
    state.projection.run = state.map.run = None
    refit(project)


def stored_new_rows(project: Project, table: Table, name: str) -> NewRows:
    prepared = project.dataset.preparation.transform(table.frame)
    if not len(prepared.rows):
        raise InputError(f"No row of this file can be placed: {'; '.join(prepared.left_out)}.")
    files = project.files
    return NewRows(name=name, table=files.put_frame(table.frame), written=_put_written(files, table.written))


def _put_written(files: ProjectFiles, written: pd.DataFrame) -> Blob | None:
    return None if written.empty else files.put_frame(written)


def refit(project: Project) -> None:
    """Fit the preparation anew. A choice of columns that cannot work is kept, with the reason."""
    state = project.state
    features = tuple(column.name for column in state.columns if column.role == "feature")
    state.recipe = replace(state.recipe, features=features)
    state.projection.display.zoom = state.map.display.zoom = None
    frame = project.frame.iloc[project.files.rows(state.subset)] if state.subset else project.frame
    try:
        state.preparation = project.files.put_record(Preparation.fit(frame, state.recipe))
        state.problem = ""
    except InputError as error:
        state.preparation, state.problem = None, str(error)


def set_role(project: Project, names: Collection[str], role: Any) -> None:
    state = project.state
    if role not in ROLES:
        raise InputError(f"A role is one of: {', '.join(ROLES)}.")
    if role == "label" and len(names) > 1:
        raise InputError("Only one column can be the label. You can still colour by any column.")
    roles = dict.fromkeys(names, role)
    if role == "label" and state.label is not None:
        roles.setdefault(state.label, "ignored")
    state.columns = [
        replace(column, role=roles[column.name], reason=CHOSEN) if column.name in roles else column
        for column in state.columns
    ]
    if role == "label":
        state.colour = f"{COLUMN}{state.label}"
    refit(project)


def set_treatment(project: Project, names: Collection[str], treatment: str) -> None:
    """Treat the numeric columns among `names` as they are ("plain"), "logged" or as "categorical"."""
    recipe = project.state.recipe
    numeric = tuple(column.name for column in project.state.columns if column.numeric and column.name in names)

    def updated(field: str) -> tuple[str, ...]:
        others = tuple(name for name in getattr(recipe, field) if name not in numeric)
        return others + numeric if field == treatment else others

    project.state.recipe = replace(recipe, logged=updated("logged"), categorical=updated("categorical"))
    refit(project)


def set_gaps(project: Project, gaps: Any) -> None:
    if gaps not in ("fill", "drop"):
        raise InputError("Gaps are either filled, or their rows left out.")
    project.state.recipe = replace(project.state.recipe, gaps=gaps)
    refit(project)


def mend_missing_codes(project: Project, mend: bool) -> None:
    """Treat every suspected code for "missing" as a gap, or again as a number."""
    columns = project.state.columns
    suspects = {column.name: column.suspect_code for column in columns if column.suspect_code is not None}
    project.state.recipe = replace(project.state.recipe, missing_codes=suspects if mend else {})
    refit(project)


def drill_down(project: Project, step: Rows) -> None:
    """Enter some rows, from the deepest step of the trail that holds them all."""
    state = project.state
    rows = project.files.rows(step.rows)
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"Select at least {FEWEST_ROWS} rows to drill down into.")
    state.trail = [
        *takewhile(lambda earlier: np.isin(rows, project.files.rows(earlier.rows)).all(), state.trail),
        step,
    ]
    _enter(project)
    if not state.preparation:
        raise InputError(f"These rows cannot be trained on alone. {state.problem}")


def climb_to(project: Project, depth: int) -> None:
    project.state.trail = project.state.trail[:depth]
    _enter(project)


def _enter(project: Project) -> None:
    project.state.selection = None
    refit(project)
