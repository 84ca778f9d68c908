"""Tied values and repeated rows look like humps. They are smoothed away before any gap is tested."""

import numpy as np
import pandas as pd

SPIKE_SHARE = 0.05
SPIKE_ROWS = 5
MEASURED = 30  # distinct values
WELL_AWAY = 4  # interquartile ranges
TELLING_SHARE = 0.1
BLUR = 0.5
"""Two equal bell curves merge into one hump when their deviation is half their distance."""

COMB_BLUR = 0.4
"""Enough where the sets lie many jumps apart, and only the comb of possible sums must be smoothed."""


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
    """The rows with each tied value spread over the stretch that it was rounded from, and each column's jump.

    A yes-or-no column, or one with a spike such as many zeros, jumps from there to its other values.
    """
    smooth, jumps = standard.copy(), np.zeros(standard.shape[1])
    has_ties = (np.diff(np.sort(standard, axis=0), axis=0) == 0).any(axis=0)
    for j in np.flatnonzero(has_ties):
        values, place, counts = np.unique(standard[:, j], return_inverse=True, return_counts=True)
        spikes = _spikes(counts)
        jumps[j] = max((_jump(values, counts, int(spike)) for spike in np.flatnonzero(spikes)), default=0.0)
        if len(values) > 2:
            steps = np.diff(values)
            below, above = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
            # A stretch far wider than the step beside it is a gap, not a rounding.
            below, above = np.minimum(below, 2 * above) / 2, np.minimum(above, 2 * below) / 2
            smooth[:, j] += np.where(((counts > 1) & ~spikes)[place], rng.uniform(-below[place], above[place]), 0)
    return smooth, jumps


def jumps_between(jumps: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The jumps that matter to two sets whose means lie `apart`. One that hardly more of either make, matters less."""
    return np.minimum(jumps, np.abs(apart) / TELLING_SHARE)


def blur(direction: np.ndarray, jumps: np.ndarray, distance: float) -> float:
    """The deviation of the noise that hides the jumps on a line, along which two sets lie `distance` apart.

    Under it no one column, nor one category's indicators, makes two humps: only columns that agree can.
    """
    second, first = np.partition(np.r_[0, np.abs(direction) * jumps], -2)[-2:]
    return float(BLUR * (first + second) if distance < 2 * (first + second) else COMB_BLUR * first)


def _spikes(counts: np.ndarray) -> np.ndarray:
    if len(counts) <= 2:
        return np.full(len(counts), len(counts) == 2)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    return (counts >= max(SPIKE_ROWS, SPIKE_SHARE * counts.sum())) & (counts > 2 * beside)


def _jump(values: np.ndarray, counts: np.ndarray, spike: int) -> float:
    """How far the other rows lie from a spike; 0 if they are measurements in a hump of their own, well away."""
    low, middle, high = np.quantile(np.repeat(np.delete(values, spike), np.delete(counts, spike)), [0.25, 0.5, 0.75])
    jump = abs(float(middle - values[spike]))
    return 0.0 if len(values) > MEASURED and jump > WELL_AWAY * (high - low) > 0 else jump
