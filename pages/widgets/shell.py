"""What surrounds every page: its project, and the header."""

from collections.abc import Callable
from typing import Any

from dash import ctx, dcc, html, register_page, set_props

from core.project.atomic import new_id
from core.project.drilling import go_to_depth
from core.project.files import ProjectFiles
from core.project.project import Project
from core.project.repair import repair
from core.text import counted
from pages.services import access
from pages.services.failures import plain_message
from pages.widgets.actions import action, button, effect
from pages.widgets.breadcrumb import address_of, breadcrumb
from pages.widgets.cards import data
from pages.widgets.downloads import export_menu
from pages.widgets.starting import welcome

PAGES = {
    "/": "Data",
    "/projection": "Projection",
    "/map": "Map",
    "/groups": "Groups",
    "/monitor": "Monitor",
    "/compare": "Compare",
}

Content = Callable[[Project, dict[str, Any]], Any]


def register(path: str, content: Content, without_a_table: Callable[[], Any] | None = None) -> None:
    """Add the page at `path`. `content` gets the project and the address's query.

    A tab keeps its project until an address names another; a new tab starts on the one last used.
    """

    def layout(**query: Any) -> html.Div:
        files, project = access.user_folder().current(query.get("project"), query.get("tab_project")), None
        try:
            project = _opened(files, query) if files else None
            if not project:
                body = (without_a_table or welcome)()
            elif path != "/" and not project.state.preparation:
                body = _message(
                    project.state.problem,
                    dcc.Link("Choose columns on the Data page", "/"),
                    breadcrumb(project),
                )
            else:
                body = content(project, query)
        except Exception as error:
            body = html.Div([_message(plain_message(error)), welcome()], className="scrolls")
        project_id, depth = (project.files.id, project.state.depth) if project else ("", 0)
        set_props("tab-project", {"data": project_id})
        parts = [dcc.Store("project", data=project_id), _header(path, project), _losses(project), html.Main(body)]
        # A new key rebuilds the page's elements, so that the scripts start afresh on them.
        return html.Div(html.Div(parts, className="page", key=new_id(), **data(project=project_id, depth=str(depth))))

    title = f"{PAGES[path]} · Betascope"
    register_page(f"pages.{PAGES[path].lower()}", path=path, title=title, layout=layout)


def _opened(files: ProjectFiles, query: dict[str, Any]) -> Project:
    """The project, mended if need be, and as far drilled down as a newly visited address says."""
    repair(files)
    project, depth = Project(files), str(query.get("depth"))
    visited = query.get("project") == files.id and "revision.data" not in ctx.triggered_prop_ids
    if visited and depth.isdecimal() and int(depth) != project.state.depth:
        with Project.editing(files) as project:
            go_to_depth(project, int(depth))
    return project


@action()
def dismiss_losses(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.losses = []
    effect(visit="")


def _losses(project: Project | None) -> html.Div | None:
    if not project or not project.state.losses:
        return None
    text = f"Some of this project's files were damaged. {' '.join(project.state.losses)}"
    return html.Div([html.Span(text, className="grow"), button("Dismiss", dismiss_losses)], className="bar warning")


def _header(path: str, project: Project | None) -> html.Header:
    links = [
        dcc.Link(name, address_of(project, href) if project else href, className="here" if href == path else "")
        for href, name in PAGES.items()
    ]
    parts: list[Any] = [html.Span([html.B("β"), "Betascope"], className="brand"), html.Nav(links)]
    if project:
        state = project.state
        table: list[Any] = [html.Strong(state.name), f" {counted(state.n_rows, 'row')}"]
        parts += [html.Span(table, className="current"), export_menu()]
    return html.Header(parts)


def _message(text: str, *more: Any) -> html.Div:
    return html.Div([html.P(text), *more], className="message")
