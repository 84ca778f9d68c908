"""Find groups: its button, and the strip that says what came of it."""

from typing import Any, get_args

from dash import Output, callback, ctx, dcc, html

from core.errors import InputError
from core.progress import Progress
from core.project import suggesting
from core.project.atomic import new_id
from core.project.group_state import Source
from core.project.grouping import MOST_GROUPS
from core.project.judging import gap_test, scale_of
from core.project.project import Project
from pages.scenes.runs import stored_scene
from pages.services import access
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, effect, start_job
from pages.widgets.breadcrumb import address_of
from pages.widgets.selecting import PAGE

ON_SCREEN = {"projection": "Groups in this picture only", "map": "Groups on this map only"}


def find_groups_button(page: str) -> html.Div:
    title = "Search the rows in use for groups, and test whether they are real"
    parts: list[Any] = [button("Find groups", find, "search", kind="primary", title=title)]
    if page in ON_SCREEN:
        named: dict[str, Any] = {"aria-label": "Other ways to find groups"}
        offer = html.Div(button(ON_SCREEN[page], find, page, kind="closes-menu"))
        parts.append(html.Details([html.Summary("▾", title=named["aria-label"], **named), offer], className="menu"))
    return html.Div(parts, className="split")


@action(PAGE)
def find(project_id: str, source: Source, page: str) -> None:
    if source not in get_args(Source):
        raise InputError("There is no such way to find groups.")
    _start(access.project(project_id), page, source, None)


@action(PAGE)
def recount(project_id: str, step: int, page: str) -> None:
    project = access.project(project_id)
    if not (finding := suggesting.current_finding(project)):
        raise InputError("The groups have changed since. Press Find groups again.")
    _start(project, page, finding.source, min(max(2, finding.count + step), MOST_GROUPS))


def _start(project: Project, page: str, source: Source, count: int | None) -> None:
    """A new search from the map leads on to its picture. Otherwise the page stays, and its rows glide."""
    leads_on = (page, source, count) == ("map", "search", None)
    order = Order(key=new_id(), label="Finding groups", then="visit" if leads_on else "show")
    start_job(project, "groups", order, _find, source, count)


def _find(project: Project, source: Source, count: int | None, progress: Progress) -> str:
    if source == "search":
        suggestion = suggesting.by_search(project, count)
    else:
        scene = stored_scene(project, source)
        codes = scene.suggested_groups(gap_test(project.dataset, scale_of(project)), count)
        suggestion = suggesting.from_picture(project, source, scene.summary(), codes)
    progress(1.0)  # the last chance to be cancelled
    with Project.editing(project.files) as edited:
        suggesting.take(edited, suggestion)
    return address_of(edited, "/projection" if suggestion.view else "/map")


@action()
def dismiss(project_id: str, _: str) -> None:
    with access.editing(project_id) as project:
        project.state.finding = None
    effect(redraw=True)


def finding_strip(project: Project, page: str) -> html.Div:
    return html.Div(_finding(project, page), id="finding", className="finding", role="status")


def _finding(project: Project, page: str) -> list[Any]:
    """Its buttons keep their places, whatever was found."""
    if not (finding := suggesting.current_finding(project)):
        return []
    more = "Cut into slices" if finding.count == 1 else "More groups" if finding.is_real else "More slices"
    named: dict[str, Any] = {"aria-label": "Hide this finding"}
    return [
        html.P(finding.text, className="grow real" if finding.is_real else "grow"),
        button("Fewer", recount, -1, disabled=finding.count <= 2),
        button(more, recount, 1, kind="more", disabled=finding.count >= MOST_GROUPS),
        None if page == "groups" else dcc.Link("Explain", address_of(project, "/groups"), className="button"),
        button("✕", dismiss, kind="quiet", **named),
    ]


@callback(Output("finding", "children"), FINISHED, SETTLED, PROJECT, PAGE, prevent_initial_call=True)
def show(_: object, __: object, project_id: str, page: str) -> list[Any]:
    if ctx.triggered_id == FINISHED.component_id:
        effect(redraw=True)
    return _finding(access.project(project_id), page)
