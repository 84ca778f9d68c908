"""Powers of a covariance matrix, without ever forming one for a wide table."""

from dataclasses import dataclass

import numpy as np

RIDGES = np.logspace(-4, 1, 11)
COMPLETION_STEPS = 12
REFITS_WITH_GAPS = 3


@dataclass(frozen=True)
class Metric:
    """The symmetric matrix diag(`diagonal`) + `left` @ `right`, or `left` alone where that is smaller."""

    left: np.ndarray
    right: np.ndarray | None = None
    diagonal: np.ndarray | None = None

    @classmethod
    def fit(cls, Z: np.ndarray, ridge: float | np.ndarray, power: float = 1.0) -> "Metric":
        """(C + diag(ridge))^−power, where C = ZᵀZ / n. A ridge for each column needs a power of 1."""
        ridge = np.broadcast_to(ridge, Z.shape[1])
        variances, axes = principal_axes(Z / np.sqrt(ridge))
        axes = axes * (ridge ** (-power / 2))[:, None]
        left, diagonal = axes * ((1 + variances) ** -power - 1), ridge**-power
        if Z.shape[1] > 2 * len(variances):
            return cls(left, axes.T.copy(), diagonal)
        return cls(left @ axes.T + np.diag(diagonal))

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.left if self.right is None else Z @ self.left @ self.right + Z * self.diagonal

    @property
    def own(self) -> np.ndarray:
        """The matrix's own diagonal."""
        return np.diag(self.left) if self.right is None else row_dots(self.left, self.right.T) + self.diagonal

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


def row_dots(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", A, B)


def principal_axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of ZᵀZ / n that are not zero, and their eigenvectors as columns."""
    wide = Z.shape[1] > len(Z)
    squares, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = squares > 1e-13 * squares.max(initial=0)
    squares, vectors = squares[kept], vectors[:, kept]
    return squares / len(Z), Z.T @ vectors / np.sqrt(squares) if wide else vectors


def best_ridge(Z: np.ndarray) -> tuple[float, np.ndarray]:
    """The ridge under which each centred row is likeliest given the others, and the rows' leverages under it."""
    n, width = Z.shape
    variances, axes = principal_axes(Z)
    widened = variances[:, None] + RIDGES
    leverages = np.minimum((1 + (Z @ axes) ** 2 @ (1 / widened)) / n, 1 - 1e-12)
    log_volume = np.log(widened).sum(axis=0) + (width - len(variances)) * np.log(RIDGES)
    # The median, since one row alone in a rare category would otherwise blunt every other relation.
    losses = log_volume + np.median(np.log1p(-leverages) + (n * leverages - 1) / (1 - leverages), axis=0)
    best = np.argmin(losses)
    return float(RIDGES[best]), leverages[:, best]


@dataclass(frozen=True)
class Gaussian:
    """A precision matrix, with what fitting it found out about the rows."""

    precision: Metric
    ridge: float
    rows: np.ndarray  # with their gaps completed
    pulls: np.ndarray  # precision @ row, each as if that row had been left out

    @classmethod
    def fit(cls, Z: np.ndarray, slack: float | np.ndarray = 0.0) -> "Gaussian":
        """`Z` is centred and about standardised. `slack` is variance to add to each column."""
        rows = np.nan_to_num(Z)
        for _ in range(1 + REFITS_WITH_GAPS * bool(np.isnan(Z).any())):
            fitted = rows
            ridge, leverages = best_ridge(fitted)
            precision = Metric.fit(fitted, ridge + slack)
            rows = precision.complete(Z)
        return cls(precision, ridge, rows, precision(rows) / (1 - leverages)[:, None])
