"""What sets a group apart, and all groups at a glance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.colors import hex_to_rgb, label_rgb, sample_colorscale

from core.analysis.explain import Difference
from core.text import percent_text
from pages.figures.colouring import Style, colour_bar
from pages.figures.layers import polygons
from pages.figures.theme import (
    ACCENT,
    FAINT,
    GREY,
    INK,
    MUTED,
    SQUARE,
    Figure,
    Trace,
    axis,
    literal,
    named_axis,
    noted,
    still_figure,
)
from pages.figures.ticks import log_ticks

SHARE_AXIS = {"tickformat": ".0%", "showgrid": True, "gridcolor": FAINT, "nticks": 4}
ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
NO_FEATURE = "♦"
DIVERGING = ((0, "#2166ac"), (0.25, "#92c5de"), (0.5, "#f7f7f7"), (0.75, "#f4a582"), (1, "#b2182b"))
TALL = 12  # rows of a heat map whose foot may be off the screen
SEQUENTIAL = ((0, "#f7f7f7"), (1, ACCENT))


def distribution_figure(difference: Difference, title: str, inside: Style, outside: Style) -> Figure:
    """One column's values in the group and outside it, each as shares of its own rows."""
    named = any(isinstance(each, str) for each in difference.bins)
    places: list[Any] = list(range(len(difference.bins))) if named else [*difference.bins]
    across = named_axis(list(map(str, difference.bins)), 14) if named else axis(title)
    if difference.logarithmic:
        places = np.log10(np.array(difference.bins, float)).tolist()
        values, texts = log_ticks(places[0], places[-1], 6)
        across |= {"tickvals": values.tolist(), "ticktext": texts}
    bars: list[Trace] = [
        {
            "type": "bar",
            "x": places,
            "y": shares.tolist(),
            "name": literal(style.name),
            "marker": {"color": style.colour, "opacity": 0.75},
            "hovertemplate": "%{y:.1%}<extra></extra>",
        }
        for style, shares in ((outside, difference.outside), (inside, difference.inside))
    ]
    if not named and len(places) > 1:
        bars.append(_outline(np.array(places), difference.outside))
    return still_figure(
        bars,
        barmode="group" if named else "overlay",
        bargap=0.2 if named else 0.04,
        xaxis=across,
        yaxis=axis("Share of rows", **SHARE_AXIS),
        legend={**ABOVE, "traceorder": "reversed"},
        margin={"t": 24},
    )


def _outline(centres: np.ndarray, shares: np.ndarray) -> Trace:
    """Of a histogram, which still shows where other bars hide its own."""
    half = (centres[1] - centres[0]) / 2
    x, y = np.repeat(np.append(centres - half, centres[-1] + half), 2), np.r_[0, np.repeat(shares, 2), 0]
    line = {"mode": "lines", "line": {"color": MUTED, "width": 1}, "showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "x": x.tolist(), "y": y.tolist(), **line}


def _ranking(names: Sequence[str], traces: Sequence[dict[str, object]], **layout: object) -> Figure:
    upright = named_axis(names, 28, range=[max(len(names), 4) - 0.5, -0.5], showline=False)
    common = {"cliponaxis": False, "textfont": {"size": 11, "color": MUTED}, "orientation": "h", "hoverinfo": "x"}
    return still_figure([common | trace for trace in traces], yaxis=upright, **layout)


def effects_figure(differences: Sequence[Difference], colour: str, others_are: str) -> Figure:
    """Bars from the middle, with their meaning written across from them. `others_are` keys those of no feature."""
    traces: list[dict[str, object]] = [
        {
            "type": "bar",
            "x": [each.effect for each in differences if each.is_feature == is_feature],
            "y": [rank for rank, each in enumerate(differences) if each.is_feature == is_feature],
            "name": name,
            "width": 0.8,
            "marker": {"color": fill},
        }
        for is_feature, name, fill in ((True, "Feature", colour), (False, f"{NO_FEATURE} {others_are}", INK))
    ]
    words = {
        "type": "scatter",
        "mode": "text",
        "x": [-0.03 if each.effect > 0 else 0.03 for each in differences],
        "y": list(range(len(differences))),
        "text": [literal(each.direction, 28) for each in differences],
        "textposition": ["middle left" if each.effect > 0 else "middle right" for each in differences],
    }
    across = axis("← lower · Effect (±1: no overlap) · higher →", hoverformat=".2f")
    across |= {"range": [-1.02, 1.02], "tickvals": [-1, -0.5, 0, 0.5, 1], "zeroline": True, "zerolinecolor": GREY}
    return _ranking(
        [marked(each.column, each.is_feature) for each in differences],
        [*traces, words | {"hoverinfo": "skip", "showlegend": False}],
        xaxis=across,
        barmode="overlay",
        legend={**ABOVE, "itemclick": False, "itemdoubleclick": False},
        showlegend=not all(each.is_feature for each in differences),
    )


def marked(column: str, is_feature: bool) -> str:
    return column if is_feature else f"{NO_FEATURE} {column}"


def make_up_figure(counts: np.ndarray, styles: Sequence[Style]) -> Figure:
    """The classes that a group's rows belong to, commonest first."""
    codes = [code for code in np.argsort(-counts, kind="stable")[:12].tolist() if counts[code]]
    bar: dict[str, object] = {
        "type": "bar",
        "textposition": "outside",
        "y": list(range(len(codes))),
        "x": counts[codes].tolist(),
        "text": [percent_text(counts[code] / counts.sum()) for code in codes],
        "marker": {"color": [styles[code].colour for code in codes]},
    }
    return _ranking([styles[code].name for code in codes], [bar], xaxis=axis("Rows"), margin={"r": 56})


def effects_heat_map(effects: pd.DataFrame) -> Figure:
    values = effects.to_numpy(float)
    texts = [f"{value:.1f}".replace("-", "−") if abs(value) >= 0.25 else "" for value in values.ravel()]
    key = colour_bar((-1, 1), "Effect size", ("−1 lower", "−0.5", "0", "0.5", "1 higher"))
    drawn = _heat_map(effects, (values + 1) / 2, np.abs(values) > 0.75, texts, DIVERGING, key)
    return noted(drawn, f"{NO_FEATURE} Not a feature" * any(name.startswith(NO_FEATURE) for name in effects))


def counts_heat_map(counts: pd.DataFrame) -> Figure:
    """Each cell is shaded by its share of its row."""
    values = counts.to_numpy()
    shares = values / values.sum(axis=1, keepdims=True).clip(1)
    texts = [f"{value:,}" if value else "" for value in values.ravel()]
    key = colour_bar((0, 1), "Share of the group", ("0%", "50%", "100%"))
    return _heat_map(counts, shares, shares > 0.65, texts, SEQUENTIAL, key)


def _heat_map(
    table: pd.DataFrame,
    shades: np.ndarray,
    dark: np.ndarray,
    texts: list[str],
    scale: Sequence[tuple[float, str]],
    key: Trace,
) -> Figure:
    """`shades` run from 0 to 1. Cells are polygons, which stay vectors in a file."""
    rows, columns = np.indices(table.shape).reshape(2, -1)
    cells, steps = np.column_stack([columns, rows])[:, None] + SQUARE, np.round(shades.ravel() * 40) / 40
    used = np.unique(steps[np.isfinite(steps)]).tolist()
    fills = sample_colorscale([[at, label_rgb(hex_to_rgb(colour))] for at, colour in scale], used)
    seam = {"color": "#ffffff", "width": 1}
    layers = [polygons(cells[steps == step], fill, seam) for step, fill in zip(used, fills, strict=True)]
    written = {
        "type": "scatter",
        "mode": "text",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "text": texts,
        "textfont": {"size": 10, "color": np.where(dark.ravel(), "#ffffff", INK).tolist()},
        "showlegend": False,
    }
    key["marker"]["colorscale"] = scale
    key["marker"]["colorbar"] |= {"x": 1.02, "len": 1}
    height, width = table.shape
    across = named_axis(list(table.columns), 24, range=[-0.5, width - 0.5], showline=False)
    return still_figure(
        [*layers, written, key],
        xaxis=across | {"autotickangles": [0, -45], "side": "top" if height > TALL else "bottom"},
        yaxis=named_axis(list(table.index), 22, range=[height - 0.5, -0.5], showline=False),
        hovermode=False,
    )
