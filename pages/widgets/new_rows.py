"""The panel for a second file, whose rows are placed in the trained projection or map."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import Output, callback, dcc, html, no_update

from core.errors import InputError
from core.families import Family
from core.project.project import Project
from core.project.table_state import NewRows
from core.text import counted
from pages.scenes.monitor_marks import verdict_at_hand
from pages.scenes.monitor_texts import headline, reference_text
from pages.services import access
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, effect
from pages.widgets.breadcrumb import address_of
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


def second_file(project: Project) -> list[Any]:
    """For the Monitor page: the second file and how it was read, or a place to drop one."""
    if not project.state.new_rows:
        return [drop_zone("new-rows", html.Strong("Drop a second file to watch"), html.Small("With the same columns"))]
    another = drop_zone("new-rows", html.Strong("Watch another file"))
    taking = button("Download with verdicts", download)
    return [_heading(project.state.new_rows), new_rows_reading(project, "/monitor"), taking, another]


def _heading(new_rows: NewRows) -> html.Div:
    return html.Div([html.Strong(new_rows.name, className="grow file-name"), button("Remove", remove)], className="row")


@action()
def remove(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.new_rows = None
    effect(visit="")


@action(PAGE)
def download(project_id: str, _: str, family: Family) -> None:
    start_download(access.project(project_id), "new-rows", family)


@callback(Output("new-rows", "children"), SETTLED, FINISHED, PROJECT, PAGE, prevent_initial_call=True)
def show(_: str, __: object, project_id: str, family: Family) -> Any:
    project = access.project(project_id)
    new_rows = project.state.new_rows
    if project.state.arrangement(family).tab != "new" or not new_rows:
        return no_update
    heading = _heading(new_rows)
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
    status = placed["Status"]
    n_placed = int((~status.astype(str).str.startswith("left out")).sum())
    sentences = [f"{counted(n_placed, 'row')} placed."]
    sentences += [f"{count:,} {reason}." for reason, count in status[status != "used"].value_counts().items() if count]
    link = dcc.Link("See when and why on the Monitor page", address_of(project, "/monitor"))
    if not (verdict := verdict_at_hand(project)):
        return [html.P(" ".join(sentences)), html.P("The monitor has no verdict on them yet."), link]
    verdict = replace(verdict, watches_new_rows=True)
    if without := len(placed) - verdict.tally.judged:
        sentences.append(f"{without:,} with too few values for a verdict.")
    sentences.append(f"They are judged against {reference_text(project, verdict)}.")
    parts = [html.Strong(headline(verdict)), html.P(" ".join(sentences)), link]
    if not project.state.groups:
        return [*parts, hint("Make groups to have new rows assigned to them.")]
    names = placed["Group"].astype(object).fillna("(in no group)")
    counts = pd.Series(verdict.flags[project.state.n_rows :]).groupby(names, sort=False).agg(["size", "sum"])
    return [*parts, plain_table(counts.reset_index().set_axis(["Group", "Rows", "Unusual"], axis=1))]
