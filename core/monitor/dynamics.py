"""The model of rows in time order: how odd the latest values and steps are, and where their level has gone."""

import numpy as np
from numba import float64
from scipy import fft

from core.compiled import kernel
from core.monitor.metric import Gaussian, Metric, row_dots
from core.monitor.ranges import Bounds, RelationBounds, Scale

SMOOTHING = 0.1
"""The weight of the newest row in a moving average."""

SURPRISE_WEIGHT, LEVEL_WEIGHT = 0.5, 0.5
FEW_SWINGS = 14.0
"""A feature with fewer independent values than this in the reference has not shown its range."""

LOUDEST = 20.0
"""A row enters the averages as at most this many typical ones, so that a glitch is soon forgotten."""

SERIES_CELLS = 200_000


def independent_values(series: np.ndarray) -> np.ndarray:
    """How many independent values each column is worth: n / (1 + 2 Σ ρₖ), summed while ρₖ is positive."""
    n = len(series)
    length = fft.next_fast_len(2 * n, real=True)
    power = np.abs(fft.rfft(series - series.mean(axis=0), length, axis=0)) ** 2
    covariances = fft.irfft(power, length, axis=0)[:n]
    correlations = covariances[1:] / np.maximum(covariances[0], 1e-12)
    return n / (1 + 2 * np.sum(correlations * np.cumprod(correlations > 0, axis=0), axis=0))


@kernel(float64[:, ::1], float64)
def _smooth(series: np.ndarray, start: float) -> np.ndarray:
    """The moving average, in place."""
    average = np.full(series.shape[1], start)
    for i in range(len(series)):
        for j in range(len(average)):
            average[j] += SMOOTHING * (series[i, j] - average[j])
            series[i, j] = average[j]
    return series


class Steps:
    """What is left of each row once `carry` times the row before is taken away."""

    def __init__(self, Z: np.ndarray, before: np.ndarray, carry: np.ndarray, ridge: float | None) -> None:
        self.carry = carry
        steps = self._between(before, Z)
        self.scale = Scale.fit(steps, standard=True)
        gaussian = Gaussian.fit(self.scale(steps), self.scale.flat, ridge)
        self.ridge: float = gaussian.ridge
        self.precision, self.relations = gaussian.precision, RelationBounds.fit(gaussian)

    def _between(self, before: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return Z - np.where(self.carry != 0, self.carry * before, 0)

    def blame(self, Z: np.ndarray, before: np.ndarray, weight: float, parts: np.ndarray, excess: np.ndarray) -> None:
        """Add to `parts` the moving average of the steps' squared Mahalanobis distance, and to `excess` any leap."""
        steps, width = self.precision.complete(self.scale(self._between(before, Z))), Z.shape[1]
        pulls = self.precision(steps)
        own = steps * pulls
        own *= (weight / width * _damping(row_dots(steps, pulls) / width))[:, None]
        parts += _smooth(own, weight / width)
        self.relations.blame(steps, pulls, excess)


class DynamicModel:
    """Fitted on `rows` of `X`, which are in time order and may skip stretches.

    It takes the ridges of a model that it is to be `like`, since others would put its distances on another scale.
    """

    memory = 300  # rows after which a moving average has forgotten, to the last digit that matters

    def __init__(self, X: np.ndarray, rows: np.ndarray, fallback: Scale, like: "DynamicModel | None" = None) -> None:
        self.scale = Scale.fit(X[rows], fallback)
        Z = self.scale(X[rows])
        gaussian = Gaussian.fit(Z, self.scale.flat, like.ridge if like else None)
        self.ridge: float = gaussian.ridge
        every = 1 + len(Z) // max(SERIES_CELLS // Z.shape[1], 500)
        drift = (FEW_SWINGS / independent_values(gaussian.rows[::every])) ** 4
        # So few rows cannot tell a slow feature from a fast one.
        slack = self.scale.flat + drift * min(1.0, (len(Z) / (4 * FEW_SWINGS)) ** 4)
        self.bounds = Bounds.fit(gaussian.rows, slack)

        # The level varies at least as much as that of independent rows, which steadies its covariance.
        levels = np.vstack([_smooth(gaussian.rows.copy(), 0.0), np.sqrt(SMOOTHING / 2) * gaussian.rows])
        self.level_precision = Metric.fit(levels * np.sqrt(2), gaussian.ridge * SMOOTHING + slack)

        before = self.scale(X[np.maximum(rows - 1, 0)])
        paired = np.isfinite(Z + before)
        now, then = np.where(paired, Z, 0), np.where(paired, before, 0)
        carry = 2 * (now * then).sum(axis=0) / np.maximum((now**2 + then**2).sum(axis=0), 1e-12)
        self.surprises: Steps = Steps(Z, before, carry, like.surprises.ridge if like else None)
        # Only the steps of a slow feature say anything, so they stand in for its values.
        slow_carry = np.where(slack > 0.01, carry * slack / (1 + slack), 0)
        self.values: Steps = Steps(Z, before, slow_carry, like.values.ridge if like else None)

    def parts(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """No row depends on a later one."""
        Z, width, parts, excess = self.scale(X), X.shape[1], np.zeros(X.shape), np.zeros(X.shape)
        before = np.vstack([np.full_like(Z[:1], np.nan), Z[:-1]])
        self.values.blame(Z, before, 1.0, parts, excess)
        self.surprises.blame(Z, before, SURPRISE_WEIGHT, parts, excess)

        Z = self.level_precision.complete(Z)
        self.bounds.blame(Z, excess)
        pulls = self.level_precision(Z)
        damping = np.sqrt(_damping(row_dots(Z, pulls) * SMOOTHING / width))[:, None]
        parts += LEVEL_WEIGHT / width * _smooth(Z * damping, 0.0) * _smooth(pulls * damping, 0.0)
        return parts, excess


def _damping(loudness: np.ndarray) -> np.ndarray:
    return LOUDEST / np.maximum(loudness, LOUDEST)
