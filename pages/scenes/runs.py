"""The scene of any run, for what shows it outside its own page."""

from core.families import Family, Run
from core.maps import MapRun
from core.project.project import Project, as_projection
from core.project.settings import current_run
from core.project.state import Arrangement, Display, Page, Pin, Setting
from pages.scenes.map import MapScene
from pages.scenes.monitor_marks import verdict_at_hand
from pages.scenes.projection import ProjectionScene
from pages.scenes.scene import Viewing

AT_REST = Viewing()


def scene_of(
    project: Project, setting: Setting, run: Run, viewing: Viewing = AT_REST, display: Display | None = None
) -> MapScene | ProjectionScene:
    """With a `display` of its own, it owes nothing to how its page is arranged."""
    scene = (
        MapScene(project, setting, run, viewing, display)
        if isinstance(run, MapRun)
        else ProjectionScene(project, setting, run, viewing, display)
    )
    if display:
        scene.arrangement = Arrangement()
    return scene


def stored_scene(project: Project, family: Family) -> MapScene | ProjectionScene:
    """The scene that the page last came to rest on."""
    stored = current_run(project, family)
    return scene_of(project, stored.setting, project.load(stored))


def projection_scene(project: Project) -> ProjectionScene:
    stored = current_run(project, "projection")
    return ProjectionScene(project, stored.setting, as_projection(project.load(stored)), AT_REST)


def pinned_scene(project: Project, pin: Pin) -> MapScene | ProjectionScene:
    """A pinned run on its own rows and columns, as it was shown, but in today's colours unless it is pinned in two."""
    has_twin = any(other.run == pin.run and other.colour != pin.colour for other in project.state.pins)
    changes = {"new_rows": None, "colour": pin.colour if has_twin and pin.colour else project.state.colour}
    pages = {"projection": pin.backdrop} if pin.backdrop else {}
    pages[pin.run.setting.family] = Page(chosen=pin.run.setting, display=pin.display, run=pin.run)
    then = Project(project.files, project.state.model_copy(update=changes | pages), pin.run.scope)
    scene = scene_of(then, pin.run.setting, project.load(pin.run), display=pin.display)
    scene.monitored = verdict_at_hand(project)
    return scene
