"""How interesting a two-dimensional view is, judged without labels."""

import numpy as np
from numba import float64, int64

from core.compiled import kernel, read
from core.projections.neighbours import nearest_rows
from core.projections.sphering import bulk, leading_components, whitening
from core.sampling import sample_rows
from core.training_set import TrainingSet

JUDGED_ROWS = 1_000
COMPONENTS = 24
NEIGHBOURS = 10
OUTER_SHARE = 0.025
FURTHEST = 3.0
"""The outermost rows are ignored and components cut off here, so that showing outliers earns little."""

VARIANCE_POWER = 0.2
SPLIT_WEIGHT = 0.6
GAUSSIAN_SHARPNESS = 0.9  # a little under that of the best cut through a bell curve

_ANGLES = np.linspace(0, np.pi, 12, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def whitened(view: np.ndarray) -> np.ndarray:
    centred = view - view.mean(axis=0)
    return centred @ whitening(centred)


@kernel(read(float64, 2), read(int64, 2))
def _unexplained(targets: np.ndarray, nearest: np.ndarray) -> float:
    """The variance of the targets that the mean of each row's neighbours leaves."""
    n_rows, count = nearest.shape
    guess, total = np.empty(targets.shape[1]), 0.0
    for i in range(n_rows):
        guess[:] = 0
        for neighbour in nearest[i]:
            for j in range(len(guess)):
                guess[j] += targets[neighbour, j]
        for j in range(len(guess)):
            total += (targets[i, j] - guess[j] / count) ** 2
    # The neighbours' own noise adds a part in `count` to the error of even a perfect guess.
    return total / n_rows / (1 + 1 / count)


@kernel(read(float64, 2))
def _best_cut(lines: np.ndarray) -> float:
    """Each line holds sorted values with mean 0 and variance 1."""
    best = 0.0
    for line in lines:
        below = 0.0
        for i in range(len(line) - 1):
            below += line[i] / len(line)
            share = (i + 1) / len(line)
            balance = share * (1 - share)
            sharpness = -np.log(1.02 - below**2 / balance)
            best = max(best, 4 * balance * (sharpness - GAUSSIAN_SHARPNESS))
    return best


def split(view: np.ndarray) -> float:
    """How cleanly a straight cut parts the bulk of the rows in two: about 0 for a bell curve, at most 3."""
    white = whitened(view[bulk(view, OUTER_SHARE)])
    return _best_cut(np.sort(DIRECTIONS @ white.T, axis=1))


class Interest:
    """How many of the table's principal components a row's place in the view predicts, plus `split`.

    Any plane predicts about two. One that parts groups or unfolds a curve also predicts others, because
    rows that are neighbours in it are alike in every way. It judges views of the rows in `standard`.
    """

    def __init__(self, training: TrainingSet) -> None:
        sample = training.standard[sample_rows(len(training.rows), JUDGED_ROWS)]
        sphered = leading_components(training, COMPONENTS).of(sample).astype(np.float64)
        inner = bulk(sphered, OUTER_SHARE)
        self.standard = sample[inner]
        # Minor components count for somewhat less, since they are more often noise.
        variances = training.principal(COMPONENTS).variances
        importance = (variances / variances[0]) ** VARIANCE_POWER
        self._targets = np.clip(whitened(sphered[inner]), -FURTHEST, FURTHEST) * np.sqrt(importance)
        self._variance = float(self._targets.var(axis=0).sum())

    def __call__(self, view: np.ndarray) -> float:
        unexplained = _unexplained(self._targets, nearest_rows(whitened(view), NEIGHBOURS))
        return self._variance - unexplained + SPLIT_WEIGHT * split(view)
