"""The part of fitting that every method shares, done once and reused while sliders move."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from core.errors import InputError
from core.sampling import sample_rows
from core.scaling import Scaling, as_matrix, fit_scaling

MOST_ROWS = 100_000
MOST_CELLS = 20_000_000
LEADING_AXES = 32
"""How many principal axes of a wide table are found without decomposing all of it."""

WIDE, VERY_WIDE = 400, 2000
BLOCK_ROWS = 2048
NEGLIGIBLE_VARIANCE = 1e-6  # of the largest; below it lies float32 rounding


@dataclass(frozen=True)
class PrincipalAxes:
    """`axes` (count × columns) and their `variances`, largest first; at most the data's rank, at least one."""

    axes: np.ndarray
    variances: np.ndarray


class TrainingSet:
    """The rows that a model learns from: standardised, without far-out ones, and a sample of a large table.

    `rows` are their positions in X, and `standard` their standardised values as float32.
    """

    def __init__(self, X: np.ndarray, scale: str = "columns") -> None:
        self.scale = scale
        self.n_rows, self.n_columns = X.shape
        sampled = sample_rows(self.n_rows, min(MOST_ROWS, MOST_CELLS // self.n_columns))
        self.is_sample = len(sampled) < self.n_rows
        sample = as_matrix(X[sampled] if self.is_sample else X)
        self.scaling, inner = fit_scaling(sample, scale)
        self.rows = sampled[inner]
        self.standard = self.scaling.standardise(sample, inner)
        self._samples: dict[int, np.ndarray] = {}

    def sample(self, at_most: int) -> np.ndarray:
        """Some random rows of `standard`, always the same, to be read only."""
        if at_most not in self._samples:
            self._samples[at_most] = self.standard[sample_rows(len(self.standard), at_most)]
        return self._samples[at_most]

    @cached_property
    def narrowed(self) -> "TrainingSet":
        """A very wide table as its scores on the leading axes, for a search among settings that see only those."""
        if self.n_columns <= VERY_WIDE:
            return self
        principal = self.principal(LEADING_AXES)
        count, narrow = len(principal.axes), copy(self)
        narrow.standard = self.standard @ principal.axes.T.astype(np.float32)
        narrow.n_columns, narrow._samples, narrow.total_variance = count, {}, self.total_variance
        narrow.scaling = Scaling(np.zeros(count), np.ones(count), np.zeros(count), np.zeros(count))
        narrow._all_axes = PrincipalAxes(np.eye(count), principal.variances)
        return narrow

    def far_out(self, X: np.ndarray) -> np.ndarray:
        """Which rows of X lie too far out to be trained on, under this set's scale."""
        return self.scaling.far_out(X)

    def require_scale(self, scale: object) -> None:
        if scale != self.scale:
            raise InputError(
                f"The scale is {scale!r}, but these rows were prepared with {self.scale!r}. "
                "Give TrainingSet the same scale."
            )

    @cached_property
    def total_variance(self) -> float:
        return float(np.einsum("ij,ij->i", self.standard, self.standard).mean(dtype=np.float64))

    def principal(self, count: int) -> PrincipalAxes:
        """The leading `count` principal axes of the standardised rows."""
        approximate = min(self.standard.shape) > WIDE and count <= LEADING_AXES
        found = self._leading_axes if approximate else self._all_axes
        return PrincipalAxes(found.axes[:count], found.variances[:count])

    @cached_property
    def _all_axes(self) -> PrincipalAxes:
        n_rows = len(self.standard)
        if n_rows >= self.n_columns:
            variances, axes = np.linalg.eigh(_products(self.standard) / n_rows)
            return _tidied(axes.T[::-1], variances[::-1])
        # With fewer rows than columns, the rows' products are the smaller matrix with the same eigenvalues.
        standard = self.standard.astype(np.float64)
        variances, scores = np.linalg.eigh(standard @ standard.T / n_rows)
        axes = scores.T[::-1].copy() @ standard
        if variances[-1] == 0:
            axes[0, 0] = 1  # rows that are all alike still need an axis to lie on
        return _tidied(axes, variances[::-1])

    @cached_property
    def _leading_axes(self) -> PrincipalAxes:
        _, lengths, axes = randomized_svd(self.standard, LEADING_AXES, n_iter=4, random_state=0)
        return _tidied(axes.astype(np.float64), lengths.astype(np.float64) ** 2 / len(self.standard))


def _products(standard: np.ndarray) -> np.ndarray:
    """standardᵀ · standard, summed in float64 so that rounding cannot pass for one more direction."""
    products = np.zeros((standard.shape[1],) * 2)
    for start in range(0, len(standard), BLOCK_ROWS):
        block = standard[start : start + BLOCK_ROWS]
        products += block.T @ block
    return products


def _tidied(axes: np.ndarray, variances: np.ndarray) -> PrincipalAxes:
    """Drop the axes that hold no variance, and point each of the others towards its largest entry."""
    rank = max(1, int(np.count_nonzero(variances > NEGLIGIBLE_VARIANCE * variances[0])))
    lengths = [np.copysign(np.linalg.norm(axis), axis[np.abs(axis).argmax()]) for axis in axes[:rank]]
    return PrincipalAxes(axes[:rank] / np.array(lengths)[:, None], np.maximum(variances[:rank], 0))
