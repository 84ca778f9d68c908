"""Finding each point's neighbours among a few hundred anchors."""

import numpy as np
from numba import float32, float64, int32

from core.compiled import kernel, read
from core.monitor.metric import row_dots

NEIGHBOURS = 8
PANELS = 32
"""Anchors are dealt into this many panels, and only the nearest of each is ranked: far less sorting."""

BLOCK_ROWS = 128
SAME_ROW = 1e-16


class Anchors:
    def __init__(self, points: np.ndarray) -> None:
        self.points = points.copy()
        # The nearest anchor a to a point x has the least |a|² − 2 a·x, which one matrix product gives.
        self.terms = np.column_stack([-2 * points, row_dots(points, points)]).astype(np.float32)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Neighbours × points: positions of anchors, nearest first."""
        return _nearest(points, self.terms)

    def squared_offsets(self, points: np.ndarray) -> np.ndarray:
        """From the nearest neighbour plus from the neighbours' mean. A row is not its own neighbour."""
        return _squared_offsets(points, self.points, self.nearest(points))


@kernel(read(float64, 2), read(float32, 2))
def _nearest(points: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Points lie along the inner loops, which are thereby vectorised."""
    neighbours, width = min(NEIGHBOURS, len(terms)), points.shape[1]
    nearest = np.empty((neighbours, len(points)), np.int32)
    block, distances = np.ones((BLOCK_ROWS, width + 1), np.float32), np.empty((len(terms), BLOCK_ROWS), np.float32)
    least, holder = np.empty(BLOCK_ROWS, np.float32), np.empty(BLOCK_ROWS, np.int32)
    ranked, holders = np.empty((neighbours, BLOCK_ROWS), np.float32), np.zeros((neighbours, BLOCK_ROWS), np.int32)
    for start in range(0, len(points), BLOCK_ROWS):
        count = min(BLOCK_ROWS, len(points) - start)
        for i in range(count):
            for j in range(width):
                block[i, j] = points[start + i, j]
        np.dot(terms, block.T, distances)
        ranked[:] = np.inf
        for panel in range(min(PANELS, len(terms))):
            least[:], holder[:] = np.inf, panel
            for anchor in range(panel, len(terms), PANELS):
                for i in range(count):
                    new, old, held = distances[anchor, i], least[i], holder[i]
                    holder[i] = np.int32(anchor) if new < old else held
                    least[i] = min(new, old)
            for rank in range(neighbours):  # the nearer stays at this rank, and the other sinks
                for i in range(count):
                    new, old, arriving, held = least[i], ranked[rank, i], holder[i], holders[rank, i]
                    holders[rank, i], holder[i] = (arriving if new < old else held), (held if new < old else arriving)
                    ranked[rank, i], least[i] = min(new, old), max(new, old)
        for rank in range(neighbours):
            for i in range(count):
                nearest[rank, start + i] = holders[rank, i]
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
