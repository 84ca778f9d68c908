"""The part of fitting that every method shares, done once and reused while sliders move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import dct, idct
from sklearn.utils.extmath import randomized_svd

from core.errors import InputError
from core.sampling import sample_rows, taken
from core.scaling import Scaling, as_matrix, fit_scaling
from core.span import VERY_WIDE, Span, is_worth_spanning, oriented, rank_of
from core.threads import one_blas_thread

MOST_ROWS = 100_000
MOST_CELLS = 20_000_000
LEADING_AXES = 32
"""How many principal axes of a wide table are found without decomposing all of it."""

WIDE = 400
BLOCK_ROWS = 2048


@dataclass(frozen=True)
class PrincipalAxes:
    """`axes` (count × columns) and their `variances`, largest first; at most the data's rank, at least one."""

    axes: np.ndarray
    variances: np.ndarray


def training_rows(n_rows: int, n_columns: int) -> int:
    return min(n_rows, MOST_ROWS, MOST_CELLS // n_columns)


def spanned_width(n_rows: int, n_columns: int) -> int:
    """At most how many columns `TrainingSet.spanned` has."""
    n_rows = training_rows(n_rows, n_columns)
    return n_rows if is_worth_spanning(n_rows, n_columns) else n_columns


class TrainingSet:
    """The rows that a model learns from: standardised, without far-out ones, and a sample of a large table.

    `rows` are their positions in X, and `standard` their standardised values as float32.
    """

    def __init__(self, X: np.ndarray, scale: str = "columns") -> None:
        self.scale = scale
        self.n_rows, self.n_columns = X.shape
        sampled = sample_rows(self.n_rows, training_rows(*X.shape))
        self.is_sample = len(sampled) < self.n_rows
        sample = as_matrix(taken(X, sampled))
        self.scaling, inner = fit_scaling(sample, scale)
        self.rows = sampled[inner]
        self.standard = self.scaling.standardise(sample, inner)
        self._samples: dict[int, np.ndarray] = {}

    def sample(self, at_most: int) -> np.ndarray:
        """Some random rows of `standard`, always the same, to be read only."""
        if at_most not in self._samples:
            self._samples[at_most] = taken(self.standard, sample_rows(len(self.standard), at_most))
        return self._samples[at_most]

    @cached_property
    def narrowed(self) -> "TrainingSet":
        """A very wide table as its scores on the leading axes, for a search among settings that see only those."""
        if self.n_columns <= VERY_WIDE:
            return self
        principal = self.principal(LEADING_AXES)
        scores = self.standard @ principal.axes.T.astype(np.float32)
        narrow = self._stand_in(scores, PrincipalAxes(np.eye(len(principal.axes)), principal.variances))
        narrow.total_variance = self.total_variance
        return narrow

    @property
    def spanned(self) -> "TrainingSet":
        """A very wide table in as few columns as it has rows, with all distances shrunk by `span_unit`.

        A cosine transform deals each principal component out among those columns, so that they vary about equally,
        and as much as the table's own do. A rule that acts on each column's residual then meets the usual sizes.
        """
        return self._spanned if spanned_width(self.n_rows, self.n_columns) < self.n_columns else self

    @property
    def span_unit(self) -> float:
        return float(np.sqrt(self.n_columns / self.spanned.n_columns))

    def restore(self, points: np.ndarray) -> np.ndarray:
        """Points among the `spanned` rows, in the table's own columns and units."""
        if self.spanned is not self:
            points = self._span.on_columns(dct(points, norm="ortho") * self.span_unit)
        return self.scaling.restore(points)

    @cached_property
    def _spanned(self) -> "TrainingSet":
        span, plane = self._span, self.principal(2).axes
        share, signs = len(span.variances) / self.n_columns, np.ones(len(span.variances))
        signs[: len(plane)] = np.copysign(1, np.sum(plane * span.axes(len(plane)), axis=1))
        principal = PrincipalAxes(idct(np.diag(signs), norm="ortho"), span.variances * share)
        return self._stand_in(idct(span.scores, norm="ortho") * np.sqrt(share), principal)

    def _stand_in(self, standard: np.ndarray, principal: PrincipalAxes) -> "TrainingSet":
        """The same rows on other columns, which need no scaling."""
        count, other = standard.shape[1], object.__new__(TrainingSet)
        other.scale, other.n_rows, other.is_sample, other.rows = self.scale, self.n_rows, self.is_sample, self.rows
        other.standard, other.n_columns, other._samples = np.ascontiguousarray(standard, np.float32), count, {}
        other.scaling = Scaling(np.zeros(count), np.ones(count), np.zeros(count), np.zeros(count))
        other._all_axes = other._leading_axes = principal
        return other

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

    @one_blas_thread()  # so that they round alike, whoever asks first
    def principal(self, count: int) -> PrincipalAxes:
        """The leading `count` principal axes of the standardised rows."""
        found = self._leading_axes if self.n_columns > WIDE and count <= LEADING_AXES else self._all_axes
        return PrincipalAxes(found.axes[:count], found.variances[:count])

    @cached_property
    def _span(self) -> Span:
        return Span(self.standard)

    @cached_property
    def _all_axes(self) -> PrincipalAxes:
        n_rows = len(self.standard)
        if n_rows < self.n_columns:
            return _tidied(self._span.axes(n_rows), self._span.variances)
        variances, axes = np.linalg.eigh(_products(self.standard) / n_rows)
        return _tidied(axes.T[::-1].copy(), variances[::-1])

    @cached_property
    def _leading_axes(self) -> PrincipalAxes:
        if len(self.standard) <= WIDE:
            return _tidied(self._span.axes(LEADING_AXES), self._span.variances[:LEADING_AXES])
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
    """Drop the axes that hold no variance, and point each of the others, in place, towards its largest entry."""
    rank = rank_of(variances)
    for axis in axes[:rank]:
        axis[0] += not axis.any()  # rows that are all alike still need an axis to lie on
        axis[:] = oriented(axis)
    return PrincipalAxes(axes[:rank], np.maximum(variances[:rank], 0))
