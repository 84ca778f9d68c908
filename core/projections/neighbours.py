"""Nearest neighbours among a few thousand points, without a rows × rows matrix."""

import numpy as np
from numba import float32, int64

from core.compiled import kernel, read


@kernel(read(float32, 2), int64, float32[::1])
def square_distances(points: np.ndarray, i: int, squares: np.ndarray) -> None:
    """Fill `squares` with the squared distances from point i. Points are columns, so this is vectorised."""
    squares[:] = 0
    for k in range(len(points)):
        pinned = points[k, i]
        for j in range(len(squares)):
            offset = points[k, j] - pinned
            squares[j] += offset * offset


@kernel(read(float32, 2), int64)
def _nearest(points: np.ndarray, count: int) -> np.ndarray:
    n_points = points.shape[1]
    nearest = np.zeros((n_points, count), np.int64)
    squares, best = np.empty(n_points, np.float32), np.empty(count, np.float32)
    for i in range(n_points):
        square_distances(points, i, squares)
        squares[i] = best[:] = worst = np.float32(np.inf)
        for j in range(n_points):
            if squares[j] < worst:
                place = count - 1
                while place > 0 and best[place - 1] > squares[j]:
                    best[place], nearest[i, place] = best[place - 1], nearest[i, place - 1]
                    place -= 1
                best[place], nearest[i, place] = squares[j], j
                worst = best[count - 1]
    return nearest


def as_columns(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows.T, np.float32)


def nearest_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """The positions of each row's `count` nearest other rows (or all there are), nearest first."""
    return _nearest(as_columns(rows), max(1, min(count, len(rows) - 1)))
