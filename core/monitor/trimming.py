"""Finding the bulk of a reference that may itself hold unusual rows."""

import numpy as np
from scipy.special import ndtri

from core.monitor.metric import Gaussian, row_dots
from core.monitor.ranges import Scale, ascending
from core.sampling import sample_rows, taken
from core.scaling import FEWEST_TO_JUDGE, QUANTILE_ROWS

GLITCH_RANGES, MOST_GLITCHES = 5.0, 0.005
"""A glitch lies this many 1–99% ranges outside that range. More than this share of them are the data."""

CORE_SHARE, BULK_SHARE, REFITS = 0.6, 0.85, 4
GAP = 4.0
"""A Gaussian's bulk never reaches this many times the squared radius of its core."""

FENCE = 4.5
"""In standard deviations of the distances' logarithms, as judged from their lower quantiles."""


def glitches(X: np.ndarray) -> np.ndarray:
    """Positions of a very few rows that lie absurdly far out, as a logger's code for "no reading" does.

    Even in a reference said to be clean, one of them must not set a column's scale or the limit.
    """
    lines, last = ascending(taken(X, sample_rows(len(X), QUANTILE_ROWS)))
    margin, columns = np.ceil(0.01 * last).astype(int), np.arange(X.shape[1])
    low, high = lines[columns, margin], lines[columns, last - margin]
    with np.errstate(over="ignore"):
        reach = np.where((last >= FEWEST_TO_JUDGE) & (high > low), GLITCH_RANGES * (high - low), np.inf)
        low, high = low - reach, high + reach
    rows = np.flatnonzero((((low > X) | (high < X)) & np.isfinite(X)).any(axis=1))
    return rows if len(rows) <= max(1, MOST_GLITCHES * len(X)) else rows[:0]


def bulk_of_reference(X: np.ndarray, ordered: bool) -> np.ndarray:
    """A mask of the rows to learn from: those nearest to a Gaussian that is refitted on its own core."""
    # Every category but the commonest would be trimmed whole, so indicators count only where all else is lacking.
    between = (np.fmin.reduce(X) < X) & (np.fmax.reduce(X) > X)
    if between.any():
        X = X.compress(between.any(axis=0), axis=1)
    whole = Scale.fit(X)
    Z = np.nan_to_num(whole(X))
    offsets = np.abs(Z - np.median(Z, axis=0))
    if ordered:  # a lasting fault may fill so much of a series that it swells the standard deviation
        offsets /= np.maximum(np.quantile(offsets, CORE_SHARE, axis=0), 0.2)
    distances = row_dots(offsets, offsets)
    core = np.zeros(len(X), bool)
    for _ in range(REFITS):
        core, before = distances <= np.quantile(distances, CORE_SHARE, method="higher"), core
        if np.array_equal(core, before):
            break
        scale = Scale.fit(inner := X[core], whole)
        gaussian = Gaussian.fit(scale(inner), scale.flat)
        Z = gaussian.precision.complete(scale(X[~core]))
        distances[~core] = row_dots(Z, gaussian.precision(Z))
        distances[core] = row_dots(gaussian.rows, gaussian.pulls)
    near, far = np.quantile(distances, [CORE_SHARE, BULK_SHARE], method="higher")
    return distances <= (min(far, GAP * max(near, 1.0)) if ordered else far)


def within_fence(distances: np.ndarray, ordered: bool) -> np.ndarray:
    """A mask of the distances that are not plainly apart from the rest."""
    shares = np.array([0.5, 1]) * (CORE_SHARE if ordered else BULK_SHARE)
    (inner, outer), (low, high) = np.quantile(distances, shares), ndtri(shares)
    return distances <= outer * (outer / inner) ** ((FENCE - high) / (high - low))
