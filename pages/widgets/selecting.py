"""The bar under a live figure: from a selection to a group, a drill-down, or its rows."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from core.project import grouping
from core.project.drilling import drill_down
from core.project.group_state import Step
from core.project.judging import evidence_of_groups
from core.project.memory import fingerprint
from core.project.project import Project
from core.text import counted, listed, quoted
from pages.scenes.group import GROUP
from pages.services import access
from pages.widgets.actions import PROJECT, SETTLED, action, button, effect
from pages.widgets.breadcrumb import address_of
from pages.widgets.by_value import by_value_menu
from pages.widgets.cards import data
from pages.widgets.controls import tick_boxes
from pages.widgets.row_grid import SELECTED, rows_grid

PAGE = State("live-page", "data")


@action(State("group-name", "value"))
def save_group(project_id: str, _: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        before = list(project.state.groups)
        saved = grouping.name_selection(project, name or "")
        project.state.explained, project.state.rival = GROUP + saved.id, ""
    sentence = evidence_of_groups(project)[saved.id].sentence
    shrunk = [group.name for group in before if group not in project.state.groups]
    taken = f" It took rows from {listed(map(quoted, shrunk), len(shrunk))}; Undo gives them back." if shrunk else ""
    set_props("group-name", {"value": ""})
    effect(
        redraw=True,
        notice=f"{quoted(saved.name)} is saved. {sentence}{taken}",
    )


@callback(Input("group-name", "n_submit"), PROJECT, State("group-name", "value"), prevent_initial_call=True)
def save_on_enter(n_submit: int | None, project_id: str, name: str | None) -> None:
    if n_submit:
        save_group(project_id, "", name)


@action(State("group-name", "value"))
def drill(project_id: str, _: str, name: str | None) -> None:
    with access.editing(project_id) as project:
        rows = grouping.selection_of(project.state)
        group = next((group for group in project.state.groups if group.rows == rows), None)
        size = counted(len(project.files.rows(rows)), "selected row")
        fallback = group.name if group else project.state.selection_origin.detail or size
        typed = (name or "").strip()[:100]
        group_id = group.id if group and not typed else None
        origin = group.origin if group else project.state.selection_origin
        drill_down(project, Step(name=typed or fallback, rows=rows, group=group_id, origin=origin))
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
    return html.Div(
        [by_value_menu(), idle, html.Div(active, className="bar grow with-selection"), retracing],
        className="bar selecting",
    )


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
