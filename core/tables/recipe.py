"""The user's choices about which columns are features and how they are treated."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.tables.columns import Column
from core.tables.frames import is_numeric
from core.tables.steps import Steps
from core.tables.variants import respelt

Code = float | str
Codes = Code | tuple[Code, ...]


@dataclass(frozen=True)
class Recipe(Steps):
    features: tuple[str, ...]
    categorical: tuple[str, ...] = ()  # numeric features to one-hot encode; text always is
    logged: tuple[str, ...] = ()
    gaps: str = "fill"  # or "drop"
    missing_codes: dict[str, Codes] = field(default_factory=dict)
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # classes that take in their variants
    one_log_unit: bool = False  # whether the `logged` columns are amounts of one kind

    @classmethod
    def suggested(cls, columns: Sequence[Column]) -> "Recipe":
        """The features as they are, with the codes for "missing" that are beyond doubt as gaps."""
        features = tuple(column.name for column in columns if column.role == "feature")
        return cls(features).with_codes({column.name: column.codes for column in columns if column.codes})

    @cached_property
    def digest(self) -> str:
        """Stands for the recipe, which may name a hundred thousand columns."""
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def codes_of(self, name: str) -> tuple[Code, ...]:
        codes = self.missing_codes.get(name, ())
        return codes if isinstance(codes, tuple) else (codes,)

    def with_codes(self, codes: Mapping[str, Collection[Code]]) -> "Recipe":
        """With these in place of the codes of the columns named."""
        every = {name: self.codes_of(name) for name in self.missing_codes} | {
            name: tuple(sorted(set(each), key=str)) for name, each in codes.items()
        }
        kept = {name: each[0] if len(each) == 1 else each for name, each in every.items() if each}
        return replace(self, missing_codes=kept)

    def column(self, frame: pd.DataFrame, name: str) -> pd.Series:
        """With its codes as gaps and its variants merged."""
        column = _without_codes(frame[name], self.missing_codes.get(name))
        return respelt(column, self.spellings[name]) if name in self.spellings else column


def mended(frame: pd.DataFrame, missing_codes: Mapping[str, Codes]) -> pd.DataFrame:
    """The frame with each column's code for "missing" as gaps. Other columns are shared, not copied."""
    frame = frame.copy(deep=False)
    for name in missing_codes.keys() & set(frame.columns):
        frame[name] = _without_codes(frame[name], missing_codes[name])
    return frame


def coded(column: pd.Series, codes: Collection[Code]) -> np.ndarray:
    """Which cells hold one of the codes. The number -999 also stands for the text "-999"."""
    texts, numbers = ([code for code in codes if isinstance(code, str) == wanted] for wanted in (True, False))
    found = np.isin(numbers_in(column), numbers) if numbers else np.zeros(len(column), bool)
    return found | column.isin(texts).to_numpy() if texts and not is_numeric(column) else found


def _without_codes(column: pd.Series, codes: Codes | None) -> pd.Series:
    return column if codes is None else column.mask(coded(column, codes if isinstance(codes, tuple) else (codes,)))


def numbers_in(column: pd.Series) -> np.ndarray:
    """The column's own array where it holds plain numbers; otherwise a conversion, with NaN for words."""
    if is_numeric(column) and isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return pd.to_numeric(column.astype("str"), errors="coerce").to_numpy(np.float64, na_value=np.nan)
