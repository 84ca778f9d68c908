"""Values over the wavelength: spectra, and a spectrum's weights, effects and contributions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.tables.bands import Band, along
from core.tables.spectra import Spectrum
from pages.figures.colouring import Style, line_entry
from pages.figures.layers import lines, polygons
from pages.figures.theme import FAINT, GREY, MUTED, Figure, at, axis, literal, still_figure

MOST_HOVERED = 500
NAME_ROOM = 0.3  # of the axis: what a band's name may need in a small card


def curves_figure(
    spectrum: Spectrum, curves: Sequence[tuple[Style, pd.Series]], title: str, bands: Sequence[Band] = ()
) -> Figure:
    """A line for each series, which is indexed by column name. The `bands` are shaded and named."""
    values = np.array([along(spectrum, series) for _, series in curves])
    figure = bundles_figure(
        spectrum, [(style, row[None]) for (style, _), row in zip(curves, values, strict=True)], title, bands, 1.6
    )
    some = slice(None, None, 1 + len(spectrum.channels) // MOST_HOVERED)
    figure["data"] += [
        {
            "type": "scatter",
            "mode": "markers",
            **at(np.column_stack([spectrum.wavelengths, row])[some]),
            "marker": {"opacity": 0},
            "showlegend": False,
            "hovertemplate": f"%{{x:.6~g}} {literal(spectrum.unit)}: %{{y:.3g}}<extra></extra>",
        }
        for row in values
    ]
    return figure


def bundles_figure(
    spectrum: Spectrum,
    bundles: Sequence[tuple[Style, np.ndarray]],
    title: str,
    bands: Sequence[Band] = (),
    width: float = 0.8,
) -> Figure:
    """Each bundle (curves × channels) in its own colour. Wavelengths run as they do in the table."""
    x, every = spectrum.wavelengths, np.concatenate([values.ravel() for _, values in bundles])
    known = every[np.isfinite(every)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = 0.06 * (high - low) or abs(high) or 1.0
    levels = _levels(bands, float(np.ptp(x)))
    bottom, top = low - margin, high + margin * (1 + 2.6 * len(set(levels)))
    half = np.abs(np.diff(x)).min() / 2
    spans = [(min(band.span) - half, max(band.span) + half) for band in bands]
    parts = [polygons(np.array([[(a, bottom), (b, bottom), (b, top), (a, top)]]), FAINT) for a, b in spans]
    if low < 0 < high:
        parts.append(lines(np.array([[(x[0], 0), (x[-1], 0)]]), GREY, 0.8))
    for style, values in bundles:
        points = np.stack(np.broadcast_arrays(x, values), axis=-1)
        points[~np.isfinite(values)] = np.nan
        parts.append(lines(np.insert(points, spectrum.breaks, np.nan, axis=1), style.colour, width))
    named = [line_entry(style) for style, _ in bundles if style.name]
    return still_figure(
        [*parts, *named],
        xaxis=axis(spectrum.axis_title, range=x[[0, -1]].tolist(), separatethousands=False, tickformat="~g"),
        yaxis=axis(title, range=[bottom, top], nticks=5, tickformat="~g", automargin=True),
        annotations=[_name(band, level, x) for band, level in zip(bands, levels, strict=True)],
        showlegend=bool(named),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False},
        margin={"l": 52, "r": 16, "t": 6, "b": 36},
    )


def _levels(bands: Sequence[Band], length: float) -> list[int]:
    """For each band, the first line from the top on which its name meets no earlier one."""
    placed: list[tuple[float, int]] = []
    for middle in (sum(band.span) / 2 for band in bands):
        taken = {level for other, level in placed if abs(other - middle) < 1.3 * NAME_ROOM * length}
        placed.append((middle, min(set(range(len(bands))) - taken)))
    return [level for _, level in placed]


def _name(band: Band, level: int, x: np.ndarray) -> dict[str, object]:
    start, end = sorted(float((each - x[0]) / (x[-1] - x[0])) for each in band.span)
    middle = (start + end) / 2
    anchor = "left" if middle < NAME_ROOM / 2 else "right" if middle > 1 - NAME_ROOM / 2 else "center"
    share = {"left": start, "center": middle, "right": end}[anchor]
    place = {"xref": "paper", "x": share, "xanchor": anchor, "yref": "paper", "y": 1, "yanchor": "top"}
    font = {"size": 10, "color": MUTED}
    return {"text": literal(band.name), "showarrow": False, "font": font, "yshift": -12 * level, **place}
