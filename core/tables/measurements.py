"""Taking a table's measurements through the steps, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.feature_encodings import Encoding, signed_exp, signed_log
from core.tables.recipe import Recipe
from core.tables.spectra import Spectrum
from core.tables.steps import interpolate_gaps, row_totals, savitzky_golay, standard_normal_variate

BLOCK_CELLS = 250_000


class Block(NamedTuple):
    rows: slice
    values: np.ndarray  # after the steps, with no gap left
    absent: np.ndarray
    has_total: np.ndarray


def as_floats(numbers: pd.DataFrame) -> np.ndarray:
    """To be read only. Pandas turns its own gaps into NaN by itself."""
    return numbers.to_numpy(np.float64)


class Measurements:
    """The numeric features together. With a `total`, each row is scaled to it."""

    def __init__(self, encodings: Sequence[Encoding], recipe: Recipe, curves: Spectrum | None, total: float) -> None:
        self.names = [each.name for each in encodings]
        self.medians = np.array([each.median for each in encodings])
        self.log_units = np.array([each.log_unit for each in encodings])
        self.recipe, self.total = recipe, total
        self.curves = curves if recipe.treats_curves else None
        self.channels = pd.Index(self.names).get_indexer(self.curves.channels if self.curves else [])
        self.undone_units = self.log_units.copy()
        if recipe.snv or recipe.derivative:
            self.undone_units[self.channels] = 0
        window = recipe.filter_window
        self.filter = savitzky_golay(curves, window, recipe.derivative) if curves and window else None

    def blocks(self, numbers: pd.DataFrame) -> Iterator[Block]:
        logged = np.flatnonzero(self.log_units)
        for rows, values in self._read(numbers):
            absent, has_total = ~np.isfinite(values), np.ones(len(values), bool)
            self._interpolate(values)
            if self.total:
                totals = row_totals(values, self.medians)
                has_total = totals > 0
                values *= (self.total / np.where(has_total, totals, self.total))[:, None]
            if absent.any():
                np.copyto(values, self.medians, where=~np.isfinite(values))
            values[:, logged] = signed_log(values[:, logged], self.log_units[logged])
            if self.recipe.snv:
                values[:, self.channels] = standard_normal_variate(values[:, self.channels])
            if self.filter is not None:
                values[:, self.channels] = values[:, self.channels] @ self.filter.T
            yield Block(rows, values, absent, has_total)

    def in_user_units(self, values: np.ndarray, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Undoes, in place, the logarithms that no later step has built on. The last axis holds the names `which`."""
        units = self.undone_units[which]
        logged = np.flatnonzero(units)
        values[..., logged] = signed_exp(values[..., logged], units[logged])
        return values

    def median_total(self, numbers: pd.DataFrame) -> float:
        totals = np.concatenate([row_totals(self._interpolate(v), self.medians) for _, v in self._read(numbers)])
        if np.count_nonzero(totals > 0) < max(2, len(totals) / 2):
            raise InputError("Most rows do not add up to more than zero, so they cannot be scaled to their totals.")
        return float(np.median(totals[totals > 0]))

    def most_variable(self, numbers: pd.DataFrame, count: int) -> tuple[str, ...]:
        """By their variance after the other steps, in the table's order."""
        n_rows, sums, squares, origin = 0, 0.0, 0.0, None
        for block in self.blocks(numbers):
            used = block.has_total & ~(block.absent.any(axis=1) & (self.recipe.gaps == "drop"))
            origin = np.median(block.values[:99], axis=0) if origin is None else origin
            offsets = (block.values[used] - origin).clip(-1e140, 1e140)
            n_rows, sums, squares = (
                n_rows + len(offsets),
                sums + offsets.sum(axis=0),
                squares + (offsets**2).sum(axis=0),
            )
        ranked = np.argsort(np.square(sums) / max(n_rows, 1) - squares, kind="stable")
        return tuple(self.names[index] for index in np.sort(ranked[:count]))

    def _read(self, numbers: pd.DataFrame) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks fit the cache, unless they would be so short that fetching each column's part outweighs that."""
        width = max(len(self.names), 1)
        step = max(BLOCK_CELLS // width, min(4096, 8 * BLOCK_CELLS // width))
        for start in range(0, len(numbers), step):
            rows = slice(start, start + step)
            yield rows, numbers.iloc[rows].to_numpy(np.float64, copy=True)

    def _interpolate(self, values: np.ndarray) -> np.ndarray:
        if self.curves:
            interpolate_gaps(curves := values[:, self.channels], self.curves.wavelengths)
            values[:, self.channels] = curves
        return values
