"""The companions of a trained network: its rule, its weights and its convergence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.influence import RuleCurve
from pages.figures.colouring import Style, legend_entry
from pages.figures.layers import lines, polygons
from pages.figures.theme import (
    ACCENT,
    CLEAR,
    FAINT,
    MUTED,
    PALETTE,
    SQUARE,
    Figure,
    at,
    axis,
    literal,
    named_axis,
    still_figure,
)

ROWS = Style("Your rows", "#cfd6df", "square")
SIGNS = (Style("Raises", ACCENT, "square"), Style("Lowers", PALETTE[1], "square"))
UNCLICKABLE = {"itemclick": False, "itemdoubleclick": False}
MOST_WEIGHT_ROWS = 12
SMALL_MARGINS = {"l": 30, "r": 10, "t": 6, "b": 36}


def rule_figure(curve: RuleCurve) -> Figure:
    """How hard a residual of each size pulls, over the residuals that the rows really have."""
    reach = max(0.3, 1.3 * float(curve.bin_edges[1:][np.cumsum(curve.shares) >= 0.999 * curve.shares.sum()][0]))
    shown = curve.sizes <= reach
    # Some rules soar at one end; the bulk of the curve sets the scale.
    top = max(min(curve.influence[shown].max(), 1.5 * np.quantile(curve.influence[shown], 0.95)), 1e-12)
    bars = np.column_stack([np.repeat(curve.bin_edges, 2), np.r_[0, np.repeat(curve.shares, 2), 0]])
    bars[:, 1] *= 0.9 * top / max(curve.shares.max(), 1e-12)
    pull = np.column_stack([curve.sizes, np.minimum(curve.influence, 100 * top)])
    key = {"type": "scatter", "mode": "lines", "x": [None], "y": [None], "line": {"color": ACCENT}}
    return still_figure(
        [
            polygons(bars[None] / [1, top], ROWS.colour),
            lines(pull[None] / [1, top], ACCENT, 2),
            legend_entry(ROWS),
            {**key, "name": "Pull of the rule"},
        ],
        xaxis=axis("Size of the residual", range=[0, min(reach, 1)]),
        yaxis=axis("Pull", range=[0, 1.3], showticklabels=False, ticks=""),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "bgcolor": CLEAR, **UNCLICKABLE},
        margin=SMALL_MARGINS,
    )


def hinton_figure(weights: np.ndarray, columns: Sequence[str]) -> Figure:
    """A square per weight (outputs × columns), its area the size and its colour the sign."""
    strongest = np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:MOST_WEIGHT_ROWS])
    shown = weights[:, strongest]
    centres = np.indices(shown.shape).reshape(2, -1).T
    values = shown.ravel()
    sides = 0.92 * np.sqrt(np.abs(values) / max(np.abs(values).max(), 1e-12))
    squares = centres[:, None] + sides[:, None, None] * SQUARE
    signs = [
        polygons(squares[side], style.colour) for style, side in zip(SIGNS, (values >= 0, values < 0), strict=True)
    ]
    hover = {
        "type": "scatter",
        "mode": "markers",
        **at(centres),
        "marker": {"opacity": 0},
        "text": [
            f"{literal(columns[strongest[row]])}: {value:+.3g}" for (_, row), value in zip(centres, values, strict=True)
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }
    names = [columns[index] for index in strongest]
    plain_axis: dict[str, Any] = {"showline": False, "constrain": "domain", "tickfont": {"size": 10}}
    part = f"{len(names)} strongest<br>of {len(columns):,}" if len(names) < len(columns) else ""
    return still_figure(
        [*signs, *map(legend_entry, SIGNS), hover],
        xaxis=named_axis(
            [str(n + 1) for n in range(len(shown))], **axis("Axis", range=[-0.6, len(shown) - 0.4]), **plain_axis
        ),
        yaxis=named_axis(names, 24, range=[len(names) - 0.4, -0.6], scaleanchor="x", automargin=False, **plain_axis),
        legend={
            "title": {"text": part, "font": {"size": 10, "color": MUTED}},
            "x": 1,
            "y": 1,
            **UNCLICKABLE,
        },
        margin={"l": 10 + 5.4 * min(24, max(map(len, names))), "r": 92, "t": 2, "b": 34, "autoexpand": False},
    )


def convergence_figure(steps: np.ndarray, distances: np.ndarray) -> Figure:
    curve = np.column_stack([steps, distances])
    hover = {"type": "scatter", "mode": "markers", **at(curve), "marker": {"opacity": 0}, "showlegend": False}
    top = np.ceil(2 * max(distances.max(), 1)) / 2
    return still_figure(
        [lines(curve[None], ACCENT, 2), {**hover, "hovertemplate": "Step %{x:,}: %{y:.3g}<extra></extra>"}],
        xaxis=axis("Step", range=[0, int(steps[-1])], exponentformat="SI", minexponent=3),
        yaxis=axis("Still to go", range=[-0.02, 1.03 * float(top)], showgrid=True, gridcolor=FAINT, nticks=4),
        margin={**SMALL_MARGINS, "l": 48},
    )
