import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from core import influence
from core.influence import TABLE_REACH, look_up, rule_curve, tabulate

VALUES = np.random.default_rng(0).normal(0, influence.WORKING_SPREAD, 5_000)
shapes = st.floats(1.1, 20)


@settings(derandomize=True, deadline=None)
@given(shapes, shapes)
def test_beta_rule_is_the_absolute_slope_of_the_beta_density(alpha, beta):
    r, h = np.linspace(0.01, 0.99, 50), 1e-6
    slope = (stats.beta.pdf(r + h, alpha, beta) - stats.beta.pdf(r - h, alpha, beta)) / (2 * h)
    np.testing.assert_allclose(influence.beta(r, alpha, beta), np.abs(slope), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(influence.beta(-r, alpha, beta), -np.abs(slope), rtol=1e-5, atol=1e-6)


def test_beta_rule_is_zero_at_zero_and_at_the_mode():
    np.testing.assert_allclose(influence.beta(np.array([0, 2 / 5]), 3, 4), 0, atol=1e-12)


@pytest.mark.parametrize("p", [0.5, 1, 2, 5])
def test_maximum_likelihood_rule_is_the_score_of_a_generalised_normal(p):
    e, h = np.linspace(-0.95, 0.95, 20), 1e-6
    score = (stats.gennorm.logpdf(e - h, p) - stats.gennorm.logpdf(e + h, p)) / (2 * h)
    np.testing.assert_allclose(p * influence.maximum_likelihood(e, p), score, rtol=1e-4)


@settings(derandomize=True, deadline=None)
@given(shapes, shapes, st.sampled_from([1, 1e-3, 1e-9, 0, 100]))
def test_a_table_is_finite_whatever_the_values(alpha, beta, size):
    for g in (lambda e: influence.beta(e, alpha, beta), lambda e: influence.maximum_likelihood(e, alpha / 2)):
        rule = tabulate(g, size * VALUES)
        assert np.isfinite(rule.table).all() and rule.table[0] == 0 and np.isfinite(rule.gain)


@pytest.mark.parametrize("shape", [(3, 4), (10, 10), (4, 20)])
def test_a_tabulated_rule_pulls_as_hard_as_the_hebbian_one(shape):
    rule = tabulate(lambda e: influence.beta(e, *shape), VALUES)
    assert np.mean(rule(VALUES) ** 2) == pytest.approx(np.mean(VALUES**2), rel=0.01)
    np.testing.assert_allclose(rule(VALUES), rule.gain * influence.beta(VALUES, *shape), atol=0.01)


def test_kernels_read_the_curve_that_is_drawn():
    rule = tabulate(lambda e: influence.beta(e, 3, 4), VALUES)
    points = np.array([0, 0.0004, -0.123, 0.77, TABLE_REACH, -1e30])
    np.testing.assert_allclose([look_up(rule.table, e) for e in points], rule(points), atol=1e-6)


def test_the_curve_counts_every_residual():
    curve = rule_curve(tabulate(influence.hebbian, VALUES), np.array([[0.0, -0.505], [0.505, 7.0]]))
    assert curve.shares[[0, 40, -1]].tolist() == [0.25, 0.5, 0.25]
    np.testing.assert_allclose(curve.influence, curve.sizes, atol=1e-6)
