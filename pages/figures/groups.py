"""What sets a group apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.analysis.explain import Difference
from core.text import percent_text
from pages.figures.colouring import Style
from pages.figures.theme import FAINT, MUTED, Figure, axis, literal, named_axis, still_figure

SHARE_AXIS = {"tickformat": ".0%", "showgrid": True, "gridcolor": FAINT, "nticks": 4}


def distribution_figure(difference: Difference, inside: Style, outside: Style) -> Figure:
    """One column's values in the group and outside it, each as shares of its own rows."""
    named = any(isinstance(each, str) for each in difference.bins)
    places: list[Any] = list(range(len(difference.bins))) if named else [*difference.bins]
    across = named_axis(list(map(str, difference.bins)), 14) if named else axis(difference.column)
    if difference.logarithmic:
        places = np.log10(np.array(difference.bins, float)).tolist()
        powers = range(round(places[0]), round(places[-1]) + 1, 1 + int(places[-1] - places[0]) // 5)
        across |= {"tickvals": list(powers), "ticktext": [f"{10.0**power:,.7g}" for power in powers]}
    bars = [
        {
            "type": "bar",
            "x": places,
            "y": shares.tolist(),
            "name": literal(style.name, 22),
            "marker": {"color": style.colour, "opacity": 0.75},
            "hovertemplate": "%{y:.1%}<extra></extra>",
        }
        for style, shares in ((outside, difference.outside), (inside, difference.inside))
    ]
    return still_figure(
        bars,
        barmode="group" if named else "overlay",
        bargap=0.2 if named else 0.04,
        xaxis=across,
        yaxis=axis("Share of rows", **SHARE_AXIS),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "reversed"},
        margin={"t": 24},
    )


def _ranking(names: Sequence[str], bar: dict[str, object], across: dict[str, object]) -> Figure:
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(names))),
        "hoverinfo": "x",
        "cliponaxis": False,
    }
    return still_figure(
        [{**trace, "textfont": {"size": 11, "color": MUTED}, "textposition": "outside", **bar}],
        xaxis=across,
        yaxis=named_axis(names, 28, range=[max(len(names), 4) - 0.5, -0.5], showline=False),
        margin={"r": 56},
    )


def effects_figure(differences: Sequence[Difference], colour: str) -> Figure:
    bar = {
        "x": [abs(difference.effect) for difference in differences],
        "text": [literal(difference.direction, 22) for difference in differences],
        "marker": {"color": colour},
    }
    across = axis("Effect size (1: no overlap)", range=[0, 1.25], tickvals=[0, 0.5, 1], hoverformat=".2f")
    return _ranking([difference.column for difference in differences], bar, across)


def make_up_figure(counts: np.ndarray, styles: Sequence[Style]) -> Figure:
    """The classes that a group's rows belong to, commonest first."""
    codes = [code for code in np.argsort(-counts, kind="stable")[:12].tolist() if counts[code]]
    bar = {
        "x": counts[codes].tolist(),
        "text": [percent_text(counts[code] / counts.sum()) for code in codes],
        "marker": {"color": [styles[code].colour for code in codes]},
    }
    return _ranking([styles[code].name for code in codes], bar, axis("Rows"))
