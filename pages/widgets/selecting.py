"""The bar under a live figure: from a selection to a group, a drill-down, or its rows."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from core.families import Family
from core.progress import Progress
from core.project import grouping
from core.project.atomic import new_id
from core.project.preparing import drill_down
from core.project.project import Project
from core.project.settings import current_run
from core.project.state import Rows
from core.text import counted, listed, quoted
from pages.scenes import stored_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import PROJECT, SETTLED, action, button, effect, start_job
from pages.widgets.cards import data
from pages.widgets.controls import dropdown, field, tick_boxes
from pages.widgets.row_grid import rows_grid

FAMILY = State("family", "data")
QUICK_ROWS = 20_000
COUNTS = {0: "Automatic", **{count: f"{count} groups" for count in range(2, 13)}}


@action(FAMILY, State("group-name", "value"))
def save_group(project_id: str, _: str, family: Family, name: str | None) -> None:
    with access.editing(project_id) as project:
        run = project.stored(project.state.page(family).setting)
        before = list(project.state.groups)
        grouping.name_selection(project, name or "", run.record if run else None)
    saved = project.state.groups[-1]
    shrunk = [group.name for group in before if group not in project.state.groups]
    taken = f" It took rows from {listed(map(quoted, shrunk), len(shrunk))}; Undo gives them back." if shrunk else ""
    set_props("group-name", {"value": ""})
    set_props("colour", {"value": "groups"})
    effect(
        redraw=True,
        notice=f"{quoted(saved.name)} is saved.{taken or ' The Groups page explains it.'}",
    )


@callback(Input("group-name", "n_submit"), PROJECT, FAMILY, State("group-name", "value"), prevent_initial_call=True)
def save_on_enter(n_submit: int | None, project_id: str, family: Family, name: str | None) -> None:
    if n_submit:
        save_group(project_id, "", family, name)


@action(State("group-name", "value"))
def drill(project_id: str, _: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        rows = grouping.selection_of(project.state)
        known = next((group.name for group in project.state.groups if group.rows == rows), None)
        fallback = known or counted(len(project.files.rows(rows)), "selected row")
        drill_down(project, Rows(name=(name or "").strip()[:100] or fallback, rows=rows))
    effect(visit="")


@action()
def clear(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.selection = None
    effect(redraw=True)


@action()
def undo(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        grouping.undo(project.state)
    effect(redraw=True, notice="The last change to the groups is undone.")


@action(FAMILY, State("group-count", "value"))
def suggest(project_id: str, _: str, family: Family, count: int) -> None:
    project = access.project(project_id)
    order = Order(key=new_id(), label="Looking for groups", then="visit")
    quick = project.state.n_rows <= QUICK_ROWS
    start_job(project, "suggest", order, _add_suggested, family, count if count in COUNTS else 0, quick=quick)


def _add_suggested(project: Project, family: Family, count: int, progress: Progress) -> str:
    scene = stored_scene(project, family)
    codes = scene.suggested_groups(count or None)
    with Project.editing(project.files) as edited:
        grouping.add_suggested(edited, scene.dataset.ids, codes, current_run(project, family).record)
    return f"/{family}"


def selection_bar() -> html.Div:
    suggestions = [
        field("How many", dropdown("group-count", COUNTS, 0)),
        button("Suggest", suggest, kind="primary"),
    ]
    idle = [
        html.Span("Draw around points to select them; Shift adds more.", className="grow muted"),
        html.Details([html.Summary("Suggest groups"), html.Div(suggestions)], className="menu up"),
        button("Undo", undo, title="Undo the last change to the groups"),
    ]
    active = [
        html.Strong(**data(text="selection")),
        html.Div(
            dcc.Input("", id="group-name", placeholder="Name the group", maxLength=100),
            className="grow",
            **data(label="Group name"),
        ),
        button("Save group", save_group, kind="primary"),
        button("Drill down", drill, title="Train again on these rows only"),
        tick_boxes("show-rows", {"rows": "Rows"}),
        button("Clear", clear),
    ]
    return html.Div(
        [
            html.Div(idle, className="bar without-selection"),
            html.Div(active, className="bar with-selection"),
            html.Div(id="selected-rows", className="drawer"),
        ]
    )


@callback(
    Output("selected-rows", "children"),
    Output("selected-rows", "data-rows"),
    SETTLED,
    Input("show-rows", "value"),
    State("selected-rows", "data-rows"),
    PROJECT,
    prevent_initial_call=True,
)
def show_rows(_: str, wanted: list[str], shown: str | None, project_id: str) -> Any:
    project = access.project(project_id)
    rows = project.state.selection if wanted else None
    return no_update if rows == shown else (rows and rows_grid(project, rows), rows)
