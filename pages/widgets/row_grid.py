"""A sortable grid of rows. The server sorts and sends one block at a time, so any number of rows will do."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import MATCH, Input, Output, callback, ctx, no_update
from dash_ag_grid import AgGrid

from core.project.atomic import new_id
from core.project.project import Project
from core.project.results import UNUSUAL, placed_new_rows, side_by_side
from core.text import cell_text
from pages.scenes import stored_scene
from pages.services import access
from pages.services.cache import key_of
from pages.widgets.actions import PROJECT

MOST_COLUMNS = 200
BLOCK_ROWS = 100
GRID_OPTIONS = {"rowHeight": 26, "headerHeight": 30, "enableCellTextSelection": True, "animateRows": False}


def new_rows_table(project: Project, family: Any) -> pd.DataFrame:
    scene = stored_scene(project, family)
    state = project.state
    key = key_of(project.scope, scene.setting, scene.outputs, state.groups, state.new_rows)
    return project.remember(
        "placed rows",
        key,
        lambda: placed_new_rows(project, scene.run, scene.outputs),
        lambda frame: int(frame.memory_usage().sum()),
    )


def _source(project: Project, source: str) -> tuple[pd.DataFrame, np.ndarray]:
    """`source` is "table", a stored set of its rows, or the family whose run places the new rows."""
    if source in ("projection", "map"):
        verdicts = new_rows_table(project, source)[["Group", UNUSUAL]]
        return side_by_side(verdicts, project.new_frame, "your file"), np.arange(len(verdicts))
    if source in project.state.row_sets():
        return project.frame, project.files.rows(source)
    return project.frame, np.arange(project.state.n_rows if source == "table" else 0)


def rows_grid(project: Project, source: str) -> AgGrid:
    frame, _ = _source(project, source)
    # Fields are numbered because the grid would read a name such as "a.b" as a path.
    columns = [
        {
            "field": f"c{index}",
            "headerName": name,
            "headerTooltip": name,
            "initialWidth": min(max(8 * len(name) + 36, 84 if numeric else 130), 220),
            **({"type": "rightAligned"} if numeric else {}),
        }
        for index, name in enumerate(frame.columns[:MOST_COLUMNS])
        for numeric in [pd.api.types.is_numeric_dtype(frame[name])]
    ]
    number = {"field": "row", "headerName": "Row", "pinned": "left", "initialWidth": 80, "cellClass": "muted"}
    more = [{"headerName": f"and {frame.shape[1] - MOST_COLUMNS:,} more columns", "sortable": False}]
    return AgGrid(
        id={"rows": source, "version": new_id()},  # a grid with a known id would not ask for its rows again
        columnDefs=[number, *columns, *(more if frame.shape[1] > MOST_COLUMNS else [])],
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
    frame, rows = _source(project, grid["rows"])
    for order in request["sortModel"][:1]:
        key = key_of(project.state.table, grid, order)
        rows = project.remember("row order", key, partial(_sorted, frame, rows, order), lambda rows: rows.nbytes)
    block = rows[request["startRow"] :][:BLOCK_ROWS]
    cells = frame.iloc[block, :MOST_COLUMNS].astype(object).to_numpy()
    row_data = [
        {"row": row + 1, **{f"c{index}": cell_text(cell) for index, cell in enumerate(values)}}
        for row, values in zip(block.tolist(), cells, strict=True)
    ]
    return {"rowData": row_data, "rowCount": len(rows)}


def _sorted(frame: pd.DataFrame, rows: np.ndarray, order: dict[str, str]) -> np.ndarray:
    field = order["colId"]
    values = pd.Series(rows, rows) if field == "row" else frame.iloc[rows, int(field[1:])]
    return values.sort_values(ascending=order["sort"] == "asc", kind="stable").index.to_numpy()
