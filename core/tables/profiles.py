"""The facts about one column that its role and its preview rest on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.tables.frames import is_numeric

BARS = 16
SAMPLE_VALUES = 2000
MISSING_CODES = {
    *(-1, -9, -99, -99.9, -99.99, -200, -999, -999.25, -999.9, -999.99, -9999, -9999.9, -99999, -999999),
    *(999, 999.9, 9999, 9999.9, 99999, 999999, -32768),
}


@dataclass(frozen=True)
class Profile:
    count: int  # cells that are not gaps
    distinct: int
    histogram: tuple[int, ...]
    numeric: bool
    commonest: float = 0.0  # the share of the commonest value, where there are few
    whole: bool = False
    low: float = 0.0
    median: float = 0.0
    high: float = 0.0
    skewed: bool = False
    suspect_code: float | None = None


def profile(column: pd.Series) -> Profile:
    if not is_numeric(column):
        counts = column.value_counts().to_numpy()
        total = int(counts.sum())
        return Profile(total, len(counts), tuple(counts[:BARS].tolist()), False, counts[0] / total if total else 0.0)
    ordered = np.sort(column.to_numpy(np.float64))
    ordered = ordered[: np.searchsorted(ordered, np.inf)]  # gaps sort last
    if not len(ordered):
        return Profile(0, 0, (), True)
    changes = ordered[1:] != ordered[:-1]
    distinct = 1 + int(np.count_nonzero(changes))
    sample = ordered[:: 1 + len(ordered) // SAMPLE_VALUES]
    code = _suspect_code(ordered, distinct)
    few = distinct <= 200
    counts = np.diff(np.flatnonzero(np.r_[True, changes, True])) if few else np.zeros(1, int)
    whole = column.dtype.kind == "i" or all((part == np.floor(part)).all() for part in (sample, ordered))
    return Profile(
        len(ordered),
        distinct,
        tuple((counts if whole and distinct <= BARS else _histogram(ordered)).tolist()),
        True,
        counts.max() / len(ordered),
        whole,
        float(ordered[0]),
        float(ordered[len(ordered) // 2]),
        float(ordered[-1]),
        distinct > 10 and _is_skewed(sample[sample != code]),
        code,
    )


def _histogram(ordered: np.ndarray) -> np.ndarray:
    shares = np.arange(1, BARS) / BARS
    edges = ordered[0] * (1 - shares) + ordered[-1] * shares
    return np.diff(np.r_[0, np.searchsorted(ordered, np.sort(edges)), len(ordered)])


def _is_skewed(ordered: np.ndarray) -> bool:
    """A long tail to the right, of the kind that a logarithm mends."""
    if len(ordered) < 3 or ordered[0] < -1 or ordered[-1] <= max(ordered[0], 1e-300):
        return False
    centred = ordered / max(ordered[-1], -ordered[0])
    centred = centred - centred.mean()
    squares = centred * centred
    return bool((squares * centred).mean() > 2 * squares.mean() ** 1.5)


def _suspect_code(ordered: np.ndarray, distinct: int) -> float | None:
    """A customary code for "missing" that stands apart from the column's other values."""
    for code in (float(ordered[0]), float(ordered[-1])):
        if code not in MISSING_CODES or distinct < 3:
            continue
        rest = ordered[ordered != code]
        low, high = float(rest[0]), float(rest[-1])
        if code in (-1, -9):  # these are also ordinary values
            apart = distinct > 10 and low > 0 and len(ordered) - len(rest) > 1
        else:
            apart = code < 0 <= low or max(low - code, code - high) > (high - low) / 2
        if apart:
            return code
    return None
