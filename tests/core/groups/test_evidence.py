import numpy as np
import pytest
from scipy.stats import binom
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.groups import GapTest, Verdict
from core.groups.valley import surprise
from core.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")


def gap_test(X):
    X = np.asarray(X, float)
    return GapTest(X, TrainingSet(X))


@pytest.mark.parametrize(("peak", "valley", "share"), [(5, 0, 0.9), (30, 8, 0.5), (4000, 900, 0.3)])
def test_surprise_is_the_binomial_tail(peak, valley, share):
    assert surprise(peak, valley, share) == pytest.approx(-binom.logcdf(valley, peak + valley, share), abs=1e-4)


def test_a_cluster_is_real_and_its_half_a_slice():
    X, truth = make_blobs(600, 6, centers=4, random_state=0)
    test = gap_test(X)
    assert all(each.is_real for each in test.of_groups(truth))
    assert test.of_group(truth < 2).is_real
    half = (truth == 0) & (X[:, 0] > np.median(X[truth == 0, 0]))
    assert test.of_group(half).verdict is Verdict.SLICE
    assert test.of_group(half | (truth == 1)).verdict is Verdict.SLICE
    assert test.joined(np.where(half, 4, truth)).max() == 3


def test_a_cluster_in_the_middle_of_others_is_real():
    X, truth = make_blobs(750, centers=[[0, 0], [9, 0], [-9, 0], [0, 9], [0, -9]], random_state=0)
    assert gap_test(X).of_group(truth == 0).is_real


def test_rows_between_two_slices_fill_their_gap():
    X = np.random.default_rng(0).random((900, 2))
    codes = np.select([X[:, 0] < 0.3, X[:, 0] > 0.7], [0, 1], -1)
    assert [each.verdict for each in gap_test(X).of_groups(codes)] == [Verdict.SLICE] * 2


@pytest.mark.parametrize("n_inside", [0, 3, 100])
def test_a_side_of_few_rows_is_not_judged(n_inside):
    X = np.random.default_rng(0).normal(size=(100, 3))
    assert gap_test(X).of_group(np.arange(100) < n_inside).verdict is Verdict.TOO_FEW


@pytest.mark.parametrize("seed", range(5))
def test_a_gap_that_was_searched_for_in_wide_noise_is_not_real(seed):
    X = np.random.default_rng(seed).normal(size=(45, 300))
    codes = KMeans(2, random_state=0).fit_predict(X)
    leading = PCA(40, random_state=0).fit_transform(X)
    view = np.c_[LinearDiscriminantAnalysis().fit_transform(leading, codes), leading[:, 2]]
    assert np.diff(np.sort(view[:, 0])).max() > 1
    assert not gap_test(X).of_group(codes == 0).is_real
    assert not gap_test(X).of_view(view).is_real


def test_a_view_is_real_only_if_it_shows_the_gap():
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:120, 0] += 7
    assert gap_test(X).of_view(X[:, :2]).is_real
    assert not gap_test(X).of_view(X[:, 2:]).is_real
    assert gap_test(X).of_view(np.where(np.arange(300)[:, None] % 3, X[:, :2], np.nan)).is_real


def test_ties_and_repeats_make_no_gap_but_columns_that_agree_do():
    rng = np.random.default_rng(0)
    noise, level = rng.normal(size=(1500, 3)), rng.integers(2, size=1500)
    for columns in (
        level,
        np.eye(2)[level],
        level * rng.poisson(9, 1500),
        level + 2 * level * rng.integers(2, size=1500),
    ):
        assert not gap_test(np.c_[noise, columns]).of_group(level == 0).is_real
    repeated = np.repeat(noise[:30], 20, axis=0)
    assert not gap_test(repeated).of_view(repeated[:, :2]).is_real
    answers = rng.random((1500, 20)) < np.where(level, 0.85, 0.15)[:, None]
    assert gap_test(answers).of_group(level == 0).is_real


def test_the_half_of_a_ring_is_a_slice():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 2000)
    X = np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.08, (2000, 2))
    assert gap_test(X).of_group(X[:, 1] > 0).verdict is Verdict.SLICE


@pytest.mark.parametrize("share", [0.3, 0.5, 0.75])
def test_the_rest_of_a_cluster_cannot_hide_among_its_neighbours(share):
    X, truth = make_blobs(2700, centers=[[x, y] for x in (0, 10, 20) for y in (0, 10, 20)], random_state=0)
    test = gap_test(X)
    for code in range(9):
        along = X @ [np.cos(code), np.sin(code)]
        assert not test.of_group((truth == code) & (along < np.quantile(along[truth == code], share))).is_real
