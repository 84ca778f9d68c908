"""What all projections share as scikit-learn estimators, and what the linear ones add."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from numba import float64
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from core.compiled import kernel, read
from core.estimator import Count, Estimator, Scale
from core.flaws import SOUND, Diagnosis, Flaw, collapsed
from core.progress import Progress
from core.scaling import as_matrix, with_columns
from core.training_set import MOST_ROWS, TrainingSet


@kernel(read(float64, 2), read(float64, 1), read(float64, 2))
def _project(X: np.ndarray, centre: np.ndarray, components: np.ndarray) -> np.ndarray:
    view = np.empty((len(X), len(components)))
    for i in range(len(X)):
        for k in range(len(components)):
            total = 0.0
            for j in range(len(centre)):
                total += (X[i, j] - centre[j]) * components[k, j]
            view[i, k] = total
    return view


def project(X: np.ndarray, centre: np.ndarray, components: np.ndarray) -> np.ndarray:
    """(X − centre) @ components.T, without a copy of X."""
    return _project(with_columns(X, len(centre)), centre, as_matrix(components))


@dataclass(eq=False, repr=False)
class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Gives each row `n_components` coordinates, having learned from at most `most_rows` rows."""

    n_components: Count = 2
    _: KW_ONLY
    scale: Scale = "columns"

    axis_name: ClassVar[str] = "Component"
    most_rows: ClassVar[int] = MOST_ROWS
    fewest_rows = 2

    @property
    def flaw_(self) -> Flaw | None:
        return self._diagnosis.flaw

    @property
    def warning_(self) -> str:
        return self._diagnosis.warning

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        self._diagnosis: Diagnosis = SOUND
        self._n_features_out = self.n_components


class LinearProjection(Projection):
    """`transform(X)` is `(X − mean_) @ components_.T`. Outputs beyond the rank of the data are zero."""

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        super()._fit(training, progress)
        rank = len(training.principal(self.n_components).axes)
        self.weights_ = self._padded(self._learn(training, rank, progress))
        self.components_ = self.weights_ / training.scaling.spread
        self.mean_ = training.scaling.centre
        if training.total_variance == 0:
            self._diagnosis = collapsed("the rows are all alike in these columns. Choose other columns.")
        elif rank < self.n_components:
            self._diagnosis = collapsed(
                f"these columns vary in only {rank} direction{'s' * (rank > 1)}. Choose more columns or fewer outputs."
            )

    @abstractmethod
    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        """The weights on standardised columns."""

    def _padded(self, weights: np.ndarray) -> np.ndarray:
        padded = np.zeros((*weights.shape[:-2], self.n_components, weights.shape[-1]))
        padded[..., : weights.shape[-2], :] = weights
        return padded

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The view of any rows, of shape (n_rows, n_components)."""
        return project(self._new_rows(X), self.mean_, self.components_)
