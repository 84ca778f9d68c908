"""Can the classes be told apart? Six classifiers try, in the view and on all columns."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.linear_model import RidgeClassifier, SGDClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from core.analysis.folds import assign_folds, sample_by_class
from core.errors import InputError
from core.progress import Progress, in_parallel, unwatched
from core.scaling import fit_scaling

MOST_ROWS = 1500
MOST_CELLS = 1_000_000
MOST_CLASSES = 30
FEWEST_PER_CLASS = 20
N_FOLDS = 5
REACH = 10.0
"""Standardised values are cut off here, so that a far-out row cannot upset gradient descent."""


class RadialBasisNetwork:
    """Gaussian units on well-spread rows, and a regularised linear output."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.centres, _ = kmeans_plusplus(X, min(60, len(X) // 4), random_state=0)
        apart = np.sort(euclidean_distances(self.centres, squared=True), axis=1)
        # Each unit reaches its near neighbours, and is never narrow beside the whole cloud.
        self.variance = max(2 * np.median(apart[:, 2]), 0.05 * X.var(axis=0).sum(), 1e-12)
        self.output = RidgeClassifier(alpha=0.03).fit(self._activations(X), y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.output.predict(self._activations(X))

    def _activations(self, X: np.ndarray) -> np.ndarray:
        return np.exp(-euclidean_distances(X, self.centres, squared=True) / (2 * self.variance))


def _multilayer_perceptron(n_rows: int) -> MLPClassifier:
    return MLPClassifier(
        (32,),
        solver="sgd",
        learning_rate_init=0.2,
        momentum=0.9,
        alpha=1e-3,
        batch_size=n_rows // 6,
        early_stopping=True,
        validation_fraction=0.2,
        n_iter_no_change=25,
        max_iter=20_000,  # never reached: the validation score cannot rise for so long
        random_state=0,
    )


# Each is a label, and a function from the number of training rows to an unfitted classifier.
_DECLARED: dict[str, tuple[str, Callable[[int], Any]]] = {
    "perceptron": (
        "Perceptron",
        lambda _: SGDClassifier(
            "perceptron",
            penalty=None,
            learning_rate="constant",
            eta0=1,
            average=True,
            max_iter=20,
            tol=None,
            random_state=0,
        ),
    ),
    "lms": ("Least mean squares", lambda _: RidgeClassifier(alpha=0.1)),
    "knn": ("k nearest neighbours", lambda _: KNeighborsClassifier(5)),
    "rbf": ("Radial-basis-function network", lambda _: RadialBasisNetwork()),
    "mlp": ("Multi-layer perceptron", _multilayer_perceptron),
    "svm": ("Support vector machine", lambda _: SVC(C=3)),
}
CLASSIFIERS = {key: label for key, (label, _) in _DECLARED.items()}


@dataclass(frozen=True)
class Score:
    """One classifier's cross-validated balanced accuracy."""

    key: str
    label: str
    in_view: float
    on_all_columns: float


@dataclass(frozen=True)
class Separability:
    """`chance` is the score of guessing; `note` says which rows and classes were left out, if any."""

    scores: list[Score]
    chance: float
    n_rows: int
    note: str


def compare_classifiers(
    view: np.ndarray, standard: np.ndarray, labels: np.ndarray, progress: Progress = unwatched
) -> Separability:
    """Every classifier on the same folds of the same rows. `labels` are codes, -1 for none."""
    rows, note = _usable_rows(labels, min(MOST_ROWS, MOST_CELLS // standard.shape[1]), fewest=2)
    classes, y = np.unique(labels[rows], return_inverse=True)
    folds = assign_folds(y, N_FOLDS)
    spaces = (
        _conditioner(view[rows], "columns")(view[rows]),
        _conditioner(standard[rows], "common")(standard[rows]),
    )

    def balanced_accuracy(job: tuple[str, np.ndarray]) -> float:
        key, X = job
        right = np.empty(len(y))
        for fold in np.unique(folds):
            test = folds == fold
            right[test] = _fitted(key, X[~test], y[~test]).predict(X[test]) == y[test]
        return float(np.mean(np.bincount(y, right) / np.bincount(y)))

    found = in_parallel(balanced_accuracy, list(product(CLASSIFIERS, spaces)), progress)
    scores = [Score(*named, *found[2 * i : 2 * i + 2]) for i, named in enumerate(CLASSIFIERS.items())]
    return Separability(scores, 1 / len(classes), len(rows), note)


def decision_regions(
    key: str,
    view: np.ndarray,
    labels: np.ndarray,
    x_range: tuple[float, float],
    y_range: tuple[float, float],
    size: int = 120,
) -> np.ndarray:
    """The class at `size` × `size` points that span both ranges, ends included; row 0 is the lowest y."""
    if key not in CLASSIFIERS:
        raise InputError(f"The classifier must be one of: {', '.join(CLASSIFIERS)}.")
    rows, _ = _usable_rows(labels, MOST_ROWS, fewest=1)
    condition = _conditioner(view[rows], "columns")
    x, y = np.meshgrid(*(np.linspace(min(ends), max(ends), size) for ends in (x_range, y_range)))
    classifier = _fitted(key, condition(view[rows]), labels[rows])
    return classifier.predict(condition(np.column_stack([x.ravel(), y.ravel()]))).reshape(size, size)


def _usable_rows(labels: np.ndarray, at_most: int, fewest: int) -> tuple[np.ndarray, str]:
    """A sample by class of the largest classes with at least `fewest` rows, and what it leaves out."""
    sizes = np.bincount(labels[labels >= 0])
    classes = np.argsort(-sizes, kind="stable")[:MOST_CLASSES]
    classes = classes[sizes[classes] >= fewest]
    if len(classes) < 2:
        raise InputError(
            "Telling classes apart takes at least two classes with two rows each. "
            "Choose another label, or make more groups."
        )
    per_class = max(at_most // len(classes), FEWEST_PER_CLASS)
    rows = sample_by_class(labels, classes, per_class)

    notes = []
    if sizes.max() > per_class:
        notes.append(f"A sample of at most {per_class:,} rows of each class was used.")
    if np.count_nonzero(sizes >= fewest) > len(classes):
        notes.append(f"Only the {len(classes)} largest of {np.count_nonzero(sizes):,} classes were used.")
    elif n_single := np.count_nonzero(sizes) - len(classes):
        notes.append(f"Classes with a single row cannot be tested and were left out: {n_single:,}.")
    return rows, " ".join(notes)


def _conditioner(X: np.ndarray, scale: str) -> Callable[[np.ndarray], np.ndarray]:
    """Standardises rows like `X`, and shrinks wide ones so that one learning rate suits any width."""
    scaling, _ = fit_scaling(X, scale)
    shrink = min(1, np.sqrt(8 / X.shape[1]))
    return lambda rows: shrink * np.clip(scaling.standardise(rows).astype(np.float64), -REACH, REACH)


def _fitted(key: str, X: np.ndarray, y: np.ndarray) -> Any:
    """Rows of smaller classes are repeated, so that every classifier aims at balanced accuracy."""
    classes, sizes = np.unique(y, return_counts=True)
    per_class = max(sizes.max(), FEWEST_PER_CLASS)
    rows = np.concatenate([np.resize(np.flatnonzero(y == code), per_class) for code in classes])
    return _DECLARED[key][1](len(rows)).fit(X[rows], y[rows])
