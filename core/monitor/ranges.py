"""Each feature on its own: its usual scale, and how far a value lies beyond its range."""

from dataclasses import dataclass

import numpy as np
from numba import float64, int64
from scipy.special import stdtr, stdtrit

from core.compiled import kernel, read
from core.monitor.metric import Gaussian, column_dots
from core.scaling import ROUNDING
from core.tables.feature_encodings import sorted_lines

FURTHEST = 1e9
"""Standard values are cut off here, so that their squares stay finite in single precision."""

STANDARD_ROUNDING = 1e-9

REACH, REACH_COLUMNS = 4.0, 100
"""Bounds lie at least this many standard deviations from the centre, in a table of up to so many columns."""

STEEPNESS = 3.0
"""A value beyond its bound by 1 / STEEPNESS of the bound adds as much as a whole typical row.

Past `REACH_COLUMNS` it adds less, in step with the scatter of typical rows' distances, or one odd cell would outrank
a row that is odd throughout.
"""


@dataclass(frozen=True)
class Scale:
    centre: np.ndarray
    spread: np.ndarray
    flat: np.ndarray  # features that did not vary in the fitted rows

    @classmethod
    def fit(cls, X: np.ndarray, fallback: "Scale | None" = None, standard: bool = False) -> "Scale":
        """Features that do not vary in `X` take their spread from `fallback`.

        Values that are `standard` already have a known size, so that rounding around 0 is not taken for variation.
        """
        size, centre, spread = _moments(np.ascontiguousarray(X, np.float64))
        flat = (spread <= ROUNDING) | (standard & (spread * size <= STANDARD_ROUNDING))
        return cls(centre * size, np.where(flat, fallback.spread if fallback else 1.0, spread * size), flat)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Standard values, with NaN for whatever is not finite."""
        return _standardise(np.ascontiguousarray(X, np.float64), self.centre, self.spread)


@kernel(read(float64, 2))
def _moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of each column's finite values: the largest size and, in that unit, which keeps squares finite, the moments."""
    width = X.shape[1]
    size, count, centre, squares = np.full(width, 1e-300), np.zeros(width), np.zeros(width), np.zeros(width)
    for row in X:
        for j in range(width):
            known = abs(row[j]) < np.inf
            size[j] = max(size[j], abs(row[j]) if known else 0.0)
            count[j] += known
    count = np.maximum(count, 1)
    for row in X:
        for j in range(width):
            centre[j] += row[j] / size[j] if abs(row[j]) < np.inf else 0.0
    centre /= count
    for row in X:
        for j in range(width):
            squares[j] += (row[j] / size[j] - centre[j]) ** 2 if abs(row[j]) < np.inf else 0.0
    return size, centre, np.sqrt(squares / count)


@kernel(read(float64, 2), read(float64, 1), read(float64, 1))
def _standardise(X: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    Z = np.empty(X.shape)
    for i in range(len(X)):
        for j in range(X.shape[1]):
            z = min(max((X[i, j] - centre[j]) / spread[j], -FURTHEST), FURTHEST)
            Z[i, j] = z if abs(X[i, j]) < np.inf else np.nan
    return Z


def ascending(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns × rows: each column's finite values in order, followed by NaN; and the position of its last one."""
    lines = X.T.copy()
    lines, counts = sorted_lines(lines, np.isfinite(lines))
    return lines, counts - 1


def quantiles(lines: np.ndarray, last: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """Columns × shares, from `ascending`. numpy's own takes a column at a time wherever there are gaps."""
    places = np.outer(np.maximum(last, 0), shares)
    low, high = (np.take_along_axis(lines, whole(places).astype(int), axis=1) for whole in (np.floor, np.ceil))
    return np.where(low == high, low, low * (1 - places % 1) + high * (places % 1))


def _reach(n_rows: int, width: int) -> float:
    """Further out among more columns, or the bounds that chance crosses would drown a row's distance."""
    if width <= REACH_COLUMNS:
        return REACH
    freedom = max(n_rows - 1, 2)
    return -float(stdtrit(freedom, stdtr(freedom, -REACH) * REACH_COLUMNS / width))


@kernel(int64)
def _steepness(width: int) -> float:
    return STEEPNESS * min(1.0, REACH_COLUMNS / width) ** 0.25


@dataclass(frozen=True)
class Bounds:
    """A sum over many columns drowns one that has gone far astray. Bounds speak for that one alone."""

    per_low: np.ndarray  # reciprocals of the bounds, on either side of 0
    per_high: np.ndarray

    @classmethod
    def fit(cls, Z: np.ndarray, slack: float | np.ndarray = 0.0) -> "Bounds":
        least = _reach(*Z.shape) * np.sqrt(column_dots(Z, Z) / len(Z) + slack + 1e-12)
        return cls(1 / np.minimum(Z.min(axis=0), -least), 1 / np.maximum(Z.max(axis=0), least))

    def blame(self, Z: np.ndarray, parts: np.ndarray) -> None:
        """Add to `parts` the squared excess of each value in `Z`."""
        _add_excess(Z, self.per_low, self.per_high, parts)


@kernel(read(float64, 2), read(float64, 1), read(float64, 1), float64[:, ::1])
def _add_excess(Z: np.ndarray, per_low: np.ndarray, per_high: np.ndarray, parts: np.ndarray) -> None:
    steepness = _steepness(Z.shape[1])
    for i in range(len(Z)):
        for j in range(Z.shape[1]):
            excess = steepness * max(max(Z[i, j] * per_low[j], Z[i, j] * per_high[j]) - 1, 0.0)
            parts[i, j] += excess * excess


@dataclass(frozen=True)
class RelationBounds:
    """Bounds on how far each feature lies from what the row's other features predict."""

    per_bound: np.ndarray

    @classmethod
    def fit(cls, gaussian: Gaussian) -> "RelationBounds":
        pulls = gaussian.pulls
        variances = np.maximum(column_dots(pulls, pulls) / len(pulls), gaussian.precision.own)
        return cls(
            1 / np.max([pulls.max(axis=0), -pulls.min(axis=0), _reach(*pulls.shape) * np.sqrt(variances)], axis=0)
        )

    def blame(self, Z: np.ndarray, pulls: np.ndarray, parts: np.ndarray) -> None:
        """Add each row's largest squared excess to `parts`. `pulls` is the precision matrix times `Z`."""
        _add_worst(Z, pulls, self.per_bound, parts)


@kernel(read(float64, 2), read(float64, 2), read(float64, 1), float64[:, ::1])
def _add_worst(Z: np.ndarray, pulls: np.ndarray, per_bound: np.ndarray, parts: np.ndarray) -> None:
    for i in range(len(Z)):
        beyond = 0
        for j in range(Z.shape[1]):
            beyond += abs(pulls[i, j]) * per_bound[j] > 1
        if beyond:
            # One stray feature upsets the prediction of all its relatives: blame those that moved.
            excess = _steepness(Z.shape[1]) * (np.max(np.abs(pulls[i]) * per_bound) - 1)
            moved = np.maximum(Z[i] * pulls[i], 0.0)
            parts[i] += excess * excess * moved / max(moved.sum(), 1e-300)
