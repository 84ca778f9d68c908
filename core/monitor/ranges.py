"""Each feature on its own: its usual scale, and how far a value lies beyond its range."""

from dataclasses import dataclass

import numpy as np
from numba import float64

from core.compiled import kernel, read
from core.monitor.metric import Gaussian
from core.scaling import ROUNDING

FURTHEST = 1e9
"""Standard values are cut off here, so that their squares stay finite in single precision."""

REACH = 4.0
"""Bounds lie at least this many standard deviations from the centre."""

STEEPNESS = 3.0
"""A value beyond its bound by 1 / STEEPNESS of the bound adds as much as a whole typical row."""


@dataclass(frozen=True)
class Scale:
    centre: np.ndarray
    spread: np.ndarray
    flat: np.ndarray  # features that did not vary in the fitted rows

    @classmethod
    def fit(cls, X: np.ndarray, fallback: "Scale | None" = None) -> "Scale":
        """Features that do not vary in `X` take their spread from `fallback`."""
        known = np.isfinite(X)
        count = np.maximum(known.sum(axis=0), 1)
        X = np.where(known, X, 0).astype(np.float64)
        size = np.maximum(np.abs(X).max(axis=0), 1e-300)  # working in this unit keeps squares finite
        X /= size
        centre = X.sum(axis=0) / count
        spread = np.sqrt((((X - centre) * known) ** 2).sum(axis=0) / count)
        flat = spread <= ROUNDING
        return cls(centre * size, np.where(flat, fallback.spread if fallback else 1.0, spread * size), flat)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Standard values, with NaN for whatever is not finite."""
        return _standardise(np.ascontiguousarray(X, np.float64), self.centre, self.spread)


@kernel(read(float64, 2), read(float64, 1), read(float64, 1))
def _standardise(X: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    Z = np.empty(X.shape)
    for i in range(len(X)):
        for j in range(X.shape[1]):
            z = min(max((X[i, j] - centre[j]) / spread[j], -FURTHEST), FURTHEST)
            Z[i, j] = z if abs(X[i, j]) < np.inf else np.nan
    return Z


@dataclass(frozen=True)
class Bounds:
    """A sum over many columns drowns one that has gone far astray. Bounds speak for that one alone."""

    per_low: np.ndarray  # reciprocals of the bounds, on either side of 0
    per_high: np.ndarray

    @classmethod
    def fit(cls, Z: np.ndarray, slack: float | np.ndarray = 0.0) -> "Bounds":
        least = REACH * np.sqrt(np.mean(Z**2, axis=0) + slack + 1e-12)
        return cls(1 / np.minimum(Z.min(axis=0), -least), 1 / np.maximum(Z.max(axis=0), least))

    def blame(self, Z: np.ndarray, parts: np.ndarray) -> None:
        """Add to `parts` the squared excess of each value in `Z`."""
        _add_excess(Z, self.per_low, self.per_high, parts)


@kernel(read(float64, 2), read(float64, 1), read(float64, 1), float64[:, ::1])
def _add_excess(Z: np.ndarray, per_low: np.ndarray, per_high: np.ndarray, parts: np.ndarray) -> None:
    for i in range(len(Z)):
        for j in range(Z.shape[1]):
            excess = STEEPNESS * max(max(Z[i, j] * per_low[j], Z[i, j] * per_high[j]) - 1, 0.0)
            parts[i, j] += excess * excess


@dataclass(frozen=True)
class RelationBounds:
    """Bounds on how far each feature lies from what the row's other features predict."""

    per_bound: np.ndarray

    @classmethod
    def fit(cls, gaussian: Gaussian) -> "RelationBounds":
        variances = np.maximum(np.mean(gaussian.pulls**2, axis=0), gaussian.precision.own)
        return cls(1 / np.maximum(np.abs(gaussian.pulls).max(axis=0), REACH * np.sqrt(variances)))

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
            excess = STEEPNESS * (np.max(np.abs(pulls[i]) * per_bound) - 1)
            moved = np.maximum(Z[i] * pulls[i], 0.0)
            parts[i] += excess * excess * moved / max(moved.sum(), 1e-300)
