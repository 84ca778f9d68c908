"""Fitting a model to the reference, and scoring each of its rows by a model that never saw it."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from core.monitor.dynamics import DynamicModel
from core.monitor.neighbours import CleanModel, RowModel, UncleanModel
from core.monitor.ranges import Scale
from core.monitor.trimming import bulk_of_reference
from core.progress import Progress, in_parallel

FOLDS, FOLD_CELLS = (20, 10, 5), (200_000, 4_000_000)
"""Fewer folds from these sizes on. Their models see fewer rows, which errs towards fewer false alarms."""

FEWEST_STRETCHES, MOST_STRETCHES, STRETCH_ROWS = 5, 10, 100
WARM_UP_ROWS = 50
FITTED_CELLS, FEWEST_FITTED, MOST_FITTED = 1_000_000, 800, 20_000
CACHED_CELLS = 32_000

BOUNDS_SCATTER = 0.25
"""Where long tails cross the bounds in many normal rows, the excesses may scatter this much beside the distances.

Else they alone would set the limit, and a change throughout a wide row would pass under it.
"""


class Model(Protocol):
    memory: int  # how many earlier rows bear on a row

    def parts(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's part of each row's squared distance, and of its squared excess over the bounds."""


class Unvarying:
    """The model of a reference in which nothing varies."""

    memory = 0

    def parts(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(X.shape), np.zeros(X.shape)


@dataclass(frozen=True)
class Judge:
    """A model, and the weight of its bounds beside its distance."""

    model: Model
    bounds_weight: float

    @classmethod
    def fit(cls, model: Model, normal_terms: np.ndarray) -> "Judge":
        """`normal_terms` are those of held-out normal rows. At full weight, the bounds' unit is a typical row."""
        middle, high = np.quantile(normal_terms, [0.5, 0.9], axis=0)
        full, allowed, scatter = max(middle[0], 1.0), BOUNDS_SCATTER * (high[0] - middle[0]), high[1] - middle[1]
        return cls(model, float(allowed / scatter if full * scatter > allowed > 0 else full))

    def total(self, terms: np.ndarray) -> np.ndarray:
        return np.maximum(terms[:, 0] + self.bounds_weight * terms[:, 1], 0)

    def squares(self, X: np.ndarray) -> np.ndarray:
        return self.total(_terms(self.model, X))

    def parts(self, X: np.ndarray) -> np.ndarray:
        """Each feature's part of `squares`."""
        parts, excess = self.model.parts(X)
        return parts + self.bounds_weight * excess


def _terms(model: Model, X: np.ndarray) -> np.ndarray:
    """Rows × the sums of the model's two kinds of parts, worked out in blocks that fit the processor's cache."""
    terms, size = np.empty((len(X), 2)), max(CACHED_CELLS // max(X.shape[1], 1), 128, 10 * model.memory)
    for start in range(0, len(X), size):
        past = min(model.memory, start)
        for kind, parts in enumerate(model.parts(X[start - past : start + size])):
            terms[start : start + size, kind] = np.einsum("ij->i", parts[past:])
    return terms


def learn(
    X: np.ndarray, usable: np.ndarray, ordered: bool, clean: bool, rng: np.random.RandomState, progress: Progress
) -> tuple[Judge, np.ndarray]:
    """The model of the `usable` rows, and every row's held-out squared distance."""
    X, (n, width) = np.ascontiguousarray(X), X.shape
    if not width:
        return Judge(Unvarying(), 1.0), np.zeros(n)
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

    model, terms = (_in_time_order if ordered else _in_folds)(X, rows, normal, whole, clean, progress)
    judge = Judge.fit(model, terms[usable & normal])
    return judge, judge.total(terms)


def _in_folds(
    X: np.ndarray, rows: np.ndarray, normal: np.ndarray, whole: Scale, clean: bool, progress: Progress
) -> tuple[Model, np.ndarray]:
    n, width = X.shape

    def fitted(rows: np.ndarray, like: RowModel | None = None) -> RowModel:
        return CleanModel(X[rows], whole, like) if clean else UncleanModel(X[rows], normal[rows], whole, like)

    model, count = fitted(rows), FOLDS[bisect(FOLD_CELLS, len(rows) * width)]
    folds, terms = np.arange(n) % count, np.empty((n, 2))
    folds[rows] = np.arange(len(rows)) % count

    def held_out(fold: int) -> None:
        terms[folds == fold] = _terms(fitted(rows[folds[rows] != fold], model), X[folds == fold])

    in_parallel(held_out, list(np.unique(folds)), progress, len(rows) * width)
    return model, terms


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
        return _terms(others, shown)[start - stop :]

    return model, np.concatenate(in_parallel(held_out, list(pairwise(ends)), progress, len(rows) * X.shape[1]))
