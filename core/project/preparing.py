"""Edits that change which rows and columns the methods see."""

from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from core.errors import InputError
from core.project.state import COLUMN, Rows
from core.project.workspace import Workspace
from core.tables import ROLES, Preparation

CHOSEN = "Your choice"
FEWEST_ROWS = 3


def refit(workspace: Workspace) -> None:
    """Fit the preparation anew. A choice of columns that cannot work is kept, with the reason."""
    state = workspace.state
    features = tuple(column.name for column in state.columns if column.role == "feature")
    state.recipe = replace(state.recipe, features=features)
    state.projection.display.zoom = state.map.display.zoom = None
    frame = workspace.frame.iloc[workspace.project.rows(state.subset)] if state.subset else workspace.frame
    try:
        state.preparation = workspace.project.put_record(Preparation.fit(frame, state.recipe))
        state.problem = ""
    except InputError as error:
        state.preparation, state.problem = None, str(error)


def set_role(workspace: Workspace, names: Collection[str], role: Any) -> None:
    state = workspace.state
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
    refit(workspace)


def set_treatment(workspace: Workspace, names: Collection[str], treatment: str) -> None:
    """Treat the numeric columns among `names` as they are ("plain"), "logged" or as "categorical"."""
    recipe = workspace.state.recipe
    numeric = tuple(column.name for column in workspace.state.columns if column.numeric and column.name in names)

    def updated(field: str) -> tuple[str, ...]:
        others = tuple(name for name in getattr(recipe, field) if name not in numeric)
        return others + numeric if field == treatment else others

    workspace.state.recipe = replace(recipe, logged=updated("logged"), categorical=updated("categorical"))
    refit(workspace)


def set_gaps(workspace: Workspace, gaps: Any) -> None:
    if gaps not in ("fill", "drop"):
        raise InputError("Gaps are either filled, or their rows left out.")
    workspace.state.recipe = replace(workspace.state.recipe, gaps=gaps)
    refit(workspace)


def mend_missing_codes(workspace: Workspace, mend: bool) -> None:
    """Treat every suspected code for "missing" as a gap, or again as a number."""
    columns = workspace.state.columns
    suspects = {column.name: column.suspect_code for column in columns if column.suspect_code is not None}
    workspace.state.recipe = replace(workspace.state.recipe, missing_codes=suspects if mend else {})
    refit(workspace)


def drill_down(workspace: Workspace, step: Rows) -> None:
    """Enter some rows, from the deepest step of the trail that holds them all."""
    state = workspace.state
    rows = workspace.project.rows(step.rows)
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"Select at least {FEWEST_ROWS} rows to drill down into.")
    state.trail = [
        *takewhile(lambda earlier: np.isin(rows, workspace.project.rows(earlier.rows)).all(), state.trail),
        step,
    ]
    _enter(workspace)
    if not state.preparation:
        raise InputError(f"These rows cannot be trained on alone. {state.problem}")


def climb_to(workspace: Workspace, depth: int) -> None:
    workspace.state.trail = workspace.state.trail[:depth]
    _enter(workspace)


def _enter(workspace: Workspace) -> None:
    workspace.state.selection = None
    refit(workspace)
