"""The one template and palette, and the one place where text and numbers are made fit for plotly."""

import html
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from pages.figures.layers import Layer, Part, packed

Figure = dict[str, Any]
Trace = dict[str, Any]
Range = tuple[float, float]

PLOTLY_JS = files("plotly") / "package_data" / "plotly.min.js"

INK = "#1c2430"
MUTED = "#5b6675"
FAINT = "#e4e8ee"
GREY = "#b4bcc7"
ACCENT = "#0b66a8"
ALERT = "#c2410c"
CLEAR = "rgba(0,0,0,0)"

# Okabe and Ito's colours, then Tol's, all told apart with any common colour blindness.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#44aa99", "#882255"),  # the tenth has the third's shape, so it is not the other green
)
# For further classes, so that none shares a colour with one of the first ten.
LATER_PALETTE = (
    *("#000000", "#8c564b", "#aa4499", "#117733", "#ee3377", "#6b6ecf"),
    *("#b8860b", "#5f7f8f", "#7fbf3f", "#cc3311", "#00b4c8"),
)
# Seven shapes against eleven colours: no pair repeats within seventy-seven classes.
# Each has the factor on its size that gives it about a circle's area.
SYMBOLS = {"circle": 1, "square": 0.88, "triangle-up": 1.3, "diamond": 0.96, "cross": 1, "triangle-down": 1.3}
SYMBOLS |= {"star": 1.1}  # and no "x", which marks unusual rows
RAMP = tuple(
    "#" + "".join(f"{round(255 * part):02x}" for part in colour)
    for colour in sample_colorscale("Viridis", 24, colortype="tuple")
)
LONGEST_LABEL = 48
LONGEST_ON_PAPER = 120  # a file wraps names and titles, and the screen cuts titles to fit

_AXIS = {
    "showgrid": False,
    "zeroline": False,
    "showline": True,
    "linecolor": GREY,
    "ticks": "outside",
    "ticklen": 3,
    "tickcolor": GREY,
    "tickfont": {"size": 11, "color": MUTED},
    "title": {"standoff": 6, "font": {"size": 12}},
    "exponentformat": "power",
    "minexponent": 7,
    "separatethousands": True,
}
TEMPLATE = {
    "layout": {
        "font": {"family": "Arial, Liberation Sans, Helvetica, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": CLEAR,  # the layers are painted beneath
        "plot_bgcolor": CLEAR,
        "colorway": PALETTE,
        "margin": {"l": 52, "r": 12, "t": 10, "b": 42},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"itemsizing": "constant", "font": {"size": 11}, "tracegroupgap": 0, "y": 0.94},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "bordercolor": GREY, "font": {"color": INK}},
        "modebar": {"bgcolor": "rgba(255,255,255,0.85)", "color": MUTED, "activecolor": ACCENT},
    }
}
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
HIDDEN_AXIS = {"visible": False}


def _template() -> dict[str, Any]:
    return TEMPLATE


def figure(parts: Sequence[Trace | Layer], **layout: Any) -> Figure:
    """Plotly draws the traces among `parts`, and assets/painter.js the layers, which needs each axis's range."""
    return {
        "data": [part for part in parts if "kind" not in part],
        "layers": [part for part in parts if "kind" in part],
        "layout": {"template": Part(_template), **layout},
    }


def still_figure(parts: Sequence[Trace | Layer], **layout: Any) -> Figure:
    """A figure that is only read, never zoomed."""
    return figure(parts, dragmode=False, **layout)


def noted(drawn: Figure, *notes: str) -> Figure:
    """With what its file must say beneath the key, since that lacks the page around it."""
    return drawn | {"notes": [*drawn.get("notes", ()), *filter(None, notes)]}


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {"title": {"text": literal(title, LONGEST_ON_PAPER)}, **settings}


def named_axis(names: Sequence[str], longest: int = LONGEST_LABEL, **settings: Any) -> dict[str, Any]:
    """An axis whose positions 0, 1, … carry `names`, which plotly would otherwise read as numbers or dates.

    Its ticks are cut to the `longest`. A file has the room to wrap the whole names, which `categoryarray` keeps.
    """
    ticks = {"tickvals": list(range(len(names))), "ticktext": [literal(name, longest) for name in names]}
    whole = {"type": "linear", "categoryarray": [literal(name, LONGEST_ON_PAPER) for name in names]}
    return {**ticks, **whole, "automargin": True, "ticks": "", "ticklabelstandoff": 4, **settings}


def notice(text: str) -> Figure:
    """What stands in for a figure that does not apply: the reason."""
    note = {"text": text, "showarrow": False, "font": {"color": MUTED}, "xref": "paper", "yref": "paper"}
    hidden = {**HIDDEN_AXIS, "range": [0, 1]}
    return still_figure([], xaxis=hidden, yaxis=hidden, annotations=[note], margin=margins(0))


def stamp(text: str) -> dict[str, Any]:
    """An annotation in the figure's bottom left corner."""
    corner = {"xref": "paper", "yref": "paper", "x": 0.01, "y": 0.01, "showarrow": False}
    return {"text": literal(text), "font": {"color": ALERT, "weight": 600}, "bgcolor": "#ffffff", **corner}


def margins(size: int) -> dict[str, int]:
    return dict.fromkeys("lrtb", size)


def literal(text: str, longest: int = LONGEST_LABEL) -> str:
    """Users' text as plotly must get it to show it as typed: it would obey tags and expand %{…}."""
    shown = text if len(text) <= longest else f"{text[: longest * 3 // 5]}…{text[-(longest * 2 // 5 - 1) :]}"
    return html.escape("".join(c if c.isprintable() else " " for c in shown), quote=False).replace("%", "&#37;")


def at(xy: np.ndarray) -> Trace:
    return {"x": packed(xy[:, 0]), "y": packed(xy[:, 1])}
