"""The companions of a trained network: its rule, its weights and its convergence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.influence import RuleCurve
from pages.figures.theme import (
    ACCENT,
    FAINT,
    MUTED,
    PALETTE,
    SQUARE,
    Figure,
    at,
    axis,
    literal,
    named_axis,
    packed,
    polygons,
    still_figure,
)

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
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    return still_figure(
        [
            {
                **line,
                **at(bars),
                "name": "Your rows",
                "fill": "tozeroy",
                "fillcolor": "#cfd6df",
                "line": {"width": 0},
            },
            {
                **line,
                **at(np.column_stack([curve.sizes, curve.influence])),
                "name": "Pull of the rule",
                "line": {"color": ACCENT, "width": 2},
            },
        ],
        xaxis=axis("Size of the residual", range=[0, min(reach, 1)]),
        yaxis=axis("Pull", range=[0, 1.3 * float(top)], showticklabels=False, ticks=""),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"},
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
        polygons(squares[side], colour, name=name, showlegend=True)
        for name, side, colour in (("Raises", values >= 0, ACCENT), ("Lowers", values < 0, PALETTE[1]))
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
        [*signs, hover],
        xaxis=named_axis(
            [str(n + 1) for n in range(len(shown))], **axis("Output", range=[-0.6, len(shown) - 0.4]), **plain_axis
        ),
        yaxis=named_axis(names, 24, range=[len(names) - 0.4, -0.6], scaleanchor="x", automargin=False, **plain_axis),
        legend={
            "title": {"text": part, "font": {"size": 10, "color": MUTED}},
            "x": 1,
            "y": 1,
            "itemclick": False,
        },
        margin={"l": 10 + 5.4 * min(24, max(map(len, names))), "r": 92, "t": 2, "b": 34, "autoexpand": False},
    )


def convergence_figure(steps: np.ndarray, distances: np.ndarray) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": packed(steps),
        "y": packed(distances),
        "line": {"color": ACCENT},
    }
    return still_figure(
        [{**trace, "hovertemplate": "Step %{x:,}: %{y:.3g}<extra></extra>"}],
        xaxis=axis("Step", exponentformat="SI", minexponent=3),
        yaxis=axis("Still to go", rangemode="tozero", showgrid=True, gridcolor=FAINT, nticks=4),
        margin={**SMALL_MARGINS, "l": 48},
    )
