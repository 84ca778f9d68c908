"""The monitor's figures: scores along time, the columns to blame, those columns along time, and classes caught."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.text import percent_text, rounded_text
from pages.figures.colouring import Colouring, Style, line_entry
from pages.figures.layers import Layer, lines, polygons, shape_of
from pages.figures.layouts import Plane
from pages.figures.monitor_timeline import WHOLE, Timeline, extremes, highest_in_cells
from pages.figures.scatter import scatter_figure
from pages.figures.theme import (
    ACCENT,
    ALERT,
    GREY,
    INK,
    Figure,
    Range,
    Trace,
    axis,
    literal,
    named_axis,
    noted,
    still_figure,
)
from pages.figures.ticks import log_ticks

REFERENCE = Style("Reference", GREY)
BY_VERDICT = (Style("", ALERT), Style("Within the limit", ACCENT))
LIMIT = Style("Limit", ALERT)
REFERENCE_TINT, SELECTED_TINT, BAND_TINT = "#1c24300f", f"{ACCENT}1a", "#009e7326"
LEFT = 58
LINE_COLUMNS, FEW_ROWS = 600, 500
HEADING_PIXELS, AXIS_PIXELS, TICK_PIXELS = 18, 54, 12
MOST_ENTRIES_BELOW = 6
SMALLEST_SHARE = 1e-5
FEWEST_BARS = 7  # that there is room for


def shades(spans: Sequence[Range], up: Range, tint: str) -> list[Layer]:
    """A thin edge keeps the briefest span in sight."""
    corners = [[(left, up[0]), (right, up[0]), (right, up[1]), (left, up[1])] for left, right in spans]
    return [polygons(np.array(corners), tint, {"color": tint, "width": 2})] if spans else []


def limit_line(limit: float, visible: Range) -> Layer:
    height = np.log10(limit)
    return lines(np.array([[(min(visible[0], -1), height), (max(visible[1], 2), height)]]), ALERT, 1.2)


def scores_figure(
    across: dict[str, object], up: Range, layers: Sequence[Layer], key: Sequence[Trace], colouring: Colouring
) -> Figure:
    """Only time zooms, so that no spike leaves the frame."""
    values, texts = log_ticks(*up)
    layout = {
        "xaxis": across,
        "yaxis": axis("Unusualness", tickvals=values, ticktext=texts, fixedrange=True),
        "dragmode": "select",
        "selectdirection": "h",
        "margin": {"t": 26, "l": LEFT},
    }
    drawn = scatter_figure(Plane("scores", WHOLE, up, layout), layers, [*key, line_entry(LIMIT)], colouring)
    if len(key) >= MOST_ENTRIES_BELOW:  # the chart has width to spare, but no height
        drawn["layout"]["legend"] = {name: drawn["layout"]["legend"][name] for name in ("title", "traceorder")}
    return drawn


@dataclass(frozen=True)
class Track:
    """A column's `values` along a part of the timeline, and the `band` in which they normally lie."""

    heading: str
    values: np.ndarray
    band: Range | None = None


def tracks_figure(
    timeline: Timeline,
    visible: Range,
    tracks: Sequence[Track],
    explained: np.ndarray,
    unusual: np.ndarray,
    joined: bool,
    size: Range,
) -> Figure:
    """A panel for each column, one above the other. The `explained` rows get dots, red where `unusual`."""
    part = timeline.between(*visible)
    x, layers, headings = timeline.x[part], [], []
    ticks: dict[float, str] = {}
    panel = max((size[1] - AXIS_PIXELS) / len(tracks), 2 * HEADING_PIXELS)
    height = 1 - HEADING_PIXELS / panel
    for floor, track in zip(reversed(range(len(tracks))), tracks, strict=True):
        values = np.where(np.isfinite(track.values), track.values, np.nan)
        every = np.r_[values, track.band or (0, 0)]
        low, high = np.nanmin(every), np.nanmax(every)
        scale = (low, high) if low < high else (low - 1, high + 1), (floor + 0.04, floor + height - 0.03)
        y, band = np.interp(values, *scale), np.interp(track.band or (low, high), *scale)
        if track.band:
            layers += shades([visible], (band[0], band[1]), BAND_TINT)
        layers += _trace(timeline, x, y, visible, joined)
        for rows, colour in ((explained & ~unusual, ACCENT), (explained & unusual, ALERT)):
            layers += _dots(x[rows], y[rows], visible, colour, 3 if rows.sum() > 30 else 7)
        normal = track.band or (low, high)
        for value in (*normal[::-1], high, low):
            tick = float(np.interp(value, *scale))
            if all(abs(tick - other) * panel > TICK_PIXELS for other in ticks):
                ticks[tick] = _brief(value, normal[1] - normal[0])
        place = {"xref": "paper", "x": 0, "y": floor + height, "xanchor": "left", "yanchor": "bottom"}
        headings.append({"text": literal(track.heading, 120), "showarrow": False, "font": {"size": 11}, **place})
    drawn = still_figure(
        layers,
        xaxis=timeline.axis(visible, size[0]),
        yaxis=axis(range=[0, len(tracks)], tickvals=list(ticks), ticktext=list(ticks.values()), showline=False),
        annotations=headings,
        margin={"l": LEFT, "t": 0, "b": AXIS_PIXELS},
    )
    banded = any(track.band for track in tracks)
    return noted(drawn, "Green: the middle 99% of normal values" * banded, "Red dots: the unusual rows explained")


def _brief(value: float, detail: float) -> str:
    text = rounded_text(value, detail)
    return text if len(text) <= 8 else f"{value:.2g}"


def _trace(timeline: Timeline, x: np.ndarray, y: np.ndarray, visible: Range, joined: bool) -> list[Layer]:
    if not joined:
        return _dots(x, y, visible, "#8e98a6", 2.5 if len(x) > FEW_ROWS else 4.5)
    rows = extremes(x, y, visible, LINE_COLUMNS)
    return leg_lines(timeline, np.column_stack([x[rows], y[rows]]), INK, 0.7)


def leg_lines(timeline: Timeline, points: np.ndarray, colour: str, width: float) -> list[Layer]:
    """No line runs from one file to the next."""
    legs = np.split(points, np.searchsorted(points[:, 0], [leg.span[0] for leg in timeline.legs[1:]]))
    return [lines(leg[None], colour, width) for leg in legs if len(leg) > 1]


def _dots(x: np.ndarray, y: np.ndarray, visible: Range, colour: str, size: float) -> list[Layer]:
    rows = highest_in_cells(x, y % 1, visible, (0, 1), (LINE_COLUMNS // 2, 24))
    shape = shape_of(np.column_stack([x[rows], y[rows]]))
    return [{"kind": "dots", **shape, "colour": colour, "size": size}] if len(rows) else []


def _share_bars(
    names: Sequence[str], shares: np.ndarray, texts: list[str], colours: object, title: str, most: float = 1
) -> Figure:
    unused = max(1 - len(names) / FEWEST_BARS, 0)
    bars = {"type": "bar", "orientation": "h", "x": shares.tolist(), "y": list(range(len(names))), "text": texts}
    looks = {"marker": {"color": colours}, "textposition": "outside", "textfont": {"size": 11}, "constraintext": "none"}
    return still_figure(
        [bars | looks | {"cliponaxis": False, "hoverinfo": "skip"}],
        xaxis=axis(title, range=[0, most], tickformat=".2~p", tickvals=[0, most / 2, most]),
        yaxis=named_axis(names, 24, range=[len(names) - 0.5, -0.5], domain=[unused, 1], showline=False),
        margin={"r": 10 + 6 * max(map(len, texts))},
    )


def blame_figure(names: Sequence[str], shares: np.ndarray) -> Figure:
    """Among thousands of columns even the largest share is tiny, so the axis ends at the next power of ten."""
    decimals = int(-np.log10(max(shares.max(), SMALLEST_SHARE)))
    most, texts = 10.0**-decimals, [f"{share:.{decimals}%}" if decimals else percent_text(share) for share in shares]
    return _share_bars(names, shares, texts, ACCENT, "Share of the unusualness", most)


def caught_figure(styles: Sequence[Style], unusual: np.ndarray, sizes: np.ndarray) -> Figure:
    texts = [f"{some:,} of {size:,}" for some, size in zip(unusual, sizes, strict=True)]
    names, colours = [style.name for style in styles], [style.colour for style in styles]
    return _share_bars(names, unusual / sizes, texts, colours, "Called unusual")
