"""Making one table of two: stacking those with the same columns, and joining those that share an ID."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.frames import is_numeric, numeric_names, unique_names
from core.tables.limits import check_shape
from core.text import cell_text, counted, listed, quoted

MOST_KEYS = 12  # columns of each table that are tried as IDs
TRIED_ROWS = 20_000
SAME_COLUMNS = 0.7
FEWEST_LISTED = 4


@dataclass(frozen=True)
class Stack:
    """The other table's rows go below. `column` says which file a row is from, and is made if `first` is given."""

    column: str
    name: str
    first: str | None = None

    def __call__(self, frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
        check_shape(len(frame) + len(other), len(frame.columns.union(other.columns)) + 1)
        if self.first is not None:
            frame = frame.assign(**{self.column: self.first})
        other = other.assign(**{self.column: self.name})
        for name in frame.columns.intersection(other.columns):
            if frame[name].dtype != other[name].dtype and not (is_numeric(frame[name]) and is_numeric(other[name])):
                upper, lower = _of_one_type(frame[name], other[name])
                frame, other = frame.assign(**{name: upper}), other.assign(**{name: lower})
        return pd.concat([frame, other], ignore_index=True)

    def written(
        self, frame: pd.DataFrame, other: pd.DataFrame, own: pd.DataFrame, others: pd.DataFrame
    ) -> pd.DataFrame:
        """`Table.written` of the result, from that of each table."""
        return pd.concat([own.reindex(frame.index), others.reindex(other.index)], ignore_index=True)

    def report(self, frame: pd.DataFrame, other: pd.DataFrame) -> list[str]:
        lacking = [quoted(name) for name in frame.columns if name not in other and name != self.column]
        further = [quoted(name) for name in other.columns if name not in frame]
        clashing = [
            quoted(name)
            for name in frame.columns.intersection(other.columns)
            if is_numeric(frame[name]) != is_numeric(other[name]) and frame[name].count() and other[name].count()
        ]
        found = (
            (lacking, "Its rows have gaps in the columns that it lacks"),
            (further, "The other rows have gaps in the columns that only it has"),
            (clashing, "Kept as text, since one file has numbers there and the other words"),
        )
        details = [f"{what}: {listed(names, len(names))}." for names, what in found if names]
        return [f"{counted(len(other), 'row')} stacked below, marked in the column {quoted(self.column)}.", *details]


@dataclass(frozen=True)
class Join:
    """Each row gains the columns of the other table's row that has its ID. No row is added, lost or moved."""

    key: str
    other_key: str

    def __call__(self, frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
        check_shape(len(frame), frame.shape[1] + other.shape[1] - 1)
        return pd.concat([frame, self._gained(frame, other, other)], axis=1)

    def written(
        self, frame: pd.DataFrame, other: pd.DataFrame, own: pd.DataFrame, others: pd.DataFrame
    ) -> pd.DataFrame:
        return pd.concat([own.reindex(frame.index), self._gained(frame, other, others)], axis=1)

    def names(self, frame: pd.DataFrame, other: pd.DataFrame) -> dict[str, str]:
        """What the other table's columns are called in the result."""
        theirs = [name for name in other.columns if name != self.other_key]
        return dict(zip(theirs, unique_names([*frame.columns, *theirs])[frame.shape[1] :], strict=True))

    def _gained(self, frame: pd.DataFrame, other: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
        cells = cells.drop(columns=self.other_key, errors="ignore").rename(columns=self.names(frame, other))
        return cells.reindex(self._matches(frame, other)).set_axis(frame.index)

    def _matches(self, frame: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
        """For each row, the other table's row with its ID, or -1."""
        for name, table in (self.key, frame), (self.other_key, other):
            if name not in table:
                raise InputError(f"The files are joined by the column {quoted(name)}, which is no longer there.")
        ids = _ids(other[self.other_key]).dropna()
        if len(twice := ids[ids.duplicated()]):
            raise InputError(
                f"{quoted(self.other_key)} cannot serve as the ID, since {quoted(twice.iloc[0])} is in several rows."
            )
        return np.append(ids.index, -1)[pd.Index(ids).get_indexer(_ids(frame[self.key]))]

    def report(self, frame: pd.DataFrame, other: pd.DataFrame) -> list[str]:
        matches = self._matches(frame, other)
        found = (
            (frame[self.key][matches < 0], "Not in this file, so with gaps in its columns"),
            (other[self.other_key][~other.index.isin(matches)], "Only in this file, so not used"),
        )
        details = [
            f"{what}: {counted(len(ids), 'row')} ({listed((quoted(cell_text(each)) for each in ids), len(ids))})."
            for ids, what in found
            if len(ids)
        ]
        by = quoted(self.key) + f" = {quoted(self.other_key)}" * (self.key != self.other_key)
        return [f"Joined by {by}: {(matches >= 0).sum():,} of {counted(len(frame), 'row')} matched.", *details]


def have_same_columns(frame: pd.DataFrame, other: pd.DataFrame, file_column: str | None = None) -> bool:
    own, theirs = set(frame.columns) - {file_column}, set(other.columns)
    if all(name.startswith("Column ") for name in theirs):  # without names, only an equal count says anything
        return own == theirs
    return len(own & theirs) >= SAME_COLUMNS * len(own | theirs)


def list_of_columns(frame: pd.DataFrame, other: pd.DataFrame) -> str | None:
    """The column of `other`, if any, that names most of `frame`'s columns, each once."""
    least = max(FEWEST_LISTED, (frame.shape[1] - 1) / 2)
    texts = other.select_dtypes(exclude="number").iloc[:, :MOST_KEYS]
    return next(
        (str(name) for name, cells in texts.items() if cells.is_unique and frame.columns.isin(cells).sum() >= least),
        None,
    )


def possible_joins(frame: pd.DataFrame, other: pd.DataFrame) -> list[tuple[float, Join]]:
    """Pairs of columns that share IDs, the best first, each with the share of the smaller table that matches."""
    own = {name: _ids(frame[name][:TRIED_ROWS]).dropna().unique() for name in _keys(frame, other)}
    joins = []
    for other_key in _keys(other, frame):
        ids = pd.Index(_ids(other[other_key]).dropna())
        for key, values in own.items() if ids.is_unique else ():
            if n_shared := int((ids.get_indexer(values) >= 0).sum()):
                joins.append((n_shared / min(len(values), len(ids)), Join(key, other_key)))
    return sorted(joins, key=lambda each: (-each[0], each[1].key.casefold() != each[1].other_key.casefold()))


def _keys(frame: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    """Columns that could hold IDs: those that both tables have come first, then text, then whole numbers."""
    numeric = numeric_names(frame)
    names = sorted(frame.columns.tolist(), key=lambda name: (name not in other, name in numeric))
    return list(islice((name for name in names if name not in numeric or not (frame[name][:200] % 1).any()), MOST_KEYS))


def _ids(column: pd.Series) -> pd.Series:
    """As text, so that 7 in one file finds "7" in the other."""
    text = column.astype("str")
    return text.str.removesuffix(".0") if is_numeric(column) else text


def _of_one_type(upper: pd.Series, lower: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A column with nothing in it takes the other's type. Otherwise both become text."""
    if not lower.count():
        return upper, upper[:0].reindex(lower.index)
    if not upper.count():
        return lower[:0].reindex(upper.index), lower
    return _ids(upper), _ids(lower)
