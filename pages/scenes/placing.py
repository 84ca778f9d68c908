"""Where a view puts rows, and how the browser is told.

A linear view goes there as a small basis over columns that the browser already holds: the rows' scores on the
principal axes, among which any sphered view lies.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.project.cloud import Cloud
from core.project.memory import derived
from core.projections import EmbeddedRun, LinearRun, ProjectionRun
from core.projections.linear import project
from core.training_set import LEADING_AXES, WIDE, TrainingSet
from pages.figures.layers import Layer, Packed, Part, packed, shape_of
from pages.figures.looks import twins_of

MOST_SCORES = 64
NEGLIGIBLE = 1e-7
CHEAP_CELLS = 1_000_000


@dataclass(frozen=True)
class LinearPlacing:
    """(rows − centre) @ components.T + offset. `frames` are the components during training."""

    names: list[str]
    centre: np.ndarray
    components: np.ndarray
    frames: np.ndarray | None = None
    offset: np.ndarray | float = 0.0

    def of(self, outputs: list[int]) -> Self:
        frames = None if self.frames is None else self.frames[:, outputs]
        return replace(self, names=[self.names[n] for n in outputs], components=self.components[outputs], frames=frames)

    def components_at(self, frame: int) -> np.ndarray:
        return self.components if self.frames is None or frame == -1 else self.frames[frame]

    def place(self, matrix: np.ndarray, frame: int = -1) -> np.ndarray:
        placed = project(matrix, self.centre, self.components_at(frame))
        placed += self.offset
        return placed

    def coordinates(self, cloud: Cloud, frame: int = -1) -> np.ndarray:
        return self.place(cloud.matrix, frame)

    def twins(self, cloud: Cloud) -> np.ndarray:
        return _twin_rows(cloud, np.abs(self.components).max(axis=0) > 0)

    def shape(self, cloud: Cloud, training: TrainingSet, moving: bool, watch: bool) -> Layer:
        """Frames that would need many further columns are left out, unless they are to be watched."""
        frames = self.components[None][:0] if self.frames is None or moving else self.frames
        spread, centre = training.scaling.spread, training.scaling.centre
        weights = np.concatenate([self.components[None], frames]) * spread
        axes = training.principal(MOST_SCORES if training.n_columns <= WIDE else LEADING_AXES).axes
        if np.abs(weights - weights @ axes.T @ axes).max() > NEGLIGIBLE * np.abs(weights).max():
            weights = weights if watch or len(cloud.ids) * weights[..., 0].size <= CHEAP_CELLS else weights[:1]
            axes = np.linalg.svd(weights.reshape(-1, len(spread)), full_matrices=False)[2]
        bases = axes @ weights.transpose(0, 2, 1)
        used = np.abs(bases).max(axis=(0, 2)) >= NEGLIGIBLE * np.abs(bases).max()
        offsets = (weights / spread) @ (centre - self.centre) + self.offset
        basis, *later = np.concatenate([bases[:, used], offsets[:, None]], axis=1)
        columns = [Part(_scores, cloud, centre, axis / spread) for axis in axes[used]]
        return {"columns": columns, "basis": basis, "frames": [{"basis": each} for each in later] or None}


@dataclass(frozen=True)
class EmbeddedPlacing:
    run: EmbeddedRun
    outputs: list[int]

    @property
    def names(self) -> list[str]:
        return [self.run.axis_names[output] for output in self.outputs]

    def place(self, matrix: np.ndarray, frame: int = -1) -> np.ndarray:
        return self.run.project(matrix)[:, self.outputs]

    def coordinates(self, cloud: Cloud, frame: int = -1) -> np.ndarray:
        return _embedded(cloud, self.run)[:, self.outputs]

    def twins(self, cloud: Cloud) -> np.ndarray:
        return _twin_rows(cloud, np.ones(cloud.matrix.shape[1], bool))

    def shape(self, cloud: Cloud, training: TrainingSet, moving: bool, watch: bool) -> Layer:
        return shape_of(self.coordinates(cloud))


Placing = LinearPlacing | EmbeddedPlacing


def placing_of(run: ProjectionRun, outputs: list[int]) -> Placing:
    if not isinstance(run, LinearRun):
        return EmbeddedPlacing(run, outputs)
    frames = run.learning.frames / run.scaling.spread if run.learning else None
    return LinearPlacing(list(run.axis_names), run.scaling.centre, run.components, frames).of(outputs)


def _scores(cloud: Cloud, centre: np.ndarray, direction: np.ndarray) -> Packed:
    return packed(project(cloud.matrix, centre, direction[None])[:, 0])


@derived(keep=4)
def _embedded(cloud: Cloud, run: EmbeddedRun) -> np.ndarray:
    return run.project(cloud.matrix)


@derived(keep=3)
def _twin_rows(cloud: Cloud, columns: np.ndarray) -> np.ndarray:
    """Rows that agree in these columns. A random mix of the columns tells them from all others."""
    spread = np.ptp(cloud.matrix[:: 1 + len(cloud.ids) // 1000], axis=0)
    mix = np.random.default_rng(0).uniform(1, 2, len(columns)) * columns / np.where(spread > 0, spread, 1)
    return twins_of(project(cloud.matrix, cloud.matrix[0].copy(), mix[None])[:, 0])
