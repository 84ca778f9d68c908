"""Which colour and shape each row gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.maps import Lattice
from core.project.classes import Classes
from core.sampling import sample_rows
from pages.figures.layers import Layer, polygons
from pages.figures.theme import ACCENT, GREY, LATER_PALETTE, PALETTE, RAMP, SYMBOLS, Range, Trace, literal

MOST_CLASSES = 60
OTHERS = "#7d8794"


@dataclass(frozen=True)
class Style:
    name: str
    colour: str
    symbol: str = "circle"


RAMP_STEPS = [[edge / len(RAMP), colour] for step, colour in enumerate(RAMP) for edge in (step, step + 1)]
RAMP_STYLES = (*(Style("", colour) for colour in RAMP), Style("(no value)", GREY))


@dataclass(frozen=True)
class Colouring:
    """Row i is drawn in `styles[codes[i]]`. The last style is for rows without a value, whose code is −1.

    With a `span`, the other styles are the steps of a colour bar over that range.
    """

    codes: np.ndarray
    styles: tuple[Style, ...]
    title: str = ""
    span: Range | None = None
    ticks: tuple[str, ...] = ()  # evenly along the bar, in place of numbers

    def of(self, rows: np.ndarray | slice) -> "Colouring":
        return replace(self, codes=self.codes[rows])

    @property
    def is_plain(self) -> bool:
        return len(self.styles) == 1

    @property
    def classes(self) -> list[str]:
        """The names of the styles that stand for one class each."""
        return [style.name for style in self.styles[:-1] if style.name and style.colour != OTHERS]

    @property
    def indexes(self) -> np.ndarray:
        """Each row's place in `styles`, which unlike its code is never negative."""
        return np.where(self.codes < 0, len(self.styles) - 1, self.codes)

    def counts(self) -> np.ndarray:
        return np.bincount(self.indexes, minlength=len(self.styles))

    def shown(self, hidden: Sequence[str]) -> np.ndarray:
        """For each row, whether its class is outside `hidden`."""
        return np.array([style.name not in hidden for style in self.styles])[self.codes]

    def key(self, counted: bool = False, n_own: int | None = None) -> list[Trace]:
        """Traces without points that draw the legend or the colour bar.

        Only the first `n_own` rows are counted. The others add their classes, but no entry for lacking one.
        """
        every = self.counts()
        own = every if n_own in (None, len(self.codes)) else self.of(np.s_[:n_own]).counts()
        listed = np.append(every[:-1], own[-1])
        entries = [
            legend_entry(style, int(n) if counted and n else None)
            for style, n, present in zip(self.styles, own, listed, strict=True)
            if style.name and present
        ]
        return [colour_bar(self.span, self.title, self.ticks), *entries] if self.span else entries


def class_style(name: str, index: int) -> Style:
    colour = PALETTE[index] if index < len(PALETTE) else LATER_PALETTE[(index - len(PALETTE)) % len(LATER_PALETTE)]
    return Style(name, colour, list(SYMBOLS)[index % len(SYMBOLS)])


def plain(n_rows: int) -> Colouring:
    return Colouring(np.zeros(n_rows, np.int8), (Style("", ACCENT),))


def by_unit(units: np.ndarray, lattice: Lattice) -> Colouring:
    """Too many to name, so colours repeat every three rows and columns: no unit shares one with a neighbour."""
    row, column = lattice.rows_and_columns
    codes = (column + 3 * row) % 9
    if lattice.topology == "ring":
        codes[-1] = 9  # where the ring closes
    return Colouring(codes[units], (*(Style("", colour) for colour in PALETTE), Style("", GREY)))


def by_class(
    classes: Classes, title: str, indexes: Sequence[int] | None = None, unclassed: str = "(no value)"
) -> Colouring:
    """Each class in the style of its index. Without `indexes`, and past the clearest colours, those go by size."""
    codes, names = classes.codes, classes.names
    ranks = style_indexes(classes) if indexes is None else np.array(indexes, int)
    kept = np.flatnonzero(ranks < MOST_CLASSES - 1) if len(names) > MOST_CLASSES else np.arange(len(names))
    styles = [class_style(names[code], ranks[code]) for code in kept]
    if len(kept) < len(names):
        renumbered = np.append(np.full(len(names), len(kept)), -1)
        renumbered[kept] = np.arange(len(kept))
        codes = renumbered[codes]
        styles.append(Style(f"({len(names) - len(kept):,} others)", OTHERS))
    return Colouring(codes, (*styles, Style(unclassed, GREY)), title)


def style_indexes(classes: Classes) -> np.ndarray:
    if len(classes.names) <= len(PALETTE):
        return np.arange(len(classes.names))
    counts = np.bincount(classes.codes[classes.codes >= 0], minlength=len(classes.names))
    return np.argsort(np.argsort(-counts, kind="stable"))


def by_value(values: np.ndarray, title: str, tails: float = 0.01) -> Colouring:
    """Colour over the range that leaves out `tails` at each end, so that a few extremes do not take it all."""
    known = np.isfinite(values)
    sample = values[known][sample_rows(int(known.sum()), 20_000)] if known.any() else np.zeros(1)
    low, high = np.quantile(sample, [tails, 1 - tails])
    if low == high:
        low, high = sample.min(), sample.max()
    high = high if high > low else low + 1
    steps = np.clip((np.where(known, values, low) - low) / (high - low) * len(RAMP), 0, len(RAMP) - 1)
    return Colouring(np.where(known, steps.astype(np.int8), np.int8(-1)), RAMP_STYLES, title, (float(low), float(high)))


def _three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def by_rank(values: np.ndarray, title: str, text: Callable[[float], str] = _three_digits) -> Colouring:
    """Each colour goes to equally many rows, which suits values that span orders of magnitude."""
    known = np.isfinite(values)
    if not known.any():
        return by_value(values, title)
    sample = np.sort(values[known][sample_rows(int(known.sum()), 20_000)])
    edges = np.quantile(sample, np.linspace(0, 1, len(RAMP) + 1), method="nearest")
    codes = np.where(known, np.searchsorted(edges[1:-1], values), -1).astype(np.int8)
    return Colouring(codes, RAMP_STYLES, title, (0, 1), tuple(map(text, edges[:: len(RAMP) // 4].tolist())))


def tinted(shapes: np.ndarray, colouring: Colouring, seam: dict[str, Any] | None = None) -> list[Layer]:
    codes = colouring.codes
    return [polygons(shapes[codes == code], colouring.styles[code].colour, seam) for code in np.unique(codes)]


def legend_entry(style: Style, count: int | None = None, text: str = "") -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [None],
        "y": [None],
        "name": literal(text or style.name) + ("" if count is None else f" ({count:,})"),
        "meta": {"class": style.name},
        "showlegend": True,
        "marker": {"color": style.colour, "symbol": style.symbol},
    }


def line_entry(style: Style) -> Trace:
    line = {"color": style.colour}
    return {"type": "scatter", "mode": "lines", "x": [None], "y": [None], "line": line, "name": literal(style.name)}


def colour_bar(span: Range, title: str, ticks: Sequence[str] = ()) -> Trace:
    bar: dict[str, object] = {
        "title": {"text": literal(title), "side": "right", "font": {"size": 11}},
        "tickfont": {"size": 10},
        **{"thickness": 10, "outlinewidth": 0, "len": 0.75, "y": 0, "yanchor": "bottom", "xpad": 2},
    }
    if ticks:
        bar |= {"tickvals": np.linspace(*span, len(ticks)).tolist(), "ticktext": [literal(tick, 20) for tick in ticks]}
    marker = {"color": [span[0]], "cmin": span[0], "cmax": span[1], "colorscale": RAMP_STEPS, "colorbar": bar}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [None],
        "y": [None],
        "marker": marker,
        "showlegend": False,
    }
