"""The search for a few different, interesting views. Each is a declared method with its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import validate_data

from core.declarations import SEED, Values
from core.errors import InputError
from core.estimator import Seed, seed_of
from core.progress import Progress, in_parallel, unwatched
from core.projections import measures
from core.projections.interest import COMPONENTS, Interest, whitened
from core.projections.linear import LinearProjection
from core.projections.methods import PROJECTIONS
from core.sampling import sample_rows
from core.threads import one_blas_thread
from core.training_set import TrainingSet

BHL_SPHERES = (3, 4, 6)
BHL_RULES = ((3, 4), (6, 6))
TSNE_SPHERES_AND_WHITENINGS = ((COMPONENTS, 0.5), (COMPONENTS, 0.0), (10, 0.5), (10, 1.0))
PURSUIT_SPHERES = (4, 6, 10, 16, COMPONENTS)
NEIGHBOURS_AND_ROUNDS = ((8, 0), (8, 2), (3, 4))
GROUP_COUNTS = (3, 5, 10, 20)
TRIMS = (0, 3, 10)

KEPT_PLACES = ("bhl", "pca")
"""The last places go to these methods, whose different aims hedge against a score that misjudges a table."""

MOST_OVERLAP = 0.9
SAME_OVERLAP = 0.97
"""Views that overlap by more than the first limit only fill spare places, and by more than this, none."""


LEAST_BULK = 0.15
"""A view whose frame is less than this share of an axis's whole range is one that a few rows have set."""

OUTERMOST_ROWS = 500
HELD_OUT = 1 / 3


@dataclass(frozen=True)
class FoundView:
    """`score` is the view's `Interest` or, when the search had labels, the class separation of held-out rows."""

    method: str
    values: Values
    score: float


@dataclass(frozen=True)
class _Candidate:
    """`plane` is its whitened view of some rows, and `shown` says which two-valued columns split it."""

    view: FoundView
    weights: np.ndarray
    plane: np.ndarray
    shown: np.ndarray
    set_by_few: bool


class _Labels:
    """Views are chosen on some labelled rows and scored on the others: the best of many flatters itself."""

    def __init__(self, training: TrainingSet, labels: np.ndarray, held_out: float) -> None:
        codes = labels[training.rows]
        labelled = np.flatnonzero(codes >= 0)
        picked = labelled[sample_rows(len(labelled), measures.MOST_ROWS)]
        self._standard, self._codes = training.standard[picked], codes[picked]
        if len(np.unique(self._codes)) < 2:
            raise InputError("Ranking views by a label needs at least two classes. Choose another label, or none.")
        self._held_out = np.zeros(len(picked), bool)
        self._held_out[sample_rows(len(picked), int(np.ceil(held_out * (len(picked) - 2))))] = True

    def merit(self, weights: np.ndarray) -> float:
        return measures.separation(self._standard[~self._held_out] @ weights.T, self._codes[~self._held_out])

    def score(self, weights: np.ndarray) -> float:
        right = measures.recognised(self._standard @ weights.T, self._codes)
        return float(np.mean(right[self._held_out] if self._held_out.any() else right))


def _settings(rank: int) -> Iterator[tuple[str, Values]]:
    yield "pca", {}
    for sphere, (alpha, beta) in product(BHL_SPHERES, BHL_RULES):
        yield "bhl", {"sphere": min(sphere, rank), "alpha": alpha, "beta": beta}
    for sphere, whitening in TSNE_SPHERES_AND_WHITENINGS:
        yield "linear_tsne", {"sphere": min(sphere, rank), "whitening": whitening}
    trims = cycle(TRIMS)
    for sphere in (min(count, rank) for count in PURSUIT_SPHERES):
        yield "fastica", {"sphere": sphere}
        for count, rounds in NEIGHBOURS_AND_ROUNDS:
            yield "neighbour_pursuit", {"sphere": sphere, "n_neighbors": count, "n_rounds": rounds, "trim": next(trims)}
        for start, count, rounds in product(("scaled", "sphered"), GROUP_COUNTS, (0, 25)):
            yield (
                "cluster_pursuit",
                {"sphere": sphere, "start": start, "n_groups": count, "n_rounds": rounds, "trim": next(trims)},
            )


def _fitted(key: str, values: Values, training: TrainingSet) -> LinearProjection:
    return PROJECTIONS[key].build(**values).fit_prepared(training)


def _outermost(training: TrainingSet) -> np.ndarray:
    reach = np.einsum("ij,ij->i", training.standard, training.standard)
    return training.standard[np.argsort(reach)[-OUTERMOST_ROWS:]]


def _different(ranked: Sequence[_Candidate], count: int) -> list[_Candidate]:
    """The earliest candidates that do not repeat each other.

    Two do if their planes overlap, by mean squared canonical correlation, or one two-valued column splits both.
    """
    kept_for = KEPT_PLACES[: count // 3]
    methods, planes = np.array([c.view.method for c in ranked]), np.array([c.plane for c in ranked])
    shown, set_by_few = np.array([c.shown for c in ranked]), np.array([c.set_by_few for c in ranked])
    overlap, repeats_column, kept = np.zeros(len(ranked)), np.zeros(len(ranked), bool), []
    for method in [None] * (count - len(kept_for)) + list(kept_for):
        new, unlike = overlap < MOST_OVERLAP, overlap < SAME_OVERLAP
        sound = ~set_by_few & ~repeats_column
        preferences = (new & sound & (methods == method), new & sound, unlike & sound, unlike & ~repeats_column, unlike)
        choices = np.concatenate([np.flatnonzero(which) for which in preferences])
        if len(choices) == 0:
            break
        kept.append(choices[0])
        chosen = planes[choices[0]]
        overlap = np.maximum(overlap, np.sum((chosen.T @ planes / len(chosen)) ** 2, axis=(1, 2)) / 2)
        overlap[choices[0]] = 1
        repeats_column |= (shown & shown[choices[0]]).any(axis=1)
    return [ranked[i] for i in sorted(kept, key=lambda i: (set_by_few[i], i))]


@one_blas_thread()
def search_views(
    training: TrainingSet,
    scale: str,
    n_views: int = 6,
    random_state: Seed = 0,
    labels: np.ndarray | None = None,
    progress: Progress = unwatched,
    held_out: float = HELD_OUT,
) -> list[FoundView]:
    """The best views that differ from each other, best first; fewer if the table has no more to offer.

    `labels` are int codes for every row of X, with -1 for none. They rank the views, and train none. The share
    `held_out` of the labelled rows has no say in that ranking, and gives each view its score.
    """
    training.require_scale(scale)
    training = training.narrowed
    rank = len(training.principal(COMPONENTS).axes)
    if rank < 2:
        raise InputError("Searching for views needs at least two columns that vary. Choose more columns.")
    interest, outermost = Interest(training), _outermost(training)
    by_label = None if labels is None else _Labels(training, labels, held_out)
    merit = by_label.merit if by_label else interest
    settings = list(_settings(rank))
    seeds = np.random.default_rng(seed_of(random_state)).integers(int(SEED.high), size=len(settings)).tolist()

    def try_out(number: int) -> _Candidate | None:
        key, chosen = settings[number]
        values = PROJECTIONS[key].checked(chosen | {"scale": scale, "random_state": seeds[number]})
        model = _fitted(key, values, training)
        if model.flaw_:
            return None
        drawn = interest.canvas.draw(model.weights_)
        plane, whole = whitened(drawn), np.vstack([drawn, outermost @ model.weights_.T])
        return _Candidate(
            # Rounding lets the plainest method, which comes first, keep a view that others only turn.
            FoundView(key, values, round(merit(model.weights_), 3)),
            model.weights_,
            plane,
            interest.canvas.splitting_columns(plane),
            bool((np.ptp(drawn, axis=0) < LEAST_BULK * np.ptp(whole, axis=0)).any()),
        )

    tried = in_parallel(try_out, range(len(settings)), progress)
    found = _different(sorted(filter(None, tried), key=lambda candidate: -candidate.view.score), n_views)
    return [replace(c.view, score=by_label.score(c.weights)) if by_label else c.view for c in found]


def find_views(
    X: ArrayLike, n_views: int = 6, random_state: Seed = 0, y: ArrayLike | None = None
) -> list[LinearProjection]:
    """Search for linear views of a table that show structure and differ from each other.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_columns)
        The table, without gaps. Each column is standardised.
    n_views : int, default=6
        How many views are wanted. A table with few columns may have fewer.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the candidates.
    y : array of shape (n_rows,), optional
        Classes, which may have gaps. They rank the views, and train none.

    Returns
    -------
    list of LinearProjection
        Fitted projections with two outputs, best first.
    """
    check_consistent_length(X, y)
    training = TrainingSet(check_array(X, dtype=np.float64, ensure_min_samples=2))
    labels = None if y is None else pd.factorize(pd.Series(y))[0]
    found = search_views(training, "columns", n_views, random_state, labels, held_out=0)
    models = [_fitted(view.method, view.values, training) for view in found]
    for model in models:
        validate_data(model, X, skip_check_array=True)  # records the columns' names
    return models
