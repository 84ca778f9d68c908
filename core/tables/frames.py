"""Bringing any DataFrame to the few plain column types that the rest of the program handles."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_bool_dtype, is_complex_dtype, is_datetime64_any_dtype, is_numeric_dtype

from core.progress import Item, Outcome, in_parallel

ROWS_WORTH_THREADS = 100_000
MOST_SEPARATE = 1000


def for_columns(work: Callable[[Item], Outcome], columns: Sequence[Item], n_rows: int) -> list[Outcome]:
    return in_parallel(work, columns) if n_rows >= ROWS_WORTH_THREADS else list(map(work, columns))


def is_numeric(column: pd.Series | np.dtype) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column) and not is_complex_dtype(column)


def numeric_names(frame: pd.DataFrame) -> set[str]:
    """Without fetching each column, which is what takes the time in a wide table."""
    types = frame.dtypes.tolist()
    numeric = {each for each in set(types) if is_numeric(each)}
    return {name for name, each in zip(frame.columns.tolist(), types, strict=True) if each in numeric}


def frame_from(columns: Mapping[str, np.ndarray | ExtensionArray]) -> pd.DataFrame:
    """Long columns are not copied. Many columns are gathered by type, or pandas would be slow over each."""
    if len(columns) <= MOST_SEPARATE:
        return pd.DataFrame(columns, copy=False)
    by_type: dict[object, list[str]] = {}
    for name, column in columns.items():
        by_type.setdefault(column.dtype, []).append(name)
    parts = [
        pd.DataFrame(np.array([columns[name] for name in names]).T, columns=names, copy=False)
        if isinstance(dtype, np.dtype)
        else pd.DataFrame({name: columns[name] for name in names}, copy=False)
        for dtype, names in by_type.items()
    ]
    return pd.concat(parts, axis=1)[list(columns)]


def unique_names(names: Iterable[object]) -> list[str]:
    tidy = [" ".join(normalize("NFC", str(name)).split()) or f"Unnamed: {j}" for j, name in enumerate(names)]
    reserved, copies, unique = set(tidy), dict.fromkeys(tidy, 0), []
    for name in tidy:
        copies[name] += 1
        candidate = name
        while copies[name] > 1 and (candidate := f"{name} ({copies[name]})") in reserved:
            copies[name] += 1
        unique.append(candidate)
    return unique


def plain_column(column: pd.Series) -> pd.Series:
    """A column as whole numbers, finite floats with gaps, timestamps or text."""
    if column.dtype == object:
        decimals = pd.api.types.infer_dtype(column) in (
            "decimal",
            "integer",
            "floating",
            "mixed-integer-float",
        )
        column = column.astype(np.float64) if decimals else column.infer_objects()
    if is_datetime64_any_dtype(column):
        return column
    if not is_numeric(column):
        if column.dtype == object:  # may hold lists or bytes
            column = column.map(str, na_action="ignore")
        return column.astype("str")
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.astype(np.int64 if column.empty or column.max() < 2**63 else "str")
    column = column.astype(np.float64)
    infinite = np.isinf(column)
    return column.mask(infinite) if infinite.any() else column


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """With plain columns, unique names, and row names, if it has any, as its first column."""
    has_row_names = any(frame.index.names) or not is_numeric_dtype(frame.index)
    if has_row_names and len(frame):
        names = [name or "" for name in frame.index.names]
        frame = frame.rename_axis(names).reset_index(allow_duplicates=True)
    frame = frame.reset_index(drop=True)
    columns = (plain_column(column) for _, column in frame.items())
    return pd.DataFrame(dict(zip(unique_names(frame.columns), columns, strict=True)), copy=False)
