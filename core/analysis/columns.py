"""A table's columns as they are compared: numbers and times as floats, everything else as text."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype, is_datetime64_any_dtype

from core.sampling import sample_rows
from core.text import number_text

MOST_ROWS = 10_000
MOST_CELLS = 1_000_000
FEWEST_SAMPLED = 500
MOST_KEPT_CELLS = 20_000_000


class Columns:
    """Some columns of a frame. Numeric ones named in `categorical` are codes. NaN is a gap, as is infinity."""

    def __init__(self, frame: pd.DataFrame, names: Sequence[str], categorical: Collection[str]) -> None:
        self.frame, self.names = frame, list(dict.fromkeys(names))
        types, coded = frame.dtypes.to_dict(), set(categorical)
        numeric = {each for each in set(types.values()) if is_any_real_numeric_dtype(each)}
        timed = {each for each in set(types.values()) if is_datetime64_any_dtype(each)}
        self.numbers = [name for name in self.names if types[name] in numeric and name not in coded]
        self.times = [name for name in self.names if types[name] in timed]
        measured = {*self.numbers, *self.times}
        self.categories = [name for name in self.names if name not in measured]

    def sampled(self, rows: np.ndarray) -> np.ndarray:
        at_most = int(np.clip(MOST_CELLS // max(len(self.names), 1), FEWEST_SAMPLED, MOST_ROWS))
        return rows[sample_rows(len(rows), at_most)]

    @cached_property
    def _all_numbers(self) -> np.ndarray:
        """Kept, because gathering a wide frame's many separate columns is slow."""
        return self.frame[self.numbers].to_numpy(float, na_value=np.nan).T

    def measurements(self, rows: np.ndarray) -> np.ndarray:
        """`numbers` and then `times`, as columns × rows."""
        if len(self.frame) * len(self.numbers) <= MOST_KEPT_CELLS:
            numbers = self._all_numbers[:, rows]
        else:
            numbers = self.frame[self.numbers].take(rows).to_numpy(float, na_value=np.nan).T
        if self.times or not numbers.flags.writeable:
            numbers = np.vstack([numbers, *(self.values(name, rows) for name in self.times)])
        numbers[np.isinf(numbers)] = np.nan
        return numbers

    def values(self, name: str, rows: np.ndarray) -> pd.Series:
        """Floats or text. Times are seconds since 1970 on their own clock."""
        column = self.frame[name].iloc[rows].reset_index(drop=True)
        if name in self.times:
            return (column.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")).dt.total_seconds()
        if not is_any_real_numeric_dtype(column.dtype):
            return column.astype("str")
        numbers = column.to_numpy(float, na_value=np.nan)
        numbers = pd.Series(np.where(np.isinf(numbers), np.nan, numbers), copy=False)
        if name in self.categories:
            return numbers.map({code: number_text(code) for code in numbers.dropna().unique()}).astype("str")
        return numbers
