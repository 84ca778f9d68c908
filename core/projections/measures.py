"""How good a view is. Each measure looks at no more than `MOST_ROWS` rows."""

import numpy as np
from numba import float32, int64

from core.compiled import kernel, read
from core.projections.neighbours import as_columns, nearest_in_view, square_distances
from core.sampling import sample_rows

MOST_ROWS = 1_500
NEIGHBOURS = 5
TIE = 1e-6  # squared distances that differ by this share are equal but for float32 rounding


def separation(coordinates: np.ndarray, labels: np.ndarray) -> float:
    """Leave-one-out accuracy of the 5 nearest neighbours in the view, with its axes standardised.

    `labels` are int codes, with -1 for none. The result is NaN without two labelled rows.
    """
    labelled = np.flatnonzero(np.asarray(labels) >= 0)
    if len(labelled) < 2:
        return np.nan
    picked = labelled[sample_rows(len(labelled), MOST_ROWS)]
    return float(np.mean(recognised(coordinates[picked], np.asarray(labels)[picked])))


def recognised(view: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each row, whether its nearest neighbours in the view vote for its own class."""
    spread = view.std(axis=0)
    votes = np.sort(classes[nearest_in_view(view / np.where(spread > 0, spread, 1), NEIGHBOURS)], axis=1)
    winner = (votes[:, :, None] == votes[:, None, :]).sum(axis=2).argmax(axis=1)
    return votes[np.arange(len(votes)), winner] == classes


@kernel(read(float32, 2), read(int64, 2))
def _excess_rank(points: np.ndarray, shown_nearest: np.ndarray) -> float:
    """By how much, in all, the neighbours in the view miss being the nearest among `points`.

    Points that are equally far share their ranks: each counts as the mean over every way of ordering them.
    """
    squares, excess, count = np.empty(points.shape[1], np.float32), 0.0, shown_nearest.shape[1]
    for i in range(len(squares)):
        square_distances(points, i, squares)
        squares[i] = np.inf
        for neighbour in shown_nearest[i]:
            low, high = squares[neighbour] * np.float32(1 - TIE), squares[neighbour] * np.float32(1 + TIE)
            nearer, no_further = 0, 0
            for j in range(len(squares)):
                nearer += squares[j] < low
                no_further += squares[j] <= high
            first, last = max(0, nearer - count), max(0, no_further - count)
            excess += (last * (last + 1) - first * (first + 1)) / 2 / max(1, no_further - nearer)
    return excess


def trustworthiness(standard: np.ndarray, coordinates: np.ndarray) -> float:
    """1 when the 5 nearest neighbours in the view are also the nearest in the table; about 0.5 by chance."""
    picked = sample_rows(len(standard), MOST_ROWS)
    n, k = len(picked), min(NEIGHBOURS, (len(picked) - 1) // 2)
    if k < 1:
        return np.nan
    excess = _excess_rank(as_columns(standard[picked]), nearest_in_view(coordinates[picked], k))
    return 1 - 2 * excess / (n * k * (2 * n - 3 * k - 1))
