"""A curved cloud piles up where it turns, so a straight line through it shows a valley that is not there.

Its pieces then touch off that line, or one has a hollow centre. Such a valley counts only if the rows
also thin out where the pieces touch.
"""

import numpy as np
from scipy.spatial import KDTree

from core.groups.partitions import few_of
from core.groups.valley import surprise

DIMENSIONS = 2
PROBES = 100
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 8, 200
MIXED = 0.3
"""A row touches the other set when this share of its closest rows are of it."""

FEWEST_TOUCHING = 3
HOLLOW = 1.3
"""A place is off the cloud when its nearest rows are this much further than is usual."""

THIN = 0.8
CLEAR = 3.5
"""In a curved cloud, the contact must have at most `THIN` of the sets' density, and surprise by this much."""

FLATTEST = 2.5


def is_bend(scores: np.ndarray, places: np.ndarray, in_b: np.ndarray) -> bool:
    """Whether two sets are pieces of one curved cloud. `places` are on the line that seems to part them."""
    points = _surroundings(scores, places, in_b)
    tree, sides = KDTree(points, balanced_tree=False), (np.flatnonzero(~in_b), np.flatnonzero(in_b))
    count = min(int(np.clip(min(map(len, sides)) // 3, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS)), len(points))
    edges = np.r_[sides[0][np.argsort(-places[sides[0]])[:PROBES]], sides[1][np.argsort(places[sides[1]])[:PROBES]]]
    closest = tree.query(points[edges], min(count, 2 * FEWEST_NEIGHBOURS))[1]
    touching = edges[np.mean(in_b[closest] != in_b[edges, None], axis=1) >= MIXED]
    if len(touching) < FEWEST_TOUCHING or np.ptp(in_b[touching].astype(int)) == 0:
        return False
    on_line = np.zeros(points.shape[1])
    on_line[0] = np.median(points[touching, 0])
    probes = [points[rows[:: 1 + len(rows) // PROBES]] for rows in sides]

    def is_hollow(place: np.ndarray, rows: np.ndarray) -> bool:
        distances = tree.query(np.vstack([place, rows]), [FEWEST_NEIGHBOURS])[0]
        return bool(distances[0, 0] > HOLLOW * np.median(distances[1:]))

    if not is_hollow(on_line, points[touching]) and not any(is_hollow(each.mean(axis=0), each) for each in probes):
        return False
    radius = max(np.median(tree.query(each, [count])[0]) for each in probes)

    def crowd(around: np.ndarray) -> float:
        return float(np.quantile(tree.query_ball_point(around, radius, return_length=True), 0.75))

    at_contact = crowd(points[touching]) - 1
    peak = np.sqrt((crowd(probes[0]) - 1) * (crowd(probes[1]) - 1))
    return bool(at_contact > THIN * peak or surprise(round(peak), round(at_contact), 0.5) < CLEAR)


def _surroundings(scores: np.ndarray, places: np.ndarray, in_b: np.ndarray) -> np.ndarray:
    """The line and the longest directions across it. The line is stretched if the sets are flat along it."""
    along = places - places.mean()
    across = scores - scores.mean(axis=0)
    across -= np.outer(along, along @ across / (along @ along or 1))
    across = across @ np.linalg.eigh(few_of(across).T @ few_of(across))[1][:, -DIMENSIONS:]
    width, length = (np.hypot(each[in_b].std(), each[~in_b].std()) for each in (along, across[:, -1]))
    return np.column_stack([along * max(1, length / (FLATTEST * width or 1e-9)), across])
