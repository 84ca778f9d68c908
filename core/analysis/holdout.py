"""Training a map on some rows and measuring it on others."""

from functools import cache

import numpy as np

from core.analysis.folds import assign_folds
from core.declarations import Values
from core.maps import MapRun, train_map
from core.maps.measures import topographic_error
from core.sampling import sample_rows
from core.training_set import TrainingSet

MOST_ROWS = 50_000
MOST_CELLS = 4_000_000
FEWEST_SAMPLED = 300  # with fewer rows than units, held-out errors would say little
MOST_SEARCH_ROWS = 8000
SEARCH_FOLDS = 4
ENOUGH_HELD_OUT = 400


def affordable_rows(n_rows: int, n_columns: int, at_most: int = MOST_ROWS) -> np.ndarray:
    return sample_rows(n_rows, min(at_most, max(FEWEST_SAMPLED, MOST_CELLS // max(n_columns, 1))))


class Split:
    """Training rows and held-out ones, with label codes (-1 for none).

    Quantization errors are in the units of `scale`, whichever scaling a map trains with, so they compare.
    """

    def __init__(
        self, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray, scale: str
    ) -> None:
        self.X_train, self.y_train, self.X_test, self.y_test = X_train, y_train, X_test, y_test
        self._training = cache(lambda scale: TrainingSet(X_train, scale))
        self._scaling = self._training(scale).scaling
        # One far-out row's distance would drown those of all the others.
        far_out = self._scaling.far_out(X_test)
        self._inner = np.flatnonzero(~far_out | far_out.all())
        self._standard = self._scaling.standardise(X_test, self._inner)

    def train(self, key: str, values: Values) -> MapRun:
        """`values` are checked ones, which always name a scale."""
        return train_map(key, values, self._training(values["scale"]))

    def errors(self, run: MapRun) -> tuple[float, float]:
        """The mean quantization error and the topographic error."""
        found = run.assign(self.X_test)
        residuals = self._standard - self._scaling.standardise(run.weights)[found.units[self._inner]]
        return float(np.linalg.norm(residuals, axis=1).mean()), topographic_error(found, run.lattice)

    def classification_error(self, run: MapRun) -> float:
        return run.classification_error(self.X_train, self.y_train, self.X_test, self.y_test)


def search_splits(X: np.ndarray, labels: np.ndarray | None, scale: str) -> list[Split]:
    """Each split holds out another quarter of the rows. A large table gets one, a small one all four."""
    rows = affordable_rows(len(X), X.shape[1], MOST_SEARCH_ROWS)
    X, y = X[rows], np.full(len(rows), -1) if labels is None else labels[rows]
    folds = assign_folds(y, SEARCH_FOLDS)
    needed = int(np.ceil(ENOUGH_HELD_OUT * SEARCH_FOLDS / len(rows)))
    tests = [folds == fold for fold in np.unique(folds)[:needed]]
    return [Split(X[~test], y[~test], X[test], y[test], scale) for test in tests]
