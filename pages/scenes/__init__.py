"""A run as a page shows it: the step from a project's state to figures and sentences."""

from typing import Any

from core.families import Family, Run
from core.project.project import Project
from core.project.settings import current_run
from core.project.state import Page, Scope, Setting, StoredRun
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


def scene_of(project: Project, setting: Setting, run: Run, viewing: Viewing = AT_REST) -> Scene:
    kind = MapScene if setting.family == "map" else ProjectionScene
    return kind(project, setting, run, viewing)


def stored_scene(project: Project, family: Family) -> Any:
    """The scene that the page last settled on."""
    stored = current_run(project, family)
    return scene_of(project, stored.setting, project.load(stored))


def plain_scene(project: Project, setting: Setting, run: Run, scope: Scope, viewing: Viewing = AT_REST) -> Scene:
    """A run on the rows and columns of `scope`, in today's colours but otherwise as first displayed."""
    page = Page(setting=setting)
    state = project.state.model_copy(update={setting.family: page, "new_rows": None})
    return scene_of(Project(project.files, state, scope), setting, run, viewing)


def pinned_scene(project: Project, pin: StoredRun) -> Scene:
    return plain_scene(project, pin.setting, project.load(pin), pin.scope, Viewing(sharpness=2))
