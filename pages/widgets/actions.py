"""Buttons that act on the project, and what a callback can ask the page to do afterwards."""

from collections.abc import Callable
from typing import Any

from dash import MATCH, Input, State, callback, clientside_callback, ctx, dcc, html, set_props

from core.project.atomic import new_id
from core.project.project import Project
from pages.services.access import user_folder
from pages.services.failures import plain_message
from pages.services.jobs import Order, job_of

PROJECT = State("project", "data")
SETTLED = Input("settled", "data")
"""Changes once a live page has come to rest on another state."""

FINISHED = Input("finished", "data")
"""Changes when a job ends with something to show."""

Action = Callable[..., None]


def app_stores() -> list[dcc.Store]:
    return [dcc.Store(name) for name in ("effect", "revision", "finished", "tab-project")]


clientside_callback("(effect) => { betascope.carryOut(effect); }", Input("effect", "data"), prevent_initial_call=True)


def effect(**asked: object) -> None:
    """Have the page `visit` a path ("" for this one), `redraw`, follow a `job`, or show a `notice` or `alert`."""
    set_props("effect", {"data": {**asked, "id": new_id()}})


def show_error(error: Exception) -> None:
    effect(alert=plain_message(error))


def _name(act: Action) -> str:
    return f"{act.__module__}.{act.__name__}".replace(".", "-")


def action(*states: State) -> Callable[[Action], Action]:
    """Make a function what `button`s call, with the project's id, the button's argument and the `states`."""

    def register(act: Action) -> Action:
        buttons = Input({"action": _name(act), "argument": MATCH, "place": MATCH}, "n_clicks")

        @callback(buttons, PROJECT, *states, prevent_initial_call=True)
        def clicked(n_clicks: int | None, project_id: str, *values: Any) -> None:
            if n_clicks:
                act(project_id, ctx.triggered_id["argument"], *values)

        return act

    return register


def button(
    label: Any, act: Action, argument: str | int = "", kind: str = "", place: str = "", **more: Any
) -> html.Button:
    """`place` tells apart buttons of one page that do the same."""
    return html.Button(label, id={"action": _name(act), "argument": argument, "place": place}, className=kind, **more)


def start_job(
    project: Project,
    kind: str,
    order: Order,
    work: Callable[..., Any],
    *arguments: Any,
    quick: bool = False,
    redraw: bool = False,
) -> None:
    """Run `work(project, *arguments)` in the background, with its progress on the page."""
    job = job_of(user_folder(), project.files.id, kind)
    job.start(order, work, project, *arguments, quick=quick)
    effect(job=job.name, redraw=redraw)


def job_result(project: Project, kind: str, key: str) -> Any:
    return job_of(user_folder(), project.files.id, kind).result(key)
