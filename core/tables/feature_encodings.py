"""How each feature becomes columns of the matrix: its median and logarithm, or its levels."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.tables.frames import is_numeric
from core.tables.recipe import numbers_in
from core.text import cell_text

MOST_LEVELS, MOST_POOLED = 20, 5000
OTHER, MISSING = "(other)", "(missing)"
LARGEST = float(np.finfo(np.float64).max)


@dataclass(frozen=True)
class Encoding:
    """How one feature becomes columns of the matrix."""

    name: str
    levels: tuple[str, ...] = ()  # one indicator for each; none for a measurement
    median: float = 0.0
    log_unit: float = 0.0  # s in log(1 + x / s); 0 for no logarithm
    pooled: tuple[str, ...] | None = None  # the categories in (other), unless they are too many to list

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {level}" for level in self.levels) or (self.name,)


def signed_log(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):  # in logarithms throughout, since values / units may overflow
        return np.sign(values) * np.logaddexp(0, np.log(np.abs(values)) - np.log(units))


def signed_exp(logs: np.ndarray, units: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.sign(logs) * np.minimum(np.expm1(np.abs(logs)) * units, LARGEST)


def fit_measurements(names: list[str], values: np.ndarray, logged: Collection[str]) -> tuple[list[Encoding], bool]:
    """Those of the columns (`values` is columns × rows) that are not empty, and whether any of them varies."""
    ordered, counts = sorted_lines(values, np.isfinite(values))
    at = np.arange(len(names))
    medians = ordered[at, (counts - 1) // 2] / 2 + ordered[at, counts // 2] / 2
    units, wanted = np.zeros(len(names)), np.array([name in logged for name in names])
    units[wanted] = _log_units(ordered[wanted])
    fitted = zip(names, medians.tolist(), units.tolist(), counts.tolist(), strict=True)
    encodings = [Encoding(name, (), median, unit) for name, median, unit, count in fitted if count]
    return encodings, bool((ordered[:, 0] < ordered[at, counts - 1]).any())


def with_one_log_unit(encodings: dict[str, Encoding]) -> dict[str, Encoding]:
    """Amounts of one kind share the unit of their smaller columns: for counts, about 1.

    With its own, a column that is always large would seem to vary less in its logarithm than a sparse one.
    """
    units = [each.log_unit for each in encodings.values() if each.log_unit]
    unit = float(np.quantile(units, 0.1, method="lower")) if units else 0.0
    return {name: replace(each, log_unit=unit) if each.log_unit else each for name, each in encodings.items()}


def sorted_lines(values: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's `counted` values in order and followed by NaN, and their number."""
    ordered = np.where(counted, values, np.nan)
    ordered.sort(axis=1)
    return ordered, np.count_nonzero(counted, axis=1)


def _log_units(values: np.ndarray) -> list[float]:
    """A unit near the smallest values makes the logarithm act alike on metres and on millimetres."""
    sizes, counts = sorted_lines(np.abs(values), np.abs(values) > 0)
    at = np.arange(len(values))
    smallest = np.nan_to_num(np.maximum(sizes[at, (counts - 1) // 100], sizes[at, counts - 1] * 1e-30))
    return [min(float(f"{each:.2g}"), LARGEST) for each in smallest.tolist()]


def fit_categories(name: str, column: pd.Series, gaps_are_a_level: bool) -> Encoding:
    counts = column.value_counts()
    counts = counts[counts > 0]
    pooled = len(counts) > MOST_LEVELS
    commonest = counts.index[: MOST_LEVELS - pooled]
    ordered = sorted(commonest, key=None if is_numeric(column) else str)
    levels = [
        *map(cell_text, ordered),
        *[OTHER] * pooled,
        *[MISSING] * (gaps_are_a_level and column.hasnans),
    ]
    rare = counts.index[len(commonest) :]
    listed_rare = tuple(map(cell_text, rare)) if len(rare) <= MOST_POOLED else None
    return Encoding(name, tuple(dict.fromkeys(levels)), pooled=listed_rare)


def level_codes(column: pd.Series, encoding: Encoding) -> tuple[np.ndarray, np.ndarray]:
    """Each row's position in the levels, or -1, and whether its category is new. "07" and 7 are one level."""
    levels = encoding.levels
    codes, values = pd.factorize(column)
    by_name = {level: k for k, level in enumerate(levels)}
    texts = [cell_text(value) for value in values.tolist()]
    positions = np.array([by_name.get(text, -1) for text in texts], np.int8)
    for k, number in enumerate(numbers_in(pd.Series(levels))):
        if np.isfinite(number) and k not in positions:
            positions[(positions < 0) & (numbers_in(pd.Series(values)) == number)] = k
    novel = positions < 0
    if OTHER in by_name:
        novel &= encoding.pooled is not None and ~pd.Index(texts).isin(encoding.pooled)
    positions[positions < 0] = by_name.get(OTHER, -1)
    return np.append(positions, np.int8(by_name.get(MISSING, -1)))[codes], np.append(novel, False)[codes]
