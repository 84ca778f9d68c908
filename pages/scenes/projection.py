"""The scene of a projection."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.analysis.classifiers import CLASSIFIERS, decision_regions
from core.analysis.suggest import suggest_groups
from core.errors import InputError
from core.influence import RuleCurve
from core.projections import Learning, LinearRun, ProjectionRun
from core.projections.measures import MOST_ROWS, separation, trustworthiness
from core.sampling import sample_rows
from pages.figures.colouring import Colouring
from pages.figures.layouts import Plane, plane_for, shown_outputs
from pages.figures.learning import convergence_figure, hinton_figure
from pages.figures.scatter import region_traces, visible_ranges
from pages.figures.theme import Figure, Trace, notice
from pages.scenes.colours import by_group, by_label
from pages.scenes.scene import Scene
from pages.services.cache import key_of

REGION_CELLS = 200


class ProjectionScene(Scene):
    run: ProjectionRun

    @property
    def outputs(self) -> list[int]:
        return shown_outputs(self.display, self.run.n_outputs)

    @cached_property
    def plane(self) -> Plane:
        return plane_for(self.display, self.coordinates, self.wild, self.run.axis_names)

    def coordinates_of(self, matrix: np.ndarray, frame: int = -1) -> np.ndarray:
        return (self.run.at(frame) if isinstance(self.run, LinearRun) else self.run).project(matrix)

    def errors(self) -> np.ndarray | None:
        return self.run.errors(self.sample.matrix)

    @property
    def learning(self) -> Learning | None:
        return self.run.learning if isinstance(self.run, LinearRun) else None

    @property
    def steps(self) -> list[int]:
        return self.learning.steps.tolist() if self.learning else []

    @property
    def rule_curve(self) -> RuleCurve | None:
        return self.learning.rule if self.learning else None

    def companions(self) -> dict[str, Callable[[], Figure]]:
        return {"rule": self.rule, "weights": self._weights, "convergence": self._convergence}

    def _weights(self) -> Figure:
        if not isinstance(self.run, LinearRun):
            return notice("This method bends the data,<br>so it has no weights.")
        return hinton_figure(self.run.weights, self.dataset.preparation.columns)

    def _convergence(self) -> Figure:
        if not self.learning:
            return notice("This method has no training steps to show.")
        return convergence_figure(self.learning.steps, self.learning.convergence)

    def suggested_groups(self, n_groups: int | None) -> np.ndarray:
        return suggest_groups(self.view, n_groups)

    @property
    def view(self) -> np.ndarray:
        """The outputs that are shown, with far-out rows at the edge, as they are drawn."""
        view = self.coordinates[:, self.outputs]
        tame = view if self.wild.all() else view[~self.wild]
        return view.clip(tame.min(axis=0), tame.max(axis=0))

    @property
    def judges_groups(self) -> bool:
        """Whether the classes to tell apart are the groups rather than the label: they follow the colours."""
        state = self.project.state
        return bool(state.groups) and (state.colour == "groups" or state.label is None)

    def target(self) -> Colouring:
        """The classes to tell apart, for each row of the sample. Rows in no group are a class too."""
        if self.judges_groups:
            groups = by_group(self.project).of(self.sample.ids)
            return replace(groups, codes=groups.indexes)
        if not (classes := by_label(self.project)):
            raise InputError("Choose a label with classes on the Data page, or make some groups first.")
        return classes.of(self.sample.ids)

    def target_key(self) -> str:
        """What a verdict on this view and these classes depends on."""
        state = self.project.state
        classes = state.groups if self.judges_groups else state.label
        return key_of(self.project.files.id, self.project.scope, self.setting, self.outputs, classes)

    def under(self) -> list[Trace]:
        classifier = self.display.regions
        if self.viewing.moving or self.viewing.frame != -1 or classifier not in CLASSIFIERS or self._without_regions():
            return []
        target, (x, y) = self.target(), visible_ranges(self.plane, self.display.zoom)
        regions = self.project.remember(
            "regions",
            (self.target_key(), classifier, x, y),
            lambda: decision_regions(classifier, self.view, target.codes, x, y, REGION_CELLS),
            lambda regions: regions.nbytes,
        )
        return region_traces(regions, target.styles, x, y)

    def _without_regions(self) -> str:
        if len(self.outputs) != 2:
            return "Regions are drawn for one pair of outputs."
        try:
            codes = self.target().codes
        except InputError as error:
            return str(error)
        return "" if (codes[codes >= 0] != codes.max()).any() else "These rows are all of one class."

    def verdict(self) -> str:
        tame = np.flatnonzero(~self.wild)
        rows = tame[sample_rows(len(tame), MOST_ROWS)]
        view, labels = self.coordinates[rows][:, self.outputs], self.project.labels
        parts = [f"Trustworthiness {trustworthiness(self.run.scaling.standardise(self.sample.matrix, rows), view):.3f}"]
        if labels and not np.isnan(score := separation(view, labels.codes[self.sample.ids[rows]])):
            parts.append(f"Class separation {score:.3f}")
        return " · ".join([*parts, *filter(None, [self.run.note])])

    def texts(self) -> dict[str, str]:
        texts, kept = super().texts(), self.run.variance_kept
        return texts | {
            "note": f"{self.run.note} {texts['note']}".strip(),
            "sphere": "" if kept is None else f"keeps {kept:.0%}",
        }

    def disabled(self) -> dict[str, str]:
        shown, reasons = len(self.outputs), super().disabled()
        if self.display.layout == "matrix" and shown > 2:
            reasons |= dict.fromkeys(("across", "up"), "The matrix shows every pair.")
        if shown == 1:
            reasons |= dict.fromkeys(("across", "up"), "There is only one output.")
        if not self.viewing.moving and (why := self._without_regions()):
            reasons["regions"] = why
        return reasons
