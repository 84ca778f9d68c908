import tracemalloc

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA

from core import training_set
from core.projections import train_projection
from core.training_set import TrainingSet


def factor_table(n_rows, n_columns, noise=0.1):
    rng = np.random.default_rng(0)
    signal = rng.normal(0, [8, 4, 2], (n_rows, 3)) @ rng.normal(size=(3, n_columns))
    return signal + rng.normal(0, noise, signal.shape)


@pytest.mark.parametrize("shape", [(5_000, 8), (30, 900), (450, 420)], ids=["tall", "few rows", "large"])
def test_principal_axes_agree_with_scikit_learn(shape):
    X = factor_table(*shape)
    training = TrainingSet(X)
    found, expected = training.principal(3), PCA(3, svd_solver="full").fit((X - X.mean(0)) / X.std(0))
    np.testing.assert_allclose(found.axes, expected.components_, atol=1e-3)
    shares = found.variances / training.total_variance
    np.testing.assert_allclose(shares, expected.explained_variance_ratio_, rtol=1e-3)


@pytest.mark.parametrize("shape", [(100_000, 6), (30, 900), (450, 420)])
def test_rounding_adds_no_axes(shape):
    assert len(TrainingSet(factor_table(*shape, noise=0)).principal(10).axes) == 3


@pytest.mark.parametrize("shape", [(20, 3), (3, 20), (410, 410)])
def test_identical_rows_have_one_axis_without_variance(shape):
    found = TrainingSet(np.full(shape, 5.0)).principal(2)
    assert found.variances.tolist() == [0]
    assert np.linalg.norm(found.axes) == pytest.approx(1)


def test_few_rows_need_no_matrix_of_columns_by_columns():
    training = TrainingSet(factor_table(40, 3_000))
    tracemalloc.start()
    training.principal(3_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000**2


def test_rows_are_positions_in_the_table_after_sampling_and_far_out_rows(monkeypatch):
    monkeypatch.setattr(training_set, "MOST_ROWS", 900)
    X = factor_table(1_000, 4)
    X[500:504] *= 1e6
    training = TrainingSet(X)
    assert 896 <= len(training.rows) < 900 and not set(training.rows) & set(range(500, 504))
    np.testing.assert_array_equal(training.standard, training.scaling.standardise(X[training.rows]))


def test_a_very_wide_table_narrows_to_the_same_sphered_view():
    rng = np.random.default_rng(0)
    training = TrainingSet(rng.laplace(size=(60, 4)) @ rng.normal(size=(4, 2500)) + rng.normal(size=(60, 2500)))
    narrow = training.narrowed
    assert narrow.standard.shape == (60, 32)
    runs = [train_projection("bhl", {"sphere": 4}, each) for each in (training, narrow)]
    views = [each.standard @ run.weights.T for each, run in zip((training, narrow), runs, strict=True)]
    assert subspace_angles(*views).max() < 0.01
