"""An array or DataFrame as numbers that keep their gaps, and the cells that the reference rules out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from core.errors import InputError
from core.scaling import ROUNDING
from core.tables.feature_encodings import MOST_LEVELS, signed_exp, signed_log
from core.tables.frames import is_numeric
from core.text import cell_text, quoted

Rows: TypeAlias = pd.DataFrame | np.ndarray

FEWEST_ROWS = 3
"""A column with fewer values than this has shown nothing of what is normal, and is passed over."""

ROUTINELY_NEW = 0.05
"""Where this share of rows is alone in a category, or alone in leaving 0 in a column, another such row is no news."""

FEW_COLUMNS, FEWEST_SPARSE = 100, 20
"""A table of sparse counts is wider than the first, and has at least so many columns that vary but are mostly 0."""


def as_rows(X: ArrayLike) -> Rows:
    if isinstance(X, pd.DataFrame):
        return X
    return check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False, ensure_min_samples=0)


def take(X: Rows, rows: slice | np.ndarray) -> Rows:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


@dataclass(frozen=True)
class Categories:
    """The commonest categories have an indicator each, and the rest share the last."""

    seen: pd.Index  # commonest first
    closed: bool  # whether a new category is unusual

    @classmethod
    def fit(cls, column: pd.Series) -> "Categories":
        codes, names = _named(column)
        counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(names))).groupby(names).sum()
        closed = len(counts) <= MOST_LEVELS or np.sum(counts == 1) <= ROUTINELY_NEW * counts.sum()
        return cls(counts.sort_values(ascending=False, kind="stable").index, bool(closed))

    @property
    def width(self) -> int:
        return min(len(self.seen), MOST_LEVELS)

    def encode(self, column: pd.Series) -> np.ndarray:
        """The indicators, then one for a new category. A new category leaves the others unknown."""
        codes, names = _named(column)
        ranks = self.seen.get_indexer(names)
        levels = np.where(ranks < 0, self.width - (not self.closed), np.minimum(ranks, self.width - 1))
        patterns = np.eye(self.width + 2, self.width + 1)
        patterns[self.width, :-1] = patterns[-1] = np.nan
        return patterns[np.append(levels, -1)[codes]]


def _named(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    codes, values = pd.factorize(column)
    return codes, np.array([cell_text(value) for value in values.tolist()], object)


@dataclass(frozen=True)
class Encoder:
    """Turns columns into features: one for a measurement, several for categories, none for times or no values."""

    measured: np.ndarray  # positions of columns
    categories: dict[int, Categories]
    log_units: np.ndarray  # for each of the `measured`; 0 for no logarithm

    @classmethod
    def fit(cls, X: Rows, logarithms: Mapping[Any, float]) -> "Encoder":
        names = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(X.shape[1])
        given = pd.Series(logarithms, dtype=float)
        if not (given.index.isin(names).all() and given.between(0, np.inf, inclusive="neither").all()):
            raise InputError("logarithms must give columns of the reference, each with a unit above 0.")
        units = given.reindex(names, fill_value=0).to_numpy()
        if isinstance(X, np.ndarray):
            places = np.flatnonzero(np.isfinite(X).sum(axis=0) >= FEWEST_ROWS)
            return cls(places, {}, units[places])
        plain, categories = _plain(X), {}
        enough = np.isfinite(X.iloc[:, plain].to_numpy(np.float64)).sum(axis=0) >= FEWEST_ROWS
        measured = np.flatnonzero(plain)[enough].tolist()
        for j in np.flatnonzero(~plain).tolist():
            column = X.iloc[:, j].infer_objects()
            if is_numeric(column) or column.dtype.kind == "b":
                measured += [j] * bool(np.isfinite(_numbers(column)).sum() >= FEWEST_ROWS)
            elif column.dtype.kind not in "mM" and column.count() >= FEWEST_ROWS:
                categories[j] = Categories.fit(column)
        return cls(places := np.array(sorted(measured), int), categories, units[places])

    @property
    def sources(self) -> np.ndarray:
        """The column that each feature comes from."""
        return np.concatenate([self.measured, *([j] * (each.width + 1) for j, each in self.categories.items())])

    def encode(self, X: Rows) -> np.ndarray:
        """Rows × features. A gap is any value that is not finite."""
        if isinstance(X, np.ndarray) and not self.categories and not self.log_units.any():
            return X if len(self.measured) == X.shape[1] else X[:, self.measured]
        frame = pd.DataFrame(X, copy=False)
        features = np.empty((len(self.sources), len(frame)))
        plain = _plain(frame)[self.measured]
        features[np.flatnonzero(plain)] = frame.iloc[:, self.measured[plain]].to_numpy(np.float64).T
        for k in np.flatnonzero(~plain):
            features[k] = _numbers(frame.iloc[:, self.measured[k]])
        start, logged = len(self.measured), np.flatnonzero(self.log_units)
        with np.errstate(invalid="ignore"):  # gaps
            features[logged] = signed_log(features[logged], self.log_units[logged, None])
        for j, each in self.categories.items():
            features[start : start + each.width + 1] = each.encode(frame.iloc[:, j]).T
            start += each.width + 1
        return features.T

    def in_own_units(self, values: np.ndarray) -> np.ndarray:
        """Values of the `measured` features, one to a line, without their logarithms."""
        own, logged = values.copy(), np.flatnonzero(self.log_units)
        own[logged] = signed_exp(values[logged], self.log_units[logged, None])
        return own


def _plain(frame: pd.DataFrame) -> np.ndarray:
    """Which columns hold plain numbers, and so can be fetched together."""
    return np.array([isinstance(each, np.dtype) and each.kind in "fiub" for each in frame.dtypes.tolist()], bool)


def _numbers(column: pd.Series) -> np.ndarray:
    """Words among numbers are gaps."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if not is_numeric(column) and np.isnan(numbers).all() and column.nunique() > 1:
        raise InputError(f"Column {quoted(str(column.name))} should hold numbers, but holds text.")
    return numbers


@dataclass(frozen=True)
class Constants:
    """The features that never varied in the reference. No scale fits them: any change past the leeway is unusual."""

    fixed: np.ndarray  # a mask of features
    values: np.ndarray
    leeway: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, n_measured: int) -> "Constants":
        """The first `n_measured` features are measurements."""
        known = np.isfinite(features)
        low, high = features.min(0, where=known, initial=np.inf), features.max(0, where=known, initial=-np.inf)
        fixed = high / 2 - low / 2 <= ROUNDING * np.abs(low)
        leeway = np.finfo(np.float32).eps * np.abs(low)  # a trip through single precision is no change
        if n_measured > FEW_COLUMNS and len(silent := np.flatnonzero((fixed & (low == 0))[:n_measured])):
            leeway[silent] = _routine_count(features[:, :n_measured])
        return cls(fixed, low[fixed], leeway[fixed])

    def varying(self, features: np.ndarray) -> np.ndarray:
        return features[:, ~self.fixed] if len(self.values) else features

    def changed(self, features: np.ndarray) -> np.ndarray:
        """Rows × fixed features."""
        cells = features[:, self.fixed]
        return np.isfinite(cells) & (np.abs(cells - self.values) > self.leeway)


def _routine_count(X: np.ndarray) -> float:
    """How far normal rows lift a column that was always 0: not at all, unless these are sparse counts.

    There, many rows are the only one to lift some column, which would have been constant without them.
    """
    lifted = np.isfinite(X) & (X != 0)
    counts = np.count_nonzero(lifted, axis=0)
    lone, is_sparse = lifted[:, counts == 1], (counts > 0) & (counts < len(X) / 2)
    if is_sparse.sum() < FEWEST_SPARSE or lone.any(axis=1).sum() < max(ROUTINELY_NEW * len(X), FEWEST_ROWS):
        return 0.0
    sizes = np.abs(X[:, counts == 1][lone])
    return float(min(2 * sizes.max(), 10 * np.quantile(sizes, 0.9, method="lower")))  # lest one glitch set it
