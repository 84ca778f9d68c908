"""More rows than can be drawn one by one: an image of all of them, and the few that deserve a marker."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image, ImageColor
from scipy.ndimage import uniform_filter

from core.sampling import sample_rows
from pages.figures.colouring import Colouring
from pages.figures.theme import Range

SCREEN_PIXELS = (720, 540)
DOT_PIXELS = 3
NEIGHBOURHOODS = (120, 90)
MOST_MARKED = 4000
RARE_SHARE = 0.02
UNSELECTED_WEIGHT = 0.02


def _cells(xy: np.ndarray, x: Range, y: Range, shape: tuple[int, int]) -> np.ndarray:
    """Each point's pixel, counted row by row from the top left."""
    across = ((xy[:, 0] - x[0]) * (shape[0] / (x[1] - x[0]))).astype(np.int32).clip(0, shape[0] - 1)
    down = ((y[1] - xy[:, 1]) * (shape[1] / (y[1] - y[0]))).astype(np.int32).clip(0, shape[1] - 1)
    return down * shape[0] + across


def conspicuous(xy: np.ndarray, colouring: Colouring, x: Range, y: Range) -> np.ndarray:
    """Positions of the isolated points and those of rare classes, which an image would swallow."""
    cells = _cells(xy, x, y, NEIGHBOURHOODS)
    isolated = np.flatnonzero(np.bincount(cells)[cells] <= 2)
    marked = [isolated[sample_rows(len(isolated), MOST_MARKED)]]
    if not colouring.span:
        codes, counts = colouring.indexes, colouring.counts()
        rare = np.flatnonzero((counts > 0) & (counts <= RARE_SHARE * len(xy)))
        for code in rare:
            members = np.flatnonzero(codes == code)
            marked.append(members[sample_rows(len(members), MOST_MARKED // len(rare))])
    return np.unique(np.concatenate(marked))


def density_image(
    xy: np.ndarray, colouring: Colouring, selected: np.ndarray | None, x: Range, y: Range, sharpness: int
) -> dict[str, Any]:
    """A layout image: each pixel has the mean colour of the rows on it, and is deeper the more they are."""
    width, height = (sharpness * side for side in SCREEN_PIXELS)
    cells = _cells(xy, x, y, (width, height))

    def spread(weights: np.ndarray | None) -> np.ndarray:
        sums = np.bincount(cells, weights, width * height).astype(np.float32).reshape(height, width)
        return uniform_filter(sums, DOT_PIXELS * sharpness, mode="constant") * (DOT_PIXELS * sharpness) ** 2

    count = spread(None)
    weights = np.ones(len(xy)) if selected is None else np.where(selected, 1, UNSELECTED_WEIGHT)
    weight = count if selected is None else spread(weights)
    covered = count > 0.5
    palette = np.array([ImageColor.getrgb(style.colour) for style in colouring.styles], float)
    pixels = np.zeros((height, width, 4), np.uint8)
    crowding = np.log(count[covered].clip(1)) / np.log(max(count.max(), 2))
    for channel, levels in enumerate(palette.T):
        mean = spread(levels[colouring.codes] * weights)[covered] / np.maximum(weight[covered], 1e-3)
        pixels[covered, channel] = (mean * (1 - 0.4 * crowding**2)).clip(0, 255)
    emphasis = np.where(weight[covered] > 2 * UNSELECTED_WEIGHT * count[covered], 1, 0.18)
    pixels[covered, 3] = 255 * (0.65 + crowding).clip(0, 1) * emphasis

    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "png", compress_level=1)
    return {
        "source": "data:image/png;base64," + base64.b64encode(png.getvalue()).decode(),
        **{"xref": "x", "yref": "y", "x": x[0], "y": y[1], "sizex": x[1] - x[0], "sizey": y[1] - y[0]},
        **{"sizing": "stretch", "layer": "below"},
    }
