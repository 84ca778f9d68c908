import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import core
from core.errors import InputError
from core.maps import MLHLSIM, SIM, SOM, BatchSOM, BetaSIM, CompetitiveLearning, ViSOM, WeVoS, base
from core.maps.measures import topographic_error
from core.maps.starts import shuffled_rows

ORDERED = [SOM, BatchSOM, ViSOM, SIM, MLHLSIM, BetaSIM]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [*(kind(n_steps=400) for kind in [*ORDERED, CompetitiveLearning]), WeVoS(BetaSIM(n_steps=400), 2)],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learn_accepts_it(model):
    results = check_estimator(model, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_the_stable_names_take_a_data_frame(iris):
    frame = pd.DataFrame(iris, columns=list("abcd"))
    for model in (core.SOM(), core.SIM(), core.MLHLSIM(), core.BetaSIM(), core.WeVoS(core.BetaSIM())):
        assert model.fit(frame).predict(frame).shape == (150,)
        assert (model.weights_.shape, model.positions_.shape) == ((100, 4), (100, 2))


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("init", ["principal", "random"])
@pytest.mark.parametrize("kind", ORDERED)
def test_a_grid_unfolds_over_a_square(kind, init, topology, square):
    model = kind((7, 8), topology, init=init).fit(square)
    found = model.assign(square)
    assert topographic_error(found, model.lattice_) < 0.1
    assert found.errors.mean() < 0.3  # an even grid of 56 units has 0.18, and a single unit 1.3


def test_competitive_learning_finds_the_centres_of_clusters():
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [10, 0], [0, 10], [10, 10.0]])
    X = np.repeat(centres, 200, axis=0) + rng.normal(0, 0.1, (800, 2))
    assert cdist(centres, CompetitiveLearning((4, 4)).fit(X).weights_).min(axis=1).max() < 0.2


def test_visom_spaces_its_units_more_evenly_than_som(iris):
    def unevenness(model):
        a, b = model.fit(iris).scaling_.standardise(model.weights_)[model.lattice_.edges.T]
        lengths = np.linalg.norm(a - b, axis=1)
        return lengths.std() / lengths.mean()

    assert unevenness(ViSOM()) < 0.5 * unevenness(SOM())


@pytest.mark.parametrize("init", ["principal", "random"])
@pytest.mark.parametrize("n_units", [6, 12, 20])
def test_the_activation_winner_cuts_a_disc_into_pie_slices(n_units, init, square):
    disc = np.sqrt(square[:, 0]) * np.exp(2j * np.pi * square[:, 1])
    model = SIM((1, n_units), "ring", winner="activation", init=init).fit(np.c_[disc.real, disc.imag])
    rim = np.exp(2j * np.pi * np.arange(720) / 720)
    outer, inner = (model.predict(r * np.c_[rim.real, rim.imag] + model.scaling_.centre) for r in (1, 0.1))
    np.testing.assert_array_equal(inner, outer)
    assert np.bincount(outer, minlength=n_units).min() > 0.4 * 720 / n_units
    assert model.lattice_.touching(outer, np.roll(outer, 1)).all()


@pytest.mark.parametrize(
    ("heeds_strays", "ignores_strays"),
    [(BetaSIM(alpha=5, beta=2), BetaSIM(alpha=2, beta=8)), (MLHLSIM(p=4), MLHLSIM(p=1))],
)
def test_the_rule_decides_how_hard_stray_rows_pull(heeds_strays, ignores_strays):
    X = np.random.default_rng(0).normal(size=(1000, 1)) + 8 * (np.arange(1000) < 100)[:, None]
    far, near = (m.set_params(shape=(1, 1)).fit(X).weights_.item() for m in (heeds_strays, ignores_strays))
    assert near < 0.5 < X.mean() < far


@pytest.mark.parametrize("model", [SOM(), BetaSIM(), WeVoS()])
def test_the_seed_decides_and_the_units_do_not(model, wine):
    weights = clone(model).fit(wine).weights_
    np.testing.assert_allclose(clone(model).fit(wine * 1024).weights_, weights * 1024)
    assert not np.allclose(clone(model).set_params(random_state=1).fit(wine).weights_, weights)


def test_one_far_out_row_does_not_spoil_the_map_of_the_others(wine):
    spoiled = BetaSIM().fit(np.vstack([wine, 1000 * wine[0]]))
    assert spoiled.score(wine) == pytest.approx(BetaSIM().fit(wine).score(wine), rel=0.03)


def test_rows_assigned_in_parallel_parts_get_their_nearest_unit(wine, monkeypatch):
    monkeypatch.setattr(base, "CELLS_AT_ONCE", 100)
    monkeypatch.setattr(base, "WORTH_THREADS", 0)
    model = SOM().fit(wine)
    spread = wine.std(axis=0)
    np.testing.assert_array_equal(model.predict(wine), cdist(wine / spread, model.weights_ / spread).argmin(axis=1))


@pytest.mark.parametrize("count", [3, 10, 25])
def test_no_row_is_shown_twice_before_all_are_shown(count):
    rows = shuffled_rows(10, count, np.random.default_rng(0))
    assert len(rows) == count
    assert np.ptp(np.bincount(rows, minlength=10)) <= 1


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (SOM(n_steps=0), "n_steps"),
        (SOM(learning_rate=float("nan")), "learning_rate"),
        (SOM(final_radius=None), "final_radius"),
        (SOM(winner="nearest"), "winner"),
        (SOM(scale="minmax"), "scale"),
        (BetaSIM(alpha=0.5), "alpha"),
        (WeVoS(n_members=0), "n_members"),
        (WeVoS(WeVoS()), "single map"),
    ],
)
def test_a_bad_parameter_is_named(model, name, iris):
    with pytest.raises(InputError, match=name):
        model.fit(iris)
