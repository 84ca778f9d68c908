"""A sortable grid of rows. The server sorts and sends one block at a time, so any number of rows will do."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dash import MATCH, Input, Output, callback, ctx, no_update
from dash_ag_grid import AgGrid

from core.project.files import new_id
from core.project.results import UNUSUAL, placed_new_rows, side_by_side
from core.project.workspace import Workspace
from core.tables.wording import cell_text
from pages.scenes import stored_scene
from pages.services import access
from pages.services.cache import key_of
from pages.widgets.actions import PROJECT

MOST_COLUMNS = 200
BLOCK_ROWS = 100
GRID_OPTIONS = {"rowHeight": 26, "headerHeight": 30, "enableCellTextSelection": True, "animateRows": False}


def new_rows_table(workspace: Workspace, family: Any) -> pd.DataFrame:
    scene = stored_scene(workspace, family)
    state = workspace.state
    key = key_of(workspace.scope, scene.setting, scene.outputs, state.groups, state.new_rows)
    return workspace.remember(
        "placed rows",
        key,
        lambda: placed_new_rows(workspace, scene.run, scene.outputs),
        lambda frame: int(frame.memory_usage().sum()),
    )


def _source(workspace: Workspace, source: str) -> tuple[pd.DataFrame, np.ndarray]:
    """`source` is "table", a stored set of its rows, or the family whose run places the new rows."""
    if source in ("projection", "map"):
        verdicts = new_rows_table(workspace, source)[["Group", UNUSUAL]]
        return side_by_side(verdicts, workspace.new_frame, "your file"), np.arange(len(verdicts))
    if source in workspace.state.row_sets():
        return workspace.frame, workspace.project.rows(source)
    return workspace.frame, np.arange(workspace.state.n_rows if source == "table" else 0)


def rows_grid(workspace: Workspace, source: str) -> AgGrid:
    frame, _ = _source(workspace, source)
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
    workspace, grid = access.workspace(project_id), ctx.outputs_list["id"]
    frame, rows = _source(workspace, grid["rows"])
    for order in request["sortModel"][:1]:
        key = key_of(workspace.state.table, grid, order)
        rows = workspace.remember("row order", key, partial(_sorted, frame, rows, order), lambda rows: rows.nbytes)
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
