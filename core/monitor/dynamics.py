"""The model of rows in time order: how surprising the latest rows are, and where their level has gone."""

import numpy as np
from numba import float64
from scipy import fft

from core.compiled import kernel
from core.monitor.metric import Gaussian, Metric, row_dots
from core.monitor.ranges import Bounds, RelationBounds, Scale

SMOOTHING = 0.1
"""The weight of the newest row in a moving average."""

LEVEL_WEIGHT = 0.25
FEW_SWINGS = 12.0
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


class DynamicModel:
    """Fitted on `rows` of `X`, which are in time order and may skip stretches."""

    memory = 300  # rows after which a moving average has forgotten, to the last digit that matters

    def __init__(self, X: np.ndarray, rows: np.ndarray, fallback: Scale) -> None:
        self.scale = Scale.fit(X[rows], fallback)
        Z = self.scale(X[rows])
        gaussian = Gaussian.fit(Z, self.scale.flat)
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
        self.carry = 2 * (now * then).sum(axis=0) / np.maximum((now**2 + then**2).sum(axis=0), 1e-12)
        steps = Z - self.carry * before
        self.step_scale = Scale.fit(steps)
        surprises = Gaussian.fit(self.step_scale(steps), self.step_scale.flat)
        self.step_precision, self.relations = surprises.precision, RelationBounds.fit(surprises)

    def parts(self, X: np.ndarray) -> np.ndarray:
        """Each feature's part of each row's squared distance. No row depends on a later one."""
        Z, width = self.scale(X), X.shape[1]
        steps = Z.copy()
        steps[1:] -= self.carry * Z[:-1]
        steps[:1] = np.nan
        steps = self.step_precision.complete(self.step_scale(steps))
        pulls = self.step_precision(steps)
        parts = steps * pulls
        parts *= (_damping(parts.sum(axis=1) / width) / width)[:, None]
        _smooth(parts, 1 / width)
        self.relations.blame(steps, pulls, parts)

        Z = self.level_precision.complete(Z)
        self.bounds.blame(Z, parts)
        pulls = self.level_precision(Z)
        damping = np.sqrt(_damping(row_dots(Z, pulls) * SMOOTHING / width))[:, None]
        parts += LEVEL_WEIGHT / width * _smooth(Z * damping, 0.0) * _smooth(pulls * damping, 0.0)
        return parts


def _damping(loudness: np.ndarray) -> np.ndarray:
    return LOUDEST / np.maximum(loudness, LOUDEST)
