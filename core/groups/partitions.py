"""Ways to split a sample of rows, and a score that compares them without labels."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

COUNTS = (2, 3, 4, 5, 6, 8, 10, 12)
ROWS_PER_GROUP, FEWEST_IN_GROUP, FAR_RADII = 5, 3, 4.0
SPHERED = 10
NEIGHBOURS = 10
RIDGE = 0.02
GROUP_PRICE = 0.075
"""The log-likelihood per row that a further group must gain, besides paying for its centre."""

FEW = 1_000


def k_means(points: np.ndarray, count: int, rng: np.random.Generator, starts: int = 3) -> np.ndarray:
    """Codes from the best of a few greedy k-means++ starts. scikit-learn's checks cost more than these small fits."""
    squares, best, least = np.einsum("ij,ij->i", points, points), np.zeros(len(points), np.int64), np.inf
    for _ in range(starts):
        chosen = [int(rng.integers(len(points)))]
        nearest = np.maximum(squares - 2 * points @ points[chosen[0]] + squares[chosen[0]], 0)
        for _ in range(count - 1):
            tried = np.searchsorted(np.cumsum(nearest), rng.random(3) * nearest.sum()).clip(max=len(points) - 1)
            options = np.clip(squares - 2 * points[tried] @ points.T + squares[tried, None], 0, nearest)
            pick = options.sum(axis=1).argmin()
            chosen.append(tried[pick])
            nearest = options[pick]
        centres, codes = points[chosen], np.full(len(points), -1)
        for _ in range(25):
            distances = np.sum(centres**2, axis=1) - 2 * points @ centres.T
            before, codes = codes, distances.argmin(axis=1)
            if np.array_equal(before, codes):
                break
            members = codes == np.arange(count)[:, None]
            centres = members @ points / np.maximum(np.bincount(codes, minlength=count), 1)[:, None]
        if (loss := distances[np.arange(len(codes)), codes].sum()) < least:
            best, least = codes, loss
    return compact(best)


def compact(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_inverse=True)[1]


def centres_of(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return (codes == np.arange(codes.max() + 1)[:, None]) @ points / np.bincount(codes)[:, None]


def sphered(scores: np.ndarray) -> np.ndarray:
    leading = scores[:, :SPHERED] - scores[:, :SPHERED].mean(axis=0)
    return leading / np.maximum(leading.std(axis=0), 1e-30)


def partitions(scores: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Codes for the rows by several methods and counts. `scores` are principal components."""
    white = sphered(scores)
    counts = [count for count in COUNTS if count <= max(2, len(scores) // ROWS_PER_GROUP)]
    modes = _graph_modes(scores, counts[-1])
    for count in counts:
        plain = k_means(scores, count, rng)
        yield plain
        yield shared_shape(white, plain)
        yield shared_shape(white, k_means(white, count, rng))
        yield k_means(modes[:, :count] / np.linalg.norm(modes[:, :count] + 1e-12, axis=1, keepdims=True), count, rng, 2)


def without_strays(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Groups of a row or two join the nearest other, unless they lie far out.

    In a small table an odd row owns a component, and so would earn any price as a group.
    """
    kept = np.flatnonzero(np.bincount(codes) >= FEWEST_IN_GROUP)
    if not 2 <= len(kept) <= codes.max():
        return codes
    distances = cdist(scores, centres_of(scores, codes)[kept])
    stays = np.isin(codes, kept) | (distances.min(axis=1) > FAR_RADII * np.median(distances.min(axis=1)))
    return compact(np.where(stays, codes, kept[distances.argmin(axis=1)]))


def shared_shape(white: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The codes after rounds of EM for Gaussians that share one covariance."""
    shares = (codes == np.arange(codes.max() + 1)[:, None]).astype(float)
    total = white.T @ white / len(white) + RIDGE * np.eye(white.shape[1])
    for _ in range(20):
        sizes = shares.sum(axis=1, keepdims=True) + 1e-9
        centres = shares @ white / sizes
        pulls = np.linalg.solve(total - centres.T @ (centres * sizes) / len(white), centres.T).T
        fit = pulls @ white.T - np.sum(pulls * centres, axis=1, keepdims=True) / 2 + np.log(sizes)
        shares = np.exp(np.maximum(fit - fit.max(axis=0), -50))
        shares /= shares.sum(axis=0)
    return compact(shares.argmax(axis=0))


def _graph_modes(scores: np.ndarray, count: int) -> np.ndarray:
    """The slowest modes of a walk between neighbours, as in spectral clustering."""
    graph = kneighbors_graph(scores, min(NEIGHBOURS, len(scores) - 1))
    graph = (graph + graph.T) / 2
    scale = sparse.diags_array((np.asarray(graph.sum(axis=1)).ravel() + 0.1) ** -0.5)
    start = np.random.default_rng(0).random(len(scores))
    return eigsh(scale @ graph @ scale, min(count, len(scores) - 1), which="LA", tol=1e-3, v0=start)[1][:, ::-1]


def merit(white: np.ndarray, codes: np.ndarray) -> float:
    """The log-likelihood per row of one Gaussian for each group, less a price for the groups.

    It does not depend on the axes, so it compares splits that were made with different ideas of distance.
    """
    (n_rows, width), sizes = white.shape, np.bincount(codes)
    offsets, ridge = white - centres_of(white, codes)[codes], RIDGE * np.eye(width)
    scatters = np.array([offsets[codes == code].T @ offsets[codes == code] for code in range(len(sizes))])
    # A small group borrows its shape from the others.
    shapes = (scatters + 2 * width * (scatters.sum(axis=0) / n_rows + ridge)) / (sizes + 2 * width)[:, None, None]
    fit = sizes @ (np.log(sizes / n_rows) - np.linalg.slogdet(shapes + ridge)[1] / 2) / n_rows
    return float(fit - len(sizes) * (GROUP_PRICE + width * np.log(n_rows) / (2 * n_rows)))


def few_of(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + len(rows) // FEW]


def halves(points: np.ndarray) -> np.ndarray:
    """Which rows are in the second of two k-means groups, started across the longest axis."""
    few = few_of(points)
    centre = few.mean(axis=0)
    few = few - centre
    normal = few[np.einsum("ij,ij->i", few, few).argmax()]
    for _ in range(6):
        normal = few.T @ (few @ normal)
        normal /= np.linalg.norm(normal) or 1
    cut = 0.0
    for _ in range(6):
        second = few @ normal > cut
        if second.all() or not second.any():
            break
        ends = few[second].mean(axis=0), few[~second].mean(axis=0)
        normal = ends[0] - ends[1]
        cut = normal @ (ends[0] + ends[1]) / 2
    return points @ normal > cut + centre @ normal
