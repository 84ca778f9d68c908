"""Whether a group is real, however it was made."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from core.groups.gaps import AMPLE, REAL
from core.groups.pairs import Pairs, after_joins, largest_first
from core.groups.pictures import carried_over, cuts_of_picture
from core.groups.sample import Sample, most_rows
from core.text import counted
from core.threads import one_blas_thread
from core.training_set import TrainingSet

THINLY_SAMPLED = 30
MOSTLY = 0.9
BLOCK_CELLS = 500_000
FEWEST_TO_DENY = 15
"""With fewer rows on a side, even a wide gap may go unproved, so its absence says nothing."""


class Verdict(Enum):
    REAL = "real"
    SLICE = "slice"
    TOO_FEW = "too few"


@dataclass(frozen=True)
class Evidence:
    """`p_value` is against one hump of any shape, with the search paid for. It is never below 10⁻⁶."""

    verdict: Verdict
    p_value: float
    sentence: str

    @property
    def is_real(self) -> bool:
        return self.verdict is Verdict.REAL


GROUP_SENTENCES = {
    Verdict.REAL: "A real gap parts this group from its neighbours ({p}).",
    Verdict.SLICE: "This group is a slice of one cloud: no gap beyond chance parts it from its nearest neighbours.",
    Verdict.TOO_FEW: "With {rows} on one side, there are too few to tell whether a real gap parts this group.",
}
VIEW_SENTENCES = {
    Verdict.REAL: "This view shows a real gap ({p}).",
    Verdict.SLICE: "No gap in this view stands out from noise.",
    Verdict.TOO_FEW: "With {rows}, there are too few to tell whether this view shows a real gap.",
}
TABLE_SENTENCES = {
    Verdict.REAL: "These rows fall into groups with a real gap between them ({p}).",
    Verdict.SLICE: "Nothing here stands out from noise: the rows look like one cloud, and any groups are slices of it.",
    Verdict.TOO_FEW: "With {rows}, there are too few to tell whether they fall into groups.",
}


def evidence_of(strength: float, n_rows: int, sentences: dict[Verdict, str], sides: int = 1) -> Evidence:
    """`n_rows` distinct rows stood on the smaller side, or on as many `sides` together."""
    p_value = float(np.exp(-np.clip(strength, 0, AMPLE)))
    enough_rows = n_rows >= sides * FEWEST_TO_DENY
    verdict = Verdict.REAL if strength >= REAL else Verdict.SLICE if enough_rows else Verdict.TOO_FEW
    p_text = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return Evidence(verdict, p_value, sentences[verdict].format(p=p_text, rows=counted(n_rows, "distinct row")))


class GapTest:
    """Judges groups and views of the rows of X. Keep it for as long as X and `training` stay the same.

    Every argument of its methods has an entry for each row of X.
    """

    @one_blas_thread()
    def __init__(self, X: np.ndarray, training: TrainingSet) -> None:
        self.sample = Sample.of(X, training.scaling)
        self.pairs = Pairs(self.sample)
        self._scaling = training.scaling
        self._X: np.ndarray | None = X if len(X) > most_rows(X) else None
        self._close_ups: dict[int, Evidence | None] = {}

    def __getstate__(self) -> dict[str, object]:
        """A stored test keeps what it has found, and leaves the table behind."""
        return vars(self) | {"_X": None}

    def of_group(self, inside: np.ndarray) -> Evidence:
        """For the rows where the mask `inside` holds, against all the others."""
        return self.of_groups(np.where(inside, 0, -1), 1)[0]

    @one_blas_thread()
    def of_groups(self, codes: np.ndarray, n_groups: int | None = None) -> list[Evidence]:
        """For each code from 0 up; −1 is no group. Knowing its neighbours can only help a group."""
        every, codes, n_groups = codes, codes[self.sample.rows], codes.max() + 1 if n_groups is None else n_groups
        sets = {code: np.flatnonzero(codes == code) for code in np.unique(codes)}
        found = []
        for code in range(n_groups):
            own, rest = np.flatnonzero(codes == code), np.flatnonzero(codes != code)
            strength = self.pairs.apart(own, [rows for other, rows in sets.items() if other != code])
            evidence = evidence_of(strength, min(len(own), len(rest)), GROUP_SENTENCES)
            if not evidence.is_real and len(own) < THINLY_SAMPLED:
                evidence = self._close_up(every == code) or evidence
            found.append(evidence)
        return found

    def _close_up(self, inside: np.ndarray) -> Evidence | None:
        """A rare group of a large table is tested among all the rows around it, rather than in a sample."""
        key, X = hash(inside.tobytes()), self._X
        if key not in self._close_ups and X is not None and inside.any():
            centre = np.median(self._scaling.standardise(X[inside]), axis=0)
            blocks = np.array_split(X, 1 + X.size // BLOCK_CELLS)
            distances = np.concatenate(
                [np.square(self._scaling.standardise(each) - centre).sum(axis=1) for each in blocks]
            )
            around = np.sort(np.argpartition(distances, most_rows(X))[: most_rows(X)])
            self._close_ups[key] = None
            if inside[around].sum() >= MOSTLY * inside.sum():
                sample = Sample.of(X, self._scaling, around)
                own = np.flatnonzero(inside[sample.rows])
                self._close_ups[key] = evidence_of(Pairs(sample).from_the_rest(own), len(own), GROUP_SENTENCES)
        return self._close_ups.get(key)

    def of_view(self, coordinates: np.ndarray) -> Evidence:
        """Whether a group that a picture shows is real. Rows that it does not place are NaN."""
        return evidence_of(self._best_cut(coordinates)[0], len(self.sample.rows), VIEW_SENTENCES, sides=2)

    def real_cut(self, coordinates: np.ndarray) -> np.ndarray | None:
        """The mask of the group for which `of_view` calls a picture real, if it does."""
        strength, inside = self._best_cut(coordinates)
        if strength < REAL:
            return None
        return carried_over(coordinates, self.sample.rows, inside)

    @one_blas_thread()
    def _best_cut(self, coordinates: np.ndarray) -> tuple[float, np.ndarray]:
        best = 0.0, np.zeros(len(self.sample.rows), bool)
        shown = coordinates[self.sample.rows]
        placed = np.isfinite(shown).all(axis=1)
        for inside in cuts_of_picture(shown):
            strength = self.pairs.parting(np.flatnonzero(inside), np.flatnonzero(placed & ~inside))
            if strength > best[0]:
                best = strength, inside
            if strength >= AMPLE:
                break
        return best

    @one_blas_thread()
    def joined(self, codes: np.ndarray) -> np.ndarray:
        """New codes, 0 for the largest, with slices joined until real gaps part all groups. −1 stays."""
        return largest_first(after_joins(codes, self.pairs.joins(codes[self.sample.rows])))
