"""The best split of a sample of rows, with every real gap that the search came across."""

from collections.abc import Iterator

import numpy as np

from core.groups.evidence import FEWEST_TO_DENY
from core.groups.gaps import AMPLE, REAL, best_line
from core.groups.pairs import Pairs, after_joins
from core.groups.partitions import compact, halves, merit, partitions, sphered, without_strays
from core.groups.sample import Sample, principal_axes
from core.groups.standouts import FEWEST_ISOLATED, different, isolated_sets, sharpest_cuts, with_distinct_sets
from core.progress import Progress

MOST_GROUPS = 40
COMPONENTS = 20
FURTHEST = 3.0
ISOLATED = 6
SECOND_CHANCES = 12
CRUMB = 0.2
HINT = 1e-9
"""Any strength at all: a valley deeper than its price, though maybe not by enough."""


def best_split(sample: Sample, rng: np.random.Generator, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """A code for each of the rows, and axes (axes × columns) that span the ways in which the groups differ."""
    axes = principal_axes(sample.standard[sample.tame], COMPONENTS)
    scores = _reined_in((sample.standard @ axes.T).astype(np.float64))
    if len(scores) < 2 * FEWEST_ISOLATED or not np.ptp(scores):
        return compact(halves(scores)), axes
    white, pairs = sphered(scores), Pairs(sample)
    splits = (without_strays(scores, codes) for codes in partitions(scores, rng))
    tried = sorted(splits, key=lambda codes: -merit(white, codes))
    progress(0.4)

    codes, is_real = tried[0], pairs.strongest(tried[0]) >= REAL
    cuts = [*isolated_sets(scores, ISOLATED), *sharpest_cuts(sample.columns, 2)]
    for inside in different(cuts if is_real else [*cuts, *_second_chances(white, tried, rng)]):
        own, rest = np.flatnonzero(inside), np.flatnonzero(~inside)
        if pairs.parting(own, rest) >= REAL:
            codes, is_real = _cut(codes, inside), True
            axes = np.vstack([axes, best_line(sample, own, rest).direction])
    progress(0.6)

    codes = _with_subgroups(codes, scores, pairs)
    if is_real:
        codes = _without_needless_cuts(codes, pairs)
    return with_distinct_sets(scores, codes), axes


def _second_chances(white: np.ndarray, tried: list[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Further sets to test where the best split has no gap."""
    for width in (2, 3, 4, 6):
        leading = white[:, :width]
        yield from sharpest_cuts(leading @ rng.normal(size=(leading.shape[1], 100)), 1)
    coarse = [codes == code for codes in tried if codes.max() < 4 for code in range(codes.max() + 1)]
    yield from different(coarse)[:SECOND_CHANCES]


def _without_needless_cuts(codes: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Gaussians slice a curved or lopsided group. Slices are joined if the groups left are real beyond doubt.

    Otherwise they may be classes that overlap, and only the smallest are joined.
    """
    joined = compact(after_joins(codes, pairs.joins(codes, HINT)))
    sets = [np.flatnonzero(joined == code) for code in range(joined.max() + 1)]
    if (
        len(sets) > 1
        and min(map(len, sets)) >= FEWEST_TO_DENY
        and all(pairs.from_the_rest(rows) >= AMPLE for rows in sets)
    ):
        return joined
    return compact(after_joins(codes, pairs.joins(codes, HINT, only_small=FEWEST_TO_DENY)))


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
