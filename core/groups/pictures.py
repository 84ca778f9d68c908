"""The groups that a picture seems to show, and the picture that shows given groups best."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import KDTree

from core.groups.partitions import centres_of, compact, k_means, shared_shape
from core.groups.standouts import FEWEST_ISOLATED, different, isolated_sets, sharpest_cuts
from core.projections.interest import DIRECTIONS, whitened
from core.sampling import sample_rows

MOST_ROWS = 1_000
RIDGE = 0.01
COMPONENT_COUNTS, NEARLY = (2, 3, 4, 6, 9, 14), 0.04


def cuts_of_picture(coordinates: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of a few different sets of rows that stand apart in a picture. Rows at NaN are in none."""
    placed = np.flatnonzero(np.isfinite(coordinates).all(axis=1))
    if len(placed) < 2 * FEWEST_ISOLATED:
        return
    points = whitened(coordinates[placed].astype(np.float64))
    sample = points[sample_rows(len(points), MOST_ROWS)]
    nearest = KDTree(sample).query(points)[1]
    rng = np.random.default_rng(0)
    cuts = [
        *sharpest_cuts(sample[:, :2] @ DIRECTIONS.T if sample.shape[1] > 1 else sample, 2),
        *isolated_sets(sample, 2),
    ]
    for count in (2, 3, 5):
        codes = shared_shape(sample, k_means(sample, count, rng))
        cuts += [codes == code for code in range(codes.max() + 1)]
    for cut in different(cuts):
        inside = np.zeros(len(coordinates), bool)
        inside[placed] = cut[nearest]
        yield inside


def carried_over(coordinates: np.ndarray, rows: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """A mask for all rows of a picture: each follows the nearest of `rows`, for which `inside` is given."""
    placed, found = np.isfinite(coordinates).all(axis=1), np.zeros(len(coordinates), bool)
    points = np.zeros(coordinates.shape)
    points[placed] = whitened(coordinates[placed].astype(np.float64))
    found[placed] = inside[placed[rows]][KDTree(points[rows[placed[rows]]]).query(points[placed])[1]]
    return found


def discriminants(points: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's directions (a column each, best first), and the variance along each when that within groups is 1."""
    centred = points - points.mean(axis=0)
    offsets = centred - centres_of(centred, codes)[codes]
    total, within = centred.T @ centred / len(points), offsets.T @ offsets / len(points)
    ridge = np.diag(RIDGE * np.diag(total) + 1e-12)
    ratios, directions = eigh(total + ridge, within + ridge)
    return directions[:, ::-1], ratios[::-1]


def _between_shares(ratios: np.ndarray) -> np.ndarray:
    """Of the variance along the two best directions, how much lies between groups."""
    return 1 - 1 / np.append(ratios, 1)[:2]


def best_plane(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Two rows of weights that part the groups best. Where fewer suffice, the greatest remaining spread fills in.

    It draws on as few of the points' leading components as do nearly as well as all. The later ones are mostly noise,
    which would gain the picture little, yet take over its weights.
    """
    codes, width = compact(codes), points.shape[1]
    least = _between_shares(discriminants(points, codes)[1]) - NEARLY
    for count in sorted({min(count, width) for count in (*COMPONENT_COUNTS, width)}):
        directions, ratios = discriminants(points[:, :count], codes)
        if (_between_shares(ratios) >= least).all():
            break
    directions = np.pad(directions, ((0, width - count), (0, 0)))
    chosen = list(directions.T[:2][ratios[:2] > 1.05])
    left = points - points.mean(axis=0)
    while len(chosen) < 2:
        explained = np.zeros((left.shape[1],) * 2)
        if chosen:
            shown = left @ chosen[0]
            explained = np.outer(chosen[0], shown @ left / (shown @ shown or 1))
        unexplained = np.eye(left.shape[1]) - explained
        chosen.append(unexplained @ np.linalg.svd(left @ unexplained, full_matrices=False)[2][0])
    return np.array(chosen)
