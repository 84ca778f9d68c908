"""The Groups page: finding groups, all of them at a glance, what sets each apart, and editing them."""

from typing import Any

from dash import Output, State, callback, dcc, html, no_update

from core.project.memory import fingerprint
from core.project.project import Project
from pages.groups.editing import editing_panel, tree
from pages.groups.sheet import sheet
from pages.scenes.groups import PAGE
from pages.services import access
from pages.widgets.actions import PROJECT, SETTLED
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.cards import live_text
from pages.widgets.finding import find_groups_button, finding_strip
from pages.widgets.selecting import selected_rows, selection_bar
from pages.widgets.workbench import controls, live_root


def content(project: Project, query: dict[str, Any]) -> html.Div:
    """The tree alone scrolls and changes its length, so no button of the rail ever moves."""
    rail = [
        find_groups_button(PAGE.name),
        html.Div(tree(project), id="group-tree", className="tree"),
        controls("classes"),
        html.Div(editing_panel(project), id="group-editing", className="stack"),
    ]
    stage = [
        selection_bar(project),
        selected_rows(),
        breadcrumb(project),
        finding_strip(project, PAGE.name),
        html.Div(sheet(project), id="explanation", className="grow fills"),
        live_text("rows_used", "status"),
    ]
    parts = [
        html.Aside(rail, className="rail"),
        html.Div(stage, className="sheet"),
        dcc.Store("groups-shown", data=_shown(project)),
    ]
    return live_root(project, PAGE, parts, "with-rail groups")


def _shown(project: Project) -> str:
    state = project.state
    return fingerprint(
        state.groups, state.explained, state.rival, state.label, project.scope, state.projection.setting.scale
    )


@callback(
    Output("group-tree", "children"),
    Output("group-editing", "children"),
    Output("explanation", "children"),
    Output("groups-shown", "data"),
    SETTLED,
    State("groups-shown", "data"),
    PROJECT,
    prevent_initial_call=True,
)
def show(_: str, shown: str, project_id: str) -> Any:
    project = access.project(project_id)
    if shown == _shown(project):
        return no_update
    return tree(project), editing_panel(project), sheet(project), _shown(project)
