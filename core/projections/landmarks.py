"""Placing any row in an embedding, by the embedded rows that it is most like."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
from numba import float32, float64, int64

from core.compiled import kernel, read
from core.projections.linear import project
from core.projections.neighbours import nearest_among
from core.sampling import sample_rows
from core.scaling import LARGEST_STANDARD_VALUE, Scaling, with_columns
from core.training_set import LEADING_AXES, TrainingSet

NEIGHBOURS = 8
ROUNDS = 4
K_MEANS_ROUNDS = 6
TEAR = 3.0
"""Neighbours further apart in the view than this many times the usual are taken to be torn apart."""

BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Landmarks:
    """What was embedded, as `scores` on the leading principal `axes`, which is how an embedding sees rows."""

    axes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, training: TrainingSet, standard: np.ndarray) -> Self:
        axes = training.principal(LEADING_AXES).axes
        return cls(axes, _scores(standard, axes))

    def place(self, X: np.ndarray, scaling: Scaling, embedding: np.ndarray) -> np.ndarray:
        """The view of any rows. A landmark lands on its own place in `embedding`."""
        embedding = np.ascontiguousarray(embedding, np.float64)
        distinct = np.unique(embedding, axis=0)
        spacing = float(np.sqrt(np.median(nearest_among(distinct, distinct, NEIGHBOURS)[1][:, -1])))
        view = np.empty((len(X), embedding.shape[1]))
        for rows, standard in _blocks(X, scaling):
            nearest, squares = nearest_among(_scores(standard, self.axes), self.scores, NEIGHBOURS)
            view[rows] = _blend(embedding, nearest, squares, spacing or 1.0)
        return view

    def errors(self, X: np.ndarray, scaling: Scaling) -> np.ndarray:
        errors = np.empty(len(X))
        for rows, standard in _blocks(X, scaling):
            errors[rows] = self.distances(standard)
        return errors

    def distances(self, standard: np.ndarray) -> np.ndarray:
        """How far each row is from the last of its nearest landmarks, counting what the axes leave out."""
        scores = _scores(standard, self.axes)
        left_out = np.sum((standard - scores @ self.axes) ** 2, axis=1)
        return np.sqrt(nearest_among(scores, self.scores, NEIGHBOURS)[1][:, -1] + left_out)


def summary(training: TrainingSet, count: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `count` standardised rows that stand for all, and the position of the training row nearest to each.

    In a larger table they are the centres of k-means, which are far less noisy than as many single rows.
    """
    if len(training.standard) <= count:
        return training.standard, np.arange(len(training.standard))
    axes = training.principal(LEADING_AXES).axes
    scores = _scores(training.standard, axes)
    centres = np.unique(scores[sample_rows(len(scores), count)], axis=0)
    for _ in range(K_MEANS_ROUNDS):
        nearest, squares = nearest_among(scores, centres, 1)
        _, cells, sizes = np.unique(nearest[:, 0], return_inverse=True, return_counts=True)
        centres = np.column_stack([np.bincount(cells, axis) / sizes for axis in scores.T])
    typical = np.lexsort((squares[:, 0], cells))[np.cumsum(sizes) - sizes]
    order = np.argsort(typical)
    return centres[order] @ axes, typical[order]


def _blocks(X: np.ndarray, scaling: Scaling) -> Iterator[tuple[slice, np.ndarray]]:
    X = with_columns(X, len(scaling.centre))
    size = max(1, BLOCK_CELLS // X.shape[1])
    for start in range(0, len(X), size):
        yield slice(start, start + size), scaling.standardise(X[start : start + size])


def _scores(standard: np.ndarray, axes: np.ndarray) -> np.ndarray:
    # Row by row, unlike a matrix product, so that equal rows get equal scores wherever they stand.
    scores = project(standard, np.zeros(standard.shape[1]), axes)
    return scores.clip(-LARGEST_STANDARD_VALUE, LARGEST_STANDARD_VALUE).astype(np.float32)


@numba.njit(inline="always")
def _closeness(first: np.ndarray, second: np.ndarray, spacing: float) -> float:
    square = 0.0
    for j in range(len(first)):
        square += (first[j] - second[j]) ** 2
    return 1 / (1 + square / (TEAR * spacing) ** 2) ** 2


@kernel(read(float64, 2), read(int64, 2), read(float32, 2), float64)
def _blend(embedding: np.ndarray, nearest: np.ndarray, squares: np.ndarray, spacing: float) -> np.ndarray:
    """A mean of the neighbours' places, weighted by their distance in the table to the power −4.

    Where an embedding has torn neighbours apart, their plain mean would lie in the empty space between two
    clumps. So the row starts at the best supported neighbour, and those far from it in the view lose their say.
    """
    n_rows, count = nearest.shape
    view = np.empty((n_rows, embedding.shape[1]))
    likeness, total = np.empty(count), np.empty(embedding.shape[1])
    for i in range(n_rows):
        place = view[i]
        for k in range(count):
            likeness[k] = ((squares[i, 0] + 1e-20) / (squares[i, k] + 1e-20)) ** 2
        best, most = 0, -1.0
        for k in range(count):
            support = 0.0
            for other in range(count):
                support += likeness[other] * _closeness(embedding[nearest[i, k]], embedding[nearest[i, other]], spacing)
            if support > most:
                best, most = k, support
        place[:] = embedding[nearest[i, best]]
        for _ in range(ROUNDS):
            total[:], weights = 0.0, 0.0
            for k in range(count):
                neighbour = embedding[nearest[i, k]]
                weight = likeness[k] * _closeness(place, neighbour, spacing)
                weights += weight
                for j in range(len(place)):
                    total[j] += weight * neighbour[j]
            for j in range(len(place)):
                place[j] = total[j] / weights
    return view
