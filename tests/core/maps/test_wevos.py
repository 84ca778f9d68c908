import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import KFold

from core.maps import SOM, BatchSOM, BetaSIM, ViSOM, WeVoS
from core.maps.measures import topographic_error


def held_out_errors(model, X):
    errors = []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        found = model.fit(X[train]).assign(X[test])
        errors.append((found.errors.mean(), topographic_error(found, model.lattice_)))
    return np.mean(errors, axis=0)


def test_an_ensemble_keeps_order_better_for_little_more_error(iris, wine):
    tables = (iris, wine, load_breast_cancer().data)
    single, fused = (np.array([held_out_errors(model, X) for X in tables]) for model in (BetaSIM(), WeVoS()))
    assert fused[:, 1].mean() <= 0.7 * single[:, 1].mean()
    assert np.all(fused[:, 0] <= 1.15 * single[:, 0])


@pytest.mark.parametrize("init", ["principal", "random"])
@pytest.mark.parametrize("kind", [SOM, BatchSOM, ViSOM, BetaSIM])
def test_members_differ_but_stay_aligned(kind, init, iris):
    model = WeVoS(kind(init=init)).fit(iris)
    first, *others = (model.scaling_.standardise(member) for member in model.members_)
    for other in others:
        counterparts = cdist(first, other).argmin(axis=1)
        assert model.lattice_.distances(np.arange(100), counterparts).mean() < 1.2  # 5 if turned round
        assert not np.allclose(first, other, atol=0.01)
    assert held_out_errors(model, iris)[0] < 1.2 * held_out_errors(kind(init=init), iris)[0]


def test_its_own_settings_replace_those_of_its_map(iris):
    settings = {"learning_rate": 0.01, "n_steps": 500, "scale": "common"}
    outer, inner = WeVoS(BetaSIM(), **settings).fit(iris), WeVoS(BetaSIM(**settings)).fit(iris)
    np.testing.assert_array_equal(outer.weights_, inner.weights_)
