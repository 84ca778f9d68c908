"""Find views: the search, and its results as thumbnails."""

from typing import Any

import numpy as np
from dash import Input, Output, State, callback, html, no_update

from core.errors import InputError
from core.progress import Progress
from core.project.project import Project
from core.project.settings import show_view
from core.project.state import Display, Setting
from core.projections import LinearRun, search_views
from pages.figures.scatter import as_thumbnail
from pages.scenes.captions import setting_summary
from pages.scenes.runs import scene_of
from pages.scenes.scene import Viewing
from pages.services import access
from pages.services.cache import key_of
from pages.services.jobs import Order
from pages.widgets.actions import FINISHED, PROJECT, SETTLED, action, button, effect, job_result, start_job
from pages.widgets.cards import figure_area, hint
from pages.widgets.controls import tick_boxes
from pages.widgets.workbench import open_tab

BY_LABEL = State("by-label", "value")

THUMBNAIL_ROWS = 5000

Found = list[tuple[Setting, LinearRun]]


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
    return [(setting, run) for setting in settings if isinstance(run := project.dataset.train(setting), LinearRun)]


@action(BY_LABEL)
def find(project_id: str, _: str, by_label: list[str]) -> None:
    project = open_tab(project_id, "projection", "views")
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
        redraw=True,
    )


@callback(Input("by-label", "value"), PROJECT, prevent_initial_call=True)
def rank_anew(by_label: list[str], project_id: str) -> None:
    find(project_id, "", by_label)


@action(BY_LABEL)
def choose(project_id: str, number: int, by_label: list[str]) -> None:
    with access.editing(project_id) as project:
        found = job_result(project, "views", _key(project, by_label))
        if not found:
            raise InputError("These views were for other data. Press Find views again.")
        show_view(project.state.projection, found[number][0])
        project.state.arrangement("projection").zooms.pop("projection", None)
    effect(redraw=True)


@callback(Output("views", "children"), FINISHED, SETTLED, Input("by-label", "value"), PROJECT)
def show(_: object, __: object, by_label: list[str], project_id: str) -> Any:
    project = access.project(project_id)
    if project.state.arrangement("projection").tab != "views":
        return no_update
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


def _thumbnail(project: Project, number: int, setting: Setting, run: LinearRun, is_shown: bool) -> html.Button:
    scene = scene_of(project, setting, run, Viewing(moving=True, most_rows=THUMBNAIL_ROWS), Display())
    figure, summary = as_thumbnail(scene.rows_figure()), setting_summary(setting)
    weights = np.abs(run.weights[:2])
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
