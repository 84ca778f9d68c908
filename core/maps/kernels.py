"""The compiled loops of every map. They share a file because numba's cache watches only a kernel's own.

A map is held in tiles of `WIDTH` units that lie close together on the lattice (see `tiles.py`):
`weights` is tiles × columns × WIDTH, and `places` is tiles × (X, Y, SLOT, HANDICAP) × WIDTH.
A unit's slot is its tile times `WIDTH` plus its lane. The handicap keeps empty lanes from winning.
"""

import numba
import numpy as np
from numba import boolean, float32, int64

from core.compiled import VECTOR_MATHS, kernel, read
from core.influence import WORKING_SPREAD, look_up
from core.maps.lanes import WIDTH, any_less, filled, if_less, load, lowest, prefetch, root, store

X, Y, SLOT, HANDICAP = range(4)

TOWARDS_ROW, SHARED_RESIDUAL, SHARED_INFLUENCE, EVENLY_SPACED = range(4)
"""The update rules: SOM's, SIM's, SIM's through an influence function, and ViSOM's."""

REACH = 3.0
"""Units more than this many radii from the winner, where h is below 0.012, are not moved."""

NEVER = 1e38
"""A score that cannot win."""

TILES, FIXED_TILES = float32[:, :, ::1], read(float32, 3)
ROWS, NUMBERS, INDICES = read(float32, 2), read(float32, 1), read(int64, 1)

_inlined = numba.njit(forceinline=True, fastmath=VECTOR_MATHS, error_model="numpy")


@_inlined
def _tally(score: np.ndarray, w: np.ndarray, x: float, by_activation: bool) -> np.ndarray:
    """Add one column to a score: the squared distance, or minus the activation. The lowest score wins."""
    return score - w * x if by_activation else score + (w - x) * (w - x)


@_inlined
def _scores(weights: np.ndarray, places: np.ndarray, tile: int, x: np.ndarray, by_activation: bool) -> np.ndarray:
    # Four running sums, so that no addition waits for the one before it.
    a, b, c, d = load(places, tile, HANDICAP), filled(0), filled(0), filled(0)
    fours = len(x) // 4
    for n in range(fours):
        j = 4 * n
        a = _tally(a, load(weights, tile, j), x[j], by_activation)
        b = _tally(b, load(weights, tile, j + 1), x[j + 1], by_activation)
        c = _tally(c, load(weights, tile, j + 2), x[j + 2], by_activation)
        d = _tally(d, load(weights, tile, j + 3), x[j + 3], by_activation)
    for j in range(4 * fours, len(x)):
        a = _tally(a, load(weights, tile, j), x[j], by_activation)
    return (a + b) + (c + d)


@_inlined
def _score_four_rows(
    weights: np.ndarray,
    places: np.ndarray,
    data: np.ndarray,
    first: int,
    by_activation: bool,
    scores: np.ndarray,
) -> None:
    """Fetching weights is what takes the time, so each one fetched serves four rows."""
    last = len(data) - 1
    p, q = data[first], data[min(first + 1, last)]
    r, s = data[min(first + 2, last)], data[min(first + 3, last)]
    for tile in range(len(weights)):
        a = b = c = d = load(places, tile, HANDICAP)
        for j in range(len(p)):
            w = load(weights, tile, j)
            a, b = _tally(a, w, p[j], by_activation), _tally(b, w, q[j], by_activation)
            c, d = _tally(c, w, r[j], by_activation), _tally(d, w, s[j], by_activation)
        store(scores, 0, tile, a)
        store(scores, 1, tile, b)
        store(scores, 2, tile, c)
        store(scores, 3, tile, d)


@_inlined
def _winner(scores: np.ndarray, row: int, places: np.ndarray) -> int:
    best, slots = filled(NEVER), filled(0)
    for tile in range(len(places)):
        score = load(scores, row, tile)
        best, slots = if_less(score, best, score, best), if_less(score, best, load(places, tile, SLOT), slots)
    return int(lowest(if_less(lowest(best), best, NEVER, slots)))


@_inlined
def _of_slot(tiles: np.ndarray, slot: int, j: int) -> float:
    return tiles[np.uint64(slot) // np.uint64(WIDTH), j, np.uint64(slot) % np.uint64(WIDTH)]


@_inlined
def _squared_gaps(places: np.ndarray, tile: int, slot: int) -> np.ndarray:
    across = load(places, tile, X) - _of_slot(places, slot, X)
    down = load(places, tile, Y) - _of_slot(places, slot, Y)
    return across * across + down * down


@_inlined
def _neighbourhood(squared_gaps: np.ndarray, radius: float, reach: float) -> np.ndarray:
    """exp(−gap² / 2·radius²) within reach, as the 16th power of a short series."""
    u = squared_gaps * (np.float32(-1 / 32) / (radius * radius))
    square = u * u
    h = (u + 1) + square * ((u * (1 / 6) + 1 / 2) + square * (u * (1 / 120) + 1 / 24))
    for _ in range(4):
        h = h * h
    return if_less(squared_gaps, reach * reach, h, 0)


@_inlined
def _attract(weights: np.ndarray, tile: int, shares: np.ndarray, x: np.ndarray) -> None:
    for j in range(len(x)):
        w = load(weights, tile, j)
        store(weights, tile, j, w + shares * (x[j] - w))


@_inlined
def _shift(weights: np.ndarray, tile: int, shares: np.ndarray, pull: np.ndarray) -> None:
    for j in range(len(pull)):
        store(weights, tile, j, load(weights, tile, j) + shares * pull[j])


@_inlined
def _space_evenly(
    weights: np.ndarray,
    tile: int,
    shares: np.ndarray,
    pull: np.ndarray,
    unit: np.ndarray,
    actual: np.ndarray,
    wanted: np.ndarray,
) -> None:
    """ViSOM's step, given the `actual` and the `wanted` squared distances from the winning `unit`."""
    lateral = shares * if_less(actual, wanted * 4, root(actual / wanted) - 1, 1)
    for j in range(len(pull)):
        w = load(weights, tile, j)
        store(weights, tile, j, w + shares * pull[j] + lateral * (unit[j] - w))


@kernel(TILES, FIXED_TILES, ROWS, INDICES, NUMBERS, NUMBERS, boolean, int64, NUMBERS, float32)
def learn_online(
    weights: np.ndarray,
    places: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    rates: np.ndarray,
    radii: np.ndarray,
    by_activation: bool,
    update: int,
    table: np.ndarray,
    spacing: float,
) -> None:
    """Show the map the given `rows` of `data` one by one, each with its own rate and radius."""
    n_tiles, n_columns, _ = weights.shape
    scores = np.empty((1, n_tiles, WIDTH), np.float32)
    unit, pull = np.empty(n_columns, np.float32), np.empty(n_columns, np.float32)
    for step in range(len(rows)):
        for j in range(0, min(n_columns, 8 * WIDTH), WIDTH):
            prefetch(data, rows[min(step + 4, len(rows) - 1)], j)
        x, radius = data[rows[step]], radii[step]
        for tile in range(n_tiles):
            store(scores, 0, tile, _scores(weights, places, tile, x, by_activation))
        winner = _winner(scores, 0, places)

        if update == SHARED_INFLUENCE:
            for j in range(n_columns):
                residual = (x[j] - _of_slot(weights, winner, j)) * np.float32(WORKING_SPREAD)
                pull[j] = look_up(table, residual) * np.float32(1 / WORKING_SPREAD)
        elif update != TOWARDS_ROW:
            for j in range(n_columns):
                unit[j] = _of_slot(weights, winner, j)
                pull[j] = x[j] - unit[j]

        reach = np.float32(REACH) * radius
        for tile in range(n_tiles):
            gaps = _squared_gaps(places, tile, winner)
            if any_less(gaps, reach * reach):
                shares = _neighbourhood(gaps, radius, reach) * rates[step]
                if update == TOWARDS_ROW:
                    _attract(weights, tile, shares, x)
                elif update == EVENLY_SPACED:
                    actual = _scores(weights, places, tile, unit, False)
                    _space_evenly(weights, tile, shares, pull, unit, actual, gaps * (spacing * spacing))
                else:
                    _shift(weights, tile, shares, pull)


@kernel(TILES, FIXED_TILES, ROWS, INDICES, NUMBERS, float32, float32, boolean)
def spread(
    weights: np.ndarray,
    places: np.ndarray,
    vectors: np.ndarray,
    slots: np.ndarray,
    rates: np.ndarray,
    radius: float,
    reach: float,
    attract: bool,
) -> None:
    """Around each slot in turn, add rate · h of its vector to the units, or move them so far towards it."""
    for i, slot in enumerate(slots):
        for tile in range(len(weights)):
            gaps = _squared_gaps(places, tile, slot)
            if rates[i] != 0 and any_less(gaps, reach * reach):
                shares = _neighbourhood(gaps, radius, reach) * rates[i]
                if attract:
                    _attract(weights, tile, shares, vectors[i])
                else:
                    _shift(weights, tile, shares, vectors[i])


@kernel(FIXED_TILES, FIXED_TILES, ROWS, boolean)
def two_best(
    weights: np.ndarray, places: np.ndarray, data: np.ndarray, by_activation: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's winning slot, its second best, and its distance to the winner."""
    first, second, errors = np.empty(len(data), np.int64), np.empty(len(data), np.int64), np.empty(len(data))
    scores = np.empty((4, len(weights), WIDTH), np.float32)
    for start in range(0, len(data), 4):
        _score_four_rows(weights, places, data, start, by_activation, scores)
        rows = range(start, min(start + 4, len(data)))
        for row in rows:
            first[row] = _winner(scores, row - start, places)
            tile, lane = divmod(first[row], WIDTH)
            if by_activation:
                errors[row] = np.sum((data[row] - weights[tile, :, lane]) ** 2)
            else:
                errors[row] = scores[row - start, tile, lane]
            scores[row - start, tile, lane] = NEVER
        for row in rows:
            second[row] = _winner(scores, row - start, places)
    return first, second, np.sqrt(errors)


@kernel(ROWS, INDICES, int64)
def sums_by_unit(data: np.ndarray, units: np.ndarray, n_units: int) -> np.ndarray:
    sums = np.zeros((n_units, data.shape[1]))
    for i, unit in enumerate(units):
        for j in range(data.shape[1]):
            sums[unit, j] += data[i, j]
    return sums
