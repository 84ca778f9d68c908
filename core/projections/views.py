"""The search for a few different, interesting views."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from core.declarations import Values
from core.progress import Progress, in_parallel, unwatched
from core.projections.linear import LinearProjection
from core.projections.measures import separation, trustworthiness
from core.projections.methods import PROJECTIONS
from core.sampling import sample_rows
from core.training_set import TrainingSet


@dataclass(frozen=True)
class FoundView:
    method: str
    values: Values
    score: float


def search_views(
    training: TrainingSet,
    scale: str,
    n_views: int = 6,
    random_state: int = 0,
    labels: np.ndarray | None = None,
    progress: Progress = unwatched,
) -> list[FoundView]:
    picked = sample_rows(len(training.rows), 1000)
    standard = training.standard[picked]

    def judge(candidate: tuple[str, Values]) -> FoundView:
        method = PROJECTIONS[candidate[0]]
        values = method.checked(candidate[1] | {"scale": scale, "random_state": random_state})
        view = standard @ method.build(**values).fit_prepared(training).weights_.T
        score = (
            trustworthiness(standard, view)
            if labels is None
            else separation(view, labels[training.rows[picked]])
        )
        return FoundView(method.key, values, score)

    candidates: list[tuple[str, Values]] = [("pca", {}), ("fastica", {})]
    candidates += [("bhl", {"sphere": s, "alpha": a, "beta": b}) for s in (3, 4) for a, b in ((3, 4), (6, 6))]
    return sorted(in_parallel(judge, candidates, progress), key=lambda view: -view.score)[:n_views]


def find_views(X: Any, n_views: int = 6, random_state: int = 0, y: Any = None) -> list[LinearProjection]:
    training = TrainingSet(check_array(X, dtype=np.float64))
    labels = None if y is None else np.unique(y, return_inverse=True)[1]
    found = search_views(training, "columns", n_views, random_state, labels)
    return [PROJECTIONS[view.method].build(**view.values).fit_prepared(training) for view in found]
