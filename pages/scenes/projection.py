"""The scene of a projection, with its figures and controls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.classifiers import CLASSIFIERS, decision_regions
from core.analysis.suggest import groups_in_picture
from core.errors import InputError
from core.groups import GapTest
from core.influence import RuleCurve
from core.project.by_hand import is_by_hand, shown_outputs
from core.project.classes import Classes
from core.project.cloud import Cloud
from core.project.memory import derived
from core.project.project import Project, as_projection
from core.project.results import weights_table
from core.project.settings import SUITED
from core.projections import Learning, LinearRun, ProjectionRun
from core.projections.measures import MOST_ROWS, separation, trustworthiness
from core.sampling import sample_rows
from core.scaling import Scaling
from core.span import compacted
from pages.figures.colouring import Colouring
from pages.figures.layers import Layer
from pages.figures.learning import convergence_figure
from pages.figures.scatter import region_layers
from pages.figures.theme import Figure, Range, notice
from pages.scenes import steering
from pages.scenes.captions import setting_summary
from pages.scenes.colours import by_column, by_group
from pages.scenes.controls import Control, Scale
from pages.scenes.placing import Placing, placing_of
from pages.scenes.run import RunScene, rows_figure, rule, run_controls, run_or_waiting
from pages.scenes.scene import Declared, LivePage, Scene, Viewing
from pages.scenes.weights import following_text, weights_figure, weights_title

REGION_CELLS = 200
FOLLOWED_ROWS = 5000
NO_REGIONS = "none"
LAYOUTS = {"pair": "Pair", "matrix": "Matrix", "3d": "3-D"}
AXES = {"across": "Across", "up": "Up", "depth": "Depth"}
TABS = {"learning": "Learning", "views": "Views", "separability": "Classes", "new": "New rows"}


class ProjectionScene(RunScene[ProjectionRun]):
    family = "projection"
    key = "projection"

    def figures(self) -> Sequence[Declared[Self]]:
        return FIGURES

    @cached_property
    def outputs(self) -> list[int]:
        return shown_outputs(self.run, self.display)

    @cached_property
    def placing(self) -> Placing:
        run = self.run
        if self.by_hand and isinstance(run, LinearRun):
            run = replace(run, axis_names=steering.axis_names(self.dataset, run))
        return placing_of(run, self.outputs)

    def summary(self, unsaid: Sequence[str] = ()) -> str:
        """On its own page, it leaves out what the user did not choose."""
        page = self.project.state.projection
        if self.by_hand or self.display is not page.display:
            return super().summary(unsaid)
        unsaid = [*unsaid, *(name for name, value in page.setting.values.items() if value != page.chosen.values[name])]
        if page.automatic:
            for_spectra = self.dataset.preparation.spectrum and self.setting.scale == "common"
            unsaid += [*SUITED, "scale"] if for_spectra else SUITED
        return setting_summary(self.setting, unsaid)

    def rows_figure(self) -> Figure:
        if not (self.display.arrows and isinstance(self.run, LinearRun) and len(self.outputs) > 1):
            return super().rows_figure()
        return super().rows_figure() | {"arrows": steering.arrows(self.dataset, self.run.weights[self.outputs])}

    @property
    def learning(self) -> Learning | None:
        return self.run.learning if isinstance(self.run, LinearRun) else None

    @property
    def steps(self) -> list[int]:
        return self.learning.steps.tolist() if self.learning else []

    @property
    def rule_curve(self) -> RuleCurve | None:
        return self.learning.rule if self.learning else None

    def errors(self) -> np.ndarray:
        return _errors(self.cloud, self.run)

    def weights_figure(self) -> Figure:
        if not isinstance(self.run, LinearRun):
            return notice("This method bends the data,<br>so it has no weights.")
        return weights_figure(self.dataset.preparation, self.run.at(self.frame), self.outputs)

    def convergence_figure(self) -> Figure:
        if not self.learning:
            return notice(f"This {'view' if self.by_hand else 'method'} has no training steps to show.")
        return convergence_figure(self.learning.steps, self.learning.convergence)

    def convergence_numbers(self) -> pd.DataFrame:
        return pd.DataFrame({"Step": self.steps, "Still to go": self.learning.convergence if self.learning else []})

    @property
    def view(self) -> np.ndarray:
        """The shown outputs of the dataset's rows, with far-out ones drawn in so that they sway no analysis."""
        return self.coordinates[self.cloud.known].clip(self.bounds.low, self.bounds.high)

    def suggested_groups(self, test: GapTest, n_slices: int | None) -> np.ndarray:
        return groups_in_picture(test, self.view, n_slices)

    def under(self) -> list[Layer]:
        classifier = self.display.regions
        if self.viewing.moving or self.frame != -1 or classifier not in CLASSIFIERS or _without_regions(self.project):
            return []
        (classes, colouring), (x, y) = target(self.project), self.visible
        codes, first_rows = np.unique(classes.codes, return_index=True)
        styles = {code: colouring.styles[colouring.codes[row]] for code, row in zip(codes, first_rows, strict=True)}
        return region_layers(_regions(self.cloud, classifier, self.view, classes.codes, x, y), styles, x, y)

    def verdict(self) -> str:
        rows, standard = _judged_rows(self.cloud, self.run.scaling)
        view, labels = self.coordinates[rows], self.project.labels
        parts = [f"Trustworthiness {trustworthiness(standard, view):.3f}"]
        if labels and not np.isnan(score := separation(view, labels.codes[self.cloud.ids[rows]])):
            parts.append(f"Class separation {score:.3f}")
        return " · ".join([*parts, *filter(None, [self.run.note])])

    def texts(self) -> dict[str, str]:
        texts = super().texts()
        kept = "" if self.by_hand else f"keeps {self.run.variance_kept:.0%}"
        ordinary = _ordinary_rows(self.cloud, FOLLOWED_ROWS)
        follows = following_text(
            self.project, self.run, self.outputs, self.coordinates[ordinary], self.cloud.ids[ordinary]
        )
        return texts | {"note": " ".join(filter(None, [follows, self.run.note, texts["note"]])), "param.sphere": kept}


FIGURES: Sequence[Declared[ProjectionScene]] = (
    rows_figure(ProjectionScene.key),
    rule(tab="learning"),
    Declared(
        "weights",
        lambda scene: weights_title(scene.dataset.preparation),
        ProjectionScene.weights_figure,
        numbers=lambda scene: weights_table(scene.dataset, scene.run),
        tab="learning",
        room=1.3,
    ),
    Declared(
        "convergence",
        "Convergence",
        ProjectionScene.convergence_figure,
        numbers=ProjectionScene.convergence_numbers,
        tab="learning",
        room=0.8,
        paper=0.5,
    ),
)


@derived(keep=2)
def _errors(cloud: Cloud, run: ProjectionRun) -> np.ndarray:
    return run.errors(cloud.matrix)


def _ordinary_rows(cloud: Cloud, at_most: int) -> np.ndarray:
    """The positions of some of the table's rows that are not far out."""
    ordinary = np.flatnonzero(~cloud.far_out[cloud.known])
    return ordinary[sample_rows(len(ordinary), at_most)]


@derived()
def _judged_rows(cloud: Cloud, scaling: Scaling) -> tuple[np.ndarray, np.ndarray]:
    """Their positions, and their places in the table's own space, which all views of it are judged against."""
    rows = _ordinary_rows(cloud, MOST_ROWS)
    return rows, compacted(scaling.standardise(cloud.matrix, rows))[0]


@derived()
def _regions(cloud: Cloud, classifier: str, view: np.ndarray, codes: np.ndarray, x: Range, y: Range) -> np.ndarray:
    return decision_regions(classifier, view, codes, x, y, REGION_CELLS)


def judges_groups(project: Project) -> bool:
    """Whether the classes to tell apart are the groups rather than the label: they follow the colours."""
    state = project.state
    return bool(state.groups) and (state.colour in ("groups", "subgroups") or state.label is None)


def target(project: Project) -> tuple[Classes, Colouring]:
    """The classes to tell apart and their colours, for the dataset's rows. Rows in no group are a class too."""
    ids = project.dataset.ids
    if judges_groups(project):
        groups = by_group(project, innermost=project.state.colour == "subgroups").of(ids)
        return Classes(groups.indexes, tuple(style.name for style in groups.styles)), groups
    if not (labels := project.labels):
        raise InputError("Choose a label with classes on the Data page, or make some groups first.")
    return replace(labels, codes=labels.codes[ids]), by_column(project, str(project.state.label)).of(ids)


def _without_regions(project: Project) -> str:
    page = project.state.projection
    if len(page.display.outputs(int(page.setting.values["n_components"]))) != 2:
        return "Regions are drawn for one pair of outputs."
    try:
        codes = target(project)[0].codes
    except InputError as error:
        return str(error)
    return "" if ((codes >= 0) & (codes != codes.max())).any() else "These rows are all of one class."


def _controls(project: Project) -> list[Control]:
    page = project.state.projection
    display, n_outputs = page.display, int(page.setting.values["n_components"])
    flat = project.dataset.matrix.shape[1] < 3 and display.layout == "pair"
    borrowed = "This trains a third output. Pair brings your view back." if page.setting != page.chosen else ""
    layout = Control("switch", "display.layout", "Show", display.layout, "display", LAYOUTS, help=borrowed)
    reason = "This view has only two axes." if is_by_hand(project) else "There are only two columns." * flat
    controls = [*run_controls(project, "projection"), replace(layout, reason=reason), *steering.controls(project)]
    if display.layout == "3d":
        outputs = {output: f"No. {output + 1}" for output in range(n_outputs)}
        shown = zip(AXES.items(), display.outputs(n_outputs), strict=False)
        controls += [Control("choice", f"display.{name}", label, at, "axes", outputs) for (name, label), at in shown]
        controls += [
            Control("slider", "display.turn", "Turn", display.turn, "angles", scale=Scale(-180, 180, 1)),
            Control(
                "slider", "display.tilt", "Tilt", display.tilt, "angles", {}, Scale(-90, 90, 1), "Or drag the cube."
            ),
        ]
    chosen, options = display.regions if display.regions in CLASSIFIERS else NO_REGIONS, {NO_REGIONS: "None"}
    regions = Control(
        "choice", "display.regions", "Draw the decision regions of", chosen, "regions", options | CLASSIFIERS
    )
    return [*controls, replace(regions, reason=_without_regions(project))]


def _scene(project: Project, viewing: Viewing) -> Scene:
    setting = project.state.projection.setting
    return run_or_waiting(
        project, "projection", viewing, lambda run: ProjectionScene(project, setting, as_projection(run), viewing)
    )


PAGE = LivePage("projection", _scene, _controls, steering.change, tabs=TABS)
