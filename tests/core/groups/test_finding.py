import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

from core.errors import InputError
from core.groups import Verdict, find_groups

pytestmark = pytest.mark.filterwarnings("error")


def test_planted_groups_are_found_in_any_units_and_shown():
    X, truth = make_blobs([300, 200, 100], 8, random_state=0)
    frame = pd.DataFrame(X * np.logspace(-4, 4, 8))
    found = find_groups(frame)
    assert np.array_equal(found.labels_, truth)
    assert found.p_value_ < 0.001
    assert found.n_real_groups_ == 3
    assert [each.verdict for each in found.group_evidence_] == [Verdict.REAL] * 3
    assert KNeighborsClassifier().fit(found.view(frame), truth).score(found.view(frame), truth) == 1


@pytest.mark.parametrize("shape", [(200, 20), (45, 300), (1000, 3)])
def test_noise_is_split_but_not_believed(shape):
    found = find_groups(np.random.default_rng(0).normal(size=shape))
    assert found.p_value_ > 0.05
    assert found.n_groups_ > 1
    assert found.n_real_groups_ == 1
    assert not any(each.is_real for each in found.group_evidence_)
    assert "Nothing here stands out from noise" in found.evidence_.sentence


def test_each_further_group_is_one_cut_of_the_last():
    found = find_groups(make_blobs(400, 5, centers=4, random_state=1)[0])
    before = found.with_count(1).labels_
    for count in range(2, 9):
        labels = found.with_count(count).labels_
        assert labels.max() + 1 == len(set(zip(before, labels, strict=True))) == count
        before = labels


def test_curved_groups_stay_whole():
    X, truth = make_circles(900, noise=0.05, factor=0.5, random_state=0)
    assert adjusted_rand_score(truth, find_groups(X).labels_) > 0.98


def test_a_rare_group_of_a_large_table_is_found_and_stays_real_when_stored():
    X, truth = make_blobs([60_000, 40_000, 50], 10, random_state=0)
    found = pickle.loads(pickle.dumps(find_groups(X)))
    assert np.array_equal(found.labels_, truth)
    assert found.with_count(3).group_evidence_[2].is_real


def test_a_gap_in_one_of_many_columns_is_found():
    X = np.random.default_rng(0).normal(size=(400, 60))
    X[:150, 7] += 8
    found = find_groups(X)
    assert found.p_value_ < 0.001
    assert adjusted_rand_score(np.arange(400) < 150, found.labels_) > 0.95


def test_a_small_distinct_group_is_not_swallowed():
    X, truth = make_blobs([500, 400, 6], 30, center_box=(-3, 3), random_state=0)
    assert np.array_equal(find_groups(X).labels_, truth)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    arrays(float, st.tuples(st.integers(2, 40), st.integers(1, 4)), elements=st.integers(-3, 3)),
    st.none() | st.integers(1, 5),
)
def test_any_table_gets_codes_by_size_and_equal_rows_agree(X, n_groups):
    found = find_groups(X, n_groups=n_groups)
    sizes = np.bincount(found.labels_)
    assert np.all(np.diff(sizes) <= 0)
    assert len(sizes) == found.n_groups_ <= (n_groups or len(X))
    assert len(np.unique(np.c_[X, found.labels_], axis=0)) == len(np.unique(X, axis=0))
    assert np.isfinite(found.weights_).all()
    assert 0 < found.p_value_ <= 1


def test_a_count_below_one_is_refused():
    with pytest.raises(InputError, match="at least one group"):
        find_groups(np.eye(5), n_groups=0)


def test_odd_rows_of_a_small_wide_table_are_no_groups_of_their_own():
    rng, truth = np.random.default_rng(0), np.arange(48) // 12
    X = rng.normal(size=(48, 500)) + 0.7 * rng.normal(size=(4, 500))[truth]
    X[[3, 15, 28, 40]] += 1.3 * rng.normal(size=(4, 500))
    assert adjusted_rand_score(truth, find_groups(X).labels_) == 1


def test_the_view_of_spectra_has_smooth_weights_rather_than_noise():
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    peaks = np.exp(-(((np.arange(300) - np.array([[80], [150], [220]])) / 12) ** 2))
    X = peaks[truth] * rng.uniform(0.8, 1.2, (90, 1)) + rng.normal(0, 0.1, (90, 1)) + rng.normal(0, 0.002, (90, 300))
    weights = find_groups(X).weights_
    assert (np.linalg.norm(np.diff(weights), axis=1) < 0.2 * np.linalg.norm(weights, axis=1)).all()


def test_two_rows_far_from_every_group_join_none():
    X, truth = make_blobs([30, 30, 2], centers=40 * np.eye(3, 6), random_state=0)
    labels = find_groups(X).labels_
    assert np.array_equal(labels == labels.max(), truth == 2)
