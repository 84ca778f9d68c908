"""A map's units, each as its own square or hexagon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.text import counted, rounded_text
from pages.figures.colouring import RAMP_STYLES, Colouring, by_value, colour_bar, legend_entry, tinted
from pages.figures.layers import Layer, polygons
from pages.figures.theme import (
    ALERT,
    HIDDEN_AXIS,
    LONGEST_ON_PAPER,
    MUTED,
    Figure,
    Range,
    Trace,
    at,
    figure,
    literal,
    margins,
    noted,
)

EMPTY = "#eef1f5"
SEAM = {"color": "#ffffff", "width": 0.6}
CHOSEN = {"color": ALERT, "width": 1.6}
ALONG_THE_BOTTOM = {"orientation": "h", "y": 0, "yanchor": "top", "len": 0.6, "ypad": 2}
CAPTION = {"yanchor": "bottom", "showarrow": False, "font": {"size": 10, "color": MUTED}, "borderpad": 0}
LONGEST_SPAN, SUFFIXES = 15, {0: "", 3: "k", 6: "M"}
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ARC_POINTS = 17
CAPTION_PIXELS, NARROWEST_PLANE, SMALLEST_PLANE, BAR_PIXELS = 36, 92, 16, 40


@dataclass(frozen=True)
class Units:
    """The units' `centres`, the corners of one `cell` around 0, each unit's rows, and whether any is selected."""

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


def _figure(parts: Sequence[Trace | Layer], centres: np.ndarray, notes: Sequence[str], x: Range, y: Range) -> Figure:
    """Unseen markers on the `centres` answer the pointer."""
    targets = {"type": "scatter", "mode": "markers", **at(centres), "marker": {"opacity": 0}, "showlegend": False}
    return figure(
        [*parts, {**targets, "text": notes, "hoverinfo": "text"}],
        xaxis={**HIDDEN_AXIS, "range": x},
        yaxis={**HIDDEN_AXIS, "range": y, "scaleanchor": "x"},
        margin=margins(2),
        dragmode="lasso",
        hoverdistance=60,
        legend={"itemclick": False, "itemdoubleclick": False},
        meta={"legendFromWidth": 600},  # beside the large figure, that one's legend serves both
    )


def _unit_figure(units: Units, drawn: Sequence[Trace | Layer], notes: Sequence[str]) -> Figure:
    hits = units.hits.tolist()
    texts = [f"Unit {unit + 1}: {counted(hits[unit], 'row')}<br>{note}" for unit, note in enumerate(notes)]
    parts = [polygons(units.cells(), EMPTY, SEAM), *drawn, polygons(units.cells()[units.selected], None, CHOSEN)]
    (left, bottom), (right, top) = units.centres.min(axis=0) - 0.7, units.centres.max(axis=0) + 0.7
    return _figure(parts, units.centres, texts, (left, right), (bottom, top))


def _key(class_hits: np.ndarray, classes: Colouring) -> list[Trace]:
    present = [classes.styles[code] for code in np.flatnonzero(class_hits.sum(axis=0))]
    entries = [legend_entry(replace(style, symbol="square")) | {"meta": None} for style in present if style.name]
    return [colour_bar(classes.span, classes.title, classes.ticks), *entries] if classes.span else entries


def _make_up(class_hits: np.ndarray, classes: Colouring) -> list[str]:
    names = [literal(style.name) for style in classes.styles]
    leading = np.argsort(-class_hits, axis=1)[:, :3].tolist()
    return [
        "<br>".join(f"{names[code]}: {counts[code]:,}" for code in codes if counts[code] and names[code])
        for counts, codes in zip(class_hits.tolist(), leading, strict=True)
    ]


def _class_figure(units: Units, shapes: Sequence[Layer], class_hits: np.ndarray, classes: Colouring) -> Figure:
    drawn = _unit_figure(units, [*shapes, *_key(class_hits, classes)], _make_up(class_hits, classes))
    drawn["layout"]["legend"]["title"] = {"text": "" if classes.span else literal(classes.title, LONGEST_ON_PAPER)}
    return noted(drawn, f"Size: a unit's rows, up to {units.hits.max():,}") | {"colouredBy": classes.title}


def majority_figure(units: Units, class_hits: np.ndarray, classes: Colouring) -> Figure:
    """Each unit as large as its hits, in the colour of its commonest class, or of its median on a colour bar."""
    codes, used = class_hits.argmax(axis=1), np.flatnonzero(units.hits)
    if classes.span:
        below = class_hits[:, :-1].cumsum(axis=1)
        codes = np.where(below[:, -1] > 0, (2 * below >= below[:, -1:]).argmax(axis=1), -1)
    drawn = tinted(units.cells(units.fullness)[used], Colouring(codes[used], classes.styles))
    return _class_figure(units, drawn, class_hits, classes)


def pie_figure(units: Units, class_hits: np.ndarray, classes: Colouring) -> Figure:
    turns = 2 * np.pi * class_hits / np.maximum(units.hits, 1)[:, None]
    unit, code = np.nonzero(class_hits)
    ends = np.cumsum(turns, axis=1)[unit, code]
    angles = np.linspace(ends - turns[unit, code], ends, ARC_POINTS, axis=1)
    arcs = np.stack([np.sin(angles), np.cos(angles)], axis=2) * (0.2 + 0.3 * units.fullness)[unit, None, None]
    wedges = units.centres[unit, None] + np.concatenate([np.zeros((len(unit), 1, 2)), arcs], axis=1)
    return _class_figure(units, tinted(wedges, Colouring(code, classes.styles)), class_hits, classes)


def _fenced(values: np.ndarray) -> np.ndarray:
    """The values within Tukey's outer fences, so that one unit cannot take the whole colour bar."""
    low, high = np.quantile(values, [0.25, 0.75])
    inside = values[(values >= low - 3 * (high - low)) & (values <= high + 3 * (high - low))]
    return values.clip(inside.min(), inside.max()) if np.ptp(inside) else values


def value_figure(
    units: Units, values: np.ndarray, title: str, in_user_units: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Figure:
    """One number per unit; NaN leaves a unit empty. Colours follow `values`, and texts give them `in_user_units`."""
    known = np.flatnonzero(np.isfinite(values))
    coloured = _fenced(values[known])
    low, high = coloured.min(), coloured.max()
    if (values[known] % 1 == 0).all():  # counts, whose ticks are to be whole too
        high = low + 4 * max(np.ceil((high - low) / 4), 1)
    places = in_user_units(np.linspace(low, high, 5))
    ticks = [rounded_text(place, np.ptp(places)) for place in places]
    ticks[0] = "≤ " * int(values[known].min() < low) + ticks[0]
    ticks[-1] = "≥ " * int(values[known].max() > high) + ticks[-1]
    colouring = replace(by_value(np.r_[high, coloured], title, tails=0).of(np.s_[1:]), ticks=tuple(ticks))
    drawn = [*tinted(units.cells()[known], colouring, SEAM), *colouring.key()]
    name, detail = literal(title), np.ptp(places) / 10
    notes = [f"{name}: {rounded_text(value, detail)}" if np.isfinite(value) else "" for value in in_user_units(values)]
    return _unit_figure(units, drawn, notes)


class PlaneLayout:
    """Small maps side by side, as large as fits a figure of `pixels`, each with room for a caption above it.

    Where the figure is too low for captions, it has no `lines` for them, and the pointer tells the maps' names.
    """

    def __init__(self, centres: np.ndarray, count: int, pixels: tuple[float, float]) -> None:
        self.size = np.ptp(centres, axis=0) + 1
        width, height = max(pixels[0], 1), pixels[1] - BAR_PIXELS

        choices = range(1, max(1, min(count, int(width // NARROWEST_PLANE))) + 1)
        lowest = min(SMALLEST_PLANE, NARROWEST_PLANE * self.size[1] / self.size[0])
        self.lines = int(np.clip((height / -(-count // choices[-1]) - lowest) // (CAPTION_PIXELS / 2), 0, 2))
        caption = max(self.lines * CAPTION_PIXELS / 2, 2)

        def unit_pixels(across: int) -> float:
            return min(width / across / self.size[0] / 1.1, (height / -(-count // across) - caption) / self.size[1])

        self.across = across = max(choices, key=unit_pixels)
        scale = max(unit_pixels(across), 0.01)
        self.pitch = np.array([width / across / scale, self.size[1] + caption / scale])
        self.origins = self.pitch * np.column_stack([np.arange(count) % across, -(np.arange(count) // across)])
        self.centres = (self.origins[:, None] + centres - centres.min(axis=0)).reshape(-1, 2)
        left = (self.size[0] - 1 - self.pitch[0]) / 2
        self.x, self.y = (left, left + across * self.pitch[0]), (self.origins[-1, 1] - 0.6, self.pitch[1] - 0.5)


def component_planes_figure(
    units: Units, weights: np.ndarray, in_user_units: np.ndarray, columns: Sequence[str], layout: PlaneLayout
) -> Figure:
    """A small map per column of `weights`, each coloured over its own range, which its caption gives."""
    codes, captions, notes = [], [], []
    for name, colours, values, origin in zip(columns, weights.T, in_user_units.T, layout.origins, strict=True):
        codes.append(by_value(colours, name, tails=0).codes)
        span = _span_text(values.min(), values.max())
        x, y = origin + np.array([(layout.size[0] - 1) / 2, layout.size[1] - 0.5])
        text = "<br>".join([literal(name), span][: layout.lines])
        captions.append({"x": x, "y": y, "text": text, **CAPTION})
        notes += [f"{literal(name)}<br>{span}"] * len(values)
    cells = layout.centres[:, None] + units.cell
    bar = colour_bar((0, 1), "Unit's value", ["least", "most"])
    bar["marker"]["colorbar"] |= ALONG_THE_BOTTOM
    chosen = polygons(cells[np.tile(units.selected, len(columns))], None, CHOSEN | {"width": 0.8})
    parts = [*tinted(cells, Colouring(np.concatenate(codes), RAMP_STYLES)), chosen, bar]
    drawn = _figure(parts, layout.centres, notes, layout.x, layout.y)
    margin = margins(2) | {"b": BAR_PIXELS - 2, "autoexpand": False}
    drawn["layout"] |= {"annotations": captions if layout.lines else [], "margin": margin}
    drawn["layout"]["meta"]["captionsAcross"] = layout.across
    return drawn


def _span_text(low: float, high: float) -> str:
    """In as few letters as a caption has: long numbers share a power of ten."""
    text = " to ".join(rounded_text(end, high - low) for end in (low, high))
    if len(text) <= LONGEST_SPAN or not high > low:
        return text
    power = int(np.log10(max(abs(low), abs(high))) // 1)
    power = 0 if -3 < power < 0 else power - power % 3 * (power - power % 3 in SUFFIXES)
    decimals = max(0, 1 - int(np.log10((high - low) / 10.0**power) // 1))
    ends = [f"{end / 10.0**power:z.{decimals}f}" + SUFFIXES.get(power, "") for end in (low, high)]
    factor = f" ×10{str(power).translate(RAISED)}" * (power not in SUFFIXES)
    return min(text, " to ".join(ends) + factor, key=len)
