"""Nearest neighbours among a few thousand points, without a rows × rows matrix."""

import numpy as np
from numba import boolean, float32, int64

from core.compiled import kernel, read

NUDGE = 1e-5


@kernel(read(float32, 2), int64, float32[::1])
def square_distances(points: np.ndarray, i: int, squares: np.ndarray) -> None:
    """Fill `squares` with the squared distances from point i. Points are columns, so this is vectorised."""
    squares[:] = 0
    for k in range(len(points)):
        pinned = points[k, i]
        for j in range(len(squares)):
            offset = points[k, j] - pinned
            squares[j] += offset * offset


@kernel(read(float32, 2), read(float32, 2), int64, boolean)
def _nearest(rows: np.ndarray, points: np.ndarray, count: int, not_itself: bool) -> tuple[np.ndarray, np.ndarray]:
    nearest = np.zeros((len(rows), count), np.int64)
    least = np.full((len(rows), count), np.inf, np.float32)
    squares = np.empty(points.shape[1], np.float32)
    for i in range(len(rows)):
        squares[:] = 0
        for k in range(len(points)):
            pinned = rows[i, k]
            for j in range(len(squares)):
                offset = points[k, j] - pinned
                squares[j] += offset * offset
        worst = np.float32(np.inf)
        if not_itself:
            squares[i] = worst
        for j in range(len(squares)):
            if squares[j] < worst:
                place = count - 1
                while place > 0 and least[i, place - 1] > squares[j]:
                    least[i, place], nearest[i, place] = least[i, place - 1], nearest[i, place - 1]
                    place -= 1
                least[i, place], nearest[i, place] = squares[j], j
                worst = least[i, count - 1]
    return nearest, least


def as_columns(rows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rows.T, np.float32)


def nearest_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """The positions of each row's `count` nearest other rows (or all there are), nearest first."""
    return _nearest(np.ascontiguousarray(rows, np.float32), as_columns(rows), max(1, min(count, len(rows) - 1)), True)[
        0
    ]


def nearest_in_view(view: np.ndarray, count: int) -> np.ndarray:
    """As `nearest_rows`, but with ties broken at random: the order of a file often follows its classes."""
    centred = view - view.mean(axis=0)
    nudges = np.random.default_rng(0).standard_normal(view.shape)
    return nearest_rows(centred / (np.abs(centred).mean() or 1) + NUDGE * nudges, count)


def nearest_among(rows: np.ndarray, others: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of each row's `count` nearest `others`, nearest first, and their squared distances."""
    if rows.shape[1:] != others.shape[1:]:
        raise ValueError("rows can only be compared with others of the same length")
    return _nearest(np.ascontiguousarray(rows, np.float32), as_columns(others), min(count, len(others)), False)
