"""How interesting a two-dimensional view is, judged without labels."""

import numpy as np
from numba import float64, int64

from core.compiled import kernel, read
from core.projections.framing import frame_of
from core.projections.neighbours import nearest_rows
from core.projections.sphering import bulk, leading_components, whitening
from core.training_set import TrainingSet

JUDGED_ROWS = 1_000
COMPONENTS = 24
NEIGHBOURS = 10
OUTER_SHARE = 0.025
FURTHEST = 3.0
"""The outermost rows are ignored and components cut off here, so that showing outliers earns little."""

MARKER = 0.004  # as a share of the frame
TELLING_SHARE = 0.5
"""A view that explains more than this share of a two-valued column's variance shows its values apart."""

VARIANCE_POWER = 0.1
SPLIT_WEIGHT = 0.7
TAIL_WEIGHT = 0.8
GAUSSIAN_KURTOSIS = 8  # the mean of r⁴ in two dimensions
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


class Canvas:
    """Shows views of the rows in `standard` as they will be drawn."""

    def __init__(self, standard: np.ndarray) -> None:
        self.standard = standard
        self._blur = MARKER * np.random.default_rng(0).standard_normal((len(standard), 2))
        low, high = standard.min(axis=0), standard.max(axis=0)
        columns = standard[:, ((standard == low) | (standard == high)).all(axis=0) & (low < high)]
        self._two_valued = (columns - columns.mean(axis=0)) / columns.std(axis=0)

    def draw(self, weights: np.ndarray) -> np.ndarray:
        """The view within its frame, where rows that lie closer than a marker's width cannot be told apart."""
        view = (self.standard @ weights.T.astype(np.float32)).astype(np.float64)
        low, high = frame_of(view)
        return view.clip(low, high) + (high - low) * self._blur

    def splitting_columns(self, white: np.ndarray) -> np.ndarray:
        """For each column with two values, whether a whitened view falls apart along it."""
        return np.sum((self._two_valued.T @ white.astype(np.float32) / len(white)) ** 2, axis=1) > TELLING_SHARE


class Interest:
    """How many of the table's principal components a row's place in the view predicts, plus `split`.

    Any plane predicts about two. One that parts groups or unfolds a curve also predicts others, because
    rows that are neighbours in it are alike in every way. Long tails, which crowd the other rows into a
    corner of the frame, count against a view.
    """

    def __init__(
        self, training: TrainingSet, variance_power: float = VARIANCE_POWER, tail_weight: float = TAIL_WEIGHT
    ) -> None:
        self._tail_weight = tail_weight
        sample = training.sample(JUDGED_ROWS)
        sphered = leading_components(training, COMPONENTS).of(sample).astype(np.float64)
        inner = bulk(sphered, OUTER_SHARE)
        self.canvas = Canvas(sample[inner])
        # Minor components count for somewhat less, since they are more often noise.
        variances = training.principal(COMPONENTS).variances
        importance = (variances / variances[0]) ** variance_power
        self._targets = np.clip(whitened(sphered[inner]), -FURTHEST, FURTHEST) * np.sqrt(importance)
        self._variance = float(self._targets.var(axis=0).sum())

    def __call__(self, weights: np.ndarray) -> float:
        """The interest of the view that two rows of `weights` on the standardised columns give."""
        white = whitened(self.canvas.draw(weights))
        unexplained = _unexplained(self._targets, nearest_rows(white, NEIGHBOURS))
        tails = np.log(max(np.mean(np.sum(white**2, axis=1) ** 2), 1) / GAUSSIAN_KURTOSIS)
        return float(self._variance - unexplained + SPLIT_WEIGHT * split(white) - self._tail_weight * tails)
