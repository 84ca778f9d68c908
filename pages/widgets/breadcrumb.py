"""The way back from a drill-down."""

from typing import Any

from dash import dcc, html

from core.project.project import Project


def address_of(project: Project, path: str, depth: int | None = None) -> str:
    """An address names the project and how far it is drilled down, so that reloading and Back keep to both."""
    return f"{path}?project={project.files.id}&depth={project.state.depth if depth is None else depth}"


def breadcrumb(project: Project) -> html.Nav | None:
    names = ["All rows", *project.state.step_names()]
    if len(names) == 1:
        return None
    links = [dcc.Link(name, address_of(project, "", depth)) for depth, name in enumerate(names[:-1])]
    named: dict[str, Any] = {"aria-label": "Drill-down"}
    return html.Nav(
        [*(part for link in links for part in (link, "›")), html.Strong(names[-1])], className="breadcrumb", **named
    )
