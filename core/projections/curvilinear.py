"""Curvilinear component analysis: keep the distances that are short in the view."""

import numpy as np
from numba import float32, int64

from core.compiled import kernel, read
from core.progress import Progress
from core.projections.neighbours import as_columns, square_distances

FIRST_RATE, LAST_RATE = 0.5, 0.005
FIRST_REACH = 3.0  # times the largest standard deviation
LAST_REACH = 0.01
STRETCHES = 50


@kernel(float32[:, ::1], read(float32, 2), read(int64, 1), read(float32, 1), read(float32, 1))
def unfold(Y: np.ndarray, X: np.ndarray, order: np.ndarray, rates: np.ndarray, reaches: np.ndarray) -> None:
    """For each i in `order`, and all j: y_j += a · exp(−Y_ij/λ) · (X_ij/Y_ij − 1) · (y_j − y_i).

    X and Y hold one row of the table per column, so that the loops over j are vectorised.
    """
    n_rows = X.shape[1]
    apart, shown = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    for step, i in enumerate(order):
        square_distances(X, i, apart)
        square_distances(Y, i, shown)
        for j in range(n_rows):
            distance = max(np.sqrt(shown[j]), np.float32(1e-12))
            stretch = np.sqrt(apart[j]) / distance - np.float32(1)
            shown[j] = rates[step] * np.exp(-distance / reaches[step]) * stretch
        for k in range(len(Y)):
            pinned = Y[k, i]
            for j in range(n_rows):
                Y[k, j] += shown[j] * (Y[k, j] - pinned)


def curvilinear_components(
    rows: np.ndarray, start: np.ndarray, n_steps: int, seed: int, progress: Progress
) -> np.ndarray:
    """The view of `rows` that unfolds from `start`, while the rate and the reach fall geometrically."""
    X, Y = as_columns(rows), as_columns(start).copy()
    order = np.random.default_rng(seed).integers(len(rows), size=n_steps)
    rates = np.geomspace(FIRST_RATE, LAST_RATE, n_steps, dtype=np.float32)
    widest = max(FIRST_REACH * float(rows.std(axis=0).max()), LAST_REACH)
    reaches = np.geomspace(widest, LAST_REACH, n_steps, dtype=np.float32)
    for done, steps in enumerate(np.array_split(np.arange(n_steps), STRETCHES), 1):
        unfold(Y, X, order[steps], rates[steps], reaches[steps])
        progress(done / STRETCHES)
    return Y.T
