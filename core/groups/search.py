"""The best split of a sample of rows, with every real gap that the search came across."""

import numpy as np

from core.groups.evidence import FEWEST_TO_DENY, REAL
from core.groups.gaps import Lines, halves, principal_axes
from core.groups.pairs import Pairs, after_joins
from core.groups.pictures import different
from core.groups.splits import (
    FEWEST_ISOLATED,
    compact,
    isolated_sets,
    merit,
    partitions,
    sharpest_cuts,
    sphered,
)
from core.progress import Progress

MOST_GROUPS = 40
COMPONENTS = 20
FURTHEST = 3.0
HINT = 1e-9
CRUMB = 0.2


def best_split(lines: Lines, rng: np.random.Generator, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """A code for each of the rows, and axes (axes × columns) that span the ways in which the groups differ."""
    axes = principal_axes(lines.standard[lines.tame], COMPONENTS)
    scores = _reined_in((lines.standard @ axes.T).astype(np.float64))
    if len(scores) < 2 * FEWEST_ISOLATED or not np.ptp(scores):
        return np.zeros(len(scores), np.int64), axes
    white, pairs = sphered(scores), Pairs(lines)
    tried = sorted(partitions(scores, rng), key=lambda codes: -merit(white, codes))
    progress(0.4)
    codes = tried[0]
    strength = pairs.strongest(codes, REAL)
    cuts = [*isolated_sets(scores, ISOLATED), *sharpest_cuts(lines.columns, 2)]
    if strength < REAL:
        few = [codes for codes in tried if codes.max() < 4]
        cuts += different([codes == code for codes in few for code in range(codes.max() + 1)])[:SECOND_CHANCES]
    for inside in different(cuts):
        own, rest = np.flatnonzero(inside), np.flatnonzero(~inside)
        cut = _cut(codes, inside)
        if cut.max() == codes.max() and strength >= REAL and np.mean(cut != codes) < 0.01:
            continue
        parting = pairs.parting(own, rest)
        if parting >= (REAL if len(own) >= FEWEST_TO_DENY else HINT):
            # Slices of a table that has a gap elsewhere are of no interest.
            codes = inside.astype(np.int64) if strength < REAL <= parting and REPLACE else cut
            strength = max(strength, parting)
            axes = np.vstack([axes, lines.gap(own, rest).direction])
    progress(0.6)
    codes = _with_subgroups(codes, scores, pairs)
    if strength >= REAL:
        codes = compact(after_joins(codes, pairs.joins(codes, HINT, codes.max() + 1)))
    return codes, axes


ISOLATED = 6
SECOND_CHANCES = 12
REPLACE = False


def _reined_in(scores: np.ndarray) -> np.ndarray:
    """Far-out rows are drawn in along their own direction, so that they do not take up a group each."""
    centred = scores - np.median(scores, axis=0)
    distances = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred * np.minimum(1, FURTHEST * np.quantile(distances, 0.95) / np.maximum(distances, 1e-30))


def _cut(codes: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The groups, cut along the set's edge. The crumbs that this leaves on a side go together."""
    pieces = 2 * codes + inside
    sizes = np.bincount(pieces, minlength=2 * codes.max() + 2)
    is_crumb = sizes < CRUMB * np.repeat(np.bincount(codes), 2)
    for side in (0, 1):
        own = np.arange(side, len(sizes), 2)
        crumbs, whole = own[is_crumb[own]], own[~is_crumb[own]]
        if len(whole) and sizes[crumbs].sum() < CRUMB * sizes[whole].sum():
            # Too few to stand alone: they stay where they were.
            pieces = np.where(np.isin(pieces, crumbs), pieces ^ 1, pieces)
        elif len(crumbs):
            pieces[np.isin(pieces, crumbs)] = crumbs[0]
    return compact(pieces)


def _with_subgroups(codes: np.ndarray, scores: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Every group is cut again for as long as a real gap is found in it."""
    codes, waiting = codes.copy(), list(range(codes.max() + 1))
    while waiting and codes.max() + 1 < MOST_GROUPS:
        code = waiting.pop(0)
        rows = np.flatnonzero(codes == code)
        if len(rows) < 2 * FEWEST_ISOLATED:
            continue
        for inside in different([*isolated_sets(scores[rows], 1), halves(scores[rows])]):
            if pairs.parting(rows[inside], rows[~inside]) >= REAL:
                codes[rows[inside]] = codes.max() + 1
                waiting += [code, codes.max()]
                break
    return codes
