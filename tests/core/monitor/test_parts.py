import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from core.monitor import Monitor
from core.monitor.dynamics import independent_values
from core.monitor.episodes import leading, stretches
from core.monitor.limits import Limits
from core.monitor.metric import Metric
from core.monitor.search import NEIGHBOURS, PANELS, Anchors


@pytest.mark.parametrize("shape", [(50, 6), (5, 30)])
def test_a_metric_is_a_power_of_the_covariance(shape):
    rng = np.random.default_rng(0)
    Z, ridges, eye = rng.normal(size=shape), rng.uniform(0.1, 2, shape[1]), np.eye(shape[1])
    C = Z.T @ Z / len(Z)
    np.testing.assert_allclose(Metric.fit(Z, ridges)(eye), np.linalg.inv(C + np.diag(ridges)), atol=1e-10)
    np.testing.assert_allclose(Metric.fit(Z, 0.1, 0.2)(eye), fractional_matrix_power(C + 0.1 * eye, -0.2), atol=1e-10)


def test_gaps_are_completed_by_the_conditional_mean():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6))
    C, row = Z.T @ Z / 200 + 0.01 * np.eye(6), np.r_[np.nan, np.nan, np.nan, Z[0, 3:]]
    expected = C[:3, 3:] @ np.linalg.solve(C[3:, 3:], row[3:])
    np.testing.assert_allclose(Metric.fit(Z, 0.01).complete(row[None])[0], np.r_[expected, row[3:]])


@pytest.mark.parametrize("n_anchors", [3, PANELS, 500])
def test_the_search_finds_the_nearest_anchors(n_anchors):
    rng = np.random.default_rng(0)
    points, anchors = rng.normal(size=(300, 5)), rng.normal(size=(n_anchors, 5))
    found, exact = Anchors(anchors).nearest(points).T, cdist(points, anchors).argsort(axis=1)[:, :NEIGHBOURS]
    np.testing.assert_array_equal(found[:, 0], exact[:, 0])
    shared = np.mean([np.isin(*pair) for pair in zip(found, exact, strict=True)])
    assert shared >= (1 if n_anchors <= PANELS else 0.85)


def test_a_row_is_not_its_own_neighbour_but_its_twin_is():
    anchors = Anchors(np.array([[0.0], [1.0], [1.0], [4.0]]))
    np.testing.assert_allclose(anchors.squared_offsets(np.array([[0.0], [1.0]])), [[1 + 2**2], [0 + (2 / 3) ** 2]])


@pytest.mark.parametrize("carry", [0, 0.5, 0.9])
def test_independent_values_of_an_autoregression(carry):
    series = lfilter([1], [1, -carry], np.random.default_rng(0).normal(size=(50_000, 1)), axis=0)
    assert independent_values(series)[0] == pytest.approx(50_000 * (1 - carry) / (1 + carry), rel=0.2)


def test_limits_are_order_statistics_and_then_follow_an_exponential_tail():
    assert Limits.fit(np.arange(1.0, 100), ordered=False).at(0.05) == pytest.approx(95, rel=1e-5)
    scores = -np.log(np.arange(1, 1000) / 1000)
    assert Limits.fit(scores, ordered=False).at(1e-6) == pytest.approx(-np.log(1e-6), rel=0.05)


def test_brief_dips_do_not_split_a_stretch():
    flags = np.array([each == "x" for each in "xx.....x......xx"])
    assert [each.tolist() for each in stretches(flags, 5)] == [[0, 14], [8, 16]]
    assert [each.tolist() for each in stretches(flags[2:7])] == [[], []]


def test_leading_columns_leave_out_those_with_little_blame():
    assert leading(np.array([1.0, 3.0, 6.0])) == ((2, 1), (0.6, 0.3))


def test_without_time_order_each_flagged_row_is_an_episode():
    X = np.random.default_rng(0).normal(size=(500, 4))
    monitor = Monitor(1e-4).fit(X)
    assert monitor.episodes(X) == []
    X[[10, 11, 40], [0, 3, 2]] = 12, 30, 20
    found = [(episode.start, episode.length, episode.columns) for episode in monitor.episodes(X)]
    assert found == [(10, 1, (0,)), (11, 1, (3,)), (40, 1, (2,))]
    assert [episode.peak for episode in monitor.episodes(X, most=2)] == [11, 40]
