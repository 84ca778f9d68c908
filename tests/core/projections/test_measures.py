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
    assert trustworthiness(X, X) == pytest.approx(1)
    labels = np.where(np.arange(100_000) < 50_000, 2, np.arange(100_000) % 2)
    assert separation(X, labels) == pytest.approx(0.75, abs=0.05)


def test_a_random_view_of_one_hot_columns_is_trustworthy_by_chance():
    rng = np.random.default_rng(0)
    X = np.hstack([np.eye(3)[rng.integers(3, size=600)] for _ in range(3)])
    standard = (X - X.mean(axis=0)).astype(np.float32)
    for view in (rng.normal(size=(600, 2)), X @ rng.normal(size=(9, 2)) + rng.normal(0, 0.3, (600, 2))):
        assert trustworthiness(standard, view) == pytest.approx(manifold.trustworthiness(X, view), abs=0.015)


def test_rows_in_one_dot_are_not_judged_by_the_order_of_the_file():
    labels = np.repeat([0, 1], [50, 450])
    assert separation(np.zeros((500, 2)), labels) > 0.85
