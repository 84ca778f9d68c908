"""Finding the bulk of a reference that may itself hold unusual rows."""

import numpy as np

from core.monitor.metric import Gaussian, row_dots
from core.monitor.ranges import Scale

KEPT_SHARES = (0.6, 0.6, 0.6, 0.6, 0.85)
FENCE = 3.0


def bulk(X: np.ndarray) -> np.ndarray:
    """A mask of the rows to learn from: a Gaussian is refitted on the rows nearest to it."""
    whole = Scale.fit(X)
    Z = np.nan_to_num(whole(X))
    Z -= np.median(Z, axis=0)
    distances = row_dots(Z, Z)
    for share in KEPT_SHARES:
        kept = distances <= np.quantile(distances, share, method="higher")
        scale = Scale.fit(X[kept], whole)
        gaussian = Gaussian.fit(scale(X[kept]), scale.flat)
        Z = gaussian.precision.complete(scale(X))
        distances = row_dots(Z, gaussian.precision(Z))
        distances[kept] = row_dots(gaussian.rows, gaussian.pulls)
    return kept


def within_fence(distances: np.ndarray) -> np.ndarray:
    """A mask of the distances that are not plainly apart from the rest."""
    middle, upper = np.quantile(np.log(distances), [0.5, 0.75])
    return np.log(distances) <= upper + 2 * FENCE * (upper - middle)
