import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from core.projections.shares import variance_shares
from core.training_set import TrainingSet

WINE = TrainingSet(load_wine().data)


def test_principal_axes_have_the_shares_of_their_eigenvalues_at_any_length():
    pca = PCA(3).fit(WINE.standard)
    shares, together = variance_shares(WINE, pca.components_ * [[1e-30], [-1], [1e30]])
    np.testing.assert_allclose([*shares, together], [*pca.explained_variance_ratio_, shares.sum()], rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_an_oblique_axis_has_the_share_that_it_predicts(seed):
    weights = np.random.default_rng(seed).normal(size=(2, 13)) + 1
    X, view = WINE.standard, WINE.standard @ weights.T
    left = [X - LinearRegression().fit(y, X).predict(y) for y in (view[:, :1], view[:, 1:], view)]
    shares, together = variance_shares(WINE, weights)
    np.testing.assert_allclose([*shares, together], [1 - (each**2).sum() / (X**2).sum() for each in left], rtol=1e-4)


def test_an_empty_axis_has_no_share_and_a_repeated_one_adds_none():
    shares, together = variance_shares(WINE, np.eye(13)[[0, 0, 1]] * [[1], [2], [0]])
    assert shares.tolist() == pytest.approx([together, together, 0])
