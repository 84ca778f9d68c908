"""From a table's columns to the matrix that models see: codes, gaps, logarithms and one-hot encoding."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.columns import Column
from core.tables.frames import is_numeric
from core.tables.limits import MAX_CELLS, MAX_COLUMNS
from core.tables.variants import respelt
from core.text import cell_text, counted, listed, quoted

MOST_LEVELS, MOST_POOLED = 20, 5000
OTHER, MISSING = "(other)", "(missing)"
BLOCK_CELLS = 250_000
LARGEST = float(np.finfo(np.float64).max)

Code = float | str
Codes = Code | tuple[Code, ...]


@dataclass(frozen=True)
class Recipe:
    features: tuple[str, ...]
    categorical: tuple[str, ...] = ()  # numeric features to one-hot encode; text always is
    logged: tuple[str, ...] = ()
    gaps: str = "fill"  # or "drop"
    missing_codes: dict[str, Codes] = field(default_factory=dict)
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # classes that take in their variants

    @classmethod
    def suggested(cls, columns: Sequence[Column]) -> "Recipe":
        """The features as they are, with the codes for "missing" that are beyond doubt as gaps."""
        features = tuple(column.name for column in columns if column.role == "feature")
        return cls(features).with_codes({column.name: column.codes for column in columns})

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


@dataclass(frozen=True)
class Prepared:
    matrix: np.ndarray
    rows: np.ndarray  # the position in the frame of each row of the matrix
    left_out: dict[str, np.ndarray]  # positions in the frame, by reason
    filled_features: np.ndarray  # for each row of the matrix, how many of its features were gaps
    unseen: np.ndarray  # for each row of the matrix, whether it has a category that the fit never saw
    n_features: int

    @property
    def filled(self) -> int:
        return int(self.filled_features.sum())

    @property
    def too_empty(self) -> np.ndarray:
        """For each row of the matrix, whether more than half of it was filled in: too much for a verdict."""
        return self.filled_features > self.n_features / 2


@dataclass(frozen=True)
class Encoding:
    """How one feature becomes columns of the matrix."""

    name: str
    levels: tuple[str, ...] = ()  # one indicator for each; none for a measurement
    median: float = 0.0
    log_unit: float = 0.0  # s in log(1 + x / s); 0 for no logarithm
    pooled: tuple[str, ...] | None = None  # the categories in (other), unless they are too many to list

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {level}" for level in self.levels) or (self.name,)

    @property
    def axis_names(self) -> tuple[str, ...]:
        return (f"log({self.name})",) if self.log_unit else self.columns


@dataclass(frozen=True)
class Preparation:
    """A recipe fitted to a table. It prepares that table and new rows alike."""

    recipe: Recipe
    encodings: tuple[Encoding, ...]

    @classmethod
    def fit(cls, frame: pd.DataFrame, recipe: Recipe) -> "Preparation":
        if not recipe.features:
            raise InputError("No column is chosen as a feature. Choose at least one column of measurements.")
        if recipe.gaps not in ("fill", "drop"):
            raise InputError(f'gaps must be "fill" or "drop", not {recipe.gaps!r}.')
        _require(frame, recipe.features)
        encodings, varies, complete = [], False, np.ones(len(frame), bool)
        for name in dict.fromkeys(recipe.features):
            column = recipe.column(frame, name)
            if is_numeric(column) and name not in recipe.categorical:
                values = _numbers(column)
                present = np.isfinite(values)
                if present.any():
                    values = values[present]
                    varies |= bool(values.min() < values.max())
                    encodings.append(_fit_measurement(name, values, name in recipe.logged))
            elif (present := column.notna().to_numpy()).any():
                encodings.append(_fit_categories(name, column, recipe.gaps == "fill"))
                varies |= len(encodings[-1].levels) > 1
            if present.any():
                complete &= present
        if not varies:
            raise InputError("The chosen features are empty or the same in every row. Choose columns that vary.")
        if recipe.gaps == "drop" and complete.sum() < 2:
            raise InputError("Fewer than two rows are without gaps. Fill the gaps, or leave out the columns with most.")
        preparation = cls(recipe, tuple(encodings))
        width = len(preparation.columns)
        if width > MAX_COLUMNS or width * len(frame) > MAX_CELLS:
            raise InputError(
                f"Encoding the categories would give {width:,} columns of {len(frame):,} rows, "
                "which is too large. Choose fewer categorical features."
            )
        return preparation

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for encoding in self.encodings for column in encoding.columns)

    @property
    def axis_names(self) -> tuple[str, ...]:
        """`columns`, named for the values that the matrix holds, which for a logged column are not the user's."""
        return tuple(name for encoding in self.encodings for name in encoding.axis_names)

    def transform(self, frame: pd.DataFrame) -> Prepared:
        _require(frame, tuple(encoding.name for encoding in self.encodings))
        sources, gaps = [], np.zeros(len(frame), np.int16)
        unseen = np.zeros(len(frame), bool)
        for encoding in self.encodings:
            column = self.recipe.column(frame, encoding.name)
            if encoding.levels:
                codes, novel = _level_codes(column, encoding)
                unseen |= novel
            sources.append(codes if encoding.levels else _numbers(column))
            absent = column.isna().to_numpy() if encoding.levels else ~np.isfinite(sources[-1])
            if absent.all() and column.nunique() > 1 and not is_numeric(column):
                raise InputError(f"Column {quoted(encoding.name)} should hold numbers, but holds text.")
            gaps += absent
        if self.recipe.gaps == "drop":
            reason, unusable = "a gap in a feature", gaps > 0
        else:
            reason, unusable = "no value in any feature", gaps == len(sources)
        rows = np.flatnonzero(~unusable)
        left_out = {reason: np.flatnonzero(unusable)} if unusable.any() else {}
        return Prepared(self._matrix(sources, rows), rows, left_out, gaps[rows], unseen[rows], len(sources))

    def gaps_per_row(self, frame: pd.DataFrame) -> np.ndarray:
        """As `Prepared.filled_features`, for every row of the table that was fitted, without making the matrix."""
        return np.sum([self.recipe.column(frame, each.name).isna().to_numpy() for each in self.encodings], axis=0)

    def _matrix(self, sources: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
        """Filled in blocks that fit the cache, so that it is the only full copy."""
        matrix = np.empty((len(rows), len(self.columns)))
        step = max(4096, BLOCK_CELLS // matrix.shape[1])
        block = np.empty((matrix.shape[1], min(step, len(rows))))
        for start in range(0, len(rows), step):
            some, j = rows[start : start + step], 0
            for encoding, source in zip(self.encodings, sources, strict=True):
                values, width = source[some], len(encoding.levels) or 1
                if encoding.levels:
                    values = values == np.arange(width)[:, None]
                else:
                    values = np.where(np.isfinite(values), values, encoding.median)
                    if encoding.log_unit:
                        values = _signed_log(values, encoding.log_unit)
                block[j : j + width, : len(some)] = values
                j += width
            matrix[start : start + step] = block[:, : len(some)].T
        return matrix

    def in_user_units(self, matrix: np.ndarray) -> np.ndarray:
        """A copy of `matrix`, whose last axis is `columns`, with the logarithms undone."""
        restored, j = np.array(matrix, np.float64), 0
        for encoding in self.encodings:
            if encoding.log_unit:
                logs = restored[..., j]
                with np.errstate(over="ignore"):
                    sizes = np.expm1(np.abs(logs)) * encoding.log_unit
                restored[..., j] = np.sign(logs) * np.minimum(sizes, LARGEST)
            j += len(encoding.columns)
        return restored

    def describe(self) -> str:
        """Sentences for a methods paragraph."""
        used = [encoding.name for encoding in self.encodings]
        codes = [f"{cell_text(code)} in {name}" for name in used for code in self.recipe.codes_of(name)]
        logged = [f"{e.name} (s = {e.log_unit:g})" for e in self.encodings if e.log_unit]
        encoded = [f"{e.name} ({counted(len(e.levels), 'level')})" for e in self.encodings if e.levels]
        sentences = [f"The analysis used {counted(len(used), 'feature')}: {listed(used, len(used))}."]
        if codes:
            sentences.append(f"These values were treated as missing: {', '.join(codes)}.")
        if merged := [name for name in used if name in self.recipe.spellings]:
            sentences.append(f"Categories that differed only in case or spacing were merged in {', '.join(merged)}.")
        if self.recipe.gaps == "drop":
            sentences.append("Rows with a missing value in any feature were left out.")
        else:
            sentences.append("Any missing measurements were replaced by the median of their column.")
        if logged:
            sentences.append(f"The transform sign(x)·ln(1 + |x|/s) was applied to {', '.join(logged)}.")
        if encoded:
            sentences.append(f"One-hot encoding was applied to {', '.join(encoded)}.")
        if any(OTHER in encoding.levels for encoding in self.encodings):
            sentences.append(f"Categories beyond the {MOST_LEVELS - 1} commonest were pooled.")
        return " ".join(sentences)


def mended(frame: pd.DataFrame, missing_codes: Mapping[str, Codes]) -> pd.DataFrame:
    """The frame with each column's code for "missing" as gaps. Other columns are shared, not copied."""
    frame = frame.copy(deep=False)
    for name in missing_codes.keys() & set(frame.columns):
        frame[name] = _without_codes(frame[name], missing_codes[name])
    return frame


def _require(frame: pd.DataFrame, names: tuple[str, ...]) -> None:
    if absent := [name for name in names if name not in frame.columns]:
        raise InputError(
            f"The table lacks {counted(len(absent), 'column')} used as features: "
            f"{listed(map(quoted, absent), len(absent))}. Add or rename them."
        )


def coded(column: pd.Series, codes: Collection[Code]) -> np.ndarray:
    """Which cells hold one of the codes. The number -999 also stands for the text "-999"."""
    texts, numbers = ([code for code in codes if isinstance(code, str) == wanted] for wanted in (True, False))
    found = np.isin(_numbers(column), numbers) if numbers else np.zeros(len(column), bool)
    return found | column.isin(texts).to_numpy() if texts and not is_numeric(column) else found


def _without_codes(column: pd.Series, codes: Codes | None) -> pd.Series:
    return column if codes is None else column.mask(coded(column, codes if isinstance(codes, tuple) else (codes,)))


def _numbers(column: pd.Series) -> np.ndarray:
    """The column's own array where it holds plain numbers; otherwise a conversion, with NaN for words."""
    if is_numeric(column) and isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return pd.to_numeric(column.astype("str"), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _signed_log(values: np.ndarray, unit: float) -> np.ndarray:
    with np.errstate(divide="ignore"):  # in logarithms throughout, since values / unit may overflow
        return np.sign(values) * np.logaddexp(0, np.log(np.abs(values)) - np.log(unit))


def _fit_measurement(name: str, values: np.ndarray, logged: bool) -> Encoding:
    sizes = np.abs(values[values != 0]) if logged else values[:0]
    # A unit near the smallest values makes the logarithm act alike on metres and on millimetres.
    smallest = max(np.quantile(sizes, 0.01, method="lower"), sizes.max() * 1e-30) if len(sizes) else 0
    unit = min(float(f"{smallest:.2g}"), LARGEST)
    middle = [(len(values) - 1) // 2, len(values) // 2]
    values.sort()
    return Encoding(name, median=float((values[middle] / 2).sum()), log_unit=unit)


def _fit_categories(name: str, column: pd.Series, gaps_are_a_level: bool) -> Encoding:
    counts = column.value_counts()
    counts = counts[counts > 0]
    pooled = len(counts) > MOST_LEVELS
    commonest = counts.index[: MOST_LEVELS - pooled]
    ordered = sorted(commonest, key=None if is_numeric(column) else str)
    levels = [
        *map(cell_text, ordered),
        *[OTHER] * pooled,
        *[MISSING] * (gaps_are_a_level and column.hasnans),
    ]
    rare = counts.index[len(commonest) :]
    listed_rare = tuple(map(cell_text, rare)) if len(rare) <= MOST_POOLED else None
    return Encoding(name, tuple(dict.fromkeys(levels)), pooled=listed_rare)


def _level_codes(column: pd.Series, encoding: Encoding) -> tuple[np.ndarray, np.ndarray]:
    """Each row's position in the levels, or -1, and whether its category is new. "07" and 7 are one level."""
    levels = encoding.levels
    codes, values = pd.factorize(column)
    by_name = {level: k for k, level in enumerate(levels)}
    texts = [cell_text(value) for value in values.tolist()]
    positions = np.array([by_name.get(text, -1) for text in texts], np.int8)
    for k, number in enumerate(_numbers(pd.Series(levels))):
        if np.isfinite(number) and k not in positions:
            positions[(positions < 0) & (_numbers(pd.Series(values)) == number)] = k
    novel = positions < 0
    if OTHER in by_name:
        novel &= encoding.pooled is not None and ~pd.Index(texts).isin(encoding.pooled)
    positions[positions < 0] = by_name.get(OTHER, -1)
    return np.append(positions, np.int8(by_name.get(MISSING, -1)))[codes], np.append(novel, False)[codes]
