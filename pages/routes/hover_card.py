"""One row of the table, for the card that hovering shows."""

from typing import Any

from flask import Blueprint

from core.errors import InputError
from core.project.written import as_written
from core.text import cell_text
from pages.services import access

MOST_HOVER_CELLS = 18

routes = Blueprint("rows", __name__)


@routes.get("/row/<project_id>/<int:row_id>")
def row(project_id: str, row_id: int) -> dict[str, Any]:
    """A row as it was written: what names it first, then its other cells."""
    project = access.project(project_id)
    if row_id >= project.n_ids:
        raise InputError("The table has no such row.")
    is_new = row_id >= project.state.n_rows
    position = row_id - project.state.n_rows * is_new
    frame = as_written(project, new_rows=is_new)
    first = ("label", "identifier", "time", "feature", "ignored")
    columns = sorted((c for c in project.state.columns if c.name in frame), key=lambda c: first.index(c.role))
    cells = [(c.name, cell_text(frame[c.name].iat[position])) for c in columns[:MOST_HOVER_CELLS]]
    if not is_new and (group := project.groups.codes[position]) >= 0:
        cells.insert(0, ("Your group", project.groups.names[group]))
    more = len(columns) - MOST_HOVER_CELLS
    return {
        "title": f"{'New row' if is_new else 'Row'} {position + 1:,}",
        "cells": cells,
        "more": f"and {more:,} more columns" if more > 0 else "",
    }
