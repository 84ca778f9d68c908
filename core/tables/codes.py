"""Numbers that stand for "missing"."""

from collections.abc import Set

import numpy as np
import pandas as pd

ALSO_ORDINARY = {-1, -9, 99, 99.9, 99.99, 32767, 65535}
"""Codes that are too often real values to be taken for gaps unasked."""
CUSTOMARY = {
    *ALSO_ORDINARY,
    *(-99, -99.9, -99.99, -200, -888, -999, -999.25, -999.9, -999.99, -999.999, -6999, -7777, -7999, -8888),
    *(-9999, -9999.9, -9999.99, -32767, -32768, -99999, -999999, -9999999, -2147483648),
    *(999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 99999, 999999, 9999999),
    *(1e20, 1e30, -1e30, -1e34, 9.9e37, -9.9e37, 9.91e37, 9.96921e36, -9.96921e36, -3.4028235e38, -3.402823e38),
}

VERY_MANY_COLUMNS, MANY_COLUMNS = 1000, 50
JUDGED_ROWS, JUDGED_COLUMNS = 200, 5000


def commonplace(frame: pd.DataFrame) -> frozenset[float]:
    """The codes that many columns run across. Among thousands of counts, some column's stray value will be 999."""
    if frame.shape[1] <= VERY_MANY_COLUMNS:
        return frozenset()
    some = frame.iloc[:JUDGED_ROWS, :: 1 + frame.shape[1] // JUDGED_COLUMNS].select_dtypes("number").to_numpy(float)
    some = np.where(np.isin(some, list(CUSTOMARY)), np.nan, some)
    low, high = np.fmin.reduce(some, initial=np.inf), np.fmax.reduce(some, initial=-np.inf)
    return frozenset(code for code in CUSTOMARY if np.count_nonzero((low < code) & (code < high)) > MANY_COLUMNS)


def find_codes(ordered: np.ndarray, ordinary: Set[float] = frozenset()) -> tuple[tuple[float, ...], float | None]:
    """Among sorted values: the codes that are beyond doubt, and the likeliest code, be it doubtful or not.

    One of the `ordinary` numbers is a value where it stands alone at the top.
    """
    start, stop, counts = 0, len(ordered), {}
    while start < stop and (code := float(ordered[start])) in CUSTOMARY and code < 0:
        counts[code] = int(np.searchsorted(ordered, code, "right")) - start
        start += counts[code]
    while start < stop and (code := float(ordered[stop - 1])) in CUSTOMARY and code > 0:
        if code in ordinary and ordered[stop - 2] != code:
            break
        counts[code] = stop - int(np.searchsorted(ordered, code))
        stop -= counts[code]
    if not counts or start == stop:
        return (), None
    low, high = float(ordered[start]), float(ordered[stop - 1])
    distinct = 1 + int(np.count_nonzero(ordered[start + 1 : stop] != ordered[start : stop - 1]))
    sure, doubtful = [], []
    for code, count in counts.items():
        apart = max(low - code, code - high) / (high - low) if high > low else np.inf  # in ranges of the rest
        if code in ALSO_ORDINARY:
            plausible = distinct > 10 and low > 0 if code < 0 else distinct > 1 and apart > 1
            doubtful += [code] * (plausible and count > 1)
        elif _is_beyond_doubt(code, count, apart, low, distinct):
            sure.append(code)
        elif distinct > 2 and (apart > 0.5 or code < 0 <= low):
            doubtful.append(code)
    return tuple(sure), next(iter(sure + doubtful), None)


def _is_beyond_doubt(code: float, count: int, apart: float, low: float, distinct: int) -> bool:
    if distinct == 1:
        return code <= -999
    if distinct <= 5:  # -200, 0 and 200 may be the levels of an experiment
        return apart > 2
    if code > 0:  # a long tail may end at a price of 999
        return apart > 1
    return low >= 0 or apart > (0.5 if count < 3 else 0.1)
