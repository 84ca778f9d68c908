import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import make_blobs, make_circles, make_moons

from core.analysis.classifiers import CLASSIFIERS, compare_classifiers, decision_regions
from core.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def test_unequal_gaussian_classes_score_near_the_bayes_rate_only_where_they_differ():
    labels = (np.arange(20_000) < 600).astype(int)
    X = np.random.default_rng(0).normal(size=(len(labels), 3))
    X[:, 2] += 3 * labels
    shares = []
    found = compare_classifiers(X[:, :2], X, labels, shares.append)
    assert [score.key for score in found.scores] == list(CLASSIFIERS)
    for score in found.scores:
        assert score.in_view == pytest.approx(found.chance, abs=0.05)
        assert score.on_all_columns == pytest.approx(norm.cdf(1.5), abs=0.025)
    assert (found.n_rows, shares[-1]) == (1350, 1)
    assert "750 rows of each class" in found.note


def test_only_the_curved_classifiers_part_rings():
    view, labels = make_circles(300, noise=0.05, factor=0.4, random_state=0)
    scores = compare_classifiers(view * [1000, 0.001], view, labels).scores
    assert {score.key for score in scores if score.in_view > 0.95} == {"knn", "rbf", "mlp", "svm"}


def test_repeating_rare_rows_does_not_leak_them_into_the_test():
    labels = np.repeat([0, 1, 2, 3], [200, 10, 10, 10])
    X = np.random.default_rng(0).normal(size=(len(labels), 40))
    assert max(score.on_all_columns for score in compare_classifiers(X[:, :2], X, labels).scores) < 0.45


def test_rare_classes_unlabelled_rows_and_a_wild_row():
    view, labels = make_blobs([50, 2, 1, 20], centers=[[0, 0], [20, 0], [0, 20], [0, 0]], random_state=0)
    view[labels == 1] = [[20, 0], [19, 0.3]]
    view[np.flatnonzero(labels == 0)[0]] = -1e9
    found = compare_classifiers(view, view, np.where(labels == 3, -1, 5 * labels))
    assert (found.n_rows, found.chance) == (52, 0.5)
    assert "single row" in found.note
    assert min(score.in_view for score in found.scores) > 0.9


def test_rows_that_are_all_alike_score_chance():
    alike = np.ones((4, 2))
    assert {score.in_view for score in compare_classifiers(alike, alike, np.array([0, 0, 1, 1])).scores} == {0.5}


def test_one_class_is_refused():
    with pytest.raises(InputError, match="at least two classes"):
        compare_classifiers(np.eye(3), np.eye(3), np.array([0, 0, -1]))


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_regions_lie_under_their_classes(key):
    view, labels = make_blobs([60, 60, 1], centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
    regions = decision_regions(key, view, 2 * labels + 1, (0, 10), (0, 10), size=11)
    assert regions.shape == (11, 11)
    assert [regions[0, 0], regions[0, -1], regions[-1, 0]] == [1, 3, 5]


def test_a_label_with_very_many_classes_keeps_the_largest():
    labels = np.repeat(np.arange(100), np.where(np.arange(100) < 30, 3, 2))
    view = np.column_stack([labels % 6, labels // 6]).astype(float)
    found = compare_classifiers(view, view, labels)
    assert (found.n_rows, found.note) == (90, "Only the 30 largest of 100 classes were used.")
    assert max(score.in_view for score in found.scores) == 1


def test_the_multilayer_perceptron_does_not_stop_at_a_straight_line():
    view, labels = make_moons(200, noise=0.15, random_state=0)
    scores = {score.key: score.in_view for score in compare_classifiers(view, view, labels).scores}
    assert scores["mlp"] > scores["lms"] + 0.07
