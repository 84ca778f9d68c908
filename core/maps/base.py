"""What every map shares: scikit-learn's interface around training in standardised units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from core.influence import Rule
from core.maps.lattice import Lattice
from core.maps.tiles import Assignment, Tiles
from core.progress import Progress, in_parallel, unwatched
from core.scaling import Scaling
from core.training_set import TrainingSet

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
        in_parallel(fill, starts, brief=True)
    else:
        for start in starts:
            fill(start)
    return whole


class Map(BaseEstimator, ABC):
    """After `fit`: `weights_` (units × columns, in X's units), `positions_` (units × 2) and `lattice_`."""

    @property
    @abstractmethod
    def single(self) -> Any:
        """The single map whose lattice, scaling and winner criterion apply."""

    @abstractmethod
    def learn(self, training: TrainingSet, n_frames: int = 1, progress: Progress = unwatched) -> Learned:
        """Train, keeping about `n_frames` snapshots. Their number has no effect on the outcome."""

    def fit(self, X: Any, y: Any = None) -> Self:
        training = TrainingSet(validate_data(self, X, dtype=np.float64), self.single.scale)
        learned = self.learn(training)
        self.scaling_, self.lattice_ = training.scaling, self.single.lattice
        self.positions_ = self.lattice_.positions.copy()
        self.weights_ = self.scaling_.restore(learned.weights)
        if learned.members is not None:
            self.members_ = self.scaling_.restore(learned.members)
        return self

    def assign(self, X: Any) -> Assignment:
        """Each row's two best units, and its distance to the best in standardised units."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return assign(X, self.scaling_, self.lattice_, self.weights_, self.single.winner)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's winning unit."""
        return self.assign(X).units

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean quantization error, so that higher is better."""
        return -float(self.assign(X).errors.mean())
