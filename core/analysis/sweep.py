"""Every measure of a method over a grid of α and β."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from core.analysis.holdout import search_splits
from core.analysis.pad import require_alpha_and_beta
from core.declarations import Values, method_named
from core.errors import InputError
from core.flaws import Flaw
from core.maps import MAPS
from core.progress import Progress, in_parallel, unwatched
from core.projections import PROJECTIONS, train_projection
from core.projections.measures import MOST_ROWS, separation, trustworthiness
from core.sampling import sample_rows
from core.training_set import TrainingSet

GRID = (1.5, 2.0, 3.0, 4.0, 6.0, 9.0, 13.0, 20.0)
MOST_PRODUCTS = 200_000_000
"""Rows × rows × columns that one cell's trustworthiness may cost."""

SWEEP_MEASURES = {
    "projection": {"trustworthiness": "Trustworthiness", "separation": "Class separation"},
    "map": {
        "quantization_error": "Mean quantization error",
        "topographic_error": "Topographic error",
        "classification_error": "Classification error",
        "distortion": "Distortion",
        "goodness": "Goodness of map",
    },
}
NEEDS_LABELS = frozenset({"separation", "classification_error"})

Cell = tuple[Flaw | None, dict[str, float]]
"""One setting's flaw, and its measures."""


@dataclass(frozen=True)
class Sweep:
    """`flaws` and each of `scores` are betas × alphas. A score is NaN where training collapsed, or labels lack."""

    alphas: np.ndarray
    betas: np.ndarray
    scores: dict[str, np.ndarray]
    flaws: list[list[Flaw | None]]


def higher_is_better(measure: str) -> bool:
    return measure in SWEEP_MEASURES["projection"]


def sweep(
    family: str,
    key: str,
    values: Values,
    X: np.ndarray,
    labels: np.ndarray | None,
    progress: Progress = unwatched,
) -> Sweep:
    """Vary α and β and keep the other `values`. Maps are measured on held-out rows."""
    if family not in SWEEP_MEASURES:
        raise InputError(f"The family must be one of: {', '.join(SWEEP_MEASURES)}.")
    methods, measurer = (MAPS, _map_measurer) if family == "map" else (PROJECTIONS, _projection_measurer)
    method = method_named(methods, key)
    scale = str(method.strictly_checked(values)["scale"])
    values = method.values_for(TrainingSet(X, scale), values)
    require_alpha_and_beta(method, values)

    settings = [values | {"alpha": alpha, "beta": beta} for beta, alpha in product(GRID, GRID)]
    cells = in_parallel(measurer(key, scale, X, labels), settings, progress)
    scores = {
        measure: np.reshape([found.get(measure, np.nan) for _, found in cells], (len(GRID), len(GRID)))
        for measure in SWEEP_MEASURES[family]
    }
    flaws = [[flaw for flaw, _ in cells[start : start + len(GRID)]] for start in range(0, len(cells), len(GRID))]
    return Sweep(np.array(GRID), np.array(GRID), scores, flaws)


def _projection_measurer(key: str, scale: str, X: np.ndarray, labels: np.ndarray | None) -> Callable[[Values], Cell]:
    training = TrainingSet(X, scale)
    some = sample_rows(len(training.rows), min(MOST_ROWS, int(np.sqrt(MOST_PRODUCTS / X.shape[1]))))
    standard, X_some = training.standard[some], X[training.rows[some]]
    codes = np.full(len(X), -1) if labels is None else labels
    labelled = training.rows[codes[training.rows] >= 0]
    labelled = labelled[sample_rows(len(labelled), MOST_ROWS)]
    X_labelled = X[labelled]

    def measure(values: Values) -> Cell:
        run = train_projection(key, values, training)
        if run.flaw is Flaw.COLLAPSED:
            return run.flaw, {}
        # The first two outputs are the picture that a click on the cell opens.
        return run.flaw, {
            "trustworthiness": trustworthiness(standard, run.project(X_some)[:, :2]),
            "separation": separation(run.project(X_labelled)[:, :2], codes[labelled]),
        }

    return measure


def _map_measurer(key: str, scale: str, X: np.ndarray, labels: np.ndarray | None) -> Callable[[Values], Cell]:
    splits = search_splits(X, labels, scale)

    def measure(values: Values) -> Cell:
        runs = [split.train(key, values) for split in splits]
        flaw = next((flaw for flaw in Flaw if any(run.flaw is flaw for run in runs)), None)
        if flaw is Flaw.COLLAPSED:
            return flaw, {}
        found = [split.all_measures(run) for split, run in zip(splits, runs, strict=True)]
        return flaw, {name: float(np.mean([each[name] for each in found])) for name in found[0]}

    return measure
