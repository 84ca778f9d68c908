"""The grid that a map's units sit on. One geometry serves training, measures and drawing."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from core.errors import InputError

TOPOLOGIES = ("rectangular", "hexagonal", "chain", "ring")


@dataclass(frozen=True)
class Lattice:
    """Units are numbered row by row. A chain or a ring strings all rows × columns units together."""

    shape: tuple[int, int]
    topology: str

    @property
    def n_units(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def rows_and_columns(self) -> tuple[np.ndarray, np.ndarray]:
        strung = self.topology in ("chain", "ring")
        return np.divmod(np.arange(self.n_units), self.n_units if strung else self.shape[1])

    @cached_property
    def positions(self) -> np.ndarray:
        """Units × (x, y), with neighbours 1 apart."""
        row, column = self.rows_and_columns
        if self.topology == "hexagonal":
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])
        if self.topology == "ring" and self.n_units > 1:
            angle = 2 * np.pi * column / self.n_units
            return np.column_stack([np.cos(angle), np.sin(angle)]) / (2 * np.sin(np.pi / self.n_units))
        return np.column_stack([column, row]).astype(float)

    @cached_property
    def side(self) -> float:
        """The number of units along the longer side, or halfway round a ring."""
        if self.topology == "ring":
            return self.n_units / 2
        return float(np.ptp(self.positions, axis=0).max()) + 1

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        x, y = self.positions.T
        return np.sqrt((x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2)

    def touching(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether the cells of units a and b share a side or a corner."""
        return self.distances(a, b) < (1.5 if self.topology == "rectangular" else 1.01)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Each pair of touching units, once: 8 around a square, 6 around a hexagon."""
        width = self.shape[1]
        gaps = np.unique([1, width - 1, width, width + 1, self.n_units - 1])
        first, gap = np.meshgrid(np.arange(self.n_units), gaps[gaps > 0], indexing="ij")
        pairs = np.column_stack([first.ravel(), (first + gap).ravel()])
        pairs = pairs[pairs[:, 1] < self.n_units]
        return pairs[self.touching(*pairs.T)]

    @cached_property
    def edges(self) -> np.ndarray:
        """The pairs of neighbours to draw: all but the diagonals."""
        return self.neighbours[self.distances(*self.neighbours.T) < 1.01]

    @property
    def cell(self) -> np.ndarray:
        """The corners of one unit's square, hexagon or, on a ring, bead, around 0."""
        sides = {"hexagonal": 6, "ring": 20}.get(self.topology, 4)
        angle = (2 * np.arange(sides) + 1) * np.pi / sides
        return np.column_stack([np.cos(angle), np.sin(angle)]) / (2 * np.cos(np.pi / sides))


_shared = lru_cache(maxsize=64)(Lattice)


def lattice_of(shape: Any, topology: str) -> Lattice:
    """The checked lattice. It is shared, so that its geometry is worked out once."""
    if np.shape(shape) != (2,) or not all(isinstance(n, Integral) and int(n) >= 1 for n in shape):
        raise InputError(f"shape must be two whole numbers of 1 or more, such as (10, 10), not {shape!r}.")
    if topology not in TOPOLOGIES:
        raise InputError(f"topology must be one of: {', '.join(TOPOLOGIES)}.")
    return _shared((int(shape[0]), int(shape[1])), topology)
