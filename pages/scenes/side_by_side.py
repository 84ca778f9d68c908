"""The scene of pinned runs and projections next to each other, in the same colours."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np

from core.errors import InputError
from core.families import Run
from core.project.by_hand import as_trained
from core.project.project import Project
from core.project.settings import SUITED, setting_for
from core.project.state import Display, Setting, State
from core.projections import PROJECTIONS
from core.tables.preparation_text import step_names
from core.text import counted
from pages.figures.theme import Figure, notice
from pages.scenes.captions import rows_used
from pages.scenes.colours import colour_control
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture
from pages.scenes.labelling import labelling_controls
from pages.scenes.run import RunScene, selection_text
from pages.scenes.runs import pinned_scene, scene_of
from pages.scenes.scene import Declared, LivePage, Scene, Viewing
from pages.services import training

NAME = "compare"


def compared_keys(state: State) -> list[str]:
    return [f"pin-{pin.id}" for pin in state.pins] + [key for key in PROJECTIONS if key in state.compared]


class SideBySide(Scene):
    def __init__(self, project: Project, viewing: Viewing) -> None:
        super().__init__(project, NAME, viewing)
        self.pins = {f"pin-{pin.id}": pin for pin in project.state.pins}
        self.scenes = {key: self._scene(key) for key in compared_keys(project.state)}

    def _scene(self, key: str) -> RunScene[Run] | None:
        project = self.project
        if key in self.pins:
            scene = pinned_scene(project, self.pins[key])
        else:
            project, setting = as_trained(project), setting_for(project.state, "projection", key)
            if not (run := training.ready_run(project, setting, kind=f"compared-{key}")):
                self.jobs = [*self.jobs, training.start_training(project, setting, kind=f"compared-{key}").name]
                return None
            scene = scene_of(project, setting, run, display=Display())
        scene.key, scene.arrangement = key, self.arrangement
        return scene

    def figures(self) -> Sequence[Declared[Self]]:
        return [
            Declared(key, self._title(key), partial(_draw, key), partial(_rows_at, key), paper=0.8)
            for key in self.scenes
        ]

    def _title(self, key: str) -> str:
        """Besides the method, it says what tells this picture from the others."""
        if not (scene := self.scenes[key]):
            return PROJECTIONS[key].label
        every, own = list(self._facts.values()), self._facts[key]
        telling = [text for name, text in own.items() if text and any(facts[name] != text for facts in every)]
        return "Pinned: " * (key in self.pins) + ", ".join([scene.summary(self._unsaid(scene.setting)), *telling])

    @cached_property
    def _facts(self) -> dict[str, dict[str, str]]:
        return {key: _facts_of(scene) for key, scene in self.scenes.items() if scene}

    def _unsaid(self, setting: Setting) -> list[str]:
        """The settings that are the same in all pictures that have them, or were chosen for the table."""
        others = [scene.setting.values for scene in self.scenes.values() if scene and scene.setting is not setting]
        page, unsaid = self.project.state.projection, []
        for name, value in setting.values.items():
            theirs = {values[name] for values in others if name in values}
            automatic = page.automatic and name in SUITED and page.chosen.values.get(name) == value
            unsaid += [name] * (theirs == {value} or (automatic and not theirs))
        return unsaid

    def picture(self, key: str) -> str:
        scene = self.scenes[key]
        return scene.picture(key) if scene else ""

    def texts(self) -> dict[str, str]:
        texts = {"selection": selection_text(self.project)}
        for key, scene in self.scenes.items():
            if scene:
                scope = rows_used(scene.project, scene.setting.scale) if key in self.pins else ""
                texts |= {f"verdict.{key}": scene.verdict(), f"scope.{key}": scope, f"warning.{key}": scene.run.warning}
        return texts


def _facts_of(scene: RunScene[Run]) -> dict[str, str]:
    """What it shows, apart from its method."""
    preparation, colouring = scene.dataset.preparation, scene.marking.colouring
    steps = step_names(preparation.recipe, preparation.curves, len(preparation.features))
    rows = counted(len(scene.dataset.ids), "row")
    return steps | {"rows": rows, "colour": f"by {colouring.title}" * bool(colouring.title)}


def _draw(key: str, compared: SideBySide) -> Figure:
    scene = compared.scenes[key]
    return scene.rows_figure() if scene else notice("This appears once it is trained.")


def _rows_at(key: str, compared: SideBySide, gesture: Gesture) -> np.ndarray:
    scene = compared.scenes[key]
    return scene.rows_at(gesture) if scene else np.empty(0, int)


def _controls(project: Project) -> list[Control]:
    methods = {key: method.label + (" (slow)" if method.slow else "") for key, method in PROJECTIONS.items()}
    return [
        Control("ticks", "compared", "Projections", project.state.compared, "main", methods),
        colour_control(project.state),
        *labelling_controls(project),
    ]


def _angles(project: Project) -> dict[str, object]:
    return {
        f"{name}.pin-{pin.id}": getattr(pin.display, name) for pin in project.state.pins for name in ("turn", "tilt")
    }


def _change(project: Project, name: str, value: object) -> None:
    state, (kind, _, key) = project.state, name.partition(".")
    if kind == "compared" and isinstance(value, list):
        state.compared = [Setting.checked("projection", method, {}).method for method in value]
    elif kind in ("turn", "tilt"):
        for pin in state.pins:
            if key == f"pin-{pin.id}":
                setattr(pin.display, kind, value)
    else:
        raise InputError("This page has no such control.")


PAGE = LivePage(NAME, SideBySide, _controls, _change, _angles)
