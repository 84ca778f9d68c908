"""Find views: the search, and its results as thumbnails."""

from typing import Any

import numpy as np
from dash import Input, Output, State, callback, html, no_update, set_props

from core.errors import InputError
from core.progress import Progress
from core.project.project import Project
from core.project.state import Display, Setting
from core.projections import ProjectionRun, search_views
from pages.figures.scatter import as_thumbnail
from pages.scenes import MOVING, plain_scene
from pages.scenes.captions import setting_summary
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, job_result, start_job
from pages.widgets.cards import figure_area, hint
from pages.widgets.controls import tick_boxes
from pages.widgets.workbench import TAB, show_setting

BY_LABEL = State("by-label", "value")

Found = list[tuple[Setting, ProjectionRun]]


def find_views_button() -> html.Button:
    return button("Find views", find, kind="primary wide", title="Search for six different views that show structure")


def views_panel() -> list[Any]:
    ranking = tick_boxes("by-label", {"label": "Rank by how well they separate the label"})
    return [ranking, html.Div(id="views", className="grow stack")]


def _scale(project: Project) -> str:
    return str(project.state.projection.setting.values["scale"])


def _key(project: Project, by_label: object) -> str:
    return key_of(project.scope, _scale(project), project.state.label if by_label else None)


def _search(project: Project, by_label: bool, progress: Progress) -> Found:
    labels = project.label_codes if by_label else None
    scale = _scale(project)
    views = search_views(project.dataset.training(scale), scale, labels=labels, progress=progress)
    settings = [Setting.checked("projection", view.method, view.values) for view in views]
    return [(setting, project.run(setting)) for setting in settings]


@action(BY_LABEL)
def find(project_id: str, _: str, by_label: list[str]) -> None:
    project = access.project(project_id)
    set_props("tab", {"value": "views"})
    if by_label and not project.labels:
        raise InputError(
            "This table has no label with classes to rank by. Choose one on the Data page, or untick the box."
        )
    start_job(
        project,
        "views",
        Order(key=_key(project, by_label), label="Finding views"),
        _search,
        bool(by_label),
    )


@callback(Input("by-label", "value"), PROJECT, prevent_initial_call=True)
def rank_anew(by_label: list[str], project_id: str) -> None:
    find(project_id, "", by_label)


@action(BY_LABEL)
def choose(project_id: str, number: int, by_label: list[str]) -> None:
    project = access.project(project_id)
    found = job_result(project, "views", _key(project, by_label))
    if not found:
        raise InputError("These views were for other data. Press Find views again.")
    set_props("borrowed", {"data": None})
    show_setting(found[number][0])
    for name in ("layout", "across", "up"):
        set_props({"display": name}, {"value": getattr(Display(), name)})


@callback(Output("views", "children"), FINISHED, SETTLED, TAB, Input("by-label", "value"), PROJECT)
def show(_: object, __: object, tab: str, by_label: list[str], project_id: str) -> Any:
    if tab != "views":
        return no_update
    project = access.project(project_id)
    found: Found | None = job_result(project, "views", _key(project, by_label))
    if not found:
        return hint(
            "Press Find views. It tries many settings and shows six different views, best first. It does not look at "
            "your labels unless you ask."
        )
    current = project.state.projection.setting
    tiles = [
        _thumbnail(project, number, setting, run, setting == current) for number, (setting, run) in enumerate(found)
    ]
    return html.Div(tiles, className="thumbnails")


def _thumbnail(project: Project, number: int, setting: Setting, run: ProjectionRun, is_shown: bool) -> html.Button:
    figure, summary = (
        as_thumbnail(plain_scene(project, setting, run, project.scope, MOVING).main()),
        setting_summary(setting),
    )
    weights = np.abs(np.asarray(run.weights)[:2])
    leading = ", ".join(project.dataset.preparation.columns[index] for index in dict.fromkeys(weights.argmax(axis=1)))
    parts = [
        figure_area(f"view-{number}", figure),
        html.Small(f"{number + 1}. {setting.declared.label}"),
        html.Small(leading, className="note"),
    ]
    return button(
        parts,
        choose,
        number,
        "thumbnail open" if is_shown else "thumbnail",
        title=f"{summary}. Strongest columns: {leading}",
    )
