"""One row of the table, for the card that hovering shows."""

from typing import Any

from flask import Blueprint

from core.errors import InputError
from core.text import cell_text
from pages.services import access

MOST_HOVER_CELLS = 18

routes = Blueprint("rows", __name__)


@routes.get("/row/<project_id>/<int:number>")
def row(project_id: str, number: int) -> dict[str, Any]:
    """A row as it was read, for the hover card: what names it first, then its other cells."""
    project = access.project(project_id)
    if not 1 <= number <= project.state.n_rows:
        raise InputError("The table has no such row.")
    first = ("label", "identifier", "time", "feature", "ignored")
    columns = sorted(project.state.columns, key=lambda column: first.index(column.role))
    cells = [(c.name, cell_text(project.frame[c.name].iat[number - 1])) for c in columns[:MOST_HOVER_CELLS]]
    if (group := project.groups.codes[number - 1]) >= 0:
        cells.insert(0, ("Your group", project.groups.names[group]))
    more = len(columns) - MOST_HOVER_CELLS
    return {
        "title": f"Row {number:,}",
        "cells": cells,
        "more": f"and {more:,} more columns" if more > 0 else "",
    }
