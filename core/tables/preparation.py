"""From a table's columns to the matrix that models see."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.feature_encodings import (
    MOST_LEVELS,
    Encoding,
    fit_categories,
    fit_measurements,
    level_codes,
    with_one_log_unit,
)
from core.tables.frames import numeric_names
from core.tables.limits import MAX_CELLS, MAX_COLUMNS
from core.tables.measurements import BLOCK_CELLS, Measurements, as_floats
from core.tables.preparation_text import described, value_name, wrapped
from core.tables.recipe import Recipe, mended, numbers_in
from core.tables.spectra import Spectrum, is_smooth, numbered_series
from core.text import counted, listed, quoted

FEW_COLUMNS = 20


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
class Preparation:
    """A recipe fitted to a table. It prepares that table and new rows alike.

    `encodings` are of the features that are read. Of the measurements among them, only those `kept` reach the matrix.
    """

    recipe: Recipe
    encodings: tuple[Encoding, ...]
    curves: Spectrum | None = None  # the channels that are read
    total: float = 0.0  # that each row is scaled to
    kept: tuple[str, ...] | None = None

    @classmethod
    def fit(cls, frame: pd.DataFrame, recipe: Recipe) -> "Preparation":
        if not recipe.features:
            raise InputError("No column is chosen as a feature. Choose at least one column of measurements.")
        if recipe.gaps not in ("fill", "drop"):
            raise InputError(f'gaps must be "fill" or "drop", not {recipe.gaps!r}.')
        recipe.check_steps()
        _require(frame, recipe.features)
        cells = mended(frame, recipe.missing_codes)
        preparation = cls(recipe, *_fit_features(cells, recipe))
        measurements, numbers = preparation._measurements, preparation._numbers(frame)
        if recipe.gaps == "drop" and np.count_nonzero(preparation.gaps_per_row(frame) == 0) < 2:
            raise InputError("Fewer than two rows are without gaps. Fill the gaps, or leave out the columns with most.")
        if recipe.row_totals:
            preparation = replace(preparation, total=measurements.median_total(numbers))
        if 0 < recipe.most_variable < len(measurements.names):
            kept = preparation._measurements.most_variable(numbers, recipe.most_variable)
            preparation = replace(preparation, kept=kept)
        width = len(preparation.columns)
        if width > MAX_COLUMNS or width * len(frame) > MAX_CELLS:
            raise InputError(
                f"Encoding the categories would give {width:,} columns of {len(frame):,} rows, "
                f"which is too large. Choose fewer categorical features: each gives up to {MOST_LEVELS} columns."
            )
        return preparation

    @cached_property
    def _measurements(self) -> Measurements:
        return Measurements([each for each in self.encodings if not each.levels], self.recipe, self.curves, self.total)

    @cached_property
    def _used(self) -> Sequence[Encoding]:
        kept = set(self.kept or ())
        return [each for each in self.encodings if each.levels or each.name in kept] if kept else self.encodings

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the measurements that are kept: their positions among all measurements, and in the matrix."""
        measured = np.array([not each.levels for each in self._used for _ in each.columns])
        names = [each.name for each in self._used if not each.levels]
        return pd.Index(self._measurements.names).get_indexer(names), np.flatnonzero(measured)

    @cached_property
    def features(self) -> tuple[str, ...]:
        """The names of the table's columns that reach the matrix."""
        return tuple(encoding.name for encoding in self._used)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for encoding in self._used for column in encoding.columns)

    @cached_property
    def axis_names(self) -> tuple[str, ...]:
        """`columns`, named for the values that the matrix holds, such as "log(mass)" or "SNV(930)"."""
        return wrapped(self._used, self.recipe, self.curves, with_logs=True)

    @cached_property
    def unit_names(self) -> tuple[str, ...]:
        """`columns`, named for the values that `in_user_units` gives."""
        return wrapped(self._used, self.recipe, self.curves, with_logs=False)

    @cached_property
    def brief_names(self) -> tuple[str, ...]:
        """`axis_names`, but without steps that all of many columns have taken alike, which tell none from another."""
        steps = {named.replace(name, "", 1) for named, name in zip(self.axis_names, self.columns, strict=True)}
        return self.columns if len(steps) == 1 and len(self.columns) > FEW_COLUMNS else self.axis_names

    @cached_property
    def logarithms(self) -> dict[str, float]:
        """The unit s of each feature whose logarithm `preprocessed` and `in_user_units` undo."""
        measurements, kept = self._measurements, set(self.features)
        units = zip(measurements.names, measurements.undone_units.tolist(), strict=True)
        return {name: unit for name, unit in units if unit and name in kept}

    @property
    def value_name(self) -> str:
        """What the values of `preprocessed` are, for the axis of a figure. Empty if they are those of the file."""
        return value_name(self.recipe, logged=bool(self._measurements.log_units.any()))

    def value_name_of(self, features: Collection[str]) -> str:
        """`value_name`, as far as the steps bear on these. Their numbers must not be taken for those of the file."""
        if not self.value_name or self._treated.isdisjoint(features):
            return ""
        return self.value_name + " for the spectra" * bool(self.curves and not self._treated.issuperset(features))

    @cached_property
    def _treated(self) -> set[str]:
        channels = self.curves.channels if self.curves else ()
        return set(self._measurements.names if self.recipe.row_totals else channels).intersection(self.features)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        """The channels among `columns`, if the rows are spectra."""
        if not (self.curves and self.kept):
            return self.curves
        kept = self.curves.only(pd.Index(self.curves.channels).isin(self.kept))
        return kept if len(kept.channels) > 1 else None

    def transform(self, frame: pd.DataFrame) -> Prepared:
        numbers, (kept, places) = self._numbers(frame), self._places
        gaps, unseen = np.zeros(len(frame), np.int32), np.zeros(len(frame), bool)
        indicators = []
        for start, encoding in self._categories():
            column = self.recipe.column(frame, encoding.name)
            codes, novel = level_codes(column, encoding)
            indicators.append((start, len(encoding.levels), codes))
            gaps += column.isna().to_numpy()
            unseen |= novel
        drops = self.recipe.gaps == "drop"
        too_many, reason = (1, "a gap in a feature") if drops else (len(self.encodings), "no value in any feature")
        plain = not indicators and self.kept is None
        matrix, usable, count = np.empty((len(frame), len(self.columns))), np.zeros(len(frame), bool), 0
        for rows, values, absent, has_total in self._measurements.blocks(numbers):
            gaps[rows] += np.count_nonzero(absent, axis=1) if absent.any() else 0
            usable[rows] = used = has_total & (gaps[rows] < too_many)
            block, values = matrix[count : count + np.count_nonzero(used)], values if used.all() else values[used]
            block[:, slice(None) if plain else places] = values if self.kept is None else values[:, kept]
            for start, width, codes in indicators:
                block[:, start : start + width] = codes[rows][used, None] == np.arange(width)
            count += len(block)
        reasons = {reason: gaps >= too_many, "no total above zero": ~usable & (gaps < too_many)}
        left_out = {why: np.flatnonzero(mask) for why, mask in reasons.items() if mask.any()}
        ids = np.flatnonzero(usable)
        return Prepared(matrix[:count], ids, left_out, gaps[ids], unseen[ids], len(self.encodings))

    def preprocessed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame` with its features after the steps, under their own names, and without those that a step drops.

        Gaps stay gaps and categories stay text. Measurements are in the units of `in_user_units`.
        """
        numbers, measurements, cells = (
            self._numbers(frame),
            self._measurements,
            mended(frame, self.recipe.missing_codes),
        )
        for name in self.recipe.spellings.keys() & set(self.features):
            cells[name] = self.recipe.column(frame, name)
        if self.total or self.recipe.treats_curves:
            values = np.empty(numbers.shape)
            for rows, block, absent, has_total in measurements.blocks(numbers):
                values[rows] = np.where(absent | ~has_total[:, None], np.nan, measurements.in_user_units(block))
            treated = pd.DataFrame(values, frame.index, numbers.columns, copy=False)
            cells = pd.concat([cells.drop(columns=numbers.columns), treated], axis=1)[frame.columns]
        elif texts := list(set(measurements.names) - numeric_names(frame)):
            cells[texts] = numbers[texts]
        if not (self.kept or self.recipe.wavelengths):
            return cells
        return cells.drop(columns=list(set(self.recipe.features) - set(self.features)), errors="ignore")

    def gaps_per_row(self, frame: pd.DataFrame) -> np.ndarray:
        """As `Prepared.filled_features`, for every row, without making the matrix."""
        gaps = self._numbers(frame).isin([np.nan, np.inf, -np.inf]).to_numpy().sum(axis=1)
        return gaps + sum(self.recipe.column(frame, each.name).isna().to_numpy() for _, each in self._categories())

    def in_user_units(self, matrix: np.ndarray) -> np.ndarray:
        """A copy of `matrix`, whose last axis is `columns`, with the logarithms undone. No other step can be."""
        restored, (kept, places) = np.array(matrix, np.float64), self._places
        restored[..., places] = self._measurements.in_user_units(restored[..., places], kept)
        return restored

    def describe(self) -> str:
        """Sentences for a methods paragraph."""
        return described(self.recipe, self.encodings, self.features, self.curves, self.total)

    def _categories(self) -> Iterator[tuple[int, Encoding]]:
        """Each with the position of its first column in the matrix."""
        start = 0
        for encoding in self._used:
            if encoding.levels:
                yield start, encoding
            start += len(encoding.levels) or 1

    def _numbers(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The measurements that are read, with gaps for codes and for words."""
        _require(frame, [encoding.name for encoding in self.encodings])
        names, numeric = self._measurements.names, numeric_names(frame)
        numbers = mended(frame[names], self.recipe.missing_codes)
        for name in (name for name in names if name not in numeric):
            words, numbers[name] = numbers[name], numbers_in(numbers[name])
            if words.nunique() > 1 and not np.isfinite(numbers[name]).any():
                raise InputError(f"Column {quoted(name)} should hold numbers, but holds text.")
        return numbers


def _fit_features(cells: pd.DataFrame, recipe: Recipe) -> tuple[tuple[Encoding, ...], Spectrum | None]:
    """The encodings of the features that are not empty and not outside the range, and their spectrum."""
    features, measured = list(dict.fromkeys(recipe.features)), numeric_names(cells) - set(recipe.categorical)
    names, logged = [name for name in features if name in measured], set(recipe.logged)
    fitted, varies, step = dict[str, Encoding](), False, max(1, 8 * BLOCK_CELLS // max(len(cells), 1))
    for start in range(0, len(names) if len(cells) else 0, step):
        some = names[start : start + step]
        encodings, differ = fit_measurements(some, as_floats(cells[some]).T, logged)
        fitted |= {encoding.name: encoding for encoding in encodings}
        varies |= differ
    if recipe.one_log_unit:
        fitted = with_one_log_unit(fitted)
    series = numbered_series(list(fitted))
    if recipe.needs_spectrum and not series:
        raise InputError("The features are no spectrum any more. Switch off the steps for spectra, or add its columns.")
    curves = recipe.cut(series) if series and (recipe.needs_spectrum or is_smooth(cells, series)) else None
    for name in set(series.channels) - set(curves.channels) if series and curves else ():
        del fitted[name]
    for name in (name for name in features if name not in measured):
        if (column := recipe.column(cells, name)).notna().any():
            fitted[name] = fit_categories(name, column, recipe.gaps == "fill")
            varies |= len(fitted[name].levels) > 1
    if not varies:
        raise InputError("The chosen features are empty or the same in every row. Choose columns that vary.")
    return tuple(fitted[name] for name in features if name in fitted), curves


def _require(frame: pd.DataFrame, names: Sequence[str]) -> None:
    present = set(frame.columns.tolist())
    if absent := [name for name in names if name not in present]:
        raise InputError(
            f"The table lacks {counted(len(absent), 'column')} used as features: "
            f"{listed(map(quoted, absent), len(absent))}. Add or rename them."
        )
