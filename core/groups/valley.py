"""The evidence for a valley between two sets of rows on one line.

With one hump, no stretch of the line is thinner than both a stretch to its left and one to its right.
"""

import math

import numpy as np
from numba import float64

from core.compiled import kernel, read

DEEPEST_SHALLOW = 0.7
"""A valley counts only below this share of both peaks' density, however many rows vouch for it."""

STRAYS = 0.15
"""Rows on the wrong side of the valley, as a share of the smaller set, beyond which it does not part the sets."""

STEPS = 12
PEAKS = np.array([[0.25, 0.75], [0.1, 0.9], [0.45, 0.9], [0.0, 1.0]])
"""The stretches tried as a set's peak, as quantiles that count towards the other set."""


@kernel(float64, float64, float64)
def surprise(peak: float, valley: float, share: float) -> float:
    """−ln P(at most `valley` of `peak` + `valley` rows fall in the valley), each with the chance `share`."""
    term, total = 1.0, 1.0
    for count in range(int(valley), 0, -1):
        term *= count / (peak + valley - count + 1) * (1 - share) / share
        total += term
        if term < 1e-6 * total:
            break
    ways = math.lgamma(peak + valley + 1) - math.lgamma(peak + 1) - math.lgamma(valley + 1)
    return -(ways + valley * np.log(share) + peak * np.log1p(-share) + np.log(total))


@kernel(read(float64, 1), read(float64, 1), float64, float64)
def _against_peak(line: np.ndarray, own: np.ndarray, start: float, end: float) -> float:
    """The surprise of the valley from `start` to `end`, beside the best peak of the set `own` below it."""
    valley = np.searchsorted(line, end, "left") - np.searchsorted(line, start, "right")
    best = 0.0
    for first, last in PEAKS:
        low, high = own[round(first * (len(own) - 1))], min(own[round(last * (len(own) - 1))], start)
        # A row at the end of a stretch has set that end, so one row is not counted.
        peak = np.searchsorted(own, high, "right") - np.searchsorted(own, low, "left") - 1
        if peak > 0 and high > low and valley * (high - low) < DEEPEST_SHALLOW * peak * (end - start):
            best = max(best, surprise(peak, valley, min((end - start) / (end - start + high - low), 1 - 1e-9)))
    return best


@kernel(read(float64, 1), float64, float64, float64, float64)
def _is_flank(line: np.ndarray, start: float, end: float, low: float, high: float) -> bool:
    """Whether a stretch only slopes down to a far thinner one beside it, between `low` and `high`."""
    width = end - start
    before, own, after = np.diff(np.searchsorted(line, start + width * np.arange(-1, 3)))
    return (start - width >= low and before < own / 2 - 1) or (end + width <= high and after < own / 2 - 1)


@kernel(read(float64, 1), read(float64, 1), read(float64, 1))
def deepest_valley(line: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> tuple[float, float]:
    """The greatest surprise, beside its weaker peak, of a valley that parts `lower` from `upper`, and its place.

    All three are sorted places on the line. `line` has every row that counts, whichever set it is in.
    """
    low, high = lower[len(lower) // 2], upper[(len(upper) - 1) // 2]
    if high <= low:
        return 0.0, low
    fringes = np.array(
        [lower[-1], lower[int(0.9 * (len(lower) - 1))], upper[0], upper[-1 - int(0.9 * (len(upper) - 1))]]
    )
    ends = np.unique(np.concatenate((np.linspace(low, high, STEPS + 1)[1:-1], np.clip(fringes, low, high))))
    mirrored_line, mirrored_upper = -line[::-1], -upper[::-1]
    best, cut = 0.0, low
    for i in range(len(ends)):
        for j in range(i + 1, len(ends)):
            middle = (ends[i] + ends[j]) / 2
            strays = len(lower) - np.searchsorted(lower, middle, "right") + np.searchsorted(upper, middle, "left")
            if strays > STRAYS * min(len(lower), len(upper)) or _is_flank(line, ends[i], ends[j], low, high):
                continue
            depth = _against_peak(line, lower, ends[i], ends[j])
            if depth > best:
                depth = min(depth, _against_peak(mirrored_line, mirrored_upper, -ends[j], -ends[i]))
            if depth > best:
                best, cut = depth, middle
    return best, cut
