"""The one template and palette, and the one place where text and numbers are made fit for plotly."""

import base64
import html
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale
from plotly.io.json import to_json_plotly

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

# Okabe and Ito's colours, then Tol's, all told apart with any common colour blindness.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99"),
)
# Seven shapes against ten colours: no pair repeats within seventy classes.
# Each has the factor on its size that gives it about a circle's area.
SYMBOLS = {"circle": 1, "square": 0.88, "triangle-up": 1.3, "diamond": 0.96, "cross": 1, "triangle-down": 1.3, "x": 1}
RAMP = tuple(
    "#" + "".join(f"{round(255 * part):02x}" for part in colour)
    for colour in sample_colorscale("Viridis", 24, colortype="tuple")
)
LONGEST_LABEL = 48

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
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "#ffffff",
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


def figure(data: Sequence[Trace], **layout: Any) -> Figure:
    return {"data": list(data), "layout": {"template": TEMPLATE, **layout}}


def still_figure(data: Sequence[Trace], **layout: Any) -> Figure:
    """A figure that is only read, never zoomed."""
    return figure(data, dragmode=False, **layout)


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {"title": {"text": literal(title)}, **settings}


def named_axis(names: Sequence[str], longest: int = LONGEST_LABEL, **settings: Any) -> dict[str, Any]:
    """An axis whose positions 0, 1, … carry `names`, which plotly would otherwise read as numbers or dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [literal(name, longest) for name in names]}
    return {**ticks, "automargin": True, "ticks": "", "ticklabelstandoff": 4, **settings}


def to_json(content: object) -> str:
    """Figures as JSON that is safe inside a page's script or attribute too."""
    return to_json_plotly(content, engine="orjson")


def notice(text: str) -> Figure:
    """What stands in for a figure that does not apply: the reason."""
    note = {"text": text, "showarrow": False, "font": {"color": MUTED}}
    return still_figure([], xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS, annotations=[note], margin=margins(0))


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


def packed(values: np.ndarray, dtype: str = "f4") -> dict[str, str]:
    return {"dtype": dtype, "bdata": base64.b64encode(np.asarray(values, f"<{dtype}").tobytes()).decode()}


def at(xy: np.ndarray) -> Trace:
    return {"x": packed(xy[:, 0]), "y": packed(xy[:, 1])}


def outlines(shapes: np.ndarray) -> Trace:
    """Separate lines or polygons (shapes × corners × 2) as the x and y of one trace."""
    gaps = np.full((len(shapes), 1, 2), np.nan)
    return at(np.concatenate([shapes, gaps], axis=1).reshape(-1, 2))


def polygons(shapes: np.ndarray, fill: str, line: dict[str, Any] | None = None, **more: Any) -> Trace:
    closed = np.concatenate([shapes, shapes[:, :1]], axis=1)
    style = {
        "mode": "lines",
        "fill": "toself",
        "fillcolor": fill,
        "line": {"width": 0, "simplify": False, **(line or {})},
    }
    return {"type": "scatter", **outlines(closed), **style, "hoverinfo": "skip", "showlegend": False, **more}
