"""Recognising the columns that make up a spectrum."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

FEWEST_CHANNELS = 16
JUDGED_ROWS = 50
SMOOTH, SMOOTH_IF_NAMED, SMOOTH_DEPARTURES = 0.9, 0.5, 0.3  # correlations of neighbouring channels along a row
YEARS = range(1750, 2051)
BREAK = 4
"""A step this many times as long as those beside it is a stretch that was left out."""

AXES = {"nm": "Wavelength", "µm": "Wavelength", "cm⁻¹": "Wavenumber", "ppm": "Chemical shift", "Hz": "Frequency"}
_UNITS = {"nm": "nm", "µm": "[µμu]m", "cm⁻¹": r"cm\^?(-1|⁻¹)|1/cm", "ppm": "ppm", "Hz": "hz"}
_NUMBERED = re.compile(r"(\D*?)((?:^-)?\d+(?:[.,]\d+)?(?:e[-+]\d+)?)(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Spectrum:
    """The `channels` are the names of its columns, in the table's order. The numbers in them rise or fall."""

    channels: tuple[str, ...]
    unit: str = ""
    numbered: bool = False  # from 0 or 1, rather than named by wavelength

    @cached_property
    def wavelengths(self) -> np.ndarray:
        return np.array([_parts(name)[1] for name in self.channels])

    @cached_property
    def breaks(self) -> np.ndarray:
        """The positions of the channels that follow a stretch that was left out."""
        steps = np.abs(np.diff(self.wavelengths))
        beside = np.minimum(np.r_[np.inf, steps[:-1]], np.r_[steps[1:], np.inf]) if len(steps) else steps
        return 1 + np.flatnonzero(steps > BREAK * beside)

    @property
    def axis_title(self) -> str:
        if self.unit in AXES:
            return f"{AXES[self.unit]} ({self.unit})"
        if np.isin(self.wavelengths, YEARS).all() and (np.abs(np.diff(self.wavelengths)) == 1).all():
            return "Year"
        return "Channel" if self.numbered else "Wavelength"

    def only(self, kept: Sequence[bool] | np.ndarray) -> "Spectrum":
        return replace(self, channels=tuple(name for name, keep in zip(self.channels, kept, strict=True) if keep))

    def name_of(self, column: str) -> str:
        """Such as "930 nm" for a channel, if the unit is known. Any other column keeps its name."""
        if not self.unit or column not in self.channels:
            return column
        return self.stretch(*self.wavelengths[[self.channels.index(column)] * 2])

    def stretch(self, first: float, last: float) -> str:
        """Such as "924–936 nm"."""
        ends = [f"{round(end, 1) if abs(end) >= 100 else end:g}" for end in sorted((first, last))]
        return f"{'–'.join(dict.fromkeys(ends))} {self.unit}".strip()


def _parts(name: str) -> tuple[tuple[str, str], float]:
    """What stands around the first number in a name, and that number; NaN if it has none."""
    found = _NUMBERED.fullmatch(str(name))
    return ((found[1], found[3]), float(found[2].replace(",", "."))) if found else ((name, ""), np.nan)


def numbered_series(names: Sequence[str]) -> Spectrum | None:
    """Most of `names`, if they differ only in a number that rises or falls from each to the next."""
    alike, numbers = defaultdict(list), {}
    for name in names:
        around, numbers[name] = _parts(name)
        alike[around].append(name)
    around, channels = max(alike.items(), key=lambda each: len(each[1]), default=(("", ""), []))
    steps = np.diff([numbers[name] for name in channels])
    ordered = np.isfinite(steps).all() and ((steps > 0).all() or (steps < 0).all())
    if len(channels) < max(FEWEST_CHANNELS, len(names) / 2) or not ordered:
        return None
    words = " ".join(around).lower()
    units = (unit for unit, spelt in _UNITS.items() if re.search(rf"(?<![a-z])({spelt})(?![a-z])", words))
    return Spectrum(tuple(channels), next(units, ""), numbers[channels[0]] in (0, 1) and bool((steps == 1).all()))


def is_smooth(frame: pd.DataFrame, series: Spectrum) -> bool:
    """Whether the rows trace curves. So do numbered genes sorted by level, but not their departures from the mean.

    Names that are plainly wavelengths need less proof, since sharp peaks are only a channel or two wide.
    """
    some = frame.iloc[:: 1 + len(frame) // JUDGED_ROWS][list(series.channels)].to_numpy(np.float64, na_value=np.nan)
    rows = np.ma.masked_invalid(some)
    rows = rows / (np.abs(rows).max() or 1)
    plainly_named = bool(series.unit) or _parts(series.channels[0])[0] == ("", "")
    smoothness, departs_smoothly = _smoothness(rows), _smoothness(rows - rows.mean(axis=0)) > SMOOTH_DEPARTURES
    if smoothness > SMOOTH:
        return plainly_named or departs_smoothly
    return smoothness > SMOOTH_IF_NAMED and plainly_named and departs_smoothly and not series.numbered


def _smoothness(rows: np.ma.MaskedArray) -> float:
    roughness = (np.ma.diff(rows, axis=1) ** 2).mean(axis=1) / (2 * rows.var(axis=1))
    return 1 - float(np.median(roughness.compressed())) if roughness.count() else 0.0
