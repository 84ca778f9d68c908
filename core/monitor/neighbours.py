"""The models of independent rows: how far a row lies from the reference rows that are most like it."""

from abc import ABC, abstractmethod

import numpy as np

from core.monitor.metric import Gaussian, Metric, row_dots
from core.monitor.ranges import Bounds, RelationBounds, Scale
from core.monitor.search import Anchors

ANCHOR_CELLS, FEWEST_ANCHORS, MOST_ANCHORS = 24_000, 288, 4096
"""Anchors times features is held about level, and with it the time that a row takes."""

KNEE = 2.0
"""Beyond this many mean deviations from the median, a feature counts by its logarithm."""

WHITENING = 0.15
"""Principal axes are divided by this power of their variance: 0 keeps the columns' scale, 0.5 spheres them."""

MOST_UNCLEAN_ANCHORS = 1024
"""With more, a small clique of unusual rows could supply all of its members' neighbours."""

MAHALANOBIS_WEIGHT = 0.03


def _anchors(points: np.ndarray, most: int) -> Anchors:
    return Anchors(points[: np.clip(ANCHOR_CELLS // points.shape[1], FEWEST_ANCHORS, most)])


class RowModel(ABC):
    """A distance to neighbours, plus bounds on each feature and on its relation to the others.

    It takes the ridge and the weight of a model that it is to be `like`. Its own would depend on its number of rows,
    and among thousands of columns they shift all distances by more than normal rows differ.
    """

    memory = 0

    def __init__(self, normal: np.ndarray, fallback: Scale, like: "RowModel | None" = None) -> None:
        self.scale = Scale.fit(normal, fallback)
        gaussian = Gaussian.fit(self.scale(normal), self.scale.flat, like.ridge if like else None)
        self.ridge: float = gaussian.ridge
        self.precision = gaussian.precision
        self.bounds, self.relations = Bounds.fit(gaussian.rows, self.scale.flat), RelationBounds.fit(gaussian)
        weight = self._learn(gaussian)
        self.weight: float = like.weight if like else weight

    @abstractmethod
    def _learn(self, gaussian: Gaussian) -> float:
        """Returns the weight that gives the model's own distance its usual size."""

    @abstractmethod
    def _distance_parts(self, Z: np.ndarray, pulls: np.ndarray) -> np.ndarray: ...

    def parts(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A gap has none."""
        given = self.scale(X)
        Z = self.precision.complete(given)
        pulls = self.precision(Z)
        parts, excess = self._distance_parts(Z, pulls), np.zeros(Z.shape)
        self.bounds.blame(Z, excess)
        self.relations.blame(Z, pulls, excess)
        if Z is not given:
            gaps = np.isnan(given)
            parts[gaps] = excess[gaps] = 0
        return parts, excess


class CleanModel(RowModel):
    """Of `normal` rows, which come in random order. One neighbour is enough to vouch for a row."""

    def _learn(self, gaussian: Gaussian) -> float:
        Z = gaussian.rows
        self.median = np.median(Z, axis=0)
        self.per_knee = 1 / (KNEE * np.where(self.scale.flat, 1, np.abs(Z - self.median).mean(axis=0)))
        tamed = self._tamed(Z)
        self.tamed_scale = Scale.fit(tamed, standard=True)
        tamed = self.tamed_scale(tamed)
        self.whitening = Metric.fit(tamed, max(gaussian.ridge, 1e-3), WHITENING)
        points = self.whitening(tamed)
        self.anchors = _anchors(points, MOST_ANCHORS)
        return 1 / max(2 * np.mean(row_dots(points, points)), 1.0)

    def _tamed(self, Z: np.ndarray) -> np.ndarray:
        return np.arcsinh((Z - self.median) * self.per_knee)

    def _distance_parts(self, Z: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        parts = self.anchors.squared_offsets(self.whitening(self.tamed_scale(self._tamed(Z))))
        parts *= self.weight
        return parts


class UncleanModel(RowModel):
    """Of `rows` in random order, whose `bulk` is normal. It takes several neighbours to vouch for a row.

    Any row may be a neighbour, so that a small group outside the bulk ranks below a lone row. Nothing
    is whitened, which would shrink the very directions in which the unusual rows lie.
    """

    def __init__(self, rows: np.ndarray, bulk: np.ndarray, fallback: Scale, like: RowModel | None = None) -> None:
        super().__init__(rows[bulk], fallback, like)
        Z = self.precision.complete(self.scale(rows))
        self.overall_scale = Scale.fit(Z, standard=True)
        self.anchors = _anchors(self.overall_scale(Z), MOST_UNCLEAN_ANCHORS)

    def _learn(self, gaussian: Gaussian) -> float:
        return MAHALANOBIS_WEIGHT / max(np.mean(row_dots(gaussian.rows, gaussian.pulls)), 1.0)

    def _distance_parts(self, Z: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        points = self.overall_scale(Z)
        offsets = points - self.anchors.points[self.anchors.nearest(points)[-1]]
        return offsets**2 / (2 * Z.shape[1]) + self.weight * Z * pulls
