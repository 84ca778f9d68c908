from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Classes:
    """A code for each row of a table: its place in `names`, or −1 for none."""

    codes: np.ndarray
    names: tuple[str, ...]

    def names_of(self, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, self.names)


def classes_of(column: pd.Series) -> Classes:
    codes, values = pd.factorize(column, sort=True)
    return Classes(codes.astype(np.int32), tuple(cell_text(value) for value in values))


def cell_text(value: object) -> str:
    """A cell as its owner would write it: 3 rather than 3.0, and nothing for a gap."""
    if pd.isna(value):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
