"""From the controls' values to the figures: the request behind every slider movement."""

from typing import Annotated, Any

import numpy as np
from flask import Blueprint, Response, request
from pydantic import Field, FiniteFloat

from core.errors import InputError
from core.families import Family
from core.project import grouping, settings
from core.project.classes import cell_text
from core.project.dataset import mask_of
from core.project.state import Display, Model, Setting
from core.project.workspace import Workspace
from pages.figures.theme import to_json
from pages.scenes import MapScene, Scene, scene_of
from pages.services import access, cache, training
from pages.services.failures import plain_message

MOST_HOVER_CELLS = 18

routes = Blueprint("live", __name__)


class Selection(Model):
    """The rows inside `outline` or won by `units`; with neither, no rows. `add` keeps those selected before."""

    outline: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=3, max_length=20_000)] | None = None
    units: list[int] | None = None
    add: bool = False


class Ask(Model):
    """`display` holds only what changed, and `figures` each wanted figure's width over its height.

    An ask that is `moving`, `animate` or for a file stores nothing.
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
    select: Selection | None = None


@routes.post("/live")
def live() -> Response:
    ask = Ask.model_validate_json(request.get_data())
    return Response(to_json(_reply(ask)), mimetype="application/json")


def _reply(ask: Ask) -> dict[str, Any]:
    workspace, setting = access.workspace(ask.project), Setting.checked(ask.family, ask.method, ask.values)
    state, page = workspace.state, workspace.state.page(ask.family)
    settings.adopt(state, setting)
    page.display = Display.model_validate(page.display.model_dump() | ask.display)
    if ask.colour not in (None, state.colour):
        state.colour = ask.colour
        page.display.hidden = []

    watch, keep = ask.animate or ask.frame >= 0, not (ask.moving or ask.animate or ask.for_file)
    run = training.ready_run(workspace, setting, watch)
    if run is None:
        if ask.moving:
            return {"waiting": "Let go of the slider to train with these values."}
        job = training.start_training(workspace, setting, watch)
        return {"waiting": "Training…", "job": job.name} | (_save(workspace, ask) if keep else {})
    if watch and (run.frames is None or ask.frame >= len(run.frames)):
        raise InputError("This run has no such moment of training.")

    scene = scene_of(workspace, setting, run, moving=ask.moving or ask.animate)
    scene.frame, scene.aspects, scene.sharpness = ask.frame, ask.figures, 4 if ask.for_file else 1
    if ask.animate:
        return {"animation": scene.animation()}
    reply: dict[str, Any] = {}
    if keep:
        if not watch:
            training.training_job(workspace, setting).cancel()
        reply = _save(workspace, ask, scene)
    names = [name for name in ask.figures if name == "main" or name in scene.companions()]
    return reply | {
        "figures": {name: scene.figure(name) for name in names},
        "texts": scene.texts(),
        "disabled": scene.disabled(),
    }


def _save(workspace: Workspace, ask: Ask, scene: Scene | None = None) -> dict[str, Any]:
    """Store what the ask changed. If that fails the picture is still shown, with the reason."""
    state, page = workspace.state, workspace.state.page(ask.family)
    try:
        if scene and ask.frame == -1:
            settings.keep_run(workspace, scene.setting, scene.run)
        if scene and ask.select:
            grouping.select(workspace, _selected_rows(scene, ask.select))
        with workspace.project.editing() as stored:
            setattr(stored, ask.family, page)
            stored.colour = state.colour
            if ask.select:
                stored.selection = state.selection
    except OSError as error:
        return {"unsaved": plain_message(error)}
    shown = page.display.model_dump(include={"layout", "across", "up", "depth"})
    return {"settled": cache.key_of(page.run, shown, state.colour, state.selection, state.groups)}


def _selected_rows(scene: Scene, select: Selection) -> np.ndarray:
    rows = np.empty(0, int)
    if select.outline:
        rows = scene.rows_within(np.array(select.outline))
    elif select.units and isinstance(scene, MapScene):
        rows = scene.rows_of_units(select.units)
    chosen, earlier = mask_of(rows, scene.workspace.state.n_rows), scene.workspace.selected
    return np.flatnonzero(chosen | earlier if select.add and earlier is not None else chosen)


@routes.get("/row/<project>/<int:number>")
def row(project: str, number: int) -> dict[str, Any]:
    """A row as it was read, for the hover card: what names it first, then its other cells."""
    workspace = access.workspace(project)
    if not 1 <= number <= workspace.state.n_rows:
        raise InputError("The table has no such row.")
    first = ("label", "identifier", "time", "feature", "ignored")
    columns = sorted(workspace.state.columns, key=lambda column: first.index(column.role))
    cells = [(c.name, cell_text(workspace.frame[c.name].iat[number - 1])) for c in columns[:MOST_HOVER_CELLS]]
    if (group := workspace.groups.codes[number - 1]) >= 0:
        cells.insert(0, ("Your group", workspace.groups.names[group]))
    more = len(columns) - MOST_HOVER_CELLS
    return {
        "title": f"Row {number:,}",
        "cells": cells,
        "more": f"and {more:,} more columns" if more > 0 else "",
    }
