"""Whether a gap parts two sets of rows, however hard the sets were searched for.

The sets only suggest a line. The valley on it must then be deeper than the deepest that a search of
such lines finds in one hump, and the more components a line may use, the higher that price.
A gap's strength is what remains: −ln p.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.groups.partitions import few_of, halves
from core.groups.sample import Sample
from core.groups.ties import blur, jumps_between
from core.groups.valley import STRAYS, deepest_valley

COMPONENT_COUNTS = (1, 2, 3, 4, 6, 9, 14, 22, 36, 64)
FEWEST_ROWS = 4
TUBE = 0.9
RIDGE = 1e-3
JUMP_RIDGE = 0.05
"""Spreads a line over columns that agree, since one that leans on a single jump is blurred."""

BASE_PRICE = 3.6
COMPONENT_PRICE = 1.0
ROWS_PER_COMPONENT = 4
"""With this few rows for each component, a search finds any gap it likes: the price is infinite."""

LEVEL = 0.05
REAL = float(-np.log(LEVEL))
AMPLE = float(-np.log(1e-6))
"""No stronger evidence is sought."""

HALVINGS = 4
FEWEST_IN_PIECE = 8


@dataclass(frozen=True)
class Line:
    """`direction` weighs the standardised columns, and gives the rows their `places`. The valley lies at `cut`."""

    direction: np.ndarray
    places: np.ndarray
    depth: float
    cut: float
    price: float

    @property
    def strength(self) -> float:
        return self.depth - self.price


class Parting(NamedTuple):
    strength: float
    strays: np.ndarray  # the rows on the wrong side of the gap


UNPARTED = Parting(0.0, np.empty(0, np.int64))


def parting(sample: Sample, a: np.ndarray, b: np.ndarray, enough: float = AMPLE, halvings: int = HALVINGS) -> Parting:
    """One gap between the sets, or the weakest between their pieces, with a strength from 0 to `enough`.

    Pieces serve where no straight cut does: for a curved set, or one with neighbours on several sides.
    """
    if min(len(a), len(b)) < FEWEST_ROWS:
        return UNPARTED
    straight, scores = _straight_parting(sample, a, b, enough), sample.scores
    if straight.strength >= enough or not halvings:
        return straight
    other, whole = sorted((a, b), key=lambda rows: np.sqrt(len(rows)) * scores[few_of(rows)].var(axis=0).sum())
    second = halves(scores[whole])
    pieces = [each for each in (whole[second], whole[~second]) if len(each) >= min(FEWEST_IN_PIECE, len(whole) / 8)]
    centre, weakest, strays = scores[other].mean(axis=0), enough, UNPARTED.strays
    for piece in sorted(pieces, key=lambda piece: np.linalg.norm(scores[piece].mean(axis=0) - centre)):
        weakest, more = parting(sample, piece, other, weakest, halvings - 1)
        # Counted together, or the rest of a cluster could hide among the pieces a few rows at a time.
        strays = np.union1d(strays, more)
        if weakest <= straight.strength or len(strays) > STRAYS * min(len(a), len(b)):
            return straight
    return Parting(weakest, strays)


def _straight_parting(sample: Sample, a: np.ndarray, b: np.ndarray, enough: float) -> Parting:
    line = best_line(sample, a, b, enough)
    if line.strength <= 0:
        return UNPARTED
    strays = np.r_[a[line.places[a] > line.cut], b[line.places[b] <= line.cut]]
    return Parting(min(line.strength, enough), strays)


def best_line(sample: Sample, a: np.ndarray, b: np.ndarray, enough: float = AMPLE) -> Line:
    """The line with the strongest gap between the sets: one column, or a mix of leading components."""
    in_a, in_b = sample.columns[few_of(a)], sample.columns[few_of(b)]
    apart = in_b.mean(axis=0) - in_a.mean(axis=0)
    jumps = jumps_between(sample.jumps, apart)
    best = _along_column(sample, a, b, apart / (in_a.std(axis=0) + in_b.std(axis=0) + jumps + 1e-12), jumps)
    lines = _through_components(sample, a, b, jumps)
    while best.strength < enough and (line := next(lines, None)):
        best = max(best, line, key=lambda each: each.strength)
    return best


def _along_column(sample: Sample, a: np.ndarray, b: np.ndarray, apart: np.ndarray, jumps: np.ndarray) -> Line:
    """The column in which the sets lie furthest `apart`."""
    best, direction = np.abs(apart).argmax(), np.zeros(len(apart))
    direction[best] = np.sign(apart[best])
    places = sample.columns[:, best] * direction[best] + blur(direction, jumps, 0) * sample.noise
    depth, cut = deepest_valley(np.sort(places), np.sort(places[a]), np.sort(places[b]))
    return Line(direction, places, depth, cut, BASE_PRICE + np.log(len(apart)))


def _through_components(sample: Sample, a: np.ndarray, b: np.ndarray, jumps: np.ndarray) -> Iterator[Line]:
    """Fisher's discriminant in more and more of the leading components."""
    (centre_a, offsets_a), (centre_b, offsets_b) = (_bulk(sample.scores[few_of(rows)]) for rows in (a, b))
    scatter = (offsets_a.T @ offsets_a + offsets_b.T @ offsets_b) / (len(offsets_a) + len(offsets_b))
    jumping = sample.axes[:, jumps > 0] * jumps[jumps > 0]
    scatter += JUMP_RIDGE * jumping @ jumping.T
    scatter += np.diag(RIDGE * np.diag(scatter) + 1e-9 * np.trace(scatter) + 1e-12)
    # Whitening by a triangle keeps the order: its first columns depend on the first components alone.
    whitening = np.linalg.inv(np.linalg.cholesky(scatter)).T
    white, apart = (sample.scores - centre_a) @ whitening, (centre_b - centre_a) @ whitening
    along, squares, done = np.zeros(len(white)), np.zeros(len(white)), 0
    for count in sorted({min(count, len(apart)) for count in COMPONENT_COUNTS}):
        freedom = 1 - ROWS_PER_COMPONENT * count / (len(a) + len(b))
        if freedom <= 0:
            return
        along += white[:, done:count] @ apart[done:count]
        squares += np.einsum("ij,ij->i", white[:, done:count], white[:, done:count])
        done, direction = count, whitening[:count, :count] @ apart[:count] @ sample.axes[:count]
        distance = apart[:count] @ apart[:count]
        places = along + blur(direction, jumps, distance) * sample.noise
        lower, upper = np.sort(places[a]), np.sort(places[b])
        # Rows of neither set count too, or leaving out those between two slices would make a gap.
        counted = places
        if count > 1 and len(a) + len(b) < len(places):
            aside = squares - along**2 / (distance + 1e-30)
            near = aside <= max(np.quantile(aside[few_of(rows)], TUBE) for rows in (a, b))
            near[a] = near[b] = True
            counted = places[near]
        depth, cut = deepest_valley(np.sort(counted), lower, upper)
        yield Line(direction, places, depth, cut, BASE_PRICE + COMPONENT_PRICE * (count - 1) / freedom)


def _bulk(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre of the rows and their offsets from it, without those far outside the others."""
    distances = np.linalg.norm(rows - np.median(rows, axis=0), axis=1)
    rows = rows[distances <= 2 * np.quantile(distances, 0.75)]
    return rows.mean(axis=0), rows - rows.mean(axis=0)
