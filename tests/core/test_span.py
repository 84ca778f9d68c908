import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from core.analysis.holdout import search_splits
from core.analysis.pad import TICKS, map_pad
from core.families import is_slow
from core.maps import MAPS, BetaSIM, measures, train_map
from core.span import compacted
from core.training_set import TrainingSet


def tissues(n_rows=48, n_columns=2400, seed=0):
    rng = np.random.default_rng(seed)
    classes = np.arange(n_rows) % 4
    X = rng.normal(size=(n_rows, n_columns)) + rng.normal(0, 0.7, (4, n_columns))[classes]
    return X * rng.lognormal(size=n_columns) + 50, classes


@pytest.fixture
def on_every_column(monkeypatch):
    return lambda: monkeypatch.setattr("core.span.VERY_WIDE", 10**9)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 30), st.integers(1, 30), st.sampled_from(["columns", "common"]), st.integers(0, 999))
def test_spanned_rows_keep_their_distances_and_lead_back_to_the_table(n_rows, rank, scale, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, rank)) @ rng.normal(size=(rank, 2100)) + 7
    training = TrainingSet(X, scale)
    rows = training.spanned.standard
    assert rows.shape[1] == min(rank, len(rows) - 1)
    np.testing.assert_allclose(pdist(rows) * training.span_unit, pdist(training.standard), rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(training.restore(rows), X[training.rows], atol=2e-2)
    assert rows.var(axis=0).mean() == pytest.approx(training.standard.var(axis=0).mean(), rel=1e-3)


@pytest.mark.parametrize("key", ["som", "batch_som", "visom", "sim", "competitive", "wevos_som"])
def test_a_map_without_a_rule_for_each_column_is_the_same_in_the_span(key, on_every_column):
    X, values = tissues()[0], {"rows": 4, "columns": 5, "n_steps": 1000}
    spanned = train_map(key, values, TrainingSet(X))
    on_every_column()
    np.testing.assert_allclose(
        spanned.standard_weights, train_map(key, values, TrainingSet(X)).standard_weights, atol=0.02
    )


@pytest.mark.parametrize("key", ["beta_sim", "mlhl_sim"])
def test_a_map_with_such_a_rule_fits_as_well_there_and_parts_the_classes(key, on_every_column):
    (X, classes), values = tissues(), {"rows": 5, "columns": 5, "n_steps": 4000}
    run = train_map(key, values, TrainingSet(X), watch=True)
    on_every_column()
    assert run.assign(X).errors.mean() < 1.02 * train_map(key, values, TrainingSet(X)).assign(X).errors.mean()
    assert run.classification_error(X[8:], classes[8:], X[:8], classes[:8]) == 0 and not run.flaw
    np.testing.assert_allclose(run.frames[-1], run.weights, rtol=1e-5)


def test_the_estimator_the_run_and_the_pad_agree():
    X, values = tissues()[0], {"rows": 3, "columns": 3, "n_steps": 1000}
    run = train_map("beta_sim", values, training := TrainingSet(X))
    np.testing.assert_allclose(BetaSIM((3, 3), n_steps=1000).fit(X).weights_, run.weights, rtol=1e-6)
    cell = map_pad("beta_sim", values, training).quantization_error[TICKS.index(4), TICKS.index(3)]
    assert cell == pytest.approx(measures.quantization_error(run.assign(X)), rel=1e-3)


@pytest.mark.parametrize("stray", [0, 1e6])
def test_a_wide_maps_measures_are_those_on_every_column(on_every_column, stray):
    run, new = train_map("beta_sim", {"rows": 4, "columns": 4}, TrainingSet(tissues()[0])), tissues(60)[0]
    new[0, 0] += stray
    compact = run.measure(new)
    on_every_column()
    assert vars(compact) == pytest.approx(vars(run.measure(new)), rel=1e-3)


def test_compacted_sets_keep_the_distances_between_them():
    first, second = np.split(np.random.default_rng(0).normal(3, 1, (30, 3000)), [10])
    narrow = compacted(first, second)
    assert narrow[0].shape == (10, 30)
    np.testing.assert_allclose(cdist(*narrow), cdist(first, second))


@pytest.mark.parametrize("key", MAPS)
def test_rows_that_are_all_alike_give_a_map_on_them(key):
    run = train_map(key, {"rows": 2, "columns": 2, "n_steps": 1000}, TrainingSet(np.full((5, 2100), 3.0)))
    np.testing.assert_allclose(run.weights, 3)


def test_a_wide_table_is_mapped_under_the_slider_and_tuned_on_all_of_its_few_rows():
    assert not is_slow("map", "beta_sim", {}, (200, 60_000))
    [split, *_] = search_splits(np.random.default_rng(0).random((120, 40_000), np.float32), None, "columns")
    assert len(split.X_train) + len(split.X_test) == 120
