"""The linear view that best meets t-SNE's aim: to keep each row beside its nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numba import float32, int64
from scipy.optimize import minimize

from core.compiled import kernel, read
from core.estimator import Count, Limit, Seed, seed_of
from core.progress import Progress
from core.projections.alignment import best_rotation
from core.projections.linear import LinearProjection
from core.projections.neighbours import as_columns, nearest_rows, square_distances
from core.projections.sphering import leading_components, sampled_bulk
from core.training_set import TrainingSet

OUTER_SHARE = 0.02
START_SPREAD = 4.0
EVALUATIONS = 30


@kernel(read(float32, 2), read(int64, 2))
def divergence(view: np.ndarray, nearest: np.ndarray) -> tuple[float, np.ndarray]:
    """t-SNE's loss but for a constant, and its gradient, for a view with one row of the table per column.

    The loss is the mean of ln(1 + d²) over pairs of neighbours, plus ln Σ 1/(1 + d²) over all pairs.
    """
    n_outputs, n_rows = view.shape
    push, pull = np.empty((n_outputs, n_rows)), np.zeros((n_outputs, n_rows))
    closeness, total, stretch = np.empty(n_rows, np.float32), 0.0, 0.0
    for i in range(n_rows):
        square_distances(view, i, closeness)
        own = np.float32(0)
        for j in range(n_rows):
            closeness[j] = np.float32(1) / (np.float32(1) + closeness[j])
            own += closeness[j]
        total += float(own) - 1
        for k in range(n_outputs):
            force, place = np.float32(0), view[k, i]
            for j in range(n_rows):
                force += closeness[j] * closeness[j] * (place - view[k, j])
            push[k, i] = force
        for j in nearest[i]:
            stretch -= np.log(closeness[j])
            for k in range(n_outputs):
                force = closeness[j] * (view[k, i] - view[k, j])
                pull[k, i] += force
                pull[k, j] -= force
    return stretch / nearest.size + np.log(total), 2 * pull / nearest.size - 4 * push / total


@dataclass(eq=False, repr=False, kw_only=True)
class LinearTSNE(LinearProjection):
    """Searches the leading `sphere` principal components, on a sample that `random_state` draws.

    Neighbours are found with each component divided by its standard deviation to the power `whitening`.
    """

    sphere: Count = 24
    n_neighbors: Count = 10
    whitening: Annotated[float, Limit(0, 1)] = 0.5
    random_state: Seed = None

    most_rows = 700

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        count = max(self.sphere, n_outputs)
        inputs, variances = leading_components(training, count), training.principal(count).variances
        self.variance_kept_ = inputs.variance_kept
        rng = np.random.default_rng(seed_of(self.random_state))
        rows = sampled_bulk(training, inputs, self.most_rows, OUTER_SHARE, rng)
        nearest = nearest_rows(rows * variances ** ((1 - self.whitening) / 2), self.n_neighbors)

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = divergence(as_columns(rows @ flat.reshape(n_outputs, -1).T), nearest)
            return value, (gradient @ rows).ravel()

        found = START_SPREAD * np.eye(n_outputs, rows.shape[1])
        if rows.shape[1] > n_outputs:
            options = {"maxfun": EVALUATIONS, "maxiter": EVALUATIONS}
            found = minimize(loss, found.ravel(), jac=True, method="L-BFGS-B", options=options).x
        weights = inputs.on_columns(np.linalg.svd(found.reshape(n_outputs, -1), full_matrices=False)[2])
        return best_rotation(weights, training) @ weights
