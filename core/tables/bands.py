"""Naming the stretches of a spectrum in which a curve, such as a view's weights, is strongest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.tables.spectra import Spectrum

WEAKEST = 0.3  # of the strongest band


@dataclass(frozen=True)
class Band:
    """The `columns` around a peak, down to half its height. The peak is at `column`, and has the signed `value`."""

    name: str
    column: str
    value: float
    columns: tuple[str, ...]
    span: tuple[float, float]


def along(spectrum: Spectrum, values: pd.Series) -> np.ndarray:
    """`values`, which are indexed by column name, for each channel; NaN where there is none."""
    return values.reindex(spectrum.channels).to_numpy(np.float64, na_value=np.nan)


def leading_bands(spectrum: Spectrum, values: pd.Series, count: int = 3) -> list[Band]:
    """The strongest first."""
    curve, bands = np.nan_to_num(along(spectrum, values)), list[Band]()
    least = WEAKEST * np.abs(curve).max()
    while len(bands) < count and abs(curve[peak := int(np.abs(curve).argmax())]) > least:
        heights = curve / curve[peak]
        first, last = _around(peak, heights >= 0.5, spectrum.breaks)
        span = float(spectrum.wavelengths[first]), float(spectrum.wavelengths[last])
        columns = spectrum.channels[first : last + 1]
        bands.append(Band(spectrum.stretch(*span), spectrum.channels[peak], float(curve[peak]), columns, span))
        # The flanks go too, or they would pass for the next band.
        falls = np.r_[np.diff(heights[: first + 1]) >= 0, [True] * (last - first + 1), np.diff(heights[last:]) <= 0]
        first, last = _around(peak, (heights > WEAKEST) | (falls & (heights > 0)), spectrum.breaks)
        curve[first : last + 1] = 0
    return bands


def band_of_each(spectrum: Spectrum, curves: Iterable[pd.Series]) -> list[Band]:
    """Each curve's strongest band among those that no earlier curve's overlaps."""
    bands, taken = [], set[str]()
    for curve in curves:
        if band := next((each for each in leading_bands(spectrum, curve) if taken.isdisjoint(each.columns)), None):
            bands.append(band)
            taken.update(band.columns)
    return bands


def _around(peak: int, inside: np.ndarray, breaks: np.ndarray) -> tuple[int, int]:
    """The first and last position of the unbroken stretch `inside` that holds `peak`."""
    outside = np.flatnonzero(~inside)
    starts, ends = np.r_[0, outside + 1, breaks], np.r_[len(inside), outside, breaks] - 1
    return int(starts[starts <= peak].max()), int(ends[ends >= peak].min())


def leading_names(spectrum: Spectrum | None, values: pd.Series, count: int = 3) -> list[str]:
    """The bands, and the columns outside the spectrum, in which `values` are largest in size."""
    others = values.drop(list(spectrum.channels), errors="ignore") if spectrum else values
    sizes = others.abs().nlargest(count).to_dict()
    sizes |= {band.name: abs(band.value) for band in (leading_bands(spectrum, values, count) if spectrum else ())}
    return sorted(sizes, key=lambda name: -sizes[name])[:count]
