import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import manifold
from sklearn.neighbors import KNeighborsClassifier

from core.projections.measures import separation, trustworthiness


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1_000), st.integers(12, 120))
def test_measures_agree_with_scikit_learn(seed, n_rows):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(n_rows, 5)), rng.integers(4, size=n_rows)
    view = X[:, :2] * [1, 30]
    assert trustworthiness(X, view) == pytest.approx(manifold.trustworthiness(X, view), abs=1e-3)
    left_out = KNeighborsClassifier(5).fit(view / view.std(axis=0), labels).predict(None)
    assert separation(view, labels) == pytest.approx(np.mean(left_out == labels))


def test_rows_without_a_label_do_not_count():
    view = np.arange(40.0)[:, None] * [1, 0]
    labels = np.repeat([0, -1, -1, 1], 10)
    assert separation(view, labels) == 1
    assert np.isnan(separation(view, np.full(40, -1)))


def test_a_large_table_is_judged_on_a_sample_from_all_of_it():
    X = np.sort(np.random.default_rng(0).normal(size=(100_000, 2)), axis=0)
    assert trustworthiness(X, X) == 1
    labels = np.where(np.arange(100_000) < 50_000, 2, np.arange(100_000) % 2)
    assert separation(X, labels) == pytest.approx(0.75, abs=0.05)
