"""Each compiled loop against its equation, written out in NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from core.maps import MLHLSIM, SIM, SOM, BatchSOM, BetaSIM, CompetitiveLearning, ViSOM
from core.maps.lattice import TOPOLOGIES, lattice_of
from core.maps.starts import shuffled_rows
from core.maps.tiles import Tiles
from core.maps.wevos import fuse, votes
from core.training_set import TrainingSet

GRIDS = [((5, 7), "rectangular"), ((6, 4), "hexagonal"), ((1, 19), "chain"), ((3, 7), "ring")]
N_STEPS, RATE, RADIUS, FINAL_RADIUS = 60, 0.1, 2.3, 0.55


def neighbourhood(lattice, winner, radius):
    gaps = np.linalg.norm(lattice.positions - lattice.positions[winner], axis=1)
    return np.where(gaps < 3 * radius, np.exp(-(gaps**2) / (2 * radius**2)), 0)[:, None]


def towards_row(x, W, c, model, training):
    return x - W


def shared_residual(x, W, c, model, training):
    return x - W[c]


def beta_slope(e):
    r, density = np.clip(np.abs(e), 1e-3, 1 - 1e-3), stats.beta(3, 4).pdf
    return np.sign(e) * np.abs(density(r + 1e-7) - density(r - 1e-7)) / 2e-7


def through(g):
    def step(x, W, c, model, training):
        values = 0.1 * training.standard.astype(float)
        gain = np.sqrt(np.mean(values**2) / np.mean(g(values) ** 2))
        return gain * g(0.1 * (x - W[c])) / 0.1

    return step


def evenly_spaced(x, W, c, model, training):
    spacing = 4 * np.linalg.svd(training.standard)[1][0] / np.sqrt(len(training.standard)) / model.lattice.side
    gaps = np.linalg.norm(model.lattice.positions - model.lattice.positions[c], axis=1)
    factor = np.linalg.norm(W - W[c], axis=1) / (spacing * np.where(gaps > 0, gaps, 1)) - 1
    return (x - W[c]) + (W[c] - W) * np.minimum(factor, 1)[:, None]


@pytest.fixture(scope="module")
def training():
    return TrainingSet(np.random.default_rng(0).normal(size=(80, 7)))


def trained(model, training, start):
    pool, rng = np.arange(len(training.standard)), np.random.default_rng(1)
    (tiles,) = model.stretches(training, pool, start, model.rule(training), [model.n_steps], rng)
    return tiles.weights


@pytest.mark.parametrize(("shape", "topology"), GRIDS)
@pytest.mark.parametrize("winner", ["distance", "activation"])
@pytest.mark.parametrize(
    ("kind", "direction"),
    [
        (SOM, towards_row),
        (CompetitiveLearning, towards_row),
        (SIM, shared_residual),
        (MLHLSIM, through(lambda e: np.sign(e) * np.abs(e) ** 0.5)),
        (BetaSIM, through(beta_slope)),
        (ViSOM, evenly_spaced),
    ],
)
def test_online_training(kind, direction, winner, shape, topology, training):
    model = kind(shape, topology, N_STEPS, RATE, RADIUS, FINAL_RADIUS, winner)
    start = np.random.default_rng(2).normal(size=(model.lattice.n_units, 7))
    rate = RATE / 5 if issubclass(kind, SIM) and winner == "activation" else RATE
    W = start.copy()
    for t, x in enumerate(training.standard[shuffled_rows(80, N_STEPS, np.random.default_rng(1))]):
        c = np.argmax(W @ x) if winner == "activation" else np.argmin(np.linalg.norm(W - x, axis=1))
        radius = RADIUS * (FINAL_RADIUS / RADIUS) ** (t / N_STEPS)
        h = np.eye(len(W))[:, [c]] if kind is CompetitiveLearning else neighbourhood(model.lattice, c, radius)
        W += rate * (1 - t / N_STEPS) * h * direction(x, W, c, model, training)
    assert np.abs(W - start).max() > 0.03
    # Near 0 these two rules bend more sharply than their tables can follow.
    np.testing.assert_allclose(trained(model, training, start), W, atol={MLHLSIM: 5e-3, BetaSIM: 1e-3}.get(kind, 1e-4))


@pytest.mark.parametrize(("shape", "topology"), GRIDS)
def test_batch_training(shape, topology, training):
    model, X = BatchSOM(shape, topology, 20 * 80, radius=RADIUS, final_radius=1.1), training.standard
    W = start = np.random.default_rng(2).normal(size=(model.lattice.n_units, 7))
    for radius in np.geomspace(RADIUS, 1.1, 20):
        h = np.hstack([neighbourhood(model.lattice, c, radius) for c in cdist(X, W).argmin(axis=1)])
        W = h @ X / h.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(trained(model, training, start), W, atol=1e-4)


@pytest.mark.parametrize(("shape", "topology"), GRIDS)
def test_voting_and_fusion(shape, topology):
    lattice, rng = lattice_of(shape, topology), np.random.default_rng(0)
    members = rng.normal(size=(3, lattice.n_units, 5))
    hits, mean_errors = rng.integers(3, size=(3, lattice.n_units)), rng.uniform(0.5, 2, (3, lattice.n_units))
    hits[:, 0] = 0
    quality = np.where(hits > 0, 1 / mean_errors, 0)
    W = members.mean(axis=0)
    for m, p in np.argwhere(hits):
        vote = hits[m, p] / hits[:, p].sum() * quality[m, p] / quality[:, p].sum()
        W += vote * neighbourhood(lattice, p, 0.9) * (members[m, p] - W)
    np.testing.assert_allclose(fuse(lattice, members, votes(hits, hits * mean_errors), 0.9), W, atol=1e-4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    shape=st.tuples(st.integers(1, 9), st.integers(2, 9)),
    topology=st.sampled_from(TOPOLOGIES),
    size=st.tuples(st.integers(0, 30), st.integers(1, 21)),
    winner=st.sampled_from(["distance", "activation"]),
)
def test_the_two_best_units(shape, topology, size, winner):
    lattice, rng = lattice_of(shape, topology), np.random.default_rng(0)
    X = rng.normal(size=size).astype(np.float32)
    W = rng.normal(size=(lattice.n_units, size[1])).astype(np.float32)
    tiles, distances = Tiles(lattice, W), cdist(X, W)
    found, ranked = tiles.assign(X, winner), np.argsort(distances if winner == "distance" else -X @ W.T)
    np.testing.assert_array_equal(tiles.weights, W)
    np.testing.assert_array_equal(np.column_stack([found.units, found.runners_up]), ranked[:, :2])
    np.testing.assert_allclose(found.errors, distances[np.arange(len(X)), found.units], rtol=1e-5)
