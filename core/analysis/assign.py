"""Which group a new row belongs to, if any."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from core.analysis.folds import sample_by_class

MOST_ROWS = 10_000
FEWEST_PER_GROUP = 500
FEWEST_FOR_OWN_REACH = 20
REACH = 1.5
"""Times the distance within which 99% of a group's rows have another of them."""


def assign_groups(known: np.ndarray, known_codes: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The group of the nearest known row, or −1 for a new row that lies out of that group's reach.

    Rows are given in standardised columns: a view hides the ways in which a row is unlike every group.
    """
    found = np.full(len(new), -1)
    if not len(new) or not np.any(known_codes >= 0):
        return found
    present = np.unique(known_codes)
    rows = sample_by_class(known_codes, present, max(FEWEST_PER_GROUP, MOST_ROWS // len(present)))
    known, codes = known[rows], known_codes[rows]
    distances, nearest = NearestNeighbors(n_neighbors=1).fit(known).kneighbors(new)
    steps = {code: _steps(known[codes == code]) for code in present[present >= 0]}
    pooled = np.concatenate(list(steps.values()))
    for code, own in steps.items():
        # A few rows have not shown how far their group reaches.
        samples = [own] if len(own) >= FEWEST_FOR_OWN_REACH else [own, pooled]
        reach = REACH * max((np.quantile(each, 0.99) for each in samples if len(each)), default=0.0)
        found[(codes[nearest[:, 0]] == code) & (distances[:, 0] <= reach + 1e-3)] = code
    return found


def _steps(rows: np.ndarray) -> np.ndarray:
    """The distance from each distinct row to the nearest other."""
    distinct = np.unique(rows, axis=0)
    return NearestNeighbors(n_neighbors=1).fit(distinct).kneighbors()[0][:, 0] if len(distinct) > 1 else np.empty(0)
