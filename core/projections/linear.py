"""What all projections share as scikit-learn estimators, and what the linear ones add."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numba import float64
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from core.compiled import kernel, read
from core.flaws import SOUND, collapsed
from core.progress import Progress, unwatched
from core.scaling import as_matrix, with_columns
from core.threads import one_blas_thread
from core.training_set import MOST_ROWS, TrainingSet

COUNT = [Interval(Integral, 1, None, closed="left")]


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


def seed_of(random_state: Any) -> int:
    """A whole-number seed from anything that scikit-learn accepts as a `random_state`."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


class Projection(BaseEstimator):
    """A projection standardises its input and learns from the rows that are not wild.

    After fitting, `warning_` is empty or says why the view should not be trusted.
    """

    n_components: int
    scale: str
    axis_name = "Component"
    most_rows = MOST_ROWS
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": COUNT,
        "scale": [StrOptions({"columns", "common"})],
        "random_state": ["random_state"],
    }

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        X = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
        return self.fit_prepared(TrainingSet(X, self.scale))

    @one_blas_thread()
    def fit_prepared(self, training: TrainingSet, progress: Progress = unwatched) -> Self:
        """Fit to rows that were prepared once, with this `scale`, for many fits."""
        self.n_features_in_ = training.n_columns
        self.scaling_ = training.scaling
        self._diagnosis = SOUND
        self._fit(training, progress)
        self.flaw_, self.warning_ = self._diagnosis.flaw, self._diagnosis.warning
        return self

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        raise NotImplementedError


class LinearProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Projection):
    """`transform(X)` is `(X − mean_) @ components_.T`.

    `components_` (outputs × columns) acts on X's own units, and `weights_` on standardised columns.
    `variance_kept_` is the share of the variance that the method was given to work with.
    Outputs beyond the rank of the data are zero.
    """

    def _fit(self, training: TrainingSet, progress: Progress) -> None:
        rank = len(training.principal(self.n_components).axes)
        self.weights_ = self._padded(self._learn(training, rank, progress))
        self.components_ = self.weights_ / training.scaling.spread
        self.mean_ = training.scaling.centre
        self._n_features_out = self.n_components
        if training.total_variance == 0:
            self._diagnosis = collapsed("the rows are all alike in these columns. Choose other columns.")
        elif rank < self.n_components:
            self._diagnosis = collapsed(
                f"these columns vary in only {rank} direction{'s' * (rank > 1)}. Choose more columns or fewer outputs."
            )

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        """The weights on standardised columns."""
        raise NotImplementedError

    def _padded(self, weights: np.ndarray) -> np.ndarray:
        padded = np.zeros((*weights.shape[:-2], self.n_components, weights.shape[-1]))
        padded[..., : weights.shape[-2], :] = weights
        return padded

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return project(X, self.mean_, self.components_)
