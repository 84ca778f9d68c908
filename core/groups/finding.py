"""The best split of a table, the picture that shows it, and the evidence for it."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from core.errors import InputError
from core.estimator import seed_of
from core.groups.cells import Cells
from core.groups.evidence import TABLE_SENTENCES, Evidence, GapTest, evidence_of
from core.groups.nesting import Nesting
from core.groups.pairs import after_joins, largest_first
from core.groups.pictures import best_plane
from core.groups.sample import Sample
from core.groups.search import best_split
from core.groups.standouts import FEWEST_ISOLATED, with_distinct_sets
from core.progress import Progress, unwatched
from core.sampling import sample_rows
from core.scaling import Scaling
from core.threads import one_blas_thread
from core.training_set import TrainingSet

SEARCHED_ROWS = 2_000
MOST_ODD = 400
ODD = 3.0
"""A row fits no cell beyond this many times the squared distance within which 95% of the rows do."""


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
        labels, sample = self.nesting.codes(n_groups), self.test.sample
        scores = (sample.standard[sample.tame] @ self.axes.T).astype(np.float64)
        weights = best_plane(scores, labels[sample.rows[sample.tame]]) @ self.axes
        weights /= np.maximum(np.std(sample.standard[sample.tame] @ weights.T, axis=0), 1e-12)[:, None]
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
    searched = test.sample.thinned(SEARCHED_ROWS)
    progress(0.1)
    codes, axes = best_split(searched, np.random.default_rng(seed_of(random_state)), progress)
    cells, cell_of_row = _cells_for_all_rows(X, training.scaling, searched, codes, axes)
    progress(0.8)

    labels = after_joins(cell_of_row, cells.cuts[::-1])
    tested = labels[test.sample.rows]
    of_slices = test.pairs.joins(tested)
    strengths = [
        test.pairs.strongest(tested),
        *(-np.log(each.p_value) for each in test.of_groups(largest_first(labels))),
    ]
    evidence = evidence_of(max(strengths), len(tested), TABLE_SENTENCES, sides=2)
    nesting = Nesting.of(cell_of_row, cells.centres, cells.cuts[::-1] + of_slices)
    count = int(np.count_nonzero(np.bincount(labels)))
    n_real = max(2, count - len(of_slices)) if evidence.is_real else 1
    found = _Search(training.scaling, test, axes, nesting, evidence, n_real).groups(n_groups or count)
    progress(1.0)
    return found


def _cells_for_all_rows(
    X: np.ndarray, scaling: Scaling, searched: Sample, codes: np.ndarray, axes: np.ndarray
) -> tuple[Cells, np.ndarray]:
    """The cells, and each row's. A group too rare for the search shows among the rows that fit no cell."""
    cells = Cells(searched.standard, codes, axes)
    cell_of_row, misfits = cells.of(X, scaling)
    odd = np.setdiff1d(np.flatnonzero(misfits > ODD * np.quantile(misfits, 0.95)), searched.rows)
    if len(X) <= SEARCHED_ROWS or len(odd) < FEWEST_ISOLATED:
        return cells, cell_of_row
    odd = odd[sample_rows(len(odd), MOST_ODD)]
    odd = odd[np.unique(X[odd], axis=0, return_index=True)[1]]
    standard = np.vstack([searched.standard, scaling.standardise(X[odd])])
    known = np.r_[codes, after_joins(cell_of_row[odd], cells.cuts[::-1])]
    refined = with_distinct_sets((standard @ axes.T).astype(np.float64), known, MOST_ODD + len(codes) // 20)
    if refined.max() == known.max():
        return cells, cell_of_row
    cells = Cells(standard, refined, axes)
    return cells, cells.of(X, scaling)[0]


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
