"""Standardising columns in a way that a few far-out rows cannot upset."""

from dataclasses import dataclass

import numpy as np
from numba import float64, int64

from core.compiled import kernel, read
from core.errors import InputError
from core.sampling import sample_rows, taken

SCALES = {"columns": "Each column alone", "common": "One common scale"}

FAR_OUT_RANGES = 5.0
"""A row is far out when it lies more than this many 1–99% ranges from a column's median."""

MOST_FAR_OUT = 0.05
"""Rows that make up more than this share are the data, not outliers."""

ROUNDING = 1e-14
"""A column that varies by less than this share of its size, as 0.3 and 0.1 + 0.2 do, is constant."""

FEWEST_TO_JUDGE = 10
QUANTILE_ROWS = 4000
BLOCK_CELLS = 250_000
LARGEST_OFFSET = 1e150  # its square still fits a float64
LARGEST_STANDARD_VALUE = 1e12  # its square still fits a float32


@kernel(read(float64, 2), read(float64, 1), read(float64, 1))
def _remoteness(X: np.ndarray, median: np.ndarray, per_range: np.ndarray) -> np.ndarray:
    remoteness = np.empty(len(X))
    for i in range(len(X)):
        furthest = 0.0
        for j in range(X.shape[1]):
            furthest = max(furthest, abs(X[i, j] - median[j]) * per_range[j])
        remoteness[i] = furthest
    return remoteness


@kernel(read(float64, 2), read(int64, 1), read(float64, 1), read(float64, 1))
def _moments(X: np.ndarray, rows: np.ndarray, origin: np.ndarray, per_unit: np.ndarray) -> np.ndarray:
    """Per column, in the given units: the mean, the mean square, and the share that is neither 0 nor 1."""
    first, second, other = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for i in rows:
        row = X[i]
        for j in range(len(row)):
            offset = min(max((row[j] - origin[j]) * per_unit[j], -LARGEST_OFFSET), LARGEST_OFFSET)
            first[j] += offset
            second[j] += offset * offset
            other[j] += (row[j] != 0) & (row[j] != 1)
    return np.stack((first, second, other)) / len(rows)


@kernel(read(float64, 2), read(int64, 1), read(float64, 1), read(float64, 1))
def _standardise(X: np.ndarray, rows: np.ndarray, centre: np.ndarray, per_spread: np.ndarray) -> np.ndarray:
    Z = np.empty((len(rows), X.shape[1]), np.float32)
    for i in range(len(rows)):
        row = X[rows[i]]
        for j in range(len(row)):
            z = (row[j] - centre[j]) * per_spread[j]
            Z[i, j] = min(max(z, -LARGEST_STANDARD_VALUE), LARGEST_STANDARD_VALUE)
    return Z


def as_matrix(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(X, np.float64)


def with_columns(X: np.ndarray, n_columns: int) -> np.ndarray:
    """`as_matrix`, for new rows. The kernels check no bounds themselves."""
    if X.shape[1:] != (n_columns,):
        raise InputError(f"These rows must have the {n_columns} columns that were trained on.")
    return as_matrix(X)


@dataclass(frozen=True)
class Scaling:
    """Per column: `centre` and `spread` standardise it; `median` and `per_range` say what is far out."""

    centre: np.ndarray
    spread: np.ndarray
    median: np.ndarray
    per_range: np.ndarray

    def standardise(self, X: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """`X`, or the given rows of it, in standardised units as float32."""
        return _standardise(
            with_columns(X, len(self.centre)), np.arange(len(X)) if rows is None else rows, self.centre, 1 / self.spread
        )

    def restore(self, Z: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            X = Z * self.spread
            X += self.centre
        return X

    def far_out(self, X: np.ndarray) -> np.ndarray:
        """Which rows lie too far out to be trained on."""
        return _remoteness(with_columns(X, len(self.centre)), self.median, self.per_range) > 1


def fit_scaling(X: np.ndarray, scale: str = "columns") -> tuple[Scaling, np.ndarray]:
    """The scaling of `X`, and the positions of the rows that it was fitted on: those that are not far out."""
    if scale not in SCALES:
        raise InputError(f'scale must be "columns" or "common", not {scale!r}.')
    X = as_matrix(X)
    median, span = _median_and_span(X)
    rounding = ROUNDING * np.abs(median)
    span[span <= rounding] = 0
    if scale == "common":
        # On one scale, a column that hardly varies is no more telling of outliers than the others.
        span = np.maximum(span, _root_mean_square(span))
    per_span = np.divide(1, span, out=np.zeros_like(span), where=span > 1e-300)
    remoteness = _remoteness(X, median, per_span)
    limit = FAR_OUT_RANGES if len(X) >= FEWEST_TO_JUDGE else np.inf
    if np.mean(remoteness > limit) > MOST_FAR_OUT:
        limit = max(limit, np.quantile(remoteness, 1 - MOST_FAR_OUT, method="lower") * (1 + 1e-9))
    inner = np.flatnonzero(remoteness <= limit)

    # Working in each column's own range keeps squares of very large or small values finite.
    unit = np.where(per_span > 0, span, 1.0)
    mean, mean_square, not_binary = _moments(X, inner, median, 1 / unit)
    spread = unit * np.sqrt(np.maximum(mean_square - mean**2, 0))
    measured = spread > rounding
    if scale == "common" and measured.any():
        spread = np.full_like(spread, _root_mean_square(spread[measured]))
    else:
        # Dividing an indicator by its deviation would let a rare level dominate.
        spread = np.where(measured & (not_binary > 0), spread, 1.0)
    return Scaling(median + unit * mean, spread, median, per_span / limit), inner


def _root_mean_square(sizes: np.ndarray) -> float:
    return float(np.hypot.reduce(sizes / np.sqrt(len(sizes))))


def _median_and_span(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median and 1–99% range, rounded inwards so that one row never sets it."""
    sample = taken(X, sample_rows(len(X), QUANTILE_ROWS))
    last, step = len(sample) - 1, 1 + BLOCK_CELLS // len(sample)
    margin = min(int(np.ceil(0.01 * last)), last // 2)
    blocks = (sample[:, start : start + step].T.copy() for start in range(0, X.shape[1], step))
    low, median, high = np.hstack([np.sort(block).T[[margin, last // 2, last - margin]] for block in blocks])
    with np.errstate(over="ignore"):
        return median.copy(), np.minimum(high - low, np.finfo(float).max)
