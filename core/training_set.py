"""The part of fitting that every method shares, done once and reused while sliders move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from core.sampling import sample_rows
from core.scaling import as_matrix, fit_scaling

MOST_ROWS = 100_000
MOST_CELLS = 20_000_000
LEADING_AXES = 32
"""How many principal axes of a wide table are found without decomposing all of it."""

WIDE = 400
NEGLIGIBLE_VARIANCE = 1e-6  # of the largest; below it lies float32 rounding


@dataclass(frozen=True)
class PrincipalAxes:
    """`axes` (count × columns) and their `variances`, largest first; at most the data's rank, at least one."""

    axes: np.ndarray
    variances: np.ndarray


class TrainingSet:
    """The rows that a model learns from: standardised, without wild ones, and a sample of a large table.

    `rows` are their positions in X, and `standard` their standardised values as float32.
    """

    def __init__(self, X: np.ndarray, scale: str = "columns") -> None:
        self.n_rows, self.n_columns = X.shape
        sampled = sample_rows(self.n_rows, min(MOST_ROWS, MOST_CELLS // self.n_columns))
        sample = as_matrix(X if len(sampled) == self.n_rows else X[sampled])
        self.scaling, tame = fit_scaling(sample, scale)
        self.rows = sampled[tame]
        self.standard = self.scaling.standardise(sample, tame)

    @cached_property
    def total_variance(self) -> float:
        return float(np.einsum("ij,ij->j", self.standard, self.standard).sum() / len(self.standard))

    def principal(self, count: int) -> PrincipalAxes:
        """The leading `count` principal axes of the standardised rows."""
        wide = self.n_columns > WIDE and count <= LEADING_AXES
        found = self._leading_axes if wide else self._all_axes
        return PrincipalAxes(found.axes[:count], found.variances[:count])

    @cached_property
    def _all_axes(self) -> PrincipalAxes:
        covariance = (self.standard.T @ self.standard).astype(np.float64) / len(self.standard)
        variances, axes = np.linalg.eigh(covariance)
        return _tidied(axes.T[::-1], variances[::-1])

    @cached_property
    def _leading_axes(self) -> PrincipalAxes:
        _, lengths, axes = randomized_svd(self.standard, LEADING_AXES, n_iter=4, random_state=0)
        return _tidied(axes.astype(np.float64), lengths.astype(np.float64) ** 2 / len(self.standard))


def _tidied(axes: np.ndarray, variances: np.ndarray) -> PrincipalAxes:
    """Drop the axes that hold no variance, and point each of the others towards its largest entry."""
    rank = max(1, np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * variances[0]))
    axes = axes[:rank]
    signs = np.sign(axes[np.arange(rank), np.abs(axes).argmax(axis=1)])
    return PrincipalAxes(axes * signs[:, None], np.maximum(variances[:rank], 0))
