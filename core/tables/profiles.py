"""The facts about one column that its role and its preview rest on."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
from numba import float64

from core.compiled import kernel, read
from core.tables.codes import commonplace, find_codes
from core.tables.columns import Column
from core.tables.frames import for_columns, is_numeric, numeric_names
from core.tables.variants import variants_among

BARS = 16
SAMPLE_VALUES = 2000
MOST_COMPARED = 1000
BATCH_CELLS = 250_000
LARGEST = float(np.finfo(np.float64).max)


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
    return _number_profile(np.sort(column.to_numpy(np.float64))) if is_numeric(column) else _text_profile(column)


def profiles_of(frame: pd.DataFrame) -> list[Profile]:
    """Short columns are fetched and sorted many at a time."""
    numeric, step = numeric_names(frame), max(1, BATCH_CELLS // max(len(frame), 1))
    is_number = np.array([name in numeric for name in frame.columns.tolist()])
    places = np.flatnonzero(is_number)
    ordinary = commonplace(frame)

    def batch(start: int) -> list[Profile]:
        ordered = np.array(frame.iloc[:, places[start : start + step]].to_numpy(np.float64).T, order="C")
        ordered.sort(axis=1)
        return [_number_profile(each, ordinary) for each in ordered]

    numbers = chain.from_iterable(for_columns(batch, range(0, len(places), step), len(frame)))
    texts = iter(for_columns(_text_profile, [frame.iloc[:, j] for j in np.flatnonzero(~is_number)], len(frame)))
    return [next(numbers if each else texts) for each in is_number]


def _number_profile(ordered: np.ndarray, ordinary: Set[float] = frozenset()) -> Profile:
    ordered = ordered[: ordered.searchsorted(np.inf)]  # gaps sort last
    if not (count := len(ordered)):
        return Profile(0, 0, (), True)
    codes, suspect = find_codes(ordered, ordinary)
    if codes:
        ordered = ordered[~np.isin(ordered, codes)]
    distinct, commonest, whole, skewed, *histogram = _tally(ordered, LARGEST if suspect is None else suspect).tolist()
    return Profile(
        count,
        distinct + len(codes),
        tuple(histogram),
        True,
        commonest / len(ordered) if distinct <= 200 else 0.0,
        bool(whole),
        ordered.item(0),
        ordered.item(len(ordered) // 2),
        ordered.item(-1),
        distinct > 10 and bool(skewed),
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


@kernel(read(float64, 1))
def _is_skewed(ordered: np.ndarray) -> bool:
    """A long tail to the right, of the kind that a logarithm mends."""
    if len(ordered) < 3 or ordered[0] < -1 or ordered[-1] <= max(ordered[0], 1e-300):
        return False
    if ordered[-1] / 3 < ordered[len(ordered) // 2]:  # over so narrow a span a logarithm is nearly straight
        return False
    centred = ordered / max(ordered[-1], -ordered[0])
    centred = centred - centred.mean()
    squares = centred * centred
    return bool((squares * centred).mean() > 2 * squares.mean() ** 1.5)


@kernel(read(float64, 1), float64)
def _tally(ordered: np.ndarray, suspect: float) -> np.ndarray:
    """The number of distinct values, the commonest one's count, whether they are whole and skewed, and the bars."""
    counts, distinct, run, commonest, whole = np.zeros(BARS, np.int64), 0, 0, 0, True
    for i in range(len(ordered)):
        if i == 0 or ordered[i] != ordered[i - 1]:
            distinct, run, whole = distinct + 1, 0, whole and ordered[i] == np.floor(ordered[i])
        run += 1
        commonest = max(commonest, run)
        if distinct <= BARS:
            counts[distinct - 1] = run
    if whole and distinct <= BARS:
        counts = counts[:distinct]
    else:
        start = 0
        for bar in range(BARS):
            share = (bar + 1) / BARS
            edge = ordered[0] * (1 - share) + ordered[-1] * share
            stop = max(start, int(np.searchsorted(ordered, edge))) if share < 1 else len(ordered)
            counts[bar], start = stop - start, stop
    sample = ordered[:: 1 + len(ordered) // SAMPLE_VALUES]
    skewed = _is_skewed(sample[sample != suspect])
    return np.concatenate((np.array([distinct, commonest, int(whole), int(skewed)]), counts))
