"""A curved cloud piles up where it turns, so a straight line through it shows a valley that is not there.

A true valley is also seen from close by, where the two sets come nearest to each other.
"""

import numpy as np
from scipy.spatial.distance import cdist

from core.groups.valley import deepest_valley

EDGE_ROWS = 250
NEIGHBOURS = 4
FEWEST_NEAR = 30
TUBE = 0.9


def depth_at_contact(a: np.ndarray, b: np.ndarray) -> float:
    """The valley's depth along a short, thin tube through the place where two sets of points touch most.

    The first coordinate is the line on which `b` lies above `a`.
    """
    edge_a, edge_b = a[np.argsort(-a[:, 0])[:EDGE_ROWS]], b[np.argsort(b[:, 0])[:EDGE_ROWS]]
    across, count = cdist(edge_a, edge_b), min(NEIGHBOURS, len(edge_b))
    closest = np.partition(across, count - 1, axis=1)[:, count - 1].argmin()
    centre = (edge_a[closest] + edge_b[across[closest].argmin()]) / 2
    n_near = max(FEWEST_NEAR, min(len(a), len(b)) // 2)
    near_a, near_b = (side[np.argsort(np.linalg.norm(side - centre, axis=1))[:n_near]] for side in (a, b))
    start, direction = near_a.mean(axis=0), near_b.mean(axis=0) - near_a.mean(axis=0)
    direction /= np.linalg.norm(direction) or 1

    def aside(points: np.ndarray) -> np.ndarray:
        return np.sum((points - start) ** 2, axis=1) - ((points - start) @ direction) ** 2

    reach = max(np.quantile(aside(near), TUBE) for near in (near_a, near_b)) + 1e-9
    lower, upper = (np.sort(side[aside(side) <= reach] @ direction) for side in (a, b))
    return deepest_valley(np.sort(np.r_[lower, upper]), lower, upper)
