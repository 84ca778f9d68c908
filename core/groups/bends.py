"""A curved cloud piles up where it turns, so a straight line through it shows a valley that is not there.

Such a cloud is unrolled: each row is placed by its distance from the sets' border, walking from neighbour to
neighbour. A real gap is still a valley then, and a bend is not.
"""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import cdist, squareform

from core.groups.valley import deepest_valley

MOST_ROWS = 250  # of each set
FEWEST_COMPONENTS, MOST_COMPONENTS = 3, 24
FAINTEST = 0.02  # of the first component's variance
ABOVE_NOISE = 3

CLOSEST = 3
PROBES = 200
PATCH_LINKS = 8
ROUND, CURVED = 0.8, 1.2
"""The hollowness of a round hump, which pays no price, and that from which the whole price is due."""

FEWEST_LINKS, ROWS_PER_LINK = 4, 100
PRICE, ALOOF = 2.1, 1.8
"""What proves a gap: an unrolled valley this deep, or this many rows of its own set closest to every row.

Both are per logarithm of the rows, since a longer curve has wider gaps by chance.
"""


def is_bend(scores: np.ndarray, a: np.ndarray, b: np.ndarray, strays: np.ndarray) -> bool:
    """Whether two sets of rows are pieces of one curved cloud, though lines part them but for the `strays`."""
    a, b = (rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_ROWS), dtype=int)] for rows in (a, b))
    both, in_b = np.r_[a, b], np.arange(len(a) + len(b)) >= len(a)
    points = _signal(scores[both])
    distances = cdist(points, points)
    # The strays may be a careless edge of a set, or the tip of a curved one that a line cut off: both are tried.
    return all(_run_together(points, distances, side) for side in (in_b, in_b ^ np.isin(both, strays)))


def _run_together(points: np.ndarray, distances: np.ndarray, in_b: np.ndarray) -> bool:
    """Whether the sets touch, and their unrolled valley is too shallow for a cloud as hollow as theirs."""
    if not _touch(distances, in_b):
        return False
    hollowness = max(_hollowness(points, distances, np.flatnonzero(own)) for own in (~in_b, in_b))
    price = np.interp(hollowness, (ROUND, CURVED), (0, PRICE * np.log(len(in_b))))
    return bool(price and _unrolled_depth(_beyond_border(points, distances, in_b), distances) < price)


def _signal(scores: np.ndarray) -> np.ndarray:
    """The rows in their own leading components, without the noise that would hide who their neighbours are."""
    centred = scores - scores.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    noise = variances[:-MOST_COMPONENTS].max(initial=0)
    count = int(np.count_nonzero(variances >= max(FAINTEST * variances[-1], ABOVE_NOISE * noise)))
    return centred @ axes[:, -max(count, FEWEST_COMPONENTS) :]


def _hollowness(points: np.ndarray, distances: np.ndarray, rows: np.ndarray) -> float:
    """How much further the closest rows are from halfway between two of `rows` than from the lonelier of the two.

    The two are of one patch of neighbours, or a set of several round humps would seem hollow too.
    """
    close = _closest(distances[np.ix_(rows, rows)], PATCH_LINKS)
    patches = connected_components(csr_array(close & close.T))[1]
    pairs = np.argwhere(patches[:, None] == patches)
    ends = rows[np.random.default_rng(0).choice(pairs, PROBES).T]
    halfway = np.partition(cdist(points[ends].mean(axis=0), points), CLOSEST - 1)[:, CLOSEST - 1]
    of_ends = np.partition(distances[ends], CLOSEST)[..., CLOSEST]  # a row is its own closest
    return float(np.quantile(halfway / of_ends.max(axis=0).clip(1e-30), 0.75))


def _closest(distances: np.ndarray, count: int) -> np.ndarray:
    """A mask of each row's `count` closest rows, and itself."""
    count = min(count, len(distances) - 1)
    return distances <= np.partition(distances, count)[:, [count]]


def _touch(distances: np.ndarray, in_b: np.ndarray) -> bool:
    """Whether any row has one of the other set among its closest."""
    to_other = np.where(in_b[:, None] != in_b, distances, np.inf).min(axis=1, keepdims=True)
    return bool(np.count_nonzero(distances < to_other, axis=1).min() <= ALOOF * np.log(len(in_b)))


def _links(distances: np.ndarray) -> np.ndarray:
    """Which rows are neighbours: the closest of each, and the shortest steps that hold all rows together."""
    close = _closest(distances, FEWEST_LINKS + len(distances) // ROWS_PER_LINK)
    steps = squareform(distances, checks=False)
    return close | close.T | squareform(steps <= cophenet(linkage(steps, "single")))


def _beyond_border(points: np.ndarray, distances: np.ndarray, in_b: np.ndarray) -> np.ndarray:
    """How far each row lies beyond the plane halfway between its closest rows of either set, towards the second."""
    near_a, near_b = (points[own][np.argsort(distances[:, own])[:, :CLOSEST]].mean(axis=1) for own in (~in_b, in_b))
    across = near_b - near_a
    return np.sum((points - (near_a + near_b) / 2) * across, axis=1) / np.linalg.norm(across, axis=1).clip(1e-30)


def _unrolled_depth(beyond: np.ndarray, distances: np.ndarray) -> float:
    """The valley's depth when the rows at the border keep their places, and the others are reached from them."""
    upper, border = beyond > 0, len(beyond)
    if upper.all() or not upper.any():
        return 0.0
    links, crossing = _links(distances), upper[:, None] != upper
    (starts, ends), first = np.nonzero(links & ~crossing), np.flatnonzero((links & crossing).any(axis=1))
    steps = np.r_[starts, np.full(len(first), border)], np.r_[ends, first]
    graph = csr_array((np.r_[distances[starts, ends], np.abs(beyond[first])], steps), shape=(border + 1, border + 1))
    places = dijkstra(graph, indices=border)[:border] * np.where(upper, 1, -1)
    return deepest_valley(np.sort(places), np.sort(places[~upper]), np.sort(places[upper]))[0]
