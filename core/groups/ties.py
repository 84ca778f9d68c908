"""Tied values and repeated rows look like humps. They are smoothed away before any gap is tested."""

import numpy as np
import pandas as pd

SPIKE_SHARE = 0.05
SPIKE_ROWS = 5
BLUR = 0.7
"""Of the way from a spike to the other values. At √½ even two indicators of one category form one hump."""


def without_repeats(standard: np.ndarray) -> np.ndarray:
    """The positions of the rows, with one of each repeated row unless the values are coarse enough to repeat."""
    rows = np.ascontiguousarray(standard + 0.0)  # makes one zero of 0 and -0
    first = np.flatnonzero(~pd.Index([row.tobytes() for row in rows]).duplicated())
    if len(first) == len(rows):
        return first
    entropy = 0.0
    for column in rows[first].T:
        shares = np.unique(column, return_counts=True)[1] / len(first)
        entropy -= float(shares @ np.log(shares))
        if entropy > 1.5 * np.log(len(first)):
            return first
    coarse = max(len(np.unique(column)) for column in rows.T) < len(first) / 2 or len(first) < 30
    return np.arange(len(rows)) if coarse else first


def untied(standard: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows with noise that hides their ties, and the factor by which each column then shrank to its old spread.

    A tied value is spread over the stretch that it was rounded from. A column that is yes-or-no, or has a spike
    such as many zeros, is blurred until it alone has one hump: only columns that agree can then make a gap.
    """
    smooth, shrink = standard.copy(), np.ones(standard.shape[1], np.float32)
    has_ties = (np.diff(np.sort(standard, axis=0), axis=0) == 0).any(axis=0)
    for j in np.flatnonzero(has_ties):
        column = standard[:, j].astype(np.float64)
        values, place, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) < 2:
            continue
        if reach := _spike_reach(values, counts):
            noisy = column + rng.normal(0, BLUR * reach, len(column))
        else:
            steps = np.diff(values)
            below, above = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
            # A stretch far wider than the steps beside it is a gap, not a rounding.
            below, above = np.minimum(below, 2 * above) / 2, np.minimum(above, 2 * below) / 2
            noisy = column + np.where(counts[place] > 1, rng.uniform(-below[place], above[place]), 0)
        shrink[j] = column.std() / noisy.std()
        smooth[:, j] = noisy * shrink[j]
    return smooth, shrink


def _spike_reach(values: np.ndarray, counts: np.ndarray) -> float:
    """How far the other rows lie from the column's furthest-reaching spike; 0 without a spike."""
    if len(values) == 2:
        return float(values[1] - values[0])
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    spikes = np.flatnonzero((counts >= max(SPIKE_ROWS, SPIKE_SHARE * counts.sum())) & (counts > 2 * beside))
    reach = 0.0
    for spike in spikes:
        others = np.repeat(np.delete(values, spike), np.delete(counts, spike))
        reach = max(reach, abs(float(np.median(others)) - values[spike]))
    return reach
