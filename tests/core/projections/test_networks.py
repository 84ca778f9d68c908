from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA

from core import BHL, MLHL, NeuralPCA, influence
from core.projections import CooperativeMLHL, WeightedSubspace
from core.projections.feedback import learn
from core.projections.measures import separation
from core.projections.planted import PLANTED, odd_cosine, planted_data
from core.projections.sphering import sphered
from core.training_set import TrainingSet

WINE, CULTIVARS = load_wine(return_X_y=True)
STANDARD_WINE = (WINE - WINE.mean(axis=0)) / WINE.std(axis=0)
A = np.eye(3) - np.cos(2 * np.pi * np.subtract.outer(range(3), range(3)) / 3)


def feedback_step(g):
    return lambda W, x: np.outer(W @ x, g(x - W.T @ (W @ x)))


def weighted_step(W, x):
    y = W @ x
    return np.array([y[i] * (x - theta * (y @ W)) for i, theta in enumerate([1, 1.5, 2])])


def cooperative_step(W, x):
    y = np.maximum(0, W @ x - 0.1 * A @ W @ x)
    e = x - W.T @ y
    return np.outer(y, np.sign(e) * np.abs(e) ** 1.5)


@pytest.mark.parametrize(
    ("network", "step"),
    [
        (NeuralPCA(), feedback_step(lambda e: e)),
        (MLHL(p=3), feedback_step(lambda e: np.sign(e) * e**2)),
        (BHL(alpha=3, beta=2), feedback_step(lambda e: np.sign(e) * np.abs(24 * np.abs(e) - 36 * e**2))),
        (WeightedSubspace(), weighted_step),
        (CooperativeMLHL(p=2.5), cooperative_step),
    ],
)
def test_the_kernel_follows_the_equation(network, step):
    rng = np.random.default_rng(0)
    start, order = rng.normal(0, 0.3, (3, 13)), rng.integers(len(WINE), size=300)
    rule = influence.tabulate(network._influence, 0.1 * STANDARD_WINE)
    expected = start.copy()
    for done, row in enumerate(order):
        expected += 0.3 * rule.gain * (1 - done / 300) * step(expected, 0.1 * STANDARD_WINE[row])

    W = start.astype(np.float32)
    wiring = network._theta(3).astype(np.float32), network._lateral(3).astype(np.float32)
    learn(W, STANDARD_WINE.astype(np.float32), order, 0.3, 0.3 / 300, rule.table, *wiring)
    assert np.abs(expected - start).max() > 0.1
    np.testing.assert_allclose(W, expected, atol=1e-3)


@pytest.mark.parametrize("n_components", [1, 2, 3])
def test_neural_pca_spans_the_principal_subspace(n_components):
    found = NeuralPCA(n_components, random_state=0).fit(WINE).weights_
    expected = PCA(n_components).fit(STANDARD_WINE).components_
    assert np.degrees(subspace_angles(found.T, expected.T).max()) < 3


def test_the_weighted_rule_finds_the_components_in_order_with_the_predicted_lengths():
    found = WeightedSubspace(3, random_state=0).fit(WINE).weights_
    expected = PCA(3).fit(STANDARD_WINE).components_ / np.sqrt([[1], [1.5], [2]])
    np.testing.assert_allclose(found, expected, atol=0.03)


@pytest.mark.parametrize("figure", PLANTED)
def test_planted_directions_are_found(figure):
    values = PLANTED[figure].values
    assert figure == "3.6" or not {"n_steps", "learning_rate"} & set(values)
    np.testing.assert_allclose(planted_data(figure).std(axis=0), 1)
    models = [BHL(**values, random_state=seed).fit(planted_data(figure, seed)) for seed in range(10)]
    assert sum(odd_cosine(model.components_[0]) > 0.9 for model in models) >= 8


def test_sphering_all_is_the_symmetric_form():
    variances, axes = np.linalg.eigh(np.cov(STANDARD_WINE.T, bias=True))
    expected = STANDARD_WINE @ axes @ np.diag(variances**-0.5) @ axes.T
    np.testing.assert_allclose(sphered(TrainingSet(WINE), 13).rows, expected, atol=1e-3)


@pytest.mark.parametrize(("one", "other"), [("auto", 3), ("all", 13), ("all", 99), (None, 0), (1, 2)])
def test_spellings_of_sphere_agree(one, other):
    first, second = (BHL(sphere=s, n_steps=5_000, random_state=0).fit(WINE) for s in (one, other))
    np.testing.assert_array_equal(first.components_, second.components_)


def test_alpha_and_beta_turn_the_view_more_than_the_seed_does():
    def turn(**settings):
        other = BHL(**{"random_state": 0} | settings).fit(WINE).weights_
        return np.degrees(subspace_angles(BHL(random_state=0).fit(WINE).weights_.T, other.T).max())

    assert turn(random_state=1) < 5 and turn(alpha=6, beta=6) > 30


def test_the_picture_seldom_jumps_between_neighbouring_values():
    X = load_iris().data
    views = [BHL(alpha=a, n_steps=30_000, random_state=0).fit_transform(X) for a in np.arange(2, 8, 0.1)]
    same_plane = [(a, b) for a, b in pairwise(views) if subspace_angles(a, b).max() < 0.15]
    assert len(same_plane) > 45
    assert sum(np.sqrt(np.mean((a - b) ** 2)) > 0.4 for a, b in same_plane) <= 1


def test_one_far_out_row_does_not_spoil_the_view():
    spoiled = np.vstack([WINE, 1_000 * WINE[0]])
    view = BHL(random_state=0).fit_transform(spoiled)
    np.testing.assert_allclose(view[:-1], BHL(random_state=0).fit_transform(WINE), atol=0.05)
    assert separation(view[:-1], CULTIVARS) > 0.9


def test_collapse_is_reported_exactly_when_the_view_is_flat():
    flat = []
    for alpha, beta in product([1.1, 3, 20], [1.1, 4, 20]):
        model = BHL(alpha=alpha, beta=beta, sphere=None, random_state=0).fit(WINE)
        lengths = np.linalg.svd(model.transform(WINE), compute_uv=False)
        flat.append(lengths[1] < 0.1 * lengths[0])
        assert model.warning_.startswith("Collapsed") == flat[-1]
    assert any(flat) and not all(flat)


def test_too_little_training_is_reported():
    assert "hardly learned" in BHL(n_steps=1_000, learning_rate=0.001, random_state=0).fit(WINE).warning_


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 1_000))
def test_the_view_does_not_depend_on_units(seed):
    rng = np.random.default_rng(seed)
    converted = WINE * 10 ** rng.uniform(-6, 6, 13) + rng.normal(size=13)
    model = BHL(n_steps=5_000, random_state=seed)
    np.testing.assert_allclose(model.fit_transform(converted), model.fit_transform(WINE), atol=0.01)
