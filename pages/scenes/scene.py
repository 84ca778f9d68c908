"""What the scenes of a projection and of a map have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from core.families import Family
from core.influence import RuleCurve
from core.project.dataset import Sample
from core.project.project import Project
from core.project.results import are_unusual
from core.project.state import COLUMN, Setting
from core.sampling import sample_rows
from core.text import counted, percent_text
from pages.figures.colouring import Colouring, Style, by_unit, by_value, plain
from pages.figures.layouts import Plane
from pages.figures.learning import rule_figure
from pages.figures.scatter import (
    MOST_POINTS,
    NEW,
    STRANGE,
    Points,
    animated,
    in_view,
    marker_size,
    marks,
    scatter_figure,
    visible_ranges,
)
from pages.figures.theme import Figure, Trace, notice, stamp
from pages.scenes.captions import rows_used, setting_summary
from pages.scenes.colours import by_column, by_group
from pages.services.cache import key_of

MOST_MOVING_POINTS = 8000
MOST_NEW_MARKS = 5000
UNAVAILABLE_COLOURS = {
    "unit": "Open the Map page first: its map is not trained yet.",
    "error": "This method gives no error for a row.",
}


@dataclass(frozen=True)
class Viewing:
    """How a scene is looked at. The model is the same in every case."""

    moving: bool = False  # a large table is then drawn from a sample
    frame: int = -1  # the moment of training
    sharpness: int = 1  # of a density image
    aspects: Mapping[str, float] = field(default_factory=dict)  # width over height, of figures laid out to fit


AT_REST, MOVING = Viewing(), Viewing(moving=True)


class Scene(ABC):
    def __init__(self, project: Project, setting: Setting, run: Any, viewing: Viewing) -> None:
        self.project = project
        self.dataset = project.dataset
        self.display = project.state.page(setting.family).display
        self.setting = setting
        self.run = run
        self.viewing = viewing

    @property
    @abstractmethod
    def plane(self) -> Plane: ...

    @abstractmethod
    def coordinates_of(self, matrix: np.ndarray, frame: int = -1) -> np.ndarray: ...

    @abstractmethod
    def errors(self) -> np.ndarray | None:
        """Each sampled row's error, if the method has one."""

    @abstractmethod
    def companions(self) -> dict[str, Callable[[], Figure]]: ...

    @abstractmethod
    def suggested_groups(self, n_groups: int | None) -> np.ndarray:
        """A group's code for each row of the dataset."""

    @abstractmethod
    def verdict(self) -> str:
        """The run's quality in a line, for comparing it with others."""

    @property
    def outputs(self) -> list[int]:
        """Which of the coordinates are shown."""
        return [0, 1]

    @property
    def steps(self) -> list[int]:
        """The step of each moment of training that the run has kept."""
        return [] if self.run.frame_steps is None else self.run.frame_steps.tolist()

    @property
    def rule_curve(self) -> RuleCurve | None:
        return self.run.rule

    def under(self) -> list[Trace]:
        return []

    def over(self, frame: int) -> list[Trace]:
        return []

    def units(self) -> np.ndarray | None:
        grid = self.other_run("map")
        return grid and grid.assign(self.sample.matrix).units

    def other_run(self, family: Family) -> Any:
        """The run of the other page's setting, unless that is slow and has yet to be trained there."""
        project, setting = self.project, self.project.state.page(family).setting
        if project.is_slow(setting) and not project.stored(setting):
            return None
        key = key_of(project.scope, setting)
        return project.remember("other run", key, lambda: project.run(setting), lambda _: 0)

    @cached_property
    def sample(self) -> Sample:
        return self.dataset.preview if self.viewing.moving else self.dataset.whole

    @cached_property
    def coordinates(self) -> np.ndarray:
        return self.coordinates_of(self.sample.matrix)

    @cached_property
    def wild(self) -> np.ndarray:
        return self.dataset.wild[self.sample.positions]

    @cached_property
    def colouring(self) -> Colouring:
        choice, ids = self.project.state.colour, self.sample.ids
        if choice.startswith(COLUMN):
            return by_column(self.project, choice.removeprefix(COLUMN)).of(ids)
        if choice == "groups":
            return by_group(self.project).of(ids)
        if choice == "unit" and (units := self.units()) is not None:
            return by_unit(units)
        if choice == "error" and (errors := self.errors()) is not None:
            return by_value(errors, "Error")
        return plain(len(ids))

    def points(self, frame: int) -> Points:
        ids, selected, copies = self.sample.ids, self.project.selected, self.plane.copies
        coordinates = self.coordinates if frame == -1 else self.coordinates_of(self.sample.matrix, frame)
        rows: Any = slice(None)
        if self.viewing.moving and copies * len(ids) > MOST_MOVING_POINTS:
            rows = sample_rows(len(ids), MOST_MOVING_POINTS // copies)
        xy = self.plane.place(coordinates[rows], ids[rows])
        if copies > 1:
            rows = np.tile(np.arange(len(ids))[rows], copies)
        chosen = None if selected is None else selected[ids[rows]]
        return Points(xy, ids[rows], self.colouring.of(rows), self.wild[rows], chosen)

    def main(self, frame: int | None = None) -> Figure:
        frame = self.viewing.frame if frame is None else frame
        over = [*self.over(frame), *self._new_rows(frame)]
        display = self.display
        drawn = scatter_figure(
            self.points(frame), self.plane, display.zoom, display.hidden, self.under(), over, self.viewing.sharpness
        )
        drawn["layout"]["dragmode"] = False if self.plane.key == "cube" else "lasso"
        # The page says more; this much must go wherever the figure goes.
        unfinished = self.viewing.frame >= 0 and f"In training, at step {self.steps[frame]:,}"
        if remark := unfinished or self.run.flaw:
            drawn["layout"]["annotations"] = [*drawn["layout"].get("annotations", ()), stamp(remark)]
        return drawn

    def animation(self) -> Figure:
        """The main figure with a frame for each moment of training. The scene must be a moving one."""
        steps = self.steps
        return animated([self.main(frame) for frame in range(len(steps))], steps)

    def rule(self) -> Figure:
        return rule_figure(self.rule_curve) if self.rule_curve else notice("This method has no learning rule to show.")

    def key(self) -> str:
        """Stands for where the rows lie. A selection holds only for the picture that it was drawn on."""
        return key_of(self.project.scope, self.setting, self.plane.key, self.plane.x, self.plane.y)

    def figure(self, name: str) -> Figure:
        return self.main() if name == "main" else self.companions()[name]()

    def rows_within(self, outline: np.ndarray) -> np.ndarray:
        """The ids, maybe repeated, of all rows inside an outline on the main figure, but for hidden classes."""
        points = self.points(self.viewing.frame)
        return points.ids[points.within(outline) & points.colouring.shown(self.display.hidden)]

    def texts(self) -> dict[str, str]:
        selected, seed = self.project.selected, self.setting.values.get("random_state")
        drawn = len(self.sample.ids)
        note = ""
        if self.colouring.is_plain and (wanting := UNAVAILABLE_COLOURS.get(self.project.state.colour)):
            note = wanting
        elif self.viewing.moving and drawn < len(self.dataset.ids):
            note = f"Drawing {drawn:,} rows while you drag."
        elif drawn * self.plane.copies > MOST_POINTS:
            note = "Crowds are drawn as density: zoom in to see each row."
        return {
            "title": setting_summary(self.setting),
            "warning": self.run.warning,
            "rows_used": rows_used(self.project),
            "note": note,
            "zoom": self._zoom_text(),
            "seed": "" if seed is None else f"seed {seed}",
            "selection": "" if selected is None else f"{counted(int(selected.sum()), 'row')} selected",
        }

    def _zoom_text(self) -> str:
        """A zoom outlasts retraining, so it must say what it hides."""
        x, y = visible_ranges(self.plane, self.display.zoom)
        if (x, y) == (self.plane.x, self.plane.y):
            return ""
        outside = 1 - in_view(self.points(self.viewing.frame).xy, x, y).mean()
        return f"Zoomed: {percent_text(outside)} of the points out of view. Show all"

    def disabled(self) -> dict[str, str]:
        """The controls that do not apply, each with the reason."""
        method = self.setting.declared
        frameless = {} if method.has_frames else {"player": f"{method.label} has no training steps to play."}
        return method.inapplicable(self.setting.values) | frameless

    @cached_property
    def _marked_new_rows(self) -> list[tuple[Style, np.ndarray, np.ndarray]]:
        """The new rows to mark in each style: their positions and values. They are the same in every frame."""
        new = self.project.new_matrix
        if new is None:
            return []
        new = new[sample_rows(len(new), MOST_NEW_MARKS)] if self.viewing.moving else new
        unusual = are_unusual(self.run, new)
        marked = []
        for style, rows in ((NEW, np.flatnonzero(~unusual)), (STRANGE, np.flatnonzero(unusual))):
            rows = rows[sample_rows(len(rows), MOST_NEW_MARKS)]
            if len(rows):
                marked.append((style, rows, new[rows]))
        return marked

    def _new_rows(self, frame: int) -> list[Trace]:
        traces = []
        for style, rows, matrix in self._marked_new_rows:
            xy = self.plane.place(self.coordinates_of(matrix, frame), rows)
            traces += marks(xy, style, marker_size(len(rows)) + 1, self.display.hidden)
        return traces
