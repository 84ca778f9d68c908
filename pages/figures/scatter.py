"""Rows as points on a plane.

Traces whose uid starts with "paint" are ordinary scatter traces in a file. On screen, assets/painter.js
draws them on a canvas instead, which is many times faster.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from core.project.state import Zoom
from core.sampling import sample_rows
from pages.figures.colouring import RAMP_STEPS, Colouring, Style, legend_entry
from pages.figures.density import MOST_MARKED, conspicuous, density_image
from pages.figures.layouts import Plane
from pages.figures.theme import (
    ALERT,
    HIDDEN_AXIS,
    INK,
    RAMP,
    SYMBOLS,
    Figure,
    Range,
    Trace,
    at,
    figure,
    literal,
    margins,
    outlines,
    packed,
    polygons,
    still_figure,
)

MOST_POINTS = 20_000
"""Past this many points in view, the point layer is an image."""

MARKED_SIZE = 3.2
ENTRIES_BESIDE = range(13, 21)
LASSO_PIXELS = 2048
WILD = Style("Far out", INK, "circle-open")
NEW = Style("New rows", INK, "diamond-open")
STRANGE = Style("New, unlike the rest", ALERT, "x")


@dataclass(frozen=True)
class Points:
    """Rows on a plane: where they lie, their ids in the table, their colouring, and which are wild or selected."""

    xy: np.ndarray
    ids: np.ndarray
    colouring: Colouring
    wild: np.ndarray
    selected: np.ndarray | None = None

    def of(self, rows: np.ndarray) -> "Points":
        selected = None if self.selected is None else self.selected[rows]
        return Points(self.xy[rows], self.ids[rows], self.colouring.of(rows), self.wild[rows], selected)

    def within(self, outline: np.ndarray) -> np.ndarray:
        """For each point, whether it lies inside the polygon `outline`."""
        low, size = outline.min(axis=0), np.ptp(outline, axis=0)
        if not size.all():
            return np.zeros(len(self.xy), bool)
        per_unit = (LASSO_PIXELS - 1) / size
        stencil = Image.new("1", (LASSO_PIXELS, LASSO_PIXELS))
        ImageDraw.Draw(stencil).polygon(((outline - low) * per_unit).ravel().tolist(), fill=1)
        inside = in_view(self.xy, (low[0], low[0] + size[0]), (low[1], low[1] + size[1]))
        across, down = ((self.xy[inside] - low) * per_unit).astype(int).clip(0, LASSO_PIXELS - 1).T
        inside[inside] = np.asarray(stencil)[down, across]
        return inside


def in_view(xy: np.ndarray, x: Range, y: Range) -> np.ndarray:
    return (xy[:, 0] >= x[0]) & (xy[:, 0] <= x[1]) & (xy[:, 1] >= y[0]) & (xy[:, 1] <= y[1])


def visible_ranges(plane: Plane, zoom: Zoom | None) -> tuple[Range, Range]:
    if zoom and zoom.axes == plane.key and zoom.x[0] < zoom.x[1] and zoom.y[0] < zoom.y[1]:
        return zoom.x, zoom.y
    return plane.x, plane.y


def marker_size(n_points: int) -> float:
    return float(np.clip(24 * max(n_points, 1) ** -0.2, 3.6, 8.5))


def scatter_figure(
    points: Points,
    plane: Plane,
    zoom: Zoom | None = None,
    hidden: Sequence[str] = (),
    under: Sequence[Trace] = (),
    over: Sequence[Trace] = (),
    sharpness: int = 1,
) -> Figure:
    x, y = visible_ranges(plane, zoom)
    key = points.colouring.key(hidden)
    images = []
    if len(points.xy) > MOST_POINTS:
        kept = in_view(points.xy, x, y) & points.colouring.shown(hidden)
        points = points if kept.all() else points.of(np.flatnonzero(kept))
    size = marker_size(len(points.xy))
    if len(points.xy) > MOST_POINTS:
        size = MARKED_SIZE
        images = [density_image(points.xy, points.colouring, points.selected, x, y, sharpness)]
        wild = np.flatnonzero(points.wild)
        marked = conspicuous(points.xy, points.colouring, x, y)
        points = points.of(np.union1d(marked, wild[sample_rows(len(wild), MOST_MARKED)]))

    wild_xy = points.xy[points.wild & points.colouring.shown(hidden)]
    layout = {
        "margin": {"t": 26},  # room for the tools
        **plane.layout,
        "xaxis": {**plane.layout["xaxis"], "range": x, "automargin": "bottom"},
        "yaxis": {**plane.layout["yaxis"], "range": y},
        "legend": _legend(points.colouring, len(key)),
        "meta": {"axes": plane.key},
    }
    rows = _row_traces(points, size, hidden)
    return figure([*under, *rows, *key, *marks(wild_xy, WILD, size + 3, hidden), *over], images=images, **layout)


def _legend(colouring: Colouring, n_entries: int) -> dict[str, object]:
    """A short legend takes least room underneath, and only there does a very long one fit."""
    title = {"text": "" if colouring.span else literal(colouring.title, 24), "font": {"size": 11, "weight": 600}}
    below = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom", "maxheight": 0.5}
    return {"title": title, "traceorder": "normal", **({} if n_entries in ENTRIES_BESIDE else below)}


def _row_traces(points: Points, size: float, hidden: Sequence[str]) -> list[Trace]:
    colouring = points.colouring
    # The steps of a colour bar share one trace, so that none of them always lies on top.
    codes = np.where(colouring.codes < 0, colouring.indexes, 0) if colouring.span else colouring.indexes
    counts = np.bincount(codes, minlength=1)
    order = np.argsort(-counts)  # large classes go underneath, where they cannot bury small ones
    traces = []
    for code in order[counts[order] > 0].tolist():
        rows, style = np.flatnonzero(codes == code), colouring.styles[code]
        graded = colouring.span and code == 0
        if graded:
            rows = np.random.default_rng(0).permutation(rows)
        trace = {
            **_markers(points.xy[rows], style, size, f"paint{code}x"),
            "customdata": packed(points.ids[rows] + 1, "i4"),
            "hovertemplate": f"Row %{{customdata}}<br>{literal(style.name)}<extra></extra>",
            "legendgroup": str(code),
            "visible": "legendonly" if style.name in hidden else True,
        }
        if graded:
            steps = packed(colouring.codes[rows] + 0.5)
            trace["marker"] |= {"color": steps, "colorscale": RAMP_STEPS, "cmin": 0, "cmax": len(RAMP)}
        if points.selected is not None:
            trace["marker"]["opacity"] = packed(np.where(points.selected[rows], 0.95, 0.13))
        traces.append(trace)
    return traces


def _markers(xy: np.ndarray, style: Style, size: float, uid: str) -> Trace:
    line = {"width": 1 if style.symbol.endswith("-open") else 0}
    size *= SYMBOLS.get(style.symbol, 1)
    marker = {"color": style.colour, "symbol": style.symbol, "size": size, "opacity": 0.78, "line": line}
    return {"type": "scatter", "mode": "markers", "uid": uid, **at(xy), "marker": marker, "showlegend": False}


def marks(xy: np.ndarray, style: Style, size: float, hidden: Sequence[str]) -> list[Trace]:
    """Markers that say something about rows, with their legend entry."""
    if not len(xy):
        return []
    entry = legend_entry(style, style.symbol, style.name in hidden)
    shared = {"legendgroup": entry["legendgroup"], "visible": entry["visible"], "hoverinfo": "skip"}
    return [{**_markers(xy, style, size, f"paint{style.symbol.replace('-', '')}"), **shared}, entry]


def grid_traces(nodes: np.ndarray, edges: np.ndarray, members: Sequence[np.ndarray] = ()) -> list[Trace]:
    """A map's grid, with an ensemble's members faintly behind it."""

    def net(xy: np.ndarray, uid: str, colour: str, width: float) -> Trace:
        line = {"color": colour, "width": width, "simplify": False}
        style = {"type": "scatter", "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}
        return {**style, "uid": uid, **outlines(xy[edges])}

    fine = len(nodes) > 400
    units = {**_markers(nodes, Style("", INK), 2.5 if fine else 5, "paintunits"), "hoverinfo": "skip"}
    faint = [net(xy, f"paintmember{number}", "rgba(28,36,48,0.16)", 0.7) for number, xy in enumerate(members)]
    return [*faint, net(nodes, "paintgrid", INK, 0.6 if fine else 1.1), units]


def region_traces(regions: np.ndarray, styles: Sequence[Style], x: Range, y: Range) -> list[Trace]:
    """A classifier's verdict on a grid of points, as tinted strips that stay vectors in a file."""
    height, width = regions.shape
    starts = np.ones(regions.shape, bool)
    starts[:, 1:] = regions[:, 1:] != regions[:, :-1]
    first = np.flatnonzero(starts)
    row, left = np.divmod(first, width)
    right = left + np.diff(first, append=regions.size)
    corners = np.stack([[left, row], [right, row], [right, row + 1], [left, row + 1]]).transpose(2, 0, 1)
    strips = [x[0], y[0]] + corners * [(x[1] - x[0]) / width, (y[1] - y[0]) / height]
    codes = regions.ravel()[first]
    return [polygons(strips[codes == code], styles[code].colour, opacity=0.16) for code in np.unique(codes)]


def animated(moments: Sequence[Figure], steps: Sequence[int]) -> Figure:
    """The last of `moments`, with the positions of the painted traces in each as plotly frames."""
    moving = [index for index, trace in enumerate(moments[-1]["data"]) if "uid" in trace]
    frames = [
        {
            "name": f"Step {step:,} of {steps[-1]:,}",
            "traces": moving,
            "data": [{"x": moment["data"][index]["x"], "y": moment["data"][index]["y"]} for index in moving],
        }
        for moment, step in zip(moments, steps, strict=True)
    ]
    return {**moments[-1], "frames": frames}


def as_thumbnail(figure: Figure) -> Figure:
    """A scatter figure stripped to its points."""
    points = [trace for trace in figure["data"] if "customdata" in trace]
    small = [{**trace, "marker": {**trace["marker"], "size": 0.5 * trace["marker"]["size"]}} for trace in points]
    axes = {name: {**HIDDEN_AXIS, "range": figure["layout"][name]["range"]} for name in ("xaxis", "yaxis")}
    return still_figure(small, **axes, margin=margins(2), hovermode=False)
