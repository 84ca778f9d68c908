"""Which group a new row belongs to."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree


def nearest_groups(known_coordinates: np.ndarray, known_codes: np.ndarray, new_coordinates: np.ndarray) -> np.ndarray:
    """The code of the known row nearest to each new one; -1, "in no group", counts like any other.

    One neighbour keeps to a lasso's outline and lets a group of one row count. Known rows that share a
    place, as those of a map's unit do, vote.
    """
    if not len(known_codes):
        return np.full(len(new_coordinates), -1)
    places = pd.util.hash_pandas_object(pd.DataFrame(known_coordinates, copy=False), index=False).to_numpy()
    lowest, n_codes = known_codes.min(), np.ptp(known_codes) + 1
    ballots = pd.factorize(places)[0] * n_codes + (known_codes - lowest)
    ballots = pd.factorize(ballots)[0]
    by_votes = np.argsort(-np.bincount(ballots)[ballots], kind="stable")
    speakers = by_votes[~pd.Index(places[by_votes]).duplicated()]
    tree = KDTree(known_coordinates[speakers], balanced_tree=False, compact_nodes=False)
    return known_codes[speakers[tree.query(new_coordinates, workers=-1)[1]]]
