"""How good a map is. Rows and weights are in standardised units."""

import heapq
from dataclasses import dataclass

import numpy as np
from numba import float64, int64

from core.compiled import kernel, read
from core.maps.kernels import sums_by_unit
from core.maps.lattice import Lattice
from core.maps.tiles import Assignment, neighbourhood_sums

FULL_REACH = 6.0
"""Past this many radii h is below float32's precision."""


@dataclass(frozen=True)
class MapMeasures:
    quantization_error: float
    topographic_error: float
    distortion: float
    goodness: float


def quantization_error(assignment: Assignment) -> float:
    """The mean distance from a row to its winner."""
    return float(assignment.errors.mean())


def topographic_error(assignment: Assignment, lattice: Lattice) -> float:
    """The share of rows whose two best units are not neighbours."""
    return float(np.mean(~lattice.touching(assignment.units, assignment.runners_up)))


def distortion(
    standard: np.ndarray, assignment: Assignment, lattice: Lattice, weights: np.ndarray, radius: float
) -> float:
    """The mean of Σ_k h(c, k) · ‖x − w_k‖², expanded so that no rows × units matrix is needed."""
    terms = np.column_stack([weights, np.einsum("kj,kj->k", weights, weights), np.ones(len(weights))])
    near = neighbourhood_sums(lattice, terms, radius, FULL_REACH).astype(np.float64)
    units = assignment.units
    squares = np.einsum("ij,ij->i", standard, standard) @ near[units, -1] + near[units, -2].sum()
    products = np.sum(sums_by_unit(standard, units, len(weights)) * near[:, :-2])
    return max(0.0, float(squares - 2 * products) / len(standard))


def goodness(assignment: Assignment, lattice: Lattice, weights: np.ndarray) -> float:
    """The mean distance to the winner, and on through neighbours to the runner-up (Kaski and Lagus)."""
    sources, targets, lengths = _links(lattice, weights)
    first_link = np.searchsorted(sources, np.arange(len(weights) + 1))
    pairs, counts = np.unique(assignment.units * len(weights) + assignment.runners_up, return_counts=True)
    paths = _shortest_paths(first_link, targets, lengths, *np.divmod(pairs, len(weights)))
    return quantization_error(assignment) + float(paths @ counts / counts.sum())


def u_matrix(lattice: Lattice, weights: np.ndarray) -> np.ndarray:
    """Each unit's mean distance to its neighbours."""
    sources, _, lengths = _links(lattice, weights)
    n_neighbours = np.bincount(sources, minlength=len(weights))
    return np.bincount(sources, lengths, minlength=len(weights)) / np.maximum(n_neighbours, 1)


def class_hits(units: np.ndarray, labels: np.ndarray, n_units: int, n_classes: int) -> np.ndarray:
    """Units × classes: how many rows of each class a unit wins. Rows labelled −1 are not counted."""
    known = labels >= 0
    cells = units[known].astype(np.int64) * n_classes + labels[known]
    return np.bincount(cells, minlength=n_units * n_classes).reshape(n_units, n_classes)


def _links(lattice: Lattice, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both directions of every pair of neighbours, sorted by source: sources, targets and lengths."""
    a, b = lattice.neighbours.T
    gaps = weights[a] - weights[b]
    lengths = np.sqrt(np.einsum("ij,ij->i", gaps, gaps), dtype=np.float64)
    sources = np.concatenate([a, b])
    order = np.argsort(sources, kind="stable")
    return sources[order], np.concatenate([b, a])[order], np.tile(lengths, 2)[order]


@kernel(read(int64, 1), read(int64, 1), read(float64, 1), read(int64, 1), read(int64, 1))
def _shortest_paths(
    first_link: np.ndarray, targets: np.ndarray, lengths: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Dijkstra's search from sorted `starts`. Unlike scipy's it stops at the end, which is mostly near."""
    paths, known = np.empty(len(starts)), np.empty(len(first_link) - 1)
    frontier = [(0.0, 0)]
    for i in range(len(starts)):
        if i == 0 or starts[i] != starts[i - 1]:
            known[:] = np.inf
            known[starts[i]] = 0.0
            frontier = [(0.0, starts[i])]
        while frontier and frontier[0][0] < known[ends[i]]:
            so_far, unit = heapq.heappop(frontier)
            for link in range(first_link[unit], first_link[unit + 1]):
                if so_far + lengths[link] < known[targets[link]]:
                    known[targets[link]] = so_far + lengths[link]
                    heapq.heappush(frontier, (so_far + lengths[link], targets[link]))
        paths[i] = known[ends[i]]
    return paths
