"""Cliff's delta for many numeric columns at once."""

from typing import NamedTuple

import numpy as np
from numba import float64

from core.compiled import kernel, read
from core.progress import in_parallel

BLOCK_CELLS = 250_000


class Effects(NamedTuple):
    """For each column: Cliff's delta in level and in spread, the excess share of gaps, and which one to report.

    `distance` is that of the means in the sides' deviations. It ranks the many columns that may show no overlap.
    """

    level: np.ndarray
    spread: np.ndarray
    gaps: np.ndarray
    choice: np.ndarray
    distance: np.ndarray

    @property
    def strongest(self) -> np.ndarray:
        return np.choose(self.choice, self[:3])


def numeric_effects(inside: np.ndarray, outside: np.ndarray) -> Effects:
    """Both are columns × rows, with NaN for a gap."""
    step = 1 + BLOCK_CELLS // (inside.shape[1] + outside.shape[1])

    def deltas(start: int) -> np.ndarray:
        return _deltas(*(np.sort(side[start : start + step].copy()) for side in (inside, outside)))

    level, spread, n_a, n_b, distance = np.hstack(in_parallel(deltas, range(0, max(len(inside), 1), step)))
    shares_a, shares_b = n_a / inside.shape[1], n_b / outside.shape[1]
    fewer = np.minimum(n_a, n_b)
    in_spread = np.abs(spread) - 1 / np.sqrt(np.maximum(fewer, 1)) > np.abs(level)
    # A column says nothing about the rows that it has no value for.
    level, spread = (delta * np.minimum(shares_a, shares_b) for delta in (level, spread))
    in_gaps = (np.abs(shares_b - shares_a) > np.abs(np.where(in_spread, spread, level))) | (fewer == 0)
    return Effects(level, spread, shares_b - shares_a, np.where(in_gaps, 2, in_spread), np.nan_to_num(distance))


@kernel(read(float64, 2), read(float64, 2))
def _deltas(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Per line of sorted values: the deltas in level and spread, each side's count of values, and their distance."""
    found = np.zeros((5, len(inside)))
    most = inside.shape[1] + outside.shape[1]
    # For each distinct value: how often each side has it, and its rank from the middle of an even mix of both.
    in_a, in_b, rank = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    for line in range(len(inside)):
        a, b = inside[line], outside[line]
        n_a, n_b = np.searchsorted(a, np.inf, "right"), np.searchsorted(b, np.inf, "right")
        found[2, line], found[3, line] = n_a, n_b
        if n_a == 0 or n_b == 0:
            continue
        found[4, line] = abs(a[:n_a].mean() - b[:n_b].mean()) / (a[:n_a].std() + b[:n_b].std())
        i = j = count = wins = 0
        while i < n_a or j < n_b:
            value = a[i] if j == n_b or (i < n_a and a[i] < b[j]) else b[j]
            first_i, first_j = i, j
            while i < n_a and a[i] == value:
                i += 1
            while j < n_b and b[j] == value:
                j += 1
            in_a[count], in_b[count] = i - first_i, j - first_j
            rank[count] = abs((first_i + i) * n_b + (first_j + j) * n_a - 2 * n_a * n_b)
            wins += in_a[count] * (first_j + j - n_b)
            count += 1
        found[0, line] = wins / (n_a * n_b)

        # From both ends inwards, so that the distance from the middle only falls.
        low, high, further, wins = 0, count - 1, 0, 0
        while low <= high:
            takes_low, takes_high = rank[low] >= rank[high], low < high and rank[high] >= rank[low]
            here_b = takes_low * in_b[low] + takes_high * in_b[high]
            wins += (takes_low * in_a[low] + takes_high * in_a[high]) * (n_b - 2 * further - here_b)
            low, high, further = low + takes_low, high - takes_high, further + here_b
        found[1, line] = wins / (n_a * n_b)
    return found
