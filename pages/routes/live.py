"""From a page's changes to its controls, figures and sentences: the request behind every slider movement."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import numpy as np
from flask import Blueprint, Response, request
from pydantic import Field, JsonValue

from core.errors import InputError
from core.project import grouping
from core.project.dataset import mask_of
from core.project.memory import fingerprint
from core.project.project import Project
from core.project.table_state import Model
from core.tables import write_csv
from core.threads import one_blas_thread
from pages.figures.layers import to_json
from pages.scenes.changes import change, described
from pages.scenes.gestures import Gesture
from pages.scenes.scene import LIVE_PAGES, ON_A_PAGE, LivePage, Moment, Pixels, Scene, Viewing
from pages.services import access
from pages.services.failures import plain_message

routes = Blueprint("live", __name__)


class Address(Model):
    project: str
    page: str
    moment: Moment | None = None

    @property
    def live_page(self) -> LivePage:
        if self.page not in LIVE_PAGES:
            raise InputError("There is no such page.")
        return LIVE_PAGES[self.page]


class Ask(Address):
    """`changes` are made in their order, and stored unless the hand is still `moving`.

    `slots` are the sizes of the places whose figures are wanted, and `parts` what the browser holds already.
    """

    changes: Annotated[dict[str, JsonValue], Field(max_length=500)] = {}
    slots: Annotated[dict[str, Pixels], Field(max_length=100)] = {"main": ON_A_PAGE}
    parts: list[str] = []
    gesture: Gesture | None = None
    moving: bool = False
    watch: bool = False


class AskNumbers(Address):
    figure: str


@routes.post("/live")
@one_blas_thread()  # further threads would wait for the cores that jobs are using
def live() -> Response:
    ask = Ask.model_validate_json(request.get_data())
    page, files = ask.live_page, access.user_folder().open(ask.project)
    with nullcontext(Project(files)) if ask.moving else Project.editing(files) as project:
        for name, value in ask.changes.items():
            change(project, page, name, value)
        refusal = _select(_scene(project, ask), ask.gesture) if ask.gesture and not ask.moving else ""
        scene = _scene(project, ask)
        alert = "" if ask.moving else _keep(scene) or refusal
    reply: dict[str, object] = {"texts": scene.texts(), "jobs": scene.jobs, "alert": alert}
    reply["slots"] = {
        slot: {"key": each.key, "title": scene.title(each), "numbers": bool(each.numbers), "figure": scene.figure(each)}
        for slot in ask.slots
        if (each := scene.in_slot(slot))
    }
    if not ask.moving:
        reply |= described(project, page, scene.controls()) | {"settled": fingerprint(project.state)}
    return Response(to_json(reply, ask.parts), mimetype="application/json")


def _scene(project: Project, ask: Ask) -> Scene:
    scene = ask.live_page.scene(project, Viewing(ask.moving, watch=ask.watch, moment=ask.moment))
    scene.viewing.sizes.update({each.key: size for slot, size in ask.slots.items() if (each := scene.in_slot(slot))})
    return scene


def _select(scene: Scene, gesture: Gesture) -> str:
    """Returns why not, if the gesture could not be taken."""
    project, declared = scene.project, scene.declared(gesture.figure)
    if not declared or not declared.selects or gesture.picture != scene.picture(gesture.figure):
        return "The picture had changed, so nothing was selected."
    chosen, earlier = mask_of(declared.selects(scene, gesture), project.n_ids), project.selected
    grouping.select(project, np.flatnonzero(chosen | earlier if gesture.add and earlier is not None else chosen))
    return ""


def _keep(scene: Scene) -> str:
    """A run that cannot be stored is still shown, with the reason."""
    try:
        scene.keep()
    except (OSError, InputError) as error:
        return plain_message(error)
    return ""


@routes.post("/focus/<project_id>")
def focus(project_id: str) -> dict[str, str]:
    user_folder = access.user_folder()
    user_folder.make_current(user_folder.open(project_id))
    return {}


@routes.post("/live/numbers")
def numbers() -> Response:
    ask = AskNumbers.model_validate_json(request.get_data())
    scene = ask.live_page.scene(access.project(ask.project), Viewing(moment=ask.moment, watch=bool(ask.moment)))
    declared = scene.declared(ask.figure)
    if not declared or not declared.numbers:
        raise InputError("This figure has no table of its own.")
    with tempfile.TemporaryDirectory() as folder:
        write_csv(declared.numbers(scene), path := Path(folder) / "numbers.csv")
        return Response(path.read_bytes(), mimetype="text/csv")
