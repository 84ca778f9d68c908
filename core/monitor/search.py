"""Finding each point's neighbours among a few hundred anchors."""

import numpy as np
from numba import float32, float64, int32, int64, njit

from core.compiled import kernel, read
from core.maps.lanes import WIDTH, Lanes, filled, if_less, load, store
from core.monitor.metric import row_dots

NEIGHBOURS = 8
PANELS = 32
"""Anchors are dealt into this many panels, and only the nearest of each is ranked: far less sorting."""

FAR = 1e30
SAME_ROW = 1e-16


class Anchors:
    def __init__(self, points: np.ndarray) -> None:
        self.points = points.copy()
        # The nearest anchor a to a point x has the least |a|² − 2 a·x, and padding is never near.
        self.terms = np.zeros((len(points) + -len(points) % (3 * PANELS), points.shape[1] + 1), np.float32)
        np.multiply(points, -2, out=self.terms[: len(points), :-1])
        self.terms[: len(points), -1] = row_dots(points, points)
        self.terms[len(points) :, -1] = FAR

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Neighbours × points: positions of anchors, nearest first."""
        return _nearest(points, self.terms, min(NEIGHBOURS, len(self.points)))

    def squared_offsets(self, points: np.ndarray) -> np.ndarray:
        """From the nearest neighbour plus from the neighbours' mean. A row is not its own neighbour."""
        return _squared_offsets(points, self.points, self.nearest(points))


@njit(inline="always")
def _offer(ranked: np.ndarray, half: int, rank: int, distance: Lanes, anchor: Lanes) -> tuple[Lanes, Lanes]:
    """Keep the nearer of the offered anchor and the one at this rank, and return the other."""
    old, held = load(ranked, half, 2 * rank), load(ranked, half, 2 * rank + 1)
    store(ranked, half, 2 * rank, if_less(distance, old, distance, old))
    store(ranked, half, 2 * rank + 1, if_less(distance, old, anchor, held))
    return if_less(distance, old, old, distance), if_less(distance, old, held, anchor)


@kernel(read(float64, 2), read(float32, 2), int64)
def _nearest(points: np.ndarray, terms: np.ndarray, neighbours: int) -> np.ndarray:
    """Two sets of lanes of points meet three anchors at a time, so that all sums stay in registers."""
    width, far = points.shape[1], np.float32(FAR)
    nearest = np.empty((neighbours, len(points)), np.int32)
    block = np.zeros((2, width, WIDTH), np.float32)
    ranked = np.empty((2, 2 * neighbours + 2, WIDTH), np.float32)  # distance and anchor, the panel's own last
    for start in range(0, len(points), 2 * WIDTH):
        count = min(2 * WIDTH, len(points) - start)
        for i in range(count):
            for j in range(width):
                block[i // WIDTH, j, i % WIDTH] = points[start + i, j]
        for half in range(2):
            for rank in range(neighbours):
                store(ranked, half, 2 * rank, filled(far))
                store(ranked, half, 2 * rank + 1, filled(0))
        for panel in range(PANELS):
            for half in range(2):
                store(ranked, half, 2 * neighbours, filled(far))
            for a in range(panel, len(terms), 3 * PANELS):
                b, c = a + PANELS, a + 2 * PANELS
                a0 = a1 = filled(terms[a, width])
                b0 = b1 = filled(terms[b, width])
                c0 = c1 = filled(terms[c, width])
                for j in range(width):
                    x0, x1 = load(block, 0, j), load(block, 1, j)
                    a0, a1 = a0 + x0 * terms[a, j], a1 + x1 * terms[a, j]
                    b0, b1 = b0 + x0 * terms[b, j], b1 + x1 * terms[b, j]
                    c0, c1 = c0 + x0 * terms[c, j], c1 + x1 * terms[c, j]
                for anchor, first, second in ((a, a0, a1), (b, b0, b1), (c, c0, c1)):
                    _offer(ranked, 0, neighbours, first, filled(anchor))
                    _offer(ranked, 1, neighbours, second, filled(anchor))
            for half in range(2):
                distance, holder = load(ranked, half, 2 * neighbours), load(ranked, half, 2 * neighbours + 1)
                for rank in range(neighbours):
                    distance, holder = _offer(ranked, half, rank, distance, holder)
        for rank in range(neighbours):
            for i in range(count):
                nearest[rank, start + i] = ranked[i // WIDTH, 2 * rank + 1, i % WIDTH]
    return nearest


@kernel(read(float64, 2), read(float64, 2), read(int32, 2))
def _squared_offsets(points: np.ndarray, anchors: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    width = points.shape[1]
    squares, total = np.empty(points.shape), np.empty(width)
    for i in range(len(points)):
        distance = 0.0
        for j in range(width):
            distance += (points[i, j] - anchors[nearest[0, i], j]) ** 2
        first = int(distance < SAME_ROW and len(nearest) > 1)
        total[:] = 0
        for rank in range(first, len(nearest)):
            anchor = nearest[rank, i]
            for j in range(width):
                total[j] += anchors[anchor, j]
        closest, per_count = nearest[first, i], 1 / (len(nearest) - first)
        for j in range(width):
            squares[i, j] = (points[i, j] - anchors[closest, j]) ** 2 + (points[i, j] - total[j] * per_count) ** 2
    return squares
