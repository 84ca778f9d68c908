"""Projection pursuit by direct optimisation: the directions in which like rows lie closest together.

Both methods estimate the scatter S of rows around others of their kind, and keep the directions w with
the least wᵀSw / wᵀCw, for the covariance C. That is Fisher's discriminant analysis without labels.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from core.estimator import Count, Limit, Seed, seed_of
from core.progress import Progress
from core.projections.alignment import best_signs
from core.projections.linear import LinearProjection
from core.projections.neighbours import nearest_rows
from core.projections.sphering import leading_components, sampled_bulk, whitening
from core.training_set import TrainingSet

RIDGE = 0.01
"""Added to S, so that a column with few distinct values does not count as infinitely tight."""

TIE_BREAK = 0.001
K_MEANS_ROUNDS = 12
TAIL_PENALTY = 0.5

Start = Annotated[str, Limit(named=("scaled", "sphered"))]
Rounds = Annotated[int, Limit(0, whole=True)]


@dataclass(eq=False, repr=False, kw_only=True)
class Pursuit(LinearProjection):
    """Searches the leading `sphere` principal components, on a sample that `random_state` draws.

    `start` says how likeness is first judged: in the "sphered" components, or in the "scaled" columns.
    `trim` is the percentage of outermost rows that have no say.
    """

    sphere: Count = 10
    start: Start = "scaled"
    trim: Annotated[int, Limit(0, 50, whole=True)] = 3
    random_state: Seed = None

    most_rows = 1_000

    def _learn(self, training: TrainingSet, n_outputs: int, progress: Progress) -> np.ndarray:
        count = max(self.sphere, n_outputs)
        inputs, variances = leading_components(training, count), training.principal(count).variances
        self.variance_kept_ = inputs.variance_kept
        rng = np.random.default_rng(seed_of(self.random_state))
        rows = sampled_bulk(training, inputs, self.most_rows, self.trim / 100, rng)
        rows -= rows.mean(axis=0)
        # A sample is not quite white, and its chance correlations would pass for structure.
        white = whitening(rows)
        sphered = rows @ white
        scatter = self._scatter(sphered, sphered if self.start == "sphered" else rows * np.sqrt(variances), rng)

        # Among directions that are equally loose, those of greater variance come first.
        looseness, directions = np.linalg.eigh(scatter - TIE_BREAK * np.diag(variances / (variances[0] or 1)))
        kurtosis = np.mean(np.square((sphered @ directions) ** 2), axis=0)
        # A direction that only sets a few rows apart is tight too, but shows nothing of the others.
        merit = -np.log(looseness) - TAIL_PENALTY * np.log(np.maximum(kurtosis / 3, 1))
        merit[kurtosis < 0.5] = -np.inf
        chosen = (white @ directions[:, np.argsort(-merit, kind="stable")[:n_outputs]]).T
        weights = inputs.on_columns(chosen / np.linalg.norm(chosen, axis=1, keepdims=True))
        return best_signs(weights, training) @ weights

    @abstractmethod
    def _scatter(self, sphered: np.ndarray, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """S plus the ridge, for rows whose covariance is the identity."""


@dataclass(eq=False, repr=False, kw_only=True)
class NeighbourPursuit(Pursuit):
    """S is the scatter between each row and its nearest neighbours, found anew under S⁻¹ in each round."""

    n_neighbors: Count = 8
    n_rounds: Rounds = 2
    start: Start = "sphered"

    def _scatter(self, sphered: np.ndarray, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        places, ridge = start, RIDGE * np.eye(sphered.shape[1])
        for _ in range(self.n_rounds + 1):
            offsets = (sphered[nearest_rows(places, self.n_neighbors)] - sphered[:, None]).reshape(-1, len(ridge))
            scatter = offsets.T @ offsets / (2 * len(offsets)) + ridge
            places = sphered @ np.linalg.cholesky(np.linalg.inv(scatter))
        return scatter


@dataclass(eq=False, repr=False, kw_only=True)
class ClusterPursuit(Pursuit):
    """S is the scatter within `n_groups` groups: k-means, then rounds of EM for Gaussians that share S."""

    n_groups: Count = 10
    n_rounds: Rounds = 25

    def _scatter(self, sphered: np.ndarray, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        shares, total = _k_means(start, self.n_groups, rng), (1 + RIDGE) * np.eye(sphered.shape[1])
        for _ in range(self.n_rounds + 1):
            centres = _centres(sphered, shares)
            scatter = total - (centres.T * shares.mean(axis=1)) @ centres
            fit = _fit(sphered, centres, np.linalg.solve(scatter, centres.T).T)
            shares = np.exp(np.maximum(fit - fit.max(axis=0), -50))
            shares /= shares.sum(axis=0)
        return scatter


def _centres(rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return shares @ rows / np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)


def _fit(rows: np.ndarray, centres: np.ndarray, weighted_centres: np.ndarray) -> np.ndarray:
    """Groups × rows: minus half the squared distance, but for a term that all groups share."""
    return weighted_centres @ rows.T - np.sum(weighted_centres * centres, axis=1, keepdims=True) / 2


def _k_means(rows: np.ndarray, n_groups: int, rng: np.random.Generator) -> np.ndarray:
    """Groups × rows, 1 for each row's group. Seeds are drawn by distance, not its square, to spare outliers."""
    centres, distances = np.empty((n_groups, rows.shape[1])), np.full(len(rows), 1e30)
    for centre in centres:
        reach = np.cumsum(distances)
        centre[:] = rows[np.searchsorted(reach, rng.random() * reach[-1])]
        distances = np.minimum(distances, np.linalg.norm(rows - centre, axis=1))
    for _ in range(K_MEANS_ROUNDS):
        shares = (_fit(rows, centres, centres).argmax(axis=0) == np.arange(n_groups)[:, None]).astype(float)
        centres = _centres(rows, shares)
    return shares
