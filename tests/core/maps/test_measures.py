"""Each measure against its definition on the whole rows × units matrix."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine

from core.maps import train_map
from core.maps.measures import class_hits

GRIDS = [
    (5, 5, "rectangular"),
    (4, 9, "rectangular"),
    (6, 6, "hexagonal"),
    (7, 3, "hexagonal"),
    (1, 12, "ring"),
]


@pytest.mark.parametrize("key", ["beta_sim", "competitive"])
@pytest.mark.parametrize(("rows", "columns", "topology"), GRIDS)
def test_measures_follow_their_definitions(key, rows, columns, topology, wine, wine_training):
    run = train_map(key, {"rows": rows, "columns": columns, "topology": topology}, wine_training)
    X, W = wine / wine.std(axis=0), run.weights / wine.std(axis=0)
    distances, gaps = cdist(X, W), cdist(run.lattice.positions, run.lattice.positions)
    best, second = np.argsort(distances)[:, :2].T
    touching = (gaps > 0) & (gaps < 1.5)
    links = cdist(W, W) * touching
    expected = (
        distances.min(axis=1).mean(),
        1 - touching[best, second].mean(),
        np.sum(np.exp(-(gaps[best] ** 2) / 2) * distances**2, axis=1).mean(),
        np.mean(distances.min(axis=1) + shortest_path(links)[best, second]),
    )
    assert astuple(run.measure(wine)) == pytest.approx(expected, rel=1e-4)
    assert run.u_matrix() == pytest.approx(links.sum(axis=1) / touching.sum(axis=1), rel=1e-4)


def test_classification_error_uses_the_nearest_labelled_unit(wine, wine_training):
    run, labels = train_map("som", {}, wine_training), load_wine().target.copy()
    labels[::7] = -1
    train, test = np.arange(0, 178, 2), np.arange(1, 178, 2)
    distances = cdist(wine / wine.std(axis=0), run.weights / wine.std(axis=0))
    known = train[labels[train] >= 0]
    units = distances[known].argmin(axis=1)
    majority = {unit: np.bincount(labels[known][units == unit]).argmax() for unit in units}
    wrong = [majority[min(majority, key=distances[i].item)] != labels[i] for i in test if labels[i] >= 0]
    error = run.classification_error(wine[train], labels[train], wine[test], labels[test])
    assert 0 < error == pytest.approx(np.mean(wrong))
    assert np.isnan(run.classification_error(wine, np.full(178, -1), wine, labels))


def test_class_hits_skip_unlabelled_rows():
    hits = class_hits(np.array([0, 0, 2, 2, 2]), np.array([1, -1, 0, 0, 1]), 4, 2)
    assert hits.tolist() == [[0, 1], [0, 0], [2, 1], [0, 0]]
