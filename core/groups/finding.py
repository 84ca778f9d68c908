"""The best split of a table, the picture that shows it, and the evidence for it."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from core.errors import InputError
from core.estimator import seed_of
from core.groups.cells import Cells
from core.groups.evidence import REAL, TABLE_SENTENCES, Evidence, GapTest, evidence_of, largest_first
from core.groups.pairs import Join, after_joins
from core.groups.pictures import best_plane
from core.groups.search import best_split
from core.progress import Progress, unwatched
from core.scaling import Scaling
from core.threads import one_blas_thread
from core.training_set import TrainingSet

SEARCHED_ROWS = 2_000


@dataclass(frozen=True)
class Nesting:
    """Every count of groups at once: each row's cell, and the joins that lead from the cells to one group."""

    cells: np.ndarray
    joins: list[Join]

    def codes(self, n_groups: int) -> np.ndarray:
        return largest_first(after_joins(self.cells, self.joins[: max(0, len(self.joins) + 1 - n_groups)]))


@dataclass(frozen=True)
class FoundGroups:
    """What `find_groups` found.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's group, 0 for the largest. Without evidence, the groups are slices of one cloud.
    evidence_ : Evidence
        For the table: a verdict, a p-value and a sentence. It does not depend on the count asked for.
    group_evidence_ : list of Evidence
        For each group.
    n_real_groups_ : int
        The count at which real gaps part all groups; 1 where none was found.
    weights_ : ndarray of shape (2, n_columns)
        The view that shows the groups best, as weights on the standardised columns.
    """

    labels_: np.ndarray
    evidence_: Evidence
    group_evidence_: list[Evidence]
    n_real_groups_: int
    weights_: np.ndarray
    _search: "_Search" = field(repr=False)

    @property
    def p_value_(self) -> float:
        """Against one hump of any shape, with the search paid for. It is never below 10⁻⁶."""
        return self.evidence_.p_value

    @property
    def n_groups_(self) -> int:
        return len(self.group_evidence_)

    def with_count(self, n_groups: int) -> "FoundGroups":
        """More or fewer groups, without a new search. Each step cuts one group in two, or joins two."""
        return self._search.groups(n_groups)

    def view(self, X: ArrayLike) -> np.ndarray:
        """The places of rows in the view, of shape (n_rows, 2)."""
        return self._search.scaling.standardise(check_array(X, dtype=np.float64)) @ self.weights_.T


@dataclass(frozen=True)
class _Search:
    scaling: Scaling
    test: GapTest
    axes: np.ndarray
    nesting: Nesting
    evidence: Evidence
    n_real_groups: int

    @one_blas_thread()
    def groups(self, n_groups: int) -> FoundGroups:
        check_count(n_groups)
        labels, lines = self.nesting.codes(n_groups), self.test.lines
        scores = (lines.standard[lines.tame] @ self.axes.T).astype(np.float64)
        weights = best_plane(scores, labels[lines.rows[lines.tame]]) @ self.axes
        weights /= np.maximum(np.std(lines.standard[lines.tame] @ weights.T, axis=0), 1e-12)[:, None]
        return FoundGroups(labels, self.evidence, self.test.of_groups(labels), self.n_real_groups, weights, self)


def check_count(n_groups: int | None) -> None:
    if n_groups is not None and not (isinstance(n_groups, Integral) and n_groups >= 1):
        raise InputError("Ask for at least one group, or leave the number empty to have it chosen.")


@one_blas_thread()
def search_groups(
    X: np.ndarray,
    training: TrainingSet,
    random_state: int | None = 0,
    n_groups: int | None = None,
    progress: Progress = unwatched,
) -> FoundGroups:
    """`find_groups` for a prepared matrix and its training set."""
    check_count(n_groups)
    test = GapTest(X, training)
    searched = test.lines.thinned(SEARCHED_ROWS)
    progress(0.1)
    codes, axes = best_split(searched, np.random.default_rng(seed_of(random_state)), progress)
    cells = Cells(searched.standard, codes, axes)
    cell_of_row = cells.of(X, training.scaling)
    progress(0.8)

    joins = cells.cuts[::-1]
    tested = after_joins(cell_of_row, joins)[test.lines.rows]
    of_slices = test.pairs.joins(tested, REAL, tested.max() + 1)
    strength = test.pairs.strongest(tested, REAL)
    real = after_joins(tested, of_slices)
    joins = _between_used_cells(
        joins + of_slices + _nearest_first(cells.centres, cell_of_row, joins + of_slices), cell_of_row
    )
    evidence = evidence_of(strength, len(tested), TABLE_SENTENCES, sides=2)
    search = _Search(training.scaling, test, axes, Nesting(cell_of_row, joins), evidence, len(np.unique(real)))
    found = search.groups(n_groups or len(np.unique(tested)))
    progress(1.0)
    return found


def _nearest_first(centres: np.ndarray, cell_of_row: np.ndarray, done: list[Join]) -> list[Join]:
    """The joins, after those `done`, that lead to one group. Size does not count, so a small, far group lasts."""
    weights = np.bincount(cell_of_row, minlength=len(centres)) + 1e-9
    group_of_cell, joins = after_joins(np.arange(len(centres)), done), []
    while len(codes := np.unique(group_of_cell)) > 1:
        middles = np.array([np.average(centres, 0, weights * (group_of_cell == code)) for code in codes])
        distances = np.linalg.norm(middles[:, None] - middles, axis=2) + np.diag(np.full(len(codes), np.inf))
        kept, gone = codes[list(np.unravel_index(distances.argmin(), distances.shape))]
        joins.append((int(kept), int(gone)))
        group_of_cell[group_of_cell == gone] = kept
    return joins


def _between_used_cells(joins: list[Join], cell_of_row: np.ndarray) -> list[Join]:
    """Without the joins of cells that no row is nearest to, which would not change the count of groups."""
    holder, kept_joins = {int(cell): int(cell) for cell in np.flatnonzero(np.bincount(cell_of_row))}, []
    for kept, gone in joins:
        if gone in holder and kept in holder:
            kept_joins.append((holder[kept], holder.pop(gone)))
        elif gone in holder:
            holder[kept] = holder.pop(gone)
    return kept_joins


def find_groups(X: ArrayLike, random_state: int | None = 0, n_groups: int | None = None) -> FoundGroups:
    """Split the rows of a table into groups, and say whether the groups are real.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_rows, n_columns)
        Numbers without gaps, in any units: the columns are standardised.
    random_state : int or None, default=0
        Seeds the search.
    n_groups : int or None, default=None
        How many groups to make, up to 120 or the number of distinct rows. None has the count chosen.

    Returns
    -------
    FoundGroups
        `labels_` is the best split, and `p_value_` says whether to believe in it.
    """
    matrix = check_array(X, dtype=np.float64, ensure_min_samples=2)
    return search_groups(matrix, TrainingSet(matrix), random_state, n_groups)
