from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ortho_group
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs

from core import find_views
from core.declarations import Number
from core.errors import InputError
from core.projections import PROJECTIONS, search_views, train_projection
from core.projections.interest import Interest
from core.projections.linear_tsne import divergence
from core.projections.measures import separation
from core.projections.planted import hidden_bimodal, shows
from core.training_set import TrainingSet


def test_a_hidden_bimodal_direction_comes_first():
    found = 0
    for seed in range(10):
        X, source = hidden_bimodal(seed, n_rows=500)
        found += shows(find_views(X, 1, random_state=seed)[0].transform(X), source)
    assert found >= 9


@pytest.mark.parametrize("key", ["cluster_pursuit", "neighbour_pursuit", "fastica"])
def test_each_pursuit_finds_clusters_that_pca_misses(key):
    plane, clusters = make_blobs(600, centers=[[0, 0], [6, 0], [0, 6], [6, 6]], random_state=0)
    X = np.column_stack([plane, np.random.default_rng(0).normal(0, 6, (600, 4))])
    X = X @ ortho_group.rvs(6, random_state=0)
    training = TrainingSet(X)
    assert separation(train_projection("pca", {}, training).project(X), clusters) < 0.6
    assert (
        separation(train_projection(key, PROJECTIONS[key].checked({"start": "sphered"}), training).project(X), clusters)
        > 0.95
    )


def test_views_differ_come_best_first_and_can_be_set_on_the_sliders():
    X = load_wine().data
    training, shares = TrainingSet(X), []
    found = search_views(training, "columns", progress=shares.append)
    assert len(found) == 6 and shares[-1] == 1
    assert [view.score for view in found] == sorted((view.score for view in found), reverse=True)
    pictures = [train_projection(view.method, view.values, training).project(X) for view in found]
    np.testing.assert_array_equal(pictures, [model.transform(X) for model in find_views(X)])
    assert all(np.degrees(subspace_angles(a, b).max()) > 15 for a, b in combinations(pictures, 2))
    for view in found:
        for slider in PROJECTIONS[view.method].parameters:
            if isinstance(slider, Number):
                steps = (view.values[slider.name] - slider.low) / slider.step
                assert steps == pytest.approx(round(steps))


def test_a_few_outliers_do_not_win():
    X, source = hidden_bimodal(0, n_rows=1_000)
    rng = np.random.default_rng(1)
    for clump in np.split(np.arange(24), 3):
        X[clump] += 6 * rng.normal(size=9)
    assert len(TrainingSet(X).rows) == len(X), "they are not far enough out to be left out as far-out"
    assert shows(find_views(X)[0].transform(X)[24:], source[24:])


def test_interest_rewards_groups_but_not_outliers():
    X = np.random.default_rng(0).normal(size=(1_000, 6))
    X[:500, 0] += 6
    X[:10, 4] += 20
    X[10:20, 5] += 20
    interest = Interest(TrainingSet(X))
    groups, noise, outliers = (interest(np.eye(6)[pair]) for pair in ([0, 1], [2, 3], [4, 5]))
    assert groups > noise + 0.5 and outliers < noise + 0.1


def test_labels_rank_the_views_and_may_have_gaps():
    iris = load_iris(as_frame=True)
    names = iris.target.map(dict(enumerate(iris.target_names))).where(iris.target.index % 10 > 0)
    codes = iris.target.where(names.notna(), -1).to_numpy()
    scores = [separation(view.transform(iris.data), codes) for view in find_views(iris.data, y=names)]
    assert scores == sorted(scores, reverse=True) and scores[0] > 0.96
    with pytest.raises(InputError, match="two classes"):
        find_views(iris.data, y=np.zeros(150))


@pytest.mark.filterwarnings("error")
def test_small_tables_give_the_views_that_they_have():
    X = load_wine(as_frame=True).data
    (only,) = find_views(X.iloc[:, :2])
    assert only.transform(X.iloc[:, :2]).shape == (178, 2)
    assert len(find_views(X.iloc[:3])) == 1
    with pytest.raises(InputError, match="two columns that vary"):
        find_views(X.iloc[:, :1])


def test_one_two_valued_column_is_not_shown_again_and_again():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(1, 3, 800), rng.normal(size=(800, 3)) @ rng.normal(size=(3, 9))])
    X[:, 1:] += rng.normal(size=(800, 9))
    assert sum(shows(view.transform(X), X[:, 0]) for view in find_views(X)) <= 1


def test_a_column_that_is_rarely_set_does_not_crush_the_views():
    rng = np.random.default_rng(0)
    X = make_blobs(6000, 8, centers=5, random_state=0)[0]
    rare = np.zeros((6000, 4))
    rare[rng.choice(6000, 24, replace=False), np.arange(24) % 4] = rng.uniform(1, 9, 24)
    X = np.hstack([X, rare])
    for view in find_views(X):
        assert np.histogram2d(*view.transform(X).T, bins=10)[0].max() < 0.5 * len(X)


def test_labels_that_mean_nothing_score_at_chance_however_many_views_compete():
    scores = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        training = TrainingSet(rng.normal(size=(90, 12)))
        scores.append(search_views(training, "columns", 1, labels=rng.permutation(90) % 2)[0].score)
    assert np.mean(scores) < 0.57


def test_linear_tsne_follows_its_loss():
    rng = np.random.default_rng(0)
    view, nearest = rng.normal(size=(2, 12)), (np.arange(12)[:, None] + [1, 4, 5]) % 12

    def loss(flat):
        squares = squareform(pdist(flat.reshape(2, -1).T, "sqeuclidean"))
        return np.log1p(np.take_along_axis(squares, nearest, 1)).mean() + np.log(np.sum(1 / (1 + squares)) - 12)

    value, gradient = divergence(view.astype("f4"), nearest)
    assert value == pytest.approx(loss(view), rel=1e-5)
    np.testing.assert_allclose(gradient.ravel(), approx_fprime(view.ravel(), loss), atol=1e-5)


def test_linear_tsne_parts_many_classes_better_than_pca():
    X, digits = load_digits(return_X_y=True)
    ours, pca = (train_projection(key, {}, TrainingSet(X)).project(X) for key in ("linear_tsne", "pca"))
    assert separation(ours, digits) > separation(pca, digits) + 0.05
