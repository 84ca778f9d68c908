import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from core.errors import InputError
from core.monitor import Monitor, generated_plant

either_order = pytest.mark.parametrize("ordered", [False, True])
either_reference = pytest.mark.parametrize("clean", [True, False])


def sensors(n, width=8, carry=0.0, seed=0):
    """Correlated columns of unit variance, each row carrying over this much of the one before."""
    rng = np.random.default_rng(seed)
    mixing = np.eye(width) + 0.5 * rng.normal(size=(width, width)) / np.sqrt(width)
    sources = lfilter([np.sqrt(1 - carry**2)], [1, -carry], rng.normal(size=(n + 200, width)), axis=0)[200:]
    return sources @ mixing / np.linalg.norm(mixing, axis=0)


def flagged(monitor, X):
    return np.mean(monitor.predict(X) == -1)


@either_order
@either_reference
def test_scikit_learns_checks(ordered, clean):
    by_design = ["check_methods_sample_order_invariance", "check_methods_subset_invariance"] * ordered
    check_estimator(
        Monitor(0.05 if ordered else 0.01, ordered, clean),
        expected_failed_checks=dict.fromkeys(by_design, "A row depends on those before it."),
        on_skip=None,
    )


@pytest.mark.parametrize(
    ("ordered", "carry", "clean"), [(False, 0, True), (False, 0, False), (True, 0, True), (True, 0.9, True)]
)
def test_the_share_of_false_alarms_asked_for_is_the_share_got(ordered, carry, clean):
    asked, got = np.array([0.01, 0.05, 0.2]), []
    for seed in range(24 if ordered else 8):
        X = sensors(8000, carry=carry, seed=seed)
        monitor = Monitor(ordered=ordered, clean=clean).fit(X[:2000])
        scores = monitor.unusualness(X[2000:])
        got.append([np.mean(scores > monitor.limit(share)) for share in asked])
    np.testing.assert_allclose(np.mean(got, axis=0), asked, rtol=0.4 if ordered else 0.25)


def test_false_alarms_hold_for_long_tails_and_for_wide_tables():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(12_000, 5))
    assert flagged(Monitor(0.05).fit(X[:2000]), X[2000:]) == pytest.approx(0.05, abs=0.015)
    spectra = rng.normal(size=(460, 4)) @ rng.normal(size=(4, 1841)) + 0.1 * rng.normal(size=(460, 1841))
    monitor = Monitor(0.1).fit(spectra[:60])
    assert 0.02 < flagged(monitor, spectra[60:]) < 0.2
    spectra[:, 900:920] += 2
    assert flagged(monitor, spectra[60:]) > 0.95
    assert 900 <= monitor.contributions(spectra[60:]).sum(axis=0).argmax() < 920


@either_order
@pytest.mark.parametrize("width", [2, 10, 50])
def test_a_step_of_seven_deviations_is_flagged_and_named(ordered, width):
    X = sensors(1500, width, carry=0.7 * ordered)
    monitor = Monitor(ordered=ordered).fit(X[:1000])
    X[1200:, 1] += 7
    assert flagged(monitor, X[1200:]) > 0.97
    assert monitor.predict(X[1000:])[200] == -1
    assert np.mean(monitor.contributions(X[1000:])[200:].argmax(axis=1) == 1) > 0.97


@either_order
def test_a_broken_relation_is_flagged_though_every_column_is_in_range(ordered):
    X = sensors(1200, 20)
    X[:, 0] = X[:, 1] + 0.05 * X[:, 0]
    monitor = Monitor(ordered=ordered).fit(X[:1000])
    X[:, 0] += 0.5
    assert flagged(monitor, X[1000:]) > 0.95
    assert set(np.argsort(monitor.contributions(X[1000:]).sum(axis=0))[-2:]) == {0, 1}


@either_order
@pytest.mark.parametrize("glitch", [12, -9999])
def test_one_glitch_in_the_reference_does_not_blind_the_monitor(ordered, glitch):
    X = sensors(1300, carry=0.7 * ordered)
    X[300, 0] = glitch
    monitor = Monitor(ordered=ordered).fit(X[:1000])
    assert monitor.reference_unusualness_.argmax() == 300
    X[1000:, 0] -= 7
    assert flagged(monitor, X[1000:]) > 0.95


def test_the_gap_between_two_groups_is_unusual():
    X = sensors(600, 3) + np.where(np.arange(600) % 2, 8, -8)[:, None]
    assert Monitor().fit(X).predict([[0, 0, 0], [8, 8, 8]]).tolist() == [-1, 1]


@either_reference
def test_an_iris_with_an_eleven_centimetre_petal(clean):
    monitor = Monitor(clean=clean).fit(load_iris().data)
    irises = [[5.8, 2.8, 4.3, 1.3], [5.8, 2.8, 11.0, 1.3], [7.7, 3.0, 11.0, 2.3]]
    assert monitor.predict(irises).tolist() == [1, -1, -1]
    assert monitor.contributions(irises)[1:].argmax(axis=1).tolist() == [2, 2]


@either_order
@pytest.mark.parametrize("width", [0, 4])
def test_any_change_in_a_constant_column_is_unusual(ordered, width):
    X = np.column_stack([sensors(300)[:, :width], np.full(300, 1000.0)])
    monitor = Monitor(1e-6, ordered).fit(X)
    X[7, -1] = 1000.01
    assert np.flatnonzero(monitor.predict(X) == -1).tolist() == [7]
    assert monitor.contributions(X, [7]).argmax() == width


@either_order
@pytest.mark.parametrize("levels", [1, 3, 40])
def test_an_unseen_category_is_unusual_and_a_gap_is_not(ordered, levels):
    frame = pd.DataFrame(sensors(400, 3), columns=list("abc"))
    frame["kind"] = [f"kind {k}" for k in np.random.default_rng(0).integers(levels, size=400)]
    frame["time"] = pd.date_range("2024-01-01", periods=400)
    monitor = Monitor(0.001, ordered).fit(frame)
    new = frame[:30].copy()
    new.loc[29, "kind"], new.loc[5, "kind"], new.loc[6, "a"] = "new", None, np.nan
    new.loc[9, ["a", "b", "c"]] = np.nan
    assert np.flatnonzero(monitor.predict(new) == -1).tolist() == [29]
    assert np.flatnonzero(np.isnan(monitor.score_samples(new))).tolist() == [9]
    assert monitor.contributions(new, [29]).argmax() == 3
    assert np.isnan(monitor.bands_).all(axis=1).tolist() == [False, False, False, True, True]


def test_a_column_of_identifiers_does_not_make_every_row_unusual():
    frame = pd.DataFrame(sensors(800, 3), columns=list("abc")).assign(name=[f"n{i}" for i in range(800)])
    assert flagged(Monitor().fit(frame[:500]), frame[500:]) < 0.05


@either_order
@pytest.mark.parametrize("gaps_from", [0, 2000])
def test_gaps_in_closely_related_columns_raise_no_alarms_and_hide_no_fault(ordered, gaps_from):
    X = sensors(4000, carry=0.8 * ordered)
    X[:, 0] = X[:, 1] + 0.05 * X[:, 0]
    X[gaps_from:][np.random.default_rng(1).random(X[gaps_from:].shape) < 0.05] = np.nan
    monitor = Monitor(ordered=ordered).fit(X[:2000])
    assert flagged(monitor, X[2000:]) < 0.03
    X[:, 0] += 1
    assert flagged(monitor, X[2000:]) > 0.8


@either_order
def test_an_unclean_reference_is_ranked_and_does_not_hide_its_own_faults(ordered):
    X, odd = sensors(2000), np.arange(2000) // 200 == 6
    X[odd, :2] += 7
    monitor = Monitor(ordered=ordered, clean=False).fit(X)
    assert roc_auc_score(odd, monitor.reference_unusualness_) > 0.99
    assert flagged(monitor, X[odd]) > 0.95
    assert flagged(monitor, X[~odd]) < 0.04
    assert monitor.bands_[0, 1] < 3.5


def test_a_fault_through_a_third_of_an_unclean_series_is_found():
    X = sensors(3000, carry=0.8)
    X[2000:, 0] += 7
    monitor = Monitor(ordered=True, clean=False).fit(X)
    assert flagged(monitor, X[2000:]) > 0.95
    assert flagged(monitor, X[:2000]) < 0.03


@either_order
def test_a_minority_category_of_an_unclean_reference_is_normal(ordered):
    frame = pd.DataFrame(sensors(2000, 4), columns=list("abcd"))
    frame["line"] = np.random.default_rng(0).choice(list("xyz"), 2000, p=[0.6, 0.3, 0.1])
    assert flagged(Monitor(ordered=ordered, clean=False).fit(frame), frame) < 0.03


def test_a_sensor_that_wanders_further_than_in_the_reference_is_judged_by_its_steps():
    X = sensors(800)
    X[:, 0] = np.linspace(0, 8, 800) + 0.02 * X[:, 0]
    monitor = Monitor(ordered=True).fit(X[:400])
    assert flagged(monitor, X[400:]) < 0.05
    X[600:, 0] += 1
    assert monitor.predict(X[400:])[200] == -1


@either_order
def test_the_references_own_rows_score_like_new_ones(ordered):
    X = sensors(3000, 30, carry=0.5 * ordered)
    monitor = Monitor(ordered=ordered).fit(X[:600])
    assert np.median(monitor.reference_unusualness_) == pytest.approx(1)
    assert np.median(monitor.unusualness(X[600:])) == pytest.approx(1, abs=0.06)


def test_time_order_looks_back_only_and_soon_forgets_a_glitch():
    X = sensors(2000, carry=0.8)
    monitor = Monitor(0.001, ordered=True).fit(X[:1500])
    watched = X[1500:]
    before = monitor.unusualness(watched)
    watched[100, 2] = 1e30
    after = monitor.unusualness(watched)
    np.testing.assert_allclose(after[:100], before[:100])
    assert after[100] > 1000
    assert (after[140:] < monitor.limit_).all()


@either_order
def test_contributions_of_some_rows_are_those_of_all_and_add_up(ordered):
    X = sensors(140_000, carry=0.8)
    monitor = Monitor(ordered=ordered).fit(X[:500])
    everything = monitor.contributions(X)
    np.testing.assert_allclose(everything.sum(axis=1), monitor.unusualness(X))
    for rows in (slice(124_990, 125_010), [70_000, 3, -1, 3], X[:, 0] > 4, []):
        np.testing.assert_allclose(monitor.contributions(X, rows), everything[rows], atol=1e-9)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(3, 40),
    st.integers(1, 12),
    st.sampled_from(["normal", "twins", "one-hot", "gaps", "vast", "minute"]),
    st.booleans(),
    st.booleans(),
)
def test_awkward_references_give_finite_scores_and_flag_a_far_row(n, width, kind, ordered, clean):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, width))
    if kind == "twins":
        X = X[np.arange(n) % 2]
    elif kind == "one-hot":
        X = np.eye(width)[rng.integers(width, size=n)]
    elif kind == "gaps":
        X[3:][rng.random(X[3:].shape) < 0.3] = np.nan
    X *= {"vast": 1e200, "minute": 1e-200}.get(kind, 1)
    monitor = Monitor(ordered=ordered, clean=clean).fit(X)
    scores = monitor.unusualness(X[:3])
    assert np.isfinite(scores).all() and (scores > 0).all()
    assert monitor.limit(0.5) <= monitor.limit(0.01) <= monitor.limit(1e-4) < np.inf
    assert monitor.predict(np.full((1, width), 1e6 * np.nanmax(np.abs(X)))) == -1


@either_order
def test_units_do_not_matter(ordered):
    X = sensors(600)
    other = X * np.logspace(-6, 6, 8) + 5 * np.logspace(-4, 8, 8)
    scores = [Monitor(ordered=ordered).fit(each[:400]).unusualness(each[400:]) for each in (X, other)]
    np.testing.assert_allclose(*scores, rtol=1e-5)


def test_bad_input_is_refused_with_its_cause():
    frame = pd.DataFrame(sensors(50, 2), columns=["a", "b"])
    for share in (0, 1, 5, np.nan, "1%"):
        with pytest.raises(InputError, match="between 0 and 1"):
            Monitor(share).fit(frame)
    for few in (frame[:2], frame[:0], frame * np.nan):
        with pytest.raises(InputError, match="at least 3 rows"):
            Monitor().fit(few)
    monitor = Monitor().fit(frame)
    with pytest.raises(InputError, match="holds text"):
        monitor.predict(frame.assign(a=["x", "y"] * 25))
    with pytest.raises(ValueError, match="missing"):
        monitor.predict(frame[["a"]])


def test_the_plants_faults_are_its_two_long_episodes():
    plant = generated_plant()
    readings = plant.drop(columns="state")
    monitor = Monitor(ordered=True).fit(readings[:1440])
    episodes = monitor.episodes(readings, most=2)
    named = [readings.columns[episode.columns[0]] for episode in episodes]
    assert named == ["Outlet temperature (°C)", "Vibration (mm/s)"]
    for episode, state in zip(episodes, ["fouled exchanger", "worn bearing"], strict=True):
        rows = np.flatnonzero(plant.state == state)
        assert 0 <= episode.start - rows[0] <= 15
        assert 0 <= episode.stop - rows[-1] < 40


@either_reference
@pytest.mark.parametrize("shape", [(100, 1000), (25, 4000)])
def test_among_many_columns_chance_drowns_neither_a_broad_change_nor_one_stray_value(shape, clean):
    rng = np.random.default_rng(0)
    monitor = Monitor(clean=clean).fit(rng.normal(size=shape))
    normal = rng.normal(size=(100, shape[1]))
    broad, stray = normal.copy(), normal.copy()
    broad[:, ::10] += 2
    stray[:, 7] = 12
    assert flagged(monitor, broad) > 0.95 and flagged(monitor, stray) > 0.95
    assert not clean or flagged(monitor, normal) < 0.1


def test_among_very_many_columns_new_rows_score_like_held_out_ones():
    X = np.random.default_rng(0).normal(size=(200, 12_000))
    monitor, later = Monitor(0.05).fit(X[:100]), X[100:]
    held_out = monitor.reference_unusualness_
    assert abs(np.median(monitor.unusualness(later)) - np.median(held_out)) < 0.5 * held_out.std()
    assert flagged(monitor, later + (np.arange(12_000) % 10 == 0)) > 0.95
    later[np.arange(100), np.arange(100)] = 7
    assert flagged(monitor, later) > 0.95


def logged_counts(n, fold=1, seed=0):
    """Of 6,000 genes, many of them nearly silent. A tenth is raised by `fold`."""
    means = np.exp(np.random.default_rng(9).normal(2.5, 2.5, 6000)) * np.where(np.arange(6000) % 10, 1, fold)
    rng = np.random.default_rng(seed)
    return np.log1p(rng.poisson(rng.gamma(8, means / 8, (n, 6000))))


@either_order
@either_reference
def test_nearly_silent_genes_neither_raise_alarms_nor_hide_a_change(ordered, clean):
    reference, later = logged_counts(60), logged_counts(100, seed=1)
    monitor = Monitor(ordered=ordered, clean=clean).fit(reference)
    silent = ~reference.any(axis=0)
    assert later[:, silent].any(axis=1).mean() > 0.15
    assert flagged(monitor, later) < 0.08
    assert flagged(monitor, logged_counts(100, fold=2, seed=2)) > 0.85
    later[:, silent.argmax()] = np.log(500)
    assert flagged(monitor, later) == 1


def test_one_off_events_in_the_reference_excuse_no_change_in_a_constant():
    plant = np.hstack([sensors(50), 400 * np.eye(50, 3), np.full((50, 2), [0, 50])])
    tripped, reset = plant[10] + np.eye(13)[-2:]
    assert flagged(Monitor().fit(plant), [tripped, reset]) == 1
    counts = np.expm1(logged_counts(60))
    first, second = np.flatnonzero(~counts.any(axis=0))[:2]
    counts[0, first] = 900
    assert flagged(Monitor().fit(counts), counts[1:5] + 100 * (np.arange(6000) == second)) == 1


def test_long_tails_in_many_columns_do_not_hide_a_broad_change():
    X = np.random.default_rng(0).standard_t(5, (260, 5000))
    monitor, later = Monitor().fit(X[:60]), X[60:]
    assert flagged(monitor, later) < 0.08
    later[:, ::10] += 2
    assert flagged(monitor, later) > 0.95
    np.testing.assert_allclose(monitor.contributions(later).sum(axis=1), monitor.unusualness(later))


@pytest.mark.parametrize("shape", [(20, 10), (40, 10), (100, 50), (40, 600)])
def test_a_short_reference_in_time_order_does_not_call_normal_rows_unusual(shape):
    shares = []
    for rng in map(np.random.default_rng, range(8)):
        monitor, later = Monitor(ordered=True).fit(rng.normal(size=shape)), rng.normal(size=(200, shape[1]))
        shares.append([flagged(monitor, later), flagged(monitor, later + 2)])
    false_alarms, caught = np.mean(shares, axis=0)
    assert false_alarms < 0.04 and caught > 0.9


@either_reference
def test_gaps_in_a_column_that_hardly_varies_leave_its_one_change_its_size(clean):
    X = sensors(300)
    X[:, 3], X[5, 3] = 0.3, 1
    gapped = X.copy()
    gapped[10::9, 3] = np.nan
    whole, with_gaps = (Monitor(clean=clean).fit(each).reference_unusualness_[5] for each in (X, gapped))
    assert with_gaps == pytest.approx(whole, rel=0.7)


def test_bands_are_numpys_quantiles_despite_gaps():
    X = sensors(200)
    X[::7, 2], X[3, 4] = np.nan, np.inf
    expected = np.nanquantile(np.where(np.isinf(X), np.nan, X), [0.005, 0.995], axis=0).T
    np.testing.assert_allclose(Monitor().fit(X).bands_, expected)


@either_order
def test_fitting_reports_its_progress(ordered):
    shares = []
    Monitor(ordered=ordered).fit(sensors(200), progress=shares.append)
    assert len(shares) >= 5 and shares == sorted(shares) and shares[-1] == 1


def test_among_many_columns_a_row_that_is_odd_throughout_outranks_one_odd_cell():
    X = np.random.default_rng(0).normal(size=(102, 3000))
    X[100] *= 2.5
    X[101, 5] = 10
    throughout, one_cell = Monitor().fit(X[:100]).unusualness(X[100:])
    assert throughout > one_cell > 1


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_logarithms_are_judged_as_if_taken_beforehand_and_bands_stay_in_own_units(form):
    X = np.exp(2 * sensors(300, 3))
    X[7, 1] = np.nan
    logs = np.column_stack([X[:, 0], np.log1p(X[:, 1] / 0.01), X[:, 2]])
    inside, before = Monitor(logarithms={1: 0.01}).fit(form(X)), Monitor().fit(logs)
    np.testing.assert_allclose(inside.unusualness(form(X[:20])), before.unusualness(logs[:20]))
    np.testing.assert_allclose(inside.reference_unusualness_, before.reference_unusualness_)
    np.testing.assert_allclose(inside.bands_[1], 0.01 * np.expm1(before.bands_[1]))
    for wrong in ({9: 1.0}, {1: 0}):
        with pytest.raises(InputError, match="logarithms"):
            Monitor(logarithms=wrong).fit(form(X))
