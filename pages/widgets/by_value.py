"""The menu that selects rows by their values."""

from typing import Any

import numpy as np
from dash import Input, Output, State, callback, dcc, html, no_update

from core.project import by_value
from core.project.state import COLUMN
from pages.services import access
from pages.widgets.actions import PROJECT, action, button, effect
from pages.widgets.controls import dropdown, field

ROLE_ORDER = {"label": 0, "time": 1}


def by_value_menu() -> html.Details:
    summary = html.Summary("By value", id="by-value", title="Select a class, a range of a column or a stretch of time")
    return html.Details([summary, html.Div(id="by-value-form")], className="menu by-value")


@callback(Output("by-value-form", "children"), Input("by-value", "n_clicks"), PROJECT, prevent_initial_call=True)
def fill(n_clicks: int | None, project_id: str) -> Any:
    """Only once it is opened, since a table may have very many columns."""
    if n_clicks != 1:
        return no_update
    state = access.project(project_id).state
    columns = sorted(
        state.offered_columns(state.colour.removeprefix(COLUMN)), key=lambda column: ROLE_ORDER.get(column.role, 2)
    )
    return [
        field("Column", dropdown("value-column", {each.name: each.name for each in columns}, columns[0].name)),
        html.Div(id="value-fields"),
    ]


@callback(Output("value-fields", "children"), Input("value-column", "value"), PROJECT)
def show_fields(name: str, project_id: str) -> Any:
    project = access.project(project_id)
    if axis := by_value.axis_of(project, name):
        known = axis.numbers[project.dataset.ids]
        ends = (np.fmin.reduce(known), np.fmax.reduce(known))
        text = "{:.6g}".format if axis.kind == "number" else axis.text
        fields = [
            field(label, dcc.Input("", id=f"value-{label.lower()}", placeholder=text(end), maxLength=40))
            for label, end in zip(("From", "To"), ends, strict=True)
        ]
        return html.Div([*fields, button("Select", select_range, kind="primary closes-menu")], className="row form")
    classes = {each: each for each in by_value.offered_classes(project, name)}
    choice = field("Is", dropdown("value-classes", classes, [], multi=True, closeOnSelect=True, placeholder="Choose…"))
    return html.Div([choice, button("Select", select_classes, kind="primary closes-menu")], className="row form")


@action(State("value-column", "value"), State("value-from", "value"), State("value-to", "value"))
def select_range(project_id: str, _: str, name: str, first: str | None, last: str | None) -> None:
    with access.editing(project_id) as project:
        by_value.select_range(project, name, first or "", last or "")
    effect(redraw=True)


@action(State("value-column", "value"), State("value-classes", "value"))
def select_classes(project_id: str, _: str, name: str, classes: list[str] | None) -> None:
    with access.editing(project_id) as project:
        by_value.select_classes(project, name, classes or [])
    effect(redraw=True)
