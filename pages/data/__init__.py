"""The Data page: get a table, check how it was read, and choose what the methods see."""

from typing import Any

from dash import dcc, html

from core.project.project import Project
from pages.data.columns import columns_section
from pages.data.reading import question_box, reading_section
from pages.widgets import starting
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.row_grid import rows_grid


def without_a_table() -> html.Div:
    return starting.welcome(question_box())


def content(project: Project, query: dict[str, Any]) -> html.Div:
    rail = [
        starting.table_drop_zone(),
        *starting.recent_projects(project.files),
        html.H2("Examples"),
        starting.example_tiles(),
        starting.experiment_tiles(),
    ]
    onward = [
        dcc.Link("Open the projection", "/projection", className="button primary"),
        dcc.Link("Open the map", "/map", className="button"),
    ]
    sheet = [
        question_box(),
        html.Div([html.H1(project.state.name, className="grow"), *onward], className="row"),
        breadcrumb(project),
        reading_section(project.state),
        columns_section(project),
        html.H2("Rows"),
        html.Div(rows_grid(project, "table"), className="rows"),
    ]
    return html.Div([html.Aside(rail, className="rail"), html.Div(sheet, className="sheet")], className="with-rail")
