"""Phrases that messages share."""

from collections.abc import Iterable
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
