"""Groups suggested by the shape of a view, or by the units of a map."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture
from sklearn.utils.extmath import randomized_svd

from core.groups.evidence import GapTest
from core.groups.finding import check_count
from core.progress import in_parallel
from core.sampling import sample_rows
from core.scaling import fit_scaling

MOST_ROWS = 2000
BLOCK_ROWS = 20_000
PIECE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20)
ROWS_PER_PIECE = 5
VALLEY = np.log(2)
"""Groups stay apart when the density between them falls below half of the lower one's peak."""

MOST_PARTS = 10
UNIT_AXES = 20


def groups_in_picture(test: GapTest, coordinates: np.ndarray, n_slices: int | None = None) -> np.ndarray:
    """A code for each row, 0 for the largest group and −1 for a row at NaN.

    Left to choose, it makes only groups that real gaps part, so one cloud gives all 0.
    """
    placed, codes = np.isfinite(coordinates).all(axis=1), np.full(len(coordinates), -1)
    codes[placed] = suggest_groups(coordinates[placed], n_slices)
    if n_slices:
        return codes
    codes = test.joined(codes)
    if codes.max() == 0 and (inside := test.real_cut(coordinates)) is not None:
        codes[placed] = _largest_first(inside[placed].astype(np.int64))
    return codes


def groups_on_map(
    test: GapTest, standard_weights: np.ndarray, units: np.ndarray, n_slices: int | None = None
) -> np.ndarray:
    """As `groups_in_picture`, for rows that lie on the given `units` of a map. A unit's rows stay together."""
    hits = np.bincount(units, minlength=len(standard_weights))
    if n_slices:
        return suggest_unit_groups(standard_weights, hits, n_slices)[units]
    codes = test.joined(suggest_unit_groups(standard_weights, hits)[units])
    # Smaller parts have fewer rows to show a gap with, but can follow a curved one.
    return codes if codes.max() else test.joined(suggest_unit_groups(standard_weights, hits, MOST_PARTS)[units])


def suggest_groups(coordinates: np.ndarray, n_groups: int | None = None) -> np.ndarray:
    """A group code for every row, 0 for the largest group.

    Gaussian pieces are fitted to the view, and those with no valley between them are joined, so a group
    may be long or curved. Left to choose, it gives one group only where one Gaussian describes the view.
    """
    check_count(n_groups)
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
    pieces = mixture
    if group_of_piece.max() + 1 < (n_groups or min(2, mixture.n_components)):
        # Too few valleys to go by, so the cloud is cut into compact parts.
        pieces = _compact_parts(points, np.ones(len(points)), n_groups)
        group_of_piece = np.arange(pieces.n_clusters)

    def pieces_from(start: int) -> np.ndarray:
        return pieces.predict(scaling.standardise(coordinates[start : start + BLOCK_ROWS]).astype(float))

    found = in_parallel(pieces_from, range(0, len(coordinates), BLOCK_ROWS))
    return _largest_first(group_of_piece[np.concatenate(found)])


def suggest_unit_groups(standard_weights: np.ndarray, hits: np.ndarray, n_groups: int | None = None) -> np.ndarray:
    """A group code for every unit, 0 for the group with the most rows. A unit counts as often as it wins."""
    check_count(n_groups)
    units = standard_weights - np.average(standard_weights, axis=0, weights=hits + 1e-9)
    if min(units.shape) > UNIT_AXES:
        units = units @ randomized_svd(units, UNIT_AXES, random_state=0)[2].T
    busy = hits > 0
    if n_groups == 1 or len(np.unique(units[busy], axis=0)) < 2:
        return np.zeros(len(units), np.int64)
    return _largest_first(_compact_parts(units[busy], hits[busy], n_groups).predict(units), hits)


def _mixture(points: np.ndarray, count: int) -> GaussianMixture:
    # The floor on variance keeps a piece from shrinking onto a few rows or one rounded value.
    return GaussianMixture(count, reg_covar=2e-3, tol=2e-3, max_iter=1000, random_state=0).fit(points)


def _join_pieces(mixture: GaussianMixture, at_most: int | None) -> np.ndarray:
    """Each piece's group. Only the deepest valleys part groups where there would be more than `at_most`."""
    if mixture.n_components == 1:
        return np.zeros(1, np.int64)
    start, end = np.triu_indices(mixture.n_components, 1)
    along = np.linspace(0, 1, 41)[:, None, None, None]
    # The highest way from one Gaussian's centre to another's, which bends where they meet at an angle.
    precisions, pulls = mixture.precisions_, mixture.precisions_ @ mixture.means_[..., None]
    ridges = np.linalg.solve(*((1 - along) * each[start] + along * each[end] for each in (precisions, pulls)))
    height = mixture.score_samples(ridges.reshape(-1, mixture.n_features_in_)).reshape(len(along), -1)
    passes = sorted(zip(height.min(axis=0), start, end, strict=True), reverse=True)

    def joined(deepest: float) -> tuple[np.ndarray, list[float]]:
        """The groups when valleys up to `deepest` are bridged, highest pass first, and their depths."""
        groups, peaks, depths = np.arange(mixture.n_components), mixture.score_samples(mixture.means_), []
        for level, *pair in passes:
            lower, higher = sorted(groups[pair], key=peaks.__getitem__)
            if lower != higher and peaks[lower] - level <= deepest:
                groups[groups == lower] = higher
                depths.append(peaks[lower] - level)
        return np.unique(groups, return_inverse=True)[1], depths

    too_many = sorted(joined(np.inf)[1], reverse=True)[at_most - 1 :] if at_most else []
    return joined(max([VALLEY, *too_many]))[0]


def _compact_parts(points: np.ndarray, weights: np.ndarray, count: int | None) -> KMeans:
    """Weighted k-means with `count` parts, or else with the count that has the best silhouette."""
    n_distinct = len(np.unique(points.round(6), axis=0))
    counts = [count] if count else range(2, max(2, min(MOST_PARTS, n_distinct // 2)) + 1)
    fits = [
        KMeans(min(each, n_distinct), n_init=4, random_state=0).fit(points, sample_weight=weights) for each in counts
    ]
    distances = pairwise_distances(points)
    return max(fits, key=lambda fit: _silhouette(distances, fit.labels_, weights))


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
