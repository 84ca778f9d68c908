"""The Groups page: what sets each group apart, and renaming, merging and deleting them."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html

from core.errors import InputError
from core.project import grouping
from core.project.drilling import drill_down
from core.project.group_state import Group, Step
from core.project.project import Project
from core.text import counted
from pages.figures.colouring import class_style
from pages.scenes.captions import rows_used
from pages.scenes.group import GroupScene, default_rival, rivals
from pages.services import access
from pages.widgets.actions import PROJECT, action, button, effect
from pages.widgets.breadcrumb import address_of, breadcrumb
from pages.widgets.cards import figure_card, hint
from pages.widgets.controls import dropdown, field
from pages.widgets.downloads import csv_button
from pages.widgets.row_grid import rows_grid

SHOWN = State("shown-group", "data")
COLUMNS_DRAWN = 6


def content(project: Project, query: dict[str, Any]) -> html.Div:
    state = project.state
    undoing = html.Div(
        [
            button("Undo", retrace, "undo", disabled=not state.earlier_groups),
            button("Redo", retrace, "redo", disabled=not state.undone_groups),
        ],
        className="row",
    )
    if not state.groups:
        return html.Div(
            [
                html.H1("No groups yet"),
                hint(
                    "Draw around some points in the projection or the map and save them as a group, or press Suggest "
                    "groups there. This page then explains what sets each group apart."
                ),
                html.Div(
                    [dcc.Link("Open the projection", "/projection", className="button primary"), undoing],
                    className="row",
                ),
                hint(rows_used(project)),
            ],
            className="message",
        )
    group = next((group for group in state.groups if str(group.style) == query.get("group")), state.groups[-1])
    others = {other.name: other.name for other in state.groups if other is not group}
    merging = dropdown(
        "merge-into", others, next(iter(others), None), disabled=not others, placeholder="No other group"
    )
    rail = [
        dcc.Store("shown-group", data=group.name),
        html.H2("Groups"),
        html.Div([_link(project, each, each is group) for each in state.groups], className="tiles"),
        field("Compare with", dropdown("rival", rivals(project, group), default_rival(project, group))),
        html.Div(
            [field("Name", dcc.Input(group.name, id="new-name", maxLength=100)), button("Rename", rename)],
            className="row form",
        ),
        html.Div([field("Merge into", merging), button("Merge", merge, disabled=not others)], className="row form"),
        html.Div(
            [
                button("Select", select, title="Select its rows in every view"),
                button("Drill down", drill, title="Train again on its rows only"),
                button("Delete", delete, kind="danger"),
            ],
            className="row",
        ),
        undoing,
    ]
    sheet = [
        breadcrumb(project),
        html.H1(group.name),
        html.Div(hint("Working out what sets it apart…"), id="explanation", className="stack"),
        html.H2("Its rows"),
        html.Div(rows_grid(project, group.rows), className="rows"),
        html.P(rows_used(project), className="status"),
    ]
    return html.Div([html.Aside(rail, className="rail"), html.Div(sheet, className="sheet")], className="with-rail")


def _address(group: Group) -> str:
    return f"/groups?group={group.style}"


def _link(project: Project, group: Group, is_shown: bool) -> dcc.Link:
    swatch = html.Span(className="swatch", style={"background": class_style("", group.style).colour})
    size = counted(len(project.files.rows(group.rows)), "row")
    return dcc.Link(
        [html.Strong([swatch, group.name]), html.Small(size)],
        _address(group),
        className="tile open" if is_shown else "tile",
    )


@callback(Output("explanation", "children"), Input("rival", "value"), SHOWN, PROJECT)
def show_explanation(rival: str, name: str, project_id: str) -> Any:
    project = access.project(project_id)
    try:
        scene = GroupScene(project, grouping.group_named(project.state, name), rival)
    except InputError as error:
        return hint(str(error))
    rule = scene.explanation.rule
    distributions = [
        figure_card(f"column-{rank}", each.column, scene.distribution(each), below=[hint(each.summary)], kind="short")
        for rank, each in enumerate(scene.explanation.differences[:COLUMNS_DRAWN])
    ]
    overview = [
        figure_card("main", "What sets it apart", scene.effects(), tools=[csv_button()], kind="tall"),
        figure_card("make-up", "Its make-up by label", scene.make_up(), kind="tall"),
    ]
    return [
        hint(scene.size()),
        html.Div(
            [html.P(rule.text, className="rule") if rule else None, hint(scene.rule_quality())],
            className="advice",
        ),
        html.Div(overview, className="cards two"),
        html.Div(distributions, className="cards"),
    ]


@action(SHOWN, State("new-name", "value"))
def rename(project_id: str, _: str, name: str, new_name: str | None) -> None:
    with access.editing(project_id) as project:
        grouping.rename(project.state, name, new_name or "")
    effect(visit="")


@action(SHOWN, State("merge-into", "value"))
def merge(project_id: str, _: str, name: str, into: str) -> None:
    with access.editing(project_id) as project:
        grouping.merge(project, name, into)
    effect(visit=_address(grouping.group_named(project.state, into)))


@action(SHOWN)
def delete(project_id: str, _: str, name: str) -> None:
    with access.editing(project_id) as project:
        grouping.delete(project.state, name)
    effect(visit="", notice=f"“{name}” is deleted. Undo brings it back.")


@action()
def retrace(project_id: str, way: str) -> None:
    with access.editing(project_id) as project:
        (grouping.undo if way == "undo" else grouping.redo)(project.state)
    effect(visit="")


@action(SHOWN)
def select(project_id: str, _: str, name: str) -> None:
    with access.editing(project_id) as project:
        grouping.select(project, project.files.rows(grouping.group_named(project.state, name).rows))
    effect(visit="/projection")


@action(SHOWN)
def drill(project_id: str, _: str, name: str) -> None:
    with access.editing(project_id) as project:
        group = grouping.group_named(project.state, name)
        drill_down(project, Step(name=name, rows=group.rows, group=group.id))
    effect(visit=address_of(project, "/projection"))
