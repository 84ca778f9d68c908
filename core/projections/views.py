"""The search for a few different, interesting views. Each is a declared method with its settings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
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
BHL_RULES = ((3, 4), (6, 6), (2, 2), (2, 8))
PURSUIT_SPHERES = (4, 6, 10, 16, COMPONENTS)
NEIGHBOURS_AND_ROUNDS = ((8, 0), (8, 2), (3, 4))
GROUP_COUNTS = (3, 5, 10, 20)
TRIMS = (0, 3, 10)

KEPT_PLACES = ("bhl", "pca")
"""The last places go to these methods, whose different aims hedge against a score that misjudges a table."""

MOST_OVERLAP = 0.9
SAME_OVERLAP = 0.97
"""Views that overlap by more than the first limit only fill spare places, and by more than this, none."""


@dataclass(frozen=True)
class FoundView:
    """`score` is the view's `Interest`, or its class separation when the search had labels."""

    method: str
    values: Values
    score: float


def _settings(rank: int) -> Iterator[tuple[str, Values]]:
    yield "pca", {}
    for sphere, (alpha, beta) in product(BHL_SPHERES, BHL_RULES):
        yield "bhl", {"sphere": min(sphere, rank), "alpha": alpha, "beta": beta}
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


def _judge(training: TrainingSet, labels: np.ndarray | None) -> tuple[np.ndarray, Callable[[np.ndarray], float]]:
    """Some standardised rows, and the score of a view of them."""
    if labels is None:
        interest = Interest(training)
        return interest.standard, interest
    codes = labels[training.rows]
    labelled = np.flatnonzero(codes >= 0)
    picked = labelled[sample_rows(len(labelled), measures.MOST_ROWS)]
    if len(np.unique(codes[picked])) < 2:
        raise InputError("Ranking views by a label needs at least two classes. Choose another label, or none.")
    return training.standard[picked], lambda view: measures.separation(view, codes[picked])


def _different(views: Sequence[FoundView], planes: np.ndarray, count: int) -> list[FoundView]:
    """The earliest views whose whitened planes do not overlap, by mean squared canonical correlation."""
    kept_for = KEPT_PLACES[: count // 3]
    methods, overlap, kept = np.array([view.method for view in views]), np.zeros(len(views)), []
    for method in [None] * (count - len(kept_for)) + list(kept_for):
        new = overlap < MOST_OVERLAP
        choices = np.concatenate(
            [np.flatnonzero(which) for which in (new & (methods == method), new, overlap < SAME_OVERLAP)]
        )
        if len(choices) == 0:
            break
        kept.append(choices[0])
        chosen = planes[choices[0]]
        overlap = np.maximum(overlap, np.sum((chosen.T @ planes / len(chosen)) ** 2, axis=(1, 2)) / 2)
    return [views[i] for i in sorted(kept)]


@one_blas_thread()
def search_views(
    training: TrainingSet,
    scale: str,
    n_views: int = 6,
    random_state: Seed = 0,
    labels: np.ndarray | None = None,
    progress: Progress = unwatched,
) -> list[FoundView]:
    """The best views that differ from each other, best first; fewer if the table has no more to offer.

    `labels` are int codes for every row of X, with -1 for none. They rank the views, and train none.
    """
    rank = len(training.principal(COMPONENTS).axes)
    if rank < 2:
        raise InputError("Searching for views needs at least two columns that vary. Choose more columns.")
    standard, score = _judge(training, labels)
    settings = list(_settings(rank))
    seeds = np.random.default_rng(seed_of(random_state)).integers(int(SEED.high), size=len(settings)).tolist()

    def try_out(number: int) -> tuple[FoundView, np.ndarray] | None:
        key, chosen = settings[number]
        values = PROJECTIONS[key].checked(chosen | {"scale": scale, "random_state": seeds[number]})
        model = _fitted(key, values, training)
        if model.flaw_:
            return None
        view = (standard @ model.weights_.T.astype(np.float32)).astype(np.float64)
        # Rounding lets the plainest method, which comes first, keep a view that others only turn.
        return FoundView(key, values, round(score(view), 3)), whitened(view)

    tried = in_parallel(try_out, range(len(settings)), progress)
    views, planes = zip(*sorted(filter(None, tried), key=lambda outcome: -outcome[0].score), strict=True)
    return _different(views, np.array(planes), n_views)


def find_views(X: Any, n_views: int = 6, random_state: Seed = 0, y: Any = None) -> list[LinearProjection]:
    """Fitted projections that give different views of X, best first. Classes `y`, if given, rank them."""
    check_consistent_length(X, y)
    training = TrainingSet(check_array(X, dtype=np.float64, ensure_min_samples=2))
    labels = None if y is None else pd.factorize(pd.Series(y))[0]
    found = search_views(training, "columns", n_views, random_state, labels)
    models = [_fitted(view.method, view.values, training) for view in found]
    for model in models:
        validate_data(model, X, skip_check_array=True)  # records the columns' names
    return models
