"""The way back from a drill-down."""

from typing import Any

from dash import html

from core.project.preparing import climb_to
from core.project.project import Project
from pages.services import access
from pages.widgets.actions import action, button, effect


@action()
def climb(project_id: str, depth: int) -> None:
    with access.editing(project_id) as project:
        climb_to(project, int(depth))
    effect(visit="")


def breadcrumb(project: Project) -> html.Nav | None:
    names = ["All rows", *(step.name for step in project.state.trail)]
    if len(names) == 1:
        return None
    earlier = [part for depth, name in enumerate(names[:-1]) for part in (button(name, climb, depth, "link"), "›")]
    named: dict[str, Any] = {"aria-label": "Drill-down"}
    return html.Nav([*earlier, html.Strong(names[-1])], className="breadcrumb", **named)
