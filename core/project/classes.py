import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.text import cell_text

MOST_SORTED_BY_NUMBER = 1000


@dataclass(frozen=True)
class Classes:
    """A code for each row of a table: its place in `names`, or −1 for none."""

    codes: np.ndarray
    names: tuple[str, ...]

    def names_of(self, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, self.names)


def classes_of(column: pd.Series) -> Classes:
    codes, values = pd.factorize(column, sort=True)
    names = [cell_text(value) for value in values]
    if pd.api.types.is_string_dtype(column) and len(names) <= MOST_SORTED_BY_NUMBER:
        order = sorted(range(len(names)), key=lambda code: _by_number(names[code]))
        codes, names = np.append(np.argsort(order), -1)[codes], [names[code] for code in order]
    return Classes(codes.astype(np.int32), tuple(names))


def _by_number(name: str) -> str:
    """Sorts "site 2" before "site 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
