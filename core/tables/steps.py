"""The steps of a preparation that treat a row as a whole, as spectra and counts need."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from math import factorial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from core.tables.spectra import Spectrum

DEGREE = 2
FEWEST_KEPT = 5
USUAL_WINDOW, WIDEST_WINDOW = 11, 101
DERIVATIVES = ("", "1st derivative", "2nd derivative")


@dataclass(frozen=True, kw_only=True)
class Steps:
    """In the order in which they are taken. Logarithms come after `row_totals`."""

    wavelengths: tuple[float, float] | None = None  # the range that is kept
    row_totals: bool = False
    snv: bool = False
    window: int = 0  # channels in the Savitzky–Golay filter; 0 for none, or the usual number under a derivative
    derivative: int = 0
    most_variable: int = 0  # how many measurements are kept; 0 for all
    wavelength_unit: str = ""  # where the columns' names do not say

    @property
    def steps(self) -> dict[str, Any]:
        """Those that are taken."""
        return {each.name: value for each in fields(Steps) if (value := getattr(self, each.name))}

    @property
    def filter_window(self) -> int:
        return self.window or USUAL_WINDOW * bool(self.derivative)

    @property
    def treats_curves(self) -> bool:
        return bool(self.snv or self.filter_window)

    @property
    def needs_spectrum(self) -> bool:
        return bool(self.treats_curves or self.wavelengths)

    def check_steps(self) -> None:
        if self.derivative not in range(len(DERIVATIVES)):
            raise InputError("The derivative must be 0, 1 or 2.")
        if self.window and self.window not in range(DEGREE + 1, WIDEST_WINDOW + 1, 2):
            raise InputError(f"The smoothing window must be an odd number of channels from 3 to {WIDEST_WINDOW}.")
        if self.most_variable < 0:
            raise InputError("The number of columns to keep cannot be negative.")

    def cut(self, spectrum: Spectrum) -> Spectrum:
        """The channels in the range, of which there must be enough for the other steps."""
        low, high = sorted(self.wavelengths or (-np.inf, np.inf))
        kept = spectrum.only((spectrum.wavelengths >= low) & (spectrum.wavelengths <= high))
        if len(kept.channels) < (needed := max(FEWEST_KEPT, self.filter_window)):
            whole = spectrum.stretch(*spectrum.wavelengths[[0, -1]])
            raise InputError(
                f"These steps need {needed} channels, but the range holds {len(kept.channels)}. "
                f"The spectra cover {whole}: widen the range, or smooth less."
            )
        return replace(kept, unit=self.wavelength_unit or kept.unit)


def interpolate_gaps(curves: np.ndarray, wavelengths: np.ndarray) -> None:
    """From each row's own neighbours: a column's median would be a spike on a curve that lies above or below it."""
    rising = wavelengths if wavelengths[0] < wavelengths[-1] else -wavelengths
    present = np.isfinite(curves)
    for row in np.flatnonzero(present.any(axis=1) & ~present.all(axis=1)):
        curves[row] = np.interp(rising, rising[present[row]], curves[row, present[row]])


def row_totals(values: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """Each row's sum. A gap is taken to hold the share that its column's median has of all the medians."""
    present = np.isfinite(values)
    totals, typical = np.where(present, values, 0).sum(axis=1), present @ np.abs(medians)
    return totals * np.divide(np.abs(medians).sum(), typical, out=np.ones(len(values)), where=typical > 0)


def standard_normal_variate(curves: np.ndarray) -> np.ndarray:
    """A flat curve becomes zero."""
    curves = curves / np.abs(curves).max(axis=1, keepdims=True).clip(1e-300)  # so that no square overflows
    centred = curves - curves.mean(axis=1, keepdims=True)
    deviations = centred.std(axis=1, ddof=1, keepdims=True)
    return np.divide(centred, deviations, out=np.zeros_like(centred), where=deviations > 1e-14)


def savitzky_golay(spectrum: Spectrum, window: int, derivative: int) -> csr_array:
    """The matrix that gives, for each channel, the value or derivative of a parabola fitted to the `window` there.

    On even wavelengths this is scipy's `savgol_filter`, which cannot take uneven ones. No window spans a break.
    """
    x, n = spectrum.wavelengths.copy(), len(spectrum.channels)
    edges, starts = [0], np.empty(n, int)
    for at in spectrum.breaks:
        edges += [at] * bool(min(at - edges[-1], n - at) >= window)
    for first, stop in pairwise([*edges, n]):
        starts[first:stop] = np.clip(np.arange(first, stop) - window // 2, first, stop - window)
        even, step = np.linspace(x[first], x[stop - 1], stop - first, retstep=True)
        if np.abs(x[first:stop] - even).max() < 0.75 * abs(step):  # names that were rounded
            x[first:stop] = even
    neighbours = starts[:, None] + np.arange(window)
    offsets = x[neighbours] - x[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    fits = np.linalg.pinv((offsets / reach)[..., None] ** np.arange(DEGREE + 1))
    weights = fits[:, derivative] * factorial(derivative) / reach**derivative
    return csr_array((weights.ravel(), neighbours.ravel(), window * np.arange(n + 1)), shape=(n, n))
