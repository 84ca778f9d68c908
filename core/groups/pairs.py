"""From gaps between two sets of rows to gaps among many."""

from itertools import combinations

import numpy as np

from core.groups.gaps import AMPLE, Lines

MOST_REMEMBERED = 5_000

Join = tuple[int, int]
"""A code, and the code whose rows it takes over."""


class Pairs:
    """The partings between sets of rows of `lines`, each tested once."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self._known: dict[frozenset[int], float] = {}

    def parting(self, a: np.ndarray, b: np.ndarray) -> float:
        if not len(a) or not len(b):
            return 0.0
        key = frozenset((hash(a.tobytes()), hash(b.tobytes())))
        if (strength := self._known.get(key)) is None:
            if len(self._known) > MOST_REMEMBERED:
                self._known = {}
            strength = self._known[key] = self.lines.parting(*((a, b) if a[0] < b[0] else (b, a)))
        return strength

    def apart(self, own: np.ndarray, others: list[np.ndarray]) -> float:
        """How strongly a set is parted from all the others: at once, or from each."""
        if not len(own) or not others:
            return 0.0
        at_once, weakest = self.from_the_rest(own), AMPLE
        for other in sorted(others, key=lambda other: np.linalg.norm(self._centre(own) - self._centre(other))):
            if weakest <= at_once:
                break
            weakest = min(weakest, self.parting(own, other))
        return max(at_once, weakest)

    def joins(self, codes: np.ndarray, least: float, n_groups: int) -> list[Join]:
        """The joins, nearest groups first, after which all are parted by at least `least`. −1 is no group."""
        sets = {code: np.flatnonzero(codes == code) for code in range(n_groups)}
        sets = {code: rows for code, rows in sets.items() if len(rows)}
        centres, joins = {code: self._centre(rows) for code, rows in sets.items()}, list[Join]()
        while True:
            for a, b in sorted(
                combinations(sets, 2), key=lambda two: np.linalg.norm(centres[two[0]] - centres[two[1]])
            ):
                if (
                    all(self.from_the_rest(sets[code]) < least for code in (a, b))
                    and self.parting(sets[a], sets[b]) < least
                ):
                    break
            else:
                return joins
            joins.append((a, b))
            sets[a] = np.union1d(sets[a], sets.pop(b))
            centres[a] = self._centre(sets[a])

    def strongest(self, codes: np.ndarray, least: float) -> float:
        """The strength of the best-parted group, before or after those parted by less than `least` are joined."""
        best = 0.0
        for each in (codes, after_joins(codes, self.joins(codes, least, codes.max() + 1))):
            sets = [np.flatnonzero(each == code) for code in np.unique(each)]
            for own in sets:
                if best < AMPLE:
                    best = max(best, self.apart(own, [other for other in sets if other is not own]))
        return best

    def from_the_rest(self, own: np.ndarray) -> float:
        return self.parting(own, np.delete(np.arange(len(self.lines.rows)), own))

    def _centre(self, rows: np.ndarray) -> np.ndarray:
        return self.lines.scores[rows[:: 1 + len(rows) // 200]].mean(axis=0)


def after_joins(codes: np.ndarray, joins: list[Join]) -> np.ndarray:
    renamed = np.append(np.arange(codes.max() + 1), -1)
    for kept, gone in joins:
        renamed[renamed == gone] = kept
    return renamed[codes]
