"""The frame of a live page: controls on the left, the large figure, and panels on the right."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from dash import dcc, html

from core.families import Family
from core.project import settings
from core.project.project import Project
from pages.figures.layers import to_json
from pages.scenes.changes import change, described
from pages.scenes.scene import LIVE_PAGES, Declared, LivePage
from pages.services import access
from pages.widgets.actions import action, button, effect
from pages.widgets.breadcrumb import breadcrumb
from pages.widgets.cards import data, figure_card, live_text
from pages.widgets.controls import folded
from pages.widgets.downloads import csv_button
from pages.widgets.finding import find_groups_button, finding_strip
from pages.widgets.labels import labels_menu
from pages.widgets.selecting import PAGE, selected_rows, selection_bar
from pages.widgets.starting import ALL_EXAMPLES

Drawn = TypeVar("Drawn")


def live_root(project: Project, page: LivePage, children: Sequence[Any], kind: str) -> html.Div:
    """The element in which assets/live.js draws the page's controls, figures and texts."""
    stores = [dcc.Store("live-page", data=page.name), dcc.Store("settled")]
    start = to_json(described(project, page))
    return html.Div([*stores, *children], className=kind, **data(live=page.name, start=start, busy="true"))


def controls(place: str) -> html.Div:
    return html.Div(**data(controls=place))


def cards(figures: Sequence[Declared[Drawn]], tab: str) -> list[html.Section]:
    return [
        figure_card(each.key, each.title if isinstance(each.title, str) else "", kind="grow", room=each.room)
        for each in figures
        if each.tab == tab
    ]


def workbench(
    project: Project,
    page: LivePage,
    rail: Sequence[Any],
    large: html.Section,
    panels: Mapping[str, Sequence[Any]],
    finding: html.Div | None = None,
) -> html.Div:
    """`panels` hold the content of each of the page's tabs."""
    example = ALL_EXAMPLES.get(project.state.example or "")
    advised = example and example.page == page.name and not project.state.steps
    advice = (
        [html.P([html.Strong("Look for: "), example.description], className="advice")] if example and advised else []
    )
    status = html.Div([live_text("rows_used"), live_text("note", "note")], className="status")
    side = [html.Div(list(panels[key]), className="panel", **data(panel=key)) for key in page.tabs]
    columns = [
        html.Aside([html.Button("Skip to the figure", className="skip"), *rail], className="rail"),
        html.Div([breadcrumb(project), finding, *advice, large, status], className="stage"),
        html.Aside([controls("tabs"), *side], className="side"),
    ]
    return live_root(project, page, columns, "workbench")


def large_card(project: Project, tools: Sequence[Any] = (), bars: Sequence[Any] = ()) -> html.Section:
    notices = [
        live_text("waiting", "advice overlay", role="status"),
        live_text("warning", "warning overlay", role="status"),
    ]
    below = [*notices, selected_rows(), *bars, selection_bar(project)]
    return figure_card("main", "", tools=[csv_button(), *tools], below=below, kind="grow")


def run_workbench(
    project: Project, page: LivePage, search: html.Button, panels: Mapping[str, Sequence[Any]], tab: object
) -> html.Div:
    """The workbench of a projection or a map. An address may name the `tab` to open."""
    if isinstance(tab, str) and tab in page.tabs:
        project = open_tab(project.files.id, page.name, tab)
    more = folded(["More settings", html.Span(className="aside", **data(text="seed"))], controls("more"))
    searches = html.Div([find_groups_button(page.name), search], className="row even")
    rail = [controls("main"), more, searches, *map(controls, ("display", "axes", "angles"))]
    pinning = button("Pin", pin, title="Keep this run on the Compare page")
    playing = html.Div([html.Div(className="player", **data(player="")), controls("steering")], className="bar playing")
    large = large_card(project, [labels_menu(), pinning], [playing])
    return workbench(project, page, rail, large, panels, finding_strip(project, page.name))


def open_tab(project_id: str, page: str, tab: str) -> Project:
    with access.editing(project_id) as project:
        change(project, LIVE_PAGES[page], "tab", tab)
    return project


@action(PAGE)
def pin(project_id: str, _: str, family: Family) -> None:
    with access.editing(project_id) as project:
        settings.pin(project, family)
    effect(notice="Pinned. It is on the Compare page.")
