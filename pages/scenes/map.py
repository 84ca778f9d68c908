"""The scene of a map."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from core.analysis.suggest import suggest_unit_groups
from core.maps import Assignment, MapRun, measures
from core.project.state import COLUMN, Display
from core.projections.linear import project
from core.sampling import sample_rows
from pages.figures.colouring import plain
from pages.figures.layouts import Bounds, Plane, pair, shown_outputs
from pages.figures.scatter import grid_traces
from pages.figures.theme import Figure, Trace
from pages.figures.units import Units, component_planes_figure, majority_figure, pie_figure, value_figure
from pages.scenes.scene import Scene
from pages.services.cache import key_of

UNIT_VIEWS = {
    "classes": "Classes, sized by hits",
    "pies": "Class pies",
    "hits": "Hits",
    "u_matrix": "U-matrix (distance to neighbours)",
    "error": "Mean error",
}
MEASURES = {
    "mqe": ("Quantization error", "How far a row lies from its unit, on average. Lower fits closer."),
    "te": (
        "Topographic error",
        "The share of rows whose two best units are not neighbours. Lower is tidier.",
    ),
    "ce": ("Classification error", "The share of held-out labels that their unit gets wrong."),
    "distortion": (
        "Distortion",
        "How far a row lies from its unit and that unit's neighbours. Lower is better.",
    ),
    "goodness": (
        "Goodness of map",
        "Fit and tidiness in one figure, after Kaski and Lagus. Lower is better.",
    ),
    "idle": ("Idle units", "The units that no row chooses."),
}
MOST_PLANES = 24
MEASURED_ROWS = 2500
HELD_OUT_EVERY = 4

Backdrop = tuple[Callable[[np.ndarray], np.ndarray], list[str]]


class MapScene(Scene):
    run: MapRun

    @cached_property
    def _backdrop(self) -> Backdrop:
        """How rows and units get their place in the main figure, and the names of its axes."""
        page, columns = self.project.state.projection, self.dataset.preparation.columns
        if self.display.backdrop == "projection" and not self._without_projection():
            run = self.other_run("projection")
            outputs = shown_outputs(Display(across=page.display.across, up=page.display.up), run.n_outputs)
            return lambda matrix: run.project(matrix)[:, outputs], [run.axis_names[output] for output in outputs]
        if len(columns) == 2:
            return lambda matrix: matrix, list(columns)
        scaling, axes = self.run.scaling, np.zeros((2, len(columns)))
        principal = self.dataset.training(self.setting.values["scale"]).principal(2).axes
        axes[: len(principal)] = principal
        names = ["Principal component 1", "Principal component 2"]
        return partial(project, centre=scaling.centre, components=axes / scaling.spread), names

    def _without_projection(self) -> str:
        setting = self.project.state.projection.setting
        if not setting.declared.linear:
            return f"{setting.declared.label} cannot place a grid, so the principal plane is shown."
        if self.display.backdrop == "projection" and not self.other_run("projection"):
            return "Open the Projection page first: it is not trained yet."
        return "Your projection has only one output." if setting.values["n_components"] == 1 else ""

    @cached_property
    def plane(self) -> Plane:
        return pair(Bounds.around(self.coordinates, self.wild), [0, 1], self._backdrop[1])

    def coordinates_of(self, matrix: np.ndarray, frame: int = -1) -> np.ndarray:
        return self._backdrop[0](matrix)

    def errors(self) -> np.ndarray:
        return self.assignment.errors

    def units(self) -> np.ndarray:
        return self.assignment.units

    def _at(self, frame: int) -> MapRun:
        if frame == -1 or self.run.frames is None:
            return self.run
        return replace(self.run, weights=self.run.frames[frame])

    @cached_property
    def shown(self) -> MapRun:
        return self._at(self.viewing.frame)

    @cached_property
    def assignment(self) -> Assignment:
        def assign() -> Assignment:
            return self.shown.assign(self.sample.matrix)

        if self.viewing.moving:
            return assign()
        key = key_of(self.project.scope, self.setting, self.viewing.frame)
        return self.project.remember("assignment", key, assign, lambda found: 3 * found.units.nbytes)

    def over(self, frame: int) -> list[Trace]:
        members = () if self.run.members is None else self.run.members
        nodes = self.coordinates_of(self._at(frame).weights)
        return grid_traces(nodes, self.run.lattice.edges, [self.coordinates_of(member) for member in members])

    @cached_property
    def hits(self) -> np.ndarray:
        return np.bincount(self.assignment.units, minlength=len(self.run.weights))

    def _unit_shapes(self) -> Units:
        lattice, selected = self.run.lattice, self.project.selected
        chosen = self.assignment.units[selected[self.sample.ids] if selected is not None else slice(0)]
        return Units(lattice.positions, lattice.cell, self.hits, np.bincount(chosen, minlength=len(self.hits)))

    def companions(self) -> dict[str, Callable[[], Figure]]:
        return {"units": self._units, "rule": self.rule, "planes": self._planes}

    def _units(self) -> Figure:
        view, units, preparation = self.display.units, self._unit_shapes(), self.dataset.preparation
        name = view.removeprefix(COLUMN)
        if view.startswith(COLUMN) and name in preparation.columns:
            column = preparation.columns.index(name)
            return value_figure(units, self._weights[:, column], name, partial(self._in_user_units, column))
        if view == "u_matrix":
            return value_figure(units, self.shown.u_matrix(), "Distance to neighbours")
        counted = np.where(self.hits > 0, self.hits, np.nan)
        if view == "hits":
            return value_figure(units, counted, "Rows")
        if view == "error":
            sums = np.bincount(self.assignment.units, self.assignment.errors, len(self.hits))
            return value_figure(units, sums / counted, "Mean error")
        classes = plain(len(self.sample.ids)) if self.colouring.span else self.colouring
        hits = measures.class_hits(self.assignment.units, classes.indexes, len(self.hits), len(classes.styles))
        return (pie_figure if view == "pies" else majority_figure)(units, hits, classes)

    @cached_property
    def _weights(self) -> np.ndarray:
        """Idle units may stray past any row, to a negative count, say. They are shown at the column's limit."""
        return self.shown.weights.clip(*self.dataset.limits)

    def _in_user_units(self, column: int, values: np.ndarray) -> np.ndarray:
        rows = np.zeros((len(values), self.dataset.matrix.shape[1]))
        rows[:, column] = values
        return self.dataset.preparation.in_user_units(rows)[:, column]

    def _planes(self) -> Figure:
        """The columns that vary most across the map."""
        preparation, aspect = self.dataset.preparation, self.viewing.aspects.get("planes", 1.2)
        varied = np.sort(np.argsort(-self.shown.standard_weights.var(axis=0), kind="stable")[:MOST_PLANES])
        weights, readable = self._weights[:, varied], preparation.in_user_units(self._weights)[:, varied]
        names = [preparation.columns[index] for index in varied]
        return component_planes_figure(self._unit_shapes(), weights, readable, names, aspect)

    def rows_of_units(self, units: list[int]) -> np.ndarray:
        return self.sample.ids[np.isin(self.assignment.units, units)]

    def suggested_groups(self, n_groups: int | None) -> np.ndarray:
        return suggest_unit_groups(self.run.standard_weights, self.hits, n_groups)[self.assignment.units]

    def texts(self) -> dict[str, str]:
        """Far-out rows do not count towards the measures, which one of them could otherwise swamp."""
        found, typical = self.assignment, self.dataset.typical
        tame = slice(None) if self.wild.all() else ~self.wild
        found = Assignment(found.units[tame], found.runners_up[tame], found.errors[tame])
        ordinary = np.flatnonzero(~self.dataset.wild[typical.positions])
        rows = np.random.default_rng(0).permutation(ordinary[sample_rows(len(ordinary), MEASURED_ROWS)])
        sampled = self.shown.measure(typical.matrix[rows])
        return super().texts() | {
            "mqe": f"{measures.quantization_error(found):.3f}",
            "te": f"{measures.topographic_error(found, self.run.lattice):.3f}",
            "ce": self._classification_error(typical.matrix[rows], typical.ids[rows]),
            "distortion": f"{sampled.distortion:,.1f}",
            "goodness": f"{sampled.goodness:.3f}",
            "idle": f"{np.count_nonzero(self.hits == 0):,} of {len(self.hits):,}",
        }

    def verdict(self) -> str:
        texts = self.texts()
        return " · ".join(f"{MEASURES[key][0]} {texts[key]}" for key in ("mqe", "te", "ce"))

    def _classification_error(self, matrix: np.ndarray, ids: np.ndarray) -> str:
        if not self.project.labels:
            return "no label"
        codes, cut = self.project.labels.codes[ids], len(ids) // HELD_OUT_EVERY
        error = self.shown.classification_error(matrix[cut:], codes[cut:], matrix[:cut], codes[:cut])
        return "too few labels" if np.isnan(error) else f"{error:.3f}"

    def disabled(self) -> dict[str, str]:
        why = self._without_projection()
        return super().disabled() | ({"backdrop": why} if why else {})
