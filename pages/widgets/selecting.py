"""The bar under a live figure: from a selection to a group, a drill-down, or its rows."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from core.families import METHODS, Family
from core.progress import Progress
from core.project import grouping
from core.project.atomic import new_id
from core.project.drilling import drill_down
from core.project.group_state import Step
from core.project.memory import fingerprint
from core.project.project import Project
from core.project.settings import current_run
from core.text import counted, listed, quoted
from pages.scenes.runs import stored_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import PROJECT, SETTLED, action, button, effect, start_job
from pages.widgets.breadcrumb import address_of
from pages.widgets.cards import data
from pages.widgets.controls import dropdown, field, tick_boxes
from pages.widgets.row_grid import SELECTED, rows_grid

PAGE = State("live-page", "data")
QUICK_ROWS = 20_000
COUNTS = {0: "Automatic", **{count: f"{count} groups" for count in range(2, 13)}}


@action(PAGE, State("group-name", "value"))
def save_group(project_id: str, _: str, page: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        run = next((project.state.page(family).run for family in METHODS if family == page), None)
        before = list(project.state.groups)
        grouping.name_selection(project, name or "", run.record if run else None)
    saved = project.state.groups[-1]
    shrunk = [group.name for group in before if group not in project.state.groups]
    taken = f" It took rows from {listed(map(quoted, shrunk), len(shrunk))}; Undo gives them back." if shrunk else ""
    set_props("group-name", {"value": ""})
    effect(
        redraw=True,
        notice=f"{quoted(saved.name)} is saved.{taken or ' The Groups page explains it.'}",
    )


@callback(Input("group-name", "n_submit"), PROJECT, PAGE, State("group-name", "value"), prevent_initial_call=True)
def save_on_enter(n_submit: int | None, project_id: str, page: str, name: str | None) -> None:
    if n_submit:
        save_group(project_id, "", page, name)


@action(State("group-name", "value"))
def drill(project_id: str, _: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        rows = grouping.selection_of(project.state)
        group = next((group for group in project.state.groups if group.rows == rows), None)
        fallback = group.name if group else counted(len(project.files.rows(rows)), "selected row")
        typed = (name or "").strip()[:100]
        drill_down(project, Step(name=typed or fallback, rows=rows, group=group.id if group and not typed else None))
    effect(visit=address_of(project, ""))


@action()
def clear(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.selection = project.state.new_selection = None
    effect(redraw=True)


@action()
def retrace(project_id: str, way: str) -> None:
    with access.editing(project_id) as project:
        (grouping.undo if way == "undo" else grouping.redo)(project.state)
    effect(redraw=True, notice=f"A change to the groups is {way}ne.")


def _undo_and_redo(project: Project) -> list[html.Button]:
    state = project.state
    return [
        button("Undo", retrace, "undo", title="Undo the last change to the groups", disabled=not state.earlier_groups),
        button("Redo", retrace, "redo", title="Make the undone change again", disabled=not state.undone_groups),
    ]


@action(PAGE, State("group-count", "value"))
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


def suggesting_menu() -> html.Details:
    suggestions = [field("How many", dropdown("group-count", COUNTS, 0)), button("Suggest", suggest, kind="primary")]
    return html.Details([html.Summary("Suggest groups"), html.Div(suggestions)], className="menu")


def selected_rows() -> html.Div:
    return html.Div(id="selected-rows", className="drawer")


def selection_bar(project: Project) -> html.Div:
    """No button ever comes to lie where another was: those for a selection only take the place of the hint."""
    idle = html.Span("Draw around points to select them; Shift adds more.", className="grow muted without-selection")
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
    retracing = html.Div(_undo_and_redo(project), id="retracing", className="bar")
    return html.Div([idle, html.Div(active, className="bar grow with-selection"), retracing], className="bar selecting")


@callback(
    Output("retracing", "children"),
    Output("selected-rows", "children"),
    Output("selected-rows", "data-rows"),
    SETTLED,
    Input("show-rows", "value"),
    State("selected-rows", "data-rows"),
    PROJECT,
    prevent_initial_call=True,
)
def show(_: str, wanted: list[str], shown: str | None, project_id: str) -> tuple[Any, ...]:
    project = access.project(project_id)
    rows = fingerprint(project.selected) if wanted and project.selected is not None else None
    grid = no_update if rows == shown else rows and rows_grid(project, SELECTED)
    return _undo_and_redo(project), grid, rows
