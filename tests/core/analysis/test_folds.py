import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.analysis.folds import assign_folds, stratified_order
from core.errors import InputError

codes = st.lists(st.integers(-1, 5), min_size=2, max_size=80).map(np.array)


@settings(derandomize=True, deadline=None)
@given(codes, st.integers(2, 10))
def test_every_class_and_all_rows_are_spread_evenly(labels, n_folds):
    folds = assign_folds(labels, n_folds)
    for rows in [folds, *(folds[labels == code] for code in set(labels))]:
        assert np.ptp(np.bincount(rows, minlength=n_folds)) <= 1


@settings(derandomize=True, deadline=None)
@given(codes.filter(lambda subjects: len(set(subjects)) > 1), st.integers(2, 10))
def test_a_subject_stays_in_one_fold_and_no_fold_is_empty(subjects, n_folds):
    folds = assign_folds(np.arange(len(subjects)) % 3, n_folds, subjects)
    assert all(len(set(folds[subjects == code])) == 1 for code in set(subjects) - {-1})
    assert set(folds) == set(range(min(n_folds, len(set(subjects) - {-1}) + np.sum(subjects == -1))))


def test_subjects_are_stratified_too():
    subjects = np.arange(200) // 4
    labels = (subjects < 10).astype(int)
    assert list(np.bincount(assign_folds(labels, 5, subjects), labels)) == [8] * 5


def test_what_cannot_be_divided_is_refused():
    with pytest.raises(InputError, match="one subject"):
        assign_folds(np.arange(4), 2, np.zeros(4, int))
    with pytest.raises(InputError, match="2 rows"):
        assign_folds(np.arange(1), 2)
    with pytest.raises(InputError, match="2 folds"):
        assign_folds(np.arange(4), 1)


def test_every_beginning_of_the_order_is_stratified():
    labels = (np.arange(100) < 20).astype(int)
    assert np.abs(np.cumsum(labels[stratified_order(labels, 0)]) - 0.2 * np.arange(1, 101)).max() < 1
