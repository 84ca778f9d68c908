import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import check_estimator

from core.declarations import Number
from core.errors import InputError
from core.flaws import Flaw
from core.projections import PROJECTIONS, LinearRun, train_projection
from core.training_set import TrainingSet

WINE = load_wine().data
TRAINING = TrainingSet(WINE)
LINEAR = [key for key, method in PROJECTIONS.items() if method.linear]

_rng = np.random.default_rng(0)
AWKWARD = {
    "outliers": _rng.standard_cauchy((200, 5)) ** 3,
    "constant columns": np.column_stack([WINE[:, :3], np.zeros(178), np.full(178, 9.0)]),
    "duplicate rows": np.repeat(WINE[:4], 20, axis=0),
    "more columns than rows": _rng.normal(size=(12, 80)),
    "one column": WINE[:, :1],
    "two rows": WINE[:2],
    "all alike": np.ones((30, 3)),
    "indicators": (_rng.random((150, 6)) < 0.02).astype(float),
    "one far value": np.vstack([np.zeros((50, 3)), [1e30, 1, 0]]),
    "sample misses a column": np.column_stack([_rng.normal(size=(30_000, 2)), np.arange(30_000) == 1]),
}


def slider_positions(method):
    def positions(parameter):
        if not isinstance(parameter, Number):
            return st.sampled_from(list(parameter.options))
        low, high = parameter.low, 3_000 if parameter.name == "n_steps" else parameter.high
        between = st.integers(low, high) if isinstance(parameter.step, int) else st.floats(low, high)
        return st.sampled_from([low, high]) | between

    return st.fixed_dictionaries({parameter.name: positions(parameter) for parameter in method.parameters})


@pytest.mark.parametrize("key", LINEAR)
@pytest.mark.parametrize("table", AWKWARD)
@settings(derandomize=True, deadline=None, max_examples=12)
@given(data=st.data())
@pytest.mark.filterwarnings("error")
def test_every_slider_position_is_finite(key, table, data):
    X, values = AWKWARD[table], data.draw(slider_positions(PROJECTIONS[key]))
    run = train_projection(key, values, TrainingSet(X, values["scale"]))
    assert run.project(X).shape == (len(X), values["n_components"])
    numbers = [run.project(X), run.errors(X), run.variance_kept]
    if learning := run.learning:
        numbers += [learning.frames, learning.convergence, learning.rule.influence, learning.raw_learning_rate]
    assert all(np.isfinite(number).all() for number in numbers)


@pytest.mark.parametrize("key", LINEAR)
def test_linear_methods_are_scikit_learn_estimators(key):
    method = PROJECTIONS[key]
    check_estimator(method.build(**method.checked({"n_steps": 1_000})), on_skip=None)


@pytest.mark.parametrize("key", LINEAR)
def test_a_run_has_the_numbers_of_its_estimator_and_the_stated_abilities(key):
    method, run = PROJECTIONS[key], train_projection(key, {}, TRAINING)
    view = method.build(**run.values).fit(WINE).transform(WINE)
    np.testing.assert_array_equal(run.project(WINE), view)
    np.testing.assert_allclose(TRAINING.standard @ run.weights.T, view, atol=1e-4)
    assert view.std(axis=0).min() > 0.5 and view.std(axis=0).max() < 3
    assert (run.learning is not None) == method.has_frames and run.warning == ""


@pytest.mark.parametrize("method", PROJECTIONS.values(), ids=PROJECTIONS)
def test_declared_defaults_are_the_estimators_defaults(method):
    declared, built = method.checked({}), method.build().get_params()
    assert all(built[name] == declared[name] for name in declared.keys() - {"sphere", "random_state"})
    assert 1 <= sum(parameter.prominent for parameter in method.parameters) <= 4


def test_frames_lead_from_the_start_to_the_result():
    shares = []
    run = train_projection("bhl", {}, TRAINING, shares.append)
    assert run.learning.steps[[0, -1]].tolist() == [0, run.values["n_steps"]] and len(run.learning.frames) == 40
    np.testing.assert_array_equal(run.learning.frames[-1], run.weights)
    assert np.abs(run.at(0).project(WINE)).max() < 0.02
    np.testing.assert_allclose(run.learning.convergence[[0, -1]], [1, 0], atol=1e-3)
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_run_does_not_depend_on_earlier_ones():
    used = TrainingSet(WINE)
    for sphere in (5, 0, 13, 3):
        train_projection("bhl", {"sphere": sphere, "alpha": 9}, used)
    first, second = (train_projection("bhl", {}, training) for training in (used, TrainingSet(WINE)))
    np.testing.assert_array_equal(first.learning.frames, second.learning.frames)


def test_errors_are_the_residuals_of_pca():
    run, pca = train_projection("pca", {}, TRAINING), PCA(2).fit(TRAINING.standard)
    residuals = TRAINING.standard - pca.inverse_transform(pca.transform(TRAINING.standard))
    np.testing.assert_allclose(run.errors(WINE), np.linalg.norm(residuals, axis=1), atol=1e-4)
    assert run.variance_kept == pytest.approx(pca.explained_variance_ratio_.sum(), rel=1e-4)


def test_a_view_by_hand_is_its_weights_on_the_standardised_columns():
    run = LinearRun.by_hand(TRAINING, np.eye(13)[[0, 6]])
    np.testing.assert_allclose(run.project(WINE), ((WINE - WINE.mean(0)) / WINE.std(0))[:, [0, 6]], atol=1e-9)
    assert (run.method, run.flaw, run.learning, run.n_outputs) == ("by_hand", None, None, 2)
    pca = train_projection("pca", {}, TRAINING)
    np.testing.assert_allclose(LinearRun.by_hand(TRAINING, 3 * pca.weights).errors(WINE), pca.errors(WINE), atol=1e-4)
    assert LinearRun.by_hand(TRAINING, np.ones((2, 13))).flaw is Flaw.COLLAPSED
    for weights in (np.ones((2, 5)), np.ones(13), np.full((2, 13), np.nan)):
        with pytest.raises(InputError, match="13 columns"):
            LinearRun.by_hand(TRAINING, weights)


def test_a_sample_is_stated(monkeypatch):
    assert train_projection("bhl", {}, TRAINING).note == ""
    monkeypatch.setattr("core.training_set.MOST_CELLS", 1_300)
    assert "100 random rows" in train_projection("bhl", {}, TrainingSet(WINE)).note


def test_outputs_beyond_the_rank_are_zero_and_reported():
    X = WINE[:, :1] * [1, 2, 3]
    run = train_projection("bhl", {}, TrainingSet(X))
    assert "only 1 direction." in run.warning and not run.project(X)[:, 1].any()


def test_a_rule_is_inapplicable_when_nothing_is_left_over():
    method = PROJECTIONS["bhl"]
    assert set(method.inapplicable(method.checked({"sphere": 2}))) == {"alpha", "beta"}
    assert not method.inapplicable(method.checked({"sphere": 0})) | method.inapplicable(method.checked({}))


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="must be a number"):
        train_projection("bhl", {"alpha": 0}, TRAINING)
    with pytest.raises(InputError, match="no parameter 'aplha'"):
        train_projection("bhl", {"aplha": 9}, TRAINING)
    with pytest.raises(InputError, match="prepared with 'columns'"):
        train_projection("bhl", {"scale": "common"}, TRAINING)
    assert train_projection("pca", {}, TrainingSet(WINE, "common")).values["scale"] == "common"
    with pytest.raises(ValueError, match="sphere"):
        PROJECTIONS["bhl"].build(sphere="some").fit(WINE)
    run = train_projection("pca", {}, TRAINING)
    for use in (run.project, run.errors):
        with pytest.raises(InputError, match="13 columns"):
            use(WINE[:, :5])
