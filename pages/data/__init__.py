"""The Data page: get a table, check how it was read, and choose what the methods see."""

from typing import Any

from dash import dcc, html

from core.project.project import Project
from pages.data.columns import columns_section
from pages.data.reading import add_file_button, question_box, reading_section, reminder, title
from pages.services import uploads
from pages.services.access import user_folder
from pages.widgets import starting
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.row_grid import rows_grid


def without_a_table() -> html.Div:
    return starting.welcome(
        *(question_box(each, each.question) for each in uploads.waiting(user_folder()) if each.question)
    )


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
    waiting = [(upload, upload.question) for upload in uploads.waiting(user_folder()) if upload.question]
    sheet: list[Any] = [question_box(*each) for each in waiting if each[0].id == query.get("upload")] or [
        *(reminder(*each) for each in waiting),
        html.Div([title(project.state.name), add_file_button(), *onward], className="row"),
        breadcrumb(project),
        reading_section(project),
        columns_section(project),
        html.H2("Rows"),
        html.Div(rows_grid(project, "table"), className="rows"),
    ]
    return html.Div([html.Aside(rail, className="rail"), html.Div(sheet, className="sheet")], className="with-rail")
