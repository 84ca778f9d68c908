import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from core.analysis.assign import assign_groups
from core.analysis.suggest import groups_in_picture, groups_on_map, suggest_groups, suggest_unit_groups
from core.errors import InputError
from core.groups import GapTest
from core.training_set import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")
CORNERS = np.array([[0, 0], [10, 0], [0, 10], [10, 10]])


def test_finds_the_count_and_puts_the_largest_first():
    view, truth = make_blobs([5000, 30_000, 1000, 12_000], centers=CORNERS, random_state=0)
    codes = suggest_groups(view)
    assert np.mean(codes == np.array([2, 0, 3, 1])[truth]) > 0.999


def test_a_curved_group_stays_whole():
    view, truth = make_moons(1000, noise=0.07, random_state=0)
    assert adjusted_rand_score(truth, suggest_groups(view)) > 0.99


def test_one_gaussian_is_one_group_unless_more_are_asked_for():
    view = np.random.default_rng(0).normal(size=(500, 2))
    assert set(suggest_groups(view)) == {0}
    assert set(suggest_groups(view, 3)) == {0, 1, 2}


def test_fewer_groups_than_clusters_cut_at_the_deepest_valley():
    view, truth = make_blobs(900, centers=[[0, 0], [6, 0], [30, 5]], random_state=0)
    assert adjusted_rand_score(truth == 2, suggest_groups(view, 2)) == 1


def test_a_wild_row_does_not_spoil_the_groups():
    view, truth = make_blobs(400, centers=CORNERS, random_state=0)
    view[0] = 1e9
    assert adjusted_rand_score(truth[1:], suggest_groups(view)[1:]) == 1


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    arrays(float, st.tuples(st.integers(1, 30), st.integers(1, 3)), elements=st.integers(-3, 3)),
    st.none() | st.integers(1, 5),
)
def test_any_points_get_codes_ordered_by_size(points, n_groups):
    for codes in (
        suggest_groups(points, n_groups),
        suggest_unit_groups(points, np.ones(len(points)), n_groups),
    ):
        sizes = np.bincount(codes)
        assert sizes.sum() == len(points)
        assert np.all(np.diff(sizes) <= 0)
        assert len(sizes) <= (n_groups or len(points))


def test_idle_units_make_no_group_and_rows_decide_the_order():
    units, truth = make_blobs([40, 20, 20], centers=10 * np.eye(3, 50), random_state=0)
    hits = np.where(truth == 2, 10, 1)
    codes = suggest_unit_groups(np.vstack([units, 100 * np.eye(1, 50)]), np.append(hits, 0))
    assert list(codes) == [*np.array([1, 2, 0])[truth], 1]


def test_zero_groups_is_refused():
    with pytest.raises(InputError, match="at least one group"):
        suggest_groups(CORNERS, 0)


def suggestions(X, n_slices=None):
    """In the picture of the first two columns, and on a map whose units are some of the rows."""
    test, units = GapTest(X, TrainingSet(X)), np.linalg.norm(X[:, None] - X[:40], axis=2).argmin(axis=1)
    return groups_in_picture(test, X[:, :2], n_slices), groups_on_map(test, X[:40], units, n_slices)


def test_a_skewed_cloud_is_cut_only_when_slices_are_asked_for():
    X = np.random.default_rng(0).exponential(size=(400, 3))
    assert [codes.max() for codes in suggestions(X)] == [0, 0]
    assert [codes.max() for codes in suggestions(X, 3)] == [2, 2]


def test_real_groups_are_suggested():
    X, truth = make_blobs(400, centers=CORNERS, random_state=0)
    assert [adjusted_rand_score(truth, codes) for codes in suggestions(X)] == [1, 1]


def test_a_new_row_far_from_every_group_is_in_none():
    X, truth = make_blobs(1000, centers=CORNERS, random_state=0)
    new = np.vstack([X[800:], [[5, 5], [40, 0]]])
    codes = assign_groups(X[:800], truth[:800], new)
    assert np.mean(codes[:-2] == truth[800:]) > 0.97
    assert list(codes[-2:]) == [-1, -1]
