"""The model of independent rows: how far a row lies from the reference rows that are most like it."""

import numpy as np

from core.monitor.metric import Gaussian, Metric, row_dots
from core.monitor.ranges import Bounds, RelationBounds, Scale
from core.monitor.search import Anchors

ANCHOR_CELLS, FEWEST_ANCHORS, MOST_ANCHORS = 24_000, 256, 4096
"""Anchors times features is held about level, and with it the time that a row takes."""

KNEE = 2.0
"""Beyond this many mean deviations from the median, a feature counts by its logarithm."""

WHITENING = 0.15
"""Principal axes are divided by this power of their variance: 0 keeps the columns' scale, 0.5 spheres them."""


class NeighbourModel:
    """Fitted on `rows` of `X`, which come in random order. `overall` weighs in the Mahalanobis distance."""

    memory = 0

    def __init__(self, X: np.ndarray, rows: np.ndarray, fallback: Scale, overall: float) -> None:
        self.scale = Scale.fit(X[rows], fallback)
        gaussian = Gaussian.fit(self.scale(X[rows]), self.scale.flat)
        Z, self.precision = gaussian.rows, gaussian.precision
        self.bounds, self.relations = Bounds.fit(Z, self.scale.flat), RelationBounds.fit(gaussian)
        self.overall = overall / max(np.mean(row_dots(Z, gaussian.pulls)), 1.0)

        self.median = np.median(Z, axis=0)
        self.per_knee = 1 / (KNEE * np.where(self.scale.flat, 1, np.abs(Z - self.median).mean(axis=0)))
        tamed = self._tamed(Z)
        self.tamed_scale = Scale.fit(tamed)
        tamed = self.tamed_scale(tamed)
        self.whitening = Metric.fit(tamed, max(gaussian.ridge, 1e-3), WHITENING)
        points = self.whitening(tamed)
        self.per_size = 1 / max(2 * np.mean(row_dots(points, points)), 1.0)
        self.anchors = Anchors(points[: np.clip(ANCHOR_CELLS // Z.shape[1], FEWEST_ANCHORS, MOST_ANCHORS)])

    def _tamed(self, Z: np.ndarray) -> np.ndarray:
        return np.arcsinh((Z - self.median) * self.per_knee)

    def parts(self, X: np.ndarray) -> np.ndarray:
        """Each feature's part of each row's squared distance."""
        given = self.scale(X)
        Z = self.precision.complete(given)
        points = self.whitening(self.tamed_scale(self._tamed(Z)))
        parts = self.anchors.squared_offsets(points)
        parts *= self.per_size
        pulls = self.precision(Z)
        if self.overall:
            parts += self.overall * Z * pulls
        self.bounds.blame(Z, parts)
        self.relations.blame(Z, pulls, parts)
        if Z is not given:
            parts[np.isnan(given)] = 0
        return parts
