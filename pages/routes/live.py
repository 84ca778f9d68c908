"""From the controls' values to the figures: the request behind every slider movement."""

from typing import Annotated, Any

import numpy as np
from flask import Blueprint, Response, request
from pydantic import Field, FiniteFloat

from core.errors import InputError
from core.families import METHODS, Family
from core.project import grouping, settings
from core.project.dataset import mask_of
from core.project.project import Project
from core.project.state import Display, Setting, State
from core.project.table_state import Model
from pages.figures.theme import to_json
from pages.scenes import MapScene, Scene, Viewing, scene_of
from pages.services import access, cache, training
from pages.services.failures import plain_message

FILE_SHARPNESS = 4

routes = Blueprint("live", __name__)


class Selection(Model):
    """The rows inside `outline` or won by `units`, in the `picture` that a reply named. `add` keeps earlier ones."""

    picture: str
    outline: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=3, max_length=20_000)] | None = None
    units: list[int] | None = None
    add: bool = False


class Ask(Model):
    """`display` holds only what changed, and `figures` each wanted figure's width over its height.

    An ask that is `moving` or `passive` stores nothing.
    """

    project: str
    family: Family
    method: str
    values: dict[str, Any]
    colour: str | None = None
    display: dict[str, Any] = Field(default_factory=dict)
    figures: dict[str, Annotated[float, Field(gt=0, lt=1000)]] = Field(default_factory=lambda: {"main": 1.0})
    moving: bool = False
    frame: Annotated[int, Field(ge=-1)] = -1
    animate: bool = False
    for_file: bool = False
    passive: bool = False
    select: Selection | None = None


@routes.post("/live")
def live() -> Response:
    ask = Ask.model_validate_json(request.get_data())
    return Response(to_json(_reply(ask)), mimetype="application/json")


@routes.post("/focus/<project_id>")
def focus(project_id: str) -> dict[str, str]:
    """A tab has come to the front. It learns whether another tab has changed its project meanwhile."""
    project = access.project(project_id)
    access.user_folder().make_current(project.files)
    return {family: _settled(project.state, family) for family in METHODS}


def _settled(state: State, family: Family) -> str:
    """Stands for all that the page's panels depend on."""
    page = state.page(family)
    shown = page.display.model_dump(include={"layout", "across", "up", "depth"})
    rows = [state.table, state.preparation, state.trail, state.selection, state.groups, state.new_rows]
    return cache.key_of(page.setting, page.run, shown, state.colour, state.label, rows)


def _apply(state: State, ask: Ask, setting: Setting) -> None:
    page = state.page(ask.family)
    settings.adopt(state, setting)
    page.display = Display.model_validate(page.display.model_dump() | ask.display)
    if ask.colour not in (None, state.colour):
        state.colour = ask.colour
        state.projection.display.hidden, state.map.display.hidden = [], []


def _reply(ask: Ask) -> dict[str, Any]:
    project, setting = access.project(ask.project), Setting.checked(ask.family, ask.method, ask.values)
    _apply(project.state, ask, setting)
    stores, needs_frames = not (ask.moving or ask.passive), ask.animate or ask.frame >= 0
    watch = needs_frames and ask.family == "map"  # a projection always keeps its frames, which are small
    run = training.ready_run(project, setting, watch)
    if run is None:
        if ask.moving:
            return {"waiting": "Let go of the slider to train with these values."}
        job = training.start_training(project, setting, watch)
        return {"waiting": "Training…", "job": job.name} | (_save(project, ask, setting) if stores else {})

    viewing = Viewing(ask.moving or ask.animate, ask.frame, FILE_SHARPNESS if ask.for_file else 1, ask.figures)
    scene = scene_of(project, setting, run, viewing)
    if needs_frames and max(ask.frame, 0) >= len(scene.steps):
        raise InputError("This run has no such moment of training.")
    if ask.animate:
        return {"animation": scene.animation()}
    saved = _save(project, ask, setting, scene) if stores else {}
    names = [name for name in ask.figures if name == "main" or name in scene.companions()]
    figures = {name: scene.figure(name) for name in names}
    return saved | {"figures": figures, "picture": scene.key(), "texts": scene.texts(), "disabled": scene.disabled()}


def _save(project: Project, ask: Ask, setting: Setting, scene: Scene | None = None) -> dict[str, Any]:
    """Store what the ask changed, and only that. If that fails the picture is still shown, with the reason."""
    selects = scene and ask.select and ask.select.picture == scene.key()
    try:
        if scene and ask.frame == -1:
            training.training_job(project, setting).cancel()
            settings.keep_run(project, setting, scene.run)
        if scene and ask.select and selects:
            grouping.select(project, _selected_rows(scene, ask.select))
        with project.files.editing() as state:
            _apply(state, ask, setting)
            if state.table == project.state.table:
                state.page(ask.family).run = project.state.page(ask.family).run
                state.selection = project.state.selection if selects else state.selection
    except OSError as error:
        return {"alert": plain_message(error)}
    refusal = {"alert": "The picture had changed, so nothing was selected."} if ask.select and not selects else {}
    return {"settled": _settled(state, ask.family)} | refusal


def _selected_rows(scene: Scene, select: Selection) -> np.ndarray:
    rows = np.empty(0, int)
    if select.outline:
        rows = scene.rows_within(np.array(select.outline))
    elif select.units and isinstance(scene, MapScene):
        rows = scene.rows_of_units(select.units)
    chosen, earlier = mask_of(rows, scene.project.state.n_rows), scene.project.selected
    return np.flatnonzero(chosen | earlier if select.add and earlier is not None else chosen)
