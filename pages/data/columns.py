"""Each column's role and treatment."""

from collections.abc import Callable
from typing import Any

from dash import ALL, Input, State, callback, ctx, dcc, html, set_props
from dash_ag_grid import AgGrid

from core.errors import InputError
from core.project import mending, preparing
from core.project.project import Project
from core.project.state import COLUMN
from core.project.table_state import MOST_OFFERED
from core.tables import ROLES, Column
from core.text import counted, quoted
from pages.data.advice import advice_on
from pages.data.steps import steps_section, take_step
from pages.scenes.captions import rows_used
from pages.services import access
from pages.widgets.actions import PROJECT, action, button, effect
from pages.widgets.cards import data
from pages.widgets.controls import switch
from pages.widgets.row_grid import GRID_OPTIONS

TREATMENTS = {"plain": "numbers", "logged": "logarithms", "categorical": "categories"}
GAPS = {"fill": "Fill them", "drop": "Leave out their rows"}
BARS = " ▁▂▃▄▅▆▇█"
TICKED = State("columns", "selectedRows")
TREATABLE = "params.data.numeric && params.data.role === 'feature'"
MOST_VISIBLE, MOST_LISTED = 12, 2000
SOUGHT = State("column-search", "value")


def columns_section(project: Project) -> html.Div:
    choice = {"cellEditor": "agSelectCellEditor", "singleClickEdit": True}
    grid = AgGrid(
        id="columns",
        rowData=_rows(project, ""),
        columnDefs=[
            {
                "field": "name",
                "headerName": "Column",
                "flex": 2,
                "minWidth": 150,
                "filter": True,
                "tooltipField": "name",
            },
            {
                "field": "role",
                "width": 112,
                "editable": True,
                "cellEditorParams": {"values": ROLES},
                "filter": True,
                "cellClass": "choice",
                **choice,
            },
            {
                "field": "treatment",
                "headerName": "Used as",
                "width": 116,
                "editable": {"function": TREATABLE},
                "cellClassRules": {"choice": TREATABLE},
                "cellEditorParams": {"values": list(TREATMENTS.values())},
                **choice,
            },
            {
                "field": "histogram",
                "headerName": "Values",
                "width": 130,
                "cellClass": "sparkline",
                "sortable": False,
            },
            {"field": "distinct", "width": 92, "type": "rightAligned"},
            {"field": "gaps", "width": 80, "type": "rightAligned"},
            {
                "field": "reason",
                "headerName": "Why",
                "flex": 3,
                "minWidth": 200,
                "cellClass": "muted",
                "tooltipField": "reason",
            },
        ],
        getRowId="params.data.id",
        dashGridOptions={
            **GRID_OPTIONS,
            "rowSelection": {"mode": "multiRow", "selectAll": "filtered"},
            "stopEditingWhenCellsLoseFocus": True,
        },
        className="grid",
        style={"height": 34 + GRID_OPTIONS["rowHeight"] * min(max(len(project.state.columns), 5), MOST_VISIBLE + 0.5)},
    )
    bulk = [
        html.Span("Make the ticked columns", className="muted"),
        *(button(role.capitalize(), give_role, role) for role in ROLES),
        html.Span("or use them as", className="muted"),
        *(button(label.capitalize(), treat, key) for key, label in TREATMENTS.items()),
    ]
    coding = [
        html.Span("In the ticked columns, the value", className="muted"),
        html.Div(
            dcc.Input(id="missing-code", placeholder="e.g. 0", maxLength=100, style={"width": 90}),
            **data(label="Code for missing"),
        ),
        button("Means missing", give_code),
    ]
    search = [
        html.Div(
            dcc.Input(id="column-search", placeholder="Find columns by name", debounce=0.4, style={"width": 220}),
            **data(label="Find columns"),
        ),
        html.Span(_listing_note(project, ""), id="columns-listed", className="muted grow"),
        button("Colour by the ticked one", colour_by),
    ]
    gaps = [
        html.Span("Gaps", className="muted"),
        html.Div(switch("gaps", GAPS, project.state.recipe.gaps), **data(label="Gaps")),
    ]
    return html.Div(
        [
            html.Div(steps_section(project), id="steps", className="stack"),
            html.Div([html.H2("Columns", className="grow"), *gaps], className="row"),
            html.Div(_advice(project), id="advice", className="stack", role="status"),
            html.Div(bulk, className="row"),
            html.Div(
                search, className="row", style={} if len(project.state.columns) > MOST_OFFERED else {"display": "none"}
            ),
            grid,
            html.Div(coding, className="row"),
        ],
        className="stack",
    )


def _matching(project: Project, sought: str | None) -> list[int]:
    """The positions of the columns whose names hold that text. Of too many, varying non-features come first."""
    columns, text = project.state.columns, (sought or "").strip().casefold()
    found = [index for index, column in enumerate(columns) if text in column.name.casefold()]
    if len(found) > MOST_LISTED:
        found.sort(key=lambda index: (columns[index].distinct <= 1, columns[index].role == "feature"))
    return found


def _listing_note(project: Project, sought: str | None) -> str:
    count = len(_matching(project, sought))
    if count <= MOST_LISTED:
        return f"{counted(count, 'column')} found."
    return f"{MOST_LISTED:,} of {count:,} columns are listed. Ticking all the listed features ticks the others too."


def _rows(project: Project, sought: str | None) -> list[dict[str, Any]]:
    recipe, columns = project.state.recipe, project.state.columns
    logged, categorical = set(recipe.logged), set(recipe.categorical)

    def treatment(column: Column) -> str:
        if not column.numeric or column.name in categorical:
            return TREATMENTS["categorical"]
        return TREATMENTS["logged" if column.name in logged else "plain"]

    return [
        {
            "id": str(index),
            "name": column.name + (f" [{column.unit}]" if column.unit else ""),
            "role": column.role,
            "numeric": column.numeric,
            "treatment": treatment(column) if column.role == "feature" else "",
            "histogram": "".join(BARS[-(-8 * count // max(*column.histogram, 1))] for count in column.histogram),
            "distinct": column.distinct,
            "gaps": int(project.cells[column.name].isna().sum())
            if column.name in recipe.missing_codes
            else column.gaps,
            "reason": column.reason,
        }
        for index in _matching(project, sought)[:MOST_LISTED]
        for column in [columns[index]]
    ]


def _sought() -> str | None:
    """Every callback that edits the columns is given the search."""
    return ctx.states.get("column-search.value")


def _edit(project_id: str, change: Callable[[Project], None]) -> None:
    """Show the columns as they are stored afterwards, whether or not the change was refused."""
    try:
        with access.editing(project_id) as project:
            change(project)
    finally:
        project = access.project(project_id)
        set_props("columns", {"rowData": _rows(project, _sought())})
        set_props("steps", {"children": steps_section(project)})
        set_props("advice", {"children": _advice(project)})
    set_props("columns", {"selectedRows": []})


def _advice(project: Project) -> list[Any]:
    parts: list[Any] = [html.P(rows_used(project), className="" if project.state.preparation else "warning")]
    for piece in advice_on(project):
        buttons = [button(offer.label, follow, offer.key, "primary" if piece.open else "") for offer in piece.offers]
        parts.append(html.Div([html.Span(piece.text, className="grow"), *buttons], className="row advice"))
    return parts


def _names(project: Project, rows: list[dict[str, Any]] | None) -> set[str]:
    if not rows:
        raise InputError("Tick some columns in the list first.")
    columns, ticked, found = project.state.columns, {int(row["id"]) for row in rows}, _matching(project, _sought())
    listed = {index for index in found[:MOST_LISTED] if columns[index].role == "feature"}
    if ticked >= (listed or set(found[:MOST_LISTED])):
        ticked.update(found[MOST_LISTED:])
    return {columns[index].name for index in ticked}


@action(TICKED, SOUGHT)
def give_role(project_id: str, role: str, rows: list[dict[str, Any]], *_: object) -> None:
    _edit(project_id, lambda project: preparing.set_role(project, _names(project, rows), role))


@action(TICKED, SOUGHT)
def colour_by(project_id: str, _: str, rows: list[dict[str, Any]], *__: object) -> None:
    with access.editing(project_id) as project:
        name, *others = _names(project, rows)
        if others:
            raise InputError("Tick just one column to colour by.")
        project.state.colour = COLUMN + name
    effect(notice=f"The rows are now coloured by {quoted(name)}.")


@action(TICKED, SOUGHT)
def treat(project_id: str, treatment: str, rows: list[dict[str, Any]], *_: object) -> None:
    _edit(project_id, lambda project: preparing.set_treatment(project, _names(project, rows), treatment))


@action(TICKED, State("missing-code", "value"), SOUGHT)
def give_code(project_id: str, _: str, rows: list[dict[str, Any]], text: str | None, *__: object) -> None:
    if not text or not text.strip():
        raise InputError("Type the code that stands for “missing” first, such as 0 or -999.")
    _edit(project_id, lambda project: mending.add_code(project, _names(project, rows), mending.code_from(text)))


@action(SOUGHT)
def follow(project_id: str, key: str, *_: object) -> None:
    """Take an offer, if it still stands."""

    def change(project: Project) -> None:
        offers = (offer for piece in advice_on(project) for offer in piece.offers if offer.key == key)
        if offer := next(offers, None):
            offer.take()

    _edit(project_id, change)


@callback(Input("column-search", "value"), PROJECT, prevent_initial_call=True)
def search_columns(sought: str | None, project_id: str) -> None:
    project = access.project(project_id)
    set_props("columns", {"rowData": _rows(project, sought)})
    set_props("columns-listed", {"children": _listing_note(project, sought)})


@callback(Input("gaps", "value"), PROJECT, SOUGHT, prevent_initial_call=True)
def choose_gaps(gaps: str, project_id: str, *_: object) -> None:
    _edit(project_id, lambda project: preparing.set_gaps(project, gaps))


@callback(Input("columns", "cellValueChanged"), PROJECT, SOUGHT, prevent_initial_call=True)
def edit_cell(changes: list[dict[str, Any]] | None, project_id: str, *_: object) -> None:
    for change in changes or []:
        if change["colId"] == "role":
            give_role(project_id, change["value"], [change["data"]])
        else:
            treatment = next((key for key, label in TREATMENTS.items() if label == change["value"]), "plain")
            treat(project_id, treatment, [change["data"]])


@callback(Input({"step": ALL}, "value"), PROJECT, SOUGHT, prevent_initial_call=True)
def choose_step(_: list[object], project_id: str, *__: object) -> None:
    values = {each["id"]["step"]: each.get("value") for each in ctx.inputs_list[0]}
    if len(ctx.triggered_prop_ids) == 1 and ctx.triggered_id:
        _edit(project_id, lambda project: take_step(project, ctx.triggered_id["step"], values))
