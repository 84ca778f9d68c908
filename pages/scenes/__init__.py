"""A run as a page shows it: the step from a project's state to figures and sentences."""

from typing import Any

from core.families import Family, Run
from core.project.settings import current_run
from core.project.state import Page, Scope, Setting, StoredRun
from core.project.workspace import Workspace
from pages.scenes.map import MapScene
from pages.scenes.projection import ProjectionScene
from pages.scenes.scene import AT_REST, MOVING, Scene, Viewing

__all__ = [
    "MOVING",
    "MapScene",
    "ProjectionScene",
    "Scene",
    "Viewing",
    "pinned_scene",
    "plain_scene",
    "scene_of",
    "stored_scene",
]


def scene_of(workspace: Workspace, setting: Setting, run: Run, viewing: Viewing = AT_REST) -> Scene:
    kind = MapScene if setting.family == "map" else ProjectionScene
    return kind(workspace, setting, run, viewing)


def stored_scene(workspace: Workspace, family: Family) -> Any:
    """The scene that the page last settled on."""
    stored = current_run(workspace, family)
    return scene_of(workspace, stored.setting, workspace.load(stored))


def plain_scene(workspace: Workspace, setting: Setting, run: Run, scope: Scope, viewing: Viewing = AT_REST) -> Scene:
    """A run on the rows and columns of `scope`, in today's colours but otherwise as first displayed."""
    page = Page(setting=setting)
    state = workspace.state.model_copy(update={setting.family: page, "new_rows": None})
    return scene_of(Workspace(workspace.project, state, scope), setting, run, viewing)


def pinned_scene(workspace: Workspace, pin: StoredRun) -> Scene:
    return plain_scene(workspace, pin.setting, workspace.load(pin), pin.scope, Viewing(sharpness=2))
