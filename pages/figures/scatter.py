"""Rows as points on a plane, and what is drawn under and over them."""

from collections.abc import Sequence

import numpy as np

from pages.figures.colouring import Colouring, Style
from pages.figures.layers import Layer, Part, lines, outlines, polygons, shape_of
from pages.figures.layouts import Plane
from pages.figures.theme import (
    HIDDEN_AXIS,
    INK,
    LONGEST_ON_PAPER,
    Figure,
    Range,
    Trace,
    figure,
    literal,
    margins,
    still_figure,
)

ENTRIES_BESIDE = range(13, 27)
FINE_GRID = 400


def scatter_figure(plane: Plane, layers: Sequence[Layer], key: Sequence[Trace], colouring: Colouring) -> Figure:
    # Plotly offers its lasso only over a trace with a point.
    anchor = {"type": "scatter", "mode": "markers", "x": [plane.x[0]], "y": [plane.y[0]], "marker": {"opacity": 0}}
    layout = {
        "margin": {"t": 26},  # room for the tools
        "dragmode": "lasso",
        "hovermode": False,
        **plane.layout,
        "xaxis": {**plane.layout["xaxis"], "range": plane.x, "automargin": "bottom"},
        "yaxis": {**plane.layout["yaxis"], "range": plane.y},
        "legend": _legend(colouring, len(key)),
    }
    parts = [*plane.outline[:1], *layers, *plane.outline[1:], *key, {**anchor, "showlegend": False}]
    return figure(parts, **layout) | plane.maps | {"colouredBy": colouring.title}


def _legend(colouring: Colouring, n_entries: int) -> dict[str, object]:
    """A short legend takes least room underneath, and only there does a very long one fit."""
    title = {
        "text": "" if colouring.span else literal(colouring.title, LONGEST_ON_PAPER),
        "font": {"size": 11, "weight": 600},
    }
    title["side"] = "left" if n_entries < ENTRIES_BESIDE.start else "top"
    below = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom", "maxheight": 0.5}
    return {"title": title, "traceorder": "normal", **({} if n_entries in ENTRIES_BESIDE else below)}


def grid_layers(
    nodes: np.ndarray, edges: np.ndarray, members: Sequence[np.ndarray], frames: np.ndarray | None
) -> list[Layer]:
    """A map's grid, with an ensemble's members faintly behind it. `frames` are its nodes during training."""
    fine = len(nodes) > FINE_GRID
    faint = [lines(xy[edges], f"{INK}29", 0.7, name=f"member {n} of {len(edges)}") for n, xy in enumerate(members)]
    grid = lines(nodes[edges], INK, 0.6 if fine else 1.1, name=f"grid of {len(edges)}")
    units = {
        "kind": "dots",
        "name": f"{len(nodes)} units",
        **shape_of(nodes),
        "colour": INK,
        "size": 2.5 if fine else 5,
    }
    if frames is not None:
        grid["frames"], units["frames"] = Part(_net_frames, frames, edges), Part(_node_frames, frames)
    return [*faint, grid, units] if len(edges) else [units]


def _net_frames(frames: np.ndarray, edges: np.ndarray) -> list[Layer]:
    return [outlines(nodes[edges]) for nodes in frames]


def _node_frames(frames: np.ndarray) -> list[Layer]:
    return [shape_of(nodes) for nodes in frames]


def region_layers(regions: np.ndarray, styles: dict[int, Style], x: Range, y: Range) -> list[Layer]:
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
    return [polygons(strips[codes == code], f"{styles[code].colour}29") for code in np.unique(codes).tolist()]


def as_thumbnail(drawn: Figure) -> Figure:
    """A scatter figure stripped to its points."""
    points = [layer | {"scale": 0.5} for layer in drawn["layers"] if layer["kind"] == "points"]
    axes = {name: {**HIDDEN_AXIS, "range": drawn["layout"][name]["range"]} for name in ("xaxis", "yaxis")}
    return still_figure(points, **axes, margin=margins(2), hovermode=False)
