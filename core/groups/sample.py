"""The rows that gaps are tested on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from core.groups.ties import untied, without_repeats
from core.sampling import sample_rows, taken
from core.scaling import Scaling
from core.span import rank_of
from core.training_set import WIDE

MOST_ROWS = 10_000
MOST_CELLS = 4_000_000
FEWEST_SAMPLED = 1_000
COMPONENTS = 64


@dataclass(frozen=True)
class Sample:
    """The rows of X at positions `rows`. Sets of rows are positions in `rows`.

    `standard` are their standardised values, `columns` the same without ties, and `scores` the principal
    components of those, along `axes` (components × columns). `tame` rows are not far out. `noise` is one
    standard normal number for each row, and `jumps` say how much of it each column calls for.
    """

    rows: np.ndarray
    tame: np.ndarray
    standard: np.ndarray
    columns: np.ndarray
    scores: np.ndarray
    noise: np.ndarray
    axes: np.ndarray
    jumps: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, scaling: Scaling, rows: np.ndarray | None = None) -> Self:
        """A sample of all the rows of X, or of those given."""
        rows = np.arange(len(X)) if rows is None else rows
        rows = rows[sample_rows(len(rows), most_rows(X))]
        standard, rng = scaling.standardise(taken(X, rows)), np.random.default_rng(0)
        kept = without_repeats(standard)
        rows, standard = rows[kept], taken(standard, kept)
        columns, jumps = untied(standard, rng)
        tame = ~scaling.far_out(taken(X, rows))
        tame |= not tame.any()
        axes = principal_axes(taken(columns, np.flatnonzero(tame)), COMPONENTS)
        scores = (columns @ axes.T).astype(np.float64)
        return cls(rows, tame, standard, columns, scores, rng.standard_normal(len(rows)), axes, jumps)

    def thinned(self, at_most: int) -> Self:
        some = sample_rows(len(self.rows), at_most)
        by_row = ("rows", "tame", "standard", "columns", "scores", "noise")
        return replace(self, **{name: getattr(self, name)[some] for name in by_row})


def most_rows(X: np.ndarray) -> int:
    return int(np.clip(MOST_CELLS // X.shape[1], FEWEST_SAMPLED, MOST_ROWS))


def principal_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` leading axes (axes × columns), and at least one."""
    centred = rows - rows.mean(axis=0)
    if centred.shape[1] <= WIDE:
        variances, axes = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
        variances, axes = variances[::-1], axes.T[::-1]
    elif len(centred) <= WIDE:  # the rows' products are the smaller matrix with the same eigenvalues
        variances, scores = np.linalg.eigh((centred @ centred.T).astype(np.float64))
        variances, axes = variances[::-1], scores.T[::-1][:count].astype(centred.dtype) @ centred
        axes /= np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-30)
    else:
        _, lengths, axes = randomized_svd(centred, count, n_iter=2, random_state=0)
        variances = lengths**2
    return axes[: min(count, rank_of(variances))].astype(np.float32)
