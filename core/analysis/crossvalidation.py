"""Comparing maps on rows that neither they nor the table's preparation have seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.analysis.folds import assign_folds, stratified_order
from core.analysis.holdout import Split, affordable_rows
from core.declarations import Values, method_named
from core.errors import InputError
from core.maps import MAPS
from core.progress import Progress, in_parallel, unwatched
from core.tables import Preparation, Recipe

Contenders = Mapping[str, tuple[str, Values]]
"""Per name to show, a map's key and its values."""

CURVE_POINTS = 6
FEWEST_CURVE_ROWS = 10


def cross_validate(
    frame: pd.DataFrame,
    recipe: Recipe,
    labels: np.ndarray | None,
    contenders: Contenders,
    n_folds: int = 10,
    subjects: np.ndarray | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
    tune: Callable[[Contenders, np.ndarray], Contenders] | None = None,
) -> pd.DataFrame:
    """Held-out CE, MQE and TE per method and fold, from 1 up; `attrs["n_rows"]` is how many rows took part.

    `labels` and `subjects` are codes per row of `frame`, -1 for none. If given, `tune` revises the
    contenders in each fold, and sees only that fold's training matrix.
    """
    contenders = _checked(contenders)
    study = _Study.of(frame, recipe, labels, n_folds, subjects, seed)

    def one_fold(fold: int) -> pd.DataFrame:
        split = study.split(np.flatnonzero(study.folds != fold), fold, contenders)
        return _scores(split, _checked(tune(contenders, split.X_train)) if tune else contenders, fold)

    return study.gathered(in_parallel(one_fold, range(study.n_folds), progress))


def learning_curve(
    frame: pd.DataFrame,
    recipe: Recipe,
    labels: np.ndarray | None,
    contenders: Contenders,
    n_folds: int = 10,
    subjects: np.ndarray | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> pd.DataFrame:
    """`cross_validate` with growing, stratified parts of each fold's training rows, counted in `n_rows`."""
    contenders = _checked(contenders)
    study = _Study.of(frame, recipe, labels, n_folds, subjects, seed)
    most = len(study.folds) - np.bincount(study.folds).max()
    fewest = min(most, max(FEWEST_CURVE_ROWS, most // 30))
    sizes = np.unique(np.geomspace(fewest, most, CURVE_POINTS).round().astype(int))
    order = stratified_order(study.labels, seed)

    def one_point(job: tuple[int, int]) -> pd.DataFrame:
        size, fold = job
        train = np.sort(order[study.folds[order] != fold][:size])
        scores = _scores(study.split(train, fold, contenders), contenders, fold)
        scores.insert(2, "n_rows", size)
        return scores

    jobs = [(size, fold) for size in sizes for fold in range(study.n_folds)]
    return study.gathered(in_parallel(one_point, jobs, progress))


@dataclass(frozen=True)
class _Study:
    """The rows that take part, still unprepared, with their labels and folds."""

    frame: pd.DataFrame
    recipe: Recipe
    labels: np.ndarray
    folds: np.ndarray

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        recipe: Recipe,
        labels: np.ndarray | None,
        n_folds: int,
        subjects: np.ndarray | None,
        seed: int,
    ) -> Self:
        rows = affordable_rows(len(frame), len(recipe.features))
        sample = frame.iloc[rows]
        # This preparation only tells which rows are usable, so that no fold ends up empty.
        rows = rows[Preparation.fit(sample, recipe).transform(sample).rows]
        labels = np.full(len(rows), -1) if labels is None else labels[rows]
        folds = assign_folds(labels, n_folds, None if subjects is None else subjects[rows], seed)
        return cls(frame.iloc[rows], recipe, labels, folds)

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    def split(self, train: np.ndarray, fold: int, contenders: Contenders) -> Split:
        test = np.flatnonzero(self.folds == fold)
        training_frame = self.frame.iloc[train]
        preparation = Preparation.fit(training_frame, self.recipe)
        known = preparation.transform(training_frame)
        new = preparation.transform(self.frame.iloc[test])
        _, first = next(iter(contenders.values()))
        y_train, y_test = self.labels[train[known.rows]], self.labels[test[new.rows]]
        return Split(known.matrix, y_train, new.matrix, y_test, str(first["scale"]))

    def gathered(self, parts: list[pd.DataFrame]) -> pd.DataFrame:
        scores = pd.concat(parts, ignore_index=True)
        scores.attrs["n_rows"] = len(self.frame)
        return scores


def _checked(contenders: Contenders) -> Contenders:
    if not contenders:
        raise InputError("Choose at least one map to compare.")
    return {name: (key, method_named(MAPS, key).strictly_checked(values)) for name, (key, values) in contenders.items()}


def _scores(split: Split, contenders: Contenders, fold: int) -> pd.DataFrame:
    runs = ((name, split.train(key, values)) for name, (key, values) in contenders.items())
    return pd.DataFrame(
        [(name, fold + 1, split.classification_error(run), *split.errors(run)) for name, run in runs],
        columns=["method", "fold", "CE", "MQE", "TE"],
    )
