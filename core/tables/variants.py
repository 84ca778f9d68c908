"""Classes whose names differ only in case or spacing."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd


def _bare(text: str) -> str:
    return "".join(text.casefold().split())


def variants_among(names: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    """The sets of names that may be one class, each in the order of `names`."""
    alike = defaultdict(list)
    for name in names:
        alike[_bare(name)].append(name)
    return tuple(tuple(spellings) for spellings in alike.values() if len(spellings) > 1)


def respelt(column: pd.Series, spellings: Iterable[str]) -> pd.Series:
    """With every variant of one of the `spellings` replaced by it."""
    wanted = {_bare(name): name for name in spellings}
    changes = {text: wanted.get(_bare(text), text) for text in column.dropna().unique() if isinstance(text, str)}
    return column.map(changes).astype("str") if changes else column
