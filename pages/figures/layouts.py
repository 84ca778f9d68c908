"""Ways to lay a run's outputs on the page: one pair, a scatter matrix, or a turned cube.

Each is a plain x–y plane. So zooming, selecting, playback and vector export work alike in all, without WebGL.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from core.project.state import Display
from pages.figures.theme import GREY, HIDDEN_AXIS, INK, Range, axis, literal, margins

PADDING = 0.05
PANEL_PITCH = 1.08


@dataclass(frozen=True)
class Bounds:
    """The box around the ordinary rows. Rows outside it are drawn on its edge."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, coordinates: np.ndarray, wild: np.ndarray) -> "Bounds":
        columns = [column if wild.all() or not wild.any() else column[~wild] for column in coordinates.T]
        low, high = (np.array([end(column) for column in columns]) for end in (np.min, np.max))
        room = np.where(high > low, (high - low) * PADDING / 2, 0.5)
        return cls(low - room, high + room)

    def shares(self, coordinates: np.ndarray) -> np.ndarray:
        return np.clip((coordinates - self.low) / (self.high - self.low), 0, 1)

    def range(self, output: int) -> Range:
        room = (self.high[output] - self.low[output]) * PADDING / 2
        return float(self.low[output] - room), float(self.high[output] + room)


@dataclass(frozen=True)
class Plane:
    """`place(coordinates, ids)` gives each row's x and y, `copies` times over. `key` names these axes."""

    key: str
    place: Callable[[np.ndarray, np.ndarray], np.ndarray]
    x: Range
    y: Range
    layout: dict[str, Any] = field(default_factory=dict)
    copies: int = 1


def shown_outputs(display: Display, n_outputs: int) -> list[int]:
    """The outputs that the display's layout shows, falling back on the first ones where it names others."""
    if display.layout == "matrix" and n_outputs > 2:
        return list(range(n_outputs))
    wanted = [display.across, display.up, display.depth][: 3 if display.layout == "3d" else 2][:n_outputs]
    valid = [output for output in dict.fromkeys(wanted) if output < n_outputs]
    return (valid + [output for output in range(n_outputs) if output not in valid])[: len(wanted)]


def plane_for(display: Display, coordinates: np.ndarray, wild: np.ndarray, names: Sequence[str]) -> Plane:
    bounds = Bounds.around(coordinates, wild)
    outputs = shown_outputs(display, len(names))
    if len(outputs) == 1:
        return strip(bounds, coordinates, names[0])
    if len(outputs) == 2:
        return pair(bounds, outputs, names)
    if display.layout == "matrix":
        return matrix(bounds, names)
    return cube(bounds, outputs, names, display.turn, display.tilt)


def pair(bounds: Bounds, outputs: list[int], names: Sequence[str]) -> Plane:
    across, up = outputs
    return Plane(
        f"{names[across]} | {names[up]}"[:400],
        lambda coordinates, _: np.clip(coordinates[:, outputs], bounds.low[outputs], bounds.high[outputs]),
        bounds.range(across),
        bounds.range(up),
        {"xaxis": axis(names[across]), "yaxis": axis(names[up])},
    )


def strip(bounds: Bounds, coordinates: np.ndarray, name: str) -> Plane:
    """One output: the rows are piled up under their own density, so its shape shows."""
    counts, edges = np.histogram(bounds.shares(coordinates), bins=120, range=(0, 1))
    density = gaussian_filter1d(counts.astype(float), max(1.0, 25 * len(coordinates) ** -0.3), mode="constant")

    def place(coordinates: np.ndarray, ids: np.ndarray) -> np.ndarray:
        height = np.interp(bounds.shares(coordinates)[:, 0], (edges[1:] + edges[:-1]) / 2, density / density.max())
        evenly_spread = ids * 0.6180339887498949 % 1
        return np.column_stack([np.clip(coordinates, bounds.low, bounds.high), height * evenly_spread])

    layout = {"xaxis": axis(name), "yaxis": axis("Rows, piled up", showticklabels=False, ticks="")}
    return Plane(name[:400], place, bounds.range(0), (-0.02, 1.05), layout)


def matrix(bounds: Bounds, names: Sequence[str]) -> Plane:
    last = len(names) - 1
    panels = list(combinations(range(len(names)), 2))
    corners = PANEL_PITCH * np.array([(across, last - up) for across, up in panels])

    def place(coordinates: np.ndarray, _: np.ndarray) -> np.ndarray:
        shares = bounds.shares(coordinates).astype(np.float32)
        return np.concatenate([shares[:, panel] + corner for panel, corner in zip(panels, corners, strict=True)])

    frames = [
        {"type": "rect", "x0": x, "x1": x + 1, "y0": y, "y1": y + 1, "line": {"color": GREY, "width": 1}}
        for x, y in corners.tolist()
    ]
    middles = (PANEL_PITCH * np.arange(last) + 0.5).tolist()
    titles = {"tickvals": middles, "ticks": "", "showline": False}
    layout = {
        "xaxis": {**titles, "ticktext": [literal(name) for name in names[:-1]]},
        "yaxis": {**titles, "ticktext": [literal(name) for name in names[:0:-1]], "tickangle": -90},
        "shapes": frames,
    }
    reach = (-0.02, PANEL_PITCH * last - 0.05)
    return Plane(f"matrix of {len(names)}", place, reach, reach, layout, len(panels))


def cube(bounds: Bounds, outputs: list[int], names: Sequence[str], turn: float, tilt: float) -> Plane:
    """Three outputs in parallel projection, turned about the upright one and tilted towards the viewer."""
    turn, tilt = np.radians([turn, tilt])
    camera = np.array(
        [
            [np.cos(turn), -np.sin(turn) * np.sin(tilt)],
            [0, np.cos(tilt)],
            [np.sin(turn), np.cos(turn) * np.sin(tilt)],
        ]
    )

    def seen(shares: Any) -> np.ndarray:
        return (np.asarray(shares) - 0.5) @ camera

    corners = np.array(list(product((0, 1), repeat=3)))
    edges = [seen([a, b]) for a, b in combinations(corners, 2) if np.abs(a - b).sum() == 1]
    path = "".join("M{:.4f},{:.4f}L{:.4f},{:.4f}".format(*edge.ravel()) for edge in edges)
    labels = [
        {
            "x": x,
            "y": y,
            "text": literal(names[output]),
            "showarrow": False,
            "font": {"color": INK},
            "bgcolor": "#ffffffcc",
        }
        for output, (x, y) in zip(outputs, seen(0.62 * np.eye(3) - 0.1).tolist(), strict=True)
    ]
    layout = {
        "xaxis": HIDDEN_AXIS,
        "yaxis": {**HIDDEN_AXIS, "scaleanchor": "x"},
        "shapes": [{"type": "path", "path": path, "line": {"color": GREY, "width": 1}, "layer": "below"}],
        "annotations": labels,
        "margin": margins(8),
    }
    reach = (-0.88, 0.88)
    return Plane("cube", lambda points, _: seen(bounds.shares(points)[:, outputs]), reach, reach, layout)
