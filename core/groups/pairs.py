"""From gaps between two sets of rows to gaps among many."""

from itertools import combinations

import numpy as np

from core.groups.bends import is_bend
from core.groups.gaps import AMPLE, REAL, UNPARTED, parting
from core.groups.sample import Sample

MOST_REMEMBERED = 5_000
NEAR = 0.8  # of the table's radius
SURE = float(-np.log(0.001))
FEW_FOR_A_BEND = 40
"""A bend thins a line only so much: it takes a set of more rows than this to make the evidence ample."""

Join = tuple[int, int]
"""A code, and the code whose rows it takes over."""


class Pairs:
    """The partings between sets of rows of `sample`, each tested once."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._known: dict[frozenset[int], float] = {}

    def parting(self, a: np.ndarray, b: np.ndarray) -> float:
        if not len(a) or not len(b):
            return 0.0
        key = frozenset((hash(a.tobytes()), hash(b.tobytes())))
        if (strength := self._known.get(key)) is None:
            if len(self._known) > MOST_REMEMBERED:
                self._known = {}
            strength = self._known[key] = self._unless_bend(*((a, b) if a[0] < b[0] else (b, a)))
        return strength

    def _unless_bend(self, a: np.ndarray, b: np.ndarray) -> float:
        strength, strays = parting(self.sample, a, b)
        if strength <= 0 or (strength >= AMPLE and min(len(a), len(b)) <= FEW_FOR_A_BEND):
            return strength
        return 0.0 if is_bend(self.sample.scores, a, b, strays) else strength

    def apart(self, own: np.ndarray, others: list[np.ndarray]) -> float:
        """How strongly a set is parted from all the others: at once, or from each."""
        if not len(own) or not others:
            return 0.0
        at_once, weakest = self.from_the_rest(own), AMPLE
        for other in sorted(others, key=lambda other: np.linalg.norm(self._centre(own) - self._centre(other))):
            if weakest <= at_once:
                break
            weakest = min(weakest, self.parting(own, other))
        # Two short slices of a curve look straight, so a doubtful gap is also unrolled with all the others at once.
        if at_once < weakest < SURE and is_bend(self.sample.scores, own, np.concatenate(others), UNPARTED.strays):
            return at_once
        return max(at_once, weakest)

    def joins(self, codes: np.ndarray, least: float = REAL, only_small: int | None = None) -> list[Join]:
        """The joins, nearest groups first, after which all are parted by at least `least`. −1 is no group.

        `only_small` allows only joins of near groups of which one has fewer rows than that.
        """
        sets = {int(code): np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])}
        centres, joins = {code: self._centre(rows) for code, rows in sets.items()}, list[Join]()

        apart = {
            code
            for code, own in sets.items()
            if self.apart(own, [rows for rows in sets.values() if rows is not own]) >= least
        }

        near = NEAR * np.sqrt(self.sample.scores[self.sample.tame].var(axis=0).sum())

        def belong_together(a: int, b: int) -> bool:
            if a in apart or b in apart:
                return False
            if only_small and (
                min(len(sets[a]), len(sets[b])) >= only_small or np.linalg.norm(centres[a] - centres[b]) > near
            ):
                return False
            return (
                all(self.from_the_rest(sets[code]) < least for code in (a, b))
                and self.parting(sets[a], sets[b]) < least
            )

        while True:
            by_distance = sorted(
                combinations(sets, 2), key=lambda two: np.linalg.norm(centres[two[0]] - centres[two[1]])
            )
            join = next(((a, b) for a, b in by_distance if belong_together(a, b)), None)
            if join is None:
                return joins
            joins.append(join)
            sets[join[0]] = np.union1d(sets[join[0]], sets.pop(join[1]))
            centres[join[0]] = self._centre(sets[join[0]])

    def strongest(self, codes: np.ndarray) -> float:
        """The strength of the best-parted group, as they are or with the slices joined."""
        best = self._best_parted(codes)
        return best if best >= AMPLE else max(best, self._best_parted(after_joins(codes, self.joins(codes))))

    def _best_parted(self, codes: np.ndarray) -> float:
        best, sets = 0.0, [np.flatnonzero(codes == code) for code in np.unique(codes)]
        for own in sets:
            if best < AMPLE:
                best = max(best, self.apart(own, [other for other in sets if other is not own]))
        return best

    def from_the_rest(self, own: np.ndarray) -> float:
        return self.parting(own, np.delete(np.arange(len(self.sample.rows)), own))

    def _centre(self, rows: np.ndarray) -> np.ndarray:
        return self.sample.scores[rows[:: 1 + len(rows) // 200]].mean(axis=0)


def after_joins(codes: np.ndarray, joins: list[Join]) -> np.ndarray:
    renamed = np.append(np.arange(codes.max() + 1), -1)
    for kept, gone in joins:
        renamed[renamed == gone] = kept
    return renamed[codes]


def largest_first(codes: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 by falling size. −1 stays."""
    order = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")
    return np.append(np.argsort(order), -1)[codes]
