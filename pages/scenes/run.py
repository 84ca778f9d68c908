"""What the scenes of a projection and of a map have in common: a trained run, and the figure of its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import methodcaller
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from core.families import METHODS, Family, Run
from core.groups import GapTest
from core.influence import RuleCurve
from core.maps import Assignment, MapRun
from core.project import settings
from core.project.cloud import Cloud
from core.project.dataset import Dataset
from core.project.memory import derived, fingerprint
from core.project.monitoring import Verdict
from core.project.project import Project, as_map
from core.project.state import Display, Setting, Zoom
from core.text import counted
from pages.figures import layouts
from pages.figures.colouring import Colouring, by_unit, by_value, plain
from pages.figures.layers import Layer, packed, shape_of
from pages.figures.layouts import AxisTitle, Bounds, Plane
from pages.figures.learning import rule_figure
from pages.figures.looks import Mark, Marking
from pages.figures.scatter import scatter_figure
from pages.figures.theme import INK, Figure, Range, notice, stamp
from pages.scenes.captions import rows_used, setting_summary
from pages.scenes.colours import chosen_colouring, colour_control
from pages.scenes.controls import Control, parameter_controls
from pages.scenes.gestures import Gesture
from pages.scenes.labelling import axis_controls, labelling_controls, retitled
from pages.scenes.monitor_marks import BY_SCORE, by_score, path_controls, path_through, scoring_jobs, verdict_at_hand
from pages.scenes.naming import remarks_on, share_notes
from pages.scenes.placing import LinearPlacing, Placing
from pages.scenes.points import MOST_DRAWN, filling_layer, point_layer
from pages.scenes.scene import Declared, Scene, Viewing, Waiting
from pages.services import training

Trained = TypeVar("Trained", bound=Run, covariant=True)


class RunScene(Scene, ABC, Generic[Trained]):
    """A run on the project's scope. It is drawn as its page's `display` says, unless another is given.

    `key` names its figure of rows on the `page`.
    """

    family: Family
    key: str

    def __init__(
        self, project: Project, setting: Setting, run: Trained, viewing: Viewing, display: Display | None = None
    ) -> None:
        super().__init__(project, self.family, viewing)
        self.setting, self.run = setting, run
        self.dataset = project.dataset
        self.training = self.dataset.training(setting.scale)
        self.display = display or project.state.page(self.family).display
        stored = project.stored(setting)
        self.by_hand = stored.by_hand if stored else ""

    @cached_property
    def outputs(self) -> list[int]:
        """Which of the run's outputs are shown."""
        return [0, 1]

    @property
    @abstractmethod
    def placing(self) -> Placing:
        """Places rows along the outputs that are shown."""

    @property
    @abstractmethod
    def steps(self) -> list[int]:
        """The step of each frame of training that is at hand."""

    @property
    @abstractmethod
    def rule_curve(self) -> RuleCurve | None: ...

    @abstractmethod
    def errors(self) -> np.ndarray:
        """Each row's distance from what the run makes of it."""

    @abstractmethod
    def verdict(self) -> str:
        """The run's quality in a line, for comparing it with others."""

    @abstractmethod
    def suggested_groups(self, test: GapTest, n_slices: int | None) -> np.ndarray:
        """A code for each row of the dataset. Unless slices are asked for, real gaps part all groups."""

    def under(self) -> list[Layer]:
        return []

    def over(self) -> list[Layer]:
        return []

    @property
    def map_run(self) -> MapRun | None:
        run = other_run(self.project, "map")
        return as_map(run) if run else None

    def picture(self, key: str) -> str:
        return fingerprint(self.dataset, self.setting, self.placing)

    @cached_property
    def frame(self) -> int:
        """The frame of training at which the player rests, or −1 for the end."""
        moment = self.viewing.moment
        fits = moment and moment.picture == self.picture(self.key) and moment.frame < len(self.steps)
        return moment.frame if moment and fits else -1

    @cached_property
    def whole(self) -> Cloud:
        return self.project.cloud(self.setting.scale)

    @cached_property
    def cloud(self) -> Cloud:
        return self.whole.sample(self.viewing.thumbnail_rows or MOST_DRAWN) if self.viewing.moving else self.whole

    @cached_property
    def coordinates(self) -> np.ndarray:
        return self.placing.coordinates(self.cloud)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.around(self.coordinates, self.cloud.far_out)

    @cached_property
    def plane(self) -> Plane:
        names, typed = self.placing.names, self.display.axis_titles
        titles = [AxisTitle(name, typed.get(name, ""), note) for name, note in zip(names, self._shares(), strict=True)]
        if len(names) == 1:
            return layouts.strip(self.bounds, titles[0])
        bounds, marking = self.bounds, self.marking
        if self.project.state.labelling.outlines == "ellipse" and marking.colouring.classes:
            codes = np.where(marking.marks == Mark.NONE, marking.colouring.codes, -1)
            bounds = bounds.with_ellipses(self.coordinates, codes)
        if len(names) == 2:
            return layouts.pair(bounds, titles)
        lay_out = layouts.matrix if self.display.layout == "matrix" else layouts.cube
        return lay_out(bounds, [title.text for title in titles])

    def _shares(self) -> list[str]:
        """Left out while the hand moves, and where the axes are simply the table's two columns."""
        placing = self.placing
        wanted = self.project.state.labelling.shares and not self.viewing.moving
        if not wanted or not isinstance(placing, LinearPlacing) or np.ndim(placing.offset):
            return [""] * len(placing.names)
        weights = placing.components_at(self.frame) * self.training.scaling.spread
        return share_notes(self.dataset, self.setting.scale, weights, brief=len(weights) > 2)

    @property
    def axes(self) -> str:
        """A zoom outlasts retraining, but not a change of axes or of the rows and columns behind them."""
        return f"{self.plane.key} in {self.project.scope.preparation}"

    @property
    def zoom(self) -> Zoom | None:
        zoom = self.arrangement.zooms.get(self.key)
        return zoom if zoom and zoom.axes == self.axes and zoom.x[0] < zoom.x[1] and zoom.y[0] < zoom.y[1] else None

    @property
    def visible(self) -> tuple[Range, Range]:
        return (self.zoom.x, self.zoom.y) if self.zoom else (self.plane.x, self.plane.y)

    def on_plane(self, coordinates: np.ndarray) -> np.ndarray:
        """A single output gains the height at which each row lies in its pile."""
        if coordinates.shape[1] > 1:
            return coordinates
        return np.column_stack([coordinates, layouts.pile_heights(self.coordinates[:, 0], self.cloud.ids, self.bounds)])

    @cached_property
    def monitored(self) -> Verdict | None:
        return verdict_at_hand(self.project)

    def colouring(self, cloud: Cloud) -> Colouring:
        colouring, state = self._colouring(cloud), self.project.state
        return replace(colouring, title=state.labelling.legend_titles.get(state.colour, colouring.title))

    def _colouring(self, cloud: Cloud) -> Colouring:
        choice = self.project.state.colour
        if choice == "unit" and (grid := self.map_run):
            return by_unit(assigned(cloud, grid).units, grid.lattice)
        if choice == "error":
            return by_value(self.errors()[np.searchsorted(self.cloud.ids, cloud.ids)], "Error")
        colouring = (
            by_score(self.monitored) if choice == BY_SCORE and self.monitored else chosen_colouring(self.project)
        )
        return colouring.of(cloud.ids) if colouring else plain(len(cloud.ids))

    @cached_property
    def marking(self) -> Marking:
        cloud, selected = self.cloud, self.project.selected
        marks = cloud.far_out.astype(np.int8) * np.int8(Mark.FAR_OUT)
        marks[cloud.n_known :] = Mark.NEW
        if self.monitored:
            marks[cloud.n_known :][self.monitored.flags[cloud.ids[cloud.n_known :]]] = Mark.UNUSUAL
        chosen = None if selected is None else selected[cloud.ids]
        return Marking(self.colouring(cloud), marks, chosen, len(marks) - cloud.n_known)

    def _point_layers(self) -> list[Layer]:
        cloud, drawn, placed = self.cloud, self.cloud.sample(MOST_DRAWN), self.on_plane(self.coordinates)
        if self.viewing.thumbnail_rows:  # it never glides, so it needs no basis
            shape = shape_of(self.coordinates)
        else:
            shape = self.placing.shape(drawn, self.training, self.viewing.moving, self.viewing.watch)
        twins = self.placing.twins(cloud)
        if len(self.placing.names) == 1:
            shape = _with_heights(shape, placed[np.searchsorted(cloud.ids, drawn.ids), 1])
            twins = np.full_like(twins, -1)
        layers = [point_layer(cloud, self.marking, twins, shape, counted=cloud is self.whole)]
        if drawn is not cloud:
            low, high = np.transpose(self.visible) if placed.shape[1] == 2 else (self.bounds.low, self.bounds.high)
            shares = [((placed - low) / (high - low))[:, outputs] for outputs in self.plane.together]
            layers.append(filling_layer(cloud, self.marking, twins, placed, shares))
        return layers

    def _path(self) -> list[Layer]:
        if not (self.project.state.monitor.path and self.monitored and len(self.placing.names) > 1):
            return []
        stops = path_through(self.whole, self.monitored)
        if len(stops.ids) < 2:
            return []
        shape = self.placing.shape(stops, self.training, self.viewing.moving, self.viewing.watch)
        return [{"kind": "lines", "name": stops.key, **shape, "colour": f"{INK}70", "width": 0.7}]

    def rows_figure(self) -> Figure:
        layers = [*self.under(), *self._point_layers(), *self._path(), *self.over()]
        key = self.marking.key(counted=self.cloud is self.whole)
        drawn = scatter_figure(self.plane, layers, key, self.marking.colouring)
        if self.run.flaw:  # the page says more; this much must go wherever the figure goes
            drawn["layout"]["annotations"] = [stamp(self.run.flaw)]
        steps = self.steps if any(layer.get("frames") for layer in layers) else None
        remarks = remarks_on(self.project, self.cloud, self.coordinates, self.marking.colouring, self.viewing.moving)
        return drawn | remarks | {"axes": self.axes, "steps": steps, "sampled": len(self.whole.ids) > MOST_DRAWN}

    def rows_at(self, gesture: Gesture) -> np.ndarray:
        taken = gesture.takes(self.on_plane(self.placing.coordinates(self.cloud, self.frame)))
        return self.cloud.ids[taken & self.marking.shown(self.arrangement.hidden)]

    def summary(self, unsaid: Sequence[str] = ()) -> str:
        return self.by_hand or setting_summary(self.setting, unsaid)

    def keep(self) -> None:
        training.training_job(self.project, self.setting).cancel()
        settings.keep_run(self.project, self.setting, self.run)

    def controls(self) -> list[Control]:
        return [*labelling_controls(self.project), *axis_controls(self.project, self.display, self.placing.names)]

    def texts(self) -> dict[str, str]:
        method, seed, total = self.setting.declared, self.setting.values.get("random_state"), len(self.whole.ids)
        note = ""
        if self.project.state.colour == "unit" and not self.map_run:
            note = "Open the Map page first: its map is not trained yet."
        elif total > MOST_DRAWN:
            at_rest = "In a crowd, one marker stands for several."
            note = f"Drawing {MOST_DRAWN:,} rows while you drag." if self.viewing.moving else at_rest
        playable = method.has_frames and not self.by_hand
        return {
            "warning": self.run.warning,
            "waiting": "",
            "rows_used": rows_used(self.project, self.setting.scale),
            "note": note,
            "seed": "" if seed is None else f"seed {seed}",
            "selection": selection_text(self.project),
            "player": "" if playable else f"{'This view' if self.by_hand else method.label} has no training to play.",
        }


def selection_text(project: Project) -> str:
    return "" if project.selected is None else f"{counted(int(project.selected.sum()), 'row')} selected"


def _with_heights(shape: Layer, heights: np.ndarray) -> Layer:
    def raised(basis: np.ndarray) -> list[tuple[float, float]]:
        *weights, offset = np.ravel(basis).tolist()
        return [*((weight, 0) for weight in weights), (0, 1), (offset, 0)]

    frames = [{"basis": raised(frame["basis"])} for frame in shape.get("frames") or ()]
    return {"columns": [*shape["columns"], packed(heights)], "basis": raised(shape["basis"]), "frames": frames or None}


@derived(keep=3)
def assigned(cloud: Cloud, run: MapRun) -> Assignment:
    return run.assign(cloud.matrix)


def other_run(project: Project, family: Family) -> Run | None:
    """The run of another page's setting, unless that is slow and has yet to be trained there."""
    setting = project.state.page(family).setting
    if stored := project.stored(setting):
        return project.load(stored)
    return None if project.is_slow(setting) else trained(project.dataset, setting, False)


@derived(keep=2)
def trained(dataset: Dataset, setting: Setting, watch: bool) -> Run:
    return dataset.train(setting, watch=watch)


def _rule(scene: RunScene[Run]) -> Figure:
    if scene.rule_curve:
        return rule_figure(scene.rule_curve)
    return notice("No learning rule made this view." if scene.by_hand else "This method has no learning rule to show.")


def _rule_numbers(scene: RunScene[Run]) -> pd.DataFrame:
    curve = scene.rule_curve
    return pd.DataFrame({"Size of the residual": curve.sizes, "Pull": curve.influence} if curve else {})


def rows_figure(key: str) -> Declared[RunScene[Run]]:
    return Declared(key, methodcaller("summary"), methodcaller("rows_figure"), RunScene.rows_at, paper=0.8)


def rule(tab: str) -> Declared[RunScene[Run]]:
    return Declared("rule", "How the rule treats your rows", _rule, numbers=_rule_numbers, tab=tab, paper=0.55)


def run_or_waiting(project: Project, family: Family, viewing: Viewing, scene_of: Callable[[Run], Scene]) -> Scene:
    setting = project.state.page(family).setting
    if run := training.ready_run(project, setting):
        scene = scene_of(run)
        scene.jobs = [*scene.jobs, *([] if viewing.moving else scoring_jobs(project))]
        return scene
    if viewing.moving:
        return Waiting(project, family, "Let go of the slider to train with these values.")
    return Waiting(project, family, "Training…", training.start_training(project, setting).name)


def run_controls(project: Project, family: Family) -> list[Control]:
    """The method, its parameters and the colour."""
    page, n_columns = project.state.page(family), project.dataset.matrix.shape[1]
    setting, methods = page.setting, {key: method.label for key, method in METHODS[family].items()}
    # No table has more components than columns, so the slider's length is not spent on them.
    limits = {"sphere": (0, max(n_columns, 2)), "n_components": (1 if page.display.layout == "pair" else 3, np.inf)}
    method = Control("choice", "method", "Method", setting.method, "main", methods, help=setting.declared.summary)
    colour = replace(colour_control(project.state), place="display")
    look = page.display.axes(int(setting.values.get("n_components", 0))), page.display.layout
    previews = (look, project.state.colour, project.state.groups) if family == "projection" else None
    return [method, *parameter_controls(setting, limits, previews), colour, *path_controls(project)]


def change_run(family: Family, project: Project, name: str, value: object) -> None:
    state, (kind, _, field) = project.state, name.partition(".")
    page = state.page(family)
    if kind == "method":
        settings.set_method(state, family, value)
    elif kind == "path":
        state.monitor.path = bool(value)
    elif kind == "param":
        settings.set_parameter(page, field, value)
    elif kind == "axis_title":
        settings.set_display(page, "axis_titles", retitled(page.display.axis_titles, field, value))
    else:
        settings.set_display(page, field, value)
