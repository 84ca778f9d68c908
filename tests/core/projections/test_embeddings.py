import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_s_curve
from sklearn.metrics import pairwise_distances_argmin

from core.errors import InputError
from core.projections import PROJECTIONS, train_projection
from core.projections.curvilinear import unfold
from core.projections.embeddings import Isomap
from core.projections.landmarks import Landmarks
from core.projections.measures import separation, trustworthiness
from core.training_set import TrainingSet

NOT_LINEAR = [key for key, method in PROJECTIONS.items() if not method.linear]


def test_the_curvilinear_kernel_follows_the_equation():
    rng = np.random.default_rng(0)
    X, start, order = rng.normal(size=(30, 4)), rng.normal(size=(30, 2)), rng.integers(30, size=20)
    rates, reaches = np.geomspace(0.5, 0.1, 20, dtype="f4"), np.geomspace(3, 1, 20, dtype="f4")
    expected = start.copy()
    for i, rate, reach in zip(order, rates, reaches, strict=True):
        for j in set(range(30)) - {i}:
            apart, shown = np.linalg.norm(X[j] - X[i]), np.linalg.norm(expected[j] - expected[i])
            expected[j] += rate * np.exp(-shown / reach) * (apart / shown - 1) * (expected[j] - expected[i])
    Y = start.T.astype("f4", order="C")
    unfold(Y, X.T.astype("f4", order="C"), order, rates, reaches)
    np.testing.assert_allclose(Y.T, expected, atol=1e-3)


@pytest.mark.parametrize("key", NOT_LINEAR)
def test_a_curved_sheet_is_unfolded_better_than_by_pca(key):
    X = make_s_curve(300, random_state=0)[0]
    training = TrainingSet(X, "common")
    view = train_projection(key, {"scale": "common"}, training).embedding
    flattened = train_projection("pca", {"scale": "common"}, training).project(X)
    assert trustworthiness(X, view) > trustworthiness(X, flattened)


@pytest.mark.parametrize("key", NOT_LINEAR)
@pytest.mark.filterwarnings("error")
def test_distant_clumps_with_copies_and_a_far_out_row(key):
    X, clumps = make_blobs(60, 4, centers=3, cluster_std=0.1, random_state=0)
    X, clumps = np.vstack([np.full(4, 1e9), X, X]), np.r_[-1, clumps, clumps]
    run = train_projection(key, {}, TrainingSet(X))
    assert run.embedded_rows.tolist() == list(range(1, 121))
    assert separation(run.embedding, clumps[run.embedded_rows]) > 0.95
    np.testing.assert_allclose(run.project(X)[1:], run.embedding, atol=1e-6)
    assert np.isfinite(run.project(X)).all() and run.errors(X).argmax() == 0


@pytest.mark.parametrize("key", NOT_LINEAR)
def test_the_smallest_table_at_the_sliders_far_ends(key):
    method = PROJECTIONS[key]
    values = {p.name: p.high for p in method.parameters if p.name != "scale"}
    X = np.arange(10.0)[:, None] ** 2
    view = train_projection(key, values, TrainingSet(X)).embedding
    assert view.shape == (10, values["n_components"]) and np.isfinite(view).all()
    with pytest.raises(InputError, match="at least 10 different rows"):
        train_projection(key, values, TrainingSet(np.repeat(X[:9], 5, axis=0)))


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(Isomap, "most_rows", 100)
    X = make_s_curve(500, random_state=0)[0]
    run = train_projection("isomap", {}, TrainingSet(X))
    assert run.note == "Learned from the means of 100 groups of like rows; all rows are placed by those."
    assert (np.diff(run.embedded_rows) > 0).all()
    np.testing.assert_allclose(run.project(X[run.embedded_rows]), run.embedding, atol=0.25)
    assert trustworthiness(X, run.project(X)) > 0.85


def test_new_rows_land_in_their_own_clump_and_distant_ones_have_large_errors():
    X, clumps = make_blobs(900, 12, centers=4, random_state=0)
    run = train_projection("tsne", {}, TrainingSet(X[:200]))
    new = run.project(X[200:])
    assert (clumps[pairwise_distances_argmin(new, run.embedding)] == clumps[200:]).all()
    assert run.errors(X[200:] + 10).min() > run.errors(X[200:]).max()


def test_a_row_between_torn_neighbours_joins_one_side():
    X = np.arange(40.0)[:, None]
    training = TrainingSet(X)
    torn = np.where(X < 20, X, X + 1000)
    place = Landmarks.of(training, training.standard).place(np.array([[19.45], [10.5]]), training.scaling, torn)
    np.testing.assert_allclose(place.ravel(), [19, 10.5], atol=0.5)
