"""The facts about one column that its role and its preview rest on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.tables.codes import find_codes
from core.tables.columns import Column
from core.tables.frames import is_numeric
from core.tables.variants import variants_among

BARS = 16
SAMPLE_VALUES = 2000
MOST_COMPARED = 1000


@dataclass(frozen=True)
class Profile:
    """The histogram, range and skew leave out the `codes`."""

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
    codes: tuple[float, ...] = ()
    variants: tuple[tuple[str, ...], ...] = ()


def profile(column: pd.Series) -> Profile:
    if not is_numeric(column):
        return _text_profile(column)
    ordered = np.sort(column.to_numpy(np.float64))
    ordered = ordered[: np.searchsorted(ordered, np.inf)]  # gaps sort last
    if not (count := len(ordered)):
        return Profile(0, 0, (), True)
    codes, suspect = find_codes(ordered)
    if codes:
        ordered = ordered[~np.isin(ordered, codes)]
    changes = ordered[1:] != ordered[:-1]
    distinct = 1 + int(np.count_nonzero(changes))
    sample = ordered[:: 1 + len(ordered) // SAMPLE_VALUES]
    few = distinct <= 200
    counts = np.diff(np.flatnonzero(np.r_[True, changes, True])) if few else np.zeros(1, int)
    whole = column.dtype.kind == "i" or all((part == np.floor(part)).all() for part in (sample, ordered))
    return Profile(
        count,
        distinct + len(codes),
        tuple((counts if whole and distinct <= BARS else _histogram(ordered)).tolist()),
        True,
        counts.max() / len(ordered),
        whole,
        float(ordered[0]),
        float(ordered[len(ordered) // 2]),
        float(ordered[-1]),
        distinct > 10 and _is_skewed(sample[sample != suspect]),
        suspect,
        codes,
    )


def recounted(column: Column, values: pd.Series) -> Column:
    facts = profile(values)
    return replace(column, distinct=facts.distinct, histogram=facts.histogram)


def _text_profile(column: pd.Series) -> Profile:
    counted = column.value_counts()
    counts, total = counted.to_numpy(), int(counted.sum())
    comparable = len(counts) <= MOST_COMPARED and column.dtype == "str"
    return Profile(
        total,
        len(counts),
        tuple(counts[:BARS].tolist()),
        False,
        counts[0] / total if total else 0.0,
        variants=variants_among(counted.index) if comparable else (),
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
