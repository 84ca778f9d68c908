"""Groups suggested by the shape of a view, or by the units of a map."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from core.errors import InputError
from core.progress import in_parallel
from core.sampling import sample_rows
from core.scaling import fit_scaling

MOST_ROWS = 2000
BLOCK_ROWS = 20_000
PIECE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20)
ROWS_PER_PIECE = 5
VALLEY = np.log(2)
"""Two pieces are separate groups when the density between them falls below half of the lower end's."""

MOST_UNIT_GROUPS = 10
UNIT_AXES = 20


def suggest_groups(coordinates: np.ndarray, n_groups: int | None = None) -> np.ndarray:
    """A group code for every row, 0 for the largest group.

    Gaussian pieces are fitted to the view, and those with no valley between them are joined, so a group
    may be long or curved. Left to choose, it gives one group only where one Gaussian describes the view.
    """
    _check_count(n_groups)
    sample = coordinates[sample_rows(len(coordinates), MOST_ROWS)]
    scaling, tame = fit_scaling(sample)
    points = scaling.standardise(sample, tame).astype(np.float64)
    n_distinct = len(np.unique(points, axis=0))
    if n_groups == 1 or n_distinct == 1:
        return np.zeros(len(coordinates), np.int64)

    most = min(n_distinct, max(2, len(points) // ROWS_PER_PIECE))
    mixtures = [_mixture(points, count) for count in PIECE_COUNTS if count <= most]
    mixture = min(mixtures, key=lambda each: each.bic(points))
    group_of_piece = _join_pieces(mixture, n_groups)
    if group_of_piece.max() + 1 < (n_groups or min(2, mixture.n_components)):
        # Too few valleys to go by: each group becomes one Gaussian.
        mixture = _mixture(points, min(n_groups or 2, n_distinct), n_init=3)
        group_of_piece = np.arange(mixture.n_components)

    def pieces_from(start: int) -> np.ndarray:
        return mixture.predict(scaling.standardise(coordinates[start : start + BLOCK_ROWS]).astype(float))

    codes = group_of_piece[np.concatenate(in_parallel(pieces_from, range(0, len(coordinates), BLOCK_ROWS)))]
    return _largest_first(codes)


def suggest_unit_groups(
    standard_weights: np.ndarray, hits: np.ndarray, n_groups: int | None = None
) -> np.ndarray:
    """A group code for every unit, 0 for the group with the most rows.

    k-means on the units, each counted as often as it wins; the count with the best silhouette.
    """
    _check_count(n_groups)
    units = standard_weights - np.average(standard_weights, axis=0, weights=hits + 1e-9)
    if min(units.shape) > UNIT_AXES:
        units = units @ randomized_svd(units, UNIT_AXES, random_state=0)[2].T
    busy, weights = units[hits > 0], hits[hits > 0].astype(float)
    n_distinct = len(np.unique(busy.round(6), axis=0))
    if n_groups == 1 or n_distinct < 2:
        return np.zeros(len(units), np.int64)

    most = max(2, min(MOST_UNIT_GROUPS, n_distinct // 2))
    counts = [min(n_groups, n_distinct)] if n_groups else range(2, most + 1)
    fits = [KMeans(count, n_init=4, random_state=0).fit(busy, sample_weight=weights) for count in counts]
    distances = pairwise_distances(busy)
    best = max(fits, key=lambda fit: _silhouette(distances, fit.labels_, weights))
    return _largest_first(best.predict(units), hits)


def _check_count(n_groups: int | None) -> None:
    if n_groups is not None and n_groups < 1:
        raise InputError("Ask for at least one group, or leave the number empty to have it chosen.")


def _mixture(points: np.ndarray, count: int, n_init: int = 1) -> GaussianMixture:
    # The floor on variance keeps a piece from shrinking onto a few rows or one rounded value.
    mixture = GaussianMixture(count, reg_covar=2e-3, tol=2e-3, max_iter=1000, n_init=n_init, random_state=0)
    return mixture.fit(points)


def _join_pieces(mixture: GaussianMixture, at_most: int | None) -> np.ndarray:
    """Each piece's group: single linkage on the depth of the valley between two pieces."""
    if mixture.n_components == 1:
        return np.zeros(1, np.int64)
    start, end = np.triu_indices(mixture.n_components, 1)
    along = np.linspace(0, 1, 41)[:, None, None, None]
    # The highest way from one Gaussian's centre to another's, which bends where they meet at an angle.
    precisions, pulls = mixture.precisions_, mixture.precisions_ @ mixture.means_[..., None]
    ridges = np.linalg.solve(*((1 - along) * each[start] + along * each[end] for each in (precisions, pulls)))
    height = mixture.score_samples(ridges.reshape(-1, mixture.n_features_in_)).reshape(len(along), -1)
    tree = linkage(np.minimum(height[0], height[-1]) - height.min(axis=0), "single")
    count = 1 + np.count_nonzero(tree[:, 2] > VALLEY)
    return cut_tree(tree, n_clusters=min(count, at_most or count)).ravel()


def _silhouette(distances: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> float:
    """The mean silhouette of weighted points. One that is alone in its group scores 0."""
    each = np.arange(len(codes))
    membership = np.eye(codes.max() + 1)[codes] * weights[:, None]
    totals, others = distances @ membership, membership.sum(axis=0) - membership
    means = np.divide(totals, others, out=np.full_like(totals, np.inf), where=others > 0)
    own = means[each, codes]
    means[each, codes] = np.inf
    nearest = means.min(axis=1)
    scored = np.isfinite(own) & np.isfinite(nearest)
    own, nearest = own[scored], nearest[scored]
    return float(weights[scored] @ ((nearest - own) / np.maximum(own, nearest)) / weights.sum())


def _largest_first(codes: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return np.argsort(np.argsort(-np.bincount(codes, weights), kind="stable"))[codes]
