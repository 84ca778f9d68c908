"""The model of independent rows: how far a row lies from the reference rows that are most like it."""

import numpy as np
from numba import float32, float64, int32

from core.compiled import kernel, read
from core.monitor.metric import Gaussian, Metric, row_dots
from core.monitor.ranges import Bounds, RelationBounds, Scale

PANELS = 8
"""Anchors are dealt into this many panels. The nearest of each is a neighbour, which needs no sorting."""

ANCHOR_CELLS, FEWEST_ANCHORS, MOST_ANCHORS = 24_000, 704, 4096
KNEE = 4.0
"""Beyond this many mean deviations from the median, a feature counts by its logarithm."""

WHITENING = 0.2
"""Principal axes are divided by this power of their variance: 0 keeps the columns' scale, 0.5 spheres them."""

SEARCH_ROWS = 128
SAME_ROW = 1e-16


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
        self.anchors = points[: np.clip(ANCHOR_CELLS // Z.shape[1], FEWEST_ANCHORS, MOST_ANCHORS)].copy()
        # The nearest anchor a to a point x has the least |a|² − 2 a·x, which one matrix product gives.
        self.search = np.column_stack([-2 * self.anchors, row_dots(self.anchors, self.anchors)]).astype(np.float32)

    def _tamed(self, Z: np.ndarray) -> np.ndarray:
        return np.arcsinh((Z - self.median) * self.per_knee)

    def parts(self, X: np.ndarray) -> np.ndarray:
        """Each feature's part of each row's squared distance."""
        given = self.scale(X)
        Z = self.precision.complete(given)
        points = self.whitening(self.tamed_scale(self._tamed(Z)))
        parts = _squared_offsets(points, self.anchors, _nearest_of_panels(points, self.search))
        parts *= self.per_size
        pulls = self.precision(Z)
        if self.overall:
            parts += self.overall * Z * pulls
        self.bounds.blame(Z, parts)
        self.relations.blame(Z, pulls, parts)
        if Z is not given:
            parts[np.isnan(given)] = 0
        return parts


@kernel(read(float64, 2), read(float32, 2))
def _nearest_of_panels(points: np.ndarray, search: np.ndarray) -> np.ndarray:
    """Panels × points: positions of anchors. Points lie along the inner loop, which is thereby vectorised."""
    panels, width = min(PANELS, len(search)), points.shape[1]
    nearest = np.empty((panels, len(points)), np.int32)
    block, distances = np.ones((SEARCH_ROWS, width + 1), np.float32), np.empty((len(search), SEARCH_ROWS), np.float32)
    least, where = np.empty(SEARCH_ROWS, np.float32), np.empty(SEARCH_ROWS, np.int32)
    for start in range(0, len(points), SEARCH_ROWS):
        count = min(SEARCH_ROWS, len(points) - start)
        for i in range(count):
            for j in range(width):
                block[i, j] = points[start + i, j]
        np.dot(search, block.T, distances)
        for panel in range(panels):
            least[:], where[:] = np.inf, panel
            for anchor in range(panel, len(search), panels):
                for i in range(len(least)):
                    distance, best, holder = distances[anchor, i], least[i], where[i]
                    where[i] = np.int32(anchor) if distance < best else holder
                    least[i] = min(distance, best)
            nearest[panel, start : start + count] = where[:count]
    return nearest


@kernel(read(float64, 2), read(float64, 2), read(int32, 2))
def _squared_offsets(points: np.ndarray, anchors: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """From the nearest neighbour plus from the neighbours' mean. A row is not its own neighbour."""
    width = points.shape[1]
    parts, total = np.empty(points.shape), np.empty(width)
    for i in range(len(points)):
        total[:] = 0
        least, closest, count, skipped = np.inf, nearest[0, i], 0, False
        for panel in range(len(nearest)):
            anchor, distance = nearest[panel, i], 0.0
            for j in range(width):
                distance += (points[i, j] - anchors[anchor, j]) ** 2
            if distance < SAME_ROW and not skipped:
                skipped = True
                continue
            count += 1
            for j in range(width):
                total[j] += anchors[anchor, j]
            if distance < least:
                least, closest = distance, anchor
        for j in range(width):
            from_mean = points[i, j] - total[j] / count if count else 0.0
            parts[i, j] = (points[i, j] - anchors[closest, j]) ** 2 + from_mean**2
    return parts
