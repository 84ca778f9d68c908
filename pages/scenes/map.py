"""The scene of a map, with its figures and controls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.suggest import groups_on_map
from core.families import Run
from core.groups import GapTest
from core.influence import RuleCurve
from core.maps import Assignment, MapRun, estimated_seconds, measures
from core.project.arrows import arrows_of
from core.project.by_hand import is_by_hand
from core.project.cloud import Cloud
from core.project.project import Project, as_map
from core.project.results import codebook_table, possible_weights
from core.project.state import COLUMN
from core.project.table_state import MOST_OFFERED
from core.sampling import sample_rows
from pages.figures.layers import Layer
from pages.figures.layouts import Bounds
from pages.figures.scatter import FINE_GRID, grid_layers
from pages.figures.theme import Figure, noted
from pages.figures.units import PlaneLayout, Units, component_planes_figure, majority_figure, pie_figure, value_figure
from pages.scenes.captions import in_a_sentence, value_note
from pages.scenes.controls import Control
from pages.scenes.gestures import Gesture
from pages.scenes.placing import LinearPlacing, Placing
from pages.scenes.projection import ProjectionScene
from pages.scenes.run import (
    RunScene,
    assigned,
    change_run,
    other_run,
    rows_figure,
    rule,
    run_controls,
    run_or_waiting,
    trained,
)
from pages.scenes.scene import ON_A_PAGE, Declared, LivePage, Scene, Viewing
from pages.services import training

UNIT_VIEWS = {
    "classes": "Colours, sized by hits",
    "pies": "Class pies",
    "hits": "Hits",
    "u_matrix": "U-matrix (distance to neighbours)",
    "error": "Mean error",
}
MEASURES = {
    "mqe": ("Quantization error", "How far a row lies from its unit, on average. Lower fits closer."),
    "te": ("Topographic error", "The share of rows whose two best units are not neighbours. Lower is tidier."),
    "ce": ("Classification error", "The share of held-out labels that their unit gets wrong."),
    "distortion": ("Distortion", "How far a row lies from its unit and that unit's neighbours. Lower is better."),
    "goodness": ("Goodness of map", "Fit and tidiness in one figure, after Kaski and Lagus. Lower is better."),
    "idle": ("Idle units", "The units that no row chooses."),
}
BACKDROPS = {"principal": "The principal plane", "projection": "Your current projection"}
TABS = {"units": "Units", "planes": "Columns", "tuning": "Tuning", "new": "New rows"}
PLANES_AT_ONCE = 18
MEASURED_ROWS, MOVING_ROWS, MOVING_CELLS = 2500, 7000, 4_000_000
HELD_OUT_EVERY = 4
CHEAP_SECONDS = 0.03


class MapScene(RunScene[MapRun]):
    """`watched` is the same run with its frames of training, where those are at hand."""

    family = "map"
    key = "grid"
    watched: MapRun | None = None

    def figures(self) -> Sequence[Declared[Self]]:
        return FIGURES

    @cached_property
    def placing(self) -> Placing:
        run = other_run(self.project, "projection") if self.display.backdrop == "projection" else None
        if run and not isinstance(run, MapRun) and run.n_outputs > 1:
            page = self.project.state.projection
            pair = page.display.model_copy(update={"layout": "pair"})
            placing = ProjectionScene(self.project, page.setting, run, self.viewing, pair).placing
            return replace(placing, frames=None) if isinstance(placing, LinearPlacing) else placing
        names, scaling = list(self.dataset.preparation.axis_names), self.training.scaling
        if len(names) == 2:
            return LinearPlacing(names, scaling.centre, np.eye(2), offset=scaling.centre)
        axes, principal = np.zeros((2, len(names))), self.training.principal(2).axes
        axes[: len(principal)] = principal
        return LinearPlacing(["Principal component 1", "Principal component 2"], scaling.centre, axes / scaling.spread)

    @property
    def steps(self) -> list[int]:
        return [] if not self.watched or self.watched.frame_steps is None else self.watched.frame_steps.tolist()

    @property
    def frames(self) -> np.ndarray | None:
        return self.watched.frames if self.watched else None

    @property
    def rule_curve(self) -> RuleCurve | None:
        return self.run.rule

    @cached_property
    def map_run(self) -> MapRun:
        """The map at the moment of training that is shown."""
        return (
            self.run if self.frame == -1 or self.frames is None else replace(self.run, weights=self.frames[self.frame])
        )

    def errors(self) -> np.ndarray:
        return assigned(self.cloud, self.map_run).errors

    @cached_property
    def nodes(self) -> np.ndarray:
        return self.placing.place(self.run.weights)

    @cached_property
    def bounds(self) -> Bounds:
        return super().bounds.holding(self.nodes)

    def over(self) -> list[Layer]:
        place, members = self.placing.place, () if self.run.members is None else self.run.members
        frames = None if self.frames is None else np.array([place(weights) for weights in self.frames])
        edges = self.run.lattice.edges if self.setting.declared.ordered else self.run.lattice.edges[:0]
        return grid_layers(self.nodes, edges, [place(each) for each in members], frames)

    @cached_property
    def counted(self) -> Cloud:
        """The rows that the unit figures and the measures count: the table's, and fewer while the hand moves."""
        own = self.project.cloud(self.setting.scale, with_new=False)
        return own.sample(min(MOVING_ROWS, MOVING_CELLS // own.matrix.shape[1])) if self.viewing.moving else own

    @cached_property
    def assignment(self) -> Assignment:
        return assigned(self.counted, self.map_run)

    @cached_property
    def hits(self) -> np.ndarray:
        return np.bincount(self.assignment.units, minlength=len(self.run.weights))

    def _units(self) -> Units:
        lattice, selected, chosen = self.run.lattice, self.project.selected, np.zeros(len(self.hits), bool)
        if selected is not None:
            cloud = self.counted if self.viewing.moving else self.cloud
            chosen[assigned(cloud, self.map_run).units[selected[cloud.ids]]] = True
        return Units(lattice.positions, lattice.cell, self.hits, chosen)

    @property
    def _mean_errors(self) -> np.ndarray:
        sums = np.bincount(self.assignment.units, self.assignment.errors, len(self.hits))
        return sums / np.where(self.hits > 0, self.hits, np.nan)

    def units_figure(self) -> Figure:
        view, units, columns = self.display.units, self._units(), self.dataset.preparation.columns
        name = view.removeprefix(COLUMN)
        if view.startswith(COLUMN) and name in columns:
            column = columns.index(name)
            drawn = value_figure(units, self._weights[:, column], name, partial(self._in_user_units, column))
            return noted(drawn, value_note(self.project, [name]))
        if view == "u_matrix":
            return value_figure(units, self.map_run.u_matrix(), "Distance to neighbours")
        if view == "hits":
            return value_figure(units, np.where(self.hits > 0, self.hits, np.nan), "Rows")
        if view == "error":
            return value_figure(units, self._mean_errors, "Mean error")
        classes = self.colouring(self.counted)
        hits = measures.class_hits(self.assignment.units, classes.indexes, len(self.hits), len(classes.styles))
        return (pie_figure if view == "pies" else majority_figure)(units, hits, classes)

    def unit_numbers(self) -> pd.DataFrame:
        numbers = codebook_table(self.dataset, self.map_run)
        numbers.insert(4, "Mean error", self._mean_errors, allow_duplicates=True)
        numbers.insert(5, "Distance to neighbours", self.map_run.u_matrix(), allow_duplicates=True)
        return numbers

    @cached_property
    def _weights(self) -> np.ndarray:
        return possible_weights(self.dataset, self.map_run.weights)

    def _in_user_units(self, column: int, values: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(values), self.dataset.matrix.shape[1]))
        rows[:, column] = values
        return self.dataset.preparation.in_user_units(rows)[:, column]

    @cached_property
    def _planes(self) -> tuple[np.ndarray, PlaneLayout]:
        """One sheet of the columns, which are dealt out from the most to the least varied across the map.

        A spectrum's bands take turns, or one peak's channels would fill the sheet.
        """
        variances = pd.Series(self.run.standard_weights.var(axis=0))
        within_band = variances.groupby(arrows_of(self.dataset).of_column).rank(method="first", ascending=False)
        ranked = np.lexsort((-variances, within_band))
        first = self.display.first_plane if self.display.first_plane < len(ranked) else 0
        columns = np.sort(ranked[first : first + PLANES_AT_ONCE])
        pixels = self.viewing.sizes.get("planes", ON_A_PAGE)
        return columns, PlaneLayout(self.run.lattice.positions, len(columns), pixels)

    def planes_figure(self) -> Figure:
        (shown, layout), preparation = self._planes, self.dataset.preparation
        weights, readable = self._weights[:, shown], preparation.in_user_units(self._weights)[:, shown]
        columns = [preparation.columns[n] for n in shown]
        names = list(map(preparation.spectrum.name_of, columns)) if preparation.spectrum else columns
        drawn = component_planes_figure(self._units(), weights, readable, names, layout)
        return noted(drawn, value_note(self.project, columns))

    def planes_title(self) -> str:
        preparation = self.dataset.preparation
        shown, n_columns = [preparation.columns[n] for n in self._planes[0]], len(preparation.columns)
        about = [f"{len(shown)} of {n_columns:,}"] * (len(shown) < n_columns)
        about += filter(None, [in_a_sentence(preparation.value_name_of(shown))])
        return "Component planes" + f" ({'; '.join(about)})" * bool(about)

    def _rows_of(self, units: np.ndarray) -> np.ndarray:
        return self.cloud.ids[units[assigned(self.cloud, self.map_run).units]]

    def rows_of_units(self, gesture: Gesture) -> np.ndarray:
        return self._rows_of(gesture.takes(self.run.lattice.positions, edge_marked=False))

    def rows_of_planes(self, gesture: Gesture) -> np.ndarray:
        taken = gesture.takes(self._planes[1].centres, edge_marked=False)
        return self._rows_of(taken.reshape(-1, len(self.run.weights)).sum(axis=0) > 0)

    def suggested_groups(self, test: GapTest, n_slices: int | None) -> np.ndarray:
        return groups_on_map(test, self.run.standard_weights, self.assignment.units, n_slices)

    def measures(self) -> dict[str, str]:
        """Far-out rows do not count towards them, which one such row could otherwise swamp."""
        found, cloud = self.assignment, self.counted
        ordinary = np.flatnonzero(~cloud.far_out | cloud.far_out.all())
        found = Assignment(found.units[ordinary], found.runners_up[ordinary], found.errors[ordinary])
        size = min(MEASURED_ROWS, MOVING_CELLS // cloud.matrix.shape[1])
        rows = np.random.default_rng(0).permutation(ordinary[sample_rows(len(ordinary), size)])
        sampled = self.map_run.measure(cloud.matrix[rows])
        return {
            "mqe": _four_digits(measures.quantization_error(found)),
            "te": f"{measures.topographic_error(found, self.run.lattice):.3f}",
            "ce": self._classification_error(cloud.matrix[rows], cloud.ids[rows]),
            "distortion": _four_digits(sampled.distortion, 1),
            "goodness": _four_digits(sampled.goodness),
            "idle": f"{np.count_nonzero(self.hits == 0):,} of {len(self.hits):,}",
        }

    def _classification_error(self, matrix: np.ndarray, ids: np.ndarray) -> str:
        if not self.project.labels:
            return "no label"
        codes, cut = self.project.labels.codes[ids], len(ids) // HELD_OUT_EVERY
        error = self.map_run.classification_error(matrix[cut:], codes[cut:], matrix[:cut], codes[:cut])
        return "too few labels" if np.isnan(error) else f"{error:.3f}"

    def texts(self) -> dict[str, str]:
        """While the hand moves, the measures take their turn with the figure that they stand beside."""
        return super().texts() | ({} if self.viewing.moving and "rule" not in self.viewing.sizes else self.measures())

    def verdict(self) -> str:
        texts = self.measures()
        return " · ".join(f"{MEASURES[key][0]} {texts[key]}" for key in ("mqe", "te", "ce"))


def _four_digits(value: float, decimals: int = 3) -> str:
    """With fewer `decimals` as it grows, so that its name keeps its room."""
    return f"{value:,.{np.clip(4 - len(f'{value:.0f}'), 0, decimals)}f}"


FIGURES: Sequence[Declared[MapScene]] = (
    rows_figure(MapScene.key),
    Declared("units", "Unit map", MapScene.units_figure, MapScene.rows_of_units, MapScene.unit_numbers, "units", 1.75),
    rule(tab="units"),
    Declared(
        "planes",
        MapScene.planes_title,
        MapScene.planes_figure,
        MapScene.rows_of_planes,
        MapScene.unit_numbers,
        "planes",
    ),
)


def _without_projection(project: Project) -> str:
    setting = project.state.projection.setting
    if project.is_slow(setting) and not project.stored(setting):
        return "Open the Projection page first: it is not trained yet."
    return "Your projection has only one output." * (setting.values["n_components"] == 1 and not is_by_hand(project))


def _controls(project: Project) -> list[Control]:
    display, columns, lacking = (
        project.state.map.display,
        project.dataset.preparation.columns,
        _without_projection(project),
    )
    wanted = (each.removeprefix(COLUMN) for each in (display.units, project.state.colour))
    offered = [*columns[:MOST_OFFERED], *(name for name in wanted if name in columns)]
    views = UNIT_VIEWS | {COLUMN + name: f"Column: {name}" for name in offered}
    view, backdrop = (
        display.units if display.units in views else "classes",
        "principal" if lacking else display.backdrop,
    )
    controls = [
        *run_controls(project, "map"),
        Control("choice", "display.backdrop", "Draw the grid over", backdrop, "display", BACKDROPS, reason=lacking),
        Control("choice", "display.units", "Units show", view, "units", views, help="Click a unit to see its rows."),
    ]
    if len(columns) <= PLANES_AT_ONCE:
        return controls
    starts = range(0, min(len(columns), MOST_OFFERED * PLANES_AT_ONCE), PLANES_AT_ONCE)
    sheets = {
        first: f"{first + 1:,} to {min(first + PLANES_AT_ONCE, len(columns)):,} of {len(columns):,}" for first in starts
    }
    first = display.first_plane if display.first_plane in sheets else 0
    return [
        *controls,
        Control("choice", "display.first_plane", "Columns, the most varied first", first, "planes", sheets),
    ]


def _scene(project: Project, viewing: Viewing) -> Scene:
    setting = project.state.map.setting

    def scene_of(run: Run) -> Scene:
        scene, watched = MapScene(project, setting, as_map(run), viewing), None
        seconds = estimated_seconds(setting.method, setting.values, project.dataset.matrix.shape)
        cheap = seconds < CHEAP_SECONDS and scene.run.lattice.n_units <= FINE_GRID
        if not viewing.moving and (viewing.watch or cheap):
            slow = project.is_slow(setting)
            watched = (
                training.ready_run(project, setting, watch=True) if slow else trained(project.dataset, setting, True)
            )
            if not watched:
                scene.jobs = [training.start_training(project, setting, watch=True).name]
        scene.watched = as_map(watched) if watched else None
        return scene

    return run_or_waiting(project, "map", viewing, scene_of)


PAGE = LivePage("map", _scene, _controls, partial(change_run, "map"), tabs=TABS)
