"""Counts, names, numbers and shares as a sentence should carry them."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice

import numpy as np
import pandas as pd

MOST_LISTED = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def listed(items: Iterable[object], count: int) -> str:
    """The first few of `count` items, and how many more there are."""
    shown = ", ".join(map(str, islice(items, MOST_LISTED)))
    return shown if count <= MOST_LISTED else f"{shown} and {count - MOST_LISTED:,} more"


def cell_text(value: object) -> str:
    """A cell as its owner would write it: 3 rather than 3.0, and nothing for a gap."""
    if pd.isna(value):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    if value == 0 or 1e-5 <= abs(value) < 1e15:
        return np.format_float_positional(value + 0.0, trim="-")
    return np.format_float_scientific(value, trim="-")


def rounded_text(value: float, detail: float) -> str:
    """`value` to three significant digits, or to more where two digits of `detail` need them."""
    finest = min((size for size in (abs(value) / 10, abs(detail)) if size > 0), default=1.0)
    rounded = round(float(value), max(0, 1 - Decimal(finest).adjusted()))
    return f"{rounded:,.15g}" if 1e4 <= abs(rounded) < 1e15 else number_text(rounded)


def roundest_between(low: float, high: float) -> float:
    """The number in [low, high) with the fewest digits, and of those the nearest to the middle."""
    low, high = float(low), float(high)
    if low <= 0 < high:
        return 0.0
    coarsest = -Decimal(max(abs(low), abs(high))).adjusted()
    for places in range(coarsest, coarsest + 17):
        for candidate in round(low / 2 + high / 2, places), round(low, places):
            if low <= candidate < high:
                return candidate
    return low


def percent_text(share: float) -> str:
    """Only none is 0% and only all is 100%."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def either_text(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"


def all_text(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
