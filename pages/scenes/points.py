"""A cloud of rows as the layers that the browser paints."""

import numpy as np

from core.project.cloud import Cloud
from core.project.memory import derived
from core.sampling import sample_rows
from pages.figures.layers import Layer, Packed, Part, packed, shape_of
from pages.figures.looks import Looks, Marking

MOST_DRAWN = 100_000
"""Of more rows, this many are sent to the browser once, to move; the others fill in when the picture is at rest."""

FINEST_CELLS = 120_000


def point_layer(cloud: Cloud, marking: Marking, twins: np.ndarray, shape: Layer, counted: bool) -> Layer:
    """`shape` places its sample of MOST_DRAWN. Heaps in a cloud that is itself a sample are not `counted`."""
    ids, looks = Part(_ids, cloud.sample(MOST_DRAWN)), Part(_drawn_looks, cloud, marking, twins, counted)
    return {"kind": "points", "name": ids.key, **shape, "ids": ids, "looks": looks}


def filling_layer(
    cloud: Cloud, marking: Marking, twins: np.ndarray, coordinates: np.ndarray, shares: list[np.ndarray]
) -> Layer:
    """Rows outside the sample, so that no row is without a marker of its class on it or right beside it.

    Each of `shares` gives the rows' places, from 0 to 1 within the frame, along outputs that are seen together.
    """
    looks = _looks(cloud, marking, twins)
    drawn = sample_rows(len(cloud.ids), MOST_DRAWN)
    kinds = np.zeros(len(cloud.ids), np.int32) if marking.colouring.span else marking.colouring.indexes
    wanted = np.zeros(len(cloud.ids), bool)
    for places in shares:
        side = round((FINEST_CELLS / len(shares)) ** (1 / places.shape[1]))
        steps = (places * side + 1).clip(0, side + 1).astype(np.int32)
        in_view = ((steps > 0) & (steps <= side)).all(axis=1)
        cells = np.ravel_multi_index(tuple(steps.T), (side + 2,) * steps.shape[1]) * (kinds.max() + 1) + kinds
        keeper = np.full(cells.max() + 1, -1, np.int32)
        for rows in np.flatnonzero(looks.count), drawn[looks.count[drawn] > 0]:
            keeper[cells[rows]] = rows
        wanted[keeper[keeper >= 0]] = True
        if np.count_nonzero(in_view) <= MOST_DRAWN:
            wanted |= in_view
    wanted[drawn] = False
    rows = np.flatnonzero(wanted)
    return {
        "kind": "points",
        **shape_of(coordinates[rows]),
        "ids": packed(cloud.ids[rows], "i4"),
        "looks": looks.of(rows),
    }


def _ids(cloud: Cloud) -> Packed:
    return packed(cloud.ids, "i4")


@derived()
def _looks(cloud: Cloud, marking: Marking, twins: np.ndarray) -> Looks:
    return Looks(marking, twins, sample_rows(len(cloud.ids), MOST_DRAWN))


def _drawn_looks(cloud: Cloud, marking: Marking, twins: np.ndarray, counted: bool) -> dict[str, object]:
    return _looks(cloud, marking, twins).of(sample_rows(len(cloud.ids), MOST_DRAWN), counted)
