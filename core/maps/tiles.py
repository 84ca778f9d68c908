"""A map's weights, laid out as the kernels want them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.maps import kernels
from core.maps.lanes import WIDTH
from core.maps.lattice import Lattice

BAND = 4
"""Tiles are cut from bands of this many grid rows, so that a neighbourhood touches few of them."""

OFF_LATTICE = 1e7
SMALLEST_RADIUS = 0.01
"""It reaches no neighbour, so it stands for 0, which the kernels could not divide by."""


@dataclass(frozen=True)
class Assignment:
    """Per row: the best unit, the second best, and the distance to the best in standardised units."""

    units: np.ndarray
    runners_up: np.ndarray
    errors: np.ndarray


def _aligned_zeros(n_tiles: int, depth: int) -> np.ndarray:
    """Tiles that start on a cache line: lanes that straddle two take twice as long to fetch."""
    spare = np.zeros((n_tiles * depth + 1) * WIDTH, np.float32)
    start = -spare.ctypes.data // spare.itemsize % WIDTH
    return spare[start : start - WIDTH].reshape(n_tiles, depth, WIDTH)


@lru_cache(maxsize=64)
def _layout(lattice: Lattice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The unit in each slot, the slot of each unit, and the kernels' `places`."""
    row, column = lattice.rows_and_columns
    band = row // BAND
    units = np.lexsort((row, np.where(band % 2, -column, column), band))
    n_tiles = -(-len(units) // WIDTH)
    by_slot = np.tile([OFF_LATTICE, OFF_LATTICE, 0, kernels.NEVER], (n_tiles * WIDTH, 1))
    by_slot[: len(units)] = np.column_stack([lattice.positions[units], np.arange(len(units)), 0 * units])
    places = _aligned_zeros(n_tiles, 4)
    places[:] = by_slot.reshape(n_tiles, WIDTH, 4).swapaxes(1, 2)
    return units, np.argsort(units), places


class Tiles:
    """Weights in standardised units, which the methods here read or change in place."""

    def __init__(self, lattice: Lattice, weights: np.ndarray) -> None:
        self._units, self._slots, self.places = _layout(lattice)
        self._index = (self._slots // WIDTH, slice(None), self._slots % WIDTH)
        self.packed = _aligned_zeros(len(self.places), weights.shape[1])
        self.packed[self._index] = weights

    @property
    def weights(self) -> np.ndarray:
        """A copy, as units × columns."""
        return np.ascontiguousarray(self.packed[self._index])

    def assign(self, standard: np.ndarray, winner: str) -> Assignment:
        first, second, errors = kernels.two_best(self.packed, self.places, standard, winner == "activation")
        return Assignment(self._units[first], self._units[second], errors)

    def spread(self, vectors: np.ndarray, rates: np.ndarray, radius: float, reach: float, attract: bool) -> None:
        """Run `kernels.spread` with one vector and one rate for each unit; `reach` is in radii."""
        radius = max(radius, SMALLEST_RADIUS)
        vectors, rates = np.ascontiguousarray(vectors, np.float32), np.ascontiguousarray(rates, np.float32)
        kernels.spread(self.packed, self.places, vectors, self._slots, rates, radius, reach * radius, attract)


def neighbourhood_sums(lattice: Lattice, vectors: np.ndarray, radius: float, reach: float) -> np.ndarray:
    """Σ_k h(c, k) · vectors[k] for every unit c, over the units within `reach` radii."""
    sums = Tiles(lattice, np.zeros_like(vectors))
    sums.spread(vectors, np.asarray(vectors.any(axis=1)), radius, reach, attract=False)
    return sums.weights
