"""What every map shares: training in standardised units, and finding each row's unit."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from core.estimator import Estimator
from core.influence import Rule
from core.maps.lattice import Lattice
from core.maps.tiles import Assignment, Tiles
from core.progress import Progress, in_parallel, unwatched
from core.scaling import Scaling
from core.training_set import TrainingSet

if TYPE_CHECKING:
    from core.maps.single import SingleMap

CELLS_AT_ONCE = 250_000
WORTH_THREADS = 3e8
"""Rows × units × columns below which starting threads costs more than it saves."""


@dataclass(frozen=True)
class Learned:
    """A training's outcome in standardised units. `frames` lead from the start to the final weights."""

    frames: list[np.ndarray]
    steps: list[int]
    rule: Rule | None = None
    members: np.ndarray | None = None

    @property
    def weights(self) -> np.ndarray:
        return self.frames[-1]


def assign(X: np.ndarray, scaling: Scaling, lattice: Lattice, weights: np.ndarray, winner: str) -> Assignment:
    """Find the units of any number of rows; `X` and `weights` are in the table's units."""
    tiles = Tiles(lattice, scaling.standardise(weights))
    whole = Assignment(np.empty(len(X), np.int64), np.empty(len(X), np.int64), np.empty(len(X)))
    size = max(1, CELLS_AT_ONCE // X.shape[1])

    def fill(start: int) -> None:
        rows = slice(start, start + size)
        part = tiles.assign(scaling.standardise(X[rows]), winner)
        whole.units[rows], whole.runners_up[rows], whole.errors[rows] = (
            part.units,
            part.runners_up,
            part.errors,
        )

    starts = range(0, len(X), size)
    if len(X) * weights.size > WORTH_THREADS:
        in_parallel(fill, starts)
    else:
        for start in starts:
            fill(start)
    return whole


class Map(Estimator):
    """A lattice of units, each with a weight vector in the space of the table's columns."""

    shared_docs: ClassVar[Mapping[str, str]] = {
        "attributes": """
weights_ : ndarray of shape (n_units, n_columns)
    Each unit's typical row, in X's units. Units are numbered row by row.
positions_ : ndarray of shape (n_units, 2)
    The units' places on the lattice, with neighbours 1 apart.
lattice_ : Lattice
    Which units are neighbours.
"""
    }

    @property
    @abstractmethod
    def single(self) -> "SingleMap":
        """The single map whose lattice, scaling and winner criterion apply."""

    @abstractmethod
    def learn(self, training: TrainingSet, n_frames: int = 1, progress: Progress = unwatched) -> Learned:
        """Train, keeping about `n_frames` snapshots. Their number has no effect on the outcome."""

    @property
    def training_scale(self) -> str:
        return self.single.scale

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        learned = self.learn(training.spanned, progress=progress)
        self.lattice_ = self.single.lattice
        self.positions_ = self.lattice_.positions.copy()
        self.weights_ = training.restore(learned.weights)
        if learned.members is not None:
            self.members_ = training.restore(learned.members)

    def assign(self, X: ArrayLike) -> Assignment:
        """Each row's two best units, and its distance to the best in standardised units."""
        return assign(self._new_rows(X), self.scaling_, self.lattice_, self.weights_, self.single.winner)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's winning unit."""
        return self.assign(X).units

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the mean quantization error, so that higher is better."""
        return -float(self.assign(X).errors.mean())
