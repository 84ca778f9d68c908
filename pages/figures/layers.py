"""What the browser paints on a canvas, and how it gets there. assets/geometry.js declares the same shapes."""

import base64
from collections.abc import Callable, Collection
from typing import Any, ParamSpec

import numpy as np
import orjson

from core.project.memory import fingerprint

Layer = dict[str, Any]
Packed = dict[str, str]
Inputs = ParamSpec("Inputs")

LARGEST = 1e30  # products of it still fit the browser's numbers, and it fits a float32


class Part:
    """What a function makes of its inputs. It is built and sent only to a browser that does not hold it yet."""

    def __init__(self, build: Callable[Inputs, object], *inputs: Inputs.args, **named: Inputs.kwargs) -> None:
        self.key = fingerprint(build.__module__, build.__qualname__, inputs, named)
        self.build = lambda: build(*inputs, **named)


def to_json(content: object, held: Collection[str] = ()) -> str:
    """`held` are the keys of the parts that the browser holds."""
    sent = set(held)

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray):
            return value.tolist()
        if not isinstance(value, Part):
            raise TypeError(type(value))
        if value.key in sent:
            return {"part": value.key}
        sent.add(value.key)
        return {"part": value.key, "value": value.build()}

    return orjson.dumps(content, plain, orjson.OPT_SERIALIZE_NUMPY).decode()


def packed(values: np.ndarray, dtype: str = "f4") -> Packed:
    values = np.clip(values, -LARGEST, LARGEST) if dtype == "f4" else values
    return {"dtype": dtype, "bdata": base64.b64encode(np.asarray(values, f"<{dtype}").tobytes()).decode()}


def shape_of(points: np.ndarray) -> Layer:
    """Points (count × outputs) as a layer holds them: around their middle, which keeps a float32 precise."""
    known = points[np.isfinite(points[:, 0])][:99]
    middle = np.median(known, axis=0) if len(known) else np.zeros(points.shape[1])
    return {"columns": [packed(column) for column in (points - middle).T], "basis": [*np.eye(len(middle)), middle]}


def outlines(shapes: np.ndarray) -> Layer:
    """Separate lines (lines × corners × outputs) as the shape of one layer."""
    gaps = np.full((len(shapes), 1, shapes.shape[2]), np.nan)
    return shape_of(np.concatenate([shapes, gaps], axis=1).reshape(-1, shapes.shape[2]))


def lines(shapes: np.ndarray, colour: str, width: float, **more: object) -> Layer:
    return {"kind": "lines", **outlines(shapes), "colour": colour, "width": width, **more}


def polygons(shapes: np.ndarray, fill: str | None, edge: dict[str, Any] | None = None) -> Layer:
    """`edge` gives their outline's `color` and `width`."""
    edge = edge or {"color": fill, "width": 0}
    return lines(np.concatenate([shapes, shapes[:, :1]], axis=1), edge["color"], edge["width"], fill=fill)
