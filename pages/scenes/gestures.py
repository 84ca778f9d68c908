"""An outline drawn on a figure, or a click, and the points that it means."""

from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw
from pydantic import Field, FiniteFloat

from core.errors import InputError
from core.project.state import Range
from core.project.table_state import Model

STENCIL_PIXELS = 2048

Point = tuple[FiniteFloat, FiniteFloat]


class Box(Model):
    x: Range
    y: Range


class Panel(Model):
    """The map from outputs onto the plane, as the browser had it, and the part of the plane that was in view."""

    matrix: Annotated[list[Point], Field(max_length=20)]
    box: Box


class Gesture(Model):
    """An `outline` or a clicked `point` on the `picture` that a `figure` was. `add` keeps the earlier selection."""

    figure: str
    picture: str
    panels: Annotated[list[Panel], Field(max_length=50)]
    outline: Annotated[list[Point], Field(min_length=3, max_length=20_000)] | None = None
    point: Point | None = None
    add: bool = False

    def takes(self, coordinates: np.ndarray, edge_marked: bool = True) -> np.ndarray:
        """For each point, whether it is meant. One beyond the frame counts only where it is marked on the edge."""
        taken = np.zeros(len(coordinates), bool)
        if self.point:
            taken[np.argmin(np.square(coordinates[:, :2] - self.point).sum(axis=1))] = True
        for panel in self.panels if self.outline else ():
            if len(panel.matrix) != coordinates.shape[1] + 1:
                raise InputError("The picture had changed, so nothing was selected.")
            low, high = np.sort([panel.box.x, panel.box.y], axis=1).T
            xy = coordinates @ panel.matrix[:-1] + panel.matrix[-1]
            inset = (high - low) / 100
            beyond = ((xy < low) | (xy > high)).any(axis=1)
            xy[beyond] = xy[beyond].clip(low + inset, high - inset) if edge_marked else np.nan
            taken |= _within(xy, np.array(self.outline))
        return taken


def _within(xy: np.ndarray, outline: np.ndarray) -> np.ndarray:
    low, high = outline.min(axis=0), outline.max(axis=0)
    if not (low < high).all():
        return np.zeros(len(xy), bool)
    per_unit = (STENCIL_PIXELS - 1) / (high - low)
    stencil = Image.new("1", (STENCIL_PIXELS, STENCIL_PIXELS))
    ImageDraw.Draw(stencil).polygon(((outline - low) * per_unit).ravel().tolist(), fill=1)
    inside = (xy[:, 0] >= low[0]) & (xy[:, 0] <= high[0]) & (xy[:, 1] >= low[1]) & (xy[:, 1] <= high[1])
    across, down = ((xy[inside] - low) * per_unit).astype(int).clip(0, STENCIL_PIXELS - 1).T
    inside[inside] = np.asarray(stencil)[down, across]
    return inside
