"""Ways to lay outputs on the page: a strip, a pair, a scatter matrix, or a cube.

Each is a plain x–y plane with linear maps onto it. So zooming, selecting, playback and export work alike in all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from core.projections.framing import frame_of
from pages.figures.layers import Layer, lines, shape_of
from pages.figures.theme import GREY, HIDDEN_AXIS, INK, LONGEST_ON_PAPER, Range, axis, literal, margins

PADDING = 0.05
WIDENING_STEP, MOST_WIDENING = 0.1, 0.4
PANEL_PITCH = 1.08
ELLIPSE_RADIUS, FEWEST_OUTLINED = np.sqrt(-2 * np.log(0.05)), 3  # as assets/outlines.js draws them


@dataclass(frozen=True)
class Bounds:
    """The box around the bulk of the rows. Far-out ones have no say in it."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, coordinates: np.ndarray, far_out: np.ndarray) -> "Bounds":
        low, high = frame_of(coordinates if far_out.all() or not far_out.any() else coordinates[~far_out])
        room = np.where(high > low, (high - low) * PADDING, 0.5)
        return cls(low - room, high + room)

    def holding(self, points: np.ndarray) -> "Bounds":
        """Widened, within reason, to hold them too. It goes in steps, so that the frame rests while they move."""
        span = self.high - self.low
        beyond = np.array([self.low - points.min(axis=0), points.max(axis=0) - self.high]) / span + 0.01
        below, above = (np.ceil(np.nan_to_num(beyond) / WIDENING_STEP) * WIDENING_STEP).clip(0, MOST_WIDENING) * span
        return Bounds(self.low - below, self.high + above)

    def with_ellipses(self, coordinates: np.ndarray, codes: np.ndarray) -> "Bounds":
        """Widened, within reason, to hold the ellipse of each class. Rows whose code is −1 have none."""
        sizes = np.bincount(places := codes.astype(np.intp) + 1)
        drawn = 1 + np.flatnonzero(sizes[1:] >= FEWEST_OUTLINED)
        middle, span, n = (self.low + self.high) / 2, self.high - self.low, sizes[drawn]
        reach = np.full((2, len(span)), 0.5)
        for output, shares in enumerate(((coordinates - middle) / span).T):
            mean, square = (np.bincount(places, each)[drawn] / n for each in (shares, shares**2))
            radius = ELLIPSE_RADIUS * np.sqrt(np.abs(square - mean**2) * n / (n - 1)) + 0.01
            reach[:, output] = np.max([radius - mean, radius + mean], axis=1, initial=0.5).clip(max=0.5 + MOST_WIDENING)
        return Bounds(middle - reach[0] * span, middle + reach[1] * span)

    @property
    def to_shares(self) -> np.ndarray:
        """The map from outputs to shares of the box: a row for each output, then one of offsets."""
        return np.vstack([np.eye(len(self.low)), -self.low]) / (self.high - self.low)

    def range(self, output: int) -> Range:
        return float(self.low[output]), float(self.high[output])


@dataclass(frozen=True)
class Plane:
    """`key` names these axes. `together` are the sets of outputs that are seen at once.

    `maps` holds the figure's "panels" or its "cube", and `outline` is drawn beneath the rows.
    """

    key: str
    x: Range
    y: Range
    layout: dict[str, Any]
    together: list[tuple[int, ...]] = field(default_factory=lambda: [(0, 1)])
    maps: dict[str, Any] = field(default_factory=dict)
    outline: list[Layer] = field(default_factory=list)


@dataclass(frozen=True)
class AxisTitle:
    """An axis's own `name`, any title `typed` in its place, and a `note` that holds for the picture at rest."""

    name: str
    typed: str = ""
    note: str = ""

    @property
    def text(self) -> str:
        return f"{self.typed or self.name} {self.note}".strip()

    @property
    def axis(self) -> dict[str, Any]:
        """The note has an element of its own, which is hidden while the picture runs ahead of its axes."""
        note = f' <span style="fill:{INK}">{literal(self.note)}</span>' if self.note else ""
        return {"title": {"text": literal(self.typed or self.name, LONGEST_ON_PAPER) + note}}


def pair(bounds: Bounds, titles: Sequence[AxisTitle]) -> Plane:
    layout = {"xaxis": titles[0].axis, "yaxis": titles[1].axis}
    return Plane(" | ".join(title.name for title in titles)[:400], bounds.range(0), bounds.range(1), layout)


def strip(bounds: Bounds, title: AxisTitle) -> Plane:
    layout = {"xaxis": title.axis, "yaxis": axis("Rows, piled up", showticklabels=False, ticks="")}
    return Plane(title.name[:400], bounds.range(0), (-0.02, 1.05), layout)


def pile_heights(values: np.ndarray, ids: np.ndarray, bounds: Bounds) -> np.ndarray:
    """For a strip: the rows are piled up under their own density, so that its shape shows."""
    counts, edges = np.histogram(values, bins=120, range=bounds.range(0))
    density = gaussian_filter1d(counts.astype(float), max(1.0, 25 * len(values) ** -0.3), mode="constant")
    evenly_spread = ids * 0.6180339887498949 % 1
    return np.interp(values, (edges[1:] + edges[:-1]) / 2, density / density.max()) * evenly_spread


def matrix(bounds: Bounds, names: Sequence[str]) -> Plane:
    last = len(names) - 1
    pairs: list[tuple[int, ...]] = list(combinations(range(len(names)), 2))
    panels, frames = [], []
    for across, up in pairs:
        x, y = PANEL_PITCH * across, PANEL_PITCH * (last - up)
        onto = bounds.to_shares[:, [across, up]]
        onto[-1] += x, y
        panels.append({"matrix": onto, "box": {"x": (x, x + 1), "y": (y, y + 1)}})
        frames.append({"type": "rect", "x0": x, "x1": x + 1, "y0": y, "y1": y + 1, "line": {"color": GREY, "width": 1}})
    middles = (PANEL_PITCH * np.arange(last) + 0.5).tolist()
    titles = {"tickvals": middles, "ticks": "", "showline": False}
    layout = {
        "xaxis": {**titles, "ticktext": [literal(name) for name in names[:-1]]},
        "yaxis": {**titles, "ticktext": [literal(name) for name in names[:0:-1]], "tickangle": -90},
        "shapes": frames,
    }
    reach = (-0.02, PANEL_PITCH * last - 0.05)
    return Plane(f"matrix of {len(names)}", reach, reach, layout, pairs, {"panels": panels})


def cube(bounds: Bounds, names: Sequence[str]) -> Plane:
    """The browser turns it."""
    corners = np.array(list(product((0, 1), repeat=3)))
    edges = np.array([(a, b) for a, b in combinations(corners, 2) if np.abs(a - b).sum() == 1])
    size = bounds.high - bounds.low
    labels = {"kind": "labels", **shape_of(bounds.low + size * (0.62 * np.eye(3) - 0.1)), "texts": names}
    centred = bounds.to_shares - np.array([0, 0, 0, 0.5])[:, None]
    layout = {"xaxis": HIDDEN_AXIS, "yaxis": {**HIDDEN_AXIS, "scaleanchor": "x"}, "margin": margins(8)}
    reach, outline = (-0.88, 0.88), [lines(bounds.low + size * edges, GREY, 1), labels]
    return Plane("cube", reach, reach, layout | {"dragmode": False}, [(0, 1, 2)], {"cube": centred}, outline)
