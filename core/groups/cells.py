"""Small cells within the groups of a sample. They carry its groups to every row, and offer finer ones."""

import heapq

import numpy as np

from core.groups.pairs import Join
from core.groups.partitions import centres_of, halves
from core.groups.pictures import discriminants
from core.scaling import Scaling

MOST_CELLS = 120
TELLING = 1.3
"""A direction tells groups apart when its variance is this many times that within them."""

BLOCK_CELLS = 500_000


class Cells:
    """The groups 0 to k − 1 are halved again and again. Undoing all `cuts`, last first, leads back to them."""

    def __init__(self, standard: np.ndarray, codes: np.ndarray, axes: np.ndarray) -> None:
        scores = (standard @ axes.T).astype(np.float64)
        directions, ratios = discriminants(scores, codes)
        offsets = np.abs(scores - centres_of(scores, codes)[codes])
        # Distance in the columns as they are, with the directions that part the groups added.
        plain = np.eye(len(axes)) / (1.5 * np.quantile(offsets, 0.68, axis=0).max() or 1)
        mixing = np.hstack([plain, 2 * directions[:, ratios > TELLING]])
        mixing = np.linalg.qr(mixing.T).R.T
        self._weights = (axes.T @ mixing).astype(np.float32)
        points = scores @ mixing
        cells, self.cuts = _halved(points, codes)
        self.centres = centres_of(points, cells)

    def of(self, X: np.ndarray, scaling: Scaling) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest cell, and its squared distance from it."""
        pulls, squares = (-2 * self.centres.T).astype(np.float32), np.sum(self.centres**2, axis=1).astype(np.float32)
        cells, misfits = np.empty(len(X), np.int64), np.empty(len(X))
        step = max(1, BLOCK_CELLS // max(X.shape[1], len(squares)))
        for block in (slice(start, start + step) for start in range(0, len(X), step)):
            points = scaling.standardise(X[block]) @ self._weights
            distances = points @ pulls
            distances += squares
            cells[block] = distances.argmin(axis=1)
            misfits[block] = np.sum((points - self.centres[cells[block]]) ** 2, axis=1)
        return cells, misfits


def _halved(points: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, list[Join]]:
    """Each row's cell, and the cuts in their order: always the one that takes away most variance."""
    cells, cuts = codes.copy(), list[Join]()
    waiting: list[tuple[float, int, np.ndarray]] = []

    def offer(cell: int) -> None:
        rows = np.flatnonzero(cells == cell)
        second = halves(points[rows])
        if second.any() and not second.all():
            apart = points[rows[second]].mean(axis=0) - points[rows[~second]].mean(axis=0)
            heapq.heappush(waiting, (-len(rows) * second.var() * (apart @ apart), cell, rows[second]))

    for cell in range(codes.max() + 1):
        offer(cell)
    while waiting and (new := int(cells.max()) + 1) < MOST_CELLS:
        _, cell, moved = heapq.heappop(waiting)
        cells[moved] = new
        cuts.append((cell, new))
        offer(cell)
        offer(new)
    return cells, cuts
