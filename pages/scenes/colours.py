"""What the rows can be coloured by."""

import numpy as np

from core.project.state import State
from core.project.workspace import Workspace
from pages.figures.colouring import MOST_CLASSES, Colouring, by_class, by_value, plain

COLUMN = "column:"
MOST_NUMERIC_CLASSES = 8


def colour_options(state: State) -> dict[str, str]:
    columns = sorted(state.columns, key=lambda column: column.role != "label")
    fixed = {"none": "One colour", "groups": "Your groups", "unit": "Map unit", "error": "Each row's error"}
    return fixed | {COLUMN + column.name: column.name for column in columns}


def by_group(workspace: Workspace) -> Colouring:
    styles = [group.style for group in workspace.state.groups]
    return by_class(workspace.groups, "Group", styles, unclassed="(in no group)")


def by_column(workspace: Workspace, name: str) -> Colouring:
    """The colouring of all of the table's rows by a column."""
    state = workspace.state
    column = next((column for column in state.columns if column.name == name), None)
    if column is None:
        return plain(state.n_rows)
    coded = column.role == "label" or name in state.recipe.categorical or column.distinct <= MOST_NUMERIC_CLASSES
    continuous = column.numeric and (not coded or column.distinct > MOST_CLASSES)

    def build() -> Colouring:
        if continuous:
            return by_value(workspace.cells[name].to_numpy(float, na_value=np.nan), name)
        return by_class(workspace.classes(name), name)

    key = (state.table, name, continuous, state.recipe.missing_codes.get(name))
    return workspace.remember("colouring", key, build, lambda colouring: colouring.codes.nbytes)
