"""A map's units, each as its own square or hexagon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.text import rounded_text
from pages.figures.colouring import RAMP_STYLES, Colouring, by_value, colour_bar, legend_entry, tinted
from pages.figures.theme import (
    ALERT,
    HIDDEN_AXIS,
    MUTED,
    Figure,
    Trace,
    at,
    figure,
    literal,
    margins,
    packed,
    polygons,
    still_figure,
)

EMPTY = "#eef1f5"
SEAM = {"color": "#ffffff", "width": 0.6}
ALONG_THE_BOTTOM = {"orientation": "h", "y": 0, "yanchor": "top", "len": 0.6, "ypad": 2}
ARC_POINTS = 17


@dataclass(frozen=True)
class Units:
    """The units' `centres`, the corners of one `cell` around 0, and each unit's rows and selected rows."""

    centres: np.ndarray
    cell: np.ndarray
    hits: np.ndarray
    selected: np.ndarray

    def cells(self, scale: np.ndarray | None = None) -> np.ndarray:
        return self.centres[:, None] + self.cell * (1 if scale is None else scale[:, None, None])

    @property
    def fullness(self) -> np.ndarray:
        """The scale at which a shape's area follows its unit's hits, but never vanishes."""
        return np.where(self.hits > 0, np.sqrt(self.hits / max(self.hits.max(), 1)).clip(0.25), 0) * 0.94


def _unit_figure(units: Units, drawn: Sequence[Trace], notes: Sequence[str]) -> Figure:
    targets = {
        "type": "scatter",
        "mode": "markers",
        **at(units.centres),
        "marker": {"opacity": 0},
        "customdata": packed(np.arange(len(units.hits)), "i4"),
        "text": [
            f"Unit {unit + 1}: {hits:,} rows<br>{note}"
            for unit, (hits, note) in enumerate(zip(units.hits.tolist(), notes, strict=True))
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }
    chosen = polygons(units.cells()[units.selected > 0], "rgba(0,0,0,0)", {"color": ALERT, "width": 1.6})
    low, high = units.centres.min(axis=0) - 0.7, units.centres.max(axis=0) + 0.7
    return figure(
        [polygons(units.cells(), EMPTY, SEAM), *drawn, chosen, targets],
        xaxis={**HIDDEN_AXIS, "range": [low[0], high[0]]},
        yaxis={**HIDDEN_AXIS, "range": [low[1], high[1]], "scaleanchor": "x"},
        margin=margins(2),
        dragmode="lasso",
        hoverdistance=60,
        meta={"legendFromWidth": 600},  # beside the main figure, that one's legend serves both
        legend={"itemclick": False, "itemdoubleclick": False},
    )


def _legend(class_hits: np.ndarray, classes: Colouring) -> list[Trace]:
    present = [classes.styles[code] for code in np.flatnonzero(class_hits.sum(axis=0))]
    entries = [legend_entry(style, style.name) for style in present if style.name]
    return [{**entry, "marker": {**entry["marker"], "symbol": "square"}} for entry in entries]


def _make_up(class_hits: np.ndarray, classes: Colouring) -> list[str]:
    names = [literal(style.name) for style in classes.styles]
    leading = np.argsort(-class_hits, axis=1)[:, :3].tolist()
    return [
        "<br>".join(f"{names[code]}: {counts[code]:,}" for code in codes if counts[code] and names[code])
        for counts, codes in zip(class_hits.tolist(), leading, strict=True)
    ]


def majority_figure(units: Units, class_hits: np.ndarray, classes: Colouring) -> Figure:
    """Each unit in the colour of its commonest class, and as large as its hits."""
    used = np.flatnonzero(units.hits)
    majority = Colouring(class_hits.argmax(axis=1)[used], classes.styles)
    drawn = [*tinted(units.cells(units.fullness)[used], majority), *_legend(class_hits, classes)]
    return _unit_figure(units, drawn, _make_up(class_hits, classes))


def pie_figure(units: Units, class_hits: np.ndarray, classes: Colouring) -> Figure:
    turns = 2 * np.pi * class_hits / np.maximum(units.hits, 1)[:, None]
    unit, code = np.nonzero(class_hits)
    ends = np.cumsum(turns, axis=1)[unit, code]
    angles = np.linspace(ends - turns[unit, code], ends, ARC_POINTS, axis=1)
    arcs = np.stack([np.sin(angles), np.cos(angles)], axis=2) * (0.2 + 0.3 * units.fullness)[unit, None, None]
    wedges = units.centres[unit, None] + np.concatenate([np.zeros((len(unit), 1, 2)), arcs], axis=1)
    drawn = [*tinted(wedges, Colouring(code, classes.styles)), *_legend(class_hits, classes)]
    return _unit_figure(units, drawn, _make_up(class_hits, classes))


def value_figure(units: Units, values: np.ndarray, title: str, in_user_units: Callable = np.asarray) -> Figure:
    """One number per unit; NaN leaves a unit empty. Colours follow `values`, and texts give them `in_user_units`."""
    known = np.flatnonzero(np.isfinite(values))
    colouring = by_value(values[known], title, tails=0)
    ticks = in_user_units(np.linspace(values[known].min(), values[known].max(), 5))
    colouring = replace(colouring, ticks=tuple(rounded_text(tick, np.ptp(ticks)) for tick in ticks))
    drawn = [*tinted(units.cells()[known], colouring, SEAM), *colouring.key()]
    notes = [f"{literal(title)}: {value:,.4g}" if np.isfinite(value) else "" for value in in_user_units(values)]
    return _unit_figure(units, drawn, notes)


def component_planes_figure(
    units: Units, weights: np.ndarray, in_user_units: np.ndarray, columns: Sequence[str], aspect: float
) -> Figure:
    """A small map per column of `weights`, each coloured over its own range, which its caption gives."""
    corner = units.centres.min(axis=0)
    size = np.ptp(units.centres, axis=0) + 1
    pitch = np.array([1.3 * size.max(), size[1] + 0.42 * size.max()])
    across = int(np.clip(round(np.sqrt(aspect * len(columns) * pitch[1] / pitch[0])), 1, len(columns)))
    shapes, codes, captions = [], [], []
    for index, (name, values) in enumerate(zip(columns, in_user_units.T, strict=True)):
        origin = pitch * [index % across, -(index // across)]
        shapes.append(units.cells() - corner + origin)
        codes.append(by_value(weights[:, index], name, tails=0).codes)
        span = " to ".join(rounded_text(end, np.ptp(values)) for end in (values.min(), values.max()))
        text = f"{literal(name, 26 if aspect > 1 else 54 // across)}<br>{span}"
        x, y = np.add(origin, [(size[0] - 1) / 2, size[1] - 0.4])
        captions.append(
            {
                "x": x,
                "y": y,
                "text": text,
                "yanchor": "bottom",
                "showarrow": False,
                "font": {"size": 10, "color": MUTED},
            }
        )
    slack = (pitch[0] - size[0]) / 2
    bar = colour_bar((0, 1), "", ["least", "most"])
    bar["marker"]["colorbar"] |= ALONG_THE_BOTTOM
    return still_figure(
        [*tinted(np.concatenate(shapes), Colouring(np.concatenate(codes), RAMP_STYLES)), bar],
        xaxis={**HIDDEN_AXIS, "range": [-0.5 - slack, pitch[0] * (across - 1) + size[0] - 0.5 + slack]},
        yaxis={**HIDDEN_AXIS, "range": [origin[1] - 0.7, pitch[1]], "scaleanchor": "x"},
        annotations=captions,
        margin=margins(4),
    )
