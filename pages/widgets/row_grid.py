"""A sortable grid of rows. The server sorts and sends one block at a time, so any number of rows will do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from dash import MATCH, Input, Output, callback, ctx, no_update
from dash_ag_grid import AgGrid

from core.families import METHODS, Family
from core.monitor.tables import LEADING, UNUSUAL
from core.project.atomic import new_id
from core.project.files import ProjectFiles
from core.project.memory import derived
from core.project.project import Project
from core.project.results import placed_new_rows, side_by_side
from core.project.state import State
from core.project.timing import row_times
from core.project.written import as_written
from core.text import cell_text
from pages.scenes.monitor_marks import verdict_at_hand
from pages.scenes.runs import stored_scene
from pages.services import access
from pages.widgets.actions import PROJECT

SELECTED = "selected"
MOST_COLUMNS = 200
BLOCK_ROWS = 100
GRID_OPTIONS = {"rowHeight": 26, "headerHeight": 30, "enableCellTextSelection": True, "animateRows": False}


def new_rows_table(project: Project, family: Family) -> pd.DataFrame:
    return _placed_new_rows(project.files, project.state, family)


@derived()
def _placed_new_rows(files: ProjectFiles, state: State, family: Family) -> pd.DataFrame:
    scene = stored_scene(Project(files, state), family)
    return placed_new_rows(scene.project, scene.run)


@dataclass(frozen=True)
class Listing:
    """The rows `ids` under the names `columns`. Ids past the `table`'s last row are those of the `new` rows.

    The first `n_added` columns are findings, which may share a name with one of the user's.
    """

    ids: np.ndarray
    table: pd.DataFrame
    new: pd.DataFrame
    columns: pd.Index
    n_added: int = 0

    def cells(self, ids: np.ndarray) -> np.ndarray:
        is_new, columns = ids >= len(self.table), self.columns[:MOST_COLUMNS]
        cells = np.empty((len(ids), len(columns)), object)
        for frame, own, first in ((self.table, ~is_new, 0), (self.new, is_new, len(self.table))):
            cells[own] = frame.iloc[ids[own] - first].reindex(columns=columns).astype(object)
        return cells

    def number(self, row_id: int) -> str:
        return f"new {row_id - len(self.table) + 1}" if row_id >= len(self.table) else str(row_id + 1)


def _listing(project: Project, source: str) -> Listing:
    """`source` is "table", SELECTED, a stored set of rows, or the family whose run places the new rows."""
    state, table = project.state, as_written(project)
    new = as_written(project, new_rows=True) if state.new_rows else pd.DataFrame()
    for family in METHODS:
        if source == family:
            added, verdict = new_rows_table(project, family)[["Group"]], verdict_at_hand(project)
            added = added.join(verdict.findings(new_rows=True)[[UNUSUAL, LEADING]]) if verdict else added
            new = side_by_side(added, new, "your file")
            return Listing(np.arange(state.n_rows, project.n_ids), table, new, new.columns, added.shape[1])
    if source == SELECTED and project.selected is not None:
        ids = np.flatnonzero(project.selected)
    else:
        ids = (
            project.files.rows(source) if source in state.row_sets() else np.arange(state.n_rows * (source == "table"))
        )
    return Listing(ids, table, new, table.columns)


def _text(cell: object) -> str:
    """Cut short by its column's edge, a long number would lose the power of ten at its end."""
    text = cell_text(cell)
    return f"{cell:.6g}" if isinstance(cell, float) and "e" in text else text


def rows_grid(project: Project, source: str) -> AgGrid:
    listing = _listing(project, source)
    some = listing.cells(listing.ids[:: 1 + len(listing.ids) // BLOCK_ROWS])
    numeric = {column.name for column in project.state.columns if column.numeric}
    # Fields are numbered because the grid would read a name such as "a.b" as a path.
    columns = [
        {
            "field": f"c{index}",
            "headerName": name,
            "headerTooltip": name,
            "tooltipField": f"c{index}",
            "initialWidth": min(max(84, 8 * len(name) + 36, *(8 * len(_text(cell)) + 24 for cell in cells)), 220),
            **({"type": "rightAligned"} if name in numeric else {}),
        }
        for index, (name, cells) in enumerate(zip(listing.columns, some.T, strict=False))
    ]
    n_columns = len(listing.columns)
    number = {"field": "row", "headerName": "Row", "pinned": "left", "initialWidth": 80, "cellClass": "muted"}
    more = [{"headerName": f"and {n_columns - MOST_COLUMNS:,} more columns", "sortable": False}]
    return AgGrid(
        id={"rows": source, "version": new_id()},  # a grid with a known id would not ask for its rows again
        columnDefs=[number, *columns, *(more if n_columns > MOST_COLUMNS else [])],
        rowModelType="infinite",
        dashGridOptions={
            **GRID_OPTIONS,
            "cacheBlockSize": BLOCK_ROWS,
            "maxBlocksInCache": 10,
            "suppressMultiSort": True,
        },
        className="grid",
        style={"height": "100%"},
    )


_GRID = {"rows": MATCH, "version": MATCH}


@callback(Output(_GRID, "getRowsResponse"), Input(_GRID, "getRowsRequest"), PROJECT)
def send_block(request: dict[str, Any] | None, project_id: str) -> Any:
    if not request:
        return no_update
    project, grid = access.project(project_id), ctx.outputs_list["id"]
    listing = _listing(project, grid["rows"])
    ids = listing.ids
    for order in request["sortModel"][:1]:
        ids = _sorted(project.files, project.state, grid["rows"], order["colId"], order["sort"] == "asc")
    block = ids[request["startRow"] :][:BLOCK_ROWS]
    row_data = [
        {"row": listing.number(row_id), **{f"c{index}": _text(cell) for index, cell in enumerate(cells)}}
        for row_id, cells in zip(block.tolist(), listing.cells(block), strict=True)
    ]
    return {"rowData": row_data, "rowCount": len(ids)}


@derived()
def _sorted(files: ProjectFiles, state: State, source: str, field: str, ascending: bool) -> np.ndarray:
    project = Project(files, state)
    listing = _listing(project, source)
    if field == "row":
        return listing.ids[:: 1 if ascending else -1]
    place = int(field[1:])
    name, column = listing.columns[place], None
    if place >= listing.n_added:
        own_name = project.new_frame.columns[place - listing.n_added] if listing.n_added else name
        column = next((column for column in state.columns if column.name == own_name), None)
        name = column.name if column else name

    def sortable(is_new: bool) -> pd.Series:
        """Times sort as times, and numbers as numbers, however they were written."""
        if column and column.role == "time" and (times := row_times(project, name, new_rows=is_new)):
            return pd.Series(times.numbers)
        frame = (project.new_frame if column else listing.new) if is_new else project.frame
        cells = frame.reindex(columns=[name])[name]
        return pd.to_numeric(cells, errors="coerce") if column and column.numeric else cells.astype("str")

    values = pd.concat([sortable(is_new) for is_new in (False, True)[: 1 + bool(state.new_rows)]], ignore_index=True)
    return values.iloc[listing.ids].sort_values(ascending=ascending, kind="stable").index.to_numpy()
