from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_digits

from core.declarations import Choice
from core.errors import InputError
from core.maps import MAPS, estimated_seconds, train_map
from core.maps import run as run_module
from core.training_set import TrainingSet


def awkward_tables():
    rng = np.random.default_rng(0)
    plain = rng.normal(size=(60, 4))
    return [
        plain,
        np.vstack([plain, [1e30, 0, 0, 0]]),
        np.column_stack([plain, np.full(60, 7.0)]),
        np.repeat(plain[:3], 20, axis=0),
        rng.normal(size=(5, 40)),
        rng.standard_cauchy((200, 3)),
        plain * [1e150, 1e-150, 1, 1],
        plain[:, :1],
        plain[:1],
        np.ones((10, 3)),
    ]


def slider_positions(parameter):
    if isinstance(parameter, Choice):
        return st.sampled_from(list(parameter.options))
    low, high = parameter.low, {"n_steps": 2000, "n_members": 3}.get(parameter.name, parameter.high)
    between = st.integers(low, high) if isinstance(parameter.step, int) else st.floats(low, high)
    return st.sampled_from([low, high]) | between


@pytest.mark.parametrize("key", MAPS)
def test_watching_changes_nothing(key, wine, wine_training):
    values, shares = {"rows": 5, "columns": 7, "n_steps": 3000, "random_state": 3}, []
    watched = train_map(key, values, wine_training, watch=True, progress=shares.append)
    plain = train_map(key, values, wine_training)
    for weights in (watched.weights, watched.frames[-1], MAPS[key].build(**plain.values).fit(wine).weights_):
        np.testing.assert_array_equal(weights, plain.weights)
    assert plain.frames is None
    assert 30 <= len(watched.frames) == len(watched.frame_steps) <= 40
    assert watched.frame_steps[0] == 0
    assert np.all(np.diff(watched.frame_steps) > 0)
    assert not np.allclose(watched.frames[0], watched.frames[-1])
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert (plain.members is not None) == key.startswith("wevos")
    assert (plain.rule is not None) == (plain.raw_learning_rate is not None) == key.endswith("sim")


@pytest.mark.parametrize("key", MAPS)
def test_sliders_start_on_the_estimators_defaults(key, wine_training):
    single = MAPS[key].build(**MAPS[key].checked({})).single
    assert single.get_params() == clone(type(single)()).get_params()
    assert train_map(key, {}, wine_training).warning == ""


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("key", MAPS)
@settings(derandomize=True, deadline=None, max_examples=20)
@given(data=st.data())
def test_every_slider_position_gives_a_finite_map(key, data):
    X = data.draw(st.sampled_from(awkward_tables()))
    values = data.draw(st.fixed_dictionaries({p.name: slider_positions(p) for p in MAPS[key].parameters}))
    run = train_map(key, values, TrainingSet(X, values["scale"]))
    for numbers in (run.weights, astuple(run.measure(X)), run.u_matrix()):
        assert np.isfinite(numbers).all()


@pytest.mark.parametrize(
    ("key", "rule"), [("mlhl_sim", {"p": 10}), ("beta_sim", {"alpha": 20, "beta": 1.1}), ("visom", {})]
)
def test_the_steepest_rules_stay_near_the_data_at_the_highest_rate(key, rule, wine_training):
    run = train_map(key, rule | {"learning_rate": 1, "n_steps": 200_000}, wine_training)
    assert np.abs(run.standard_weights).max() < 1000


def test_a_map_that_got_worse_says_so():
    run = train_map("beta_sim", {"alpha": 20, "beta": 20}, TrainingSet(load_digits().data))
    assert run.warning.startswith("Worse")


def test_a_collapsed_map_says_so(wine_training):
    assert train_map("som", {"rows": 2, "columns": 2, "final_radius": 5}, wine_training).warning.startswith("Collapsed")


def test_a_smooth_map_is_not_called_worse(square):
    assert train_map("som", {"final_radius": 2.5}, TrainingSet(square)).warning == ""


def test_large_maps_keep_fewer_frames(wine_training, monkeypatch):
    monkeypatch.setattr(run_module, "FRAME_CELLS", 10 * 100 * 13)
    assert len(train_map("som", {}, wine_training, watch=True).frames) == 10


def test_bad_values_are_refused(wine_training):
    with pytest.raises(InputError, match="Grid rows"):
        train_map("som", {"rows": 51}, wine_training)
    with pytest.raises(InputError, match="method"):
        train_map("gas", {}, wine_training)


def test_the_estimate_grows_with_the_work():
    light = estimated_seconds("beta_sim", {}, (5000, 36))
    assert estimated_seconds("wevos_beta_sim", {}, (5000, 36)) > 3 * light
    assert estimated_seconds("beta_sim", {}, (5000, 2000)) > 10 * light
    assert estimated_seconds("beta_sim", {"rows": 50, "columns": 50}, (5000, 36)) > 10 * light
    assert estimated_seconds("beta_sim", {"n_steps": 1_000_000}, (5000, 36)) > 10 * light


def test_a_misspelt_name_or_another_scale_is_refused(wine_training):
    with pytest.raises(InputError, match="no parameter 'alpha'"):
        train_map("som", {"alpha": 9}, wine_training)
    with pytest.raises(InputError, match="prepared with 'columns'"):
        train_map("som", {"scale": "common"}, wine_training)


def test_only_competitive_learning_has_no_order():
    assert [key for key, method in MAPS.items() if not method.ordered] == ["competitive", "wevos_competitive"]


def test_default_beta_sim_is_ordered_and_fits_as_well_as_the_som():
    X = load_digits().data
    beta_sim, som = (train_map(key, {}, TrainingSet(X[::2], "common")).measure(X[1::2]) for key in ("beta_sim", "som"))
    assert beta_sim.topographic_error < 0.1 and beta_sim.quantization_error < som.quantization_error
