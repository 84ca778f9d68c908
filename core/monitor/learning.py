"""Fitting a model to the reference, and scoring each of its rows by a model that never saw it."""

from bisect import bisect
from itertools import pairwise
from typing import Protocol

import numpy as np

from core.monitor.dynamics import DynamicModel
from core.monitor.neighbours import CleanModel, UncleanModel
from core.monitor.ranges import Scale
from core.monitor.trimming import bulk_of_reference
from core.progress import Progress, in_parallel

FOLDS, FOLD_CELLS = (20, 10, 5), (200_000, 4_000_000)
"""Fewer folds from these sizes on. Their models see fewer rows, which errs towards fewer false alarms."""

FEWEST_STRETCHES, MOST_STRETCHES, STRETCH_ROWS = 5, 10, 100
NO_FOLD = -1
WARM_UP_ROWS = 50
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
    X: np.ndarray, usable: np.ndarray, ordered: bool, clean: bool, rng: np.random.RandomState, progress: Progress
) -> tuple[Model, np.ndarray]:
    """The model of the `usable` rows, and every row's held-out squared distance."""
    X, (n, width) = np.ascontiguousarray(X), X.shape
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
        normal[rows] = bulk_of_reference(X[rows], ordered)

    if ordered:
        return _in_time_order(X, rows, normal, whole, clean, progress)

    def fitted(rows: np.ndarray) -> Model:
        return CleanModel(X[rows], whole) if clean else UncleanModel(X[rows], normal[rows], whole)

    count = FOLDS[bisect(FOLD_CELLS, len(rows) * width)]
    folds, squares = np.arange(n) % count, np.empty(n)
    folds[rows] = np.arange(len(rows)) % count

    def without(fold: int) -> Model | None:
        model = fitted(rows[folds[rows] != fold])
        squares[folds == fold] = squared_distances(model, X[folds == fold])
        return model if fold == NO_FOLD else None

    [model] = filter(None, in_parallel(without, [NO_FOLD, *np.unique(folds)], progress, len(rows) * width))
    return model, squares


def _in_time_order(
    X: np.ndarray, rows: np.ndarray, normal: np.ndarray, whole: Scale, clean: bool, progress: Progress
) -> tuple[Model, np.ndarray]:
    """Whole stretches are held out, since a row's neighbours in time give it away."""
    count = np.clip(len(rows) // (2 * STRETCH_ROWS), FEWEST_STRETCHES, MOST_STRETCHES)
    ends = np.unique([0, *rows[np.arange(1, count) * len(rows) // count], len(X)])
    learnt = rows[normal[rows]]
    model = DynamicModel(X, learnt, whole)

    def held_out(stretch: tuple[int, int]) -> np.ndarray:
        start, stop = stretch
        others = DynamicModel(X, learnt[(learnt < start) | (learnt >= stop)], whole, like=model)
        # That model has seen the rows before, so a short stretch would keep the low averages that they leave.
        # Its own mirror image stands in for them, unless it may hold a fault, which would show before it began.
        if clean and stop - start < STRETCH_ROWS:
            shown = X[np.pad(np.arange(start, stop), (WARM_UP_ROWS, 0), "reflect")]
        else:
            shown = X[max(0, start - model.memory) : stop]
        return squared_distances(others, shown)[start - stop :]

    return model, np.concatenate(in_parallel(held_out, list(pairwise(ends)), progress, len(rows) * X.shape[1]))
