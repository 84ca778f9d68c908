"""Powers of a covariance matrix, without ever forming one for a wide table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

RIDGES = np.logspace(-4, 1, 11)
COMPLETION_STEPS = 12
REFITS_WITH_GAPS = 3


class Metric(ABC):
    """A symmetric matrix."""

    @staticmethod
    def fit(Z: np.ndarray, ridge: float | np.ndarray, power: float = 1.0) -> "Metric":
        """(C + diag(ridge))^−power, where C = ZᵀZ / n. A ridge for each column needs a power of 1."""
        ridge = np.broadcast_to(ridge, Z.shape[1])
        return Covariance(Z / np.sqrt(ridge)).inverse(1.0, ridge ** (-power / 2), power)

    @abstractmethod
    def __call__(self, Z: np.ndarray) -> np.ndarray:
        """Z times the matrix."""

    @property
    @abstractmethod
    def own(self) -> np.ndarray:
        """The matrix's own diagonal."""

    def complete(self, Z: np.ndarray) -> np.ndarray:
        """`Z` with each gap at its likeliest value given the row's others, found by conjugate gradients."""
        gaps = np.isnan(Z)
        if not gaps.any():
            return Z
        rows = gaps.any(axis=1)
        Z = np.where(gaps, 0.0, Z)
        some, gaps = Z[rows], gaps[rows]
        direction = residual = -self(some) * gaps
        size = row_dots(residual, residual)
        for _ in range(min(COMPLETION_STEPS, gaps.sum(axis=1).max())):
            bent = self(direction) * gaps
            step = (size / (row_dots(direction, bent) + 1e-30))[:, None]
            some += step * direction
            residual = residual - step * bent
            size, before = row_dots(residual, residual), size
            direction = residual + (size / (before + 1e-30))[:, None] * direction
        Z[rows] = some
        return Z


@dataclass(frozen=True)
class _Whole(Metric):
    matrix: np.ndarray

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.matrix

    @property
    def own(self) -> np.ndarray:
        return np.diag(self.matrix)


@dataclass(frozen=True)
class _ThroughRows(Metric):
    """S · (I + `rows`ᵀ · `core` · `rows`) · S, where S = diag(`sides`)."""

    rows: np.ndarray
    core: np.ndarray
    sides: np.ndarray

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        Z = Z * self.sides
        Z += Z @ self.rows.T @ self.core @ self.rows
        Z *= self.sides
        return Z

    @property
    def own(self) -> np.ndarray:
        return self.sides**2 * (1 + column_dots(self.core @ self.rows, self.rows))


def row_dots(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", A, B)


def column_dots(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return row_dots(A.T, B.T)


class Covariance:
    """C = ZᵀZ / n, decomposed through ZZᵀ where that is the smaller matrix."""

    def __init__(self, Z: np.ndarray) -> None:
        self._Z, self._wide = Z, Z.shape[1] > len(Z)
        squares, vectors = np.linalg.eigh(Z @ Z.T if self._wide else Z.T @ Z)
        kept = squares > 1e-13 * squares.max(initial=0)
        self._squares, self._vectors = squares[kept], vectors[:, kept]

    def inverse(self, ridge: float, sides: np.ndarray, power: float = 1.0) -> Metric:
        """S · (C + ridge · I)^−power · S, where S = diag(`sides`)."""
        (n, width), sides = self._Z.shape, sides * ridge ** (-power / 2)
        changes = np.expm1(-power * np.log1p(self._squares / (n * ridge)))
        core = self._vectors * (changes / self._squares if self._wide else changes) @ self._vectors.T
        if width > 2 * n:
            return _ThroughRows(self._Z, core, sides)
        change = self._Z.T @ core @ self._Z if self._wide else core
        return _Whole((np.eye(width) + change) * np.outer(sides, sides))

    def best_ridge(self, ridges: np.ndarray) -> tuple[float, np.ndarray]:
        """The ridge under which each centred row is likeliest given the others, and the rows' leverages under it."""
        n, width = self._Z.shape
        scores = self._vectors * np.sqrt(self._squares) if self._wide else self._Z @ self._vectors
        widened = self._squares[:, None] / n + ridges
        leverages = np.minimum((1 + scores**2 @ (1 / widened)) / n, 1 - 1e-12)
        log_volume = np.log(widened).sum(axis=0) + (width - len(widened)) * np.log(ridges)
        # The median, since one row alone in a rare category would otherwise blunt every other relation.
        losses = log_volume + np.median(np.log1p(-leverages) + (n * leverages - 1) / (1 - leverages), axis=0)
        best = np.argmin(losses)
        return float(ridges[best]), leverages[:, best]


@dataclass(frozen=True)
class Gaussian:
    """A precision matrix, with what fitting it found out about the rows."""

    precision: Metric
    ridge: float
    rows: np.ndarray  # with their gaps completed
    pulls: np.ndarray  # precision @ row, each as if that row had been left out

    @classmethod
    def fit(cls, Z: np.ndarray, flat: np.ndarray, given: float | None = None) -> "Gaussian":
        """`Z` is centred and about standardised. Its `flat` columns, which are all 0, get a variance of 1.

        The ridge is chosen, unless it is `given`.
        """
        has_gaps = bool(np.isnan(Z).any())
        rows = np.nan_to_num(Z) if has_gaps else Z
        for _ in range(1 + REFITS_WITH_GAPS * has_gaps):
            covariance = Covariance(rows)
            ridge, leverages = covariance.best_ridge(RIDGES if given is None else np.array([given]))
            precision = covariance.inverse(ridge, np.sqrt(ridge / (ridge + flat)))
            rows = precision.complete(Z)
        pulls = precision(rows)
        pulls /= 1 - leverages[:, None]
        return cls(precision, ridge, rows, pulls)
