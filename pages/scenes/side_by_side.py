"""The scene of pinned runs and projections next to each other."""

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
from pages.figures.theme import Figure, noted, notice
from pages.scenes.captions import ALWAYS_SAID, rows_used, value_texts
from pages.scenes.colours import colour_control
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture
from pages.scenes.labelling import labelling_controls
from pages.scenes.run import RunScene, selection_text
from pages.scenes.runs import pinned_scene, scene_of
from pages.scenes.scene import Declared, LivePage, Scene, Viewing
from pages.services import training

NAME = "compare"
MOST_LACKING = 3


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
        unsaid = [*self._shared(scene.setting), *self._automatic()]
        return "Pinned: " * (key in self.pins) + ", ".join([scene.summary(unsaid), *telling])

    @cached_property
    def _facts(self) -> dict[str, dict[str, str]]:
        drawn = {key: scene for key, scene in self.scenes.items() if scene}
        features = set().union(*{scene.dataset.preparation.features for scene in drawn.values()})
        return {key: _facts_of(scene, features) for key, scene in drawn.items()}

    def _shared(self, setting: Setting) -> list[str]:
        """The names of the settings that are the same in all pictures that have them."""
        others = [scene.setting.values for scene in self.scenes.values() if scene and scene.setting is not setting]
        return [
            name for name, value in setting.values.items() if {each[name] for each in others if name in each} == {value}
        ]

    def _automatic(self) -> list[str]:
        """The names of those that were chosen for the table, unless another picture has them otherwise."""
        page, every = self.project.state.projection, [scene.setting for scene in self.scenes.values() if scene]
        return [
            name
            for name in SUITED
            if page.automatic and {each.values.get(name) for each in every} <= {page.chosen.values.get(name), None}
        ]

    def shared_notes(self, setting: Setting) -> list[str]:
        """What the titles leave out, though it is not the default."""
        texts, unsaid = value_texts(setting), set(self._shared(setting)) - {*ALWAYS_SAID, *self._automatic()}
        changed = [p.name for p in setting.declared.parameters if setting.values[p.name] != p.default]
        return [f"Throughout, {texts[name]}" for name in changed if name in unsaid]

    def picture(self, key: str) -> str:
        scene = self.scenes[key]
        return scene.picture(key) if scene else ""

    def texts(self) -> dict[str, str]:
        texts = {"selection": selection_text(self.project)}
        for key, scene in self.scenes.items():
            if scene:
                used = [rows_used(scene.project, scene.setting.scale)] if key in self.pins else []
                scope = " · ".join([*used, *self.shared_notes(scene.setting)])
                texts |= {f"verdict.{key}": scene.verdict(), f"scope.{key}": scope, f"warning.{key}": scene.run.warning}
        return texts


def _facts_of(scene: RunScene[Run], all_features: set[str]) -> dict[str, str]:
    """What it shows, apart from its method. `all_features` are those of any of the pictures."""
    preparation, colouring = scene.dataset.preparation, scene.marking.colouring
    steps = step_names(preparation.recipe, preparation.curves, len(preparation.features))
    lacking = all_features.difference(preparation.features)
    if 0 < len(lacking) <= MOST_LACKING:
        steps["features"] = f"without {', '.join(sorted(lacking))}"
    rows = counted(len(scene.dataset.ids), "row")
    return steps | {"rows": rows, "colour": f"by {colouring.title}" * bool(colouring.title)}


def _draw(key: str, compared: SideBySide) -> Figure:
    scene = compared.scenes[key]
    if not scene:
        return notice("This appears once it is trained.")
    return noted(scene.rows_figure(), *compared.shared_notes(scene.setting))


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
