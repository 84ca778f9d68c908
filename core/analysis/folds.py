"""Dividing rows into folds, and sampling them, so that every class is represented."""

import numpy as np

from core.errors import InputError


def assign_folds(labels: np.ndarray, n_folds: int, subjects: np.ndarray | None = None, seed: int = 0) -> np.ndarray:
    """Each row's fold. Every class, however rare, is spread as evenly as its size and the subjects allow.

    Rows with the same subject code share a fold; a negative code is a subject of its own. There are fewer
    folds than asked for when there are fewer rows or subjects.
    """
    if n_folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    rng = np.random.default_rng(seed)
    if subjects is not None:
        return _folds_by_subject(labels, n_folds, subjects, rng)
    if len(labels) < 2:
        raise InputError("Cross-validation needs at least 2 rows. Use a larger table.")
    folds = np.empty(len(labels), np.int64)
    folds[_shuffled_by_class(labels, rng)] = np.arange(len(labels)) % n_folds
    return folds


def sample_by_class(labels: np.ndarray, classes: np.ndarray, at_most: int) -> np.ndarray:
    """Sorted positions of up to `at_most` random rows of each of the `classes`."""
    rng = np.random.default_rng(0)
    members = (np.flatnonzero(labels == code) for code in classes)
    return np.sort(np.concatenate([rng.choice(rows, min(at_most, len(rows)), False) for rows in members]))


def stratified_order(labels: np.ndarray, seed: int) -> np.ndarray:
    """A random order of the rows in which every beginning holds the classes in about their true shares."""
    by_class = _shuffled_by_class(labels, np.random.default_rng(seed))
    _, sizes = np.unique(labels, return_counts=True)
    places = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    return by_class[np.argsort(places, kind="stable")]


def _shuffled_by_class(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shuffled = rng.permutation(len(labels))
    return shuffled[np.argsort(labels[shuffled], kind="stable")]


def _folds_by_subject(labels: np.ndarray, n_folds: int, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Largest subject first, each goes to the fold that holds the least of its classes."""
    own_codes = np.where(subjects < 0, -1 - np.arange(len(subjects)), subjects)
    _, subject_of, sizes = np.unique(own_codes, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("All rows belong to one subject, so none can be held out. Choose another column.")
    _, class_of, class_sizes = np.unique(labels, return_inverse=True, return_counts=True)
    classes_of = np.split(class_of[np.argsort(subject_of, kind="stable")], np.cumsum(sizes)[:-1])

    n_folds = min(n_folds, len(sizes))
    held, fold_sizes = np.zeros((len(class_sizes), n_folds)), np.zeros(n_folds)
    fold_of = np.empty(len(sizes), np.int64)
    for subject in _shuffled_by_class(-sizes, rng):
        classes = classes_of[subject]
        # The second term only breaks ties, in favour of the smallest fold.
        fold = fold_of[subject] = np.argmin(held[classes].sum(axis=0) + 1e-12 * fold_sizes)
        np.add.at(held[:, fold], classes, 1 / class_sizes[classes])
        fold_sizes[fold] += len(classes)
    return fold_of[subject_of]
