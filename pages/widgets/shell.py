"""What surrounds every page: the header, and the welcome that stands in while there is no table."""

from collections.abc import Callable
from typing import Any

from dash import dcc, html, register_page

from core.project.files import new_id
from core.project.preparing import climb_to
from core.project.workspace import Workspace
from pages.scenes.wording import counted
from pages.services import access
from pages.services.failures import plain_message
from pages.widgets import starting
from pages.widgets.actions import action, button, effect
from pages.widgets.cards import data, hint
from pages.widgets.downloads import export_menu

PAGES = {"/": "Data", "/projection": "Projection", "/map": "Map", "/groups": "Groups", "/compare": "Compare"}

Content = Callable[[Workspace, dict[str, Any]], Any]


def register(path: str, content: Content, without_a_table: Callable[[], Any] | None = None) -> None:
    """Add the page at `path`. `content` gets the current workspace and the address's query."""

    def layout(**query: Any) -> html.Div:
        project, workspace = access.shelf().current(), None
        try:
            workspace = Workspace(project) if project else None
            if not workspace:
                body = (without_a_table or welcome)()
            elif path != "/" and not workspace.state.preparation:
                body = _message(
                    workspace.state.problem,
                    dcc.Link("Choose columns on the Data page", "/"),
                    breadcrumb(workspace),
                )
            else:
                body = content(workspace, query)
        except Exception as error:
            body = html.Div([_message(plain_message(error)), welcome()], className="scrolls")
        project_id = workspace.project.id if workspace else ""
        parts = [dcc.Store("project", data=project_id), _header(path, workspace), html.Main(body)]
        # A new key rebuilds the page's elements, so that the scripts start afresh on them.
        return html.Div(html.Div(parts, className="page", key=new_id(), **data(project=project_id)))

    title = f"{PAGES[path]} · Betascope"
    register_page(f"pages.{PAGES[path].lower()}", path=path, title=title, layout=layout)


def _header(path: str, workspace: Workspace | None) -> html.Header:
    links = [dcc.Link(name, href, className="here" if href == path else "") for href, name in PAGES.items()]
    parts: list[Any] = [html.Span([html.B("β"), "Betascope"], className="brand"), html.Nav(links)]
    if workspace:
        state = workspace.state
        table: list[Any] = [html.Strong(state.name), f" {counted(state.n_rows, 'row')}"]
        parts += [html.Span(table, className="current"), export_menu()]
    return html.Header(parts)


def _message(text: str, *more: Any) -> html.Div:
    return html.Div([html.P(text), *more], className="message")


def welcome(*more: Any) -> html.Div:
    return html.Div(
        html.Div(
            [
                html.H1("See the groups in your table"),
                hint("Drop in a table, drag the sliders, and watch the picture adapt. Your data stays on this server."),
                *more,
                starting.table_drop_zone(),
                *starting.recent_projects(None),
                html.H2("Or try an example"),
                starting.example_tiles(),
                starting.experiment_tiles(),
            ],
            className="welcome",
        ),
        className="scrolls",
    )


@action()
def climb(project_id: str, depth: int) -> None:
    with access.editing(project_id) as workspace:
        climb_to(workspace, int(depth))
    effect(visit="")


def breadcrumb(workspace: Workspace) -> html.Nav | None:
    """The way back from a drill-down."""
    names = ["All rows", *(step.name for step in workspace.state.trail)]
    if len(names) == 1:
        return None
    earlier = [part for depth, name in enumerate(names[:-1]) for part in (button(name, climb, depth, "link"), "›")]
    named: dict[str, Any] = {"aria-label": "Drill-down"}
    return html.Nav([*earlier, html.Strong(names[-1])], className="breadcrumb", **named)
