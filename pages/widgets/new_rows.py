"""The panel for a second file, whose rows are placed in the trained projection or map."""

from typing import Any

import pandas as pd
from dash import Output, callback, html, no_update

from core.errors import InputError
from core.families import Family
from core.project.project import Project
from core.project.results import UNUSUAL
from core.text import counted
from pages.services import access
from pages.widgets.actions import PROJECT, SETTLED, action, button, effect
from pages.widgets.cards import data, drop_zone, hint, plain_table
from pages.widgets.downloads import start_download
from pages.widgets.file_reading import new_rows_reading
from pages.widgets.row_grid import new_rows_table, rows_grid
from pages.widgets.selecting import PAGE


def new_rows_panel() -> list[Any]:
    return [
        hint("See where other rows fall without training on them. The file needs the same columns, in any order."),
        drop_zone("new-rows", html.Strong("Drop a second file here")),
        html.Div(id="new-rows", className="stack grow"),
    ]


@action()
def remove(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.new_rows = None
    effect(visit="")


@action(PAGE)
def download(project_id: str, _: str, family: Family) -> None:
    start_download(access.project(project_id), "new-rows", family)


@callback(Output("new-rows", "children"), SETTLED, PROJECT, PAGE, prevent_initial_call=True)
def show(_: str, project_id: str, family: Family) -> Any:
    project = access.project(project_id)
    new_rows = project.state.new_rows
    if project.state.arrangement(family).tab != "new" or not new_rows:
        return no_update
    heading = html.Div([html.Strong(new_rows.name, className="grow"), button("Remove", remove)], className="row")
    reading = new_rows_reading(project, "/map" if family == "map" else "/projection")
    try:
        placed = new_rows_table(project, family)
    except InputError as error:
        return [heading, reading, html.P(str(error), className="warning")]
    enlarge = html.Button("⤢ Enlarge", className="quiet", **data(enlarge=""))
    rows = html.Section(
        [
            html.Div([button("Download CSV", download), html.Span(className="grow"), enlarge], className="bar"),
            html.Div(rows_grid(project, family), className="grow"),
        ],
        className="card tall",
    )
    return [heading, *_summary(project, placed), reading, rows]


def _summary(project: Project, placed: pd.DataFrame) -> list[Any]:
    groups, unusual, status = placed["Group"], placed[UNUSUAL], placed["Status"]
    flagged, left_out = unusual == "yes", status[status != "used"].value_counts()
    sentences = [f"{counted(int(unusual.count()), 'row')} placed, {flagged.sum():,} unlike the training rows."]
    sentences += [f"{count:,} {reason}." for reason, count in left_out.items() if count]
    sentences.append("A row is unlike them when this model fits it badly, so a projection and a map may disagree.")
    if not project.state.groups:
        return [html.P(" ".join(sentences)), hint("Make groups to have new rows assigned to them.")]
    names = groups.astype(object).fillna("(in no group)")[unusual.notna()]
    counts = flagged.groupby(names, sort=False).agg(["size", "sum"]).reset_index()
    return [
        html.P(" ".join(sentences)),
        plain_table(counts.set_axis(["Group", "Rows", "Unlike"], axis=1)),
    ]
