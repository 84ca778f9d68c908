"""Tied values and repeated rows look like humps. They are smoothed away before any gap is tested."""

import numpy as np
import pandas as pd
from numba import float64, int64
from xxhash import xxh3_128_digest

from core.compiled import kernel, read

BLOCK_CELLS = 250_000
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
    first = np.flatnonzero(~pd.Index([xxh3_128_digest(row) for row in rows]).duplicated())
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
    smooth, jumps = standard.copy().T, np.zeros(standard.shape[1])
    step = 1 + BLOCK_CELLS // len(standard)
    blocks = np.split(smooth, range(step, len(smooth), step))
    distinct = 1 + np.concatenate([np.count_nonzero(np.diff(np.sort(block.copy())), axis=1) for block in blocks])
    tied = np.flatnonzero(distinct < len(standard))
    for some in (tied[start : start + step] for start in range(0, len(tied), step)):
        columns, chance = np.array(smooth[some], np.float64, order="C"), np.zeros((len(some), len(standard)))
        chance[distinct[some] > 2] = rng.random((np.count_nonzero(distinct[some] > 2), len(standard)))
        jumps[some] = _untie(columns, np.argsort(columns, axis=1), chance)
        smooth[some] = columns
    return smooth.T, jumps


def jumps_between(jumps: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The jumps that matter to two sets whose means lie `apart`. One that hardly more of either make, matters less."""
    return np.minimum(jumps, np.abs(apart) / TELLING_SHARE)


def blur(direction: np.ndarray, jumps: np.ndarray, distance: float) -> float:
    """The deviation of the noise that hides the jumps on a line, along which two sets lie `distance` apart.

    Under it no one column, nor one category's indicators, makes two humps: only columns that agree can.
    """
    second, first = np.partition(np.r_[0, np.abs(direction) * jumps], -2)[-2:]
    return float(BLUR * (first + second) if distance < 2 * (first + second) else COMB_BLUR * first)


@kernel(read(float64, 1), int64, int64, int64)
def _jump(ordered: np.ndarray, start: int, stop: int, distinct: int) -> float:
    """How far the other rows lie from a spike; 0 if they are measurements in a hump of their own, well away."""
    quartiles, last = np.empty(3), len(ordered) - (stop - start) - 1
    for k in range(3):
        place = last * (k + 1) / 4
        below, above = int(place), min(int(place) + 1, last)
        low = ordered[below if below < start else below + stop - start]
        high = ordered[above if above < start else above + stop - start]
        quartiles[k] = low + (high - low) * (place - below)
    jump = abs(quartiles[1] - ordered[start])
    return 0.0 if distinct > MEASURED and jump > WELL_AWAY * (quartiles[2] - quartiles[0]) > 0 else jump


@kernel(float64[:, ::1], read(int64, 2), read(float64, 2))
def _untie(columns: np.ndarray, orders: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Spreads each column's ties in place by its `chance` numbers from 0 to 1, and gives its jump."""
    n_rows, jumps = columns.shape[1], np.zeros(len(columns))
    ordered, starts = np.empty(n_rows), np.empty(n_rows + 1, np.int64)
    for j in range(len(columns)):
        distinct = 0
        for i in range(n_rows):
            ordered[i] = columns[j, orders[j, i]]
            if i == 0 or ordered[i] != ordered[i - 1]:
                starts[distinct] = i
                distinct += 1
        starts[distinct] = n_rows
        for k in range(distinct if distinct > 1 else 0):
            start, stop, last = starts[k], starts[k + 1], k == distinct - 1
            beside = max(start - starts[k - 1] if k else 0, 0 if last else starts[k + 2] - stop)
            count = stop - start
            if distinct == 2 or (count >= max(SPIKE_ROWS, SPIKE_SHARE * n_rows) and count > 2 * beside):
                jumps[j] = max(jumps[j], _jump(ordered, start, stop, distinct))
            elif count > 1:
                below = ordered[start] - ordered[start - 1] if k else ordered[stop] - ordered[start]
                above = below if last else ordered[stop] - ordered[start]
                # A stretch far wider than the step beside it is a gap, not a rounding.
                below, above = min(below, 2 * above) / 2, min(above, 2 * below) / 2
                for row in orders[j, start:stop]:
                    columns[j, row] += (below + above) * chance[j, row] - below
    return jumps
