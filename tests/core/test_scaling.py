import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.errors import InputError
from core.scaling import fit_scaling


@pytest.fixture
def X():
    return np.random.default_rng(0).normal([0, 1e9, -5], [1, 10, 1e-6], (300, 3))


def test_columns_get_their_mean_and_deviation(X):
    scaling, inner = fit_scaling(X)
    assert len(inner) == len(X)
    np.testing.assert_allclose(scaling.standardise(X), (X - X.mean(axis=0)) / X.std(axis=0), atol=1e-5)
    np.testing.assert_allclose(scaling.restore(scaling.standardise(X)), X, atol=1e-5)


def test_a_common_scale_keeps_relative_sizes(X):
    np.testing.assert_allclose(fit_scaling(X, "common")[0].spread, np.sqrt(X.var(axis=0).mean()))


def test_a_far_out_row_is_marked_and_changes_nothing(X):
    spoiled = np.vstack([X, [1e6, 1e9, -5]])
    scaling, inner = fit_scaling(spoiled)
    assert inner.tolist() == list(range(300))
    assert np.flatnonzero(scaling.far_out(spoiled)).tolist() == [300]
    np.testing.assert_allclose(scaling.spread, X.std(axis=0), rtol=1e-6)


def test_on_a_common_scale_a_blip_in_a_quiet_column_is_not_far_out(X):
    X[7, 2] += 0.01
    assert fit_scaling(X)[0].far_out(X)[7]
    assert not fit_scaling(X, "common")[0].far_out(X).any()


def test_at_most_a_twentieth_of_the_rows_are_far_out():
    X = np.random.default_rng(0).standard_cauchy((1_000, 200))
    scaling, inner = fit_scaling(X)
    assert len(inner) == 950 == np.count_nonzero(~scaling.far_out(X))


def test_indicators_and_constants_are_centred_but_not_stretched():
    rare, rounded = np.arange(100) < 3, np.where(np.arange(100) % 2, 0.3, 0.1 + 0.2)
    scaling, inner = fit_scaling(np.column_stack([rare, np.full(100, 7.0), rounded]))
    assert scaling.spread.tolist() == [1, 1, 1] and len(inner) == 100
    np.testing.assert_allclose(scaling.centre, [0.03, 7, 0.3])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(X, unit):
    np.testing.assert_allclose(
        fit_scaling(X * unit)[0].standardise(X * unit), fit_scaling(X)[0].standardise(X), atol=1e-5
    )


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    arrays(float, st.tuples(st.integers(1, 30), st.integers(1, 4)), elements=st.floats(-1e300, 1e300)),
    st.sampled_from(["columns", "common"]),
)
def test_any_table_gets_finite_values(X, scale):
    scaling, inner = fit_scaling(X, scale)
    assert np.isfinite(scaling.standardise(X)).all() and np.isfinite(scaling.centre).all()
    assert len(inner) > len(X) / 2


def test_an_unknown_scale_is_refused(X):
    with pytest.raises(InputError, match="common"):
        fit_scaling(X, "rows")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["columns", "common"])
def test_a_column_as_wide_as_floats_go_is_standardised_like_any_other(scale):
    line = np.linspace(-1, 1, 61)[:, None]
    standard = fit_scaling(1.7e308 * line, scale)[0].standardise(1.7e308 * line)
    np.testing.assert_allclose(standard, line / line.std(), atol=1e-5)
