"""From a page's controls to the project's state, and back."""

from collections.abc import Sequence

from core.project.memory import fingerprint
from core.project.project import Project
from core.project.state import Arrangement, State
from pages.scenes.controls import Control
from pages.scenes.labelling import change_labelling
from pages.scenes.scene import LivePage

MOST_FIGURES_REMEMBERED = 200


def change(project: Project, page: LivePage, name: str, value: object) -> None:
    state = project.state
    kind, _, figure = name.partition(".")
    arranged = state.arrangement(page.name).model_dump()
    if kind == "colour":
        _colour_by(state, value)
        return
    if kind == "labels":
        change_labelling(project, figure, value)
        return
    if kind in ("title", "zoom"):
        others = [(key, each) for key, each in arranged[f"{kind}s"].items() if key != figure]
        arranged[f"{kind}s"] = dict(others[-MOST_FIGURES_REMEMBERED:] + [(figure, value)] * bool(value))
    elif kind in ("large", "tab", "hidden"):
        arranged[kind] = value
    else:
        page.change(project, name, value)
        return
    state.arrangements[page.name] = Arrangement.model_validate(arranged)


def _colour_by(state: State, choice: object) -> None:
    if choice != state.colour:
        state.colour = str(choice)
        for arrangement in state.arrangements.values():
            arrangement.hidden = []


def described(project: Project, page: LivePage, more: Sequence[Control] = ()) -> dict[str, object]:
    """The page's controls and all of its values, as the project has them."""
    state, arrangement = project.state, project.state.arrangement(page.name)
    controls = [*page.controls(project), *more]
    if page.tabs:
        tab = arrangement.tab if arrangement.tab in page.tabs else next(iter(page.tabs))
        controls.append(Control("switch", "tab", "Side panel", tab, "tabs", page.tabs))
    values = (
        {"large": arrangement.large, "hidden": arrangement.hidden}
        | {f"title.{key}": title for key, title in arrangement.titles.items()}
        | {f"zoom.{key}": zoom.model_dump() for key, zoom in arrangement.zooms.items()}
        | page.values(project)
        | {control.name: control.value for control in controls}
    )
    return {"values": values, "controls": [each.described() for each in controls], "surroundings": surroundings(state)}


def surroundings(state: State) -> str:
    """Stands for what Dash draws around a live page, which must be built anew when another tab changes it."""
    return fingerprint(state.name, state.n_rows, state.step_names(), bool(state.preparation))
