"""The linear methods that the networks are compared with."""

import warnings
from dataclasses import dataclass
from threading import Lock

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from core.estimator import Count, Seed, seed_of
from core.progress import Progress
from core.projections.alignment import best_signs
from core.projections.linear import LinearProjection
from core.projections.sphering import leading_components
from core.training_set import TrainingSet

ICA_ROWS = 5_000
GAUSSIAN_LOG_COSH = 0.3745672
"""The mean of log cosh over a standard normal variable."""

_WARNING_FILTERS = Lock()  # they are shared by all threads


class PCA(LinearProjection):
    """The leading principal components of the standardised rows."""

    axis_name = "PC"

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        self.variance_kept_ = leading_components(training, n_outputs).variance_kept
        return training.principal(n_outputs).axes


@dataclass(eq=False, repr=False, kw_only=True)
class FastICA(LinearProjection):
    """scikit-learn's FastICA on the leading `sphere` principal components, least Gaussian source first."""

    sphere: Count = 6
    random_state: Seed = None

    axis_name = "IC"
    most_rows = ICA_ROWS

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        from sklearn.decomposition import fastica

        inputs = leading_components(training, max(self.sphere, n_outputs))
        self.variance_kept_ = inputs.variance_kept
        rows = inputs.of(training.sample(self.most_rows))
        if rows.shape[1] == 1:
            return inputs.on_columns(np.ones((1, 1)))
        with _WARNING_FILTERS, warnings.catch_warnings():
            # Gaussian sources never settle, and they are the ones that are dropped.
            warnings.simplefilter("ignore", ConvergenceWarning)
            _, unmixing, sources = fastica(rows, whiten=False, max_iter=60, random_state=seed_of(self.random_state))
        log_cosh = np.mean(np.logaddexp(sources, -sources), axis=0) - np.log(2)
        least_gaussian = np.argsort(-np.abs(log_cosh - GAUSSIAN_LOG_COSH))[:n_outputs]
        weights = inputs.on_columns(unmixing[least_gaussian].astype(np.float64))
        return best_signs(weights, training) @ weights
