"""Fitting a model to the reference, and scoring each of its rows by a model that never saw it."""

from itertools import pairwise
from typing import Protocol

import numpy as np

from core.monitor.dynamics import DynamicModel
from core.monitor.neighbours import CleanModel, UncleanModel
from core.monitor.ranges import Scale
from core.monitor.trimming import bulk

FOLDS, FOLDS_OF_LARGE, LARGE_CELLS = 20, 10, 200_000
FEWEST_STRETCHES, MOST_STRETCHES, STRETCH_ROWS = 5, 10, 100
FITTED_CELLS, FEWEST_FITTED, MOST_FITTED = 1_000_000, 800, 20_000
CACHED_CELLS = 32_000


class Model(Protocol):
    memory: int  # how many earlier rows bear on a row

    def parts(self, X: np.ndarray) -> np.ndarray: ...


class Unvarying:
    """The model of a reference in which nothing varies."""

    memory = 0

    def parts(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(X.shape)


def squared_distances(model: Model, X: np.ndarray) -> np.ndarray:
    """Worked out in blocks that fit the processor's cache."""
    squares, size = np.empty(len(X)), max(CACHED_CELLS // max(X.shape[1], 1), 128, 10 * model.memory)
    for start in range(0, len(X), size):
        past = min(model.memory, start)
        squares[start : start + size] = np.einsum("ij->i", model.parts(X[start - past : start + size])[past:])
    return np.maximum(squares, 0)


def learn(
    X: np.ndarray, usable: np.ndarray, ordered: bool, clean: bool, rng: np.random.RandomState
) -> tuple[Model, np.ndarray]:
    """The model of the `usable` rows, and every row's held-out squared distance."""
    n, width = X.shape
    if not width:
        return Unvarying(), np.zeros(n)
    rows = np.flatnonzero(usable)
    most = int(np.clip(FITTED_CELLS // width, FEWEST_FITTED, MOST_FITTED))
    if ordered:
        turn = rng.permutation(n // STRETCH_ROWS + 1)[rows // STRETCH_ROWS]
        rows = np.sort(rows[np.argsort(turn, kind="stable")[:most]])
    else:
        rows = rng.permutation(rows)[:most]
    whole = Scale.fit(X[rows])
    # A feature that varies only in rows outside the sample still needs its scale.
    for j in np.flatnonzero(whole.flat):
        whole.spread[j] = Scale.fit(X[:, [j]]).spread[0]
    normal = np.ones(n, bool)
    if not clean:
        normal[rows] = bulk(X[rows], ordered)

    def fitted(rows: np.ndarray) -> Model:
        kept = normal[rows]
        if ordered:
            return DynamicModel(X, rows[kept], whole)
        return CleanModel(X[rows], whole) if clean else UncleanModel(X[rows], kept, whole)

    squares = np.empty(n)
    if ordered:  # whole stretches, since a row's neighbours in time give it away
        count = np.clip(len(rows) // (2 * STRETCH_ROWS), FEWEST_STRETCHES, MOST_STRETCHES)
        for start, stop in pairwise(np.unique([0, *rows[np.arange(1, count) * len(rows) // count], n])):
            model = fitted(rows[(rows < start) | (rows >= stop)])
            past = min(start, model.memory)
            squares[start:stop] = squared_distances(model, X[start - past : stop])[past:]
    else:
        count = FOLDS if len(rows) * width < LARGE_CELLS else FOLDS_OF_LARGE
        folds = np.arange(n) % count
        folds[rows] = np.arange(len(rows)) % count
        for fold in np.unique(folds):
            squares[folds == fold] = squared_distances(fitted(rows[folds[rows] != fold]), X[folds == fold])
    return fitted(rows), squares
